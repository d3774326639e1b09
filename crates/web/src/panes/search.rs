//! The Search tab: the question, live counts, and what was found.

use super::{Tab, atlas};
use crate::app::App;
use crate::errand::Errand;
use crate::widgets::{button, checkbox, choice, hint, prose, row, tag, text, verdict, words};
use lockstep_explore::{Moves, Termination, Verdict};
use lockstep_lang::Document;
use lockstep_value::{abridged, plural};
use lockstep_view::jobs::{Job, Question, Request, Response};
use lockstep_view::saved::read_steps;
use lockstep_view::summary::{Property, SearchReport};
use std::rc::Rc;
use yew::prelude::*;

const LIMITS: [Option<f64>; 4] = [Some(10.0), Some(30.0), Some(300.0), None];

#[derive(Default)]
pub struct State {
    pub(super) question: Question,
    is_from_here: bool,
    errand: Option<Errand>,
    pub summary: Option<SearchReport>,
    /// What the summary is about, and the step that it starts from.
    asked: Option<(Rc<Document>, usize)>,
    pub(super) atlas: atlas::State,
}

impl State {
    pub fn is_about(&self, document: &Rc<Document>) -> bool {
        self.asked.as_ref().is_some_and(|(asked, _)| asked.text == document.text && asked.params == document.params)
    }
}

impl App {
    pub fn search_everything(&mut self) {
        let search = &mut self.panes.search;
        (search.question.outcomes_of, search.question.seed, search.is_from_here) = (None, None, false);
        self.show_tab(Tab::Search);
        self.start_search();
    }

    fn start_search(&mut self) {
        let search = &mut self.panes.search;
        let start = if search.is_from_here { self.session.at() } else { 0 };
        search.question.seed = search.question.seed.map(|_| self.controls.seed as u32);
        search.question.outcomes_of.take_if(|name| self.session.document.graph.find_output(name).is_none());
        let request = Request::new(&self.session, start, Job::Search(search.question.clone()));
        (search.summary, search.asked) = (None, Some((self.session.document.clone(), start)));
        search.errand = Some(Errand::start(&self.post, &request, |app, reply| {
            let search = &mut app.panes.search;
            match reply {
                Response::Progress(summary) => search.summary = Some(*summary),
                Response::Searched(summary) => (search.summary, search.errand) = (Some(*summary), None),
                Response::Failed(why) => {
                    app.stop_search();
                    app.warn(format!("The search ended: {why}."));
                }
                _ => {}
            }
        }));
    }

    fn stop_search(&mut self) {
        self.panes.search.errand = None;
        let report = self.panes.search.summary.get_or_insert_default();
        (report.ending, report.ending_in_words) = (Termination::Interrupted, "stopped on request".into());
    }

    /// Loads what a search found: one run into the timeline, or two into the comparison.
    fn load_finding(&mut self, name: &str, runs: &[Vec<String>]) {
        let settings = self.panes.search.asked.as_ref().map(|(asked, _)| asked.settings()).unwrap_or_default();
        let mut loaded = Vec::new();
        for steps in runs.iter().filter_map(|steps| read_steps(steps).ok()) {
            self.load_steps(&abridged(&name, 60), steps, settings.clone());
            loaded.push(self.session.current);
        }
        match loaded[..] {
            [one, other] => self.compare([one, other]),
            _ => self.show_tab(Tab::Timeline),
        }
    }
}

pub fn view(app: &App) -> Html {
    let state = &app.panes.search;
    let found = match &state.summary {
        Some(summary) => findings(app, summary),
        None if state.errand.is_some() => hint("Starting…"),
        None => hint(
            "A search tries every order in which members can run and messages can arrive, and judges each property on all of them.",
        ),
    };
    tag("div", "panel", [question(app), tag("div", "columns", [tag("div", "findings", [found]), atlas::view(app)])])
}

fn question(app: &App) -> Html {
    let State { question, is_from_here, errand, .. } = &app.panes.search;
    let outputs = app.graph().outputs.iter().take(200).map(|output| format!("Outcomes of {}", output.name));
    let output = question.outcomes_of.as_ref().and_then(|name| app.graph().find_output(name));
    let asks = words(&["Every interleaving", "Random runs"]).into_iter().chain(outputs).collect();
    row([
        if errand.is_some() {
            button("primary go", "Stop", app.on(App::stop_search))
        } else {
            button("primary go", "Search", app.on(App::start_search))
        },
        choice(
            "Question",
            "bare",
            asks,
            output.map_or(question.seed.is_some().into(), |output| output + 2),
            app.with(|app, index: usize| {
                let output = index.checked_sub(2).map(|output| app.graph().outputs[output].name.to_string());
                let question = &mut app.panes.search.question;
                (question.outcomes_of, question.seed) = (output, (index == 1).then_some(0));
            }),
        ),
        choice(
            "From",
            "",
            words(&["the start", "this step"]),
            (*is_from_here).into(),
            app.with(|app, index| app.panes.search.is_from_here = index == 1),
        ),
        choice(
            "A step takes",
            "",
            words(&["any messages", "one message"]),
            question.moves as usize,
            app.with(|app, index: usize| {
                app.panes.search.question.moves = [Moves::Any, Moves::Single][index];
            }),
        ),
        choice(
            "Limit",
            "",
            words(&["10 s", "30 s", "5 min", "none"]),
            LIMITS.iter().position(|limit| *limit == question.max_seconds).unwrap_or(0),
            app.with(|app, index: usize| {
                app.panes.search.question.max_seconds = LIMITS[index];
            }),
        ),
        checkbox(
            "Reduce",
            Some("Skip interleavings that cannot change a verdict"),
            question.reduce,
            app.on(|app| app.panes.search.question.reduce ^= true),
        ),
    ])
}

fn findings(app: &App, summary: &SearchReport) -> Html {
    let state = &app.panes.search;
    let load = |label: &str, name: &str, runs: Vec<Vec<String>>| {
        let name = name.to_string();
        button("", label, app.on(move |app| app.load_finding(&name, &runs)))
    };
    let property = |property: &Property| {
        let standing = Some(property.verdict == Verdict::Holds).filter(|_| property.verdict != Verdict::Inconclusive);
        let label = match property.steps.len() {
            0 => None,
            1 if standing == Some(false) => Some("Show the counterexample"),
            1 => Some("Show the run"),
            _ => Some("Compare the two runs"),
        };
        let show = label.map(|label| load(label, &property.name, property.steps.clone()));
        tag(
            "li",
            "",
            [
                verdict(standing, &abridged(&property.name, 80), property.claim.keyword()),
                text("span", "", &property.explanation),
            ]
            .into_iter()
            .chain(show),
        )
    };
    let failure = summary.failure.iter().map(|failure| {
        tag(
            "li",
            "",
            [
                verdict(Some(false), "a step fails", ""),
                tag("span", "", [prose(&failure.message)]),
                load("Show the run", "a step fails", vec![failure.steps.clone()]),
            ],
        )
    });
    let outcomes = summary.outcomes.iter().map(|outcome| {
        let label = format!("Show its {}", plural(outcome.steps.len(), "step"));
        tag(
            "li",
            "",
            [
                text("code", "", &abridged(&outcome.value, 300)),
                load(&label, &format!("outcome {}", outcome.value), vec![outcome.steps.clone()]),
            ],
        )
    });
    let start = state.asked.as_ref().map_or(0, |asked| asked.1);
    let varied: Vec<_> = summary
        .varies_most
        .iter()
        .map(|variety| format!("{} ({})", variety.what, plural(variety.values, "value")))
        .collect();
    let remarks = [
        (!state.is_about(&app.session.document))
            .then(|| "The graph or its parameters have changed since. Search again.".into()),
        summary.disagreement.clone(),
        summary.warning.as_ref().map(|warning| format!("Take care: {warning}.")),
        (!varied.is_empty()).then(|| format!("What varied most: {}.", varied.join(", "))),
        (summary.outcome_count > summary.outcomes.len())
            .then(|| format!("These are {} of {}.", summary.outcomes.len(), plural(summary.outcome_count, "outcome"))),
    ];
    let scope = [
        (start > 0).then(|| format!("Only runs that begin with these {} were tried.", plural(start, "step"))),
        (!summary.assumes.is_empty()).then(|| format!("It assumes {}.", summary.assumes.join("; "))),
        summary.complete.then(|| {
            "This covers these parameters, scripts and timer budgets, and says nothing of larger ones.".into()
        }),
    ];
    let coverage =
        html! { <p class="coverage" role={state.errand.is_none().then_some("status")}>{ summary.coverage() }</p> };
    [coverage, tag("ul", "results", failure.chain(summary.properties.iter().take(200).map(property)).chain(outcomes))]
        .into_iter()
        .chain(remarks.into_iter().flatten().map(|remark: String| tag("p", "hint warning", [prose(&remark)])))
        .chain(scope.into_iter().flatten().map(|words: String| hint(&words)))
        .collect()
}
