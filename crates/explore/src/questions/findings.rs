//! What a search answers.

use crate::{Coverage, Moves};
use lockstep_engine::{Claim, Failure, Step, Value};
use lockstep_value::Fault;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Fails,
    #[default]
    Inconclusive,
}

/// Why a search has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Termination {
    #[default]
    Running,
    Complete,
    AllDecided,
    StepFailed,
    Interrupted,
    StateLimit,
    TimeLimit,
    MemoryLimit,
    MoveLimit,
    RunsDone,
}

/// What was found of one property.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conclusion {
    pub claim: Claim,
    pub verdict: Verdict,
    /// The counterexample or the witness. A failed `deterministic` has two.
    pub runs: Vec<Vec<Step>>,
    /// Why the test could not be worked out: at the end of the counterexample, or, for a `sometimes` that was never
    /// true, in some state.
    pub error: Option<Box<Fault>>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub value: Value,
    pub run: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct StepFailure {
    pub failure: Failure,
    /// Its last step is the one that fails.
    pub run: Vec<Step>,
}

/// A part of the state, with how many distinct values it had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variety {
    pub what: String,
    pub values: usize,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    pub termination: Termination,
    pub moves: Moves,
    /// How many given steps every run began with.
    pub start_steps: usize,
    /// Whether outcomes were asked for, and no property was judged.
    pub lists_outcomes: bool,
    /// Whether the graph reads a clock, which a search moves only with pulses.
    pub reads_clock: bool,
    pub max_bytes: usize,
    pub states: usize,
    pub transitions: usize,
    /// Distinct steps of single members. Every other transition was looked up.
    pub local_steps: usize,
    pub random_runs: usize,
    /// How often the search began again, with queues spread over more columns.
    pub restarts: usize,
    /// How often a settled state was met.
    pub settled: usize,
    /// The most memory that was seen in use.
    pub bytes: usize,
    pub seconds: f64,
    /// One for each property, unless outcomes were asked for.
    pub conclusions: Vec<Conclusion>,
    pub outcomes: Vec<Outcome>,
    pub failure: Option<StepFailure>,
    /// A finding that did not replay on both evaluators. It would be a fault in Lockstep.
    pub disagreement: Option<String>,
    /// Time ran out before a run that is reported had been replayed on both evaluators.
    pub has_unreplayed_run: bool,
    /// If a limit ended the search: what varied most.
    pub variety: Vec<Variety>,
    /// Whole only once the search has ended.
    pub coverage: Coverage,
}

impl Termination {
    /// Whether the search had more to do.
    pub fn is_cut_short(self) -> bool {
        matches!(self, Self::Interrupted | Self::StateLimit | Self::TimeLimit | Self::MemoryLimit | Self::MoveLimit)
    }
}

impl Findings {
    pub fn is_complete(&self) -> bool {
        self.termination == Termination::Complete
    }

    /// All findings in one: it holds only if nothing failed, and nothing is left open.
    pub fn verdict(&self) -> Verdict {
        let any = |verdict| self.conclusions.iter().any(|conclusion| conclusion.verdict == verdict);
        if self.failure.is_some() || self.disagreement.is_some() || any(Verdict::Fails) {
            Verdict::Fails
        } else if matches!(self.termination, Termination::Complete | Termination::AllDecided)
            && !any(Verdict::Inconclusive)
        {
            Verdict::Holds
        } else {
            Verdict::Inconclusive
        }
    }
}
