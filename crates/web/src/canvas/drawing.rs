//! Lanes, blocks and edges as SVG, with this step's values on them.

use crate::widgets::svg::{circle, path, rect, text, title};
use crate::widgets::tint;
use lockstep_draw::{BLOCK_HEIGHT, BLOCK_WIDTH, Block, Edge, EdgeStyle, LANE_HEADER};
use lockstep_engine::ops::Op;
use lockstep_lang::edit::Subject;
use lockstep_value::{abridged, plural};
use lockstep_view::page::Scene;
use lockstep_view::page::board::Board;
use yew::prelude::*;

/// More than this would be too small to read.
const MAX_BLOCKS: usize = 500;

pub struct Picture<'a> {
    pub scene: &'a Scene,
    pub board: &'a Board,
    pub warmth: Option<&'a [f64]>,
    /// The left, top, right and bottom of what should be drawn.
    pub window: [i32; 4],
}

fn pill_width(words: &str) -> i32 {
    words.chars().count() as i32 * 61 / 10 + 10
}

fn pill(x: i32, y: i32, words: &str) -> Html {
    html! { <>{ rect("", [x, y, pill_width(words), 16], 8) }{ text("", x + 5, y + 12, words) }</> }
}

impl Picture<'_> {
    /// Whether the box around two blocks is in the window.
    fn meets(&self, a: &Block, b: &Block) -> bool {
        let [left, top, right, bottom] = self.window;
        a.x.max(b.x) + BLOCK_WIDTH >= left
            && a.y.max(b.y) + BLOCK_HEIGHT >= top
            && a.x.min(b.x) <= right
            && a.y.min(b.y) <= bottom
    }

    pub fn view(&self) -> Html {
        let (layout, selected) = (&self.board.layout, self.board.selected_block());
        let blocks = &layout.blocks;
        let mut shown: Vec<_> =
            (0..blocks.len()).filter(|index| self.meets(&blocks[*index], &blocks[*index])).take(MAX_BLOCKS).collect();
        shown.extend(selected.filter(|index| !shown.contains(index)));
        let edges =
            layout.edges.iter().enumerate().filter(|(_, edge)| self.meets(&blocks[edge.from], &blocks[edge.to]));
        let edges: Vec<_> = edges.take(2 * MAX_BLOCKS).collect();
        let document = &self.scene.document;
        let warnings: Vec<_> =
            document.warnings.iter().filter_map(|found| Some((document.node_of(found)?, &*found.message))).collect();
        let warning =
            |block: &Block| warnings.iter().find(|(node, _)| block.nodes.contains(node)).map(|(_, message)| *message);
        html! {
            <>
                <g>{ for (0..layout.lanes.len()).map(|location| self.lane(location)) }</g>
                <g>{ for edges.iter().map(|(index, edge)| self.edge(*index, edge)) }</g>
                <g>{ for shown.iter().map(|index| self.block(*index, selected == Some(*index), warning(&blocks[*index]))) }</g>
                <g class="labels">
                    { for shown.iter().filter_map(|index| self.value(&blocks[*index])) }
                    { for edges.iter().filter_map(|(_, edge)| self.waiting(edge)) }
                </g>
            </>
        }
    }

    fn value(&self, block: &Block) -> Option<Html> {
        let words = abridged(&self.scene.increment(block.wire, self.board.watched.as_ref())?, 16);
        Some(
            html! { <g class="value">{ pill(block.x + BLOCK_WIDTH / 2 + 10, block.y + BLOCK_HEIGHT - 3, &words) }</g> },
        )
    }

    fn waiting(&self, edge: &Edge) -> Option<Html> {
        let Op::Hop(hop) = self.scene.graph().nodes[edge.reader].op else { return None };
        let queues = || self.scene.world().machine.iter().flat_map(|machine| machine.channels[hop].iter().flatten());
        let first = queues().find_map(|queue| queue.pending.front())?;
        let count: usize = queues().map(|queue| queue.pending.len()).sum();
        let words = if count == 1 { first.brief(6) } else { format!("{count}×") };
        Some(html! {
            <g class="mail">
                { title(&format!("{} waiting", plural(count, "message"))) }
                { pill(edge.middle.0 - pill_width(&words) / 2, edge.middle.1 - 8, &words) }
            </g>
        })
    }

    fn lane(&self, index: usize) -> Html {
        let (layout, location) = (&self.board.layout, &self.scene.graph().locations[index]);
        let (x, width) = (layout.lanes[index].x, layout.lanes[index].width);
        let size = if location.is_cluster { format!(" × {}", location.size) } else { String::new() };
        let selected = (self.board.selected_lane() == Some(index)).then_some("selected");
        html! {
            <g class={classes!("lane", tint(index))} data-lane={index.to_string()}>
                { rect("ground", [x, 0, width, layout.height], 12) }
                <g class={classes!("lane-name", selected)} data-name={index.to_string()} role="button" tabindex="0"
                    aria-label={format!("Location {}{size}", location.name)}>
                    { rect("", [x + 4, 4, width - 40, LANE_HEADER - 6], 8) }
                    { text("", x + 14, 23, &(abridged(&location.name, 13) + &size)) }
                </g>
                <g class="add" data-add={index.to_string()} role="button" tabindex="0"
                    aria-label={format!("Add an input at {}", location.name)}>
                    { circle("", x + width - 19, 18, 12) }{ path("", format!("M{} 18h10m-5-5v10", x + width - 24)) }
                </g>
            </g>
        }
    }

    fn edge(&self, index: usize, edge: &Edge) -> Html {
        let (style, sort) = match edge.style {
            EdgeStyle::Plain => ("plain", "wire"),
            EdgeStyle::Tick => ("in-tick", "tick wire"),
            EdgeStyle::Hop => ("hop", "network hop"),
        };
        let (knot, source) =
            (if edge.is_knot { " and knot" } else { "" }, &self.scene.graph().nodes[edge.source].label);
        let (x, y) = edge.middle;
        html! {
            <g class={classes!("edge", style, tint(self.board.layout.blocks[edge.from].location))}
                data-edge={index.to_string()} data-node={edge.source.to_string()}>
                { title(&format!("{sort}{knot} from {source}. Click to insert an operator.")) }
                { path("hit", edge.path.clone()) }{ path("shaft", edge.path.clone()) }
                if edge.is_knot {
                    <g class="knot">{ circle("", x, y, 7) }{ text("", x, y + 4, "↺") }</g>
                }
            </g>
        }
    }

    fn block(&self, index: usize, is_selected: bool, warning: Option<&str>) -> Html {
        let block = &self.board.layout.blocks[index];
        let (is_call, radius) = (matches!(block.subject, Subject::Call(_)), if block.in_tick { 2 } else { 9 });
        let nodes: Vec<_> =
            [&block.wire].into_iter().chain(block.nodes.iter().take(200)).map(usize::to_string).collect();
        let output = if block.is_output { "output, " } else { "" };
        let warned = warning.map_or(String::new(), |message| format!(". Warning: {message}"));
        let described = format!("{}, {output}{}{warned}", block.title, self.scene.document.describe_wire(block.wire));
        let heat = self.warmth.map_or(0.0, |warmth| block.nodes.iter().map(|node| warmth[*node]).fold(0.0, f64::max));
        let class = classes!(
            "block",
            tint(block.location),
            is_selected.then_some("selected"),
            block.is_output.then_some("output")
        );
        let heading = abridged(&block.title, if block.is_output { 16 } else { 19 });
        html! {
            <g key={block.key.as_str()} {class} data-block={index.to_string()} data-node={nodes.join(" ")}
                style={format!("transform:translate({}px,{}px);--heat:{:.0}%", block.x, block.y, heat * 100.0)}
                role="button" tabindex="0" aria-label={described.clone()}>
                { title(&format!("{described}\n{}", block.detail)) }
                { is_call.then(|| rect("body", [3, -3, BLOCK_WIDTH, BLOCK_HEIGHT], radius)) }
                { rect("body", [0, 0, BLOCK_WIDTH, BLOCK_HEIGHT], radius) }
                { text("title", 10, if block.detail.is_empty() { 23 } else { 16 }, &heading) }
                { text("detail", 10, 30, &abridged(&block.detail, 21)) }
                { block.is_output.then(|| path("badge", format!("M{} 7l5 5-5 5-5-5z", BLOCK_WIDTH - 13))) }
                if warning.is_some() {
                    <g class="warned">{ circle("", 0, 0, 8) }{ text("", 0, 4, "!") }</g>
                }
                <g class="port" data-port={index.to_string()}>
                    { circle("hit", BLOCK_WIDTH / 2, BLOCK_HEIGHT + 2, 12) }{ circle("dot", BLOCK_WIDTH / 2, BLOCK_HEIGHT, 4) }
                </g>
            </g>
        }
    }
}
