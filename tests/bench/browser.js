// Times the release build in Chromium. `docs/performance.md` has the method.
import { chromium } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { PAST_A_LIMIT } from "../support/limits.js";
import { LONG_SEARCH, example, linkTo, withParams } from "../support/playground.js";
import { serve } from "../support/server.js";
import { CHAIN, button, longRun, openPage, quantile, repeat, restOn, startTyping } from "./pages.js";

const site = await serve();
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const spread = (samples) => `median ${quantile(samples, 0.5).toFixed(0)} ms, 95% ${quantile(samples, 0.95).toFixed(0)} ms, most ${quantile(samples, 1).toFixed(0)} ms`;

const open = (address, prepare) => openPage(browser, site.url + address, { prepare });

/** From an event's time stamp until just after the first frame in which the text under `selector` has changed. */
async function untilPainted(page, event, selector, act) {
  await page.evaluate(([event, selector]) => {
    const read = () => document.querySelector(selector)?.textContent;
    const before = read();
    window.measured = new Promise((done, fail) => {
      setTimeout(fail, 10_000, new Error(`${selector} has not changed`));
      const watch = (began) => requestAnimationFrame(() => {
        if (read() === before) return watch(began);
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => done(performance.now() - began);
        port2.postMessage(0);
      });
      addEventListener(event, ({ timeStamp }) => watch(timeStamp), { once: true, capture: true });
    });
  }, [event, selector]);
  await act();
  return page.evaluate(() => window.measured);
}

async function clicks(page, count) {
  const click = await restOn(page, "Random step");
  return repeat(count, () => untilPainted(page, "click", ".place", click).finally(() => page.waitForTimeout(100)));
}

for (const length of [10, 10_000]) {
  const page = await open(longRun(length));
  console.log(`click to painted frame at step ${length}: ${spread(await clicks(page, 100))}`);
  if (length > 10) {
    const slider = page.getByRole("slider", { name: "Step" });
    console.log(`a jump: ${spread(await repeat(100, (index) => untilPainted(page, "input", ".place", () => slider.fill(String((index * 6151) % length)))))}`);
  }
  await page.close();
}

const crowd = `cluster c = 12\nlet beat = source_interval(c)\noutput got = beat.flat_map(|_| (0..5).map(|i| ((me + 1) % 12, i))).demux(c)
run "r" {\n${"everyone tick: take all, fire beat\n".repeat(40)}}`;
const playing = await open(linkTo(crowd, "&step=1"));
await button(playing, "Play").click();
const frames = await playing.evaluate(async () => {
  const times = [];
  while (times.length < 300) times.push(await new Promise(requestAnimationFrame));
  return times.slice(1).map((time, index) => time - times[index]);
});
console.log(`frames of Play with 12 members and ${await playing.locator("button.token").count()} tokens: ${spread(frames)}`);
await playing.close();

const typing = await open(CHAIN);
const type = await startTyping(typing);
const keys = await repeat(100, (index) => untilPainted(typing, "keydown", ".diagnosis", () => type(index)));
console.log(`keystroke to updated errors, 250 nodes: ${spread(keys)}`);
await typing.close();

/** The same steps, in Check, with or without a search that outlasts them. */
async function clicksInCheck(isSearching) {
  const page = await open(longRun(10));
  await button(page, "Check").click();
  await page.getByLabel("Limit").selectOption("none");
  await page.locator(".no-atlas").waitFor();
  if (isSearching) await button(page, "Search").click().then(() => page.getByText("still searching").waitFor());
  const samples = await clicks(page, 50);
  if (isSearching) await button(page, "Stop").click();
  await page.close();
  return samples;
}

const turns = await repeat(5, () => repeat(2, (isSearching) => clicksInCheck(isSearching)));
const [calm, during] = [0, 1].map((index) => turns.flatMap((turn) => turn[index]));
const times = ([without, beside]) => (quantile(beside, 0.95) / quantile(without, 0.95)).toFixed(2);
console.log(`click to painted frame in Check: ${spread(calm)}`);
console.log(`the same during a search: ${spread(during)}; at 95% ${times([calm, during])} times as long (by round ${turns.map(times).join(", ")})`);
// For its first seconds, a search has the browser's optimising compiler at work beside it.
const later = [0, 1].map((index) => turns.flatMap((turn) => turn[index].slice(25)));
console.log(`the later half of those clicks: ${spread(later[1])}; at 95% ${times(later)} times as long`);

const busy = await open(LONG_SEARCH);
const stops = await repeat(5, async () => {
  await button(busy, "Find bugs").click();
  await busy.getByText("still searching").waitFor();
  return untilPainted(busy, "click", ".go", () => button(busy, "Stop").click());
});
console.log(`Stop: ${spread(stops)}`);
await busy.close();

async function searchSeconds(text, isPlain, awaited) {
  const page = await open(linkTo(text));
  await button(page, "Check").click();
  if (isPlain) await page.getByLabel("A step takes").selectOption("one message").then(() => page.getByLabel("Reduce").uncheck());
  // The state graph has a worker of its own, which should be done first.
  await page.waitForTimeout(1000);
  const began = Date.now();
  await button(page, "Search").click();
  await page.locator(awaited).first().waitFor();
  const result = { clickToResult: (Date.now() - began) / 1000, said: await page.locator(".coverage").innerText() };
  await page.close();
  return result;
}

const peer = () => Number(execFileSync("cargo", "run -q --release -p lockstep-bench --bin search dfs paxos 4".split(" "), { encoding: "utf8" }).split(" ")[1]);
const native = quantile([peer(), peer(), peer()], 0.5);
const searches = await repeat(5, () => searchSeconds(withParams("paxos", { voters: 4 }), true, ".coverage[role=status]"));
const ours = quantile(searches.map(({ said }) => Number(/in ([\d.]+) s/.exec(said)[1])), 0.5);
console.log(`${searches[0].said.split(" in ")[0]}: ${ours} s, against native Stateright's ${native.toFixed(2)} s: ${(native / ours).toFixed(1)}×`);

const whole = await repeat(3, () => searchSeconds(example("multi-paxos"), false, ".coverage[role=status]"));
console.log(`Multi-Paxos as it opens, ${whole[0].said}: ${spread(whole.map(({ clickToResult }) => clickToResult * 1000))}`);

const BUGS = [
  ["lost-update", {}], ["convergence", {}], ["snapshot", { markers_apart: true }], ["retry", { pay_doubles: true }], ["quorum", { forget: true }],
  ["two-phase-commit", { impatient: true }], ["raft-election", { forget_vote: true }], ["abd-register", { skip_write_back: true }],
  ["paxos", { rounds: 2, resend: true, distinct: false }], ["multi-paxos", { count_twice: true, resends: 1 }],
  ["multi-paxos", { recompute_slot: true, each: 2 }], ["multi-paxos", { ignore_checkpoint: true }], ["multi-paxos", { checkpoint_ahead: true }],
  ["raft", { truncate: true }], ["raft", { forget_vote: true }], ["duelling-proposers", { both_insist: true }], ["raft-figure-8", { count_old_terms: true }],
  ["raft-membership", { change_at_once: true }], ["chord", { adopt_unseen: true }], ["lease-lock", { no_fencing: true }], ["kafka-truncation", { cut_to_watermark: true }],
  ["three-phase-commit", { partitions: 1 }], ["alternating-bit", { one_bit: true }], ["stale-read", { skip_sync: true }], ["chain-replication", { no_resend: true }],
];
const finds = await repeat(BUGS.length, async (index) => (await searchSeconds(withParams(...BUGS[index]), false, ".results .bad")).clickToResult * 1000);
console.log(`click to a counterexample, over the gallery's ${BUGS.length} bugs: ${spread(finds)}`);

for (const [name, [text, why]] of Object.entries(PAST_A_LIMIT)) {
  const [page, link] = [await open(""), linkTo(text, "&step=1000")];
  const began = Date.now();
  await page.evaluate((link) => (location.hash = link), link);
  await page.waitForFunction((why) => [...document.querySelectorAll(".problems, .run-bar .refusal")].some(({ textContent }) => textContent.includes(why)), why);
  console.log(`refusing ${name}: ${Date.now() - began} ms`);
  await page.close();
}

const starts = await repeat(5, async () => {
  site.requests.length = 0;
  const page = await open("", async (page) => {
    const network = await page.context().newCDPSession(page);
    await network.send("Network.enable");
    await network.send("Network.emulateNetworkConditions", { offline: false, latency: 40, downloadThroughput: 1_250_000, uploadThroughput: 1_250_000 });
  });
  await page.locator(".suggested").dispatchEvent("click");
  await page.waitForFunction(() => document.querySelector(".place").textContent === "step 1 of 1");
  const elapsed = await page.evaluate(() => performance.now());
  await page.close();
  return elapsed;
});
console.log(`first step at 10 Mbit/s and 40 ms: ${spread(starts)}; ${site.requests.reduce((sum, { bytes }) => sum + bytes, 0)} bytes gzipped`);

await browser.close();
await site.close();
