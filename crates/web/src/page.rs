//! The root component. It gives each pane the part of the state that it shows.

use crate::deferred::Deferred;
use crate::dispatch::Dispatch;
use crate::panes::*;
use crate::runtime::Runtime;
use crate::{browser, host};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use lockstep_page::files::Filing;
use lockstep_page::{Arrangement, State, Tab};
use std::rc::Rc;
use yew::prelude::*;

pub struct Page {
    runtime: Rc<Runtime>,
    has_settled_in: bool,
    name: String,
    _listeners: [EventListener; 6],
}

impl Page {
    /// A tab may begin as an embed, and go on to something else.
    fn settle_in(&mut self) {
        if !self.has_settled_in && !self.runtime.state.borrow().files.open.is_embedded {
            self.has_settled_in = true;
            host::settle_in();
        }
    }
}

impl Component for Page {
    type Message = ();
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let runtime = Runtime::new(context.link().callback(|()| ()));
        runtime.dispatch.send(Filing::Navigated(browser::fragment()));
        let on = |event: &'static str, action: fn() -> Filing| {
            let dispatch = runtime.dispatch.clone();
            EventListener::new(&window(), event, move |_| dispatch.send(action()))
        };
        let (own, options) = (runtime.clone(), EventListenerOptions::enable_prevent_default());
        let ask_before_leaving = EventListener::new_with_options(&window(), "beforeunload", options, move |event| {
            own.dispatch.send(Filing::Leaving);
            if own.state.borrow().files.has_unsaved_work() {
                event.prevent_default();
            }
        });
        let _listeners = [
            on("hashchange", || Filing::Navigated(browser::fragment())),
            on("focus", || Filing::Returned),
            on("storage", || Filing::StorageChanged),
            on("pagehide", || Filing::Leaving),
            on("visibilitychange", || Filing::Leaving),
            ask_before_leaving,
        ];
        let mut page = Self { runtime, has_settled_in: false, name: String::new(), _listeners };
        page.settle_in();
        page
    }

    fn update(&mut self, _: &Context<Self>, (): ()) -> bool {
        self.settle_in();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        host::count_drawing("Page");
        let state = &*self.runtime.state.borrow();
        let State { run, files, panes, shell, .. } = state;
        let deferred = self.runtime.deferred.get();
        let is_embedded = files.open.is_embedded;
        let arrangement = match panes.arrangement {
            Arrangement::Build => "in-build",
            Arrangement::Step => "in-step",
            Arrangement::Check => "in-check",
        };
        let timed = run.scene.clock.as_ref().map(|_| "timed");
        let class = classes!(
            "page",
            arrangement,
            timed,
            is_embedded.then_some("embedded"),
            state.is_starting().then_some("absent")
        );
        let narration = if run.is_playing() { "Playing.".into() } else { lockstep_view::narrate(run.scene.world()) };
        html! {
            <ContextProvider<Dispatch> context={self.runtime.dispatch.clone()}>
                <div {class}>
                    { header(state) }
                    <main>
                        <Guide banner={state.banner()} toast={shell.toast.clone()} trouble={files.open.trouble}
                            rescued={files.shelf.rescued()} />
                        { room(state, deferred) }
                        { run_bar(run, panes.is_listed, state.suggestion()) }
                        <div id="splitter" hidden={is_embedded}></div>
                        <p class="unseen" role="status" id="narration">{ narration }</p>
                    </main>
                    { deferred.map(|deferred| (deferred.dialog)(state)).unwrap_or_default() }
                </div>
            </ContextProvider<Dispatch>>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, is_first: bool) {
        if is_first {
            host::attach(self.runtime.assistant().into());
        }
        let name = self.runtime.state.borrow().name();
        if name != self.name {
            document().set_title(&format!("{name} · Lockstep"));
            self.name = name;
        }
        self.runtime.after_drawing();
    }
}

/// The panes of the arrangement. Each has a place of its own here, which is empty while it is out of sight.
fn room(state: &State, deferred: Option<Deferred>) -> Html {
    let State { run, canvas, screen, panes, .. } = state;
    let is_embedded = state.files.open.is_embedded;
    let is_stale = run.scene.is_stale;
    let building = deferred.filter(|_| panes.arrangement == Arrangement::Build);
    let [graph, inspector, problems] = match building {
        Some(deferred) => [deferred.graph, deferred.inspector, deferred.problems].map(|view| view(state)),
        None => Default::default(),
    };
    let tools = deferred.filter(|_| panes.arrangement == Arrangement::Check).map(|deferred| (deferred.tools)(state));
    let processes = panes.has_processes().then(|| {
        let cards = deferred.map(|deferred| (deferred.cards)(state)).unwrap_or_default();
        let stage = screen.stage.get().filter(|_| !run.scene.graph().members.is_empty()).cloned();
        processes(
            stage,
            cards,
            Circumstances { is_stale, is_composing: run.drafts.is_composing, has_colours: state.portion().is_some() },
        )
    });
    let table = screen.table.get().map(|table| html! { <Lockstep table={table.clone()} {is_stale} {is_embedded} /> });
    let timeline = screen.timeline.get().filter(|_| panes.arrangement == Arrangement::Step).map(|timeline| {
        html! { <section class="pane strip" aria-label="Timeline"><Timeline timeline={timeline.clone()} /></section> }
    });
    let overview = screen.traffic.get().filter(|_| panes.has_overview() && !is_embedded).map(|traffic| {
        let warmth = (panes.open_tab() == Some(Tab::Cost)).then(|| state.tools.cost.warmth()).flatten();
        html! { <Overview canvas={canvas.clone()} traffic={traffic.clone()} {warmth} {is_stale} /> }
    });
    html! {
        <div class="room">
            { graph }
            // The editor keeps its place, its cursor and its scrolling while it is hidden.
            <section class="pane writing" aria-label="Text" hidden={panes.arrangement != Arrangement::Build}>
                { inspector }<div id="editor"></div>{ problems }
            </section>
            { tools.unwrap_or_default() }
            { processes.unwrap_or_default() }
            { table.unwrap_or_default() }
            { timeline.unwrap_or_default() }
            { overview.unwrap_or_default() }
        </div>
    }
}
