//! Listeners on an element itself. Yew keeps its own at the root, where they hear of every press, move and turn of the
//! wheel on the page, and where one for the wheel makes all scrolling wait for this thread.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use yew::prelude::*;

/// `handler` is that of the latest drawing. It cannot prevent what the browser does.
#[hook]
pub fn use_listener(node: &NodeRef, names: &'static [&'static str], handler: Callback<Event>) {
    let latest = use_mut_ref(Callback::noop);
    latest.replace(handler);
    use_effect_with(node.clone(), move |node| {
        let listen = |name: &&'static str| {
            let latest = latest.clone();
            let target = node.get().expect("it has been drawn");
            EventListener::new(&target, *name, move |event| {
                let handler = latest.borrow().clone();
                handler.emit(event.clone());
            })
        };
        let listeners: Vec<_> = names.iter().map(listen).collect();
        move || drop(listeners)
    });
}

/// For an element that does something else with the wheel than scroll.
pub fn take_wheel(node: &NodeRef, handler: Callback<WheelEvent>) -> EventListener {
    let target = node.get().expect("it has been drawn");
    EventListener::new_with_options(&target, "wheel", EventListenerOptions::enable_prevent_default(), move |event| {
        event.prevent_default();
        handler.emit(event.clone().unchecked_into());
    })
}
