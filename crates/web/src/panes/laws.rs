//! The tab "Why they agree": the one-step law on this step, its hypotheses, the knots, the compiled step and the whole run.

use super::{Tab, walkthrough};
use crate::app::App;
use crate::errand::Errand;
use crate::widgets::{button, choice, hint, of_node, prose, row, table, tag, text, tint, toggle, verdict};
use lockstep_engine::experiment::{Experiment, Hypothesis, experiment};
use lockstep_engine::{Action, Increment, Instruction, Step, WholeRun};
use lockstep_lang::Document;
use lockstep_value::plural;
use lockstep_view::jobs::{Job, Request, Response};
use std::rc::Rc;
use yew::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Page {
    #[default]
    Step,
    Hypotheses,
    Knots,
    Program,
}

const HYPOTHESES: [(&str, &str, &str); 3] = [
    ("Idle input", "No input reaches a member that sleeps.", "Feed a sleeping member"),
    ("Oracle", "What the process is told about deliveries is what the schedule says.", "Give it another oracle"),
    ("Drained", "No `zip` or its kin holds a slot on every side.", "Put a slot on both sides"),
];
const MAX_ROWS: usize = 300;

#[derive(Default)]
pub struct State {
    pub page: Page,
    pub broken: Option<Hypothesis>,
    pub round: usize,
    pub experiment: Option<Result<Experiment, String>>,
    location: usize,
    /// Whether the whole-run law is checked on all steps, and not only the first.
    is_thorough: bool,
    denoted_for: Option<(Rc<Document>, Vec<Step>)>,
    denoted: Option<Result<usize, String>>,
    errand: Option<Errand>,
}

impl App {
    pub(super) fn refresh_laws(&mut self) {
        let (session, laws) = (&self.session, &mut self.panes.laws);
        let before = session.moment.before.as_ref().filter(|_| laws.page != Page::Program);
        laws.experiment = before.map(|before| {
            experiment(before, &session.moment.now.moves, laws.broken.filter(|_| laws.page == Page::Hypotheses))
        });

        let count = if laws.is_thorough { session.length() } else { session.length().min(WholeRun::DEFAULT_STEPS) };
        let steps = &session.timeline.steps()[..count];
        let is_known =
            laws.denoted_for.as_ref().is_some_and(|known| Rc::ptr_eq(&known.0, &session.document) && known.1 == steps);
        if !is_known && !session.is_replaying() {
            (laws.denoted_for, laws.denoted) = (Some((session.document.clone(), steps.to_vec())), None);
            laws.errand = (count > 0).then(|| {
                Errand::start(&self.post, &Request::new(session, count, Job::WholeRun), |app, reply| {
                    app.panes.laws.errand = None;
                    app.panes.laws.denoted = match reply {
                        Response::Denoted(steps, None) => Some(Ok(steps)),
                        Response::Denoted(_, Some(why)) | Response::Failed(why) => Some(Err(why)),
                        _ => None,
                    };
                })
            });
        }
    }

    pub fn show_hypotheses(&mut self) {
        self.show_tab(Tab::Laws);
        self.panes.laws.page = Page::Hypotheses;
    }

    pub fn open_hypotheses_example(&mut self) {
        self.visit_example("hypotheses");
        let _ = self.session.load_run("one step to tamper with", usize::MAX);
        self.show_hypotheses();
    }
}

pub fn view(app: &App) -> Html {
    let laws = &app.panes.laws;
    let pages = [
        (Page::Step, "This step"),
        (Page::Hypotheses, "Break a hypothesis"),
        (Page::Knots, "Knot rounds"),
        (Page::Program, "Compiled step"),
    ]
    .map(|(page, label)| toggle(label, laws.page == page, app.on(move |app| app.panes.laws.page = page)));
    let body = match (laws.page, &laws.experiment) {
        (Page::Hypotheses, _) => hypotheses(app),
        (Page::Program, _) => {
            let locations = app.graph().locations.iter().map(|location| location.name.to_string()).collect();
            let location = laws.location.min(app.graph().locations.len().saturating_sub(1));
            let chooser = choice(
                "Location",
                "",
                locations,
                location,
                app.with(|app, location| app.panes.laws.location = location),
            );
            Html::from_iter([row([chooser]), program(app, location, None)])
        }
        (_, None) => hint("Take a step, and this panel goes through it."),
        (_, Some(Err(why))) => hint(why),
        (Page::Step, Some(Ok(experiment))) => walkthrough::view(app, experiment),
        (Page::Knots, Some(Ok(experiment))) => knots(app, experiment),
    };
    tag("div", "panel", [row([tag("div", "switch", pages), tag("span", "grow", []), whole_run(app)]), body])
}

fn whole_run(app: &App) -> Html {
    let meaning =
        "The outputs of every step are those of the denotation, a third evaluator that works on whole histories";
    match &app.panes.laws.denoted {
        None if app.session.length() == 0 => Html::default(),
        None => verdict(None, "whole run: checking…", meaning),
        Some(Err(why)) => verdict(Some(false), &format!("whole run: {why}"), meaning),
        Some(Ok(steps)) if *steps < app.session.length() => Html::from_iter([
            verdict(Some(true), &format!("whole run: the first {}", plural(*steps, "step")), meaning),
            button("", "Check all", app.on(|app| app.panes.laws.is_thorough = true)),
        ]),
        Some(Ok(steps)) => {
            verdict(Some(true), &format!("whole run: {} match the denotation", plural(*steps, "step")), meaning)
        }
    }
}

pub fn hypothesis_verdicts(experiment: &Experiment) -> impl Iterator<Item = Html> {
    HYPOTHESES
        .iter()
        .zip(experiment.hypotheses)
        .map(|((name, meaning, _), holds)| verdict(Some(holds), &name.to_ascii_lowercase(), meaning))
}

fn hypotheses(app: &App) -> Html {
    let laws = &app.panes.laws;
    let done = laws.experiment.as_ref().and_then(|result| result.as_ref().ok());
    let boxes = Hypothesis::ALL.into_iter().zip(HYPOTHESES).map(|(hypothesis, (name, meaning, tampering))| {
        let is_broken = laws.broken == Some(hypothesis);
        let tamper = toggle(tampering, is_broken, app.on(move |app| app.panes.laws.broken = (!is_broken).then_some(hypothesis)));
        let example = button("link", "Show me on an example", app.on(move |app| {
            app.open_hypotheses_example();
            app.panes.laws.broken = Some(hypothesis);
        }));
        let heading = tag("h3", "", [verdict(done.map(|done| done.hypotheses[hypothesis as usize]), name, "")]);
        html! { <div class="box" role="group" aria-label={name}>{ heading }{ tag("p", "", [prose(meaning)]) }{ row([tamper, example]) }</div> }
    });
    let outcome = match &laws.experiment {
        None => hint("Take a step first, or use an example. The tampering is done on a scratch copy of that step."),
        Some(Err(why)) => tag("p", "hint warning", [prose(&format!("That cannot be done in this step: {why}."))]),
        Some(Ok(Experiment { tampering: None, .. })) => hint(
            "The law rests on these three. Break one on a scratch copy of this step, and watch the two evaluators part.",
        ),
        Some(Ok(Experiment { tampering: Some(tampering), law, .. })) => {
            let equations = law.equations().into_iter().map(|(name, mismatch)| {
                let sign = tag("td", "", [verdict(Some(mismatch.is_none()), name, "")]);
                let Some(mismatch) = mismatch else {
                    return tag(
                        "tr",
                        "",
                        [sign].into_iter().chain(["both sides are equal", "", ""].map(|words| text("td", "", words))),
                    );
                };
                let place = tag(
                    "td",
                    "",
                    [prose(&format!("{} at {}", mismatch.what, app.graph().members[mismatch.member].name))],
                );
                let sides = [&mismatch.process, &mismatch.machine].map(|side| tag("td", "", [text("code", "", side)]));
                of_node("tr", "mismatch", mismatch.node.unwrap_or(usize::MAX), [sign, place].into_iter().chain(sides))
            });
            let harmless = law.holds().then(|| hint("Here that changed nothing which the equations read. A hypothesis is needed in general, not in every step."));
            [
                tag("p", "", [prose(tampering)]),
                table(&["Equation", "Where", "The process has", "The machine has"], equations.collect()),
            ]
            .into_iter()
            .chain(harmless)
            .collect()
        }
    };
    Html::from_iter([tag("div", "boxes", boxes), outcome])
}

fn knots(app: &App, experiment: &Experiment) -> Html {
    let (graph, rounds) = (app.graph(), &experiment.rounds);
    let Some(planned) = app.world().moves.first().filter(|_| !graph.knots.is_empty()) else {
        return hint("This graph has no knot: no wire is used above the line that names it.");
    };
    let round = app.panes.laws.round.min(rounds.len());
    let buttons = (0..=rounds.len().min(40)).map(|index| {
        toggle(
            &if index == 0 { "Start".into() } else { format!("Round {index}") },
            index == round,
            app.on(move |app| app.panes.laws.round = index),
        )
    });
    let carried = |round: usize, knot: usize| {
        let node = &graph.nodes[graph.knots[knot]];
        let increments: &[Increment] = round.checked_sub(1).map_or(&[], |round| &rounds[round][knot]);
        let at_members = graph.members_of(node.location).zip(increments).filter_map(|(member, increment)| {
            Some(format!("{} at {}", increment.value(node.kind.shape)?.brief(80), graph.members[member].name))
        });
        Some(at_members.take(8).collect::<Vec<_>>().join("; "))
            .filter(|all| !all.is_empty())
            .unwrap_or("nothing".into())
    };
    let rows = graph.knots.iter().enumerate().take(MAX_ROWS).map(|(knot, id)| {
        let (value, old) = (carried(round, knot), carried(round.saturating_sub(1), knot));
        let shown =
            crate::widgets::change(&lockstep_view::Change { old: Some(old).filter(|old| *old != value), value });
        of_node("tr", "", *id, [text("th", "", &graph.nodes[*id].label), tag("td", "", [shown])])
    });
    let story = format!(
        "With {} the machine runs the body up to that often on scratch cells, each time with what the knots carried the time before, and stops once they repeat. Then it runs once more, for good.",
        plural(graph.knots.len(), "knot")
    );
    let machine = tag(
        "div",
        "",
        [
            text("h3", "", "The machine: rounds"),
            hint(&story),
            row([tag("div", "switch", buttons)]),
            table(&["Knot", "Carries"], rows.collect()),
        ],
    );
    let process = tag(
        "div",
        "",
        [
            text("h3", "", &format!("{}: one pass", graph.members[planned.member].name)),
            program(app, graph.members[planned.member].location, Some(planned.member)),
        ],
    );
    tag("div", "columns", [machine, process])
}

/// A location's straight-line program, with a member's values if one is given.
fn program(app: &App, location: usize, member: Option<usize>) -> Html {
    let (document, graph) = (app.document(), app.graph());
    let Some(program) = graph.programs.get(location) else { return hint("There is no location yet.") };
    let line = |instruction: &Instruction| {
        let node = &graph.nodes[instruction.node];
        let inputs = node.inputs.iter().map(|input| &*graph.nodes[*input].label).collect::<Vec<_>>().join(", ");
        let (label, operator) =
            (&node.label, document.origins[instruction.node].operator.map_or("input", |operator| operator.name));
        let code = match instruction.action {
            Action::Apply => format!("{label} = {operator}({inputs})"),
            Action::Release => format!("{label} = release from its queue"),
            Action::Push => format!("push {inputs} onto {label}"),
        };
        let wire = if instruction.action == Action::Push { node.inputs[0] } else { instruction.node };
        let value = member
            .and_then(|member| app.world().processes[member].wire(graph, wire).value(graph.nodes[wire].kind.shape));
        of_node(
            "li",
            "",
            instruction.node,
            [text("code", "", &code)].into_iter().chain(value.map(|value| text("code", "wire", &value.brief(80)))),
        )
    };
    let elsewhere: Vec<_> = graph.nodes.iter().enumerate().filter(|(_, node)| node.location != location).collect();
    let left_out = elsewhere
        .iter()
        .take(MAX_ROWS)
        .map(|(id, node)| of_node("code", tint(node.location), *id, [Html::from(&*node.label)]));
    Html::from_iter([
        hint(&format!("{}, in which each of its nodes runs once.", plural(program.instructions.len(), "instruction"))),
        tag("ol", "program", program.instructions.iter().take(MAX_ROWS).map(line)),
        hint(&format!("{} of other locations left out:", plural(elsewhere.len(), "node"))),
        tag("div", "row left-out", left_out),
    ])
}
