//! The graph's lanes, boxes and wires, with all their words. No step changes any of it.

use crate::Snapshot;
use lockstep_draw::{Block, Edge, EdgeStyle, Layout};
use lockstep_engine::NodeId;
use lockstep_lang::Document;
use lockstep_lang::edit::Subject;

/// Of a folded call, so many nodes light up its box.
const MAX_NODES: usize = 200;

#[derive(Debug, Default, PartialEq)]
pub struct Picture {
    pub width: i32,
    pub height: i32,
    /// Each is in the order of the layout's list. A box or a wire that an edit leaves alone stays the same value.
    pub lanes: Vec<LanePicture>,
    pub blocks: Vec<Snapshot<BlockPicture>>,
    pub edges: Vec<Snapshot<EdgePicture>>,
}

#[derive(Debug, PartialEq)]
pub struct LanePicture {
    pub x: i32,
    pub width: i32,
    pub name: String,
    /// As in " × 3". A process has none.
    pub size: String,
}

#[derive(Debug, PartialEq)]
pub struct BlockPicture {
    pub key: String,
    pub x: i32,
    pub y: i32,
    pub location: usize,
    pub title: String,
    pub detail: String,
    pub description: String,
    /// Its wire first.
    pub nodes: Vec<NodeId>,
    pub is_output: bool,
    pub is_call: bool,
    pub is_in_tick: bool,
    pub has_warning: bool,
}

#[derive(Debug, PartialEq)]
pub struct EdgePicture {
    pub from: usize,
    pub to: usize,
    pub source: NodeId,
    pub path: String,
    pub middle: (i32, i32),
    pub style: EdgeStyle,
    pub is_knot: bool,
    pub description: String,
}

impl Picture {
    pub(super) fn new(document: &Document, layout: &Layout, earlier: &Self) -> Self {
        let lanes = layout.lanes.iter().zip(&document.graph.locations).map(|(lane, location)| LanePicture {
            x: lane.x,
            width: lane.width,
            name: location.name.to_string(),
            size: if location.is_cluster { format!(" × {}", location.size) } else { String::new() },
        });
        let warnings: Vec<_> =
            document.warnings.iter().filter_map(|found| Some((document.node_of(found)?, &*found.message))).collect();
        let blocks = layout.blocks.iter().enumerate().map(|(index, block)| {
            let warning = warnings.iter().find(|(node, _)| block.nodes.contains(node));
            let picture = BlockPicture::new(document, block, warning.map(|(_, message)| *message));
            Snapshot::renewed(earlier.blocks.get(index), picture)
        });
        let edge = |(index, edge)| Snapshot::renewed(earlier.edges.get(index), EdgePicture::new(document, edge));
        Self {
            width: layout.width,
            height: layout.height,
            lanes: lanes.collect(),
            blocks: blocks.collect(),
            edges: layout.edges.iter().enumerate().map(edge).collect(),
        }
    }
}

impl BlockPicture {
    fn new(document: &Document, block: &Block, warning: Option<&str>) -> Self {
        let output = if block.is_output { "output, " } else { "" };
        let warned = warning.map_or(String::new(), |message| format!(". Warning: {message}"));
        Self {
            key: block.key.clone(),
            x: block.x,
            y: block.y,
            location: block.location,
            title: block.title.to_string(),
            detail: block.detail.clone(),
            description: format!("{}, {output}{}{warned}", block.title, document.describe_wire(block.wire)),
            nodes: [block.wire].into_iter().chain(block.nodes.iter().copied().take(MAX_NODES)).collect(),
            is_output: block.is_output,
            is_call: matches!(block.subject, Subject::Call(_)),
            is_in_tick: block.in_tick,
            has_warning: warning.is_some(),
        }
    }
}

impl EdgePicture {
    fn new(document: &Document, edge: &Edge) -> Self {
        let sort = match edge.style {
            EdgeStyle::Plain => "wire",
            EdgeStyle::Tick => "tick wire",
            EdgeStyle::Hop => "network hop",
        };
        let knot = if edge.is_knot { " and knot" } else { "" };
        Self {
            from: edge.from,
            to: edge.to,
            source: edge.source,
            path: edge.path.clone(),
            middle: edge.middle,
            style: edge.style,
            is_knot: edge.is_knot,
            description: format!("{sort}{knot} from {}", document.graph.nodes[edge.source].label),
        }
    }
}
