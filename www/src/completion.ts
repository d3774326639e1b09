// Loaded when the editor first gets the focus.
import {
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import type { Assistant } from "./assistant";

export function completion(assistant: Assistant): Extension {
  const complete = (context: CompletionContext): CompletionResult | null => {
    const before = context.state.sliceDoc(Math.max(0, context.pos - 80), context.pos);
    const word = /\p{XIDC}*$/u.exec(before)?.[0] ?? "";
    const isInvited = /([^.\d]\.|\b(take|feed|fire|at) )$/.test(before);
    if (!word && !isInvited && !context.explicit) return null;
    const from = context.pos - word.length;
    return { from, options: assistant.complete(context.state.doc.toString(), from, context.pos), validFor: /^\p{XIDC}*$/u };
  };
  const acceptFirst = (view: EditorView): boolean =>
    (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view);
  // Nothing is selected at first, so that Enter starts a line even if a list has popped up.
  return [autocompletion({ override: [complete], icons: false, selectOnOpen: false }), keymap.of([{ key: "Tab", run: acceptFirst }])];
}
