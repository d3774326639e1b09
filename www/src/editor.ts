import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { type Diagnostic, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type Tooltip, hoverTooltip, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { Assistant } from "./assistant";
import { element } from "./dom";
import { syntax } from "./syntax";

/** A longer text is compiled when the typing pauses, and not on every key. */
const LONG_TEXT = 60_000;

const setLit = StateEffect.define<DecorationSet>();
const lit = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setLit))?.value ?? (change.docChanged ? Decoration.none : old),
  provide: (field) => EditorView.decorations.from(field),
});

/** The text and its undo history. Edits on the canvas come through here too, so there is one history. */
export class Editor {
  private readonly view = new EditorView();
  private readonly completing = new Compartment();
  private completion?: Extension;
  private assistant?: Assistant;
  private pending?: number;

  attach(parent: HTMLElement | null, assistant: Assistant): void {
    this.assistant = assistant;
    parent?.append(this.view.dom);
  }

  text(): string {
    return this.view.state.doc.toString();
  }

  reset(doc: string): void {
    clearTimeout(this.pending);
    this.view.setState(EditorState.create({ doc, extensions: this.extensions() }));
  }

  /** Replaces only the stretch that differs, so that the cursor and the scroll position stay. */
  replace(text: string): void {
    const old = this.text();
    const most = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === text[head]) head++;
    while (tail < most - head && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
    const changes = { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
    this.view.dispatch({ changes, annotations: isolateHistory.of("full"), userEvent: "canvas" });
  }

  showDiagnostics(diagnostics: Diagnostic[]): void {
    const inText = diagnostics.filter(({ to }) => to <= this.view.state.doc.length);
    this.view.dispatch(setDiagnostics(this.view.state, inText));
  }

  reveal(from: number, to: number): void {
    if (to > this.view.state.doc.length) return;
    this.view.dispatch({ selection: { anchor: from, head: to }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
  }

  undo(): void {
    undo(this.view);
  }

  redo(): void {
    redo(this.view);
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

  private report(): void {
    const tell = (): void => this.assistant?.changed(this.text());
    clearTimeout(this.pending);
    if (this.view.state.doc.length > LONG_TEXT) this.pending = setTimeout(tell, 200);
    else queueMicrotask(tell);
  }

  private async addCompletion(): Promise<void> {
    const { completion } = await import("./completion");
    if (this.assistant) this.view.dispatch({ effects: this.completing.reconfigure((this.completion ??= completion(this.assistant))) });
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
      history(),
      lineNumbers(),
      bracketMatching(),
      indentUnit.of("    "),
      placeholder("process p"),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The graph as text", tabindex: "0" }),
      EditorView.clipboardInputFilter.of((text) => text.replace(/^\uFEFF/, "")),
      this.completing.of([]),
      hoverTooltip((_, position) => this.describe(position)),
      keymap.of([
        { key: "F12", run: (view) => this.goToDefinition(view.state.selection.main.head) },
        { key: "F8", run: nextDiagnostic },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.domEventHandlers({
        focus: () => void this.addCompletion(),
        mousedown: (click, view) => (click.ctrlKey || click.metaKey) && this.goToDefinition(view.posAtCoords(click)),
      }),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((change) => change.docChanged && !change.isUserEvent("canvas"))) this.report();
      }),
    ];
  }
}
