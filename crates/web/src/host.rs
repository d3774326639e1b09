//! What the JavaScript glue offers. `www/src/main.ts` has the other side.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = lockstepHost)]
extern "C" {
    /// Puts the editor into its pane, with the `Assistant` that answers it.
    pub fn attach(assistant: JsValue);
    /// Shows another document.
    #[wasm_bindgen(js_name = resetText)]
    pub fn reset_text(text: &str);
    /// Changes only the stretch that differs.
    #[wasm_bindgen(js_name = replaceText)]
    pub fn replace_text(text: &str);
    #[wasm_bindgen(js_name = showDiagnostics)]
    pub fn show_diagnostics(diagnostics: JsValue);
    pub fn reveal(from: usize, to: usize);
    /// Scrolls to who ran, and moves each new message from its sender's card to its queue.
    #[wasm_bindgen(js_name = showStep)]
    pub fn show_step();
    /// Wakes the editor if it has come into sight, and scrolls a narrow page to its start.
    #[wasm_bindgen(js_name = showArrangement)]
    pub fn show_arrangement();
    pub fn focus(selector: &str, only_if_lost: bool);
    /// If what had the focus has gone, gives it to what has taken its place.
    #[wasm_bindgen(js_name = keepFocus)]
    pub fn keep_focus();
    /// `places` are the token's left, top, width and height, and then the far end of its flight.
    #[wasm_bindgen(js_name = addFlight)]
    pub fn add_flight(label: &str, badge: &str, course: &str, classes: &str, ground: &str, places: &[i32]);
    /// Starts the flights that have been added, and ends any others.
    pub fn fly(canvas: web_sys::Element, scale: f64);
    /// Calls back with whether the browser allowed it.
    pub fn copy(text: &str, done: JsValue);
    /// Calls back with its text, or with nothing if that could not be had.
    #[wasm_bindgen(js_name = fetchExample)]
    pub fn fetch_example(name: &str, done: JsValue);
    pub fn download(name: &str, text: &str);
    pub fn persist();
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> web_sys::Worker;
    #[wasm_bindgen(js_name = switchTheme)]
    pub fn switch_theme();
    /// Restores the theme and makes the site work offline. An embedded stepper does neither.
    #[wasm_bindgen(js_name = settleIn)]
    pub fn settle_in();
    pub fn crash(message: &str);
}

#[wasm_bindgen]
extern "C" {
    /// A test defines it before the page starts, to count what an action draws again.
    #[wasm_bindgen(thread_local_v2, js_name = onLockstepDrawing)]
    static ON_DRAWING: Option<js_sys::Function>;
}

/// Every component calls it.
pub fn count_drawing(component: &str) {
    ON_DRAWING.with(|listener| {
        if let Some(listener) = listener {
            listener.call1(&JsValue::NULL, &component.into()).ok();
        }
    });
}
