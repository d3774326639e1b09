//! What a click, or a wire that is dropped, means on each part of the picture.

use crate::app::App;
use crate::widgets::marked;
use web_sys::Element;

impl App {
    pub(super) fn extend_block(&mut self, block: usize) {
        if let Some(wire) = self.board.layout.blocks.get(block).map(|block| block.wire) {
            self.offer_operators(wire);
        }
    }

    /// A click, or its like from the keyboard, on a part of the picture.
    pub(super) fn activate(&mut self, target: Option<&Element>, clicks: i32) {
        let layout = &self.board.layout;
        if let Some(block) = marked(target, "data-port") {
            self.extend_block(block);
        } else if let Some((index, block)) =
            marked(target, "data-block").and_then(|index| Some((index, layout.blocks.get(index)?)))
        {
            if clicks == 2 { self.toggle_fold(block.subject) } else { self.select_block(index) }
        } else if let Some(location) = marked(target, "data-add") {
            self.offer_sources(location);
        } else if let Some(location) = marked(target, "data-name") {
            self.select_lane(location);
        } else if let Some(edge) = marked(target, "data-edge").and_then(|index| layout.edges.get(index)) {
            let reader = layout.blocks[edge.to].subject;
            let input = self.document().inputs_of(reader).iter().position(|input| *input == edge.source);
            input.into_iter().for_each(|input| self.offer_insertions(reader, input));
        } else {
            self.board.selection = None;
        }
    }

    pub(super) fn drop_wire(&mut self, from: usize, target: Option<&Element>) {
        let Some((wire, home)) = self.board.layout.blocks.get(from).map(|block| (block.wire, block.location)) else {
            return;
        };
        match (
            marked(target, "data-block").filter(|block| *block != from),
            marked(target, "data-lane").filter(|lane| *lane != home),
        ) {
            (Some(block), _) => self.offer_connections(wire, block),
            (None, Some(location)) => self.hop(wire, location),
            (None, None) => self.offer_operators(wire),
        }
    }
}
