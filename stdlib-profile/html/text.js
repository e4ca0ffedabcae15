// Amounts as text, colours, and the few helpers for elements and canvases.
// Names and source reach the page only through textContent and fillText.

const data = JSON.parse(document.getElementById("data").textContent);
const isComparison = "change" in data;

const byId = id => document.getElementById(id);

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= step;
  return value.toFixed(unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) + units[unit];
}

const duration = nanoseconds => scaled(nanoseconds, 1000, [" ns", " µs", " ms", " s"]);

function amount(weight) {
  if (weight === 0) return "0";
  if (data.unit === "time") return duration(weight);
  if (data.unit === "bytes") return scaled(weight, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
  return scaled(weight / data.one, 1000, ["", " k", " M", " G"]);
}

const percent = (part, whole) => (whole ? (100 * part) / whole : 0).toFixed(1) + "%";
const difference = (before, after) => (after > before ? "+" : after < before ? "−" : "") + amount(Math.abs(after - before));
const fileName = path => path.slice(path.lastIndexOf("/") + 1);
const isFrame = func => ["user", "library", "c", "gap"].includes(func.kind);
const nameOf = func => (isFrame(func) || func.kind === "root" ? func.name : `[${func.name}]`);

function verdictWord(verdict) {
  const words = data.unit === "time" ? ["faster", "", "slower"] : ["less", "", "more"];
  return words[verdict + 1];
}

const isDark = () => document.documentElement.classList.contains("dark");
const themeColor = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name);

// Hue and saturation.
const CAUSE_COLORS = {
  "own code": [26, 95], compiling: [275, 55], collecting: [352, 72], allocating: [325, 60], dispatch: [52, 85],
  sleep: [205, 60], "lock wait": [245, 62], "channel wait": [175, 45], "task wait": [215, 12],
  "I/O wait": [140, 42], "foreign wait": [95, 38], "collector pause": [352, 28], "CPU wait": [35, 22],
  "compiler wait": [285, 24], spinning: [175, 75],
};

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
  if (func.kind === "root") return shade(220, 12, 84);
  return shade(...(CAUSE_COLORS[func.name] ?? [170 + 170 * spread, 45]), 69);
}

// From -1 for what is gone to 1 for what is new. Small changes, which are mostly noise, stay grey.
function changeColor(share) {
  const strength = Math.min(1, Math.max(0, Math.abs(share) - 0.07) * 2);
  return strength ? shade(share > 0 ? 4 : 213, 25 + 63 * strength, 84 - 15 * strength) : shade(220, 8, 85);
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
  const ratio = window.devicePixelRatio;
  Object.assign(canvas, { width: Math.round(width * ratio), height: Math.round(height * ratio) });
  Object.assign(canvas.style, { width: width + "px", height: height + "px" });
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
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

function showTip(event, lines) {
  const tip = byId("tip");
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.filter(Boolean).map(line => element("div", line.slice(0, 600))));
  const x = Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8));
  const below = event.clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.transform = `translate(${x}px, ${below ? event.clientY + 18 : event.clientY - tip.offsetHeight - 8}px)`;
}
