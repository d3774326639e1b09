//! The whole graph in small, with what the last step went through. A click on it leads to Build.

use crate::dispatch::use_dispatch;
use crate::host;
use crate::widgets::svg::{path, rect, text, title};
use crate::widgets::{marked, node_list, tint};
use lockstep_draw::{BLOCK_HEIGHT, BLOCK_WIDTH, EdgeStyle};
use lockstep_page::canvas::picture::{BlockPicture, Picture};
use lockstep_page::canvas::{Canvas, Drawing, OnBlock};
use lockstep_page::screen::traffic::Traffic;
use lockstep_page::{Arrangement, Arranging, Snapshot};
use lockstep_value::abridged;
use web_sys::Element;
use yew::prelude::*;

/// Of more boxes no word could be read, so they are drawn as one shape.
const MAX_NAMED: usize = 150;
const MARGIN: i32 = 10;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub canvas: Snapshot<Canvas>,
    pub traffic: Snapshot<Traffic>,
    /// For each node, from 0 to 1.
    pub warmth: Option<Vec<f64>>,
    pub is_stale: bool,
}

fn view_box(picture: &Picture) -> String {
    format!("-{MARGIN} -{MARGIN} {} {}", picture.width + 2 * MARGIN, picture.height + 2 * MARGIN)
}

fn outline(block: &BlockPicture) -> String {
    format!("M{} {}h{BLOCK_WIDTH}v{BLOCK_HEIGHT}h-{BLOCK_WIDTH}z", block.x, block.y)
}

#[function_component]
pub fn Overview(props: &Props) -> Html {
    host::count_drawing("Overview");
    let dispatch = use_dispatch();
    let picture = &props.canvas.picture;
    let canvas = props.canvas.clone();
    let onclick = Callback::from(move |click: MouseEvent| {
        dispatch.send(Arranging::Show(Arrangement::Build));
        if let Some(index) = marked(click.target_dyn_into::<Element>().as_ref(), "data-block") {
            dispatch.send(Drawing::Block(canvas.id(index), OnBlock::Select));
        }
    });
    let carriers = props.traffic.values.iter().map(|(block, _)| outline(&picture.blocks[*block]));
    let mail = props.traffic.mail.iter().map(|mail| {
        let (x, y) = picture.edges[mail.edge].middle;
        format!("M{x} {y}h0")
    });
    let heat = props.warmth.as_ref().map(|warmth| {
        let warmest = |block: &Snapshot<BlockPicture>| block.nodes.iter().map(|node| warmth[*node]).fold(0.0, f64::max);
        picture.blocks.iter().map(|block| (warmest(block) * 100.0) as u8).collect::<Vec<_>>()
    });
    html! {
        <section class={classes!("pane", "overview", props.is_stale.then_some("stale"))} aria-label="The graph in small" {onclick}>
            <Map picture={picture.clone()} {heat} />
            // A layer of its own, so that a step paints none of the graph again.
            <svg class="traffic" viewBox={view_box(picture)} aria-hidden="true">
                { path("carriers", carriers.collect()) }{ path("letters", mail.collect()) }
            </svg>
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct MapProps {
    picture: Snapshot<Picture>,
    /// For each box, in hundredths.
    heat: Option<Vec<u8>>,
}

#[function_component]
fn Map(MapProps { picture, heat }: &MapProps) -> Html {
    host::count_drawing("Map");
    let lanes = picture.lanes.iter().enumerate().map(|(location, lane)| {
        let name = abridged(&lane.name, 13) + &lane.size;
        let ground = rect("ground", [lane.x, 0, lane.width, picture.height], 12);
        html! { <g class={tint(location)}>{ ground }{ text("lane-title", lane.x + 10, 28, &name) }</g> }
    });
    let edges = |is_hop: bool| {
        let own = picture.edges.iter().filter(|edge| (edge.style == EdgeStyle::Hop) == is_hop);
        own.map(|edge| &*edge.path).collect()
    };
    let block = |(index, block): (usize, &Snapshot<BlockPicture>)| {
        let style = heat.as_ref().map(|heat| format!("--heat:{}%", heat[index]));
        html! {
            <g class={classes!("box-in-small", tint(block.location), block.is_output.then_some("output"))} {style}
                data-block={index.to_string()} data-node={node_list(&block.nodes)}>
                { title(&format!("{}\nClick to edit it.", block.description)) }
                { rect("body", [block.x, block.y, BLOCK_WIDTH, BLOCK_HEIGHT], if block.is_in_tick { 2 } else { 9 }) }
                { text("", block.x + BLOCK_WIDTH / 2, block.y + 27, &abridged(&block.title, 10)) }
            </g>
        }
    };
    let blocks = match picture.blocks.len() {
        0..=MAX_NAMED => picture.blocks.iter().enumerate().map(block).collect(),
        _ => path("crowd", picture.blocks.iter().map(|block| outline(block)).collect()),
    };
    html! {
        <svg viewBox={view_box(picture)} role="img" aria-label="The whole graph. Build has it at full size.">
            { lanes.collect::<Html>() }{ path("wires", edges(false)) }{ path("wires hops", edges(true)) }{ blocks }
        </svg>
    }
}
