// Colours only. Whatever needs to understand the text is asked of the wasm.
import { StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { classHighlighter } from "@lezer/highlight";

const RESERVED = /^(let|fn|if|else|match|me|everyone|return)$/;
// The others are keywords only where a statement or a clause can start.
const STATEMENT = /^(title|param|const|process|cluster|tick|input|graph|output|always|finally|sometimes|deterministic|run|challenge|hint)$/;
const CLAUSE = /^(at|with|tick|stutter|input|take|feed|fire)$/;

function token(stream: StringStream, state: { inComment: boolean }): string | null {
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
  if (stream.match(/^\d\w*/)) return "number";
  if (!stream.match(/^[\p{XID_Start}_]\p{XID_Continue}*/u)) {
    stream.next();
    return null;
  }
  const word = stream.current();
  if (stream.string[stream.start - 1] === "." || stream.peek() === "(") return /^\p{Lu}/u.test(word) ? "typeName" : "propertyName";
  if (word === "true" || word === "false") return "number";
  const startsLine = stream.start === stream.indentation();
  if (RESERVED.test(word) || CLAUSE.test(word) || (startsLine && STATEMENT.test(word))) return "keyword";
  return /^\p{Lu}/u.test(word) ? "typeName" : null;
}

export const syntax = [
  StreamLanguage.define({ token, startState: () => ({ inComment: false }), languageData: { commentTokens: { line: "//" } } }),
  syntaxHighlighting(classHighlighter),
];
