import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "@playwright/test";
import lsp from "vscode-languageserver-protocol/node";

const uri = "file:///lock.flow";
const TEXT = [
  "process p",
  'input go at p = ["😀"] input idle at p = []',
  "output lock = go.fold({busy: false}, |s, _| {busy: true, ..s})",
  'always "é😀" = !lock.bussy',
].join("\r\n");

test("an editor gets warnings, hover, completion, definitions and renames over standard input and output", async () => {
  const server = spawn("target/debug/lockstep", ["lsp"]);
  const editor = lsp.createProtocolConnection(server.stdout, server.stdin);
  const told = () => new Promise((resolve) => editor.onNotification(lsp.PublishDiagnosticsNotification.type, resolve));
  const ask = (request, line, character, more) => editor.sendRequest(request.type, { textDocument: { uri }, position: { line, character }, ...more });
  const range = (line, from, to) => ({ start: { line, character: from }, end: { line, character: to } });
  editor.listen();
  const { capabilities } = await editor.sendRequest(lsp.InitializeRequest.type, { processId: null, rootUri: null, capabilities: {} });
  expect(capabilities).toMatchObject({ hoverProvider: true, definitionProvider: true, renameProvider: true });
  await editor.sendNotification(lsp.InitializedNotification.type, {});

  const opened = told();
  await editor.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument: { uri, languageId: "flow", version: 1, text: `\ufeff${TEXT}` } });
  expect((await opened).diagnostics).toMatchObject([
    { severity: 2, range: range(3, 21, 26), message: expect.stringContaining("did you mean `busy`?") },
    { severity: 4, range: range(1, 29, 33), tags: [1] },
  ]);
  expect((await ask(lsp.HoverRequest, 2, 8)).contents.value).toContain("{busy: bool}");
  expect(await ask(lsp.DefinitionRequest, 3, 17)).toEqual({ uri, range: range(2, 7, 11) });
  expect((await ask(lsp.CompletionRequest, 3, 21))[0].label).toBe("busy");
  const { changes } = await ask(lsp.RenameRequest, 3, 17, { newName: "door" });
  expect(changes[uri]).toEqual([{ range: { start: { line: 0, character: 1 }, end: { line: 3, character: 26 } }, newText: TEXT.replaceAll("lock", "door") }]);
  await expect(ask(lsp.RenameRequest, 3, 17, { newName: "go" })).rejects.toThrow("is taken");
  expect(await ask(lsp.HoverRequest, 99, 99)).not.toBeUndefined();

  const changed = told();
  await editor.sendNotification(lsp.DidChangeTextDocumentNotification.type, { textDocument: { uri, version: 2 }, contentChanges: [{ text: "process" }] });
  expect(await changed).toMatchObject({ version: 2, diagnostics: [{ severity: 1 }] });
  await editor.sendRequest(lsp.ShutdownRequest.type);
  await editor.sendNotification(lsp.ExitNotification.type);
  expect(await once(server, "exit")).toEqual([0, null]);
  editor.dispose();
});
