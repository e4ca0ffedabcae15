// What the page shows: names as text, on a narrow screen, in the dark, and to a screen reader.
import assert from "node:assert/strict";
import { boxOf, descend, exported, pointOn, press, rowsOf, saved, textOf, written } from "./driving.mjs";

const example = () => exported("looks.html", "report", saved("time"));
const tip = page => page.$eval("#tip", found => (found.hidden ? null : found.innerText));

const WHOLE_NAME = "shop::Ledger<std::vector<std::pair<int, long> > >::reconcile_all_accounts(std::vector<int> const&)";
const longNames = () => exported("names.html", "report", written("names", `a 7 5.0: 1000000 cpu-clock:\n\t1227 ${WHOLE_NAME} (/opt/a)\n\t1300 main (/opt/a)\n`));

// The controls, and the parts that take the focus, that lack a name or a role.
const unnamed = page => page.$$eval("button, input, [tabindex='0'], section, dialog", all => all
  .filter(each => !(each.ariaLabel || (each.tagName === "BUTTON" && /\w/.test(each.textContent))) || (each.tagName === "DIV" && !each.role))
  .map(each => each.outerHTML.slice(0, 80)));

export function lookTests(pageTest) {
  pageTest("it opens on the heaviest function and its source", example, async page => {
    assert.equal(await textOf(page, "totals"), "2.00 s of wall-clock time on all tasks");
    const source = await rowsOf(page, "source");
    assert.deepEqual(source.slice(0, 2), ["1 | function price(order)", "500 ms | 500 ms | 2 | lock(guard)"]);
    assert.match(source[2], /^500 ms \| 500 ms \| 3 .* <\/script><img src=x onerror=alert\(1\)> \\x1b\[2J$/);
  });

  for (const words of [["report", saved("native")], ["diff", saved("native"), saved("native")]])
    pageTest(`the ${words[0]} of a native program shows its stacks`, () => exported(`native-${words[0]}.html`, ...words), async page => {
      assert.match(await descend(page), /main outer inner$/);
      assert.ok((await rowsOf(page, "source")).some(row => row.includes("total += i % 7")));
    });

  pageTest("a stack of only C frames is shown beside hosted ones", () => exported("mixed.html", "report", saved("native"), saved("lua")), async page => {
    const rows = (await rowsOf(page, "functions")).join("\n");
    assert.match(rows, /inner work\.c/);
    assert.match(rows, /inner work\.lua/);
    assert.doesNotMatch(rows, /lua_pcallk/);
  });

  pageTest("names and the fragment stay text", example, async page => {
    assert.equal(await page.$eval("#search", input => input.value), "<img src=x>");
    await press(page, "Escape");
    const text = (await rowsOf(page, "functions")).join("\n");
    for (const name of ["a</script><script>alert(2)</script>", 'b;"quoted"\\&amp;', "c\\x1b[31m\\x0a\\xff日本"]) assert.ok(text.includes(name), name);
    await page.mouse.click(...(await pointOn(page, "#lanes", 30, 45)));
    assert.match(await textOf(page, "range"), /^Thread 2 \(<b>worker<\/b>;\): /);
    await press(page, "s");
    assert.match(await page.$eval("dialog[open]", dialog => dialog.innerText), /<img src=x onerror/);
    assert.equal((await page.$$("img, b")).length, 0);
  }, { hash: "#search=%3Cimg+src%3Dx%3E" });

  pageTest("at 400 pixels names are whole, legends stay, and a tap shows the tip", longNames, async page => {
    const [cut, legends, overflow] = await page.evaluate(() => [
      [...document.querySelectorAll("#functions td.wide")].filter(cell => cell.scrollWidth > cell.clientWidth || cell.clientWidth < 200).length,
      [...document.querySelectorAll(".legend span")].map(entry => entry.offsetWidth > 0 && entry.getBoundingClientRect().right <= 400),
      document.documentElement.scrollWidth > 400,
    ]);
    assert.deepEqual([cut, legends, overflow], [0, [true, true], false]);
    const name = "shop::Ledger::reconcile_all_accounts";
    await page.touchscreen.tap(...(await boxOf(page, name)));
    assert.equal(await tip(page), `${name}\n1.00 ms, 100.0%\n${WHOLE_NAME}\n/opt/a`);
    await page.touchscreen.tap(...(await pointOn(page, "h1", 5, 5)));
    assert.equal(await tip(page), null);
    await page.tap("#functions tbody tr");
    assert.ok((await tip(page)).includes(WHOLE_NAME));
  }, { width: 400 });

  pageTest("its parts have roles and names", example, async page => {
    assert.deepEqual(await unnamed(page), []);
    await page.focus("#functions table");
    await press(page, "ArrowDown", "i");
    const [active, selected, pressed] = await page.evaluate(() => [
      document.activeElement.getAttribute("aria-activedescendant"),
      [...document.querySelectorAll("[role=grid] [aria-selected=true]")].map(row => [row.id, row.sectionRowIndex]), byId("inverted").ariaPressed,
    ]);
    assert.deepEqual([selected, pressed], [[[active, 1]], "true"]);
  });

  pageTest("a screen reader is given the summary, the switches and the table", example, async page => {
    const heard = [], waiting = [await page.accessibility.snapshot({ interestingOnly: false })];
    for (let node; (node = waiting.pop()); waiting.push(...(node.children ?? []))) heard.push(`${node.role}: ${node.name}${node.pressed ? ", pressed" : ""}`);
    for (const expected of [/^searchbox: Search/, /^button: Library, pressed/, /^application: Flame graph/, /^grid: Functions/,
                            /^columnheader: Own/, /^gridcell: price shop.jl/, /^StaticText: price \(shop.jl:\d\) takes/])
      assert.ok(heard.some(line => expected.test(line)), `${expected} is not in ${heard}`);
  }, { only: "chromium" });

  pageTest("it follows a dark preference, and can be switched", example, async page => {
    const isDark = () => page.evaluate('getComputedStyle(document.body).backgroundColor === "rgb(20, 22, 27)"');
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    await page.waitForFunction("isDark()");
    assert.ok(await isDark());
    await press(page, "t");
    assert.ok(!(await isDark()));
    await page.emulateMediaFeatures([]);
  }, { only: "chromium" });
}
