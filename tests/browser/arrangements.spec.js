// Build, Step and Check: the room that each gives, and what stays where it is.
import { violations } from "../support/audit.js";
import { countDrawings } from "../support/drawings.js";
import { example, expect, linkTo, test } from "../support/playground.js";

const LAPTOP = { viewport: { width: 1366, height: 650 }, hasStage: true };
const PHONE = { viewport: { width: 375, height: 667 }, hasStage: true, hasTouch: true };
const CONTROLS = "button, input, select, textarea, a[href], summary, [role=button], [role=separator]";
const SAMPLES = [["lost-update", 3], ["raft", 9], ["multi-paxos", 10]];
const at = (name, step, rest = "") => linkTo(example(name), `&step=${step}${rest}`);
const boxes = (locator) => locator.evaluateAll((all) => all.filter((own) => own.checkVisibility({ visibilityProperty: true })).map((own) => own.getBoundingClientRect().toJSON()));
const overlap = (one, other) => one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

async function expectAllInSight(locator) {
  await expect(locator.first()).toBeVisible();
  for (const own of await locator.all()) await expect(own).toBeInViewport({ ratio: 0.99 });
}

for (const [name, step] of SAMPLES) {
  test(`with ${name}, each arrangement gives half the window to its subject, and keeps the run in one place`, async ({ open }) => {
    const app = await open(at(name, step), LAPTOP);
    const forward = await app.button("Forward").boundingBox();
    const subjects = [["Step", ".processes, .lockstep", ".tile, .box-in-small"], ["Build", ".graph, .writing", ".block"], ["Check", ".tools", ".tile"]];
    for (const [arrangement, subject, parts] of subjects) {
      await app.show(arrangement);
      await expectAllInSight(app.page.locator(parts));
      const areas = (await boxes(app.page.locator(subject))).map(({ width, height }) => width * height);
      expect(areas.reduce((sum, area) => sum + area), arrangement).toBeGreaterThanOrEqual((1366 * 650) / 2);
      expect(await app.button("Forward").boundingBox()).toEqual(forward);
      await expectAllInSight(app.page.locator(".property, .place"));
    }
  });
}

test("Build has room for 80 columns, and a key leads to each arrangement", async ({ open }) => {
  const app = await open(linkTo(`${"process p\n//\n".padEnd(300, "\n")}// ${"x".repeat(77)}`), LAPTOP);
  await app.page.keyboard.press("Alt+1");
  await app.editor.press("ControlOrMeta+End");
  const [last, earlier] = (await boxes(app.page.locator(".cm-line"))).reverse();
  expect(last.height).toBeCloseTo(earlier.height, 0);
  for (const [key, arrangement] of [["3", "Check"], ["2", "Step"]]) {
    await app.page.keyboard.press(`Alt+${key}`);
    await expect.poll(app.arrangement).toBe(arrangement);
  }
});

test("a newcomer's first screen has at most 40 controls, and a box in the small graph leads to its fields", async ({ open }) => {
  const app = await open("", LAPTOP);
  await expect(app.page.locator(".tile")).toHaveCount(3);
  expect((await boxes(app.page.locator(CONTROLS))).length).toBeLessThanOrEqual(40);
  await app.page.locator(".box-in-small", { hasText: /^stored,/ }).click();
  await expect(app.inspector.getByLabel("Name")).toHaveValue("stored");
});

test("the table shows all of Raft and the member that ran, and breaks no word", async ({ open }) => {
  const raft = await open(at("raft", 9), LAPTOP);
  await expectAllInSight(raft.page.locator(".tables thead th"));
  await expect(raft.page.locator(".tables thead th")).toHaveCount(4);

  const app = await open(at("multi-paxos", 11), LAPTOP);
  await expect(app.page.locator(".tables th.active")).toHaveText(/^replicas\[0\]/);
  await expect(app.page.locator(".tables th.active")).toBeInViewport({ ratio: 1 });
  const crowd = await open(linkTo('cluster members = 30\noutput o = source_iter(members, [me])\nrun "r" { members[20] tick }', "&step=1"), LAPTOP);
  await expect(crowd.page.locator(".tables th.active")).toBeInViewport({ ratio: 0.99 });

  for (const { page } of [raft, app]) {
    await page.getByRole("button", { name: /more nodes?$/ }).click();
    await expect(page.getByRole("button", { name: "Show fewer" })).toBeVisible();
    const spoilt = await page.locator(".tables").evaluate((tables) => {
      const [found, texts] = [[], document.createTreeWalker(tables, NodeFilter.SHOW_TEXT)];
      while (texts.nextNode()) {
        const cell = texts.currentNode.parentElement.closest("td, th");
        for (const word of texts.currentNode.data.matchAll(/\w+/g)) {
          const range = new Range();
          range.setStart(texts.currentNode, word.index);
          range.setEnd(texts.currentNode, word.index + word[0].length);
          const pieces = [...range.getClientRects()];
          const isBroken = pieces.some(({ top }) => top !== pieces[0].top);
          const spills = cell && !texts.currentNode.parentElement.closest("details") && pieces[0]?.right > cell.getBoundingClientRect().right;
          if (isBroken || spills) found.push(word[0]);
        }
      }
      return found;
    });
    expect(spoilt).toEqual([]);
  }
});

test("a loop and the bars of calls have their full height, beside the stage", async ({ open }) => {
  for (const [name, bug, parts] of [["duelling-proposers", "both_insist", ".loop rect"], ["abd-register", "skip_write_back", ".call rect"]]) {
    const app = await open(`#example=${name}`, LAPTOP);
    await app.set(bug, true);
    await app.click("Find bugs");
    await app.click("Show the counterexample");
    await expectAllInSight(app.page.locator(`${parts}, .diagram .member, .captions .hint, .tile`));
  }
});

for (const [name, address, options] of [
  ["a link", at("raft", 9), PHONE],
  ["the tour", "#lesson=5", PHONE],
  ["an embed", at("raft", 9, "&embed=1"), { ...PHONE, viewport: { width: 360, height: 560 } }],
]) {
  test(`on a phone, ${name} has the stage, the note, the verdict and the controls of time on one screen`, async ({ open }) => {
    const app = await open(address, options);
    await expectAllInSight(app.page.locator(".tile"));
    await expectAllInSight(app.page.locator(".guide p, #forward, .play, [aria-label=Back]"));
    await expect(app.page.locator(name === "the tour" ? ".property" : ".property.bad")).toBeInViewport({ ratio: 1 });
    expect(await app.page.locator(".guide p").evaluate((note) => note.scrollHeight - note.clientHeight)).toBeLessThanOrEqual(1);
    expect(await violations(app.page)).toEqual([]);
  });
}

for (const [device, options] of [["a laptop", LAPTOP], ["a phone", PHONE]]) {
  test(`on ${device}, a toast covers no control and moves none`, async ({ open }) => {
    const app = await open(at("lost-update", 0), options);
    await expect(app.page.locator(".tile")).toHaveCount(3);
    const ticks = await boxes(app.page.locator(".tick, #forward"));
    await app.feed("clients[0]");
    await expect(app.toast).toContainText("You have started a branch");
    expect(await boxes(app.page.locator(".tick, #forward"))).toEqual(ticks);
    for (const arrangement of ["Step", "Build", "Check"]) {
      await app.show(arrangement);
      const [toast] = await boxes(app.toast);
      const controls = await boxes(app.page.locator(`:is(${CONTROLS}):not(.toast *)`));
      expect(controls.filter((control) => overlap(control, toast))).toEqual([]);
    }
  });
}

test("a step or a key draws again only the components that it has changed", async ({ open }) => {
  const app = await open(linkTo("cluster c = 8\nprocess sink\ninput xs at c = [1, 2]\noutput n = xs.count()\nlet mail = xs.send(sink)"), { ...LAPTOP, before: countDrawings });
  const drawnBy = async (act, place) => {
    await app.page.waitForLoadState("networkidle");
    await app.page.evaluate(() => window.drawings.clear());
    await act();
    await expect(app.place).toHaveText(place);
    // The root hands out the props after every action, also after one that only saves.
    return app.page.evaluate(() => Object.fromEntries([...window.drawings].filter(([name]) => name !== "Page")));
  };
  await app.feed("c[2]");
  await app.feed("c[3]");
  await expect(app.page.locator(".grey-tags")).toHaveCount(0);
  expect(await drawnBy(() => app.feed("c[5]"), "step 3 of 3")).toEqual({
    Stage: 1, Tile: 2, Tokens: 1,
    Lockstep: 1, Section: 2, Row: 3, Entry: 5,
    Timeline: 1, Listed: 2, Diagram: 1, Dot: 1, Flight: 1,
    Overview: 1, Position: 1,
  });
  expect(await drawnBy(() => app.click("Forward"), "step 3 of 3")).toEqual({});

  await app.show("Build");
  await expect(app.page.locator(".block")).toHaveCount(3);
  await expect(app.editor).toBeVisible();
  expect(await drawnBy(() => app.click("Back"), "step 2 of 3")).toEqual({ GraphEditor: 1, Viewport: 1, Buttons: 1, Position: 1 });

  const type = (key, box, words) => async () => {
    await app.editor.press(key);
    await expect(app.page.locator(box)).toContainText(words);
  };
  await app.editor.press("ControlOrMeta+Home");
  for (const key of ["ArrowDown", "ArrowDown", "End", "ArrowLeft"]) await app.editor.press(key);
  await app.editor.press("0");
  await expect(app.block("xs")).toContainText("20");
  expect(await drawnBy(type("0", ".canvas", "200"), "step 2 of 3")).toEqual({ GraphEditor: 1, Viewport: 1, Boxes: 1, Block: 1, Inspector: 1, Problems: 1 });
  expect(await drawnBy(type("]", ".notice", "Out of date"), "step 2 of 3")).toEqual({ GraphEditor: 1, Problems: 1, Properties: 1 });
});

test("the list of steps keeps the current one in sight, and seldom moves as a run grows", async ({ open }) => {
  const app = await open(linkTo("process p\noutput o = source_interval(p).count()"), { hasStage: true });
  const firsts = new Set();
  for (let step = 1; step <= 20; step++) {
    await app.button("Tick p").press("Enter");
    await expect(app.page.locator(".step[aria-current] .aside")).toHaveText(String(step));
    await expect(app.page.locator(".step[aria-current]")).toBeInViewport({ ratio: 1 });
    firsts.add(await app.page.locator(".step .aside").first().textContent());
  }
  expect(firsts.size).toBeLessThanOrEqual(4);
});

test("the diagram tells of the dot or the arrow under the pointer, and labels a broadcast once", async ({ open }) => {
  const app = await open(linkTo('process p\ncluster c = 3\ninput xs at p = [7]\nlet mail = xs.broadcast(c)\nrun "r" { p tick: feed xs }', "&step=1"), LAPTOP);
  const diagram = app.page.locator(".diagram");
  await expect(diagram.locator(".arrow")).toHaveCount(3);
  await expect(diagram.locator(".label")).toHaveCount(1);
  await diagram.locator(".mark .ticked").hover();
  await expect(diagram).toHaveAttribute("title", "p tick: feed xs");
  const { x, y, width, height } = await diagram.locator(".shaft").last().boundingBox();
  await app.page.mouse.move(x + width / 2, y + height / 2 + 3);
  await expect(diagram).toHaveAttribute("title", "mail: 7");
  await diagram.hover({ position: { x: 5, y: 5 } });
  await expect(diagram).toHaveAttribute("title", "");
});
