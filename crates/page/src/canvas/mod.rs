//! The graph as a picture that can be edited.

mod editing;
mod offers;
pub mod picture;
mod refused;

pub(crate) use editing::Context;
pub use editing::{Drawing, OnBlock, OnLane};
pub use offers::Choice;
pub use refused::Slot;

use crate::run::Run;
use crate::shell::{Dialog, Shell};
use crate::{Snapshot, flip};
use lockstep_draw::{Block, Layout};
use lockstep_engine::Name;
use lockstep_lang::Document;
use lockstep_lang::edit::{Objection, Subject};
use picture::Picture;
use std::sync::Arc;

/// A box in one layout. It means nothing in any later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockId {
    layout: u64,
    pub index: usize,
}

/// It goes by name, so that it outlives an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    Lane(Name),
    Block(String),
}

#[derive(Clone)]
pub struct Canvas {
    pub document: Snapshot<Document>,
    pub layout: Snapshot<Layout>,
    /// It stays the same value through an edit that changes nothing in it.
    pub picture: Snapshot<Picture>,
    pub selection: Option<Selection>,
    /// Changes whenever what has been typed into the inspector is no longer meant for what it shows.
    pub typing: u64,
    /// Why the last edit was not made.
    pub objection: Option<Objection>,
    /// The member whose increments the wires show. With none, the one that ran last.
    pub watched: Option<Name>,
    refused: Option<refused::RefusedTyping>,
    /// The paths of the calls that are unfolded.
    unfolded: Vec<String>,
    layouts: u64,
}

impl Canvas {
    pub(crate) fn new(document: Snapshot<Document>) -> Self {
        let layout = Snapshot::new(Layout::new(&document, &|_| false));
        Self {
            picture: Snapshot::new(Picture::new(&document, &layout, &Picture::default())),
            document,
            layout,
            selection: None,
            typing: 0,
            objection: None,
            watched: None,
            refused: None,
            unfolded: Vec::new(),
            layouts: 0,
        }
    }

    /// For another document.
    pub(crate) fn clear(&mut self) {
        (self.selection, self.watched, self.unfolded) = Default::default();
        self.forget_typing();
    }

    pub(crate) fn forget_typing(&mut self) {
        self.refused = None;
        self.renew_fields();
    }

    fn renew_fields(&mut self) {
        (self.typing, self.objection) = (self.typing + 1, None);
    }

    pub fn id(&self, index: usize) -> BlockId {
        BlockId { layout: self.layouts, index }
    }

    pub fn block(&self, id: BlockId) -> Option<&Block> {
        self.layout.blocks.get(id.index).filter(|_| id.layout == self.layouts)
    }

    /// The box that has taken the place of one in an earlier canvas, when an edit has added and removed none.
    pub fn successor(&self, earlier: &Self, id: BlockId) -> Option<BlockId> {
        let wire = earlier.block(id)?.wire;
        let index = self.layout.blocks.iter().position(|block| block.wire == wire)?;
        (self.layout.blocks.len() == earlier.layout.blocks.len()).then(|| self.id(index))
    }

    pub fn selected_block(&self) -> Option<usize> {
        let Some(Selection::Block(key)) = &self.selection else { return None };
        self.layout.blocks.iter().position(|block| block.key == *key)
    }

    pub fn selected_lane(&self) -> Option<usize> {
        let Some(Selection::Lane(name)) = &self.selection else { return None };
        self.lane(name)
    }

    fn lane(&self, name: &str) -> Option<usize> {
        self.document.graph.locations.iter().position(|location| *location.name == *name)
    }

    /// Whether a cluster's size is a number or a parameter, which can be stepped up and down.
    pub fn has_stepper(&self, location: usize) -> bool {
        let is_param = |size: &str| self.document.params.iter().any(|param| *param.name == *size);
        self.document.size_text(location).is_some_and(|size| size.parse::<usize>().is_ok() || is_param(size))
    }

    fn arrange(&mut self) {
        let is_unfolded = |path: &str| self.unfolded.iter().any(|known| known == path);
        self.layout = Snapshot::new(Layout::new(&self.document, &is_unfolded));
        self.layouts += 1;
        self.draw_picture();
    }

    fn draw_picture(&mut self) {
        let picture = Picture::new(&self.document, &self.layout, &self.picture);
        self.picture = Snapshot::renewed(Some(&self.picture), picture);
    }

    fn select(&mut self, selection: Option<Selection>) {
        if self.selection != selection {
            self.selection = selection;
            self.renew_fields();
        }
    }

    fn holding(&self, node: usize) -> Option<Selection> {
        let block = self.layout.blocks.iter().find(|block| block.nodes.contains(&node))?;
        Some(Selection::Block(block.key.clone()))
    }

    fn named(&self, name: &str) -> Option<Selection> {
        let wire = self.document.wires.iter().find(|named| *named.0 == *name);
        wire.and_then(|named| self.holding(named.2)).or(self.lane(name).map(|_| Selection::Lane(name.into())))
    }

    /// Unfolds a call, or folds the one that a node lies in.
    fn toggle_fold(&mut self, subject: Subject) {
        let document = self.document.clone();
        let call = if let Subject::Call(call) = subject { Some(call) } else { document.site(subject).call };
        if let Some(call) = call.map(|call| &document.calls[call]) {
            flip(&mut self.unfolded, call.path.to_string());
            self.arrange();
            self.select(call.results.first().and_then(|node| self.holding(*node)));
        }
    }
}

impl Snapshot<Canvas> {
    /// Lays out the run's document, if that is another.
    pub(crate) fn follow(&mut self, run: &Run, shell: &mut Shell) {
        let document = Snapshot::from(run.session().document.clone());
        if self.document == document {
            return;
        }
        let canvas = self.edit();
        canvas.watched.take_if(|name| run.find_member(name).is_none());
        canvas.objection = None;
        // Only its warnings are new when the same graph has been given its shapes, so its boxes keep their ids.
        let is_same_graph = Arc::ptr_eq(&canvas.document.graph, &document.graph);
        canvas.document = document;
        if is_same_graph {
            canvas.draw_picture();
        } else {
            canvas.arrange();
            shell.dialog.take_if(|dialog| matches!(**dialog, Dialog::Palette(_)));
        }
    }
}
