import { existsSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { expect, test } from "../support/playground.js";

// Playwright drives only its own build of Firefox. Puppeteer drives any, over WebDriver BiDi.
const executablePath = [process.env.FIREFOX, "/usr/bin/firefox-esr"].find((path) => path && existsSync(path));

test("in Firefox a step is taken, the graph is drawn, and the search finds a bug", async ({ site }, info) => {
  test.skip(!executablePath, "install firefox-esr, or set FIREFOX");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport: { width: 1440, height: 900 } });
  try {
    const [page, errors] = [await browser.newPage(), []];
    page.on("pageerror", (error) => errors.push(String(error)));
    await page.goto(site.url);
    for (const target of [".suggested", "button::-p-text(Find bugs)", "button::-p-text(Show the counterexample)"]) await page.locator(target).click();
    await page.waitForSelector(".properties .bad");
    await page.screenshot({ path: info.outputPath("firefox.png") });
    expect(await page.$$eval(".block, .law .good", (found) => found.length)).toBe(13 + 3);
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
