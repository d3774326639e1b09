//! The graph as a picture that can be edited. Every edit is a change to the text.

mod offers;
mod refused;

pub use offers::Choice;
pub use refused::Slot;

use super::dialogs::{Dialog, Form, Purpose};
use super::{Effect, Focus, Pane, Showing, Snapshot, State, flip};
use lockstep_draw::{Block, Layout};
use lockstep_engine::{Name, Value};
use lockstep_lang::Document;
use lockstep_lang::edit::{Change, Changed, Edit, Objection, Subject, comment_count};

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
pub struct Board {
    pub document: Snapshot<Document>,
    pub layout: Snapshot<Layout>,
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

#[derive(Clone, Debug)]
pub enum Drawing {
    AddLocation { is_cluster: bool },
    AskForProperty,
    Block(BlockId, OnBlock),
    Lane(Name, OnLane),
    Deselect,
    AcceptFix,
    DismissObjection,
    Watch(Option<Name>),
}

#[derive(Clone, Debug)]
pub enum OnBlock {
    Select,
    /// Selects it, and moves the keyboard to its fields.
    Inspect,
    Rename(String),
    SetOutput(bool),
    SetArguments(String),
    Delete,
    ToggleFold,
    Extend,
    /// Both take the place of one of its inputs.
    InsertBefore(usize),
    Rewire(usize),
    /// Its wire was dropped on another box, or in another location.
    Connect(BlockId),
    Send(Name),
}

#[derive(Clone, Debug)]
pub enum OnLane {
    Select,
    Inspect,
    Rename(String),
    Resize(String),
    AddMembers(i64),
    AddSource,
    Delete,
}

impl Board {
    pub(super) fn new(document: Snapshot<Document>) -> Self {
        let layout = Snapshot::new(Layout::new(&document, &|_| false));
        Self {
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
    pub(super) fn clear(&mut self) {
        (self.selection, self.watched, self.unfolded) = Default::default();
        self.forget_typing();
    }

    pub(super) fn forget_typing(&mut self) {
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

    /// The box that has taken the place of one in an earlier board, when an edit has added and removed none.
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
        (self.layout, self.layouts) = (Snapshot::new(Layout::new(&self.document, &is_unfolded)), self.layouts + 1);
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

impl State {
    pub(super) fn refresh_board(&mut self) {
        let document = Snapshot::from(self.session().document.clone());
        if self.board.document != document {
            let board = self.board.edit();
            board.watched.take_if(|name| document.graph.members.iter().all(|member| member.name != *name));
            (board.document, board.objection) = (document, None);
            board.arrange();
            self.dialog.take_if(|dialog| matches!(**dialog, Dialog::Palette(_)));
        }
    }

    pub(super) fn draw(&mut self, drawing: Drawing) {
        match drawing {
            Drawing::AddLocation { is_cluster } => {
                if self.panes.showing == Showing::Text {
                    self.panes.showing = Showing::Both;
                }
                self.effects.push(Effect::BringIntoView(Pane::Source));
                self.make(&Change::Edit(Edit::AddLocation { is_cluster }), Focus::InspectorName);
            }
            Drawing::AskForProperty => self.show(Dialog::Form(Form::new(Purpose::Property))),
            Drawing::Block(id, action) => {
                if let Some(block) = self.board.block(id).cloned() {
                    self.act_on_block(&block, action);
                }
            }
            Drawing::Lane(name, action) => {
                if let Some(location) = self.board.lane(&name) {
                    self.act_on_lane(name, location, action);
                }
            }
            Drawing::Deselect => self.board.edit().select(None),
            Drawing::AcceptFix => {
                let fix = self.board.edit().objection.take().and_then(|objection| objection.fix);
                if let Some((_, changed)) = fix.filter(|_| !self.session().is_stale()) {
                    self.accept_and_focus(&changed, Focus::Selection);
                }
            }
            Drawing::DismissObjection => self.board.edit().forget_typing(),
            Drawing::Watch(member) => self.board.edit().watched = member,
        }
        self.follow_refused_typing();
    }

    fn act_on_block(&mut self, block: &Block, action: OnBlock) {
        let (subject, wire, selection) = (block.subject, block.wire, Selection::Block(block.key.clone()));
        match action {
            OnBlock::Select => self.board.edit().select(Some(selection)),
            OnBlock::Inspect => self.inspect(selection),
            OnBlock::Rename(name) => {
                self.amend_by_typing(Slot::Name, &name, Edit::Rename { wire, name: name.trim().into() })
            }
            OnBlock::SetOutput(is_output) => self.amend(Edit::SetOutput { wire, is_output }),
            OnBlock::SetArguments(text) => {
                self.amend_by_typing(Slot::Code, &text, Edit::SetArguments { subject, text: text.clone() })
            }
            OnBlock::Delete => self.delete(Edit::Delete(subject)),
            OnBlock::ToggleFold => self.board.edit().toggle_fold(subject),
            OnBlock::Extend => self.offer_operators(wire),
            OnBlock::InsertBefore(input) => self.offer_insertions(subject, input),
            OnBlock::Rewire(input) => self.offer_rewiring(subject, input),
            OnBlock::Connect(target) => self.offer_connections(wire, target),
            OnBlock::Send(lane) => {
                if let Some(location) = self.board.lane(&lane) {
                    self.make(&self.hop(wire, location), Focus::Selection);
                }
            }
        }
    }

    fn act_on_lane(&mut self, name: Name, location: usize, action: OnLane) {
        match action {
            OnLane::Select => self.board.edit().select(Some(Selection::Lane(name))),
            OnLane::Inspect => self.inspect(Selection::Lane(name)),
            OnLane::Rename(name) => {
                self.amend_by_typing(Slot::Name, &name, Edit::RenameLocation { location, name: name.trim().into() })
            }
            OnLane::Resize(size) => {
                self.amend_by_typing(Slot::Code, &size, Edit::SetSize { location, size: size.clone() })
            }
            OnLane::AddMembers(more) => {
                let size = (self.graph().locations[location].size as i64 + more).max(1);
                let written = self.document().size_text(location).unwrap_or_default();
                match self.document().params.iter().find(|param| *param.name == *written) {
                    Some(param) => self.set_parameter(param.name.clone(), Value::Int(size)),
                    None => self.amend(Edit::SetSize { location, size: size.to_string() }),
                }
            }
            OnLane::AddSource => self.offer_sources(location),
            OnLane::Delete => self.delete(Edit::DeleteLocation(location)),
        }
    }

    fn inspect(&mut self, selection: Selection) {
        self.board.edit().select(Some(selection));
        self.effects.push(Effect::Focus(Focus::InspectorName));
    }

    pub(super) fn changed_by(&self, change: &Change) -> Result<Changed, Objection> {
        match self.first_error() {
            Some((_, error)) => {
                Err(format!("this picture is out of date, as {error}. Mend that first, or undo").into())
            }
            None => self.document().change(change),
        }
    }

    /// The change, unless it is refused, which the board then shows.
    fn checked(&mut self, change: &Change) -> Option<Changed> {
        let result = self.changed_by(change);
        let objection = result.as_ref().err().cloned();
        self.effects.extend(objection.iter().filter(|why| why.fix.is_some()).map(|_| Effect::Focus(Focus::Fix)));
        self.board.edit().objection = objection;
        result.ok()
    }

    /// A change that makes something, which is then selected.
    pub(super) fn make(&mut self, change: &Change, focus: Focus) {
        self.dialog = None;
        if let Some(changed) = self.checked(change) {
            self.accept_and_focus(&changed, focus);
        }
    }

    fn accept_and_focus(&mut self, changed: &Changed, focus: Focus) {
        self.accept(changed);
        self.board.edit().renew_fields();
        self.effects.push(Effect::Focus(focus));
    }

    /// A change from the inspector, which keeps its fields as they are.
    fn amend(&mut self, edit: Edit) {
        if let Some(changed) = self.checked(&Change::Edit(edit)) {
            self.accept(&changed);
        }
    }

    fn delete(&mut self, edit: Edit) {
        let Some(changed) = self.checked(&Change::Edit(edit)) else { return };
        if comment_count(&changed.text) < comment_count(&self.work.text) {
            self.offer_undo("It is deleted, and so is the comment that belonged to it.");
        }
        self.accept(&changed);
        self.board.edit().forget_typing();
        self.board.edit().select(None);
    }

    /// Puts a change into the text and the steps, and selects what it named.
    pub(super) fn accept(&mut self, changed: &Changed) {
        self.set_text(&changed.text);
        if !changed.renames.is_empty() {
            self.work.edit().follow(&changed.renames);
            self.board.edit().watched = self.board.watched.as_ref().map(|member| changed.renames.member(member));
        }
        self.catch_up();
        self.refresh_board();
        if let Some(named) = changed.name.as_ref().and_then(|name| self.board.named(name)) {
            self.board.edit().selection = Some(named);
        }
    }
}
