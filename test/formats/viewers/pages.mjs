// Our page, and speedscope on our exports, driven in Chromium.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { PACKAGES, lapse, launch, open } from "./browser.mjs";

const SAVED = "test/formats/saved/time-0.1.pb.gz";
const directory = mkdtempSync(join(tmpdir(), "lapse-pages-"));
const browser = await launch();

after(async () => {
  await browser.close();
  rmSync(directory, { recursive: true });
});

function written(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

function exported(name, ...words) {
  lapse(...words, "-o", join(directory, name));
  return join(directory, name);
}

function pageTest(name, makePath, body, options) {
  test(name, async () => {
    const page = await open(browser, makePath(), options);
    await body(page);
    assert.deepEqual(page.faults, []);
    await page.close();
  });
}

const example = () => exported("example.html", "report", SAVED);
const rowsOf = (page, id) => page.$$eval(`#${id} tbody tr`, rows => rows.map(row => row.innerText.replace(/\s+/g, " ").trim()));
const cursor = page => page.textContent("#cursor");
const totals = page => page.textContent("#totals");

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

// The frames on the way down through the heaviest callees.
async function descend(page) {
  await page.focus("#flame");
  await press(page, "Home");
  const seen = [];
  for (;;) {
    await press(page, "ArrowDown");
    if ((await page.evaluate("flame.cursor.depth")) === seen.length) return seen.join(" ");
    seen.push((await cursor(page)).split(":")[0]);
  }
}

pageTest("it opens on the heaviest function and its source", example, async page => {
  assert.equal(await totals(page), "2.00 s of wall-clock time on all tasks");
  assert.equal((await rowsOf(page, "functions"))[0], "1.50 s 75.0% 55.0% 75.0% priceshop.jl");
  const source = await rowsOf(page, "source");
  assert.deepEqual(source.slice(0, 2), ["1 function price(order)", "500 ms 500 ms 2 lock(guard)"]);
  assert.match(source[2], /^500 ms 500 ms 3 .* <\/script><img src=x onerror=alert\(1\)> \\x1b\[2J$/);
});

const native = SAVED.replace("time-0.1", "native-0.1");
for (const words of [["report", native], ["diff", native, native]])
  pageTest(`the ${words[0]} of a native program shows its stacks`, () => exported("native.html", ...words), async page => {
    assert.match(await descend(page), /main outer inner$/);
    assert.ok((await rowsOf(page, "source")).some(row => row.includes("total += i % 7")));
  });

pageTest("a stack of only C frames is shown beside hosted ones",
         () => exported("mixed.html", "report", native, SAVED.replace("time-0.1", "lua-0.1")), async page => {
  const rows = (await rowsOf(page, "functions")).join("\n");
  assert.match(rows, /innerwork\.c/);
  assert.match(rows, /innerwork\.lua/);
  assert.doesNotMatch(rows, /lua_pcallk/);
});

pageTest("names stay text", example, async page => {
  const text = (await rowsOf(page, "functions")).join("\n");
  for (const name of ["a</script><script>alert(2)</script>", 'b;"quoted"\\&amp;', "c\\x1b[31m\\x0a\\xff日本"])
    assert.ok(text.includes(name), name);
  await page.click("#lanes", { position: { x: 30, y: 45 } });
  assert.equal(await page.textContent("#range"), "Thread 2 (<b>worker</b>;)");
  assert.equal(await page.locator("img, b").count(), 0);
});

pageTest("the keys switch views", example, async page => {
  assert.equal(await descend(page), "main walk walk walk price [sleep]");
  await press(page, "r");
  assert.equal(await descend(page), "main walk price [sleep]");
  await press(page, "c");
  assert.equal(await descend(page), "start main walk price [sleep]");
  await press(page, "ArrowRight");
  assert.equal(await cursor(page), "sum: 400 ms, 20.0%");
  await press(page, "l", "i");
  assert.match(await descend(page), /^\[(sleep|lock wait)\] price /);
  assert.ok(!(await rowsOf(page, "functions")).join().includes("sum"));
});

pageTest("the mouse selects and zooms", example, async page => {
  const right = { position: { x: 1200, y: 30 } };
  await page.dblclick("#flame", { position: { x: 800, y: 30 } });
  assert.equal(await cursor(page), "serve: 500 ms, 25.0%");
  await page.hover("#flame", right);
  assert.match(await page.innerText("#tip"), /^serve\n500 ms, 25.0%/);
  await press(page, "Escape");
  await page.click("#flame", right);
  assert.notEqual(await cursor(page), "serve: 500 ms, 25.0%");
});

pageTest("search counts each sample once", example, async page => {
  await press(page, "/", "W", "a", "l", "k");
  assert.equal(await page.textContent("#matches"), "50.0% matches");
  assert.equal((await rowsOf(page, "functions")).length, 1);
  await press(page, "Enter");
  assert.equal(await cursor(page), "walk: 1.00 s, 50.0%");
  await press(page, "Escape");
  assert.equal(await page.textContent("#matches"), "");
});

pageTest("a range takes its part of a long wait", example, async page => {
  const box = await page.locator("#lanes canvas").boundingBox();
  const [from, to] = await page.evaluate("[timeline.xAt(6e8), timeline.xAt(8e8)]");
  await page.mouse.move(box.x + from, box.y + 10);
  await page.mouse.down();
  await page.mouse.move(box.x + to, box.y + 10);
  await page.mouse.up();
  assert.match(await totals(page), /^(39[789]|40[0-3]) ms/);
  assert.match((await rowsOf(page, "functions"))[0], /100.0% price/);
  await press(page, "Escape", "ArrowRight", "Shift+ArrowRight", "ArrowRight", "ArrowDown");
  assert.equal(await page.textContent("#range"), "Thread 1 (main), 50.0 ms to 150 ms");
  assert.match(await totals(page), /^100 ms/);
});

pageTest("it follows a dark preference, and can be switched", example, async page => {
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  assert.equal(await background(), "rgb(20, 22, 27)");
  await press(page, "t");
  assert.equal(await background(), "rgb(255, 255, 255)");
}, { colorScheme: "dark" });

pageTest("allocations end in their types",
         () => exported("memory.html", "report", "test/formats/saved/allocations-0.1.pb.gz"), async page => {
  assert.equal(await totals(page), "454 KiB of allocated memory");
  assert.match(await descend(page), /price \[(String|Vector\{Int64\})\]$/);
});

pageTest("no samples", () => exported("none.html", "report", SAVED, "--focus=absent"), async page => {
  await press(page, "ArrowDown", "Enter", "i", "/", "x", "Enter");
  assert.equal(await cursor(page), "no samples");
  assert.match(await page.textContent("#footer"), /There are no samples/);
});

pageTest("a stack 100,000 deep", () => exported("deep.html", "report", written("deep", "f;g;".repeat(50000) + "h 5")), async page => {
  await press(page, "/", "h", "Enter");
  assert.equal(await cursor(page), "h: 5, 100.0%");
  await press(page, "r");
  assert.equal(await descend(page), "f g h");
});

const comparison = () => exported("diff.html", "diff", written("before", "main;f 1000\nmain;gone 400\nmain;same 900"),
                                  written("after", "main;f 3000\nmain;same 900"));

pageTest("a comparison shows what grew in red and what went in blue", comparison, async page => {
  const rows = await rowsOf(page, "functions");
  assert.match(rows[0], /^\+2.00 k more .* 1.00 k 3.00 k f$/);
  assert.match(rows[1], /^−400 less .* 400 0 gone$/);
  const [grown, gone] = await page.$eval("#flame canvas", canvas =>
    [0.3, 0.98].map(x => [...canvas.getContext("2d").getImageData(x * canvas.width, 44, 1, 1).data]));
  assert.ok(grown[0] > grown[2] + 60 && gone[2] > gone[0] + 60, `${grown} and ${gone}`);
});

// The table of speedscope's sandwich view has each function's total and own amount.
for (const [ending, expected] of [["speedscope.json", /1\.50s \(75%\)\s+0\.00ns \(<0\.01%\)\s+price/], ["folded", /1,500 \(75%\)\s+0 \(<0\.01%\)\s+price/]])
  pageTest(`speedscope reads .${ending}`, () => join(PACKAGES, "speedscope/dist/release/index.html"), async page => {
    const path = exported(`run.${ending}`, "report", SAVED, "--combine=function");
    await page.setInputFiles("input[type=file]", { name: `run.${ending}`, mimeType: "text/plain", buffer: readFileSync(path) });
    await page.waitForFunction(() => document.title.startsWith("run"));
    await page.getByText("Sandwich").click();
    await page.getByText("a</script><script>alert(2)</script>").waitFor();
    assert.match(await page.innerText("body"), expected);
  });
