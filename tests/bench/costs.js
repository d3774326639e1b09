// What a step and a keystroke cost the main thread, in turns with the last release. `docs/performance.md` has the method.
import { chromium } from "@playwright/test";
import { setTimeout as wait } from "node:timers/promises";
import { serve } from "../support/server.js";
import { CHAIN, longRun, openPage, quantile, repeat, restOn, startEditing, startTyping } from "./pages.js";

const ROUNDS = 5;
const [WARM_UP, ACTIONS] = [4, 30];
/** By then a token's flight is over, so all of it is counted. */
const PAUSE_MS = 450;
/** By then the page has also saved, and underlined the errors. */
const LONG_PAUSE_MS = 1200;
const PARTS = ["TaskDuration", "ScriptDuration", "RecalcStyleDuration", "LayoutDuration"];

const sites = [await serve(process.env.LAST_SITE), await serve()];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

async function prepare(site, address, begin, reducedMotion) {
  const page = await openPage(browser, site.url + address, { reducedMotion });
  await page.waitForLoadState("networkidle");
  const act = await begin(page);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const read = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return PARTS.map((part) => metrics.find(({ name }) => name === part).value);
  };
  return { page, act, read };
}

/** For each site, its thread's own time for one action, in milliseconds: in all, for script, and for style and layout.
 * They take turns action by action, since a machine's speed can change by a third within seconds. */
async function costs(address, begin, { reducedMotion, pause = PAUSE_MS } = {}) {
  const tabs = await repeat(sites.length, (index) => prepare(sites[index], address, begin, reducedMotion));
  const actAndRead = async (count) => {
    for (let index = 0; index < count; index++) {
      for (const { act } of tabs) await act(index).then(() => wait(pause / tabs.length));
    }
    await wait(pause);
    return repeat(tabs.length, (index) => tabs[index].read());
  };
  const before = await actAndRead(WARM_UP);
  const after = await actAndRead(ACTIONS);
  await Promise.all(tabs.map(({ page }) => page.close()));
  return after.map((parts, tab) => {
    const [all, script, style, layout] = parts.map((seconds, part) => (1000 * (seconds - before[tab][part])) / ACTIONS);
    return { all, script, styleAndLayout: style + layout };
  });
}

function describe(samples) {
  const median = (part) => quantile(samples.map((cost) => cost[part]), 0.5).toFixed(1);
  return `${median("all")} ms (script ${median("script")}, style and layout ${median("styleAndLayout")})`;
}

const stepping = (page) => restOn(page, "Random step");
for (const [name, ...action] of [
  ["a step at step 10", longRun(10), stepping],
  ["a step at step 10,000", longRun(10_000), stepping],
  ["a step at step 10, with reduced motion", longRun(10), stepping, { reducedMotion: "reduce" }],
  ["a click that takes no step", longRun(10), (page) => restOn(page, "Forward")],
  ["a keystroke, with 250 nodes", CHAIN, startTyping],
  ["a keystroke that changes a box", CHAIN, startEditing],
  ["a keystroke with a long pause after it", CHAIN, startTyping, { pause: LONG_PAUSE_MS }],
]) {
  const rounds = await repeat(ROUNDS, () => costs(...action));
  const ratios = rounds.map(([then, now]) => now.all / then.all);
  const [least, median, most] = [0, 0.5, 1].map((part) => quantile(ratios, part).toFixed(2));
  const [then, now] = [0, 1].map((index) => describe(rounds.map((round) => round[index])));
  console.log(`${name}: ${now}, against ${then}: ${median} of it (${least} to ${most})`);
}

await browser.close();
await Promise.all(sites.map((site) => site.close()));
