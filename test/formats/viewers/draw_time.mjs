// Prints the milliseconds from the start of loading a page to its first drawing, at the best of three tries.
import { launch, open } from "./browser.mjs";

const browser = await launch();
const times = [];
for (let i = 0; i < 3; i++) {
  const page = await open(browser, process.argv[2]);
  times.push(await page.evaluate(() => performance.getEntriesByName("drawn")[0].startTime));
  await page.close();
}
await browser.close();
console.log("page ms", Math.min(...times));
