import { violations } from "../support/audit.js";
import { LONG_SEARCH, example, expect, linkTo, test } from "../support/playground.js";

const LAPTOP = { viewport: { width: 1366, height: 650 }, hasStage: true };
const PHONE = { viewport: { width: 375, height: 667 }, hasStage: true, hasTouch: true };
const PAIR = "process a\nprocess b\ninput xs at a = [[One, Two, Three]]\noutput got = xs.flat_map(|x| x).send(b)";
const boxes = (locator) => locator.evaluateAll((all) => all.map((own) => own.getBoundingClientRect().toJSON()));

for (const [name, options, address, members] of [
  ["a laptop", LAPTOP, linkTo("cluster a = 5\ncluster b = 6\nprocess c\noutput o = source_interval(a).broadcast(b)"), 12],
  ["a phone", PHONE, "#example=multi-paxos", 6],
  ["an embed on a phone", { ...PHONE, viewport: { width: 360, height: 560 } }, linkTo(example("multi-paxos"), "&step=3&embed=1"), 6],
]) {
  test(`${members} tiles are in view at once on ${name}`, async ({ open }) => {
    const { page } = await open(address, options);
    await expect(page.getByRole("button", { name: /^Tick/ })).toHaveCount(members);
    await expect(page.locator(".tile").first()).toBeVisible();
    for (const { top, left, right, bottom, height } of await boxes(page.locator(".tile"))) {
      expect([top, left, options.viewport.width - right, options.viewport.height - bottom, height - 40].every((room) => room >= 0)).toBe(true);
    }
    expect(await page.locator(".stage").evaluate((own) => own.scrollHeight - own.clientHeight + own.scrollWidth - own.clientWidth)).toBe(0);
  });
}

test("a token is delivered by a click, and struck by a key or its menu, and no tile moves", async ({ open }) => {
  const app = await open(linkTo(PAIR), LAPTOP);
  const [tokens, ticks] = [app.page.locator("button.token"), app.page.locator(".tile .tick")];
  const places = await boxes(ticks);
  await app.feed("a");
  await expect(tokens).toHaveText(["One", "Two", "Three"]);
  await app.token("Three").press("f");
  await app.button("Tick a").focus();
  await app.token("One").hover();
  await app.page.keyboard.press("l");
  await app.token("Two").click({ button: "right" });
  await app.click(/^Repeat/, app.dialog);
  await expect(tokens).toHaveText(["Three", "Two", "Two"]);
  await app.doubleClick(tokens.nth(1));
  await expect(app.card("b").locator(".item")).toHaveText(["Three", "Two"]);
  await expect(tokens).toHaveText(["Two"]);
  expect(await boxes(ticks)).toEqual(places);
});

test("no tile of the gallery clips a value, and each has its lightning", async ({ open }) => {
  for (const options of [LAPTOP, PHONE]) {
    for (const name of ["chord", "kafka-truncation", "raft", "multi-paxos", "raft-membership"]) {
      const { page } = await open(linkTo(example(name), "&step=1000"), options);
      await expect(page.locator(".tile .shown").first()).toBeVisible();
      const clipped = await page.locator(".facts, .shown").evaluateAll((all) =>
        all.filter((own) => own.scrollWidth > own.clientWidth + 1 || own.scrollHeight > own.clientHeight + 1).map((own) => own.textContent));
      expect(clipped, name).toEqual([]);
      await expect(page.getByRole("button", { name: /^Faults/ })).toHaveCount(await page.locator(".tile:not(.crashed)").count());
    }
  }
});

test("what a tile or a queue has no room for is counted, and a click shows it", async ({ open }) => {
  const inputs = [1, 2, 3, 4, 5].map((number) => `input x${number} at c = [${number}]`).join("\n");
  const shows = [1, 2, 3, 4].map((number) => `show "list ${number}" at c = 0..15`).join("\n");
  const app = await open(linkTo(`cluster c = 6\n${inputs}\noutput o = x1.flat_map(|_| 0..30).broadcast(c)\n${shows}`), PHONE);
  const drawer = app.page.locator(".drawer");
  await app.click(/^\+\d more of c\[0\]/);
  await expect(drawer).toContainText(/list 4\[0, 1, .*14\]/);
  await expect(drawer.getByRole("button", { name: /^Feed/ })).toHaveCount(5);
  await app.click("Close the card");

  await app.feed("c[0]");
  await app.token(/^\+\d+$/).first().click();
  await expect(drawer).toContainText("30 in all");
  await expect(app.place).toHaveText("step 1 of 1");
});

/** Takes a step forward or back, and gives each colour that the canvas over the stage has in the next second. */
function coloursInFlight(page) {
  return page.evaluate(async () => {
    const sky = document.querySelector(".sky");
    const copy = new OffscreenCanvas(400, 200).getContext("2d", { willReadFrequently: true });
    const colours = new Set();
    document.querySelector(document.querySelector(".token") ? "[aria-label=Back]" : "#forward").click();
    for (const began = performance.now(); performance.now() - began < 1000; await new Promise(requestAnimationFrame)) {
      copy.clearRect(0, 0, 400, 200);
      copy.drawImage(sky, 0, 0, 400, 200);
      new Uint32Array(copy.getImageData(0, 0, 400, 200).data.buffer).forEach((pixel) => colours.add(pixel));
    }
    const isClear = copy.getImageData(0, 0, 400, 200).data.every((part) => part === 0);
    return { colours: [...colours].map((pixel) => [...new Uint8Array(Uint32Array.of(pixel).buffer)]), isClear };
  });
}

test("tokens fly in their own colour, in either theme, and leave nothing behind", async ({ open }) => {
  const app = await open(linkTo(PAIR), { ...LAPTOP, reducedMotion: "no-preference" });
  await app.feed("a");
  for (const colorScheme of ["light", "dark"]) {
    await app.page.emulateMedia({ colorScheme });
    await app.click("To the end");
    const own = await app.token("One").evaluate((token) => getComputedStyle(token).backgroundColor.match(/\d+/g).map(Number));
    const isOwn = (colour) => colour[3] > 100 && own.every((part, index) => Math.abs(part - colour[index]) < 4);
    // A busy machine may let this thread miss all of one flight.
    await expect(async () => {
      const { colours, isClear } = await coloursInFlight(app.page);
      expect([colours.some(isOwn), isClear]).toEqual([true, true]);
    }).toPass({ timeout: 60_000 });
    // The stage is made anew, and so is its canvas.
    await app.show("Build");
    await app.show("Step");
  }
});

test("no token flies while a search has the only other core", async ({ open }) => {
  const before = () => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
    const { postMessage } = Worker.prototype;
    window.flights = 0;
    Worker.prototype.postMessage = function (order, ...rest) {
      window.flights += order.flights?.length ?? 0;
      postMessage.call(this, order, ...rest);
    };
  };
  const app = await open(LONG_SEARCH, { ...LAPTOP, reducedMotion: "no-preference", before });
  const flights = () => app.page.evaluate(() => window.flights);
  await app.click("Find bugs");
  await expect(app.page.getByText("still searching")).toBeVisible();
  await app.page.getByRole("button", { name: /^(Fire|Feed)/ }).first().click();
  await expect(app.page.locator(".token").first()).toBeVisible();
  expect(await flights()).toBe(0);
  await app.click("Stop");
  await expect(async () => {
    await app.click("Back");
    await app.click("Forward");
    expect(await flights()).toBeGreaterThan(0);
  }).toPass({ timeout: 60_000 });
});

test("no token flies for a user who asks for less motion", async ({ open }) => {
  const app = await open(linkTo(PAIR), { ...LAPTOP, reducedMotion: "reduce" });
  await app.feed("a");
  await expect(app.token("One")).toBeVisible();
  await expect(app.page.locator(".sky")).toBeHidden();
  expect(app.page.workers()).toEqual([]);
});

test("a tile opens its card, and the view and the sizes of panes are remembered", async ({ open }) => {
  const app = await open("#example=raft", LAPTOP);
  await app.button("servers[1]").press("Enter");
  await expect(app.page.locator(".drawer")).toContainText("mail[0]");
  await expect(app.page.locator(".drawer .scroller")).toBeFocused();
  await app.page.keyboard.press("Escape");
  await expect(app.button("servers[1]")).toBeFocused();

  const width = async () => Math.round((await app.page.locator(".processes").boundingBox()).width);
  const [start, { x, y }] = [await width(), await app.page.getByRole("separator", { name: "Width of the processes" }).boundingBox()];
  await app.page.mouse.move(x + 4, y + 50);
  await app.page.mouse.down();
  await app.page.mouse.move(x + 104, y + 50);
  await app.page.mouse.up();
  await app.option("Cards", (box) => box.check());
  await app.page.reload();
  await expect(app.page.locator(".card")).toHaveCount(3);
  expect(Math.abs((await width()) - start - 100)).toBeLessThan(3);
});

test("the animated picture plays in a browser", async ({ open }) => {
  const app = await open(linkTo(example("ping-pong"), "&step=1"), LAPTOP);
  await app.click("Share");
  const film = await app.download(() => app.click("Run as an animated SVG"));
  const page = await app.context.newPage();
  await page.goto(`data:image/svg+xml,${encodeURIComponent(film)}`);
  const captionsAt = (seconds) => page.evaluate(async (seconds) => {
    document.documentElement.pauseAnimations();
    document.documentElement.setCurrentTime(seconds);
    await new Promise(requestAnimationFrame);
    const shown = [...document.querySelectorAll("text")].filter((text) => getComputedStyle(text).visibility === "visible");
    return shown.map((text) => text.textContent).filter((words) => /^(Step|The start)/.test(words));
  }, seconds);
  expect([await captionsAt(1), await captionsAt(2)]).toEqual([["The start"], ["Step 1 of 6: alice tick: feed serve"]]);
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing on the stage, in ${colorScheme}`, async ({ open }) => {
    test.slow();
    const audit = async ({ page }) => expect(await violations(page)).toEqual([]);
    const options = { ...LAPTOP, colorScheme, reducedMotion: "reduce" };
    await audit(await open(linkTo(example("multi-paxos"), "&step=10"), options));
    const app = await open(linkTo(example("raft"), "&step=7"), options);
    await app.click(/^Faults/, app.card("servers[2]"));
    await app.click("Crash");
    await audit(app);
    await app.click("servers[0]");
    await audit(app);
    await app.parameter("truncate");
    await audit(app);
  });
}
