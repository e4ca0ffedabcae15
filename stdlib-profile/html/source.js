// The panel of lines: those of the selected function, or those that are responsible for the selected cause.

// As in excerpts.c.
const CONTEXT_LINES = 6;
const MOST_HOLDERS = 3;

const EXPLANATIONS = {
  unseen: "No stack was seen for this time, so no line is charged with it.",
  cut: "These stacks did not reach their root. Their inner frames are known, and are charged as usual.",
};

const HAS_CHANGED = "The file has changed. These lines of its earlier text could not be followed:";
const BY_NUMBER = "A file has changed, and its lines are matched by their numbers. To follow lines that moved, save the earlier run with --source.";
const LACKS_SOURCE = "The page lacks its source." + (isComparison ? " Lines are matched by their numbers, which an edit may have changed." : "");

const functionOfLine = line => functions[lines.functions[line]];
const textOfLine = line => (lines.areEarlier[line] ? undefined : sources.get(functionOfLine(line).file)?.get(lines.numbers[line]));
const placeOfLine = line => functionOfLine(line).shortFile + (lines.numbers[line] ? `:${lines.numbers[line]}` : "");
const linesWhere = isWanted => [...lines.numbers.keys()].filter(isWanted);

function noteRow(text) {
  return tableRow(Object.assign(element("td", text, "note"), { colSpan: 9 }));
}

// A column has a title, a hint, and an amount for each line. That which has `isHeat` shows each line's share.
function comparisonColumns([before, after], hint) {
  return [
    { title: "Before", hint, amounts: before, isHeat: true },
    { title: "After", hint, amounts: after, isHeat: true },
    { title: "Change", hint, textOf: line => (lines.areEarlier[line] ? "" : ratio(before[line], after[line])), isOptional: true },
  ];
}

const objectsColumn = amounts => amounts && { title: "Objects", hint: "How many allocations that is", textOf: line => blankIfZero(amounts[line], many(amounts[line])) };

function columnsOfFunction(samples, withC, func) {
  if (isComparison) return comparisonColumns(sides.map(side => side.totals(withC).ofLines), "The line with all that it calls");
  const { own, aside, objects } = samples.byLine;
  return [
    { title: "Own", hint: "In the line itself, and in the library and C code that it calls", amounts: own },
    objectsColumn(objects),
    samples.byFunction.aside[func.index] > 0 && { title: "Aside", hint: "Its idle waits, compiling and loading", amounts: aside, isOptional: true },
    { title: "Total", hint: "With all that it calls", amounts: samples.totals(withC).ofLines, isHeat: true },
  ].filter(Boolean);
}

function columnsOfCause(samples, cause) {
  const byLine = amounts => amounts && sumBy(lines.numbers.length, amounts.map((each, trace) => (traces.causes[trace] === cause.index ? each : 0)), trace => traces.lines[trace]);
  const hint = "What is charged to the line";
  if (isComparison) return comparisonColumns(sides.map(side => byLine(side.weights)), hint);
  return [{ title: "Amount", hint, amounts: byLine(samples.weights), isHeat: true }, objectsColumn(byLine(samples.objects))].filter(Boolean);
}

class SourcePanel {
  // `go` changes the view, as Address.go does.
  constructor(go) {
    Object.assign(this, { scroller: byId("source"), go, show: remembered(this.show.bind(this)) });
    this.table = this.scroller.querySelector("table");
    offerElementTips(this.table);
  }

  heatOf(line) {
    return this.columns.reduce((most, column) => (column.isHeat ? Math.max(most, column.amounts[line]) : most), 0);
  }

  // A line that is null has no samples.
  figures(line) {
    return this.columns.map(({ amounts, textOf, isHeat, isOptional }) => {
      const text = line === null ? "" : textOf?.(line) ?? blankIfZero(amounts[line]);
      const cell = isHeat && text ? heatCell(text, amounts[line] / this.most) : element("td", text);
      cell.classList.toggle("optional", Boolean(isOptional));
      return cell;
    });
  }

  linkTo(line, text) {
    const func = functionOfLine(line), button = element("button", text, "link");
    button.onclick = () => {
      this.go({ function: func.index });
      this.scroller.focus();
    };
    return Object.assign(button, { tip: functionTip(func) });
  }

  // The sampled lines, each with some around it if there is text to show.
  rowsOfFunction(sampled, text) {
    const listed = new Map(sampled.map(line => [lines.numbers[line], line])), rows = [];
    for (const number of sampled.map(line => lines.numbers[line]))
      for (const step of [-1, 1])
        for (let near = number + step; text.has(number) && text.has(near) && Math.abs(near - number) <= CONTEXT_LINES; near += step)
          listed.set(near, listed.get(near) ?? null);
    let previous = null;
    for (const [number, line] of [...listed].sort(([a], [b]) => a - b)) {
      if (previous !== null && number > previous + 1 && text.size > 0) rows.push(tableRow(...this.figures(null), element("td", "⋮", "faint"), element("td")));
      const row = tableRow(...this.figures(line), element("td", number || "?", "faint"), element("td", text.get(number) ?? "", line === null ? "wide faint" : "wide"));
      rows.push(Object.assign(row, { isHottest: line !== null && this.heatOf(line) === this.most }));
      previous = number;
    }
    return rows;
  }

  rowsOfCause(sampled) {
    return sampled.sort((a, b) => this.heatOf(b) - this.heatOf(a)).slice(0, MOST_ROWS).map(line => {
      const place = element("td", "", "place"), { name } = functionOfLine(line);
      place.append(this.linkTo(line, (placeOfLine(line) || name) + (lines.areEarlier[line] ? " (before)" : "")));
      return tableRow(...this.figures(line), place, element("td", textOfLine(line)?.trim() ?? name, "wide"));
    });
  }

  rowsFor(func, sampled) {
    if (Object.hasOwn(EXPLANATIONS, func.kind)) return [noteRow(EXPLANATIONS[func.kind])];
    if (sampled.length === 0) return [noteRow("It has no samples among those that are chosen.")];
    if (!isFrame(func)) return this.rowsOfCause(sampled);
    const text = sources.get(func.file) ?? new Map(), earlier = sampled.filter(line => lines.areEarlier[line]);
    const hasNumbers = sampled.some(line => lines.numbers[line]);
    return [
      ...this.rowsOfFunction(sampled.filter(line => !lines.areEarlier[line]), text),
      ...(earlier.length > 0 ? [noteRow(HAS_CHANGED), ...this.rowsOfFunction(earlier, new Map())] : []),
      ...(text.size > 0 && data.matchesByNumber ? [noteRow(BY_NUMBER)] : []),
      ...(text.size > 0 ? [] : [noteRow(hasNumbers ? LACKS_SOURCE : "The profile has no lines for it.")]),
    ];
  }

  // These figures are of the whole profile, whatever samples are chosen.
  showHolders(func) {
    const holders = data.holders.filter(holder => func?.index === data.lockWait || holder.waiter === func?.index);
    byId("holders").hidden = holders.length === 0;
    byId("holders").replaceChildren(...holders.slice(0, MOST_HOLDERS).map(({ waiter, line, cause, weight }) => {
      const item = element("li", `${amount(weight)} of lock wait in ${functions[waiter].name}. Meanwhile the holder: `);
      item.append(`${withoutBrackets(functions[cause])} in `);
      item.append(this.linkTo(line, `${functionOfLine(line).name} ${placeOfLine(line) && `(${placeOfLine(line)})`}`));
      return item;
    }));
  }

  show(func, samples, withC) {
    this.showHolders(func);
    const body = this.table.tBodies[0];
    for (const part of [this.table.tHead, body]) part.replaceChildren();
    if (!func) return;
    this.columns = isFrame(func) ? columnsOfFunction(samples, withC, func) : columnsOfCause(samples, func);
    const sampled = linesWhere(line => (!isFrame(func) || lines.functions[line] === func.index) && this.heatOf(line) > 0);
    this.most = sampled.reduce((most, line) => Math.max(most, this.heatOf(line)), 0);
    const titles = this.columns.map(({ title, hint, isOptional }) => Object.assign(element("th", title, isOptional ? "optional" : ""), { tip: [title, hint] }));
    this.table.tHead.append(tableRow(...titles, element("th", "Line", isFrame(func) ? "" : "place"), nameCell("th", func)));
    const rows = this.rowsFor(func, sampled), hottest = rows.find(row => row.isHottest);
    for (const row of rows) body.append(row);
    this.scroller.scrollTo(0, hottest ? hottest.offsetTop - this.scroller.clientHeight / 2 : 0);
  }
}
