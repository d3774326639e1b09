import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { syntax } from "../../www/src/syntax.ts";
import { example, expect, test } from "../support/playground.js";

const PIECES = ["", "\n", "\n\n", " ", "/*", "*/", "/", "*", "//", '"', "\\", "(", "let ", " implies", "output ", "  wait", "Tag", "7", "x"];

function colours(state) {
  const found = [];
  const [marks] = state.facet(EditorView.decorations);
  for (const mark = marks.iter(); mark.value; mark.next()) found.push(`${mark.from}-${mark.to} ${mark.value.spec.class}`);
  return found.join("\n");
}

const stateOf = (doc) => EditorState.create({ doc, extensions: syntax });

test("after any edits the text has the colours that it would be opened with", () => {
  for (let first = 1; first <= 40; first++) {
    let seed = first;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    let state = stateOf(example("lost-update").slice(-300));
    expect(colours(state)).toContain("tok-keyword");
    for (let edit = 0; edit < 60; edit++) {
      const { length } = state.doc;
      const changes = Array.from({ length: 1 + below(2) }, () => {
        const from = below(length + 1);
        return { from, to: Math.min(length, from + below(4)), insert: PIECES[below(PIECES.length)] };
      });
      state = state.update({ changes }).state;
      expect(colours(state), `seed ${first}, edit ${edit}`).toBe(colours(stateOf(state.doc)));
    }
  }
});
