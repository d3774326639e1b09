//! The right view: the global state as nodes by members, under the law's three verdicts.

use super::{Enlarged, Tab};
use crate::app::App;
use crate::widgets::{button, change, hint, label, of_node, scroller, tag, text, tint, verdict};
use lockstep_view::Detail;
use lockstep_view::table::{Column, Entry, Row};
use yew::prelude::*;

/// A location with no more nodes than this shows them all.
const FEW_ROWS: usize = 8;
const MAX_ROWS: usize = 40;
/// Rows times columns, when a table is unfolded.
const MAX_ENTRIES: usize = 5_000;

pub const EQUATIONS: [&str; 3] = [
    "The global state is the old one with this member's cells written back and its sends appended",
    "The machine's outputs at this member are the process's",
    "No other member has any output",
];

pub fn view(app: &App) -> Html {
    let (world, graph) = (app.world(), app.graph());
    let equations = world.law.equations().into_iter().zip(EQUATIONS).map(|((name, mismatch), meaning)| {
        verdict(
            (world.steps > 0).then_some(mismatch.is_none()),
            name,
            &mismatch.map_or(meaning.into(), |mismatch| mismatch.describe(graph)),
        )
    });
    let said = match &app.session.timeline.disagreement {
        Some((step, _)) => format!("The views part at step {step}"),
        None if world.steps == 0 => "Do they agree?".into(),
        None => "Both views agree".into(),
    };
    let law =
        tag("div", "law", [button("link", &said, app.on(|app| app.show_tab(Tab::Laws)))].into_iter().chain(equations));
    let tables = (0..graph.locations.len()).map(|location| section(app, location));
    let body = if graph.members.is_empty() {
        hint("One machine runs every member at once. Its state shows here.")
    } else {
        tables.collect()
    };
    html! {
        <section class={classes!("pane", "lockstep", app.session.is_stale().then_some("stale"))} aria-label="Lock-step">
            { tag("div", "pane-head", [text("h2", "", "Lock-step"), text("span", "aside", "one global machine"), Enlarged::Views.button(app)]) }
            { law }
            { scroller("tables", "The global state", body) }
        </section>
    }
}

fn section(app: &App, location: usize) -> Html {
    let (graph, moment) = (app.graph(), &app.session.moment);
    let (all, key, columns) = (
        &graph.programs[location].nodes,
        format!("table/{}", graph.locations[location].name),
        app.shown_members(location).len(),
    );
    let is_whole = app.is_unfolded(&key);
    let is_shown = |id: &usize| {
        let is_landmark = || {
            matches!(graph.nodes[*id].op, lockstep_engine::ops::Op::Hop(_))
                || graph.outputs.iter().any(|output| output.node == *id)
        };
        // Of a long chain only the named wires are worth a row.
        let is_news =
            || moment.is_lively(*id) && (graph.nodes[*id].has_cell() || app.document().origins[*id].name.is_some());
        is_whole || all.len() <= FEW_ROWS || is_landmark() || is_news()
    };
    let nodes: Vec<_> = all
        .iter()
        .copied()
        .filter(is_shown)
        .take(if is_whole { MAX_ENTRIES / columns.max(1) } else { MAX_ROWS })
        .collect();
    let section = moment.section(location, &nodes, columns, Detail { letters: 90, ..Detail::SCREEN });
    let dimmed = |column: &Column| if column.pace == "idle" { "idle" } else { "active" };
    let heading =
        |column: &Column| tag("th", dimmed(column), [Html::from(&*column.member), text("span", "pace", column.pace)]);
    let entry = |(entry, column): (&Entry, &Column)| {
        let cell = entry.cell.as_ref().map(|cell| tag("span", "cell", [change(cell)]));
        let is_echo = |wire: &&String| {
            entry.cell.as_ref().is_some_and(|cell| cell.value == **wire && cell.old.is_none() && *wire != "[]")
        };
        let wire = entry.wire.as_ref().filter(|wire| !is_echo(wire)).map(|wire| text("code", "wire", wire));
        let nothing = (cell.is_none() && wire.is_none()).then(|| Html::from("·"));
        tag("td", dimmed(column), cell.into_iter().chain(wire).chain(nothing))
    };
    let row = |row: &Row| {
        of_node(
            "tr",
            "",
            row.node,
            [label("th", "", &row.name)].into_iter().chain(row.entries.iter().zip(&section.members).map(entry)),
        )
    };
    let head = tag("tr", "", [text("th", "corner", "node")].into_iter().chain(section.members.iter().map(heading)));
    let folded = all.len() - nodes.len();
    let fold = (folded > 0 || is_whole).then(|| {
        button(
            "link",
            &if is_whole { "Show fewer".into() } else { format!("{folded} more nodes at {}", section.location) },
            app.on_unfold(key),
        )
    });
    let table =
        tag("table", tint(location), [tag("thead", "", [head]), tag("tbody", "", section.rows.iter().map(row))]);
    tag("div", "section", [table].into_iter().chain(fold))
}
