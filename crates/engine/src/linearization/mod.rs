//! `linearizable`: whether calls and returns fit one order.
//!
//! A *way* is how far some order has got: the single copy's state, and which of the open calls have taken effect. Calls
//! are put in order only when a return needs that, and the history is linearizable for as long as one way is left.
//! A search keeps all ways, as [`Possibilities`]. One run seeks just one, in a [`Linearization`].

mod layer;
mod log;
mod one_run;
mod possibilities;

pub use log::{CallLog, Refutation};
pub use one_run::Linearization;
pub use possibilities::Possibilities;

use crate::ops::Closure;
use lockstep_value::{Eval, Fault, Intrinsic, Items, Outcome, Value};

#[derive(Debug)]
#[non_exhaustive]
pub struct Linearizable {
    /// The `always` that stands for it.
    pub property: usize,
    /// The output of calls and returns.
    pub events: usize,
    pub start: Value,
    pub apply: Closure,
}

impl Linearizable {
    pub fn new(property: usize, events: usize, start: Value, apply: Closure) -> Self {
        Self { property, events, start, apply }
    }

    /// The next state and the result.
    pub fn effect(&self, eval: &mut Eval, state: &Value, operation: &Value) -> Outcome<(Value, Value)> {
        effect(&self.apply, eval, state, operation)
    }
}

fn effect(apply: &Closure, eval: &mut Eval, state: &Value, operation: &Value) -> Outcome<(Value, Value)> {
    eval.call_for_pair(apply, [state.clone(), operation.clone()], "a pair (next state, result)")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallEvent<'a> {
    Call(&'a Value),
    Return(&'a Value),
    /// The client's latest call has had no effect, and never will.
    Failed,
}

impl<'a> CallEvent<'a> {
    pub fn of(item: &'a Value) -> Option<Self> {
        let Value::Tag(tag) = item else { return None };
        match (&*tag.name, &tag.arguments[..]) {
            ("Call", [operation]) => Some(Self::Call(operation)),
            ("Return", [result]) => Some(Self::Return(result)),
            ("Failed", []) => Some(Self::Failed),
            _ => None,
        }
    }
}

fn checked_event(item: &Value) -> Outcome<CallEvent<'_>> {
    let complaint = || format!("expected `Call(op)`, `Return(result)` or `Failed`, but this is {}", item.brief(80));
    CallEvent::of(item).ok_or_else(|| Fault::new(complaint()))
}

/// As a probe reads it.
fn verdict_of(truth: &Outcome<bool>) -> Value {
    match truth {
        Ok(truth) => Value::Bool(*truth),
        Err(fault) if fault.is_limit => {
            Value::tag(Intrinsic::PAST_LIMIT.into(), Items::from_iter([Value::string(&fault.message)]))
        }
        Err(fault) => Value::string(&fault.message),
    }
}
