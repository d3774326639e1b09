import { defaultKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type Tooltip, hoverTooltip, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { Assistant } from "./assistant";
import { element } from "./dom";
import { indentation } from "./indentation";
import { syntax } from "./syntax";

/** A longer text is compiled when the typing pauses, and not on every key. */
const LONG_TEXT = 60_000;

const aidsSlot = new Compartment();
const setLit = StateEffect.define<DecorationSet>();
const lit = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setLit))?.value ?? (change.docChanged ? Decoration.none : old),
  provide: (field) => EditorView.decorations.from(field),
});

/** The text. It has no history of its own, as the page has one for everything. */
export class Editor {
  private view = new EditorView();
  private assistant?: Assistant;
  private pending?: number;
  private aids?: Extension;

  attach(parent: HTMLElement | null, assistant: Assistant): void {
    this.assistant = assistant;
    parent?.append(this.view.dom);
    for (const name of ["pointerenter", "focusin"]) parent?.addEventListener(name, () => void this.loadAids());
    // Whatever else the user does must find the text as it is.
    for (const name of ["pointerdown", "hashchange", "beforeunload", "pagehide", "visibilitychange"]) addEventListener(name, () => this.flush(), { capture: true });
    addEventListener("keydown", (key) => (key.ctrlKey || key.metaKey || key.key === "Tab") && this.flush(), { capture: true });
  }

  text(): string {
    return this.view.state.doc.toString();
  }

  /** A new view, so that nothing which the old one has put off can reach the new text. */
  reset(doc: string): void {
    clearTimeout(this.pending);
    this.pending = undefined;
    const [old, hadFocus] = [this.view, this.view.hasFocus];
    this.view = new EditorView({ doc, extensions: this.extensions() });
    old.dom.replaceWith(this.view.dom);
    old.destroy();
    if (hadFocus) this.view.focus();
  }

  /** Replaces only the stretch that differs, so that the scroll position stays. A cursor goes to the change. */
  replace(text: string): void {
    const old = this.text();
    const most = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === text[head]) head++;
    while (tail < most - head && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
    const changes = { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
    const cursor = this.view.hasFocus ? { selection: { anchor: text.length - tail }, scrollIntoView: true } : {};
    this.view.dispatch({ changes, userEvent: "page", ...cursor });
  }

  showDiagnostics(diagnostics: Diagnostic[]): void {
    const inText = diagnostics.filter(({ to }) => to <= this.view.state.doc.length);
    this.view.dispatch(setDiagnostics(this.view.state, inText));
  }

  reveal(from: number, to: number): void {
    if (to > this.view.state.doc.length) return;
    this.view.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
    this.view.dom.scrollIntoView({ block: "nearest" });
  }

  nodeAt(pointer: MouseEvent): number | undefined {
    const position = this.view.posAtCoords(pointer);
    return position === null ? undefined : this.assistant?.nodeAt(position);
  }

  light(node: number | undefined): void {
    const range = node === undefined ? undefined : this.assistant?.rangeOf(node);
    const isInText = range && range[0] < range[1] && range[1] <= this.view.state.doc.length;
    const marks = isInText ? Decoration.set(Decoration.mark({ class: "cm-lit" }).range(range[0], range[1])) : Decoration.none;
    this.view.dispatch({ effects: setLit.of(marks) });
  }

  /** If they do not load, the text can still be edited, and the next focus tries again. */
  private async loadAids(): Promise<typeof import("./writing-aids") | undefined> {
    const loaded = await import("./writing-aids").catch(() => undefined);
    if (loaded && !this.aids) {
      this.aids = loaded.writingAids((text, from, to) => this.assistant?.complete(text, from, to) ?? []);
      this.view.dispatch({ effects: aidsSlot.reconfigure(this.aids) });
    }
    return loaded;
  }

  private find(): boolean {
    void this.loadAids().then((loaded) => loaded?.openSearchPanel(this.view));
    return true;
  }

  private report(): void {
    clearTimeout(this.pending);
    this.pending = setTimeout(() => this.flush(), 200);
    if (this.view.state.doc.length <= LONG_TEXT) queueMicrotask(() => this.flush());
  }

  private flush(): void {
    if (this.pending === undefined) return;
    clearTimeout(this.pending);
    this.pending = undefined;
    this.assistant?.changed(this.text());
  }

  private describe(pos: number): Tooltip | null {
    const [heading, ...lines] = this.assistant?.describe(pos) ?? [];
    if (heading === undefined) return null;
    const dom = element("div", "cm-described", element("code", "", heading), ...lines.map((line) => element("p", "", line)));
    return { pos, above: true, create: () => ({ dom }) };
  }

  private goToDefinition(position: number | null): boolean {
    const range = position === null ? undefined : this.assistant?.definition(position);
    if (range) this.reveal(range[0], range[1]);
    return range !== undefined;
  }

  private extensions(): Extension {
    return [
      syntax,
      lit,
      lineNumbers(),
      bracketMatching(),
      indentation,
      placeholder("process p"),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The graph as text", tabindex: "0" }),
      EditorView.clipboardInputFilter.of((text) => text.replace(/^\uFEFF/, "")),
      aidsSlot.of(this.aids ?? []),
      hoverTooltip((_, position) => this.describe(position)),
      keymap.of([
        { key: "F12", run: (view) => this.goToDefinition(view.state.selection.main.head) },
        { key: "F8", run: nextDiagnostic },
        { key: "Mod-f", run: () => this.find() },
        ...defaultKeymap,
      ]),
      EditorView.domEventHandlers({
        mousedown: (click, view) => (click.ctrlKey || click.metaKey) && this.goToDefinition(view.posAtCoords(click)),
      }),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((change) => change.docChanged && !change.isUserEvent("page"))) this.report();
      }),
    ];
  }
}
