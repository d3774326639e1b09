import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  pickedCompletion,
  selectedCompletion,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { Assistant } from "./assistant";

type Found = ReturnType<Assistant["complete"]>[number];

/** It takes the place of the whole word. In a call, typing goes on with the arguments, over the ones that it suggests. */
function inserting(found: Found): Completion {
  const apply = (view: EditorView, picked: Completion, from: number, cursor: number): void => {
    const to = cursor + (/^\p{XIDC}*/u.exec(view.state.sliceDoc(cursor, cursor + 80))?.[0].length ?? 0);
    const insert = view.state.sliceDoc(to, to + 1) === "(" ? found.label : found.apply;
    const hasArguments = insert.endsWith(")") && !found.detail.startsWith("()");
    const end = from + insert.length;
    const selection = hasArguments ? { anchor: from + found.label.length + 1, head: end - 1 } : { anchor: end };
    view.dispatch({ changes: { from, to, insert }, selection, annotations: pickedCompletion.of(picked), userEvent: "input.complete" });
  };
  return { ...found, apply };
}

/** Whoever types on as if there were no bracket yet gets no second one. */
const typeOverBrackets = EditorView.inputHandler.of((view, from, to, text) => {
  const line = view.state.doc.lineAt(from).text;
  if (text === ")" && from === to && view.state.sliceDoc(to, to + 1) === ")" && line.split("(").length === line.split(")").length) {
    view.dispatch({ selection: { anchor: to + 1 } });
    return true;
  }
  return false;
});

export function completion(find: Assistant["complete"]): Extension {
  const complete = (context: CompletionContext): CompletionResult | null => {
    const before = context.state.sliceDoc(Math.max(0, context.pos - 80), context.pos);
    const word = /\p{XIDC}*$/u.exec(before)?.[0] ?? "";
    const followsNumber = /(^|[^\p{XIDC}.]|\.\.)\d+\.$/u.test(before);
    const isInvited = !followsNumber && /([^.]\.|\b(take|feed|fire|at) )$/.test(before);
    if ((!word && !isInvited && !context.explicit) || /^\d/.test(word)) return null;
    const from = context.pos - word.length;
    const options = find(context.state.doc.toString(), from, context.pos).map(inserting);
    const validFor = (longer: string): boolean => longer.startsWith(word) && /^\p{XIDC}*$/u.test(longer);
    return { from, options, validFor };
  };
  const acceptFirst = (view: EditorView): boolean =>
    (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view);
  return [
    // Nothing is selected at first, so that Enter starts a line even if a list has popped up.
    autocompletion({ override: [complete], icons: false, selectOnOpen: false, interactionDelay: 0 }),
    keymap.of([{ key: "Tab", run: acceptFirst }]),
    typeOverBrackets,
  ];
}
