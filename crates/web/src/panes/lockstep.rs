//! The right view: the global state as nodes by members, under the law's three verdicts.

use super::parts::{EQUATIONS, enlarger};
use crate::dispatch::{Dispatch, use_dispatch};
use crate::widgets::{aside, breakable, button, change, flag, hint, scroller, tint, verdict};
use lockstep_engine::NodeId;
use lockstep_engine::ops::Op;
use lockstep_value::plural;
use lockstep_view::Detail;
use lockstep_view::page::{Arranging, Pane, Scene, Snapshot, Tab};
use lockstep_view::table::{Column, Entry, Row};
use yew::prelude::*;

/// A location with no more nodes than this shows all that have a name.
const FEW_ROWS: usize = 8;
const MAX_ROWS: usize = 40;
/// Rows times columns, when a table is unfolded.
const MAX_ENTRIES: usize = 5_000;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub scene: Snapshot<Scene>,
    pub enlarged: Option<Pane>,
    pub is_embedded: bool,
}

#[function_component]
pub fn Lockstep(props: &Props) -> Html {
    let (dispatch, scene) = (use_dispatch(), &*props.scene);
    let (graph, is_checked) = (scene.graph(), scene.at > 0 && !scene.is_stale);
    let equations = scene.world().law.equations().into_iter().zip(EQUATIONS).map(|((name, mismatch), meaning)| {
        let title = mismatch.map_or(meaning.into(), |mismatch| mismatch.describe(graph));
        verdict(is_checked.then_some(mismatch.is_none()), name, &title)
    });
    let said = match scene.disagreement {
        Some(step) => format!("The views part at step {step}"),
        None if is_checked => "Both views agree".into(),
        None => "Do they agree?".into(),
    };
    let body = match graph.members.is_empty() {
        true => hint("One machine runs every member at once. Its state shows here."),
        false => (0..graph.locations.len()).map(|location| section(&dispatch, scene, location)).collect(),
    };
    html! {
        <section class={classes!("pane", "lockstep", scene.is_stale.then_some("stale"))} aria-label="Lock-step">
            <div class="pane-head">
                <h2>{ "Lock-step" }</h2>{ aside("one global machine") }{ enlarger(&dispatch, Pane::Views, props.enlarged) }
            </div>
            <div class="law">
                if props.is_embedded {
                    <span class="grow">{ said }</span>
                } else {
                    { button("link", &said, dispatch.on(Arranging::Tab(Tab::Laws))) }
                }
                { for equations }
            </div>
            { scroller("tables", "The global state", body) }
        </section>
    }
}

/// Hops and outputs always are. Other nodes only while they are lively, and one with no name only for its cell.
fn is_worth_a_row(scene: &Scene, id: NodeId) -> bool {
    let (graph, node) = (scene.graph(), &scene.graph().nodes[id]);
    let is_named = scene.document.origins[id].name.is_some();
    matches!(node.op, Op::Hop(_))
        || graph.outputs.iter().any(|output| output.node == id)
        || (is_named && (graph.programs[node.location].nodes.len() <= FEW_ROWS || scene.moment.is_lively(id)))
        || scene.has_changed_cell(id)
}

fn pin_key(scene: &Scene, id: NodeId) -> String {
    format!("pin/{}", scene.graph().nodes[id].label)
}

fn activity(column: &Column) -> &'static str {
    if column.pace == "idle" { "idle" } else { "active" }
}

fn entry((entry, column): (&Entry, &Column)) -> Html {
    let is_echo = |wire: &str| entry.cell.as_ref().is_some_and(|cell| cell.value == wire && cell.old.is_none());
    let wire = entry.wire.as_deref().filter(|wire| *wire != "[]" && !is_echo(wire));
    html! {
        <td class={activity(column)}>
            { entry.cell.as_ref().map(|cell| html! { <span class="cell">{ change(cell) }</span> }) }
            { wire.map(|wire| html! { <code class="wire">{ wire }</code> }) }
            { (entry.cell.is_none() && wire.is_none()).then_some("·") }
        </td>
    }
}

fn section(dispatch: &Dispatch, scene: &Scene, location: usize) -> Html {
    let (all, key) =
        (&scene.graph().programs[location].nodes, format!("table/{}", scene.graph().locations[location].name));
    let (is_whole, columns) = (scene.is_unfolded(&key), scene.shown_members(location));
    let is_pinned = |id: NodeId| scene.has_unfolded() && scene.is_unfolded(&pin_key(scene, id));
    let shown = all.iter().copied().filter(|id| is_whole || is_pinned(*id) || is_worth_a_row(scene, *id));
    let nodes: Vec<_> = shown.take(if is_whole { MAX_ENTRIES / columns.max(1) } else { MAX_ROWS }).collect();
    let section = scene.moment.section(location, &nodes, columns, Detail { letters: 90, ..Detail::SCREEN });
    let heading = |(column, member): (&Column, usize)| {
        let pace = if scene.world().is_crashed(member) { "crashed" } else { column.pace };
        html! { <th class={activity(column)}>{ &*column.member }<span class="pace">{ pace }</span></th> }
    };
    let row = |row: &Row| {
        let name = scene
            .graph()
            .outputs
            .iter()
            .find(|output| output.node == row.node)
            .map_or(&row.name, |output| &output.name);
        html! {
            <tr key={row.node} data-node={row.node.to_string()}>
                <th>
                    <button type="button" class="pin" aria-pressed={flag(is_pinned(row.node))} title="Pin this row, so that it is always shown"
                        onclick={dispatch.on(Arranging::Unfold(pin_key(scene, row.node)))}><span>{ breakable(name) }</span></button>
                    { scene.graph().is_durable(row.node).then(|| aside(" durable")) }
                </th>
                { for row.entries.iter().zip(&section.members).map(entry) }
            </tr>
        }
    };
    let folded = all.len() - nodes.len();
    let fold =
        if is_whole { "Show fewer".into() } else { format!("{} at {}", plural(folded, "more node"), section.location) };
    html! {
        <div class="section">
            <table class={tint(location)}>
                <thead><tr><th class="corner">{ "node" }</th>{ for section.members.iter().zip(scene.graph().members_of(location)).map(heading) }</tr></thead>
                <tbody>{ for section.rows.iter().map(row) }</tbody>
            </table>
            { (folded > 0 || is_whole).then(|| button("link", &fold, dispatch.on(Arranging::Unfold(key)))) }
        </div>
    }
}
