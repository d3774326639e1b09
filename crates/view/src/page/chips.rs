//! What this one run has shown of each property so far. Only a search can say that one holds.

use crate::{Judgement, Standing, judgements};
use lockstep_engine::{Claim, World};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chip {
    pub name: String,
    pub claim: Claim,
    pub showing: Evidence,
    /// What the test gives in this state.
    pub remark: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// It was first false after this step, whatever it is now.
    BrokenAt(usize),
    /// Its test was true wherever it was tried.
    True,
    Untested,
}

impl Chip {
    pub fn is_broken(&self) -> bool {
        matches!(self.showing, Evidence::BrokenAt(_))
    }

    pub fn words(&self) -> String {
        match (self.showing, self.claim) {
            (Evidence::BrokenAt(0), _) => "broken at the start".into(),
            (Evidence::BrokenAt(step), _) => format!("broken at step {step}"),
            (Evidence::True, Claim::Always) => "true so far".into(),
            (Evidence::True, _) => "true here".into(),
            (Evidence::Untested, Claim::Sometimes) => "not here".into(),
            (Evidence::Untested, Claim::Finally) => "untested until settled".into(),
            (Evidence::Untested, _) => "needs a search".into(),
        }
    }
}

/// `violations` are steps in order, each with an `always` that it made false.
pub(super) fn chips(world: &mut World, is_settled: bool, violations: &[(usize, usize)]) -> Vec<Chip> {
    let at = world.steps;
    let mut first_broken = vec![None; world.graph.properties.len()];
    for (step, property) in violations.iter().take_while(|(step, _)| *step <= at) {
        first_broken[*property].get_or_insert(*step);
    }
    let chip = |(Judgement { name, claim, standing, remark }, earlier): (Judgement, Option<usize>)| {
        let showing = match (earlier, standing) {
            (Some(step), _) => Evidence::BrokenAt(step),
            (None, Standing::Broken) => Evidence::BrokenAt(at),
            (None, Standing::Holds) => Evidence::True,
            (None, Standing::Open) => Evidence::Untested,
        };
        Chip { name, claim, showing, remark }
    };
    judgements(world, is_settled).into_iter().zip(first_broken).map(chip).collect()
}
