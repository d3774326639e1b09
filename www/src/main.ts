// Starts the wasm, and gives it what only JavaScript can do: `crates/web/src/host.rs` has the other side.
import type { Assistant } from "./assistant";
import { guardDoubleClicks } from "./clicks";
import { showCrash } from "./crash";
import { download } from "./dom";
import { moveTokens } from "./flights";
import { focus, keepFocus, watchFocus } from "./focus";
import { bindKeys } from "./keys";
import { bringIntoView, linkHovering, showStep, watchScrolling } from "./linking";
import start from "./page.js";
import { addSplitters } from "./splitters";
import { TextPane } from "./text-pane";
import { restoreTheme, switchTheme } from "./theme";

const editor = new TextPane();
const crash = (message: string): void => showCrash(message, editor.text());

const lockstepHost = {
  attach(assistant: Assistant): void {
    editor.attach(document.getElementById("editor"), assistant);
    linkHovering(editor);
    bindKeys(assistant);
    addSplitters();
    watchScrolling();
  },
  resetText: (text: string): void => editor.reset(text),
  replaceText: (text: string): void => editor.replace(text),
  showDiagnostics: editor.showDiagnostics.bind(editor),
  reveal: (from: number, to: number): number => requestAnimationFrame(() => void editor.reveal(from, to)),
  persist(): void {
    // The browser may say no, and has no such thing outside a secure context. Files tells the user what that means.
    Promise.resolve()
      .then(() => navigator.storage.persist())
      .catch(() => undefined);
  },
  copy(text: string, done: (isCopied: boolean) => void): void {
    // Outside a secure context there is no clipboard at all, which is one more way to be refused.
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .then(() => done(true), () => done(false));
  },
  fetchExamples(done: (json?: string) => void): void {
    void fetch(new URL("examples.json", import.meta.url))
      .then((response) => response.text())
      .then(done, () => done());
  },
  startWorker: (): Worker => new Worker(new URL("worker-loader.js", import.meta.url)),
  settleIn(): void {
    restoreTheme();
    // Without a service worker everything still works, except offline.
    Promise.resolve()
      .then(() => navigator.serviceWorker.register("service-worker.js"))
      .catch(() => undefined);
  },
  bringIntoView,
  crash,
  download,
  focus,
  keepFocus,
  moveTokens,
  showStep,
  switchTheme,
};
Object.assign(globalThis, { lockstepHost });
guardDoubleClicks();
watchFocus();

// Running out of memory or stack traps without a panic.
const crashOnTrap = (error: unknown): void => {
  const isOverflow = error instanceof Error && /call stack|too much recursion/i.test(error.message);
  if (error instanceof WebAssembly.RuntimeError || isOverflow) crash(String(error));
};
addEventListener("error", (event) => crashOnTrap(event.error));
addEventListener("unhandledrejection", (event) => crashOnTrap(event.reason));
start().catch((error: unknown) => crash(String(error)));
