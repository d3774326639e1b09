import AxeBuilder from "@axe-core/playwright";
import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { example, expect, linkTo, test } from "../support/playground.js";

/** Calls `look` in each pane, tab and dialog. */
async function goEverywhere(app, look) {
  await app.feed("clients[0]");
  await app.click("Everyone");
  await app.block("stored").press("Space");
  await look();
  await app.loadRun("both read zero");
  await app.click("Find bugs");
  await app.page.locator(".atlas").waitFor();
  await look();
  await app.click("Back");
  await app.tab("Why they agree");
  for (const page of ["This step", "Knot rounds", "Compiled step", "Break a hypothesis", "Give it another oracle"]) await app.click(page).then(look);
  await app.tab("Cost");
  await app.page.locator(".plot").waitFor().then(look);
  for (const tab of ["Branches", "Bytes", "Timeline"]) await app.tab(tab).then(look);
  for (const opener of ["Examples", "Files", "Help", "Share", "+ Property", "Then…"]) {
    await app.click(opener).then(look);
    await app.page.keyboard.press("Escape");
  }
  await app.click("Take the challenge").then(look);
  await app.click("Tour");
  await app.write("process p\nlet x = nothing").then(look);
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing anywhere, in ${colorScheme}`, async ({ open }) => {
    test.slow();
    const found = new Set();
    const audit = async ({ page }) => {
      const { violations } = await new AxeBuilder({ page }).options({ rules: { "target-size": { enabled: true } } }).analyze();
      violations.forEach(({ id, nodes }) => nodes.forEach((node) => found.add(`${id}: ${node.html.slice(0, 120)} ${node.any[0]?.message}`)));
    };
    const app = await open("", { colorScheme });
    await goEverywhere(app, () => audit(app));
    await audit(await open(linkTo(example("paxos"), "&step=2&embed=1"), { colorScheme }));
    expect([...found]).toEqual([]);
  });
}

for (const [name, viewport] of [["360 px", { width: 360, height: 740 }], ["200% zoom", { width: 640, height: 360 }]]) {
  test(`everything can be reached at ${name}, with no sideways scrolling`, async ({ open }) => {
    const app = await open("", { viewport });
    await goEverywhere(app, async () => expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width));
  });
}

test("the first screen loads at most 600 kB", async ({ open, site }) => {
  await (await open()).feed("clients[0]");
  expect(site.requests.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThanOrEqual(600_000);
});

test("after one visit it works offline, and after an update each page gets its own worker", async ({ open, site }, info) => {
  const old = await open("", { serviceWorkers: "allow" });
  await old.page.waitForFunction(() => navigator.serviceWorker.controller);

  const [updated, build] = [info.outputPath("site"), readdirSync("dist").find((name) => name.startsWith("build-"))];
  cpSync("dist", updated, { recursive: true });
  renameSync(join(updated, build), join(updated, "build-next"));
  for (const file of ["index.html", "service-worker.js"].map((name) => join(updated, name))) {
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(build, "build-next"));
  }
  site.folder = updated;
  const next = await open("", { context: old.context });
  await expect.poll(() => next.page.evaluate(async () => {
    const { installing, waiting } = await navigator.serviceWorker.getRegistration();
    return (await caches.keys()).length === 2 && !installing && !waiting;
  })).toBe(true);

  await site.close();
  await next.page.reload();
  for (const [app, folder] of [[old, build], [next, "build-next"]]) {
    const [worker] = await Promise.all([app.page.waitForEvent("worker"), app.click("Find bugs")]);
    expect(worker.url()).toContain(folder);
    await expect(app.button("Show the counterexample")).toBeVisible();
  }
});
