// What the tests of the page share: files to open, and ways to act on a page and to read it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lapse } from "./browser.mjs";

const directory = mkdtempSync(join(tmpdir(), "lapse-pages-"));
process.on("exit", () => rmSync(directory, { recursive: true }));

export const scratch = name => join(directory, name);
export const saved = name => `test/formats/saved/${name}-0.1.pb.gz`;

export function written(name, text) {
  writeFileSync(scratch(name), text);
  return scratch(name);
}

// Runs `lapse WORDS -o NAME`.
export function exported(name, command, ...words) {
  lapse(command, "-o", scratch(name), ...words);
  return scratch(name);
}

export const textOf = (page, id) => page.$eval(`#${id}`, found => found.textContent);
export const cursor = page => textOf(page, "cursor");

// For each row of a table, the text of its cells that are not empty.
export const rowsOf = (page, id) => page.$$eval(`#${id} tbody tr`, rows =>
  rows.map(row => [...row.cells].map(cell => cell.textContent.replace(/\s+/g, " ").trim()).filter(Boolean).join(" | ")));

export async function press(page, ...keys) {
  for (const key of keys) {
    if (key.startsWith("Shift+")) await page.keyboard.down("Shift");
    await page.keyboard.press(key.replace("Shift+", ""));
    if (key.startsWith("Shift+")) await page.keyboard.up("Shift");
  }
}

// The point in the window that is so far into an element.
export const pointOn = (page, selector, x, y) => page.$eval(selector, (found, right, down) => {
  const { left, top } = found.getBoundingClientRect();
  return [Math.round(left + right), Math.round(top + down)];
}, x, y);

// The middle of the widest box that is drawn for a function.
export async function boxOf(page, name) {
  const [x, y] = await page.evaluate(wanted => {
    const [place] = flame.drawn.filter(({ box }) => box.func.name === wanted).sort((a, b) => b.width - a.width);
    return [place.x + place.width / 2, (place.box.depth + 0.5) * ROW];
  }, name);
  return pointOn(page, "#flame .extent", x, y);
}

export async function clickRow(page, name, count = 1) {
  const index = await page.evaluate(wanted => table.listed.findIndex(row => row.func.name === wanted), name);
  await page.click(`#functions tbody tr:nth-child(${index + 1})`, { count });
}

// The frames on the way down through the heaviest callees.
export async function descend(page) {
  await page.focus("#flame");
  await press(page, "Home");
  for (const seen = []; ; ) {
    await press(page, "ArrowDown");
    const [depth, name] = await page.evaluate("[flame.cursor.depth, flame.cursor.func.name]");
    if (depth === seen.length) return seen.join(" ");
    seen.push(name);
  }
}
