//! Holds the state, passes actions to `update`, and carries out the effects that come back.

use crate::assistant::{self, Assistant, Language};
use crate::browser::Window;
use crate::deferred::{self, Deferred};
use crate::dispatch::Dispatch;
use crate::host;
use crate::worker::Worker;
use foldhash::HashMap;
use gloo::timers::callback::Timeout;
use gloo::utils::history;
use lockstep_page::files::Sharing;
use lockstep_page::marks::Mark;
use lockstep_page::shell::dialogs::{Prompting, Purpose};
use lockstep_page::{Action, Arrangement, DeferredAction, Effect, Focus, JobId, Portion, State, Text, Timer, update};
use lockstep_view::jobs::Response;
use lockstep_view::worker::WorkerRequest;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use wasm_bindgen::closure::Closure;
use yew::Callback;

/// What a worker is busy with.
#[derive(PartialEq, Eq, Hash)]
enum Occupation {
    Job(JobId),
    /// With the name of the file.
    Export(String),
}

pub struct Runtime {
    pub state: Rc<RefCell<State>>,
    pub dispatch: Dispatch,
    pub deferred: Cell<Option<Deferred>>,
    language: Rc<Cell<Option<Language>>>,
    redraw: Callback<()>,
    workers: RefCell<HashMap<Occupation, Worker>>,
    timers: RefCell<HashMap<Timer, Timeout>>,
    /// The effects that need the page as it will be drawn next.
    postponed: RefCell<Vec<Effect>>,
    /// What the editor underlines, and in which text.
    marked: RefCell<(Vec<Mark>, Text)>,
}

impl Runtime {
    pub fn new(redraw: Callback<()>) -> Rc<Self> {
        Rc::new_cyclic(|runtime: &std::rc::Weak<Self>| {
            let runtime = runtime.clone();
            Self {
                state: Rc::new(RefCell::new(State::new(Box::new(Window)))),
                dispatch: Dispatch(Callback::from(move |action| {
                    runtime.upgrade().map_or((), |runtime| runtime.act(action))
                })),
                deferred: Cell::default(),
                language: Rc::default(),
                redraw,
                workers: RefCell::default(),
                timers: RefCell::default(),
                postponed: RefCell::default(),
                marked: RefCell::default(),
            }
        })
    }

    pub fn assistant(&self) -> Assistant {
        Assistant::new(self.state.clone(), self.dispatch.clone(), self.language.clone())
    }

    /// An action is done at once, also on a page that is closing. Only the drawing waits.
    fn act(self: &Rc<Self>, action: Action) {
        let effects = update(&mut self.state.borrow_mut(), action);
        effects.into_iter().for_each(|effect| self.carry_out(effect));
        self.redraw.emit(());
    }

    fn carry_out(self: &Rc<Self>, effect: Effect) {
        let dispatch = self.dispatch.clone();
        let address = |fragment: String| format!("#{fragment}");
        match effect {
            Effect::ResetText(text) => {
                self.marked.take();
                host::reset_text(&text);
            }
            Effect::ReplaceText(text) => host::replace_text(&text),
            Effect::PushAddress(fragment) => {
                drop(history().push_state_with_url(&JsValue::NULL, "", Some(&address(fragment))))
            }
            Effect::ReplaceAddress(fragment) => {
                drop(history().replace_state_with_url(&JsValue::NULL, "", Some(&address(fragment))))
            }
            Effect::Persist => host::persist(),
            Effect::After(timer, millis) => {
                let timeout = Timeout::new(millis, move || dispatch.send(Action::Elapsed(timer)));
                self.timers.borrow_mut().insert(timer, timeout);
            }
            Effect::Fetch(portion) => yew::platform::spawn_local(self.clone().fetch(portion)),
            Effect::FetchExample(name) => {
                let asked = name.clone();
                let done = move |text: JsValue| dispatch.send(Action::FetchedExample(asked, text.as_string()));
                host::fetch_example(&name, Closure::once_into_js(done));
            }
            Effect::StartJob(job, request) => {
                let on_response = dispatch.with(move |response| DeferredAction::Answered(job, Rc::new(response)));
                self.start_worker(Occupation::Job(job), &WorkerRequest::Job(*request), on_response);
            }
            Effect::Export(name, request) => {
                let runtime = self.clone();
                let file = name.clone();
                let on_response = Callback::from(move |response| runtime.finish_export(&file, response));
                self.start_worker(Occupation::Export(name), &request, on_response);
            }
            Effect::StopJob(job) => drop(self.workers.borrow_mut().remove(&Occupation::Job(job))),
            Effect::Copy(text) => {
                host::copy(&text, Closure::once_into_js(move |is_copied| dispatch.send(Sharing::Copied(is_copied))))
            }
            Effect::Download { name, text } => host::download(&name, &text),
            Effect::Reveal(_) | Effect::Focus(_) | Effect::ShowArrangement => self.postponed.borrow_mut().push(effect),
            // Only the last of several steps is drawn.
            Effect::ShowStep => {
                let mut postponed = self.postponed.borrow_mut();
                postponed.retain(|earlier| !matches!(earlier, Effect::ShowStep));
                postponed.push(effect);
            }
        }
    }

    async fn fetch(self: Rc<Self>, portion: Portion) {
        let code = match portion {
            Portion::Shapes => deferred::fetch_shapes().await,
            Portion::Links => deferred::fetch_links().await,
            Portion::All => deferred::fetch_all().await.map(|deferred| {
                self.deferred.set(Some(deferred));
                self.language.set(Some(deferred.language));
                deferred.code
            }),
        };
        self.dispatch.send(Action::Fetched(portion, code.ok()));
    }

    fn start_worker(&self, occupation: Occupation, request: &WorkerRequest, on_response: Callback<Response>) {
        let deferred = self.deferred.get().expect("only deferred code asks for a worker");
        self.workers.borrow_mut().insert(occupation, (deferred.start_worker)(request, on_response));
    }

    fn finish_export(&self, file: &str, response: Response) {
        match response {
            Response::Exported(text, warning) => {
                host::download(file, &text);
                warning.into_iter().for_each(|warning| self.dispatch.send(Sharing::ExportWarned(warning)));
            }
            Response::TooLongToExport(fitting) => self.dispatch.send(Prompting::Ask(Purpose::Steps(fitting))),
            Response::Failed(why) => self.dispatch.send(Sharing::ExportFailed(why)),
            _ => return,
        }
        self.workers.borrow_mut().remove(&Occupation::Export(file.into()));
    }

    pub fn after_drawing(&self) {
        self.underline();
        for effect in self.postponed.take() {
            match effect {
                Effect::Reveal(span) => {
                    let (from, to) = assistant::units(&self.state.borrow().run.work.text, span);
                    host::reveal(from, to);
                }
                // What is to get it has not been drawn yet.
                Effect::Focus(Focus::OpenCard | Focus::FirstOption) if self.deferred.get().is_none() => {
                    self.postponed.borrow_mut().push(effect)
                }
                Effect::Focus(focus) => host::focus(&selector(&focus), matches!(focus, Focus::Tick(_))),
                Effect::ShowArrangement => host::show_arrangement(),
                Effect::ShowStep => host::show_step(),
                _ => {}
            }
        }
        host::keep_focus();
    }

    fn underline(&self) {
        let state = self.state.borrow();
        let Some(language) = self.language.get().filter(|_| state.panes.arrangement == Arrangement::Build) else {
            return;
        };
        let text = &state.run.work.text;
        let marks = (language.marks)(&state);
        let mut marked = self.marked.borrow_mut();
        if marks != marked.0 || (!marks.is_empty() && *text != marked.1) {
            host::show_diagnostics((language.diagnostics)(text, &marks));
            *marked = (marks, text.clone());
        }
    }
}

/// Of several, the first that matches counts.
fn selector(focus: &Focus) -> String {
    match focus {
        Focus::Selection => ".canvas .selected, .canvas".into(),
        Focus::InspectorName => ".inspector input".into(),
        Focus::Fix => "#fix".into(),
        Focus::Tick(member) => format!(".card[aria-label='{member}'] .tick, .tile[aria-label='{member}'] .tick"),
        Focus::Tile(member) => format!(".tile[aria-label='{member}'] .who"),
        Focus::OpenCard => ".drawer .scroller".into(),
        Focus::CurrentStep => ".step[aria-current], #forward".into(),
        Focus::OpenTab => "[role=tab][aria-selected=true]".into(),
        Focus::Undelete => "#undelete".into(),
        Focus::DialogInput => "dialog input".into(),
        Focus::FirstOption => "dialog .options button".into(),
        Focus::ChosenOffer => "[role=option][aria-selected=true]".into(),
    }
}
