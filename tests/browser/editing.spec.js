import { readFileSync } from "node:fs";
import { example, expect, linkTo, test } from "../support/playground.js";

const P = "process p\ninput xs1 at p = [1, 2]\n";
const LAPTOP = { viewport: { width: 1366, height: 650 } };

test("Ctrl+Z undoes steps, parameters and text from wherever the keyboard is, and keeps its place", async ({ open }) => {
  const app = await open("", { arrangement: "Build" });
  const { keyboard } = app.page;
  await app.editor.press("ControlOrMeta+End");
  await keyboard.type("// mine");
  await app.show("Step");
  await app.feed("clients[0]");
  await app.set("fixed", true);
  await keyboard.press("ControlOrMeta+z");
  await expect(app.page.getByLabel("fixed")).not.toBeChecked();
  await app.page.locator(".step").focus();
  await keyboard.press("ControlOrMeta+z");
  await expect(app.place).toHaveText("step 0 of 0");
  await expect(app.page.locator("main :focus")).toBeVisible();
  await keyboard.press("ControlOrMeta+Shift+z");
  await expect(app.place).toHaveText("step 1 of 1");
  await app.show("Build");
  await app.editor.press("ControlOrMeta+z");
  await expect(app.place).toHaveText("step 0 of 0");
  await expect(async () => {
    await keyboard.press("ControlOrMeta+z");
    expect(await app.text()).toBe(example("lost-update"));
  }).toPass();
});

test("the keyboard keeps its place after a changed field, an undo in a toast and a counterexample", async ({ open }) => {
  const app = await open("", { arrangement: "Build" });
  await app.block("reads").press("Space");
  await app.page.keyboard.type("asked");
  await app.page.keyboard.press("Tab");
  await expect(app.block("asked")).toBeVisible();
  await expect(app.inspector.getByLabel("Output")).toBeFocused();

  await app.click("Find bugs");
  await app.button("Show the counterexample").press("Enter");
  await expect(app.page.locator(".step[aria-current]")).toBeFocused();
  await app.button("Delete step").press("Enter");
  await app.button("Undo", app.toast).press("Enter");
  await expect(app.page.locator("main :focus")).toBeVisible();
});

test("Escape takes back a name and a wire, and a selection dragged out of a dialog keeps it open", async ({ open }) => {
  const app = await open(linkTo(`${P}process q`), { arrangement: "Build" });
  const { mouse, keyboard } = app.page;
  await app.block("xs1").click();
  await app.inspector.getByLabel("Name").fill("other");
  await keyboard.press("Escape");
  await keyboard.press("Tab");
  const [dot, lane] = [await app.block("xs1").locator(".dot").boundingBox(), await app.page.locator(".ground").last().boundingBox()];
  await mouse.move(dot.x + 4, dot.y + 4);
  await mouse.down();
  await mouse.move(lane.x + 30, lane.y + 90, { steps: 4 });
  await expect(app.page.locator(".rope")).toHaveCount(1);
  await keyboard.press("Escape");
  await mouse.up();
  expect(await app.text()).toBe(`${P}process q`);

  await app.click("+ Property");
  await app.dialog.getByLabel("Name").fill("typed");
  await app.dialog.getByLabel("Name").hover();
  await mouse.down();
  await mouse.move(5, 5, { steps: 4 });
  await mouse.up();
  await expect(app.dialog.getByLabel("Name")).toHaveValue("typed");
  await keyboard.press("Shift");
  await mouse.click(5, 5);
  await expect(app.dialog).toBeHidden();

  await app.click("Random step");
  await app.click("Files");
  await app.dialog.getByLabel("Name").fill("Unwanted");
  await keyboard.press("Escape");
  await keyboard.press("Escape");
  await expect(app.dialog).toBeHidden();
  await expect(app.page.getByRole("heading", { level: 1 })).toHaveText("Untitled");
});

test("refused text stays with its own box, and what is selected or new is in view", async ({ open }) => {
  const app = await open(linkTo(`${P}let a = xs1.map(|x| x)\nlet b = a.map(|x| x)`), { ...LAPTOP, arrangement: "Build" });
  const place = () => app.block("b").locator(".title").boundingBox();
  const before = await place();
  await app.block("a").click();
  await app.inspector.getByLabel("map").fill("|x| x +");
  await app.page.keyboard.press("Enter");
  await expect(app.page.locator(".details .refusal")).toContainText("expected a value");
  await expect(app.inspector.getByLabel("map")).toHaveValue("|x| x +");
  await app.block("b").click();
  await expect(app.inspector.getByLabel("map")).toHaveValue("|x| x");
  expect(await place()).toEqual(before);
  for (let lane = 0; lane < 6; lane++) await app.click("+ Cluster");
  await expect(app.page.locator(".lane-name.selected")).toBeInViewport({ ratio: 1 });
  await app.click("Add a member");
  await app.show("Step");
  await expect(app.card("cluster6[2]")).toBeAttached();
});

test("completion puts the cursor where typing goes on, and a closing brace outdents", async ({ open }) => {
  const app = await open(linkTo(P), { arrangement: "Build" });
  const { keyboard } = app.page;
  const options = app.page.locator(".cm-tooltip-autocomplete .cm-completionLabel");
  const complete = async (typed, first) => {
    await keyboard.type(typed);
    await expect(options.first()).toHaveText(first);
    await expect(async () => {
      await app.editor.press("Tab");
      await expect(options).toHaveCount(0, { timeout: 300 });
    }).toPass();
  };
  await app.editor.press("ControlOrMeta+End");
  await keyboard.type("let a = xs1.");
  await expect(options.first()).toBeVisible();
  await complete("sen", "send");
  await keyboard.type("p)");
  await complete(".filte", "filter");
  await complete("|item| ite", "item");
  await keyboard.type(" > 1)\nlet b = a.(|x| x > 1)");
  for (let back = 0; back < 11; back++) await keyboard.press("ArrowLeft");
  await complete("filte", "filter");
  await keyboard.press("ControlOrMeta+End");
  await keyboard.type('\nrun "r" {\np tick\n}');
  expect(await app.text()).toBe(`${P}let a = xs1.send(p).filter(|item| item > 1)\nlet b = a.filter(|x| x > 1)\nrun "r" {\n    p tick\n}`);
});

test("the list of completions follows the word as it grows and shrinks, in any case", async ({ open }) => {
  const app = await open(linkTo(`${P}let ärger = xs1\nlet tally = xs1\nlet total = xs1\n`), { arrangement: "Build" });
  const { keyboard } = app.page;
  const options = app.page.locator(".cm-tooltip-autocomplete .cm-completionLabel");
  await app.editor.press("ControlOrMeta+End");
  await keyboard.insertText("output o = ttl");
  await expect(options).toHaveText(["total"]);
  await keyboard.press("Backspace");
  await keyboard.press("Backspace");
  await expect(options).toContainText(["tally", "total"]);
  await keyboard.press("Backspace");
  await keyboard.insertText("Är");
  await expect(options).toHaveText(["ärger"]);
});

test("the editor finds and replaces", async ({ open }) => {
  const app = await open(linkTo(`${P}output n = xs1.count()`), { arrangement: "Build" });
  await app.editor.press("ControlOrMeta+f");
  await app.page.keyboard.type("xs1");
  await app.page.getByRole("textbox", { name: "Replace" }).pressSequentially("ys");
  await app.click("replace all");
  await expect(app.block("ys")).toBeVisible();
});

test("typing and going Back at once loses nothing and stops nothing", async ({ open }) => {
  const app = await open(linkTo("process p"));
  await app.click("Examples");
  await app.page.locator('[data-example="paxos"]').click();
  await app.show("Build");
  await app.editor.press("ControlOrMeta+End");
  await app.page.evaluate(() => addEventListener("input", () => setTimeout(() => history.back(), 10), { once: true }));
  await app.page.keyboard.type("l");
  await expect(app.card("p")).toBeVisible();
  await app.page.waitForTimeout(500);
  await app.page.goForward();
  await expect(app.problems).toBeVisible();
  expect(await app.text()).toBe(`${example("paxos")}l`);
});

test("the tutorial can be followed click by click", async ({ open }) => {
  const [first, second, third] = [...readFileSync("docs/tutorial.md", "utf8").matchAll(/```flow\n([^]*?)```/g)].map((block) => block[1]);
  const app = await open("", { ...LAPTOP, hasStage: true });
  await app.click("Files");
  await app.click("New");
  await app.editor.click();
  await app.page.keyboard.type(first);
  expect(await app.text()).toBe(first);
  await app.show("Step");
  await app.feed("buyers[0]");
  await app.click(/asked "seat"/);
  await expect(app.card("office")).toContainText('(0, "seat")');

  await app.write(second);
  await app.click("Reset to the start");
  await app.feed("buyers[1]");
  await app.click("Stutter office");
  await expect(app.card("office").locator(".shown", { hasText: "answer.batch" })).toContainText("seat");
  await app.click("Find bugs");
  await app.click("Show the counterexample");
  await app.page.locator(".diagram .broken").click();
  await expect(app.page.locator(".mark.cause")).toHaveCount(await app.page.locator(".mark").count());

  await app.write(third);
  await app.click("Find bugs");
  await expect(app.page.locator(".results .good")).toHaveCount(2);

  const crosses = app.page.locator(".survival tr", { hasText: "one seat, one ticket" }).getByRole("button");
  await app.click("Try faults");
  await expect(crosses).toHaveCount(2);
  await crosses.last().click();
  expect(await app.file()).toContain("office restart");
  await app.write(third.replace("is_free)]))", "$&.durable()"));
  await app.tab("Search");
  await app.click("Try faults");
  await expect(app.page.locator(".survival .good")).toHaveCount(13);
  await expect(app.page.locator(".survival td", { hasText: "–" })).toHaveCount(3);
  await expect(crosses).toHaveCount(1);
});

/** Goes to Build, and gives what lets the editor's code through. */
async function holdTheEditor(app) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await app.page.route(/editor\.js/, (route) => released.then(() => route.continue()));
  await app.show("Build");
  return release;
}

test("the editor takes over from the still text where it stood, and keeps a tap or the focus", async ({ open }) => {
  const tapped = await open("", { ...LAPTOP, hasStage: true, hasTouch: true });
  const letIn = await holdTheEditor(tapped);
  const word = tapped.page.locator("#editor .tok-keyword", { hasText: "cluster" });
  const before = await word.boundingBox();
  await expect(tapped.editor).toHaveCount(0);
  await tapped.page.touchscreen.tap(before.x + 1, before.y + 5);
  letIn();
  await expect(tapped.editor).toBeFocused();
  const after = await word.boundingBox();
  expect(Math.hypot(after.x - before.x, after.y - before.y)).toBeLessThan(1);
  await tapped.page.keyboard.type("/**/");
  expect(await tapped.text()).toBe(example("lost-update").replace("\ncluster", "\n/**/cluster"));

  const focused = await open("", { hasStage: true });
  const letItIn = await holdTheEditor(focused);
  await focused.page.locator(".still-text textarea").focus();
  letItIn();
  await expect(focused.editor).toBeFocused();
});
