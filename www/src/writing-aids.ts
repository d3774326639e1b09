// Completion and the find panel. A visitor who only steps through a run never needs them.
import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import type { Assistant } from "./assistant";
import { completion } from "./completion";

export { openSearchPanel };

export function writingAids(find: Assistant["complete"]): Extension {
  return [search({ top: true }), completion(find), keymap.of(searchKeymap)];
}
