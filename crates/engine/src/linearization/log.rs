//! What is told of one run's calls.

use super::{CallEvent, Linearizable, Linearization};
use lockstep_value::Value;
use std::sync::Arc;

/// One run's calls and returns, for telling of them. It is no part of a state.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CallLog {
    /// Each with its step and its client: the first few hundred, and none after a refutation.
    pub events: Vec<(usize, usize, Value)>,
    pub is_cut: bool,
    pub refutation: Option<Refutation>,
}

/// The first return, or `Failed`, that no order explains.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refutation {
    pub step: usize,
    pub client: usize,
    /// That of the call that it answers, if there is one.
    pub operation: Option<Value>,
    pub result: Value,
    pub possible: Vec<Value>,
    /// The event was `Failed`, which is then the result too.
    pub has_failed: bool,
}

impl CallLog {
    const MAX_EVENTS: usize = 400;

    /// An order that explains its events, if one is found: each call that takes effect, as its position among them.
    #[doc(hidden)]
    pub fn order(&self, asked: &Linearizable, clients: usize) -> Option<Vec<usize>> {
        let mut so_far = Linearization::new(asked, clients);
        for (_, client, item) in &self.events {
            so_far.observe(asked, *client, item);
        }
        (*so_far.truth() == Ok(true)).then(|| so_far.order())
    }

    pub(crate) fn follow(
        log: &mut Arc<Self>,
        so_far: &mut Linearization,
        asked: &Linearizable,
        event: (usize, usize, Value),
    ) {
        let step = event.0;
        let client = event.1;
        let item = &event.2;
        if *so_far.truth() != Ok(true) {
            return;
        }
        so_far.observe(asked, client, item);
        if *so_far.truth() == Ok(false) {
            let (operation, possible) = so_far.refuted_call(client);
            let (result, has_failed) = match CallEvent::of(item) {
                Some(CallEvent::Return(result)) => (result.clone(), false),
                _ => (item.clone(), true),
            };
            Arc::make_mut(log).refutation = Some(Refutation { step, client, operation, result, possible, has_failed });
        }
        if log.events.len() < Self::MAX_EVENTS {
            Arc::make_mut(log).events.push(event);
        } else if !log.is_cut {
            Arc::make_mut(log).is_cut = true;
        }
    }
}
