// Usage: page_times.mjs PAGE [BROWSER]
// Prints the milliseconds until a page is drawn, and then from each kind of click until the next frame has been drawn.
// Each is the best of a few loads.
import { launch, newPage, open } from "./browser.mjs";

const LOADS = 3;

const clickAt = (id, x, y, count = 1) => async page => {
  const box = await (await page.$(id)).boundingBox();
  await page.mouse.click(box.x + x, box.y + y, { count });
};

async function dragOnTimeline(page) {
  const box = await (await page.$("#lanes")).boundingBox();
  await page.mouse.move(box.x + 400, box.y + 5);
  await page.mouse.down();
  await page.mouse.move(box.x + 1100, box.y + 5);
  await page.mouse.up();
}

const ACTIONS = {
  "selecting a frame": clickAt("#flame", 100, 115),
  "selecting a row": page => page.click("#functions tbody tr:nth-child(3)"),
  "zooming": clickAt("#flame", 100, 115, 2),
  "zooming out": page => page.click("#unzoom"),
  "going to a row's frame": page => page.click("#functions tbody tr:nth-child(2)", { count: 2 }),
  "inverting": page => page.click("#inverted"),
  "inverting back": page => page.click("#inverted"),
  "choosing a thread": clickAt("#lanes", 30, 25),
  "choosing all threads": page => page.click("#everything"),
  "choosing a range": dragOnTimeline,
  "folding recursion": page => page.click("#fold"),
  "searching": page => page.type("#search", "7"),
};

// A task that is queued from an animation frame runs once that frame has been painted.
function watchInput() {
  for (const type of ["pointerup", "input"])
    addEventListener(type, () => {
      const start = performance.now();
      window.answered = new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
    }, true);
}

const browser = await launch(process.argv[3] ?? "chromium"), best = new Map();
const note = (name, time) => best.set(name, Math.min(time, best.get(name) ?? Infinity));
try {
  for (let i = 0; i < LOADS; i++) {
    const page = await newPage(browser);
    await open(page, process.argv[2]);
    note("opening", await page.evaluate(() => performance.getEntriesByName("drawn")[0].startTime));
    await page.evaluate(watchInput);
    for (const [name, act] of Object.entries(ACTIONS)) {
      const before = await page.evaluate("location.hash");
      await act(page);
      note(name, await page.evaluate("answered"));
      if (before === (await page.evaluate("location.hash")) || page.faults.length > 0) throw new Error(`${name} failed: ${page.faults}`);
    }
    await page.close();
  }
} finally {
  await browser.close();
}
for (const [name, time] of best) console.log(name, time);
