import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { createServer } from "vite";
import { example } from "../support/playground.js";
import { serve } from "../support/server.js";

/** Installs the packed tarball into an empty project, and gives a way to type-check and run a program there. */
function install(folder) {
  mkdirSync(folder, { recursive: true });
  const run = (program, ...words) => execFileSync(program, words, { cwd: folder, encoding: "utf8", env: { ...process.env, FORCE_COLOR: "0" } });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", resolve("target/npm", readdirSync("target/npm").find((name) => name.endsWith(".tgz"))));
  return (source) => {
    writeFileSync(join(folder, "main.ts"), `${source}\ndeclare const console: { log(value: unknown): void };`);
    try {
      run(resolve("node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022", "--types", "lockstep-flow", "main.ts");
    } catch (error) {
      throw new Error(error.stdout, { cause: error });
    }
    return run("node", "main.js").trim().split("\n");
  };
}

// eslint-disable-next-line no-empty-pattern
test("the npm package runs its README, and what it gives has its declared types", { tag: "@release" }, async ({}, info) => {
  const run = install(info.outputPath());
  const source = /```ts\n([^]*?)```/.exec(readFileSync("crates/bindings/npm/README.md", "utf8"))[1];
  expect(run(source)).toEqual([...source.matchAll(/^console.*; \/\/ (.*)/gm)].map((match) => match[1]));

  const [Diagnostic, Card, Section, Status, Summary, ...errors] = run(`
    import { Playground, diagnostics } from "lockstep-flow";
    const text = ${JSON.stringify(`\uFEFF${example("lost-update").replaceAll("\n", "\r\n")}`)};
    const playground = new Playground(text, { n: 3 });
    const summary = playground.search({ outcomesOf: "counter", moves: "single" });
    playground.loadRun("both read zero");
    const refused = [() => playground.step("server tick: take reads[0]"), () => new Playground("oops"), () => new Playground(text, { m: 1 })];
    const errors = refused.map((attempt) => { try { return attempt(); } catch (error) { return (error as Error).message; } });
    const results = [diagnostics("process p\\nlet é = nope")[0], playground.processes()[0], playground.lockstep()[0], playground.status(), summary];
    [...results, ...errors].forEach((result) => console.log(JSON.stringify(result)));`);
  expect(JSON.parse(Diagnostic)).toMatchObject({ severity: "error", line: 2, column: 9 });
  expect(JSON.parse(Status)).toMatchObject({ step: 5, agree: true, outputs: { counter: "1" }, properties: [{ standing: "broken" }] });
  expect(JSON.parse(Summary).outcomes.map(({ value }) => value)).toEqual(["1", "2", "3"]);
  expect(errors).toEqual(["but 0 wait there", "line 1, column 1", "no parameter named `m`"].map((why) => expect.stringContaining(why)));

  const typed = Object.entries({ Diagnostic, Card, Section, Status, Summary }).map(([type, json]) => `(${json}) satisfies flow.${type};`);
  run(`import type * as flow from "lockstep-flow";\n${typed.join("\n")}`);
});

const ASKS = `
  const texts = ${JSON.stringify([example("chain-replication"), example("stale-read")])};
  const found = [{ no_resend: true }, { skip_sync: true }].map((params, index) => new Playground(texts[index], params).search().properties);
  console.log(found.flat().map(({ claim, verdict }) => claim + " " + verdict).sort().join(", "));`;
const ANSWERS = "always fails, eventually fails, eventually holds, linearizable fails";

test("the npm package finds its wasm under Vite and esbuild, and exports the file too", { tag: "@release" }, async ({ page }, info) => {
  const root = info.outputPath();
  install(root);
  const write = (name, text) => writeFileSync(join(root, name), text);
  const printed = async (url) => (await Promise.all([page.waitForEvent("console", (line) => line.type() === "log"), page.goto(url)]))[0].text();
  write("plain.js", `import init, { Playground } from "lockstep-flow"; await init(); ${ASKS}`);
  write("file.js", `import init, { Playground } from "lockstep-flow"; import url from "lockstep-flow/lockstep_bg.wasm?url"; await init({ module_or_path: url }); ${ASKS}`);
  for (const name of ["plain", "file", "bundle"]) write(`${name}.html`, `<script type="module" src="./${name}.js"></script>`);

  const vite = await (await createServer({ root, configFile: false, logLevel: "error", optimizeDeps: { entries: "plain.html" }, server: { host: "127.0.0.1", port: 0 } })).listen();
  try {
    for (const name of ["plain", "file"]) expect(await printed(`${vite.resolvedUrls.local[0]}${name}.html`)).toBe(ANSWERS);
  } finally {
    await vite.close();
  }

  const bundle = (platform, name) => build({ entryPoints: [join(root, "plain.js")], bundle: true, format: "esm", platform, outfile: join(root, name) });
  await Promise.all([bundle("browser", "bundle.js"), bundle("node", "for-node.js")]);
  const site = await serve(root);
  expect(await printed(`${site.url}bundle.html`).finally(site.close)).toBe(ANSWERS);
  expect(execFileSync("node", [join(root, "for-node.js")], { encoding: "utf8" }).trim()).toBe(ANSWERS);
});
