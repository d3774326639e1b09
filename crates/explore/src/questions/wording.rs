//! Findings in words. Each sentence claims no more than was tried.

use super::{Conclusion, Findings, Termination, Verdict};
use crate::Moves;
use lockstep_engine::Claim;
use lockstep_value::plural;

impl Findings {
    /// The runs that a complete search stands for.
    fn scope(&self) -> String {
        let runs = match self.moves {
            Moves::Any => "every interleaving",
            Moves::Single => "every run of single moves",
        };
        match self.start_steps {
            0 => runs.into(),
            steps => format!("{runs} from step {steps} on"),
        }
    }

    fn asks_nothing(&self) -> bool {
        self.conclusions.is_empty() && !self.lists_outcomes
    }

    /// Why it ended.
    pub fn describe_ending(&self) -> String {
        let only_single = "only single moves were tried";
        match self.termination {
            Termination::Running => "still searching".into(),
            Termination::Complete if self.asks_nothing() && self.moves == Moves::Single => {
                format!("no step fails, and nothing else was asked; {only_single}")
            }
            Termination::Complete if self.asks_nothing() => "no step fails, and nothing else was asked".into(),
            Termination::Complete if self.moves == Moves::Single => {
                format!("{} was covered; {only_single}", self.scope())
            }
            Termination::Complete => format!("{} was covered", self.scope()),
            Termination::AllDecided => {
                "stopped early, as every property was decided; failing steps were not all sought".into()
            }
            Termination::StepFailed => "stopped at a step that fails".into(),
            Termination::Interrupted => "stopped on request".into(),
            Termination::StateLimit => "stopped at the limit on states".into(),
            Termination::TimeLimit => "stopped at the time limit".into(),
            Termination::MemoryLimit => format!("stopped at the memory limit of {} MiB", self.max_bytes >> 20),
            Termination::MoveLimit => {
                "stopped at a member that has over 1,000,000 possible steps; single moves have far fewer".into()
            }
            Termination::RunsDone => "random runs cover only some interleavings".into(),
        }
    }

    /// What a verdict means, and what it covers.
    pub fn explain(&self, conclusion: &Conclusion) -> String {
        let (scope, steps) = (self.scope(), plural(conclusion.runs.first().map_or(0, Vec::len), "step"));
        let error = conclusion.error.as_ref().map(|fault| &fault.message);
        let or_error = error.map_or(String::new(), |why| format!("; in some states it cannot be worked out: {why}"));
        let settles = match (self.moves, self.start_steps) {
            (Moves::Any, 0) => "however the run settles".into(),
            _ => format!("wherever it settles, in {scope}"),
        };
        match (conclusion.verdict, conclusion.claim, error) {
            (_, Claim::Sometimes, _) if !conclusion.runs.is_empty() => format!("true after {steps}"),
            (Verdict::Fails, Claim::Sometimes, _) => format!("false in every state of {scope}{or_error}"),
            (_, Claim::Sometimes, _) => format!("not seen to be true so far{or_error}"),
            (_, _, Some(why)) => format!("cannot be worked out after {steps}: {why}"),
            (Verdict::Fails, Claim::Always, _) => format!("false after {steps}"),
            (Verdict::Fails, Claim::Finally, _) => format!("false in a settled state, after {steps}"),
            (Verdict::Fails, Claim::Deterministic, _) => "two runs settle with different histories".into(),
            (Verdict::Holds, Claim::Always, _) => format!("true in every state of {scope}"),
            (Verdict::Holds, Claim::Finally, _) => format!("true {settles}"),
            (Verdict::Holds, Claim::Deterministic, _) => format!("the same history {settles}"),
            _ if self.is_complete() => "never put to the test, as no state is settled".into(),
            _ => "no counterexample so far, but some interleavings were not tried".into(),
        }
    }

    /// What every verdict takes for granted.
    pub fn assumptions(&self) -> Vec<String> {
        let mut all = vec!["ordered, reliable channels".into(), "no crash or restart".into()];
        if self.moves == Moves::Single {
            all.push("only single moves: a step ticks, with at most one message, item or pulse".into());
        }
        if self.reads_clock {
            all.push("clocks move only with pulses".into());
        }
        all
    }

    /// The reasons to trust it less than it seems.
    pub fn warnings(&self) -> Vec<String> {
        let needs_settling =
            self.lists_outcomes || self.conclusions.iter().any(|conclusion| conclusion.claim.is_about_settled_states());
        let warnings = [
            (self.asks_nothing(), NOTHING_ASKED),
            (needs_settling && self.has_met_no_settled_state(), Self::NEVER_SETTLED),
            (self.termination == Termination::AllDecided && self.verdict() != Verdict::Fails, STOPPED_EARLY),
            (self.has_unreplayed_run, NOT_REPLAYED),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.into()).collect()
    }

    pub(crate) fn has_met_no_settled_state(&self) -> bool {
        let has_looked =
            !matches!(self.termination, Termination::Running | Termination::AllDecided | Termination::StepFailed);
        has_looked && self.settled == 0
    }

    pub(crate) const NEVER_SETTLED: &str =
        "no settled state was found, so `finally`, `deterministic` and outcomes were never put to the test";
}

const NOTHING_ASKED: &str = "nothing was asked: this file has no property, so only steps that fail were sought. \
    Add an `always`, a `finally`, a `sometimes` or a `deterministic`";
const STOPPED_EARLY: &str = "the search stopped early, as every property was decided, so failing steps were not all \
    sought. A property that stays open, such as `always \"no step fails\" = true`, makes it go on";
const NOT_REPLAYED: &str =
    "time ran out before a run was shortened and replayed on both evaluators. `lockstep run` will play it";
