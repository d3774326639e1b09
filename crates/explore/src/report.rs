//! What a search is asked, and what it answers.

use lockstep_engine::{Claim, Failure, Graph, Step, Value};
use lockstep_value::plural;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moves {
    /// A step ticks or stutters, and takes any prefix of each queue and script.
    #[default]
    Any,
    /// A step ticks, with at most one message, item or pulse: the actor model.
    Single,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub moves: Moves,
    pub reduce: bool,
    pub max_states: Option<usize>,
    pub max_seconds: Option<f64>,
    pub max_bytes: usize,
    pub threads: usize,
    /// Over how many columns of a state each member's queues are spread at first. It changes only time and memory.
    pub columns: usize,
    /// List this output's outcomes, and judge no property.
    pub outcomes_of: Option<usize>,
    /// The search starts after these steps, and so does every run that it reports.
    pub start: Vec<Step>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            moves: Moves::Any,
            reduce: true,
            max_states: None,
            max_seconds: None,
            max_bytes: 768 << 20,
            threads: 1,
            columns: 1,
            outcomes_of: None,
            start: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Fails,
    #[default]
    Inconclusive,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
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

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub verdict: Verdict,
    /// The counterexample or the witness. A failed `deterministic` has two.
    pub runs: Vec<Vec<Step>>,
    /// Why the property's own expression gave no answer, if it did not.
    pub error: Option<String>,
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
pub struct Report {
    pub ending: Ending,
    pub states: usize,
    pub transitions: usize,
    /// Distinct steps of single members. Every other transition was looked up.
    pub local_steps: usize,
    /// Random runs played.
    pub runs: usize,
    pub settled: usize,
    pub bytes: usize,
    pub seconds: f64,
    /// One for each property, unless outcomes were asked for.
    pub answers: Vec<Answer>,
    pub outcomes: Vec<Outcome>,
    pub failure: Option<StepFailure>,
    /// A finding that did not replay on both evaluators. It would be a fault in Lockstep.
    pub disagreement: Option<String>,
    /// If a limit ended the search: what varied most.
    pub variety: Vec<Variety>,
}

impl Ending {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Running => "still searching",
            Self::Complete => "every interleaving was covered",
            Self::AllDecided => "stopped early, as every property was decided",
            Self::StepFailed => "stopped at a step that fails",
            Self::Interrupted => "stopped on request",
            Self::StateLimit => "stopped at the limit on states",
            Self::TimeLimit => "stopped at the time limit",
            Self::MemoryLimit => "stopped at the memory limit",
            Self::MoveLimit => {
                "stopped at a member that has over 1,000,000 possible steps; single moves have far fewer"
            }
            Self::RunsDone => "random runs cover only some interleavings",
        }
    }
}

impl Report {
    pub fn is_complete(&self) -> bool {
        self.ending == Ending::Complete
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
            || self.disagreement.is_some()
            || self.answers.iter().any(|answer| answer.verdict == Verdict::Fails)
    }

    pub fn warning(&self, graph: &Graph) -> Option<&'static str> {
        let asks =
            self.answers.is_empty() || graph.properties.iter().any(|property| property.claim.is_about_settled_states());
        let has_looked = !matches!(self.ending, Ending::Running | Ending::AllDecided | Ending::StepFailed);
        (asks && has_looked && self.settled == 0).then_some(
            "no settled state was found, so `finally`, `deterministic` and outcomes were never put to the test",
        )
    }

    /// What a verdict means, and what it covers.
    pub fn explain(&self, claim: Claim, answer: &Answer) -> String {
        let steps = plural(answer.runs.first().map_or(0, Vec::len), "step");
        match (answer.verdict, claim) {
            _ if answer.error.is_some() => {
                format!("cannot be worked out after {steps}: {}", answer.error.as_deref().unwrap_or_default())
            }
            (Verdict::Fails, Claim::Always) => format!("false after {steps}"),
            (Verdict::Fails, Claim::Finally) => format!("false in a settled state, after {steps}"),
            (Verdict::Fails, Claim::Sometimes) => "false in every state of every interleaving".into(),
            (Verdict::Fails, Claim::Deterministic) => "two runs settle with different histories".into(),
            (_, Claim::Sometimes) if !answer.runs.is_empty() => format!("true after {steps}"),
            (Verdict::Holds, Claim::Always) => "true in every state of every interleaving".into(),
            (Verdict::Holds, _) if self.settled == 0 => "never tested, as no state is settled".into(),
            (Verdict::Holds, Claim::Finally) => "true however the run settles".into(),
            (Verdict::Holds, _) => "the same history however the run settles".into(),
            (_, Claim::Sometimes) => "not seen to be true so far".into(),
            _ => "no counterexample so far, but some interleavings were not tried".into(),
        }
    }
}
