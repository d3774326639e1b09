//! What a search or a simulation has found so far, and whether it should go on.

use crate::choice::Choice;
use crate::locals::Locals;
use crate::shrink::shrink;
use crate::walk::Walker;
use crate::{Answer, Ending, Options, Outcome, Report, StepFailure, Table, Verdict};
use lockstep_engine::{Claim, Graph, Step, StepError, Value, World};
use std::sync::Arc;
use web_time::Instant;

const PROGRESS_SECONDS: f64 = 0.05;
/// Steps that shrinking may replay for one finding, and for all outcomes together.
const SHRINKING_STEPS: usize = 4_000_000;
/// How many checks pass between two looks at the clock, which costs more than a step.
const CHECKS_PER_LOOK: usize = 8;

/// What a run is meant to show.
#[derive(Clone, Debug)]
pub enum Goal {
    /// That a property is false, or for `sometimes` true.
    Decides(usize),
    /// That an output can settle with this history, for a `deterministic` property or for the list of outcomes.
    Settles {
        output: usize,
        history: Value,
        property: Option<usize>,
    },
    Failure,
}

/// The watched histories of one state.
pub struct Watcher<'a> {
    pub locals: &'a Locals,
    pub views: &'a [u32],
}

impl Goal {
    pub fn needs_settling(&self, graph: &Graph) -> bool {
        match self {
            Self::Decides(property) => graph.properties[*property].claim == Claim::Finally,
            other => matches!(other, Self::Settles { .. }),
        }
    }

    /// Whether these histories are the ones sought. A property that cannot be worked out counts as false.
    pub fn fits(&self, graph: &Graph, mut history_of: impl FnMut(usize) -> Value) -> bool {
        match self {
            Self::Decides(property) => {
                let property = &graph.properties[*property];
                let truth = property.judge(history_of);
                truth != Ok(property.claim != Claim::Sometimes)
            }
            Self::Settles { output, history, .. } => history_of(*output) == *history,
            Self::Failure => false,
        }
    }
}

pub struct Findings<'a> {
    pub report: Report,
    pub options: &'a Options,
    pub start: World,
    pub watched: Vec<usize>,
    /// Tables for random runs and shrinking, apart from the search's own, and the start in them.
    pub locals: Locals,
    pub root: Walker,
    /// By `deterministic` property, the first history seen.
    first_histories: Vec<Option<Value>>,
    outcomes: Table<Value>,
    outcome_bytes: usize,
    shrinking_steps: usize,
    began: Instant,
    checks: usize,
    last_progress: f64,
    progress: &'a mut dyn FnMut(&Report) -> bool,
}

impl<'a> Findings<'a> {
    pub fn new(
        graph: &Arc<Graph>,
        options: &'a Options,
        progress: &'a mut dyn FnMut(&Report) -> bool,
    ) -> Result<Self, StepError> {
        let (began, mut start) = (Instant::now(), World::new(graph).map_err(StepError::Failed)?);
        options.start.iter().try_for_each(|step| start.step(step))?;
        let watched = options.outcomes_of.map_or_else(|| graph.judged_outputs(), |output| vec![output]);
        let answers = vec![Answer::default(); if options.outcomes_of.is_some() { 0 } else { graph.properties.len() }];
        let mut locals = Locals::new(graph, &watched);
        Ok(Self {
            first_histories: vec![None; answers.len()],
            report: Report { answers, ..Report::default() },
            root: Walker::new(&mut locals, &mut start),
            options,
            start,
            watched,
            locals,
            outcomes: Table::default(),
            outcome_bytes: 0,
            shrinking_steps: SHRINKING_STEPS,
            began,
            checks: 0,
            last_progress: 0.0,
            progress,
        })
    }

    /// Drops the tables of the random runs whole.
    pub fn forget(&mut self) {
        self.locals = Locals::new(&self.start.graph, &self.watched);
        self.root = Walker::new(&mut self.locals, &mut self.start);
    }

    fn is_open(&self, property: usize) -> bool {
        self.report.answers[property].verdict == Verdict::Inconclusive
    }

    /// The open questions that a state answers. Each must then be recorded.
    pub fn goals_met(&self, state: &Watcher, is_settled: bool) -> Vec<Goal> {
        let (graph, history) = (&self.start.graph, |output| state.locals.history(output, state.views));
        let settles = |output, property| {
            Some(Goal::Settles { output, history: history(output), property }).filter(|_| is_settled)
        };
        let open = (0..self.report.answers.len()).filter(|index| self.is_open(*index));
        let goals = open.filter_map(|index| match &graph.properties[index] {
            property if property.claim.is_about_settled_states() && !is_settled => None,
            property if property.claim == Claim::Deterministic => settles(property.outputs[0], Some(index))
                .filter(|_| self.first_histories[index] != Some(history(property.outputs[0]))),
            _ => Some(Goal::Decides(index)).filter(|goal| goal.fits(graph, history)),
        });
        let outcome =
            self.options.outcomes_of.filter(|output| is_settled && !self.outcomes.contains(&history(*output)));
        goals.chain(outcome.and_then(|output| settles(output, None))).collect()
    }

    /// Shortens a run, replays it on both evaluators, and puts it in the report.
    pub fn record(&mut self, goal: Goal, run: Vec<Choice>) {
        let (graph, is_outcome) = (self.start.graph.clone(), matches!(goal, Goal::Settles { property: None, .. }));
        let allowance = if is_outcome { &mut self.shrinking_steps } else { &mut SHRINKING_STEPS.clone() };
        let run = shrink(&mut self.locals, &self.root, &goal, self.options.moves, run, allowance);
        let steps: Vec<Step> = run.iter().map(|choice| choice.step(&graph)).collect();
        let mut world = self.start.clone();
        let mut agrees = true;
        let played = steps.iter().try_for_each(|step| world.step(step).map(|()| agrees &= world.law.holds()));
        let run = [&self.options.start[..], &steps].concat();
        let is_shown = played.is_ok()
            && goal.fits(&graph, |output| world.history(output))
            && (!goal.needs_settling(&graph) || world.is_settled(&self.watched));
        match (goal, played) {
            (Goal::Failure, Err(StepError::Failed(failure))) if agrees => {
                self.report.failure = Some(StepFailure { failure, run })
            }
            _ if !agrees || !is_shown => {
                let steps: Vec<_> = run.iter().map(Step::to_string).collect();
                self.report.disagreement =
                    Some(format!("a finding does not replay on both evaluators: {}", steps.join("; ")));
            }
            (Goal::Decides(index), _) => {
                let error = world.judge(index).err().map(|fault| fault.message);
                let is_witness = graph.properties[index].claim == Claim::Sometimes && error.is_none();
                self.report.answers[index] = Answer {
                    verdict: if is_witness { Verdict::Holds } else { Verdict::Fails },
                    runs: vec![run],
                    error,
                };
            }
            (Goal::Settles { history, property: Some(index), .. }, _) => {
                let answer = &mut self.report.answers[index];
                answer.runs.push(run);
                if self.first_histories[index].replace(history).is_some() {
                    answer.verdict = Verdict::Fails;
                }
            }
            (Goal::Settles { history, .. }, _) => {
                self.outcome_bytes += 32 * history.parts() + 256 * run.len();
                self.outcomes.insert(history.clone());
                self.report.outcomes.push(Outcome { value: history, run });
            }
            (Goal::Failure, _) => {}
        }
        if self.locals.bytes > self.options.max_bytes / 4 && is_outcome {
            self.forget();
        }
    }

    /// Fails with the reason to stop, if there is one. `bytes` is what the caller holds.
    pub fn check(&mut self, bytes: usize) -> Result<(), Ending> {
        let answers = self.report.answers.len();
        if answers > 0 && !(0..answers).any(|property| self.is_open(property)) {
            return Err(Ending::AllDecided);
        }
        self.check_limits(bytes)
    }

    pub fn check_limits(&mut self, bytes: usize) -> Result<(), Ending> {
        self.report.bytes = self.report.bytes.max(bytes + self.locals.bytes + self.outcome_bytes);
        self.checks += 1;
        if self.report.failure.is_some() || self.report.disagreement.is_some() {
            return Err(Ending::StepFailed);
        } else if self.report.bytes > self.options.max_bytes {
            return Err(Ending::MemoryLimit);
        } else if !self.checks.is_multiple_of(CHECKS_PER_LOOK) {
            return Ok(());
        }
        self.report.seconds = self.began.elapsed().as_secs_f64();
        if self.options.max_seconds.is_some_and(|limit| self.report.seconds >= limit) {
            return Err(Ending::TimeLimit);
        } else if self.report.seconds >= self.last_progress + PROGRESS_SECONDS {
            self.last_progress = self.report.seconds;
            return (self.progress)(&self.report).then_some(()).ok_or(Ending::Interrupted);
        }
        Ok(())
    }

    pub fn finish(mut self, ending: Ending) -> Report {
        for (answer, property) in self.report.answers.iter_mut().zip(&self.start.graph.properties) {
            if answer.verdict == Verdict::Inconclusive {
                answer.runs.clear();
                if ending == Ending::Complete {
                    answer.verdict = if property.claim == Claim::Sometimes { Verdict::Fails } else { Verdict::Holds };
                }
            }
        }
        self.report.outcomes.sort_by(|a, b| a.value.cmp(&b.value));
        Report { ending, seconds: self.began.elapsed().as_secs_f64(), ..self.report }
    }
}
