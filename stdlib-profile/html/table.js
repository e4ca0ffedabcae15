// The table of functions.

const MOST_ROWS = 200;
const OWN_HINT = "In the function's own lines, and in the library and C code that they call";

function plainColumn(id, title, hint, textOf) {
  return { id, title, hint, key: row => row[id], cell: (row, whole) => element("td", blankIfZero(row[id], textOf(row[id], whole))) };
}

function ownCell({ own }, whole) {
  const cell = heatCell("", own / whole);
  if (own) cell.append(element("span", amount(own) + " ", "optional"), percent(own, whole).padStart(6, "\u2007"));
  return cell;
}

// `key` is what a column sorts by. A narrow screen leaves out those that are optional.
const PROFILE_COLUMNS = [
  { id: "own", title: "Own", hint: OWN_HINT + ", as the summary ranks it", key: row => row.own, cell: ownCell },
  hasObjects && plainColumn("objects", "Objects", "How many allocations that is", many),
  hasAside && { ...plainColumn("aside", "Aside", "Its idle waits, compiling and loading, which are not ranked", percent), isOptional: true },
  { ...plainColumn("self", "Self", "As the innermost frame that is shown", percent), isOptional: true },
  plainColumn("total", "Total", "With all that it calls", percent),
].filter(Boolean);

function changeCell({ func: { change: { before, after, verdict } } }) {
  const cell = element("td", blankIfZero(before + after, `${difference(before, after)} ${ratio(before, after)}`), ["better", "", "worse"][verdict + 1]);
  if (verdict) cell.append(element("span", " " + verdictWord(verdict), "optional"));
  return cell;
}

function changeColumn(id, title, hint, prefix = "") {
  const cell = ({ own, func }) => element("td", blankIfZero(own, prefix + amount(func.change[id])));
  return { id, title, hint, key: ({ own, func }) => own && func.change[id], cell, isOptional: true };
}

const COMPARISON_COLUMNS = [
  { id: "change", title: "Change", hint: OWN_HINT, cell: changeCell,
    key: ({ func: { change } }) => Math.abs(change.after - change.before) * (change.verdict ? 2 ** 64 : 1) },
  changeColumn("noise", "Noise", "A smaller change is not marked", "±"),
  changeColumn("before", "Before", OWN_HINT),
  changeColumn("after", "After", OWN_HINT),
];

const COLUMNS = isComparison ? COMPARISON_COLUMNS : PROFILE_COLUMNS;

const inOrderOf = ({ key }) => (a, b) => key(b) - key(a) || b.own - a.own || (a.own ? 0 : b.total - a.total) || a.func.rank - b.func.rank;

// A row for each function that is shown or is charged, in the order of the text report.
function functionRows(samples, arrangement) {
  const { own, aside, objects } = samples.byFunction, { ofFunctions, switches } = samples.totals(!(arrangement.hidden & IS_C));
  const ofTypes = objects && sumBy(functions.length, samples.objects, trace => traces.causes[trace]);
  const self = sumBy(functions.length, samples.weights, trace => arrangement.innermost(trace));
  return functions
    .filter(({ index }) => own[index] || aside[index] || arrangement.shows(switches[index]))
    .map(({ index }) => ({ func: functions[index], own: own[index], aside: aside[index], objects: objects?.[index] || ofTypes?.[index],
                           self: self[index], total: ofFunctions[index] }))
    .sort(inOrderOf(COLUMNS[0]));
}

function rowTip(row, whole) {
  const { change } = row.func;
  if (change) return functionTip(row.func, `Own: ${changeText(change.before, change.after)}`, `Noise: ±${amount(change.noise)}`);
  const figures = ["Own", "Aside", "Self", "Total"].map(title => [title, row[title.toLowerCase()]]).filter(([, weight]) => weight);
  return functionTip(row.func, figures.map(([title, weight]) => `${title} ${amount(weight)} (${percent(weight, whole)})`).join(", "));
}

class FunctionTable {
  // `go` changes the view, as Address.go does. `visit` goes to a function in the flame graph.
  constructor(go, visit) {
    Object.assign(this, { scroller: byId("functions"), go, visit, listed: [], fill: remembered(this.fill.bind(this)) });
    this.grid = this.scroller.querySelector("table");
    this.headings = COLUMNS.map(column => this.heading(column));
    this.grid.tHead.append(tableRow(...this.headings, element("th", "Function", "wide")));
    this.grid.addEventListener("keydown", event => this.press(event));
    offerElementTips(this.grid);
  }

  heading(column) {
    const heading = element("th", "", column.isOptional ? "optional" : ""), button = heading.appendChild(element("button", column.title));
    heading.tip = [column.title, column.hint];
    button.setAttribute("aria-description", column.hint);
    button.onclick = () => this.go({ sort: column });
    return heading;
  }

  press(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = this.listed[this.listed.findIndex(row => row.func === this.selected) + step];
    if (event.key === "Enter" && event.target === this.grid && this.selected) this.visit(this.selected);
    if (step) event.preventDefault();
    if (next) this.go({ function: next.func.index }, "rows");
  }

  elementFor(row, whole) {
    const cells = COLUMNS.map(column => column.cell(row, whole));
    cells.forEach((cell, i) => COLUMNS[i].isOptional && cell.classList.add("optional"));
    return Object.assign(tableRow(...cells, Object.assign(nameCell("td", row.func), { tip: null })), {
      id: `function-${row.func.index}`, tip: rowTip(row, whole),
      onclick: () => this.go({ function: row.func.index }), ondblclick: () => this.visit(row.func),
    });
  }

  fill(rows, whole, sortedBy, isMatch) {
    const matching = rows.filter(row => !isMatch || isMatch[row.func.index]).sort(inOrderOf(sortedBy));
    this.listed = matching.slice(0, MOST_ROWS).map(row => ({ func: row.func, element: this.elementFor(row, whole) }));
    const body = this.grid.tBodies[0], left = matching.length - this.listed.length;
    body.replaceChildren(...this.listed.map(row => row.element));
    if (left) body.append(tableRow(Object.assign(element("td", `${left} more; search finds them`, "note"), { colSpan: COLUMNS.length + 1 })));
    this.headings.forEach((heading, i) => (heading.ariaSort = COLUMNS[i] === sortedBy ? "descending" : null));
    this.scroller.scrollTop = 0;
  }

  show(rows, whole, sortedBy, isMatch, selected) {
    const isNewOrder = sortedBy !== this.sortedBy && selected === this.selected;
    Object.assign(this, { selected, sortedBy });
    this.fill(rows, whole, sortedBy, isMatch);
    for (const row of this.listed) row.element.ariaSelected = row.func === selected;
    const chosen = this.listed.find(row => row.func === selected)?.element, heading = this.headings[0].offsetHeight;
    if (chosen) this.grid.setAttribute("aria-activedescendant", chosen.id);
    else this.grid.removeAttribute("aria-activedescendant");
    if (chosen && !isNewOrder) reveal(this.scroller, chosen.offsetTop - heading, chosen.offsetHeight + heading);
  }
}
