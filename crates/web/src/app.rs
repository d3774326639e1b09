//! All that the page remembers. Every event is a closure that changes it, after which the page is drawn again.

use crate::canvas::Board;
use crate::dialogs::Dialog;
use crate::documents::Paper;
use crate::guide::Guide;
use crate::page::Page;
use crate::panes::{Panes, Tab};
use crate::stepping::Controls;
use crate::{assistant, host};
use gloo::timers::callback::Timeout;
use lockstep_engine::{Graph, World};
use lockstep_lang::{Diagnostic, Document};
use lockstep_view::cards::Card;
use lockstep_view::{Activity, Detail, Judgement, Session, Standing, activity, judgements};
use std::rc::Rc;
use std::time::Duration;
use yew::html::Scope;
use yew::prelude::*;

/// How long a replay may run before the browser gets a turn.
const SLICE: Duration = Duration::from_millis(12);
/// A slice that takes longer than the first stalls the page. Once stalls add up to the second, the user is asked.
const STALL_MS: (f64, f64) = (100.0, 2_000.0);
const TOAST_MS: u32 = 9_000;

pub type Change = Box<dyn FnOnce(&mut App)>;
pub type Action = Rc<dyn Fn(&mut App)>;

/// Sends changes to the page from outside an event handler.
#[derive(Clone)]
pub struct Post(pub Scope<Page>);

impl Post {
    pub fn send(&self, change: impl FnOnce(&mut App) + 'static) {
        self.0.send_message(Box::new(change) as Change);
    }

    pub fn after(&self, millis: u32, change: impl FnOnce(&mut App) + 'static) -> Timeout {
        let post = self.clone();
        Timeout::new(millis, move || post.send(change))
    }
}

pub struct Toast {
    pub text: String,
    pub offer: Option<(&'static str, Action)>,
    _timer: Option<Timeout>,
}

/// What has been read from the moment shown.
#[derive(Default)]
pub struct Seen {
    pub cards: Vec<(usize, Card)>,
    pub judgements: Vec<Judgement>,
    pub is_settled: bool,
    /// A member that has something to do.
    pub suggested: Option<usize>,
}

pub struct App {
    pub post: Post,
    /// Change it through [`Self::work`], so that it is saved.
    pub session: Session,
    pub seen: Seen,
    pub paper: Paper,
    pub controls: Controls,
    pub board: Board,
    pub panes: Panes,
    pub guide: Guide,
    pub dialog: Option<Dialog>,
    pub toast: Option<Toast>,
    /// The keys of the lists that the user has unfolded.
    pub unfolded: Vec<String>,
    /// What gets the focus after the next drawing, and whether only if nothing has it.
    pub focus: Option<(String, bool)>,
    pub has_stepped: bool,
    /// How long replaying has stalled the page, unless the user has agreed to wait.
    stalled_ms: Option<f64>,
    known: Rc<Document>,
    /// What the editor underlines, and in which text.
    marked: (Vec<Diagnostic>, String),
    replay: Option<Timeout>,
    /// Handlers name things by index, and an event can still come from a drawing that is out of date. So they are
    /// void once the graph has changed or any of these lists has shrunk, which starts a new generation.
    list_lengths: [usize; 3],
    generation: u32,
}

impl App {
    pub fn new(post: Post) -> Self {
        let session = Session::new("", Vec::new());
        Self {
            post,
            board: Board::new(&session.document),
            known: session.document.clone(),
            session,
            seen: Seen::default(),
            paper: Paper::default(),
            controls: Controls::default(),
            panes: Panes::default(),
            guide: Guide::default(),
            dialog: None,
            toast: None,
            unfolded: Vec::new(),
            focus: None,
            has_stepped: false,
            stalled_ms: None,
            marked: Default::default(),
            replay: None,
            list_lengths: Default::default(),
            generation: 0,
        }
    }

    pub fn document(&self) -> &Document {
        &self.session.document
    }

    pub fn graph(&self) -> &Graph {
        &self.session.document.graph
    }

    pub fn world(&self) -> &World {
        &self.session.moment.now
    }

    pub fn has_broken_property(&self) -> bool {
        self.seen.judgements.iter().any(|judgement| judgement.standing == Standing::Broken)
    }

    /// A handler for a click.
    pub fn on(&self, action: impl Fn(&mut Self) + 'static) -> Callback<MouseEvent> {
        self.on_action(Rc::new(action))
    }

    pub fn on_action(&self, action: Action) -> Callback<MouseEvent> {
        self.with_any(Rc::new(move |app, _| action(app)))
    }

    /// A handler that is given a value.
    pub fn with<T: 'static>(&self, change: impl Fn(&mut Self, T) + 'static) -> Callback<T> {
        self.with_any(Rc::new(change))
    }

    /// Not generic in the closure, which keeps the wasm small.
    #[allow(clippy::type_complexity)]
    fn with_any<T: 'static>(&self, change: Rc<dyn Fn(&mut Self, T)>) -> Callback<T> {
        let (post, generation) = (self.post.clone(), self.generation);
        Callback::from(move |value| {
            let change = change.clone();
            post.send(move |app| {
                if app.generation == generation {
                    change(app, value)
                }
            });
        })
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        let timer = self.post.after(TOAST_MS, |app| app.toast = None);
        self.toast = Some(Toast { text: text.into(), offer: None, _timer: Some(timer) });
    }

    /// A message that stays until it is dismissed.
    pub fn warn(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), offer: None, _timer: None });
    }

    pub fn offer(&mut self, text: impl Into<String>, label: &'static str, action: impl Fn(&mut Self) + 'static) {
        self.toast = Some(Toast { text: text.into(), offer: Some((label, Rc::new(action))), _timer: None });
    }

    pub fn is_unfolded(&self, key: &str) -> bool {
        self.unfolded.iter().any(|known| known == key)
    }

    pub fn on_unfold(&self, key: String) -> Callback<MouseEvent> {
        self.on(move |app| flip(&mut app.unfolded, key.clone()))
    }

    pub fn show_tab(&mut self, tab: Tab) {
        self.panes.tab = tab;
        self.panes.enlarged.take_if(|pane| *pane == crate::panes::Enlarged::Source);
    }

    /// Brings everything that follows from the session up to date.
    pub fn refresh(&mut self) {
        if !Rc::ptr_eq(&self.known, &self.session.document) {
            self.known = self.session.document.clone();
            self.generation += 1;
            self.dialog.take_if(|dialog| matches!(dialog, Dialog::Palette(_)));
            self.controls.picks.clear();
            self.board.arrange(&self.known);
        }
        self.replay_a_slice();
        self.void_stale_handlers();

        let failure =
            self.controls.refused.as_ref().or(self.session.blocked.as_ref()).and_then(|why| why.place.clone());
        let marks: Vec<_> = self
            .session
            .diagnostics
            .iter()
            .take(100)
            .cloned()
            .chain(failure.filter(|_| !self.session.is_stale()))
            .collect();
        if marks != self.marked.0 || (!marks.is_empty() && self.session.text != self.marked.1) {
            host::show_diagnostics(assistant::marks(&self.session.text, &marks));
            self.marked = (marks, self.session.text.clone());
        }

        let busy = match activity(self.world()) {
            Activity::Settled => Some(None),
            Activity::Busy(member) => Some(Some(member)),
            _ => None,
        };
        let members: Vec<_> =
            (0..self.graph().locations.len()).flat_map(|location| self.shown_members(location)).collect();
        let moment = &mut self.session.moment;
        self.seen = Seen {
            cards: members.into_iter().map(|member| (member, moment.card(member, Detail::SCREEN))).collect(),
            judgements: judgements(&mut moment.now, busy == Some(None)),
            is_settled: busy == Some(None),
            suggested: busy.flatten(),
        };
        self.refresh_panes();
        self.refresh_guide();
    }

    fn void_stale_handlers(&mut self) {
        let lengths = [self.session.branches.len(), self.session.branch().steps.len(), self.session.length()];
        self.generation += u32::from(lengths.iter().zip(self.list_lengths).any(|(now, before)| *now < before));
        self.list_lengths = lengths;
    }

    pub fn forget_the_last_document(&mut self) {
        (self.has_stepped, self.stalled_ms, self.marked) = (true, Some(0.0), Default::default());
    }

    pub fn is_replay_held(&self) -> bool {
        self.session.is_replaying() && self.stalled_ms.is_some_and(|stalled| stalled > STALL_MS.1)
    }

    pub fn resume_replay(&mut self) {
        self.stalled_ms = None;
    }

    fn replay_a_slice(&mut self) {
        if !self.is_replay_held() {
            let began = js_sys::Date::now();
            let is_done = self.session.catch_up(SLICE);
            let stall = Some(js_sys::Date::now() - began).filter(|took| *took > STALL_MS.0).unwrap_or(0.0);
            self.stalled_ms = self.stalled_ms.map(|stalled| if is_done { 0.0 } else { stalled + stall });
            self.replay = (!is_done).then(|| self.post.after(0, |_| {}));
        }
    }

    /// The members of a location that get a card and a column.
    pub fn shown_members(&self, location: usize) -> std::iter::Take<std::ops::Range<usize>> {
        const FEW: usize = 9;
        let is_whole = self.is_unfolded(&format!("members/{}", self.graph().locations[location].name));
        self.graph().members_of(location).take(if is_whole { usize::MAX } else { FEW })
    }
}

pub fn flip<T: PartialEq>(set: &mut Vec<T>, item: T) {
    match set.iter().position(|known| *known == item) {
        Some(index) => drop(set.remove(index)),
        None => set.push(item),
    }
}
