//! Holds the state, passes actions to `update`, and carries out the effects that come back.

use crate::browser::Window;
use crate::dispatch::Dispatch;
use crate::worker::Worker;
use crate::{assistant, host};
use gloo::timers::callback::Timeout;
use gloo::utils::history;
use lockstep_view::jobs::Response;
use lockstep_view::page::dialogs::{Prompting, Purpose};
use lockstep_view::page::files::Filing;
use lockstep_view::page::marks::Mark;
use lockstep_view::page::{Action, Effect, Errand, Focus, JobId, Pane, State, Timer, update};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use wasm_bindgen::JsValue;
use wasm_bindgen::closure::Closure;
use yew::Callback;

pub struct Runtime {
    pub state: Rc<RefCell<State>>,
    pub dispatch: Dispatch,
    redraw: Callback<()>,
    workers: RefCell<BTreeMap<JobId, Worker>>,
    /// By the name of the file.
    exports: Rc<RefCell<BTreeMap<String, Worker>>>,
    timers: RefCell<BTreeMap<Timer, Timeout>>,
    /// Those that need the page as it will be drawn next.
    deferred: RefCell<Vec<Effect>>,
    /// What the editor underlines, and in which text.
    marked: RefCell<(Vec<Mark>, Rc<str>)>,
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
                redraw,
                workers: RefCell::default(),
                exports: Rc::default(),
                timers: RefCell::default(),
                deferred: RefCell::default(),
                marked: RefCell::default(),
            }
        })
    }

    /// An action is done at once, also on a page that is closing. Only the drawing waits.
    fn act(&self, action: Action) {
        let effects = update(&mut self.state.borrow_mut(), action);
        effects.into_iter().for_each(|effect| self.carry_out(effect));
        self.underline();
        self.redraw.emit(());
    }

    fn carry_out(&self, effect: Effect) {
        let (dispatch, address) = (self.dispatch.clone(), |fragment: String| format!("#{fragment}"));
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
            Effect::FetchExamples => {
                host::fetch_examples(Closure::once_into_js(move |json| dispatch.send(Action::ExamplesFetched(json))))
            }
            Effect::StartJob(job, request) => {
                let worker = Worker::start(
                    &Errand::Job(*request),
                    dispatch.with(move |response| Action::Answered(job, Box::new(response))),
                );
                self.workers.borrow_mut().insert(job, worker);
            }
            Effect::Export(name, errand) => {
                let (exports, file) = (self.exports.clone(), name.clone());
                let done = Callback::from(move |response| {
                    match response {
                        Response::Exported(text, warning) => {
                            host::download(&file, &text);
                            warning.into_iter().for_each(|warning| dispatch.send(Filing::ExportWarned(warning)));
                        }
                        Response::TooLongToExport(fitting) => dispatch.send(Prompting::Ask(Purpose::Steps(fitting))),
                        Response::Failed(why) => dispatch.send(Filing::ExportFailed(why)),
                        _ => return,
                    }
                    exports.borrow_mut().remove(&file);
                });
                self.exports.borrow_mut().insert(name, Worker::start(&errand, done));
            }
            Effect::StopJob(job) => drop(self.workers.borrow_mut().remove(&job)),
            Effect::Copy(text) => {
                host::copy(&text, Closure::once_into_js(move |is_copied| dispatch.send(Filing::Copied(is_copied))))
            }
            Effect::Download { name, text } => host::download(&name, &text),
            Effect::Reveal(_) | Effect::Focus(_) | Effect::BringIntoView(_) | Effect::ShowStep => {
                self.deferred.borrow_mut().push(effect)
            }
        }
    }

    pub fn after_drawing(&self) {
        for effect in self.deferred.take() {
            match effect {
                Effect::Reveal(span) => {
                    let (from, to) = assistant::units(&self.state.borrow().work.text, span);
                    host::reveal(from, to);
                }
                Effect::Focus(focus) => host::focus(&selector(&focus), matches!(focus, Focus::Tick(_))),
                Effect::BringIntoView(Pane::Source) => host::bring_into_view(".source"),
                Effect::BringIntoView(Pane::Views) => host::bring_into_view(".processes"),
                Effect::BringIntoView(Pane::Dock) => host::bring_into_view(".dock"),
                Effect::ShowStep => host::show_step(),
                _ => {}
            }
        }
        host::move_tokens();
        host::keep_focus();
    }

    fn underline(&self) {
        let (state, mut marked) = (self.state.borrow(), self.marked.borrow_mut());
        let marks = state.marks();
        if marks != marked.0 || (!marks.is_empty() && state.work.text != marked.1) {
            host::show_diagnostics(assistant::marks(&state.work.text, &marks));
            *marked = (marks, state.work.text.clone());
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
