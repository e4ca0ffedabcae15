// Our page in Chromium and Firefox, and speedscope on our exports. Each browser is started once.
// ONLY_BROWSER=firefox keeps the tests to one.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { BROWSERS, PACKAGES, launch, newPage, open } from "./browser.mjs";
import { exported, saved } from "./driving.mjs";
import { comparisonTests } from "./page_comparisons.mjs";
import { figureTests } from "./page_figures.mjs";
import { lookTests } from "./page_looks.mjs";
import { moveTests } from "./page_moves.mjs";

// The table of speedscope's sandwich view has each function's total and own amount.
function speedscopeTests(pageTest) {
  const expected = { "speedscope.json": /1\.50s \(75%\)\s+0\.00ns \(<0\.01%\)\s+price/, folded: /1,500 \(75%\)\s+0 \(<0\.01%\)\s+price/ };
  for (const ending in expected)
    pageTest(`speedscope reads .${ending}`, () => join(PACKAGES, "speedscope/dist/release/index.html"), async page => {
      await (await page.waitForSelector("input[type=file]")).uploadFile(exported(`run.${ending}`, "report", saved("time"), "--combine=function"));
      await page.waitForFunction(() => document.title.startsWith("run"));
      await page.click("::-p-text(Sandwich)");
      await page.waitForFunction(() => document.body.innerText.includes("a</script><script>alert(2)</script>"));
      assert.match(await page.evaluate("document.body.innerText"), expected[ending]);
    }, { only: "chromium" });
}

// A test's file is made once, for the first browser that opens it.
const tests = [];
for (const add of [figureTests, comparisonTests, moveTests, lookTests, speedscopeTests])
  add((name, makePath, body, options) => tests.push({ name, makePath, body, ...options }));

for (const browserName of process.env.ONLY_BROWSER ? [process.env.ONLY_BROWSER] : BROWSERS)
  describe(browserName, () => {
    let browser, page;
    before(async () => (page = await newPage((browser = await launch(browserName)))));
    after(() => browser.close());
    for (const each of tests.filter(({ only = browserName }) => only === browserName))
      test(each.name, async () => {
        await open(page, (each.path ??= each.makePath()), { hash: each.hash, width: each.width });
        try {
          await each.body(page);
        } finally {
          assert.deepEqual(page.faults.splice(0), []);
        }
      });
  });
