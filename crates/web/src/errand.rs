//! One request in a worker of its own. Dropping it ends the worker at once, however busy that is.

use crate::app::{App, Post};
use crate::host;
use gloo::events::EventListener;
use js_sys::Uint8Array;
use lockstep_view::jobs::{Request, Response};
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{MessageEvent, Worker};

const LOST: &str = "the worker has stopped. It may have run out of memory, or this page may be out of date: reload it";

pub struct Errand {
    worker: Worker,
    is_wanted: Rc<Cell<bool>>,
    _listeners: [EventListener; 2],
}

impl Errand {
    pub fn start(post: &Post, request: &Request, on_reply: fn(&mut App, Response)) -> Self {
        let (worker, is_wanted) = (host::start_worker(), Rc::new(Cell::new(true)));
        let (post, wanted) = (post.clone(), is_wanted.clone());
        let pass_on = move |reply: Response| {
            let wanted = wanted.clone();
            post.send(move |app| {
                if wanted.get() {
                    on_reply(app, reply)
                }
            });
        };
        let (bytes, own, fail) = (postcard::to_stdvec(request).unwrap_or_default(), worker.clone(), pass_on.clone());
        let on_message = EventListener::new(&worker, "message", move |event| {
            match postcard::from_bytes(&Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec()) {
                Ok(Response::Ready) => drop(own.post_message(&Uint8Array::from(&bytes[..]))),
                reply => pass_on(reply.unwrap_or(Response::Failed(LOST.into()))),
            }
        });
        let options = gloo::events::EventListenerOptions::enable_prevent_default();
        let on_error = EventListener::new_with_options(&worker, "error", options, move |event| {
            // Or the page would take the worker's crash for its own.
            event.prevent_default();
            fail(Response::Failed(LOST.into()));
        });
        Self { worker, is_wanted, _listeners: [on_message, on_error] }
    }
}

impl Drop for Errand {
    fn drop(&mut self) {
        self.is_wanted.set(false);
        self.worker.terminate();
    }
}
