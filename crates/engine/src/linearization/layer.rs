//! The ways that have been found between two events, and how they get past the second.

use super::{CallEvent, effect};
use crate::ops::Closure;
use foldhash::fast::FixedState;
use lockstep_value::{Eval, Fault, Outcome, Value};
use smallvec::SmallVec;
use std::collections::{HashMap, VecDeque};
use std::hash::BuildHasher;
use std::sync::Arc;

/// The most that may be tried for one event.
const MAX_WAYS: usize = 100_000;

/// By client: the operation of its open call, or the result of that call.
pub(super) type ByClient = Vec<Option<Value>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Way {
    pub state: Value,
    /// Of the open calls that have taken effect.
    pub results: ByClient,
    /// Sorted: the operations that were given up, and have not taken effect.
    pub abandoned: Arc<[Value]>,
}

impl Way {
    pub fn first(state: &Value, clients: usize) -> Self {
        Self { state: state.clone(), results: vec![None; clients], abandoned: Arc::default() }
    }

    /// Whether it can do all that the other can, as an operation that was given up need never take effect.
    fn covers(&self, other: &Self) -> bool {
        let mut rest = self.abandoned.iter();
        self.abandoned.len() >= other.abandoned.len()
            && self.state == other.state
            && self.results == other.results
            && (Arc::ptr_eq(&self.abandoned, &other.abandoned)
                || other.abandoned.iter().all(|operation| rest.any(|kept| kept == operation)))
    }

    /// It is the same for a way and those that it covers.
    fn likeness(&self) -> u64 {
        FixedState::default().hash_one((&self.state, &self.results))
    }

    /// What becomes of it at an event, if no further call takes effect first.
    fn past(&self, open: &ByClient, client: usize, event: CallEvent) -> Option<Self> {
        let result = self.results[client].as_ref();
        let fits = match event {
            CallEvent::Call(_) => true,
            CallEvent::Return(returned) => result == Some(returned),
            CallEvent::Failed => result.is_none() && open[client].is_some(),
        };
        let mut next = fits.then(|| self.clone())?;
        next.results[client] = None;
        if let (CallEvent::Call(_), None, Some(given_up)) = (event, result, &open[client]) {
            let (before, after) = self.abandoned.split_at(self.abandoned.partition_point(|other| other < given_up));
            next.abandoned = before.iter().chain([given_up]).chain(after).cloned().collect();
        }
        Some(next)
    }
}

/// A call that can still take effect.
#[derive(Clone, Debug)]
pub(super) enum Pending {
    Open { client: usize },
    Abandoned { operation: Value },
}

/// Lets calls take effect, within the limits of one event.
pub(super) struct Orderer<'a> {
    apply: &'a Closure,
    eval: Eval,
    ways_tried: usize,
}

impl<'a> Orderer<'a> {
    pub fn new(apply: &'a Closure) -> Self {
        Self { apply, eval: Eval::default(), ways_tried: 0 }
    }

    /// An order in which the closure fails gives no results, and so explains nothing.
    fn effect(&mut self, way: &Way, operation: &Value) -> Outcome<Option<(Value, Value)>> {
        match effect(self.apply, &mut self.eval, &way.state, operation) {
            Err(fault) if fault.is_limit => Err(fault),
            outcome => Ok(outcome.ok()),
        }
    }

    /// The way in which a client's open call takes effect next.
    fn with_open_call(&mut self, way: &Way, open: &ByClient, client: usize) -> Outcome<Option<Way>> {
        let (Some(operation), None) = (&open[client], &way.results[client]) else { return Ok(None) };
        let Some((state, result)) = self.effect(way, operation)? else { return Ok(None) };
        let mut next = Way { state, ..way.clone() };
        next.results[client] = Some(result);
        Ok(Some(next))
    }

    /// Each way in which one more call takes effect, unless it is the open one of the client that is left out.
    pub fn with_one_more(
        &mut self,
        way: &Way,
        open: &ByClient,
        left_out: Option<usize>,
    ) -> Outcome<Vec<(Pending, Way)>> {
        let mut all = Vec::new();
        for client in (0..open.len()).filter(|client| Some(*client) != left_out) {
            all.extend(self.with_open_call(way, open, client)?.map(|next| (Pending::Open { client }, next)));
        }
        for (at, operation) in way.abandoned.iter().enumerate() {
            if way.abandoned[..at].last() == Some(operation) {
                continue;
            }
            if let Some((state, _)) = self.effect(way, operation)?.filter(|(state, _)| *state != way.state) {
                self.eval.budget.spend(way.abandoned.len())?;
                let abandoned = way.abandoned[..at].iter().chain(&way.abandoned[at + 1..]).cloned().collect();
                let next = Way { state, results: way.results.clone(), abandoned };
                all.push((Pending::Abandoned { operation: operation.clone() }, next));
            }
        }
        Ok(all)
    }

    /// Pays for a new way, which is compared with so many others.
    fn count_way(&mut self, comparisons: usize) -> Outcome<()> {
        self.ways_tried += 1;
        if self.ways_tried > MAX_WAYS {
            return Err(Fault::limit("this passes the limit of 100,000 ways to order the calls that are open"));
        }
        self.eval.budget.spend(comparisons)
    }
}

/// Where a way has come from.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    Given,
    EarlierLayer { node: usize },
    SameLayer { node: usize, took_effect: Pending },
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub way: Way,
    pub origin: Origin,
    is_covered: bool,
}

/// What is left to try of a node.
#[derive(Clone, Copy, Debug)]
enum Attempt {
    PassEvent(usize),
    /// Letting another call take effect before the one that returns.
    OrderOthers(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub open: ByClient,
    /// The client and the item that end it.
    pub event: Option<(usize, Value)>,
    pub nodes: Vec<Node>,
    /// By likeness, the nodes that no other covers.
    uncovered: HashMap<u64, SmallVec<[usize; 2]>, FixedState>,
    /// Those that have used fewer calls come first, as they cover the others.
    waiting: VecDeque<Attempt>,
}

impl Layer {
    pub fn new(open: ByClient) -> Self {
        Self { open, event: None, nodes: Vec::new(), uncovered: HashMap::default(), waiting: VecDeque::new() }
    }

    pub fn of(open: ByClient, ways: impl IntoIterator<Item = Way>) -> Self {
        let mut layer = Self::new(open);
        for way in ways {
            layer.insert(way, Origin::Given);
        }
        layer
    }

    /// Gives the layer after the event, with no ways yet.
    pub fn end_with(&mut self, client: usize, item: &Value) -> Self {
        self.event = Some((client, item.clone()));
        let mut open = self.open.clone();
        open[client] = match CallEvent::of(item) {
            Some(CallEvent::Call(operation)) => Some(operation.clone()),
            Some(CallEvent::Return(_) | CallEvent::Failed) | None => None,
        };
        Self::new(open)
    }

    pub fn ways(&self) -> impl Iterator<Item = &Way> {
        self.nodes.iter().filter(|node| !node.is_covered).map(|node| &node.way)
    }

    pub fn covers(&self, way: &Way) -> bool {
        self.uncovered.get(&way.likeness()).is_some_and(|alike| alike.iter().any(|at| self.nodes[*at].way.covers(way)))
    }

    pub fn is_exhausted(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Adds a way unless another covers it, and tells with how many it was compared.
    fn insert(&mut self, way: Way, origin: Origin) -> usize {
        let alike = self.uncovered.entry(way.likeness()).or_default();
        let comparisons = alike.len();
        if alike.iter().any(|at| self.nodes[*at].way.covers(&way)) {
            return comparisons;
        }
        alike.retain(|at| {
            let other = &mut self.nodes[*at];
            other.is_covered = way.covers(&other.way);
            !other.is_covered
        });
        alike.push(self.nodes.len());
        self.waiting.push_front(Attempt::PassEvent(self.nodes.len()));
        self.nodes.push(Node { way, origin, is_covered: false });
        comparisons
    }

    /// Makes the next attempt to bring a way past the event, into the next layer.
    pub fn advance(&mut self, next: &mut Self, orderer: &mut Orderer) -> Outcome<()> {
        let Some((client, item)) = self.event.clone() else { return Ok(()) };
        let Some((event, attempt)) = CallEvent::of(&item).zip(self.waiting.pop_front()) else { return Ok(()) };
        let (Attempt::PassEvent(node) | Attempt::OrderOthers(node)) = attempt;
        let Node { way, is_covered: false, .. } = &self.nodes[node] else { return Ok(()) };
        let needs_result = matches!(event, CallEvent::Return(_)) && way.results[client].is_none();
        let further = match attempt {
            Attempt::OrderOthers(_) => orderer.with_one_more(way, &self.open, Some(client))?,
            Attempt::PassEvent(_) if needs_result => {
                self.waiting.push_back(Attempt::OrderOthers(node));
                let answered = orderer.with_open_call(way, &self.open, client)?;
                Vec::from_iter(answered.map(|way| (Pending::Open { client }, way)))
            }
            Attempt::PassEvent(_) => {
                let Some(past) = way.past(&self.open, client, event) else { return Ok(()) };
                return orderer.count_way(next.insert(past, Origin::EarlierLayer { node }));
            }
        };
        for (took_effect, way) in further {
            orderer.count_way(self.insert(way, Origin::SameLayer { node, took_effect }))?;
        }
        Ok(())
    }
}
