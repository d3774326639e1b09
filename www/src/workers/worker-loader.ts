// Starts the wasm of `crates/worker`. A failure is thrown where the page can see it.
declare const wasm_bindgen: (options: { module_or_path: string }) => Promise<unknown>;

importScripts("./worker.js");
wasm_bindgen({ module_or_path: "./worker_bg.wasm" }).catch(reportError);
