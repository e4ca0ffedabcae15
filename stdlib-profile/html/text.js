// Amounts as text, colours, and the few helpers for elements, canvases and tips.
// Names and source reach the page only through textContent and fillText.

const data = JSON.parse(document.getElementById("data").textContent);
const isComparison = "change" in data;

const byId = id => document.getElementById(id);

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// As printf, which rounds an exact half to the even digit where toFixed rounds it up.
function fixed(value, decimals) {
  const isHalf = (value * 2 ** (decimals + 1)) % 2 === 1, scale = 10 ** decimals;
  return (isHalf ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(decimals);
}

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= step;
  return fixed(value, unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) + units[unit];
}

const many = count => scaled(count, 1000, ["", " k", " M", " G"]);
const duration = nanoseconds => scaled(nanoseconds, 1000, [" ns", " µs", " ms", " s"]);

function amount(weight) {
  if (weight === 0) return "0";
  if (data.unit === "time") return duration(weight);
  if (data.unit === "bytes") return scaled(weight, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
  return String(Math.round(weight / data.one));
}

const percent = (part, whole) => fixed(whole ? 100 * (part / whole) : 0, 1) + "%";
const sign = (before, after) => (after > before ? "+" : after < before ? "−" : "");
const difference = (before, after) => sign(before, after) + amount(Math.abs(after - before));

function ratio(before, after) {
  if (before === 0 || after === 0) return before === after ? "0%" : before === 0 ? "new" : "gone";
  return after >= 3 * before ? fixed(after / before, 1) + "x" : sign(before, after) + fixed((100 * Math.abs(after - before)) / before, 0) + "%";
}

const changeText = (before, after) => `${amount(before)} → ${amount(after)} (${difference(before, after)}, ${ratio(before, after)})`;
const abridged = (text, most) => (text.length > most ? text.slice(0, most - 1) + "…" : text);
const isFrame = func => ["user", "library", "c", "gap"].includes(func.kind);
const withoutBrackets = note => note.name.slice(1, -1);

function verdictWord(verdict) {
  const words = data.unit === "time" ? ["faster", "", "slower"] : ["less", "", "more"];
  return words[verdict + 1];
}

const isDark = () => document.documentElement.classList.contains("dark");
const themeColor = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name);

// Hue and saturation.
const CAUSE_COLORS = new Map(Object.entries({
  "own code": [26, 95], compiling: [275, 55], collecting: [352, 72], allocating: [325, 60], dispatch: [52, 85],
  sleep: [205, 60], "lock wait": [245, 62], "channel wait": [175, 45], "task wait": [215, 12],
  "I/O wait": [140, 42], "foreign wait": [95, 38], "collector pause": [352, 28], "CPU wait": [35, 22],
  "compiler wait": [285, 24], spinning: [175, 75], kernel: [70, 55], loading: [298, 40], "condition wait": [190, 24],
  "child wait": [110, 14], "idle spinning": [160, 30], "no stack": [0, 0], "stack cut short": [0, 0],
}));

function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length && i < 200; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193) >>> 0;
  return (hash % 997) / 997;
}

function shade(hue, saturation, lightness) {
  return isDark() ? `hsl(${hue} ${saturation * 0.7}% ${110 - lightness}%)` : `hsl(${hue} ${saturation}% ${lightness}%)`;
}

function colorOf(func) {
  const spread = hashOf(func.name);
  if (func.kind === "user") return shade(16 + 26 * spread, 92, 72 + 5 * spread);
  if (func.kind === "library") return shade(212 + 10 * spread, 42, 78 + 5 * spread);
  if (func.kind === "c") return shade(140 + 25 * spread, 24, 76 + 5 * spread);
  if (func.kind === "root" || func.kind === "gap") return shade(220, 12, 84);
  return shade(...(CAUSE_COLORS.get(withoutBrackets(func)) ?? [150 + ((func.rank * 83) % 210), 45]), 69);
}

// From -1 for what is gone to 1 for what is new.
function changeColor(share) {
  const strength = Math.min(1, 2 * Math.abs(share));
  return strength > 0.02 ? shade(share > 0 ? 4 : 213, 25 + 63 * strength, 84 - 15 * strength) : shade(220, 8, 85);
}

function showLegend(id, entries) {
  byId(id).replaceChildren(...entries.map(([text, color]) => {
    const entry = element("span", text), swatch = element("i");
    swatch.style.background = color;
    entry.prepend(swatch);
    return entry;
  }));
}

// Sizes a canvas in CSS pixels, and gives its cleared context.
function freshContext(canvas, width, height) {
  const density = window.devicePixelRatio;
  Object.assign(canvas, { width: Math.round(width * density), height: Math.round(height * density) });
  Object.assign(canvas.style, { width: width + "px", height: height + "px" });
  const context = canvas.getContext("2d");
  context.scale(density, density);
  return Object.assign(context, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
}

// A scroller's canvas covers only what is in view, so that content may be of any height.
function viewOf(scroller, contentHeight) {
  const extent = scroller.firstElementChild;
  extent.style.height = contentHeight + "px";
  const width = extent.clientWidth, height = Math.min(contentHeight, scroller.clientHeight);
  return { width, height, top: scroller.scrollTop, context: freshContext(extent.firstElementChild, width, height) };
}

function pointIn(scroller, event) {
  const box = scroller.firstElementChild.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

function reveal(scroller, top, height) {
  scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + height - scroller.clientHeight);
}

function fitted(context, text, width) {
  let shown = text.slice(0, Math.ceil(width / 3));
  if (shown === text && context.measureText(text).width <= width) return text;
  shown = shown.slice(0, Math.floor((shown.length * width) / context.measureText(shown).width));
  while (shown && context.measureText(shown + "…").width > width) shown = shown.slice(0, -1);
  return shown.length > 1 ? shown + "…" : "";
}

const LONGEST_TIP_LINE = 2000;

function showTip(event, lines) {
  const tip = byId("tip");
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.filter(Boolean).map(line => element("div", abridged(line, LONGEST_TIP_LINE))));
  const x = Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8));
  const below = event.clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.transform = `translate(${x}px, ${below ? event.clientY + 18 : Math.max(0, event.clientY - tip.offsetHeight - 8)}px)`;
}

const hideTip = () => showTip(null, null);

// `describe` gives the tip's lines for a pointer's event, or null. A finger cannot hover, so a tap shows the tip.
function offerTips(target, describe) {
  target.addEventListener("pointermove", event => event.pointerType !== "touch" && showTip(event, event.buttons ? null : describe(event)));
  target.addEventListener("pointerleave", event => event.pointerType !== "touch" && hideTip());
  target.addEventListener("pointerup", event => event.pointerType === "touch" && showTip(event, describe(event)));
}

// The same for the elements within `target` that have a property `tip`.
function offerElementTips(target) {
  offerTips(target, event => event.composedPath().find(each => each.tip)?.tip ?? null);
}

const functionTip = (func, ...figures) => [func.name, ...figures, func.wholeName, func.file];

// Gives a function that calls `make` only when its arguments differ from those of the last call.
function remembered(make) {
  let last = null, result;
  return (...inputs) => {
    if (!last || inputs.some((input, i) => input !== last[i])) [last, result] = [inputs, make(...inputs)];
    return result;
  };
}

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
  const cell = element(tag, func.name, "wide");
  cell.append(" ", element("span", func.shortFile, "faint"));
  return Object.assign(cell, { tip: functionTip(func) });
}

const blankIfZero = (weight, text = amount(weight)) => (weight ? text : "");
const hasModifier = event => event.ctrlKey || event.metaKey || event.altKey;
