// The language, as far as CodeMirror knows it.
import { type ChangeDesc, EditorState, type Range, StateField, type Text, type Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { tokens } from "./tokens";

/** Past this, colouring the whole text would be felt. */
const MAX_COLOURED = 200_000;

interface Lines {
  from: number;
  to: number;
}

function marksOf(text: string, offset: number): Range<Decoration>[] {
  return Array.from(tokens(text), ({ from, to, className }) => Decoration.mark({ class: className }).range(offset + from, offset + to));
}

function colourAll(doc: Text): DecorationSet {
  return Decoration.set(marksOf(doc.sliceString(0, MAX_COLOURED), 0));
}

/** From the first changed line to the last, in the text that the changes lead to. */
function changedLines(changes: ChangeDesc, doc: Text): Lines {
  const borders: number[] = [];
  changes.iterChangedRanges((_from, _to, from, to) => borders.push(from, to));
  return { from: doc.lineAt(borders[0] ?? 0).from, to: doc.lineAt(borders.at(-1) ?? 0).to };
}

function reachesOutOf(marks: DecorationSet, lines: Lines): boolean {
  let reachesOut = false;
  marks.between(lines.from, lines.to, (from, to) => {
    reachesOut ||= from < lines.from || to > lines.to;
  });
  return reachesOut;
}

/** Only a block comment passes the end of a line, so away from one an edit changes the colours of its own lines alone. */
function recolour(marks: DecorationSet, { changes, startState, newDoc }: Transaction): DecorationSet {
  if (Math.max(changes.length, changes.newLength) > MAX_COLOURED) return colourAll(newDoc);
  const lines = changedLines(changes, newDoc);
  // A keyword may look ahead to the line's end.
  const text = newDoc.sliceString(lines.from, lines.to + 1);
  const wasInComment = reachesOutOf(marks, changedLines(changes.invertedDesc, startState.doc));
  if (wasInComment || text.includes("/*")) return colourAll(newDoc);
  return marks.map(changes).update({ filterFrom: lines.from, filterTo: lines.to, filter: () => false, add: marksOf(text, lines.from) });
}

const colours = StateField.define<DecorationSet>({
  create: (state) => colourAll(state.doc),
  update: (marks, change) => (change.docChanged ? recolour(marks, change) : marks),
  provide: (field) => EditorView.decorations.from(field),
});

export const syntax = [colours, EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }])];
