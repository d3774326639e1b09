//! What a search has that decides which reductions apply.

use crate::questions::Inquiry;
use crate::tuning::Tuning;
use crate::{Moves, Search};
use lockstep_engine::{FaultKind, Graph, NodeId, Reading};
use std::sync::Arc;

/// Something besides members that take messages and write outputs. A reduction is off unless it knows each one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Liveness,
    Fault(FaultKind),
    LossFromCrashed,
    QueueBound,
    TestedBound,
    ReadsWaiting,
    ReadsCrashed,
    Linearizable,
    Choice,
    /// A question is about settled states, and runs have been seen that may go round. A search finds that out.
    RunsGoRound,
}

#[derive(Clone)]
pub struct Situation {
    pub graph: Arc<Graph>,
    pub moves: Moves,
    pub tuning: Tuning,
    pub features: Vec<Feature>,
    pub watched: Vec<Reading>,
    /// The folds whose claims are tried.
    pub commutative: Vec<NodeId>,
    pub asks_of_every_state: bool,
    /// With no property, settled states are sought although nothing is asked of them.
    pub seeks_settled_states: bool,
    pub asks_of_settled_states: bool,
    pub lists_outcomes: bool,
}

fn features(graph: &Graph, watched: &[Reading], asks_liveness: bool) -> Vec<Feature> {
    let mut all = Vec::from_iter(asks_liveness.then_some(Feature::Liveness));
    for allowed in graph.extras.allowances.iter().filter(|allowed| allowed.has_room_after(0)) {
        all.push(Feature::Fault(allowed.kind));
        all.extend(allowed.is_from_crashed.then_some(Feature::LossFromCrashed));
    }
    for bound in &graph.extras.bounds {
        all.push(if bound.test.is_some() { Feature::TestedBound } else { Feature::QueueBound });
    }
    all.extend(watched.iter().filter_map(|reading| match reading {
        Reading::Output(_) => None,
        Reading::Waiting { .. } => Some(Feature::ReadsWaiting),
        Reading::Crashed { .. } => Some(Feature::ReadsCrashed),
        Reading::Linearizable(_) => Some(Feature::Linearizable),
    }));
    all.extend((!graph.extras.choices.is_empty()).then_some(Feature::Choice));
    all
}

impl Situation {
    pub fn new(search: &Search, inquiry: &Inquiry) -> Self {
        let watched = inquiry.watched();
        Self {
            graph: search.graph.clone(),
            moves: search.moves,
            tuning: search.tuning,
            features: features(&search.graph, &watched, !inquiry.findings.liveness.is_empty()),
            watched,
            commutative: search.commutative.clone(),
            asks_of_every_state: inquiry.asks_of_every_state(),
            seeks_settled_states: inquiry.asks_of_settled_states(),
            asks_of_settled_states: inquiry.findings.needs_settling(),
            lists_outcomes: search.outcomes_of.is_some(),
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}
