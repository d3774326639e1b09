//! `eventually`: is there a fair loop in which it stays owed?
//!
//! The states in which it can be owed are those that the asking states lead to without meeting the goal. Components are
//! sought among those alone, so it does not matter that another path meets the goal on its way to the same state, nor
//! whether the component around them is fair. For `eventually always`, a loop need only pass one state that lacks it.

use super::components::{Component, Faults, Walk};
use super::duties::has_fair_loop;
use super::lasso::fair_loop;
use super::states::{Arc, Row, States};
use crate::model::{Action, Check, Edge, Passage, Usage, ViewId};
use crate::store::StateId;
use crate::strategy::Investigation;
use crate::{Map, Termination, Verdict};
use fixedbitset::FixedBitSet;
use lockstep_engine::{Eventuality, Signs};
use lockstep_value::Fault;
use std::cell::RefCell;

/// One item of one `eventually`.
struct Case<'a> {
    states: States<'a>,
    asked: &'a Eventuality,
    number: usize,
    is_owed_at_root: bool,
    tested: RefCell<Tested>,
}

/// What its tests have given so far.
#[derive(Default)]
struct Tested {
    signs: Map<Box<[ViewId]>, Signs>,
    error: Option<Box<Fault>>,
}

struct FairComponents {
    /// The states of them all.
    looping: FixedBitSet,
    /// The same, one component after the other, and where each ends.
    in_order: Vec<StateId>,
    ends: Vec<u32>,
}

pub fn judge_liveness(states: States, run: &mut Investigation) -> Result<(), Termination> {
    // With no move cut, each state has a fair run: take all that is offered, in turn.
    let has_cuts = run.findings().bounds.iter().any(|bound| bound.moves > 0);
    let viable = has_cuts.then(|| with_fair_runs(states, &mut run.pulse(states))).transpose()?;
    for index in 0..run.search.graph.extras.eventualities.len() {
        judge_eventuality(states, index, viable.as_ref(), run)?;
    }
    Ok(())
}

/// `viable` has the states with a fair run, if bounds have cut any move.
fn judge_eventuality(
    states: States,
    index: usize,
    viable: Option<&FixedBitSet>,
    run: &mut Investigation,
) -> Result<(), Termination> {
    let search = run.search;
    let asked = &search.graph.extras.eventualities[index];
    let has_stranded_states = viable.filter(|viable| viable.count_ones(..) < states.store.len());
    let mut bounds = search.graph.extras.bounds.iter().zip(&run.inquiry.findings.bounds);
    let has_edge = bounds.any(|(bound, cut)| cut.moves > 0 && bound.test.is_some() && !bound.is_assumption);
    run.findings().liveness[index].error = run.start.world.debts.errors[index].clone();
    for number in 0..asked.cases() {
        let is_owed_at_root = run.start.world.debts.cases[index][number].since.is_some();
        let case = Case { states, asked, number, is_owed_at_root, tested: RefCell::default() };
        let lasso = case.counterexample(&mut run.pulse(states))?;
        if let Some(viable) = has_stranded_states.filter(|_| run.findings().liveness[index].stranded.is_none()) {
            let path = case.owing_path(|state, _| Ok(!viable[state.index()]), &mut run.pulse(states))?;
            run.findings().liveness[index].stranded = path.map(|path| run.acts(&actions(states, &path)));
        }
        let found = &mut run.findings().liveness[index];
        if let Some(fault) = case.tested.borrow_mut().error.take() {
            fault.keep_in(&mut found.error);
        }
        if asked.trigger.is_some() && !case.was_asked() {
            found.unasked.push(number);
        }
        if let Some([stem, lap]) = lasso {
            run.report_loop((index, number), &actions(states, &stem), &actions(states, &lap))?;
            let found = &mut run.findings().liveness[index];
            found.verdict = Verdict::Fails;
            found.owed_at_bound = None;
            return Ok(());
        }
        if has_edge && found.owed_at_bound.is_none() {
            let way_out = case.way_out_of_bounds(&mut run.pulse(states))?;
            run.findings().liveness[index].owed_at_bound = way_out.map(|(bound, way)| (bound, run.acts(&way)));
        }
    }
    let found = &mut run.findings().liveness[index];
    let has_fair_run = viable.is_none_or(|viable| viable[states.store.root().index()]);
    if has_fair_run && !found.error.as_ref().is_some_and(|fault| fault.is_limit) {
        found.verdict = Verdict::Holds;
    }
    Ok(())
}

fn actions(states: States, path: &[Arc]) -> Vec<Action> {
    path.iter().map(|arc| states.action(arc).clone()).collect()
}

/// The states from which some run within the bounds is fair.
fn with_fair_runs(states: States, pulse: &mut Check) -> Result<FixedBitSet, Termination> {
    let mut walk = Walk::new(states, Faults::LeadOn);
    let root = states.store.root();
    walk.from(
        root,
        &mut |_, _| Ok(true),
        &mut |component| component.leads_to_mark || has_fair_loop(states, component),
        pulse,
    )?;
    let without_faults = walk.marked;
    if without_faults.count_ones(..) == states.store.len() || states.space.locals.ledgers.active().next().is_none() {
        return Ok(without_faults);
    }
    let mut walk = Walk::new(states, Faults::AreSteps);
    let is_viable = &mut |component: &Component| component.states.iter().any(|state| without_faults[state.index()]);
    walk.from(root, &mut |_, _| Ok(true), is_viable, pulse)?;
    Ok(walk.marked)
}

impl<'a> Case<'a> {
    fn signs(&self, row: &[u32], pulse: &mut Check) -> Result<Signs, Termination> {
        let views = self.states.space.views(row);
        let Tested { signs: known, error } = &mut *self.tested.borrow_mut();
        if let Some(signs) = known.get(&views[..]) {
            return Ok(*signs);
        }
        let signs = self.asked.signs(self.number, |read| self.states.space.locals.history(read, &views), error);
        known.insert(views[..].into(), signs);
        // A test may cost as much as a step.
        pulse(Usage::UNCOUNTED)?;
        Ok(signs)
    }

    /// For once every state has been looked at.
    fn was_asked(&self) -> bool {
        self.is_owed_at_root || self.tested.borrow().signs.values().any(|signs| signs.is_asked)
    }

    /// Whether a loop that breaks it may pass a row.
    fn admits(&self, row: &[u32], pulse: &mut Check) -> Result<bool, Termination> {
        Ok(self.asked.is_lasting || !self.signs(row, pulse)?.is_met)
    }

    /// A shortest run that owes it as a bound with a test cuts its last move, and would go on owing it. And that bound.
    fn way_out_of_bounds(&self, pulse: &mut Check) -> Result<Option<(usize, Vec<Action>)>, Termination> {
        let mut cut = None;
        let is_at_edge = |state, pulse: &mut Check| {
            cut = self.cut_that_leaves_it_owed(state, pulse)?;
            Ok(cut.is_some())
        };
        let path = self.owing_path(is_at_edge, pulse)?;
        let Some((path, (bound, edge))) = path.zip(cut) else { return Ok(None) };
        let mut run = actions(self.states, &path);
        run.push(self.states.space.action(edge).clone());
        Ok(Some((bound, run)))
    }

    fn cut_that_leaves_it_owed(
        &self,
        state: StateId,
        pulse: &mut Check,
    ) -> Result<Option<(usize, &'a Edge)>, Termination> {
        let space = self.states.space;
        let row = self.states.store.row(state);
        for (column, edge) in space.edges_from(&row) {
            let mut next = Row::from_slice(&row);
            let Some(Passage::Cut(index)) = space.follow(&mut next, column, edge) else { continue };
            let bound = &space.locals.graph.extras.bounds[index];
            if bound.test.is_some() && !bound.is_assumption && self.signs(&next, pulse)?.owes(true) {
                return Ok(Some((index, edge)));
            }
        }
        Ok(None)
    }

    /// A run, and a loop from its end.
    fn counterexample(&self, pulse: &mut Check) -> Result<Option<[Vec<Arc<'a>>; 2]>, Termination> {
        let (states, FairComponents { looping, in_order, ends }) = (self.states, self.in_fair_loops(pulse)?);
        let stem =
            (!looping.is_clear()).then(|| self.owing_path(|state, _| Ok(looping[state.index()]), pulse)).transpose()?;
        let Some(stem) = stem.flatten() else { return Ok(None) };
        let home = stem.last().map_or(states.store.root(), |arc| arc.to);
        let place = in_order.iter().position(|state| *state == home).unwrap_or_default();
        let nth = ends.partition_point(|end| *end as usize <= place);
        let start = nth.checked_sub(1).map_or(0, |before| ends[before]);
        let mut component = states.new_set();
        component.extend(in_order[start as usize..ends[nth] as usize].iter().map(|state| state.index()));
        // Were there no loop after all, the replay would refuse this empty one.
        let lap = fair_loop(states, home, &component, pulse)?.unwrap_or_default();
        Ok(Some([stem, lap]))
    }

    /// The states that an owing one leads to, and that lie on a fair loop of admitted states.
    fn in_fair_loops(&self, pulse: &mut Check) -> Result<FairComponents, Termination> {
        let states = self.states;
        let root = self.states.store.root();
        let mut row = Vec::new();
        let mut walk = Walk::new(states, Faults::LeadOn);
        let mut fair = FairComponents { looping: states.new_set(), in_order: Vec::new(), ends: Vec::new() };
        let mut visit = |component: &Component| {
            if has_fair_loop(states, component) {
                fair.looping.extend(component.states.iter().map(|state| state.index()));
                fair.in_order.extend(component.states);
                fair.ends.push(fair.in_order.len() as u32);
            }
            false
        };
        if self.is_owed_at_root {
            walk.from(root, &mut |row, pulse| self.admits(row, pulse), &mut visit, pulse)?;
        }
        let is_asked_again = self.asked.is_lasting || self.asked.trigger.is_some();
        for state in states.store.ids().filter(|_| is_asked_again) {
            if !walk.has_seen(state) {
                pulse(Usage::default())?;
                states.store.read(state, &mut row);
                if self.signs(&row, pulse)?.owes(false) {
                    walk.from(state, &mut |row, pulse| self.admits(row, pulse), &mut visit, pulse)?;
                }
            }
        }
        Ok(fair)
    }

    /// A shortest run that ends in one of some states, and still owes there.
    fn owing_path(
        &self,
        mut is_end: impl FnMut(StateId, &mut Check) -> Result<bool, Termination>,
        pulse: &mut Check,
    ) -> Result<Option<Vec<Arc<'a>>>, Termination> {
        let states = self.states;
        let start = (self.states.store.root(), self.is_owed_at_root);
        let owes = |has_owed, state, pulse: &mut Check| Ok(self.signs(&states.store.row(state), pulse)?.owes(has_owed));
        states.shortest_path(start, owes, |state, is_owed, pulse| Ok(is_owed && is_end(state, pulse)?), pulse)
    }
}
