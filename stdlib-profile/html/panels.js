// The table of functions, and the source of the selected one.

const MOST_ROWS = 200, CONTEXT_LINES = 6;

function tableRow(...cells) {
  const row = element("tr");
  row.append(...cells);
  return row;
}

function heatCell(text, share) {
  const cell = element("td", text, "heat");
  cell.style.setProperty("--share", 100 * share + "%");
  return cell;
}

function nameCell(tag, func) {
  const cell = element(tag, nameOf(func), "wide");
  cell.append(element("span", fileName(func.file), "faint"));
  cell.title = `${func.name}\n${func.file}`;
  return cell;
}

const blankIfZero = (weight, text) => (weight ? text : "");
const sizeOfChange = row => Math.abs(row.func.change.after - row.func.change.before);

// Each has a title, a hint, what it sorts by, and its cell.
const PROFILE_COLUMNS = [
  ["Own", "In the function's own lines, and in the library and C code that they call", row => row.charged,
   (row, whole) => heatCell(blankIfZero(row.charged, `${amount(row.charged)} ${percent(row.charged, whole).padStart(6, "\u2007")}`), row.charged / whole)],
  ["Self", "As the innermost frame that is shown", row => row.self,
   (row, whole) => element("td", blankIfZero(row.self, percent(row.self, whole)))],
  ["Total", "With all that it calls", row => row.total, (row, whole) => element("td", percent(row.total, whole))],
];

const COMPARISON_COLUMNS = [
  ["Change", "In the function's own lines, and in the library and C code that they call",
   row => sizeOfChange(row) * (row.func.change.verdict ? 2 ** 64 : 1),
   ({ func: { change } }) => element("td", `${difference(change.before, change.after)} ${verdictWord(change.verdict)}`.trim(),
                                     ["better", "", "worse"][change.verdict + 1])],
  ["Noise", "A smaller change is not marked", row => row.func.change.noise,
   row => element("td", "±" + amount(row.func.change.noise), "faint")],
  ["Before", "", row => row.func.change.before, row => element("td", amount(row.func.change.before))],
  ["After", "", row => row.func.change.after, row => element("td", amount(row.func.change.after))],
];

class FunctionTable {
  constructor(onSelect, onVisit) {
    Object.assign(this, { scroller: byId("functions"), onSelect, onVisit, listed: [], matches: null });
    this.columns = isComparison ? COMPARISON_COLUMNS : PROFILE_COLUMNS;
    this.headings = this.columns.map(column => this.heading(column));
    this.scroller.querySelector("thead").append(tableRow(...this.headings, element("th", "Function", "wide")));
    this.sortedBy = this.columns[0];
    this.scroller.addEventListener("keydown", event => this.press(event));
  }

  heading(column) {
    const heading = element("th"), button = heading.appendChild(element("button", column[0]));
    button.title = column[1];
    button.onclick = () => {
      this.sortedBy = column;
      this.draw();
    };
    return heading;
  }

  show(rows, whole) {
    this.rows = isComparison ? rows.filter(({ func: { change } }) => change.before || change.after) : rows;
    this.whole = whole;
  }

  press(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = this.listed[this.listed.findIndex(row => row.func === this.selected) + step];
    if (event.key === "Enter" && event.target === this.scroller) this.onVisit(this.selected);
    if (step) event.preventDefault();
    if (next) this.onSelect(next.func);
  }

  select(func) {
    this.selected = func;
    for (const row of this.listed) row.element.setAttribute("aria-selected", row.func === func);
    const chosen = this.listed.find(row => row.func === func)?.element, heading = this.headings[0].offsetHeight;
    if (chosen) reveal(this.scroller, chosen.offsetTop - heading, chosen.offsetHeight + heading);
  }

  draw() {
    const key = this.sortedBy[2], rows = this.rows.filter(row => !this.matches || this.matches.has(row.func));
    this.listed = rows.sort((a, b) => key(b) - key(a) || b.self - a.self || b.total - a.total).slice(0, MOST_ROWS);
    for (const row of this.listed) {
      row.element = tableRow(...this.columns.map(column => column[3](row, this.whole)), nameCell("td", row.func));
      row.element.onclick = () => this.onSelect(row.func);
      row.element.ondblclick = () => this.onVisit(row.func);
    }
    const body = this.scroller.querySelector("tbody"), left = rows.length - this.listed.length;
    body.replaceChildren(...this.listed.map(row => row.element));
    if (left) body.append(tableRow(...this.columns.map(() => element("td")), element("td", `${left} more; search finds them`, "wide faint")));
    this.headings.forEach((heading, i) => (heading.ariaSort = this.columns[i] === this.sortedBy ? "descending" : null));
    this.select(this.selected);
  }
}

// The sampled lines, each with some around it if there is text to show.
function linesToList(tallies, text) {
  const listed = new Set();
  for (const line of tallies.keys()) {
    listed.add(line);
    for (const step of [-1, 1])
      for (let near = line + step; text.has(line) && text.has(near) && Math.abs(near - line) <= CONTEXT_LINES; near += step)
        listed.add(near);
  }
  return [...listed].sort((a, b) => a - b);
}

function sourceRow(line, tally, text, most) {
  return tableRow(element("td", blankIfZero(tally.own, amount(tally.own))),
                  heatCell(blankIfZero(tally.total, amount(tally.total)), tally.total / most),
                  element("td", line || "?", "faint"),
                  element("td", text.get(line) ?? "", tally.total ? "wide" : "wide faint"));
}

function showSource(func) {
  const scroller = byId("source"), body = scroller.querySelector("tbody");
  const tallies = func && isFrame(func) ? tallyLines(func) : new Map(), text = sources.get(func?.file) ?? new Map();
  const most = [...tallies.values()].reduce((largest, tally) => Math.max(largest, tally.total), 0);
  const title = func ? nameCell("th", func) : element("th", "", "wide");
  if (tallies.size > 0 && text.size === 0) title.append(element("span", "(the page lacks its source)", "faint"));
  const titles = [isComparison ? "Own, after" : "Own", "Total", "Line"].map(name => element("th", name));
  scroller.querySelector("thead").replaceChildren(tableRow(...titles, title));
  body.replaceChildren();
  let previous = null, hottest = null;
  for (const line of linesToList(tallies, text)) {
    if (previous !== null && line > previous + 1 && text.size > 0)
      body.append(tableRow(element("td"), element("td"), element("td", "⋮", "faint")));
    const row = body.appendChild(sourceRow(line, tallies.get(line) ?? { own: 0, total: 0 }, text, most));
    if (tallies.get(line)?.total === most) hottest ??= row;
    previous = line;
  }
  scroller.scrollTop = hottest ? hottest.offsetTop - scroller.clientHeight / 2 : 0;
}
