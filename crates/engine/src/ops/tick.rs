//! Sources, and the operators that lead into, across and out of ticks. Only these look at the pace.

use super::{Op, Outside};
use crate::{Cell, Increment, Node, Pace, Shape};
use lockstep_value::{Eval, Outcome, Value};
use std::mem::replace;

impl Node {
    pub(super) fn cross_ticks(
        &self,
        cell: &mut Cell,
        inputs: &[&Increment],
        outside: &Outside,
        eval: &mut Eval,
        out: &mut Increment,
    ) -> Outcome<()> {
        let (me, ticks) = (eval.me.unwrap_or_default(), outside.pace == Pace::Tick);
        let items = &mut out.items;
        match &self.op {
            Op::Input(input) => {
                items.extend(outside.feeds.iter().filter(|fed| fed.0 == *input).map(|fed| fed.1.clone()))
            }
            Op::Iter(list) if outside.pace != Pace::Idle && cell.state == Value::Bool(false) => {
                cell.state = Value::Bool(true);
                items.extend_from_slice(list.items_at(me));
            }
            Op::Interval(timer) if ticks => {
                items.extend(outside.pulses.iter().filter(|t| *t == timer).map(|_| Value::Unit))
            }
            Op::Time if ticks => items.push(Value::Int(outside.clock)),
            Op::FirstTick if ticks => {
                items.push(Value::Bool(replace(&mut cell.state, Value::Bool(true)) != Value::Bool(true)))
            }
            Op::Constant(value) if ticks => items.push(value.at(me).clone()),
            Op::Snapshot if ticks => items.extend_from_slice(&inputs[0].items),
            Op::AllTicks => items.extend_from_slice(&inputs[0].items),
            Op::Batch if ticks => {
                items.extend(cell.queues[0].drain(..).chain(inputs[0].items.iter().cloned()));
                out.has_slot = true;
            }
            Op::Batch => {
                inputs[0].items.iter().try_for_each(|item| eval.budget.traverse(item))?;
                cell.queues[0].extend(inputs[0].items.iter().cloned());
            }
            Op::Latest(_) => {
                if let Some(slot) = inputs[0].items.first() {
                    cell.state = slot.clone();
                }
                items.push(cell.state.clone());
            }
            _ => {}
        }
        out.has_slot |= self.kind.shape == Shape::Singleton && !out.items.is_empty();
        Ok(())
    }
}

/// The half of `defer_tick` that reads only its cell.
pub(crate) fn release_deferred(node: &Node, cell: &mut Cell, pace: Pace, out: &mut Increment) {
    if pace == Pace::Tick
        && let Some(slot) = cell.queues[0].pop_front()
    {
        out.fill_slot(slot, node.kind.shape);
    }
}

pub(crate) fn push_deferred(node: &Node, cell: &mut Cell, input: &Increment, eval: &mut Eval) -> Outcome<()> {
    let Some(slot) = input.value(node.kind.shape) else { return Ok(()) };
    eval.budget.traverse(&slot)?;
    cell.queues[0].push_back(slot);
    Ok(())
}
