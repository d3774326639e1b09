// Takes the pictures of the README and the docs from the built site.
import { chromium } from "@playwright/test";
import { example, linkTo } from "./playground.js";
import { serve } from "./server.js";

const site = await serve();
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
for (const [name, step, colorScheme, button] of [["lost-update", 5, "light"], ["multi-paxos", 8, "dark", "Enlarge the two views"]]) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme, reducedMotion: "reduce" });
  await page.goto(site.url + linkTo(example(name), `&step=${step}`));
  await page.locator(".law .good").first().waitFor();
  // A step brings the member that ran into view.
  for (const label of button ? [button, "Back", "Forward"] : []) await page.getByRole("button", { name: label, exact: true }).click();
  await page.screenshot({ path: `docs/${name}.png` });
}
await browser.close();
await site.close();
