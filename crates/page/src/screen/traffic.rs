//! What a step adds to the graph's picture: what each wire carried, and what waits on each hop.

use crate::Scene;
use crate::canvas::Canvas;
use lockstep_draw::{Block, Edge};
use lockstep_engine::ops::Op;
use lockstep_value::abridged;

/// More than this would be too small to read.
const MAX_LABELS: usize = 2_000;

#[derive(Default, PartialEq)]
pub struct Traffic {
    /// Each with the index of its box.
    pub values: Vec<(usize, String)>,
    pub mail: Vec<Mail>,
}

#[derive(PartialEq)]
pub struct Mail {
    pub edge: usize,
    pub count: usize,
    pub label: String,
}

impl Traffic {
    pub(super) fn new(scene: &Scene, canvas: &Canvas) -> Self {
        let value = |(index, block): (usize, &Block)| {
            let carried = scene.increment(block.wire, canvas.watched.as_ref())?;
            Some((index, abridged(&carried, 16)))
        };
        let mail = |(index, edge): (usize, &Edge)| {
            let Op::Hop(hop) = scene.graph().nodes[edge.reader].op else { return None };
            let queues = || scene.world().machine.iter().flat_map(|machine| machine.channels[hop].iter().flatten());
            let first = queues().find_map(|queue| queue.pending.front())?;
            let count: usize = queues().map(|queue| queue.pending.len()).sum();
            Some(Mail { edge: index, count, label: if count == 1 { first.brief(6) } else { format!("{count}×") } })
        };
        Self {
            values: canvas.layout.blocks.iter().enumerate().filter_map(value).take(MAX_LABELS).collect(),
            mail: canvas.layout.edges.iter().enumerate().filter_map(mail).take(MAX_LABELS).collect(),
        }
    }
}
