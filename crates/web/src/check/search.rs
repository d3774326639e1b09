//! The Search tab: the question, live counts, and what was found.

use super::atlas::Atlas;
use super::explanation::{reason, remark, told};
use super::parts::obstacle;
use super::table;
use crate::dispatch::{Dispatch, use_dispatch};
use crate::host;
use crate::widgets::{aside, button, checkbox, choice, code, doubted_verdict, hint, prose, verdict, warning, worded};
use lockstep_engine::Span;
use lockstep_explore::{Moves, Verdict};
use lockstep_lang::Document;
use lockstep_page::tools::Inquiring;
use lockstep_page::tools::search::{self, Finding, Searching};
use lockstep_page::tools::table::Variant;
use lockstep_page::{Snapshot, Status};
use lockstep_value::{abridged, plural};
use lockstep_view::explain::Counterexample;
use lockstep_view::jobs::Question;
use lockstep_view::summary::{Outcome, Ruling, SearchReport};
use yew::prelude::*;

const MAX_LISTED: usize = 200;
const MAX_LETTERS: usize = 300;
const MAX_REMARKS: usize = 12;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub document: Snapshot<Document>,
    /// The state that the run is in, if that is drawn.
    pub here: Option<usize>,
    pub search: search::Search,
    pub obstacle: Option<(Span, String)>,
}

#[function_component]
pub fn Search(props: &Props) -> Html {
    host::count_drawing("Search");
    let (dispatch, first_column) = (use_dispatch(), props.search.table.columns.first());
    let task = first_column.unwrap_or(&props.search.task);
    let outdated = task.outdated.filter(|_| props.obstacle.is_none());
    let found = match (&task.status, task.answer.as_deref()) {
        _ if first_column.is_some() => table::view(&dispatch, &props.search.table),
        (Status::Failed(why), _) => {
            html! { <p class="refusal" role="alert">{ prose(&format!("The search failed: {why}.")) }</p> }
        }
        (_, Some(report)) => findings(&dispatch, &props.search, report),
        (Status::Running(_), None) => hint("Starting…"),
        (Status::Stopped, None) => hint("The search was stopped before it had anything to tell."),
        _ => hint(
            "A search tries every order in which members can run and messages can arrive, and judges each property on all of them.",
        ),
    };
    let (again, same) = match props.search.table.variants.first() {
        Some(Variant::Faults(_)) => ("Try faults again", Searching::TryFaults),
        Some(Variant::Settings(_)) => ("Sweep again", Searching::SweepAgain),
        None => ("Search again", Searching::Start),
    };
    html! {
        <div class="panel">
            { question(&dispatch, props) }
            { obstacle(&dispatch, "Nothing can be searched", props.obstacle.as_ref()) }
            if let Some(why) = outdated {
                <p class="stale-notice" role="status">
                    { format!("Out of date: {}. ", why.describe()) }{ button("link", again, dispatch.on(Inquiring::Search(same))) }
                </p>
            }
            <div class="columns">
                <div class={classes!("findings", task.outdated.is_some().then_some("outdated"))}>
                    { props.search.task.asked.is_some().then(|| html! { <p class="subject">{ &props.search.subject }</p> }) }
                    { found }
                </div>
                if props.obstacle.is_none() && first_column.is_none() {
                    <Atlas task={props.search.atlas.clone()} here={props.here} />
                }
            </div>
        </div>
    }
}

/// A handler that changes one part of the question.
fn asking<T: 'static>(dispatch: &Dispatch, question: &Question, change: fn(&mut Question, T)) -> Callback<T> {
    let question = question.clone();
    dispatch.with(move |value| {
        let mut question = question.clone();
        change(&mut question, value);
        Inquiring::Search(Searching::Ask(question))
    })
}

fn question(dispatch: &Dispatch, Props { document, search, .. }: &Props) -> Html {
    let question = &search.question;
    let outputs = document.graph.outputs.iter().take(MAX_LISTED);
    let outcomes =
        outputs.map(|output| ((Some(output.name.to_string()), None), format!("Outcomes of {}", output.name)));
    let sorts =
        worded([((None, None), "Every interleaving"), ((None, Some(0)), "Random runs")]).into_iter().chain(outcomes);
    let on_sort = asking(dispatch, question, |question, sort| (question.outcomes_of, question.seed) = sort);
    let on_start = dispatch.with(|is_from_here| Inquiring::Search(Searching::FromHere(is_from_here)));
    let moves = worded([(Moves::Any, "any messages"), (Moves::Single, "one message")]);
    let on_moves = asking(dispatch, question, |question, moves| question.moves = moves);
    let limits = worded([(Some(10.0), "10 s"), (Some(30.0), "30 s"), (Some(300.0), "5 min"), (None, "none")]);
    let on_limit = asking(dispatch, question, |question, limit| question.max_seconds = limit);
    let on_reduce = asking(dispatch, question, |question, _: MouseEvent| question.reduce = !question.reduce);
    let (go, action) = if search.task.is_running() || search.table.is_running() {
        ("Stop", Searching::Stop)
    } else {
        ("Search", Searching::Start)
    };
    let holds =
        search.task.current().is_some_and(|report| report.verdict == Verdict::Holds && !report.rulings.is_empty());
    html! {
        <div class="row question">
            { button("primary go", go, dispatch.on(Inquiring::Search(action))) }
            <button type="button" class={classes!(holds.then_some("suggested"))} onclick={dispatch.on(Inquiring::Search(Searching::TryFaults))}
                title="What does it survive? One loss, repeat, reordering, crash and restart, each in turn">{ "Try faults" }</button>
            if !document.params.is_empty() {
                <button type="button" onclick={dispatch.on(Inquiring::Search(Searching::OfferSweep))}
                    title="Which settings are safe? One search for each combination of values">{ "Sweep…" }</button>
            }
            { choice("Question", "bare", sorts, &(question.outcomes_of.clone(), question.seed), on_sort) }
            { choice("From", "", worded([(false, "the start"), (true, "this step")]), &search.is_from_here, on_start) }
            { choice("A step takes", "", moves, &question.moves, on_moves) }
            { choice("Limit", "", limits, &question.max_seconds, on_limit) }
            { checkbox("Reduce", Some("Skip interleavings that cannot change a verdict"), question.reduce, on_reduce) }
            { asked_properties(dispatch, document, search) }
        </div>
    }
}

/// A lone property needs no box, unless it was left out while there were others.
fn asked_properties(dispatch: &Dispatch, document: &Document, search: &search::Search) -> Html {
    let is_asked = |name: &str| search.unasked.iter().all(|unasked| unasked != name);
    let names: Vec<_> = document.property_names().take(MAX_LISTED).collect();
    if names.len() <= 1 && names.iter().all(|name| is_asked(name)) {
        return Html::default();
    }
    let boxes = names.into_iter().map(|name| {
        let flip = dispatch.on(Inquiring::Search(Searching::FlipProperty(name.into())));
        checkbox(&abridged(&name, 60), None, is_asked(name), flip)
    });
    html! { <div class="row asked" role="group" aria-label="The properties to ask">{ aside("Ask") }{ for boxes }</div> }
}

/// A report that is out of date shows no verdict, and loads no run.
fn findings(dispatch: &Dispatch, search: &search::Search, report: &SearchReport) -> Html {
    let is_current = search.task.outdated.is_none();
    let load = |label: &str, finding: Finding| {
        is_current.then(|| button("", label, dispatch.on(Inquiring::Search(Searching::Load(finding)))))
    };
    let caveats = |property: Option<usize>| {
        let own = report.caveats().filter(|(_, gap)| is_current && gap.property == property).take(MAX_REMARKS);
        own.map(|(lead, gap)| remark(dispatch, lead, gap)).collect::<Html>()
    };
    let mistakes = report.mistakes.iter().filter(|_| is_current).take(MAX_REMARKS);
    let property = |(index, property): (usize, &Ruling)| {
        let standing = Some(property.verdict == Verdict::Holds)
            .filter(|_| is_current && property.verdict != Verdict::Inconclusive);
        let name = abridged(&property.name, 80);
        let label = match property.steps.len() {
            0 => None,
            1 if property.verdict == Verdict::Fails => Some("Show the counterexample"),
            1 => Some("Show the run"),
            _ => Some("Compare the two runs"),
        };
        html! {
            <li>
                if is_current && property.is_doubted {
                    { doubted_verdict(&name, &property.claim) }
                } else {
                    { verdict(standing, &name, &property.claim) }
                }
                <span>{ is_current.then_some(&*property.explanation) }</span>
                { label.and_then(|label| load(label, Finding::Property(index))) }
                { caveats(Some(index)) }
                { report.counterexample(index).filter(|_| is_current).map(|found| counterexample(dispatch, found)) }
            </li>
        }
    };
    let outcome = |(index, outcome): (usize, &Outcome)| {
        let label = format!("Show its {}", plural(outcome.steps.len(), "step"));
        html! { <li>{ outcome_value(&report.outcomes, index) }{ load(&label, Finding::Outcome(outcome.value.clone())) }</li> }
    };
    let caution = |words: &String| {
        let run = report.warning_runs.iter().position(|found| found.message == *words);
        html! { <div class="row">{ warning(&format!("Take care: {words}.")) }{ run.and_then(|run| load("Show that run", Finding::Warning(run))) }</div> }
    };
    let varied =
        report.varies_most.iter().map(|variety| format!("{} ({})", variety.what, plural(variety.values, "value")));
    let (varied, listed) = (varied.collect::<Vec<_>>(), report.outcomes.len());
    let remarks = [
        report.disagreement.clone(),
        (!varied.is_empty()).then(|| format!("What varied most: {}.", varied.join(", "))),
        (report.outcome_count > listed)
            .then(|| format!("These are {listed} of {}.", plural(report.outcome_count, "outcome"))),
        (report.rulings.len() > MAX_LISTED)
            .then(|| format!("These are {MAX_LISTED} of {} properties.", report.rulings.len())),
    ];
    let start = search.task.asked.as_deref().map_or(0, |(basis, _)| basis.count);
    let scope = [
        (start > 0).then(|| format!("Only runs that begin with these {} were tried.", plural(start, "step"))),
        (!report.assumes.is_empty()).then(|| format!("It assumes {}.", report.assumes.join("; "))),
        report.complete.then(|| {
            "This covers these parameters, scripts and timer budgets, and says nothing of larger ones.".into()
        }),
    ];
    let results = html! {
        <ul class="results">
            if let Some(failure) = report.failure.as_ref().filter(|_| is_current) {
                <li>
                    { verdict(Some(false), "a step fails", "") }
                    <span>{ prose(&failure.message) }</span>
                    { load("Show the run", Finding::Failure) }
                </li>
            }
            { report.rulings.iter().enumerate().take(MAX_LISTED).map(property).collect::<Html>() }
            { report.outcomes.iter().enumerate().map(outcome).collect::<Html>() }
        </ul>
    };
    let small_print = html! {
        <>
            { for mistakes.map(|mistake| remark(dispatch, &format!("Take care, at line {}:", mistake.place.line), mistake)) }
            { caveats(None) }
            <p class="coverage" role={(!search.task.is_running()).then_some("status")}>{ search.coverage(report) }</p>
            { for report.warnings.iter().filter(|_| is_current).map(caution) }
            { for remarks.iter().flatten().filter(|_| is_current).map(|words| warning(words)) }
            { for report.advice_in_words().filter(|_| is_current).map(|words| warning(&format!("{words}."))) }
            { for scope.iter().flatten().filter(|_| is_current).map(|words| hint(words)) }
            if is_current && !report.reductions.is_empty() {
                <details class="reductions">
                    <summary>{ "Reductions" }</summary>
                    { for report.reductions_in_words().iter().map(|words| hint(&format!("It was {words}."))) }
                </details>
            }
        </>
    };
    // Yew pairs children from the last. In one list, a new remark would replace the results, under the pointer.
    html! { <>{ results }{ small_print }</> }
}

/// A long one starts shortly before it differs from its neighbours, and unfolds.
fn outcome_value(outcomes: &[Outcome], index: usize) -> Html {
    let value = &outcomes[index].value;
    if value.chars().nth(MAX_LETTERS).is_none() {
        return code(value);
    }
    let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|other| outcomes.get(other?));
    let shared = neighbours.map(|other| value.chars().zip(other.value.chars()).take_while(|(a, b)| a == b).count());
    let start = shared.max().unwrap_or(0).saturating_sub(20);
    let rest: String = value.chars().skip(start).collect();
    let excerpt = format!("{}{}", if start > 0 { "…" } else { "" }, abridged(&rest, 80));
    html! { <details><summary>{ code(&excerpt) }</summary>{ code(&abridged(value, 20_000)) }</details> }
}

fn counterexample(dispatch: &Dispatch, found: &Counterexample) -> Html {
    let stories = found.stories.iter().filter(|story| !story.is_empty());
    html! {
        <>
            { found.reason.as_ref().map(|why| reason(dispatch, why)) }
            { for stories.map(|story| html! { <details><summary>{ "What happens, step by step" }</summary>{ for story.iter().map(told) }</details> }) }
        </>
    }
}
