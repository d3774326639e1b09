//! The ways in which one step can decide its choices.

use super::{Check, LocalId, Locals, MemberStep, Taken, Usage};
use crate::Termination;
use lockstep_engine::ops::Odometer;
use lockstep_engine::{Dilemma, Picked, Value};
use std::sync::Arc;

/// Each way is a pick for every dilemma that the step meets.
pub type Ways = Arc<[Box<[Picked]>]>;

fn picks_of(met: &[Dilemma]) -> Box<[Picked]> {
    met.iter().map(Dilemma::pick).collect()
}

/// Goes on to the next way to decide dilemmas that do not depend on each other, and tells whether there is one.
fn advance(independent: &mut [Dilemma]) -> bool {
    let Some(at) = independent.iter().rposition(|dilemma| dilemma.taken + 1 < dilemma.options.len()) else {
        return false;
    };
    independent[at].taken += 1;
    independent[at + 1..].iter_mut().for_each(|later| later.taken = 0);
    true
}

impl Locals {
    /// Gives a step its picks. `take` is given each dilemma's choice and options.
    pub fn decide(
        &mut self,
        local: LocalId,
        step: &mut MemberStep,
        taken: &Taken,
        take: &mut dyn FnMut(usize, &[Value]) -> usize,
    ) -> Vec<Dilemma> {
        let mut local = self.local(local).clone();
        let intake = self.intake(&mut local, step, taken);
        let program = Self::program_in(&self.trimmed, &self.graph, local.member);
        let met = program.dilemmas(&self.graph, local.member, self.cells_of(&local), &intake.given(), take);
        self.usage.operations += 64 * (1 + met.len()) + local.cells.len();
        step.picks = picks_of(&met);
        met
    }

    /// Keeps those of a step's picks that are still on offer, and takes the first item elsewhere.
    pub fn fit_picks(&mut self, local: LocalId, step: &mut MemberStep, taken: &Taken) {
        if self.steps.contains_key(&(local, step.clone().into(), taken.clone())) {
            return;
        }
        let mut wanted = step.picks.to_vec();
        self.decide(local, step, taken, &mut |choice, options| {
            let next = wanted.iter().position(|pick| pick.0 == choice).map(|at| wanted.remove(at).1);
            options.iter().position(|option| Some(option) == next.as_ref()).unwrap_or(0)
        });
    }

    /// Gives nothing if there are more than `limit`.
    pub fn ways_to_decide(
        &mut self,
        local: LocalId,
        step: &MemberStep,
        taken: &Taken,
        limit: usize,
        check: &mut Check,
    ) -> Result<Option<Ways>, Termination> {
        let key = (local, step.clone().into(), taken.clone());
        if let Some(known) = self.ways.get(&key) {
            return Ok((known.len() <= limit).then(|| known.clone()));
        }
        let last_choice = self.graph.program_of(step.member).last_choice();
        let mut all = Vec::new();
        let mut odometer = Odometer::default();
        loop {
            let mut met = self.decide(local, &mut step.clone(), taken, &mut odometer.taker());
            // Nobody counts what the step has cost up to its choices.
            check(Usage::UNCOUNTED)?;
            let first_of_last = met.partition_point(|dilemma| Some(dilemma.choice) != last_choice);
            loop {
                all.push(picks_of(&met));
                self.usage.estimated_bytes += 64 + met.len() * size_of::<Picked>();
                check(self.usage)?;
                if all.len() > limit {
                    return Ok(None);
                }
                if !advance(&mut met[first_of_last..]) {
                    break;
                }
            }
            if !odometer.advance(&met) {
                break;
            }
        }
        let ways = Ways::from(all);
        self.ways.insert(key, ways.clone());
        Ok(Some(ways))
    }
}
