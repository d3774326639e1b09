//! The graph as a picture that can be edited. Every edit is a change to the text.

mod camera;
mod drawing;
mod gestures;
mod inspector;
mod offers;
mod viewport;

pub use inspector::view as inspector;
pub use viewport::Canvas;

use crate::app::{App, flip};
use crate::dialogs::Dialog;
use crate::widgets::{button, choice, tag};
use lockstep_draw::{Block, Layout};
use lockstep_engine::{Name, NodeId, Value};
use lockstep_lang::Document;
use lockstep_lang::edit::{Edit, Edited, Refusal, Subject};
use yew::prelude::*;

/// It goes by name, so that it outlives an edit.
#[derive(Clone, PartialEq, Eq)]
pub enum Selection {
    Lane(Name),
    Block(String),
}

pub struct Board {
    pub layout: Layout,
    pub selection: Option<Selection>,
    /// Why the last edit was not made.
    pub refusal: Option<Refusal>,
    /// The member whose increments the wires show. With none, the one that ran last.
    pub watched: Option<usize>,
    /// The paths of the calls that are unfolded.
    unfolded: Vec<String>,
    /// Tells the viewport when another document has been opened.
    opened_at: f64,
}

impl Board {
    pub fn new(document: &Document) -> Self {
        let layout = Layout::new(document, &|_| false);
        Self {
            layout,
            selection: None,
            refusal: None,
            watched: None,
            unfolded: Vec::new(),
            opened_at: js_sys::Date::now(),
        }
    }

    pub fn arrange(&mut self, document: &Document) {
        self.layout = Layout::new(document, &|path| self.unfolded.iter().any(|known| known == path));
        self.watched.take_if(|member| *member >= document.graph.members.len());
    }

    fn selected_block(&self) -> Option<(usize, &Block)> {
        let Some(Selection::Block(key)) = &self.selection else { return None };
        self.layout.blocks.iter().enumerate().find(|(_, block)| block.key == *key)
    }
}

impl App {
    /// Whose increments the wires of a location show, if anyone's.
    pub fn watched_member(&self, location: usize) -> Option<usize> {
        let mut ran = self
            .world()
            .moves
            .iter()
            .map(|planned| planned.member)
            .filter(|member| self.graph().members[*member].location == location);
        match self.board.watched {
            Some(watched) => ran.find(|member| *member == watched),
            None => ran.next(),
        }
    }

    /// What a wire carried in this step at the watched member.
    pub fn increment(&self, wire: NodeId) -> Option<String> {
        let node = &self.graph().nodes[wire];
        let value: Value = self.world().processes[self.watched_member(node.location)?]
            .wire(self.graph(), wire)
            .value(node.kind.shape)?;
        Some(value.brief(200))
    }

    fn try_edit(&mut self, edit: &Edit) -> Result<(), Refusal> {
        if self.session.is_stale() {
            return Err("the text has errors, so this picture is out of date: mend those first, or undo"
                .to_string()
                .into());
        }
        self.document().edit(edit).map(|edited| self.accept(&edited))
    }

    fn edit(&mut self, edit: &Edit) {
        self.dialog = None;
        self.board.refusal = self.try_edit(edit).err();
        if self.board.refusal.as_ref().is_some_and(|refusal| refusal.fix.is_some()) {
            self.focus = Some(("#fix".into(), false));
        }
    }

    /// Puts an edit into the text, and selects what it made.
    fn accept(&mut self, edited: &Edited) {
        self.rewrite(&edited.text);
        self.board.arrange(&self.session.document);
        let name = edited.name.as_deref().unwrap_or_default();
        let wire = self.document().wires.iter().find(|named| &*named.0 == name).map(|named| named.2);
        let block = self.board.layout.blocks.iter().find(|block| wire.is_some_and(|wire| block.nodes.contains(&wire)));
        let lane = self
            .graph()
            .locations
            .iter()
            .find(|location| &*location.name == name)
            .map(|location| Selection::Lane(location.name.clone()));
        if let Some(made) = block.map(|block| Selection::Block(block.key.clone())).or(lane) {
            self.board.selection = Some(made);
        }
        self.focus = Some((".canvas .selected, .canvas".into(), true));
    }

    fn select_block(&mut self, index: usize) {
        self.board.selection = self.board.layout.blocks.get(index).map(|block| Selection::Block(block.key.clone()));
    }

    fn select_lane(&mut self, location: usize) {
        self.board.selection =
            self.graph().locations.get(location).map(|location| Selection::Lane(location.name.clone()));
    }

    /// Unfolds a call, or folds the one that a node lies in.
    fn toggle_fold(&mut self, subject: Subject) {
        let document = self.session.document.clone();
        let call = if let Subject::Call(call) = subject { Some(call) } else { document.site(subject).call };
        if let Some(call) = call {
            flip(&mut self.board.unfolded, document.calls[call].path.to_string());
            self.board.arrange(&document);
            let result = document.calls[call].results.first();
            let block =
                self.board.layout.blocks.iter().position(|block| result.is_some_and(|node| block.nodes.contains(node)));
            self.select_block(block.unwrap_or(usize::MAX));
            self.focus = Some((".canvas .selected".into(), true));
        }
    }

    fn ask_for_property(&mut self) {
        let fields =
            [("When: always, finally or sometimes", "finally"), ("Name", ""), ("Condition on the outputs", "")];
        self.dialog = Some(Dialog::ask("Add a property", "Add", &fields, |app, typed| {
            let statement = format!("{} {} = {}", typed[0].trim(), Value::string(typed[1].trim()), typed[2].trim());
            app.try_edit(&Edit::Append(statement)).map_err(|refusal| refusal.why)
        }));
    }
}

pub fn toolbar(app: &App) -> Html {
    let add = |is_cluster| {
        app.on(move |app| {
            app.edit(&Edit::AddLocation { is_cluster });
            app.focus = Some((".inspector input".into(), false));
        })
    };
    let members =
        ["whoever ran".into()].into_iter().chain(app.graph().members.iter().map(|member| member.name.to_string()));
    tag(
        "div",
        "toolbar",
        [
            button("", "+ Process", add(false)),
            button("", "+ Cluster", add(true)),
            button("", "+ Property", app.on(App::ask_for_property)),
            tag("span", "grow", []),
            choice(
                "Wires of",
                "",
                members.collect(),
                app.board.watched.map_or(0, |member| member + 1),
                app.with(|app, index: usize| app.board.watched = index.checked_sub(1)),
            ),
        ],
    )
}
