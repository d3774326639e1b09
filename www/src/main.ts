// Starts the wasm, and gives it what only JavaScript can do: `crates/web/src/host.rs` has the other side.
import type { Assistant } from "./assistant";
import { showCrash } from "./crash";
import { download, focus } from "./dom";
import { Editor } from "./editor";
import { linkHovering, showStep } from "./linking";
import start from "./page.js";
import { restoreTheme, switchTheme } from "./theme";

const editor = new Editor();
const crash = (message: string): void => showCrash(message, editor.text());

const lockstepHost = {
  attach(assistant: Assistant): void {
    editor.attach(document.getElementById("editor"), assistant);
    linkHovering(editor);
  },
  resetText: (text: string): void => editor.reset(text),
  replaceText: (text: string): void => editor.replace(text),
  showDiagnostics: editor.showDiagnostics.bind(editor),
  reveal: (from: number, to: number): number => requestAnimationFrame(() => editor.reveal(from, to)),
  undo: (): void => editor.undo(),
  redo: (): void => editor.redo(),
  copy(text: string, done: (isCopied: boolean) => void): void {
    // Outside a secure context there is no clipboard at all, which is one more way to be refused.
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .then(() => done(true), () => done(false));
  },
  startWorker: (): Worker => new Worker(new URL("worker-loader.js", import.meta.url)),
  settleIn(): void {
    restoreTheme();
    // Without a service worker everything still works, except offline.
    Promise.resolve()
      .then(() => navigator.serviceWorker.register("service-worker.js"))
      .catch(() => undefined);
  },
  crash,
  download,
  focus,
  showStep,
  switchTheme,
};
Object.assign(globalThis, { lockstepHost });

// Running out of memory or stack traps without a panic.
const crashOnTrap = (error: unknown): void => {
  if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) crash(String(error));
};
addEventListener("error", (event) => crashOnTrap(event.error));
addEventListener("unhandledrejection", (event) => crashOnTrap(event.reason));
start().catch((error: unknown) => crash(String(error)));
