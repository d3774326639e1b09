//! What the JavaScript glue offers. `www/src/main.ts` has the other side.

use crate::assistant::Assistant;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = lockstepHost)]
extern "C" {
    /// Puts the editor into its pane.
    pub fn attach(assistant: Assistant);
    /// Shows another document, with no undo history.
    #[wasm_bindgen(js_name = resetText)]
    pub fn reset_text(text: &str);
    /// Changes the text as one step of the undo history.
    #[wasm_bindgen(js_name = replaceText)]
    pub fn replace_text(text: &str);
    #[wasm_bindgen(js_name = showDiagnostics)]
    pub fn show_diagnostics(diagnostics: JsValue);
    pub fn reveal(from: usize, to: usize);
    pub fn undo();
    pub fn redo();
    /// Scrolls to who ran, and moves each new message from its sender's card to its queue.
    #[wasm_bindgen(js_name = showStep)]
    pub fn show_step();
    pub fn focus(selector: &str, only_if_lost: bool);
    /// Calls back with whether the browser allowed it.
    pub fn copy(text: &str, done: JsValue);
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> web_sys::Worker;
    #[wasm_bindgen(js_name = switchTheme)]
    pub fn switch_theme();
    /// Restores the theme and makes the site work offline. An embedded stepper does neither.
    #[wasm_bindgen(js_name = settleIn)]
    pub fn settle_in();
    pub fn crash(message: &str);
}
