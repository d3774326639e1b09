//! The root component. It gives each pane the part of the state that it shows.

use crate::assistant::Assistant;
use crate::canvas::{Canvas, Inspector, Toolbar};
use crate::dialogs::Modal;
use crate::dispatch::Dispatch;
use crate::panes::*;
use crate::runtime::Runtime;
use crate::{browser, host};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use lockstep_view::page::files::Filing;
use lockstep_view::page::{Pane, State, Tab};
use std::rc::Rc;
use yew::prelude::*;

pub struct Page {
    runtime: Rc<Runtime>,
    has_settled_in: bool,
    _listeners: [EventListener; 6],
}

impl Page {
    /// A tab may begin as an embed, and go on to something else.
    fn settle_in(&mut self) {
        if !self.has_settled_in && !self.runtime.state.borrow().paper.is_embedded {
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
            if own.state.borrow().has_unsaved_work() {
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
        let mut page = Self { runtime, has_settled_in: false, _listeners };
        page.settle_in();
        page
    }

    fn update(&mut self, _: &Context<Self>, (): ()) -> bool {
        self.settle_in();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        let state = &*self.runtime.state.borrow();
        let (scene, enlarged, is_embedded) = (&state.scene, state.panes.enlarged, state.paper.is_embedded);
        let size = enlarged.map(|pane| match pane {
            Pane::Source => "large-source",
            Pane::Views => "large-views",
            Pane::Dock => "large-dock",
        });
        let narration = if state.is_playing() { "Playing.".into() } else { lockstep_view::narrate(scene.world()) };
        html! {
            <ContextProvider<Dispatch> context={self.runtime.dispatch.clone()}>
                <div class={classes!("page", is_embedded.then_some("embedded"), size, state.is_starting().then_some("absent"))}>
                    <Header name={state.name()} document={scene.document.clone()} settings={state.branch().settings.clone()}
                        run={scene.run.clone()} link={is_embedded.then(|| state.link())}
                        can_undo={state.history.can_undo()} can_redo={state.history.can_redo()} />
                    <main>
                        <Guide banner={state.banner()} trouble={state.paper.trouble} rescued={state.shelf.rescued()} />
                        { source(state) }
                        <Processes scene={scene.clone()} drafts={state.drafts.clone()} suggestion={state.suggestion()}
                            restrictions={state.work.controls.restrictions.clone()} {is_embedded}
                            is_listed={state.panes.is_listed} selected={state.panes.selected.clone()} />
                        <Lockstep scene={scene.clone()} {enlarged} {is_embedded} />
                        <Dock scene={scene.clone()} tab={state.panes.tab} {enlarged} refused={state.refused.clone()}
                            is_playing={state.is_playing()} seed={state.work.controls.seed} branches={state.work.branches.len()}>
                            { panel(state) }
                        </Dock>
                        <div id="splitters" hidden={is_embedded || enlarged.is_some()}></div>
                        <p class="unseen" role="status" id="narration">{ narration }</p>
                        <Toasts toast={state.toast.clone()} />
                    </main>
                    <Modal dialog={state.dialog.clone()} solution={state.solution()} examples={state.examples.all.clone()} />
                </div>
            </ContextProvider<Dispatch>>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, is_first: bool) {
        let runtime = &self.runtime;
        if is_first {
            host::attach(Assistant::new(runtime.state.clone(), runtime.dispatch.clone()).into());
        }
        document().set_title(&format!("{} · Lockstep", runtime.state.borrow().name()));
        runtime.after_drawing();
    }
}

fn source(state: &State) -> Html {
    let (board, warmth) = (&state.board, (state.panes.tab == Tab::Cost).then(|| state.tools.cost.warmth()).flatten());
    let graph = html! {
        <>
            <Toolbar document={board.document.clone()} watched={board.watched.clone()} />
            <Canvas key={state.opening} scene={state.scene.clone()} board={board.clone()} {warmth} />
        </>
    };
    html! {
        <Source showing={state.panes.showing} enlarged={state.panes.enlarged} {graph}
            inspector={html! { <Inspector board={board.clone()} /> }}
            problems={html! { <Problems text={state.work.text.clone()} diagnostics={state.session().diagnostics.clone()} /> }} />
    }
}

fn panel(state: &State) -> Html {
    let (scene, tools, obstacle) = (state.scene.clone(), &state.tools, state.tools.obstacle.clone());
    match state.panes.tab {
        Tab::Timeline => html! { <Timeline {scene} excerpt={state.excerpt.clone()} /> },
        Tab::Search => {
            html! { <Search document={scene.document.clone()} at={scene.at} search={tools.search.clone()} {obstacle} /> }
        }
        Tab::Watch => html! { <Watch watcher={tools.watch.clone()} at={scene.at} length={scene.length} {obstacle} /> },
        Tab::Laws => html! { <Laws {scene} laws={tools.laws.clone()} watched={state.board.watched.clone()} /> },
        Tab::Cost => html! { <Cost document={scene.document.clone()} cost={tools.cost.clone()} {obstacle} /> },
        Tab::Branches => html! {
            <Branches document={scene.document.clone()} branches={state.work.branches.clone()} current={state.position.branch}
                comparison={tools.comparison.clone()} {obstacle} />
        },
        Tab::Bytes => html! { <Bytes {scene} channel={tools.channel.clone()} /> },
    }
}
