//! Judges one run, as Porcupine does: it follows a single order, and goes back only when a return rules that out.
//!
//! There is a layer of ways between every two events. The layers are the memo, so no way is tried twice in a run.

use super::layer::{Layer, Orderer, Origin, Pending, Way};
use super::{CallEvent, Linearizable, Possibilities, checked_event, verdict_of};
use crate::ops::Closure;
use lockstep_value::{Outcome, Value};
use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// An older layer is worked through and dropped, so that a long run needs no more memory than a short one.
const KEPT_LAYERS: usize = 512;
/// Not if it turns out to have more ways than this.
const MAX_DROPPED_WAYS: usize = 1024;

/// Two are equal if the same is still possible after both.
#[derive(Clone, Debug)]
pub struct Linearization {
    apply: Closure,
    /// A copy of a world shares those that do not change.
    layers: VecDeque<Arc<Layer>>,
    keeps_all_layers: bool,
    truth: Outcome<bool>,
}

impl Linearization {
    pub fn new(asked: &Linearizable, clients: usize) -> Self {
        let first = Layer::of(vec![None; clients], [Way::first(&asked.start, clients)]);
        Self { apply: asked.apply.clone(), layers: [Arc::new(first)].into(), keeps_all_layers: false, truth: Ok(true) }
    }

    /// As its probe reads.
    pub fn verdict(&self) -> Value {
        verdict_of(&self.truth)
    }

    /// About how many values it holds.
    pub fn size(&self) -> usize {
        let ways = self.layers.iter().flat_map(|layer| layer.ways());
        ways.map(|way| way.state.parts() + way.results.len()).sum()
    }

    pub(super) fn truth(&self) -> &Outcome<bool> {
        &self.truth
    }

    pub fn observe(&mut self, asked: &Linearizable, client: usize, item: &Value) {
        if self.truth == Ok(true) {
            self.truth = self.explain(&asked.apply, client, item);
        }
        if self.truth == Ok(true) && self.layers.len() > KEPT_LAYERS && !self.keeps_all_layers {
            self.keeps_all_layers = self.drop_oldest_layer(&asked.apply).is_none();
        }
    }

    /// Whether some way gets past a new event.
    fn explain(&mut self, apply: &Closure, client: usize, item: &Value) -> Outcome<bool> {
        let event = checked_event(item)?;
        let last = self.layers.len() - 1;
        let has_call = matches!(event, CallEvent::Call(_)) || self.layers[last].open[client].is_some();
        let after = Arc::make_mut(&mut self.layers[last]).end_with(client, item);
        self.layers.push_back(Arc::new(after));
        if !has_call {
            return Ok(false);
        }
        let mut orderer = Orderer::new(apply);
        // The layers after this one have nothing left to try.
        let mut at = last;
        while at <= last {
            if !self.layers[at + 1].is_exhausted() {
                at += 1;
            } else if !self.layers[at].is_exhausted() {
                let [layer, next] = self.pair_at(at);
                layer.advance(next, &mut orderer)?;
            } else if at == 0 {
                return Ok(false);
            } else {
                at -= 1;
            }
        }
        Ok(true)
    }

    fn pair_at(&mut self, at: usize) -> [&mut Layer; 2] {
        let mut pair = self.layers.range_mut(at..).map(Arc::make_mut);
        [(); 2].map(|()| pair.next().expect("a layer that has ended has a next one"))
    }

    /// If that is too costly, it changes nothing.
    fn drop_oldest_layer(&mut self, apply: &Closure) -> Option<()> {
        let mut orderer = Orderer::new(apply);
        let mut oldest = Layer::clone(&self.layers[0]);
        let mut next = Layer::clone(&self.layers[1]);
        while !oldest.is_exhausted() {
            oldest.advance(&mut next, &mut orderer).ok()?;
            if oldest.nodes.len() > MAX_DROPPED_WAYS {
                return None;
            }
        }
        self.layers.pop_front();
        self.layers[0] = Arc::new(next);
        Some(())
    }

    /// Of the event that has broken it: the client's open call, and in order what that could have returned.
    pub(super) fn refuted_call(&self, client: usize) -> (Option<Value>, Vec<Value>) {
        let layer = &self.layers[self.layers.len() - 2];
        let mut results: Vec<_> = layer.ways().filter_map(|way| way.results[client].clone()).collect();
        results.sort();
        results.dedup();
        (layer.open[client].clone(), results)
    }

    /// The calls of the way that has been found, in the order in which they take effect. Each is given as its position
    /// among the events. No layer may have been dropped.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        // By client, its open call, unless that has taken effect.
        let mut open = vec![None; self.layers[0].open.len()];
        let mut abandoned = Vec::<(usize, &Value)>::new();
        for (position, (layer, effects)) in self.layers.iter().zip(self.effects_by_layer()).enumerate() {
            for pending in effects {
                let call = match pending {
                    Pending::Open { client } => open[*client].take(),
                    Pending::Abandoned { operation } => {
                        abandoned.iter().position(|call| call.1 == operation).map(|at| abandoned.remove(at))
                    }
                };
                order.extend(call.map(|(called, _)| called));
            }
            let Some((client, item)) = &layer.event else { break };
            let earlier = open[*client].take();
            if let Some(CallEvent::Call(operation)) = CallEvent::of(item) {
                abandoned.extend(earlier);
                open[*client] = Some((position, operation));
            }
        }
        order
    }

    fn effects_by_layer(&self) -> VecDeque<VecDeque<&Pending>> {
        let mut all = VecDeque::new();
        let mut at = 0;
        for layer in self.layers.iter().rev() {
            let mut effects = VecDeque::new();
            while let Origin::SameLayer { node, took_effect } = &layer.nodes[at].origin {
                effects.push_front(took_effect);
                at = *node;
            }
            if let Origin::EarlierLayer { node } = layer.nodes[at].origin {
                at = node;
            }
            all.push_front(effects);
        }
        all
    }

    /// Works out every way, which may cost far more than the run did.
    #[doc(hidden)]
    pub fn possibilities(&self) -> Possibilities {
        if self.truth != Ok(true) {
            return Possibilities::ended(&self.truth);
        }
        let oldest = &self.layers[0];
        let arrived = oldest.nodes.iter().filter(|node| !matches!(node.origin, Origin::SameLayer { .. }));
        let mut all = Possibilities::of(&Layer::of(oldest.open.clone(), arrived.map(|node| node.way.clone())));
        for (client, item) in self.layers.iter().filter_map(|layer| layer.event.as_ref()) {
            all.observe(&self.apply, *client, item);
        }
        all
    }
}

impl PartialEq for Linearization {
    fn eq(&self, other: &Self) -> bool {
        self.possibilities() == other.possibilities()
    }
}

impl Eq for Linearization {}

impl Hash for Linearization {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.possibilities().hash(state);
    }
}
