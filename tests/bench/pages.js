// What the two benchmarks of the page share.
import { example, linkTo } from "../support/playground.js";

export const VIEWPORT = { width: 1440, height: 900 };

export const quantile = (samples, part) => samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * part))];
export const button = (page, name) => page.getByRole("button", { name, exact: true }).first();

export async function repeat(count, sample) {
  const samples = [];
  for (let index = 0; index < count; index++) samples.push(await sample(index));
  return samples;
}

export async function openPage(browser, url, { prepare, ...options } = {}) {
  const page = await (await browser.newContext({ viewport: VIEWPORT, serviceWorkers: "block", ...options })).newPage();
  await prepare?.(page);
  await page.goto(url);
  await page.waitForFunction(() => document.querySelector(".page:not(.absent) .place")?.textContent.startsWith("step"));
  return page;
}

/** Paxos with 5 voters. Its proposers outbid each other for ever, so every step has a message. */
export function longRun(length) {
  const round = (who) => [`proposers[${who}] tick: fire timeout, take all`, ...[0, 1, 2, 3, 4].map((voter) => `acceptors[${voter}] tick: take all`)];
  const steps = Array.from({ length }, (_, index) => round(Math.floor(index / 6) % 2)[index % 6]);
  return linkTo(`${example("paxos")}run "long" with voters = 5, rounds = 100000 {\n${steps.join("\n")}\n}`, `&run=long&step=${length}`);
}

const link = (index) => `let w${index + 1} = w${index}.map(|x| x + ${index}).filter(|x| x > 0).unique()`;
const CHAIN_TEXT = `process p\ninput w0 at p = [1]\n${Array.from({ length: 83 }, (_, index) => link(index)).join("\n")}\noutput o = w83`;
/** Of 250 nodes. */
export const CHAIN = linkTo(CHAIN_TEXT);

/** Puts the cursor at the end of the text, and gives a key that makes an error there and mends it in turn. */
export async function startTyping(page) {
  // The second release has the text on its only screen.
  if (await button(page, "Build").count()) await button(page, "Build").click();
  await page.locator("#editor").hover();
  await page.locator(".cm-content").press("ControlOrMeta+End");
  return (index) => page.keyboard.press(index % 2 ? "Backspace" : "x");
}

/** Puts the cursor after a number in the first closure, and gives a key that changes that number, and so a box of the graph. */
export async function startEditing(page) {
  await startTyping(page);
  await page.keyboard.press("ControlOrMeta+Home");
  for (let passed = 0; passed < CHAIN_TEXT.indexOf(").filter"); passed++) await page.keyboard.press("ArrowRight");
  return (index) => page.keyboard.press(index % 2 ? "Backspace" : "7");
}

/** Gives a click on a button. Finding it anew for each click would be work on the page's own thread. */
export async function restOn(page, name) {
  const { x, y, width, height } = await button(page, name).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  return () => page.mouse.down().then(() => page.mouse.up());
}
