//! The run: the text, its branches and their steps, the history of those, and the moment that is shown.

pub mod betrayals;
mod branching;
pub mod chips;
mod clock;
pub mod faults;
mod history;
mod looping;
mod meddling;
mod player;
mod scene;
mod stepping;
mod time;
mod work;

pub use branching::Branching;
pub use clock::Clock;
pub(crate) use history::{Difference, Gesture};
pub use meddling::Meddling;
pub(crate) use scene::Record;
pub use scene::{Scene, Suggestion};
pub use stepping::{Addition, Drafts, Stepping};
pub use time::Travel;
pub use work::{Branch, Controls, Entry, QueueName, Steps, Text, Work};
pub(crate) use work::{Position, Tail, shared_steps};

use crate::Snapshot;
use crate::shell::{Ids, Shell, ToastOffer};
use crate::task::Basis;
use history::History;
use lockstep_engine::{Act, Graph, Span, World};
use lockstep_lang::Document;
use lockstep_lang::edit::Changed;
use lockstep_view::{Compiler, Refused, Session};
use player::Player;

pub struct Run {
    pub work: Snapshot<Work>,
    pub position: Position,
    pub history: History,
    /// What has been read from the moment shown.
    pub scene: Snapshot<Scene>,
    pub drafts: Drafts,
    /// Why the last step that was asked for was not taken.
    pub refused: Option<Refused>,
    /// The event whose causes are lit.
    pub traced: Option<usize>,
    play: Option<time::Play>,
    player: Player,
}

impl Run {
    /// The text is compiled, and its steps are replayed, by the first `catch_up`.
    pub(crate) fn new(work: Work, position: Position, compiler: Compiler) -> Self {
        let mut player = Player::new(compiler);
        let nothing = Branch { steps: Steps::default(), ..work.branches[0].clone() };
        Self {
            scene: Snapshot::new(Scene::read(&mut player, &nothing)),
            work: Snapshot::new(work),
            position,
            history: History::default(),
            drafts: Drafts::default(),
            refused: None,
            traced: None,
            play: None,
            player,
        }
    }

    pub(crate) fn of_text(ids: &mut Ids, text: &str, compiler: Compiler) -> Self {
        let work = Work::new(ids, text);
        let position = Position { branch: work.branches[0].id, step: 0 };
        Self::new(work, position, compiler)
    }

    pub fn branch(&self) -> &Branch {
        self.work.branch(self.position.branch).expect("the position is on a branch")
    }

    pub fn session(&self) -> &Session<Act> {
        &self.player.session
    }

    /// That of the last text that had no errors.
    pub fn document(&self) -> &Document {
        &self.player.session.document
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.document().graph
    }

    pub(crate) fn world(&self) -> &World {
        &self.player.session.moment.now
    }

    pub(crate) fn find_member(&self, name: &str) -> Option<usize> {
        self.graph().members.iter().position(|member| *member.name == *name)
    }

    /// The text and parameters as they are now, whether or not they compile, and the first steps of the branch.
    pub(crate) fn basis(&self, steps: usize) -> Basis {
        Basis::new(self.work.text.clone(), self.branch().settings.clone(), self.branch().steps.clone(), steps)
    }

    /// The first error of the text or of its parameters, with its line.
    pub(crate) fn first_error(&self) -> Option<(Span, String)> {
        let error = self.session().diagnostics.iter().find(|found| found.is_error)?;
        let (line, _) = lockstep_lang::line_and_column(&self.work.text, error.span.start as usize);
        Some((error.span, format!("line {line} has an error: {}", error.message)))
    }

    pub(crate) fn set_text(&mut self, text: &str) {
        if *self.work.text != text {
            self.work.edit().text = Text::new(text.into());
        }
    }

    /// Puts an edit into the text, and its new names into the steps.
    pub(crate) fn accept(&mut self, shell: &mut Shell, changed: &Changed) {
        self.set_text(&changed.text);
        if !changed.renames.is_empty() {
            self.work.edit().follow(&changed.renames);
        }
        self.catch_up(shell);
    }

    pub(crate) fn change_compiler(&mut self, compiler: Compiler) {
        self.player.session.change_compiler(compiler);
    }

    /// Call it before the change that it tells of.
    pub(crate) fn offer_undo(&self, shell: &mut Shell, text: impl Into<String>) {
        shell.offer(text, ToastOffer::Undo(self.work.clone()));
    }

    pub(crate) fn refresh(&mut self, shell: &mut Shell) {
        self.catch_up(shell);
        self.refresh_scene();
        self.refresh_drafts();
    }
}
