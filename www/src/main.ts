// Starts the wasm, and gives it what only JavaScript can do: `crates/web/src/host.rs` has the other side.
import type { Assistant } from "./assistant";
import { guardDoubleClicks } from "./clicks";
import { showCrash } from "./crash";
import { download } from "./dom";
import { acceptDrops } from "./dropping";
import { Sky } from "./flights";
import { focus, keepFocus, watchFocus } from "./focus";
import { bindKeys } from "./keys";
import { linkHovering } from "./linking";
import start from "./page.js";
import { showStep, watchScrolling } from "./scrolling";
import { Splitter } from "./splitter";
import { TextPane } from "./text-pane";
import { restoreTheme, switchTheme } from "./theme";
import { startWorker } from "./worker";

const editor = new TextPane();
const splitter = new Splitter();
const sky = new Sky();
const crash = (message: string): void => showCrash(message, editor.text());

const lockstepHost = {
  attach(assistant: Assistant): void {
    editor.attach(document.getElementById("editor"), assistant);
    linkHovering(editor);
    bindKeys(assistant);
    acceptDrops(assistant);
    splitter.attach(document.querySelector("#splitter:not([hidden])"));
    watchScrolling();
    // On a narrow screen the menu closes once something in it is chosen.
    addEventListener("click", ({ target }) => target instanceof Element && target.closest<HTMLElement>("#menu:popover-open")?.hidePopover());
  },
  showArrangement(): void {
    editor.wake();
    splitter.announce();
    requestAnimationFrame(() => document.querySelector(".room")?.scrollTo(0, 0));
  },
  addFlight: sky.add.bind(sky),
  fly: sky.fly.bind(sky),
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
  fetchExample(name: string, done: (text?: string) => void): void {
    fetch(new URL(`${name}.txt`, import.meta.url))
      .then((response) => (response.ok ? response.text() : undefined))
      .then(done, () => done());
  },
  copy(text: string, done: (isCopied: boolean) => void): void {
    // Outside a secure context there is no clipboard at all, which is one more way to be refused.
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .then(() => done(true), () => done(false));
  },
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
  keepFocus,
  showStep,
  startWorker,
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
