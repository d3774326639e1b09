// A line keeps the indentation of the one above, goes in after an opening brace, and out again at a closing one.
import { type IndentContext, indentOnInput, indentService, indentUnit, matchBrackets } from "@codemirror/language";
import { EditorState } from "@codemirror/state";

function indentAt(context: IndentContext, position: number): number | null {
  const [after, line] = [context.textAfterPos(position), context.lineAt(position)];
  const closing = /^\s*\}/.exec(after);
  if (closing) {
    const opening = matchBrackets(context.state, position + closing[0].length, -1)?.end;
    return opening ? context.lineIndent(opening.from) : null;
  }
  const above = context.simulatedBreak === position ? context.lineAt(position, -1) : context.lineAt(Math.max(0, line.from - 1));
  return context.lineIndent(above.from, -1) + (above.text.trimEnd().endsWith("{") ? context.unit : 0);
}

export const indentation = [
  indentUnit.of("    "),
  indentService.of(indentAt),
  indentOnInput(),
  EditorState.languageData.of(() => [{ indentOnInput: /^\s*\}$/ }]),
];
