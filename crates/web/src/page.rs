//! The root component: it owns the [`App`], and lays the panes out.

use crate::app::{App, Change, Post};
use crate::assistant::Assistant;
use crate::widgets::{Icon, button, icon_button, prose};
use crate::{dialogs, guide, host, panes};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

/// The app, for a component that has state of its own. It never equals another, so that one draws with the page.
#[derive(Clone, Properties)]
pub struct Shared {
    pub app: Rc<RefCell<App>>,
}

impl PartialEq for Shared {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

pub struct Page {
    shared: Shared,
    dialog: NodeRef,
    _listeners: [EventListener; 5],
}

impl Component for Page {
    type Message = Change;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let post = Post(context.link().clone());
        let mut app = App::new(post.clone());
        app.follow_address();
        if !app.paper.is_embedded {
            host::settle_in();
            app.resume_tour();
        }
        app.refresh();
        let app = Rc::new(RefCell::new(app));
        let sending = |event: &'static str, change: fn(&mut App)| {
            let post = post.clone();
            EventListener::new(&window(), event, move |_| post.send(change))
        };
        // A page that is closing runs no queued change.
        let saving = |event: &'static str| {
            let app = app.clone();
            EventListener::new(&window(), event, move |_| drop(app.try_borrow_mut().map(|mut app| app.save())))
        };
        let keys = post.clone();
        let shortcuts = EventListener::new_with_options(
            &window(),
            "keydown",
            EventListenerOptions::enable_prevent_default(),
            move |event| {
                if event
                    .dyn_ref::<KeyboardEvent>()
                    .is_some_and(|key| (key.ctrl_key() || key.meta_key()) && key.key() == "s")
                {
                    event.prevent_default();
                    keys.send(|app| app.download_text());
                }
            },
        );
        let _listeners = [
            sending("hashchange", App::follow_address),
            sending("resize", |_| {}),
            saving("pagehide"),
            saving("visibilitychange"),
            shortcuts,
        ];
        Self { shared: Shared { app }, dialog: NodeRef::default(), _listeners }
    }

    fn update(&mut self, _: &Context<Self>, change: Change) -> bool {
        let mut app = self.shared.app.borrow_mut();
        change(&mut app);
        app.refresh();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        let app = &*self.shared.app.borrow();
        let dialog = self.dialog.clone();
        let onclose = app.with(move |app, _: Event| {
            app.dialog.take_if(|_| dialog.cast::<HtmlDialogElement>().is_some_and(|dialog| !dialog.open()));
        });
        let dialog = self.dialog.clone();
        let on_backdrop = app.with(move |app, click: MouseEvent| {
            app.dialog.take_if(|_| click.target() == dialog.get().map(Into::into));
        });
        let class = classes!(
            "page",
            app.paper.is_embedded.then_some("embedded"),
            app.panes.enlarged.map(panes::Enlarged::class)
        );
        html! {
            <div {class}>
                { panes::header(app) }
                <main>
                    { guide::view(app) }
                    { panes::source(app, &self.shared) }
                    { panes::processes(app) }
                    { panes::lockstep(app) }
                    { panes::dock(app, &self.shared) }
                    <p class="unseen" role="status" id="narration">
                        { if app.controls.is_playing() { "Playing.".into() } else { lockstep_view::narrate(app.world()) } }
                    </p>
                    <div class="toasts" role="alert">{ toast(app) }</div>
                </main>
                <dialog ref={self.dialog.clone()} aria-labelledby="dialog-title" {onclose} onclick={on_backdrop}>
                    { dialogs::view(app) }
                </dialog>
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, is_first: bool) {
        if is_first {
            host::attach(Assistant::new(self.shared.app.clone()));
        }
        let mut app = self.shared.app.borrow_mut();
        document().set_title(&format!("{} · Lockstep", app.name()));
        match (self.dialog.cast::<HtmlDialogElement>(), app.dialog.is_some()) {
            (Some(dialog), true) if !dialog.open() => drop(dialog.show_modal()),
            (Some(dialog), false) => dialog.close(),
            _ => {}
        }
        if let Some((selector, only_if_lost)) = app.focus.take() {
            host::focus(&selector, only_if_lost);
        }
        if std::mem::take(&mut app.has_stepped) {
            host::show_step();
        }
    }
}

fn toast(app: &App) -> Html {
    let Some(toast) = &app.toast else { return Html::default() };
    let offer = toast.offer.clone().map(|(label, action)| {
        button(
            "primary",
            label,
            app.on(move |app| {
                app.toast = None;
                action(app);
            }),
        )
    });
    html! {
        <div class="toast">
            <span>{ prose(&toast.text) }</span>{ offer }{ icon_button(Icon::CLOSE, "Dismiss", app.on(|app| app.toast = None)) }
        </div>
    }
}
