//! A lane for each location, side by side. Within a lane the data flows downward.

use crate::blocks::{Block, Edge, blocks};
use crate::layers::Layers;
use crate::routes;
use lockstep_lang::Document;

pub const BLOCK_WIDTH: i32 = 150;
pub const BLOCK_HEIGHT: i32 = 38;
pub const LANE_HEADER: i32 = 34;
pub(crate) const ROW_PITCH: i32 = 60;
const LANE_PADDING: i32 = 14;
/// A longer edge goes round the outside of its lane.
const MAX_ROWS_CROSSED: usize = 12;

#[derive(Clone, Copy, Debug, Default)]
pub struct Lane {
    pub x: i32,
    pub width: i32,
}

#[derive(Clone, Debug)]
pub struct Layout {
    /// By location.
    pub lanes: Vec<Lane>,
    pub blocks: Vec<Block>,
    pub edges: Vec<Edge>,
    pub width: i32,
    pub height: i32,
}

impl Layout {
    /// `is_unfolded` is asked with the path of each call.
    pub fn new(document: &Document, is_unfolded: &dyn Fn(&str) -> bool) -> Self {
        let (mut blocks, edges) = blocks(document, is_unfolded);
        let flows_down = |edge: &Edge| {
            blocks[edge.from].location == blocks[edge.to].location && blocks[edge.from].order < blocks[edge.to].order
        };
        let downward: Vec<_> = (0..edges.len()).filter(|index| flows_down(&edges[*index])).collect();
        let rows = rows(&blocks, document.graph.locations.len(), downward.iter().map(|index| &edges[*index]));

        let mut layers: Vec<_> = document.graph.locations.iter().map(|_| Layers::default()).collect();
        let spots: Vec<_> =
            blocks.iter().zip(&rows).map(|(block, row)| layers[block.location].add(*row, BLOCK_WIDTH as f32)).collect();
        let mut crossings = vec![None; edges.len()];
        for index in downward {
            let Edge { from, to, .. } = edges[index];
            crossings[index] = (rows[to] - rows[from] <= MAX_ROWS_CROSSED)
                .then(|| layers[blocks[from].location].join(spots[from], spots[to]));
        }
        let widths: Vec<_> =
            layers.iter_mut().map(|lane| (lane.arrange() as i32).max(BLOCK_WIDTH) + 2 * LANE_PADDING).collect();
        blocks.iter_mut().zip(&rows).for_each(|(block, row)| block.y = LANE_HEADER + 14 + *row as i32 * ROW_PITCH);

        let gutters = routes::Gutters::new(&blocks, &edges, |edge| crossings[edge].is_none(), widths.len());
        let (mut lanes, mut width) = (Vec::new(), gutters.width(0));
        for (index, lane_width) in widths.into_iter().enumerate() {
            lanes.push(Lane { x: width, width: lane_width });
            width += lane_width + gutters.width(index + 1);
        }
        let middle =
            |location: usize, spot: usize| lanes[location].x + LANE_PADDING + layers[location].spots[spot].x as i32;
        blocks.iter_mut().zip(spots).for_each(|(block, spot)| block.x = middle(block.location, spot) - BLOCK_WIDTH / 2);
        let through = |(edge, spots): (&Edge, Option<Vec<usize>>)| {
            Some(spots?.into_iter().map(|spot| middle(blocks[edge.from].location, spot)).collect())
        };
        let crossings: Vec<_> = edges.iter().zip(crossings).map(through).collect();

        let height = blocks.iter().map(|block| block.y + ROW_PITCH).max().unwrap_or(0).max(LANE_HEADER + 2 * ROW_PITCH);
        let mut layout = Self { lanes, blocks, edges, width, height };
        gutters.draw(&mut layout, &crossings);
        layout
    }
}

/// Each block goes to the first row with room below what it reads, and then as near to its first reader as it can.
/// Rows are kept short, as lanes lie side by side in a narrow pane.
fn rows<'a>(blocks: &[Block], lanes: usize, downward: impl Iterator<Item = &'a Edge>) -> Vec<usize> {
    let (mut readers, mut sizes) = (vec![Vec::new(); blocks.len()], vec![0_usize; lanes]);
    downward.for_each(|edge| readers[edge.from].push(edge.to));
    blocks.iter().for_each(|block| sizes[block.location] += 1);
    let room = |block: usize| (sizes[blocks[block].location] / 3).isqrt().max(if lanes == 1 { 3 } else { 2 });
    let mut order: Vec<_> = (0..blocks.len()).collect();
    order.sort_by_key(|block| blocks[*block].order);

    let (mut rows, mut filled) = (vec![0; blocks.len()], sizes.iter().map(|size| vec![0; *size]).collect::<Vec<_>>());
    for &block in &order {
        let lane = &mut filled[blocks[block].location];
        let row = (rows[block]..lane.len()).find(|row| lane[*row] < room(block)).unwrap_or(lane.len() - 1);
        (rows[block], lane[row]) = (row, lane[row] + 1);
        readers[block].iter().for_each(|reader| rows[*reader] = rows[*reader].max(row + 1));
    }
    for &block in order.iter().rev() {
        let (lane, first_reader) =
            (&mut filled[blocks[block].location], readers[block].iter().map(|reader| rows[*reader]).min());
        if let Some(row) = (rows[block] + 1..first_reader.unwrap_or(0)).rfind(|row| lane[*row] < room(block)) {
            (lane[rows[block]], lane[row]) = (lane[rows[block]] - 1, lane[row] + 1);
            rows[block] = row;
        }
    }
    rows
}
