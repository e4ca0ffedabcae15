// Joins the views: the switches, the search, the keys, and what is redrawn when.

const view = { inverted: false, fold: Boolean(data.fold), library: true, c: Boolean(data.showC) };
const timeline = new Timeline(() => rebuild(true));
const flame = new Flame(select);
const table = new FunctionTable(select, func => flame.visit(func));

function select(func) {
  flame.selected = func;
  flame.draw();
  table.select(func);
  showSource(func);
}

function search() {
  const wanted = byId("search").value.toLowerCase();
  const isMatch = func => nameOf(func).toLowerCase().includes(wanted) || fileName(func.file).toLowerCase().includes(wanted);
  const matches = (flame.matches = table.matches = wanted ? new Set(functions.filter(isMatch)) : null);
  const members = matches ? flame.root.members.filter(member => member.path.some(func => matches.has(func))) : [];
  const weight = members.reduce((sum, member) => sum + weightOf(member.trace), 0);
  byId("matches").textContent = !matches ? "" : weight ? `${percent(weight, flame.root.weight)} matches` : "no match";
  table.draw();
  flame.draw();
}

function showTotals(total) {
  const { before, after, verdict } = data.change ?? {};
  byId("totals").textContent = !isComparison ? `${amount(total)} of ${data.measure}`
    : `${amount(before)} → ${amount(after)} of ${data.measure}: ${difference(before, after)}, ${verdictWord(verdict) || "within the noise"}`;
}

function rebuild(keepPlace) {
  const total = chooseSamples(timeline.lane, timeline.range);
  flame.show(Box.root(view), keepPlace);
  table.show(tallyFunctions(flame.root, view), total);
  for (const name in view) byId(name).setAttribute("aria-pressed", view[name]);
  showTotals(total);
  redraw();
  search();
  select(table.rows.some(row => row.func === table.selected) ? table.selected : table.listed[0]?.func);
}

function redraw() {
  const kinds = [["user", "your code"], ["library", "library"], ["c", "C"]]
    .filter(([kind]) => isShown({ kind }, view) && functions.some(func => func.kind === kind));
  showLegend("kinds", isComparison ? [[verdictWord(1), changeColor(1)], [verdictWord(-1), changeColor(-1)]]
                                   : kinds.map(([kind, text]) => [text, colorOf({ kind, name: "" })]));
  timeline.draw();
  flame.draw();
}

function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  if (flame.root) redraw();
}

function undo() {
  if (byId("search").value) {
    byId("search").value = "";
    search();
  } else if (flame.zoom !== flame.root) {
    flame.zoomTo(flame.root);
  } else {
    timeline.choose(null, null);
  }
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open) return;
  const typing = event.target === byId("search");
  if (typing && event.key !== "Enter" && event.key !== "Escape") return;
  if (typing) flame.scroller.focus();
  const button = [...byId("controls").children].find(each => each.dataset.key === event.key.toLowerCase());
  if (event.key === "Escape") undo();
  else if (typing) flame.visit(table.listed[0]?.func);
  else if (event.key === "/") byId("search").focus();
  else if (button && !button.hidden) button.click();
  else return;
  event.preventDefault();
}

function start() {
  document.title = `${data.title} – Lapse`;
  byId("title").textContent = data.title;
  byId("footer").textContent =
    (isComparison ? "A frame's width is its amount before and after together, so what is gone can still be seen. " : "") + data.footer;
  for (const kind of ["library", "c"]) byId(kind).hidden = !functions.some(func => func.kind === kind);
  view.c ||= !functions.some(func => func.kind === "user" || func.kind === "library");
  for (const name in view)
    byId(name).onclick = () => {
      view[name] = !view[name];
      rebuild(name !== "inverted");
    };
  byId("theme").onclick = () => setDark(!isDark());
  byId("help").onclick = () => byId("keys").showModal();
  byId("keys").onclick = () => byId("keys").close();
  byId("search").oninput = search;
  addEventListener("keydown", press);
  addEventListener("resize", redraw);
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.onchange = () => setDark(preference.matches);
  setDark(preference.matches);
  rebuild(false);
  flame.scroller.focus({ focusVisible: false });
  performance.mark("drawn");
}

start();
