//! The Search tab: the question, its report, and the state graph.

use super::table::Table;
use super::{Context, failure};
use crate::task::{Basis, Jobs};
use crate::{Arrangement, Branch, Effect, Focus, Snapshot, Status, Tab, Task, flip};
use lockstep_engine::Name;
use lockstep_explore::Moves;
use lockstep_value::{abridged, plural};
use lockstep_view::jobs::{Chart, Job, Question, Response};
use lockstep_view::saved::read_run;
use lockstep_view::summary::SearchReport;

/// No more steps than this are followed on the state graph.
const MAX_CHARTED_STEPS: usize = 1_000;

#[derive(Clone, Default, PartialEq)]
pub struct Search {
    pub question: Question,
    /// The names of the properties that are left out.
    pub unasked: Vec<String>,
    pub is_from_here: bool,
    pub task: Task<SearchReport>,
    pub(super) scouts: Task<SearchReport>,
    /// It and the task take turns in the tab.
    pub table: Table,
    /// The parameters of the last sweep, each with its list as it was typed.
    pub(super) swept: Vec<(Name, String)>,
    /// What the task was asked, in words.
    pub subject: String,
    /// With no chart, the space is too large to draw.
    pub atlas: Task<Option<Chart>>,
    was_stopped_by_user: bool,
    /// The step that the task was asked at, if it starts there.
    started_here: Option<usize>,
    /// The branch that the last click on the state graph made, which the next one replaces.
    visit: Option<Branch>,
}

#[derive(Clone, Debug)]
pub enum Searching {
    /// Every interleaving, from the start.
    FindBugs,
    Start,
    TryFaults,
    OfferSweep,
    SweepAgain,
    /// Leaves a property out, or takes it in again.
    FlipProperty(String),
    Stop,
    Ask(Question),
    FromHere(bool),
    Load(Finding),
    /// From one column of the table.
    LoadColumn(usize, Finding),
    /// Goes to a state of the state graph.
    Visit(usize),
}

#[derive(Clone, Debug)]
pub enum Finding {
    Failure,
    Property(usize),
    Outcome(String),
    /// One of the warnings that come with a run.
    Warning(usize),
}

impl Search {
    /// Which state of the chart a step of the run leads to, while the chart is that of the run.
    pub fn charted_state(&self, step: usize) -> Option<usize> {
        let (Some(chart), true) = self.atlas.latest()? else { return None };
        *chart.way.get(step)?
    }

    pub(super) fn clear(&mut self, jobs: &mut Jobs) {
        self.task.stop(jobs);
        self.scouts.stop(jobs);
        self.table.stop(jobs);
        (self.task, self.scouts, self.table, self.was_stopped_by_user) = Default::default();
        self.started_here = None;
    }

    /// How much its report covers, and why it ended.
    pub fn coverage(&self, report: &SearchReport) -> String {
        match (&self.task.status, self.task.outdated) {
            (Status::Stopped, None) if self.was_stopped_by_user => report.coverage_with("stopped on request"),
            _ => self.task.coverage(report),
        }
    }
}

impl Task<SearchReport> {
    /// The last report of a task that was stopped still says that it is searching.
    pub fn coverage(&self, report: &SearchReport) -> String {
        report.coverage_with(match (&self.status, self.outdated) {
            (Status::Stopped, _) => "stopped early",
            (_, Some(_)) => "not about what is shown now",
            _ => &report.ending_in_words,
        })
    }

    /// How long a search may take is no part of what it asks.
    pub(super) fn review_search(&mut self, basis: &Basis, mut question: Question, jobs: &mut Jobs) {
        if let Some((_, Job::Search(asked))) = self.asked.as_deref() {
            question.max_seconds = asked.max_seconds;
        }
        self.review(basis, &Job::Search(question), jobs);
    }

    pub(super) fn note_report(&mut self, response: Response, jobs: &mut Jobs) {
        match response {
            Response::Progress(report) => self.answer = Some(Snapshot::new(*report)),
            Response::Searched(report) => self.finish(Ok(*report), jobs),
            other => self.finish(Err(failure(other)), jobs),
        }
    }
}

impl Context<'_> {
    pub(super) fn act_on_search(&mut self, searching: Searching) {
        let search = &mut self.tools.search;
        match searching {
            Searching::FindBugs => {
                (search.question.outcomes_of, search.question.seed, search.is_from_here) = (None, None, false);
                search.unasked.clear();
                self.panes.show_tab(self.shell, Tab::Search);
                self.start_search();
            }
            Searching::Start => self.start_search(),
            Searching::TryFaults => self.try_faults(),
            Searching::OfferSweep => self.offer_sweep(),
            Searching::SweepAgain => self.sweep_again(),
            Searching::FlipProperty(name) => flip(&mut search.unasked, name),
            Searching::Stop => {
                search.table.stop(&mut self.shell.jobs);
                search.was_stopped_by_user = true;
                search.task.stop(&mut self.shell.jobs);
            }
            Searching::Ask(question) => search.question = question,
            Searching::FromHere(is_from_here) => search.is_from_here = is_from_here,
            Searching::Load(finding) => drop(self.load_finding(None, &finding)),
            Searching::LoadColumn(column, finding) => drop(self.load_finding(Some(column), &finding)),
            Searching::Visit(state) => drop(self.visit_state(state)),
        }
    }

    /// Going on from where a search began, as by opening one of its runs, does not change what it was asked.
    fn search_start(&self) -> usize {
        let search = &self.tools.search;
        match (search.is_from_here, search.started_here) {
            (false, _) => 0,
            (true, None) => self.run.scene.at,
            (true, Some(start)) => start.min(self.run.position.step),
        }
    }

    pub(super) fn search_basis(&self, steps: usize) -> Basis {
        let document = self.run.document();
        let is_asked = |name: &&str| self.tools.search.unasked.iter().all(|unasked| unasked != name);
        let (asked, unasked): (Vec<_>, Vec<_>) = document.property_names().partition(is_asked);
        self.run.basis(steps).narrowed_to((!unasked.is_empty()).then(|| document.text_asking(&asked)))
    }

    fn question(&self) -> Question {
        let question = &self.tools.search.question;
        let outcomes_of = question.outcomes_of.clone().filter(|name| self.run.graph().find_output(name).is_some());
        Question { seed: question.seed.map(|_| self.run.work.controls.seed), outcomes_of, ..question.clone() }
    }

    fn start_search(&mut self) {
        self.tools.search.clear(&mut self.shell.jobs);
        if !self.run.session().is_stale() {
            let (question, start) = (self.question(), self.search_start());
            self.tools.search.subject = self.describe_search(&question, start);
            self.tools.search.started_here = self.tools.search.is_from_here.then_some(start);
            let basis = self.search_basis(start);
            self.tools.search.task.start(basis, Job::Search(question), &mut self.shell.jobs);
        }
    }

    fn describe_search(&self, question: &Question, start: usize) -> String {
        let what = match (&question.outcomes_of, question.seed) {
            (Some(output), _) => format!("Outcomes of {output}"),
            (None, Some(seed)) => format!("Random runs of seed {seed}"),
            (None, None) => "Every interleaving".into(),
        };
        let from = match start {
            0 => "from the start".into(),
            _ => format!("after {} of “{}”", plural(start, "step"), abridged(&self.run.branch().name, 40)),
        };
        let moves = if question.moves == Moves::Single { ", one message a step" } else { "" };
        let params =
            self.run.document().params.iter().map(|param| format!(", {} = {}", param.name, param.value.brief(20)));
        format!("{what} {from}{moves}{}", abridged(&params.collect::<String>(), 300))
    }

    pub(super) fn refresh_search(&mut self, may_start: bool) {
        let (question, basis) = (self.question(), self.search_basis(self.search_start()));
        let moves = question.moves;
        self.tools.search.task.review_search(&basis, question, &mut self.shell.jobs);
        self.tools.search.send_scouts(self.shell.browser.cores_for_workers(), &mut self.shell.jobs);

        let is_too_large = matches!(self.tools.search.atlas.latest(), Some((None, _)));
        let basis = self.search_basis(if is_too_large { 0 } else { self.run.scene.length.min(MAX_CHARTED_STEPS) });
        self.tools.search.atlas.keep_up(basis, Job::Chart(moves), may_start, &mut self.shell.jobs);
    }

    /// One run goes into the timeline, and two into the comparison.
    fn load_finding(&mut self, column: Option<usize>, finding: &Finding) -> Option<()> {
        let search = &self.tools.search;
        let report = column.map_or(Some(&search.task), |column| search.table.columns.get(column))?.current()?;
        let loop_start =
            if let Finding::Property(index) = finding { report.rulings.get(*index)?.loop_start } else { None };
        let (name, runs) = match finding {
            Finding::Failure => ("a step fails".into(), vec![report.failure.as_ref()?.steps.clone()]),
            Finding::Property(index) => {
                report.rulings.get(*index).map(|found| (found.name.clone(), found.steps.clone()))?
            }
            Finding::Warning(index) => ("warning".into(), vec![report.warning_runs.get(*index)?.steps.clone()]),
            Finding::Outcome(value) => {
                let outcome = report.outcomes.iter().find(|outcome| outcome.value == *value)?;
                (format!("outcome {value}"), vec![outcome.steps.clone()])
            }
        };
        let mut settings = self.run.branch().settings.clone();
        for (param, value) in column.map_or(&[][..], |column| search.table.variants[column].settings()) {
            settings.retain(|(set, _)| set != param);
            settings.push((param.clone(), value.clone()));
        }
        let mut loaded = Vec::new();
        for steps in runs.iter().filter_map(|steps| read_run(steps).ok()) {
            self.run.load_loop(self.shell, &abridged(&name, 60), settings.clone(), (steps, loop_start), usize::MAX);
            loaded.push(self.run.position.branch);
        }
        if let [one, other] = loaded[..] {
            self.tools.comparison.chosen = Some([one, other]);
            self.panes.show_tab(self.shell, Tab::Branches);
            self.shell.effects.push(Effect::Focus(Focus::OpenTab));
        } else {
            // A loop and the bars of calls need more height than Step has for them.
            if loop_start.is_some() || !self.run.graph().extras.linearizables.is_empty() {
                self.panes.show_tab(self.shell, Tab::Timeline);
            } else {
                self.panes.show(self.shell, Arrangement::Step);
            }
            self.shell.effects.extend([Effect::Focus(Focus::CurrentStep), Effect::ShowStep]);
        }
        Some(())
    }

    fn visit_state(&mut self, state: usize) -> Option<()> {
        let steps = read_run(&self.tools.search.atlas.current()?.as_ref()?.states.get(state)?.run).ok()?;
        self.run.replace_branch(self.shell, self.tools.search.visit.take(), "from the state graph", steps);
        self.tools.search.visit = Some(self.run.branch().clone());
        Some(())
    }
}
