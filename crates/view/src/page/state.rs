//! All that the page remembers, and which part of it each action is for.

use super::basis::Jobs;
use super::board::Board;
use super::dialogs::Dialog;
use super::examples::Examples;
use super::excerpt::{Excerpt, Window};
use super::files::{Paper, Shelf};
use super::guide::Guide;
use super::history::History;
use super::ids::Ids;
use super::player::Player;
use super::time::Play;
use super::tools::Tools;
use super::work::Position;
use super::{Action, Branch, Browser, Drafts, Effect, Focus, Scene, Snapshot, Timer, Work, flip};
use crate::{Refused, Session};
use lockstep_engine::{Act, Graph, Name, Span, World};
use lockstep_lang::Document;

const TOAST_MS: u32 = 9_000;
const LISTED_KEY: &str = "lockstep/cards";

pub struct State {
    pub work: Snapshot<Work>,
    pub position: Position,
    pub history: History,
    /// What has been read from the moment shown.
    pub scene: Snapshot<Scene>,
    /// The part of the run that the diagram has room for.
    pub excerpt: Snapshot<Excerpt>,
    pub drafts: Drafts,
    /// Why the last step that was asked for was not taken.
    pub refused: Option<Refused>,
    pub board: Snapshot<Board>,
    pub tools: Tools,
    pub guide: Guide,
    pub paper: Paper,
    pub shelf: Shelf,
    pub examples: Examples,
    pub panes: Panes,
    pub dialog: Option<Snapshot<Dialog>>,
    pub toast: Option<Toast>,
    /// Counts the documents opened.
    pub opening: u64,
    pub(super) play: Option<Play>,
    pub(super) window: Window,
    pub(super) player: Player,
    pub(super) ids: Ids,
    pub(super) jobs: Jobs,
    pub(super) effects: Vec<Effect>,
    pub(super) browser: Box<dyn Browser>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Panes {
    pub showing: Showing,
    pub tab: Tab,
    /// The one that has the whole page.
    pub enlarged: Option<Pane>,
    /// The keys of the lists that the user has unfolded.
    pub unfolded: Vec<String>,
    /// The processes are a list of cards, and not the stage.
    pub is_listed: bool,
    /// The member whose card lies open on the stage.
    pub selected: Option<Name>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Showing {
    #[default]
    Both,
    Graph,
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Timeline,
    Search,
    Watch,
    Laws,
    Cost,
    Branches,
    Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Source,
    Views,
    Dock,
}

#[derive(Clone, Debug)]
pub enum Arranging {
    Show(Showing),
    Tab(Tab),
    Enlarge(Option<Pane>),
    Unfold(String),
    List(bool),
    Select(Option<Name>),
    Reveal(Span),
    /// How many steps the diagram has room for.
    FitSteps(usize),
    ScrollSteps(isize),
    DismissToast,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Toast {
    pub text: String,
    pub offer: Option<ToastOffer>,
    pub(super) lasts: Lasts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lasts {
    UntilDismissed,
    Seconds,
    /// It says why something was not done, which need not hold once anything has changed.
    SecondsAtMost,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToastOffer {
    /// Of the change that was made to this work.
    Undo(Snapshot<Work>),
    Gallery,
}

impl State {
    /// An empty page. The first action is the address that the browser has navigated to.
    pub fn new(browser: Box<dyn Browser>) -> Self {
        let (mut ids, mut player) = (Ids::default(), Player::default());
        let work = Work::new(&mut ids, "");
        Self {
            position: Position { branch: work.branches[0].id, step: 0 },
            scene: Snapshot::new(Scene::read(&mut player, &work.branches[0], &[])),
            board: Snapshot::new(Board::new(player.session.document.clone().into())),
            work: Snapshot::new(work),
            history: History::default(),
            excerpt: Snapshot::default(),
            drafts: Drafts::default(),
            refused: None,
            tools: Tools::default(),
            guide: Guide::default(),
            paper: Paper::default(),
            shelf: Shelf::default(),
            examples: Examples::default(),
            panes: Panes::default(),
            dialog: None,
            toast: None,
            opening: 0,
            play: None,
            window: Window::default(),
            player,
            ids,
            jobs: Jobs::default(),
            effects: Vec::new(),
            browser,
        }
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

    pub(super) fn graph(&self) -> &Graph {
        &self.document().graph
    }

    pub(super) fn world(&self) -> &World {
        &self.player.session.moment.now
    }

    pub(super) fn apply(&mut self, action: Action) {
        match action {
            _ if self.examples.are_missing_for(&action) => self.fetch_examples_for(action),
            Action::ExamplesFetched(json) => self.note_examples(json.as_deref()),
            Action::Typed(text) => self.set_text(&text),
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::Step(stepping) => self.step(stepping),
            Action::Travel(travel) => self.travel(travel),
            Action::Branch(branching) => self.change_branches(branching),
            Action::Draw(drawing) => self.draw(drawing),
            Action::Inquire(inquiring) => self.inquire(inquiring),
            Action::File(filing) => self.file(filing),
            Action::Guide(guiding) => self.follow_guide(guiding),
            Action::Prompt(prompting) => self.prompt(prompting),
            Action::Arrange(arranging) => self.arrange(arranging),
            Action::Elapsed(Timer::Play) => self.play_on(),
            Action::Elapsed(Timer::Replay) => self.replay_on(),
            Action::Elapsed(Timer::Save) => self.save(),
            Action::Elapsed(Timer::Toast) => drop(self.toast.take_if(|toast| toast.lasts != Lasts::UntilDismissed)),
            Action::Answered(job, response) if self.shelf.replay.awaits(job) => self.open_replayed(*response),
            Action::Answered(job, response) if self.guide.solution.awaits(job) => self.note_solution(*response),
            Action::Answered(job, response) => self.note_answer(job, *response),
        }
    }

    pub(super) fn refresh(&mut self) {
        self.catch_up();
        self.refresh_board();
        self.refresh_scene();
        self.refresh_drafts();
        self.refresh_excerpt();
        self.refresh_tools();
        self.refresh_guide();
        self.save_if_urgent();
        self.effects.append(&mut self.jobs.effects);
    }

    pub(super) fn set_text(&mut self, text: &str) {
        if *self.work.text != *text {
            self.work.edit().text = text.into();
        }
    }

    /// Forgets what was about the moment that is no longer shown.
    pub(super) fn leave_moment(&mut self, is_playing: bool) {
        (self.refused, self.window.traced) = (None, None);
        self.tools.laws.leave_moment();
        self.play.take_if(|_| !is_playing);
    }

    fn arrange(&mut self, arranging: Arranging) {
        match arranging {
            Arranging::Show(showing) => self.panes.showing = showing,
            Arranging::Tab(tab) => self.show_tab(tab),
            Arranging::Enlarge(pane) => self.panes.enlarged = pane,
            Arranging::Unfold(key) => flip(&mut self.panes.unfolded, key),
            Arranging::List(is_listed) => {
                self.panes.is_listed = is_listed;
                // Without storage it lasts until the page is closed.
                let _ = (!self.paper.is_embedded).then(|| self.browser.write(LISTED_KEY, &is_listed.to_string()));
            }
            Arranging::Select(member) => self.select(member),
            Arranging::Reveal(span) => self.reveal(span),
            Arranging::FitSteps(count) => self.window.resize(count),
            Arranging::ScrollSteps(by) => self.window.scroll(by),
            Arranging::DismissToast => self.toast = None,
        }
    }

    pub(super) fn restore_panes(&mut self) {
        self.panes.is_listed = self.browser.read(LISTED_KEY).is_some_and(|stored| stored == "true");
    }

    fn select(&mut self, name: Option<Name>) {
        let member = name.as_ref().and_then(|name| self.find_member(name));
        if let Some(member) = member.filter(|member| self.scene.cards.iter().all(|shown| shown.member != *member)) {
            let location = &self.graph().locations[self.graph().members[member].location];
            self.panes.unfolded.push(Scene::members_key(&location.name));
        }
        let closed = std::mem::replace(&mut self.panes.selected, name);
        self.effects.extend(member.map(|_| Focus::OpenCard).or(closed.map(Focus::Tile)).map(Effect::Focus));
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        self.panes.tab = tab;
        self.panes.enlarged.take_if(|pane| *pane == Pane::Source);
        self.effects.push(Effect::BringIntoView(Pane::Dock));
    }

    pub(super) fn reveal(&mut self, span: Span) {
        if self.panes.showing == Showing::Graph {
            self.panes.showing = Showing::Both;
        }
        self.panes.enlarged.take_if(|pane| *pane != Pane::Source);
        self.dialog = None;
        self.effects.push(Effect::Reveal(span));
    }

    /// The first error of the text or of its parameters, with its line.
    pub(super) fn first_error(&self) -> Option<(Span, String)> {
        let error = self.session().diagnostics.iter().find(|found| found.is_error)?;
        let (line, _) = lockstep_lang::line_and_column(&self.work.text, error.span.start as usize);
        Some((error.span, format!("line {line} has an error: {}", error.message)))
    }

    pub(super) fn tell(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), offer: None, lasts: Lasts::Seconds });
        self.effects.push(Effect::After(Timer::Toast, TOAST_MS));
    }

    /// Says why an action has changed nothing.
    pub(super) fn refuse(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), offer: None, lasts: Lasts::SecondsAtMost });
        self.effects.push(Effect::After(Timer::Toast, TOAST_MS));
    }

    /// A message that stays until it is dismissed.
    pub(super) fn warn(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), offer: None, lasts: Lasts::UntilDismissed });
    }

    /// Call it before the change that it tells of.
    pub(super) fn offer_undo(&mut self, text: impl Into<String>) {
        self.offer(text, ToastOffer::Undo(self.work.clone()));
    }

    pub(super) fn offer(&mut self, text: impl Into<String>, offer: ToastOffer) {
        self.tell(text);
        self.toast.iter_mut().for_each(|toast| toast.offer = Some(offer.clone()));
    }
}
