import { readFileSync } from "node:fs";
import { countDrawings } from "../support/drawings.js";
import { LONG_SEARCH, example, expect, linkTo, test } from "../support/playground.js";

test("the search loads its worker when first used, and a counterexample goes into the timeline", async ({ open, site }) => {
  const app = await open();
  const workers = () => site.requests.filter(({ file }) => file.includes("worker_bg"));
  expect(workers()).toEqual([]);
  await app.click("Find bugs");
  await expect(app.panel).toContainText("false in a settled state");
  expect(workers()).not.toEqual([]);
  await expect(app.page.locator(".atlas .state")).toHaveCount(42);
  await app.click("Show the counterexample");
  await expect(app.broken).toContainText("every increment counts");
  await app.tab("Search");
  const [here, bad] = [app.page.locator(".atlas .here"), app.page.locator(".atlas .state.bad")];
  const centre = async (mark) => mark.boundingBox().then(({ x, y, width, height }) => [x + width / 2, y + height / 2].map(Math.round));
  await expect.poll(async () => String(await centre(here))).toBe(String(await centre(bad)));
});

test("workers share one fetch of their code, and one that has failed is tried again", async ({ open, site }) => {
  const app = await open();
  site.fault = (path, response) => path.includes("worker_bg") && response.writeHead(503).end();
  await app.click("Find bugs");
  await expect(app.panel).toContainText("The search failed: the worker did not load");
  await expect.poll(() => app.page.workers().length).toBe(0);
  app.errors.length = 0;

  site.fault = undefined;
  await app.click("Find bugs");
  await expect(app.panel).toContainText("false in a settled state");
  await app.click("Try faults");
  await expect(app.panel.getByRole("table")).toContainText("✗");
  expect(site.requests.filter(({ file }) => file.includes("worker_bg"))).toHaveLength(1);
});

test("the end of a search does not replace the results that it has shown on the way", async ({ open }) => {
  const app = await open("#example=multi-paxos");
  await app.page.evaluate(() => {
    window.lists = new Set();
    const note = () => document.querySelectorAll(".results").forEach((list) => window.lists.add(list));
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  await app.click("Find bugs");
  await expect(app.panel).toContainText("still searching");
  await expect(app.panel).toContainText("says nothing of larger ones", { timeout: 60_000 });
  expect(await app.page.evaluate(() => window.lists.size)).toBe(1);
});

test("two long outcomes are shown where they differ", async ({ open }) => {
  const app = await open(linkTo("process p\noutput o = source_iter(p, [[1, 2]]).choose().map(|x| (0..200).push(x))"));
  await app.tab("Search");
  await app.page.getByLabel("Question").selectOption("Outcomes of o");
  await app.click("Search");
  await expect(app.page.locator(".results summary")).toHaveText([/199, 1\]\]$/, /199, 2\]\]$/]);
});

test("outcomes are listed from the start or from the current step", async ({ open }) => {
  const app = await open(linkTo(example("lost-update"), "&step=2"));
  await app.tab("Search");
  await app.page.getByLabel("Question").selectOption("Outcomes of counter");
  await app.click("Search");
  await expect(app.page.locator(".results code")).toHaveText(["1", "2"]);
  await app.page.getByLabel("From", { exact: true }).selectOption("this step");
  await app.click("Search");
  await expect(app.page.locator(".results code")).toHaveText(["1"]);
  await expect(app.panel).toContainText("Only runs that begin with these 2 steps");
});

test("a failed deterministic loads its two runs into the comparison", async ({ open }) => {
  const app = await open("#example=fan-in");
  await app.click("Find bugs");
  await app.click("Compare the two runs");
  await expect(app.panel).toContainText("arrived (differs)");
  await expect(app.panel).toContainText("tally (same)");
});

test("with no state graph, a step does not draw the search's tab again", async ({ open }) => {
  const app = await open(LONG_SEARCH, { before: countDrawings });
  await app.click("Random step");
  await app.tab("Search");
  await expect(app.page.locator(".no-atlas:not(.renewing)")).toBeVisible();
  await app.page.evaluate(() => window.drawings.clear());
  await app.click("Back");
  await expect(app.place).toHaveText("step 0 of 1");
  const drawn = await app.page.evaluate(() => [...window.drawings.keys()]);
  expect([drawn.includes("Position"), drawn.includes("Search")]).toEqual([true, false]);
});

test("a long search shows live counts, lets the user step, and stops", async ({ open }) => {
  const app = await open(LONG_SEARCH);
  await app.click("Find bugs");
  await expect(app.panel).toContainText(/states and .* still searching/);
  await app.click("Fire timeout");
  await expect(app.place).toHaveText("step 1 of 1");
  await app.click("Stop");
  await expect(app.panel).toContainText("stopped on request");
  await expect(app.page.locator(".results .good")).toHaveCount(0);
  await expect.poll(() => app.page.workers().length).toBe(0);
});

test("a verdict of safety is shown while an `eventually` goes on, and a limit says what would help", async ({
  open,
}) => {
  const text = `process p
    process q
    output once = source_iter(p, [1]).count()
    output n = source_interval(q).count()
    always "at most once" = once <= 1
    eventually "even" = n % 2 == 0 after true`;
  const app = await open(linkTo(text));
  await app.tab("Search");
  await app.panel.getByLabel("Limit").selectOption({ label: "10 s" });
  await app.click("Find bugs");
  await expect(app.page.locator(".results .good")).toContainText("at most once");
  await expect(app.panel).toContainText("still searching");
  await expect(app.panel).toContainText("What would help most: bound n at q", { timeout: 60_000 });
});

test("the law is walked through, with knot rounds, the compiled step and the whole run", async ({ open }) => {
  const app = await open(linkTo(example("loopback"), "&step=1"));
  await app.tab("Why they agree");
  await expect(app.panel).toContainText("heard[0] at itself (loopback)+ 10 gives [10]");
  await expect(app.panel).toContainText("whole run: 4 steps match the denotation");

  const knots = await open(linkTo(readFileSync("tests/cases/knots.flow"), "&step=2"));
  await knots.tab("Why they agree");
  await knots.click("Knot rounds");
  await knots.click("Round 2");
  await expect(knots.panel.getByRole("row", { name: /^c / })).toContainText("[5] at p");
  await expect(knots.panel.locator(".program")).toContainText("a = map(b)[11]");

  const long = await open(linkTo(`${example("lost-update")}run "long" {${"server tick;".repeat(600)}}`, "&run=long"));
  await long.tab("Why they agree");
  await long.click("Compiled step");
  await expect(long.page.locator(".left-out code")).toHaveText(["go", "answer", "writes.map"]);
  await expect(long.panel).toContainText("the first 500 steps");
  await long.click("Check all");
  await expect(long.panel).toContainText("600 steps match");
});

for (const [hypothesis, place] of [["Idle input", "the queue heard[1]"], ["Oracle", "at peers[0]"], ["Drained", "the cell pairs at peers[1]"]]) {
  test(`breaking "${hypothesis}" parts the evaluators in one click`, async ({ open }) => {
    const app = await open();
    await app.tab("Why they agree");
    await app.click("Break a hypothesis");
    await app.click("Show me on an example", app.card(hypothesis));
    await expect(app.page.locator(".box .bad")).toHaveText(new RegExp(`${hypothesis}$`));
    await expect(app.page.locator(".mismatch").first()).toContainText(place);
    await app.show("Step");
    await expect(app.page.locator(".law .good")).toHaveCount(3);
  });
}

test("the profile names who holds the copied set, and an edit is compared with the baseline", async ({ open }) => {
  const app = await open("#example=fold-that-copies");
  await app.tab("Cost");
  await expect(app.page.locator(".mismatch")).toContainText("a later use of the variable");
  await expect(app.page.locator(".box-in-small", { hasText: /^tally,/ })).toHaveAttribute("style", /--heat:100%/);
  await app.click("Pin as the baseline");
  await app.write(example("fold-in-place"));
  await expect(app.page.locator(".plot figcaption")).toContainText(/exponent 1\.0\d\.Baseline.*exponent 1\.8/);
  await expect(app.page.locator(".mismatch")).toHaveCount(0);
  await app.page.getByLabel("Plot against").selectOption("n");
  await expect(app.page.locator(".plot")).toContainText("n, up to 1000");
});

test("half a frame delivers nothing, and its tail is kept", async ({ open }) => {
  const app = await open("#example=ping-pong");
  await app.feed("alice");
  await app.tab("Bytes");
  await expect(app.page.locator(".byte")).toHaveText(["00", "00", "00", "07", "01", "01", "00", "00", "01", "02", "02"]);
  await app.page.locator(".byte").nth(5).click();
  await app.click("Deliver 6 bytes");
  await expect(app.button("Take 1 from ping")).toBeVisible();
  await app.page.locator(".byte").last().click();
  await app.click("Deliver 5 bytes");
  await expect(app.button("Take 10 from pong")).toBeVisible();
});
