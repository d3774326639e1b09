//! The worker: it runs one request at a time. To stop it, the page ends it.

use cap::Cap;
use js_sys::Uint8Array;
use lockstep_view::jobs::Response;
use lockstep_view::summary::SearchReport;
use lockstep_view::worker::WorkerRequest;
use std::alloc::System;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// A click has to wait while the page draws a report, so the longer a search has run, the less often its counts are sent.
fn seconds_until_next(report: &SearchReport) -> f64 {
    (report.seconds / 2.0).clamp(0.25, 1.0)
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(reply: Response) {
    let bytes = postcard::to_stdvec(&reply).expect("a reply is plain data");
    scope().post_message(&Uint8Array::from(&bytes[..])).expect("bytes can be posted");
}

fn answer(request: WorkerRequest) {
    let mut next_report_at = 0.0;
    let mut sent_verdicts = Vec::new();
    request.run(Some(|| ALLOCATOR.allocated()), &mut |reply| {
        if let Response::Progress(report) = &reply {
            let verdicts: Vec<_> = report.rulings.iter().map(|ruling| ruling.verdict).chain([report.verdict]).collect();
            if report.seconds < next_report_at && verdicts == sent_verdicts {
                return;
            }
            next_report_at = report.seconds + seconds_until_next(report);
            sent_verdicts = verdicts;
        }
        post(reply);
    });
}

fn main() {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| {
        let request: WorkerRequest =
            postcard::from_bytes(&Uint8Array::new(&event.data()).to_vec()).expect("the page is of this build");
        answer(request);
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    post(Response::Ready);
}
