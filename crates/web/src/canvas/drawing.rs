//! Lanes, blocks and edges as SVG, with this step's values on them.

use super::Selection;
use crate::app::App;
use crate::panes::Tab;
use crate::widgets::{circle, path, rect, svg_text, svg_title, tag, tint};
use lockstep_draw::{BLOCK_HEIGHT, BLOCK_WIDTH, Block, Edge, EdgeStyle, LANE_HEADER};
use lockstep_engine::ops::Op;
use lockstep_lang::edit::Subject;
use lockstep_value::{abridged, plural};
use yew::prelude::*;

/// More than this would be too small to read.
const MAX_BLOCKS: usize = 500;

/// `window` is the left, top, right and bottom of what should be drawn.
pub fn view(app: &App, window: [i32; 4]) -> Html {
    let layout = &app.board.layout;
    let meets = |a: &Block, b: &Block| {
        a.x.max(b.x) + BLOCK_WIDTH >= window[0]
            && a.y.max(b.y) + BLOCK_HEIGHT >= window[1]
            && a.x.min(b.x) <= window[2]
            && a.y.min(b.y) <= window[3]
    };
    let selected = app.board.selected_block().map(|(index, _)| index);
    let heat = app.panes.cost.heat(&app.session.document).filter(|_| app.panes.tab == Tab::Cost);
    let visible = layout.blocks.iter().enumerate().filter(|(_, block)| meets(block, block)).take(MAX_BLOCKS);
    let mut shown: Vec<_> = visible.map(|(index, _)| index).collect();
    shown.extend(selected.filter(|index| !shown.contains(index)));
    let blocks = shown.iter().map(|index| {
        let warmth =
            heat.as_ref().map(|heat| layout.blocks[*index].nodes.iter().map(|node| heat[*node]).fold(0.0, f64::max));
        block(app, *index, selected == Some(*index), warmth)
    });
    let edges = || {
        layout
            .edges
            .iter()
            .enumerate()
            .filter(|(_, edge)| meets(&layout.blocks[edge.from], &layout.blocks[edge.to]))
            .take(2 * MAX_BLOCKS)
    };
    let values = shown.iter().map(|index| &layout.blocks[*index]).filter_map(|block| {
        Some(pill(
            "value",
            block.x + BLOCK_WIDTH / 2 + 10,
            block.y + BLOCK_HEIGHT - 3,
            &abridged(&app.increment(block.wire)?, 16),
        ))
    });
    Html::from_iter([
        tag("g", "", (0..layout.lanes.len()).map(|location| lane(app, location))),
        tag("g", "", edges().map(|(index, own)| edge(app, index, own))),
        tag("g", "", blocks),
        tag("g", "labels", values.chain(edges().filter_map(|(_, edge)| waiting(app, edge)))),
    ])
}

fn pill(class: &'static str, x: i32, y: i32, words: &str) -> Html {
    let width = words.chars().count() as i32 * 61 / 10 + 10;
    let x = if class == "value" { x } else { x - width / 2 };
    tag("g", class, [rect("", [x, y, width, 16], 8), svg_text("", x + 5, y + 12, words)])
}

fn waiting(app: &App, edge: &Edge) -> Option<Html> {
    let Op::Hop(hop) = app.graph().nodes[edge.reader].op else { return None };
    let queues = || app.world().machine.iter().flat_map(|machine| machine.channels[hop].iter().flatten());
    let (count, first) =
        (queues().map(|queue| queue.pending.len()).sum::<usize>(), queues().find_map(|queue| queue.pending.front())?);
    let words = if count == 1 { first.brief(6) } else { format!("{count}×") };
    Some(tag(
        "g",
        "",
        [
            svg_title(&format!("{} waiting", plural(count, "message"))),
            pill("mail", edge.middle.0, edge.middle.1 - 8, &words),
        ],
    ))
}

fn lane(app: &App, index: usize) -> Html {
    let (layout, location) = (&app.board.layout, &app.graph().locations[index]);
    let (x, width) = (layout.lanes[index].x, layout.lanes[index].width);
    let size = if location.is_cluster { format!(" × {}", location.size) } else { String::new() };
    let is_selected = app.board.selection == Some(Selection::Lane(location.name.clone()));
    html! {
        <g class={classes!("lane", tint(index))} data-lane={index.to_string()}>
            { rect("ground", [x, 0, width, layout.height], 12) }
            <g class={classes!("lane-name", is_selected.then_some("selected"))} data-name={index.to_string()} role="button" tabindex="0" aria-label={format!("Location {}{size}", location.name)}>
                { rect("", [x + 4, 4, width - 40, LANE_HEADER - 6], 8) }
                { svg_text("", x + 14, 23, &(abridged(&location.name, 13) + &size)) }
            </g>
            <g class="add" data-add={index.to_string()} role="button" tabindex="0" aria-label={format!("Add an input at {}", location.name)}>
                { circle("", x + width - 19, 18, 12) }{ path("", format!("M{} 18h10m-5-5v10", x + width - 24)) }
            </g>
        </g>
    }
}

fn edge(app: &App, index: usize, edge: &Edge) -> Html {
    let (style, sort) = match edge.style {
        EdgeStyle::Plain => ("plain", "wire"),
        EdgeStyle::Tick => ("in-tick", "tick wire"),
        EdgeStyle::Hop => ("hop", "network hop"),
    };
    let words = format!(
        "{sort}{} from {}. Click to insert an operator.",
        if edge.is_knot { " and knot" } else { "" },
        app.graph().nodes[edge.source].label
    );
    html! {
        <g class={classes!("edge", style, tint(app.board.layout.blocks[edge.from].location))} data-edge={index.to_string()} data-node={edge.source.to_string()}>
            { svg_title(&words) }{ path("hit", edge.path.clone()) }{ path("shaft", edge.path.clone()) }
            { edge.is_knot.then(|| tag("g", "knot", [circle("", edge.middle.0, edge.middle.1, 7), svg_text("", edge.middle.0, edge.middle.1 + 4, "↺")])) }
        </g>
    }
}

fn block(app: &App, index: usize, is_selected: bool, warmth: Option<f64>) -> Html {
    let block = &app.board.layout.blocks[index];
    let (is_call, radius) = (matches!(block.subject, Subject::Call(_)), if block.in_tick { 2 } else { 9 });
    let nodes: Vec<_> = [&block.wire].into_iter().chain(block.nodes.iter().take(200)).map(usize::to_string).collect();
    let described = format!(
        "{}, {}{}",
        block.title,
        if block.is_output { "output, " } else { "" },
        app.document().describe_wire(block.wire)
    );
    let style =
        format!("transform:translate({}px,{}px);--heat:{}%", block.x, block.y, (warmth.unwrap_or(0.0) * 100.0) as u32);
    let shape = [0, 0, BLOCK_WIDTH, BLOCK_HEIGHT];
    html! {
        <g key={block.key.as_str()} class={classes!("block", tint(block.location), is_selected.then_some("selected"), block.is_output.then_some("output"))} {style}
            data-block={index.to_string()} data-node={nodes.join(" ")} role="button" tabindex="0" aria-label={described.clone()}>
            { svg_title(&format!("{described}\n{}", block.detail)) }
            { is_call.then(|| rect("body", [3, -3, BLOCK_WIDTH, BLOCK_HEIGHT], radius)) }
            { rect("body", shape, radius) }
            { svg_text("title", 10, if block.detail.is_empty() { 23 } else { 16 }, &abridged(&block.title, if block.is_output { 16 } else { 19 })) }
            { svg_text("detail", 10, 30, &abridged(&block.detail, 21)) }
            { block.is_output.then(|| path("badge", format!("M{} 7l5 5-5 5-5-5z", BLOCK_WIDTH - 13))) }
            <g class="port" data-port={index.to_string()}>{ circle("hit", BLOCK_WIDTH / 2, BLOCK_HEIGHT + 2, 12) }{ circle("dot", BLOCK_WIDTH / 2, BLOCK_HEIGHT, 4) }</g>
        </g>
    }
}
