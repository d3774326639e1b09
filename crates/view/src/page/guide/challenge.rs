//! "You are the network": break a property, in as few steps as the search needs.

use super::MAX_LETTERS;
use crate::explain::Asked;
use crate::jobs::{Job, Question, Response};
use crate::page::basis::Basis;
use crate::page::dialogs::Dialog;
use crate::page::tools::failure;
use crate::page::{Snapshot, State, Steps};
use crate::summary::SearchReport;
use lockstep_engine::{Claim, Clause};
use lockstep_explore::Verdict;
use lockstep_lang::{Document, compile};
use lockstep_value::abridged;
use serde::{Deserialize, Serialize};

const SEARCH_SECONDS: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub hints: usize,
    /// The fewest steps in which the visitor has done it.
    pub best: Option<usize>,
}

pub struct Attempt {
    /// The text that set the challenge, with the challenge's parameters.
    document: Document,
    score: Score,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solution {
    /// The shortest that the search found.
    Steps(usize),
    /// It has tried every interleaving.
    Impossible,
    /// It has tried all that a `bound` or an `assume` lets it, and a visitor may go further.
    NotWithinBounds,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Challenge {
    pub goal: String,
    pub hints: Vec<String>,
    pub has_more_hints: bool,
    pub best: Option<usize>,
    pub solution: Solution,
    /// Why what the user is doing does not count.
    pub foul: Option<&'static str>,
}

fn solution(report: &SearchReport, document: &Document) -> Solution {
    let targets =
        document.challenge_targets().into_iter().map(|target| Asked::Property(target).position(&document.graph));
    let verdicts = targets.filter_map(|target| report.rulings.get(target));
    let broken = verdicts.filter(|found| found.verdict == Verdict::Fails).flat_map(|found| &found.steps);
    match broken.map(Vec::len).min() {
        Some(steps) => Solution::Steps(steps),
        None if !report.complete || report.failure.is_some() => Solution::Unknown,
        None if report.bounds.iter().any(|bound| bound.moves > 0) => Solution::NotWithinBounds,
        None => Solution::Impossible,
    }
}

impl State {
    fn attempt(&self, score: Score) -> Option<Attempt> {
        let challenge = self.document().challenge.as_ref().filter(|_| !self.session().is_stale())?;
        Some(Attempt { document: compile(&self.work.text, &challenge.settings).ok()?, score })
    }

    pub(super) fn start_challenge(&mut self) {
        let Some(attempt) = self.attempt(self.score().unwrap_or_default()) else {
            return self.refuse("This challenge cannot be taken: the text has an error, at least with its parameters.");
        };
        self.leave_tour();
        self.load_steps("my attempt", attempt.document.settings(), Vec::new(), 0);
        self.guide.attempt = Some(attempt);
        self.work_has_changed();
    }

    pub(in crate::page) fn resume_challenge(&mut self, score: Score) {
        self.guide.attempt = self.attempt(score);
    }

    pub(super) fn leave_challenge(&mut self) {
        if self.guide.attempt.take().is_some() {
            self.work_has_changed();
        }
    }

    pub(super) fn show_hints(&mut self, count: usize) {
        if let Some(attempt) = &mut self.guide.attempt {
            attempt.score.hints = count;
            self.work_has_changed();
        }
    }

    /// That of an attempt at the text as it is now.
    pub(in crate::page) fn score(&self) -> Option<Score> {
        self.guide
            .attempt
            .as_ref()
            .filter(|attempt| *attempt.document.text == *self.work.text)
            .map(|attempt| attempt.score)
    }

    fn foul(&self, attempt: &Attempt) -> Option<&'static str> {
        let (world, graph) = (self.world(), self.graph());
        let values = |document: &Document| document.params.iter().map(|param| param.value.clone()).collect::<Vec<_>>();
        let acts = self.scene.steps[..self.scene.at].iter().map(|entry| &entry.step);
        let mut clauses = acts.clone().filter_map(|act| act.step()).flat_map(|step| &step.clauses);
        let spent = graph.extras.allowances.iter().zip(&world.faults_spent);
        let allowed: usize =
            spent.map(|(allowance, spent)| allowance.limit.map_or(*spent, |limit| limit.min(*spent))).sum();
        let mut timers = graph.timers.iter().zip(&world.director.fired);
        if self.score().is_none() {
            Some("The text has changed, so this is no longer that challenge.")
        } else if self.scene.is_stale || values(self.document()) != values(&attempt.document) {
            Some("These are not the challenge's parameters, so this run does not count.")
        } else if clauses.any(|clause| matches!(clause, Clause::FeedValue { .. } | Clause::Time(_))) {
            Some("The network cannot type values or set clocks, so this run does not count.")
        } else if acts.filter_map(|act| act.fault()).count() > allowed {
            Some("The text does not allow all of these faults, so this run does not count.")
        } else if timers.any(|(timer, fired)| fired.iter().any(|count| *count > timer.budget)) {
            Some("A timer has fired more often than it may, so this run does not count.")
        } else {
            None
        }
    }

    /// A test that cannot be worked out has not been shown false.
    fn is_target_false(&self, attempt: &Attempt) -> bool {
        let mut broken = attempt.document.challenge_targets().into_iter().filter(|target| {
            self.scene.chips.get(Asked::Property(*target).position(self.graph())).is_some_and(|chip| chip.is_broken())
        });
        broken.any(|target| {
            let is_judged = self.graph().properties[target].claim == Claim::Always || self.scene.is_settled();
            is_judged && self.world().clone().judge(target).is_ok_and(|is_true| !is_true)
        })
    }

    pub(super) fn refresh_challenge(&mut self) {
        let is_solved = |attempt: &Attempt| self.foul(attempt).is_none() && self.is_target_false(attempt);
        if self.guide.attempt.as_ref().is_some_and(is_solved) {
            // A step of everyone counts once for each member, as the search moves one at a time.
            let (trace, so_far) = (&self.session().timeline.trace, 0..self.scene.at + 1);
            let steps = trace.events_of(so_far.clone()).len() + trace.incidents_of(so_far).len();
            if let Some(attempt) =
                self.guide.attempt.as_mut().filter(|known| known.score.best.is_none_or(|best| steps < best))
            {
                attempt.score.best = Some(steps);
                self.work_has_changed();
            }
        }

        // The author is told of one that cannot be solved before passing it on.
        let is_wanted = self.score().is_some() || matches!(self.dialog.as_deref(), Some(Dialog::Share(_)));
        let challenge = self.document().challenge.as_ref().filter(|_| !self.scene.is_stale);
        let settings =
            challenge.or(self.guide.attempt.as_ref().and_then(|attempt| attempt.document.challenge.as_ref()));
        let may_start = is_wanted && challenge.is_some();
        let settings = settings.map(|challenge| challenge.settings.clone()).unwrap_or_default();
        let basis = Basis::new(self.work.text.clone(), settings, Steps::default(), 0);
        let job = Job::Search(Question { max_seconds: Some(SEARCH_SECONDS), ..Question::default() });
        self.guide.solution.keep_up(basis, job, may_start, &mut self.jobs);
        if !is_wanted {
            self.guide.solution.stop(&mut self.jobs);
        }
    }

    pub(in crate::page) fn note_solution(&mut self, response: Response) {
        let (document, task) = (self.player.session.document.clone(), &mut self.guide.solution);
        match response {
            Response::Progress(report) => task.answer = Some(Snapshot::new(solution(&report, &document))),
            Response::Searched(report) => task.finish(Ok(solution(&report, &document)), &mut self.jobs),
            other => task.finish(Err(failure(other)), &mut self.jobs),
        }
    }

    pub fn solution(&self) -> Solution {
        self.guide.solution.current().copied().unwrap_or(Solution::Unknown)
    }

    pub(super) fn challenge(&self) -> Option<Challenge> {
        let attempt = self.guide.attempt.as_ref()?;
        let (challenge, Score { hints, .. }) = (attempt.document.challenge.as_ref()?, attempt.score);
        Some(Challenge {
            goal: abridged(&challenge.goal, MAX_LETTERS),
            hints: challenge.hints.iter().take(hints).map(|hint| abridged(hint, MAX_LETTERS)).collect(),
            has_more_hints: hints < challenge.hints.len(),
            best: self.score().and_then(|score| score.best),
            solution: self.solution(),
            foul: self.foul(attempt),
        })
    }
}
