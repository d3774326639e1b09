//! Lanes, boxes and wires as SVG, and over them this step's values.

use crate::host;
use crate::widgets::svg::{circle, path, rect, text, title};
use crate::widgets::{node_list, tint};
use lockstep_draw::{BLOCK_HEIGHT, BLOCK_WIDTH, EdgeStyle, LANE_HEADER};
use lockstep_page::Snapshot;
use lockstep_page::canvas::picture::{BlockPicture, EdgePicture, LanePicture, Picture};
use lockstep_page::screen::traffic::Traffic;
use lockstep_value::{abridged, plural};
use yew::prelude::*;

/// More than this would be too small to read.
const MAX_BLOCKS: usize = 500;

/// The left, top, right and bottom of what should be drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Window(pub [i32; 4]);

impl Window {
    /// Whether the box around two blocks is in it.
    fn meets(self, a: &BlockPicture, b: &BlockPicture) -> bool {
        let [left, top, right, bottom] = self.0;
        a.x.max(b.x) + BLOCK_WIDTH >= left
            && a.y.max(b.y) + BLOCK_HEIGHT >= top
            && a.x.min(b.x) <= right
            && a.y.min(b.y) <= bottom
    }
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub picture: Snapshot<Picture>,
    pub window: Window,
    pub selected_block: Option<usize>,
    pub selected_lane: Option<usize>,
}

#[function_component]
pub fn Boxes(props: &Props) -> Html {
    host::count_drawing("Boxes");
    let Picture { lanes, blocks, edges, height, .. } = &*props.picture;
    let is_in_window = |index: &usize| props.window.meets(&blocks[*index], &blocks[*index]);
    let mut shown: Vec<_> = (0..blocks.len()).filter(is_in_window).take(MAX_BLOCKS).collect();
    shown.extend(props.selected_block.filter(|index| !shown.contains(index)));
    let edges = edges.iter().enumerate().filter(|(_, own)| props.window.meets(&blocks[own.from], &blocks[own.to]));
    let edges = edges.take(2 * MAX_BLOCKS).map(|(index, edge)| {
        html! { <Edge key={index} {index} edge={edge.clone()} location={blocks[edge.from].location} /> }
    });
    let shown = shown.into_iter().map(|index| {
        let block = &blocks[index];
        html! { <Block key={block.key.as_str()} {index} block={block.clone()} is_selected={props.selected_block == Some(index)} /> }
    });
    html! {
        <>
            <g>{ for lanes.iter().enumerate().map(|(index, own)| lane(index, own, *height, props.selected_lane == Some(index))) }</g>
            <g>{ for edges }</g>
            <g>{ for shown }</g>
        </>
    }
}

fn pill_width(words: &str) -> i32 {
    words.chars().count() as i32 * 61 / 10 + 10
}

fn pill(x: i32, y: i32, words: &str) -> Html {
    html! { <>{ rect("", [x, y, pill_width(words), 16], 8) }{ text("", x + 5, y + 12, words) }</> }
}

pub fn labels(picture: &Picture, traffic: &Traffic, window: Window) -> Html {
    let values = traffic.values.iter().map(|(index, words)| (*index, &picture.blocks[*index], words));
    let values = values.filter(|(_, block, _)| window.meets(block, block)).take(MAX_BLOCKS).map(|(key, block, words)| {
        html! { <g {key} class="value">{ pill(block.x + BLOCK_WIDTH / 2 + 10, block.y + BLOCK_HEIGHT - 3, words) }</g> }
    });
    let mail = traffic.mail.iter().take(MAX_BLOCKS).map(|mail| {
        let (x, y) = picture.edges[mail.edge].middle;
        html! {
            <g key={mail.edge} class="mail">
                { title(&format!("{} waiting", plural(mail.count, "message"))) }
                { pill(x - pill_width(&mail.label) / 2, y - 8, &mail.label) }
            </g>
        }
    });
    html! { <g class="labels"><g>{ for values }</g><g>{ for mail }</g></g> }
}

fn lane(index: usize, lane: &LanePicture, height: i32, is_selected: bool) -> Html {
    let LanePicture { x, width, name, size } = lane;
    html! {
        <g class={classes!("lane", tint(index))} data-lane={index.to_string()}>
            { rect("ground", [*x, 0, *width, height], 12) }
            <g class={classes!("lane-name", is_selected.then_some("selected"))} data-name={index.to_string()} role="button" tabindex="0"
                aria-label={format!("Location {name}{size}")}>
                { rect("", [x + 4, 4, width - 40, LANE_HEADER - 6], 8) }
                { text("", x + 14, 23, &(abridged(name, 13) + size)) }
            </g>
            <g class="add" data-add={index.to_string()} role="button" tabindex="0" aria-label={format!("Add an input at {name}")}>
                { circle("", x + width - 19, 18, 12) }{ path("", format!("M{} 18h10m-5-5v10", x + width - 24)) }
            </g>
        </g>
    }
}

#[derive(PartialEq, Properties)]
struct EdgeProps {
    index: usize,
    edge: Snapshot<EdgePicture>,
    location: usize,
}

#[function_component]
fn Edge(EdgeProps { index, edge, location }: &EdgeProps) -> Html {
    host::count_drawing("Edge");
    let style = match edge.style {
        EdgeStyle::Plain => "plain",
        EdgeStyle::Tick => "in-tick",
        EdgeStyle::Hop => "hop",
    };
    let (x, y) = edge.middle;
    html! {
        <g class={classes!("edge", style, tint(*location))} data-edge={index.to_string()} data-node={edge.source.to_string()}>
            { title(&format!("{}. Click to insert an operator.", edge.description)) }
            { path("hit", edge.path.clone()) }{ path("shaft", edge.path.clone()) }
            if edge.is_knot {
                <g class="knot">{ circle("", x, y, 7) }{ text("", x, y + 4, "↺") }</g>
            }
        </g>
    }
}

#[derive(PartialEq, Properties)]
struct BlockProps {
    index: usize,
    block: Snapshot<BlockPicture>,
    is_selected: bool,
}

#[function_component]
fn Block(BlockProps { index, block, is_selected }: &BlockProps) -> Html {
    host::count_drawing("Block");
    let radius = if block.is_in_tick { 2 } else { 9 };
    let class =
        classes!("block", tint(block.location), is_selected.then_some("selected"), block.is_output.then_some("output"));
    let heading = abridged(&block.title, if block.is_output { 16 } else { 19 });
    html! {
        <g {class} data-block={index.to_string()} data-node={node_list(&block.nodes)}
            style={format!("transform:translate({}px,{}px)", block.x, block.y)}
            role="button" tabindex="0" aria-label={block.description.clone()}>
            { title(&format!("{}\n{}", block.description, block.detail)) }
            { block.is_call.then(|| rect("body", [3, -3, BLOCK_WIDTH, BLOCK_HEIGHT], radius)) }
            { rect("body", [0, 0, BLOCK_WIDTH, BLOCK_HEIGHT], radius) }
            { text("title", 10, if block.detail.is_empty() { 23 } else { 16 }, &heading) }
            { text("detail", 10, 30, &abridged(&block.detail, 21)) }
            { block.is_output.then(|| path("badge", format!("M{} 7l5 5-5 5-5-5z", BLOCK_WIDTH - 13))) }
            if block.has_warning {
                <g class="warned">{ circle("", 0, 0, 8) }{ text("", 0, 4, "!") }</g>
            }
            <g class="port" data-port={index.to_string()}>
                { circle("hit", BLOCK_WIDTH / 2, BLOCK_HEIGHT + 2, 12) }{ circle("dot", BLOCK_WIDTH / 2, BLOCK_HEIGHT, 4) }
            </g>
        </g>
    }
}
