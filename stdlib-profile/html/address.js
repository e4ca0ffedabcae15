// The view, and its place in the fragment of the page's URL. A link may come from anyone, so each field is checked,
// and one that is not valid keeps its usual value.

const MOST_TRACKS_IN_ORDER_OF_START = 10, LONGEST_SEARCH = 500;
// Browsers limit how often the history may change, and a key that is held repeats faster.
const REPLACEMENT_DELAY_MS = 350;

const wholeBelow = (text, limit) => (/^\d{1,16}$/.test(text) && Number(text) < limit ? Number(text) : undefined);

const switchField = usual => ({ usual, write: Number, read: text => (/^[01]$/.test(text) ? text === "1" : undefined) });
const boxField = {
  usual: "", write: String,
  read: text => (/^\d+(-\d+)?$/.test(text) && text.split("-").every(node => wholeBelow(node, nodes.count)) ? text : undefined),
};

function readRange(text) {
  const [from, to] = text.split("-").map(time => wholeBelow(time, timeSpan + 1));
  return from < to ? { from, to } : undefined;
}

// `read` gives undefined for text that is not valid.
const FIELDS = Object.entries({
  inverted: switchField(false),
  fold: switchField(Boolean(data.fold)),
  library: switchField(true),
  c: switchField(Boolean(data.showC)),
  busiest: switchField(tracksById.size > MOST_TRACKS_IN_ORDER_OF_START),
  track: { usual: null, write: track => track.id, read: text => tracksById.get(text) },
  range: { usual: null, write: range => `${range.from}-${range.to}`, read: readRange },
  zoom: boxField,
  cursor: boxField,
  function: { usual: null, write: String, read: text => wholeBelow(text, functions.length) },
  sort: { usual: COLUMNS[0], write: column => column.id, read: text => COLUMNS.find(column => column.id === text) },
  search: { usual: "", write: String, read: text => text.slice(0, LONGEST_SEARCH) },
});

function viewIn(fragment) {
  const given = new URLSearchParams(fragment.slice(1));
  return Object.fromEntries(FIELDS.map(([name, { usual, read }]) => [name, (given.has(name) ? read(given.get(name)) : null) ?? usual]));
}

function fragmentOf(view) {
  const unusual = FIELDS.filter(([name, { usual }]) => view[name] !== usual);
  return "#" + new URLSearchParams(unusual.map(([name, { write }]) => [name, write(view[name])]));
}

class Address {
  constructor(onChange) {
    Object.assign(this, { onChange, view: viewIn(location.hash), lastStep: null, timer: null });
    addEventListener("popstate", () => {
      clearTimeout(this.timer);
      Object.assign(this, { view: viewIn(location.hash), lastStep: null, timer: null });
      onChange();
    });
  }

  // Changes some fields of the view. Changes that follow each other with the same `step` are one for Back.
  go(changes, step = null) {
    const view = { ...this.view, ...changes };
    if (fragmentOf(view) === fragmentOf(this.view)) return;
    if (step && step === this.lastStep) {
      this.timer ??= setTimeout(() => this.catchUp(), REPLACEMENT_DELAY_MS);
    } else {
      this.catchUp();
      history.pushState(null, "", fragmentOf(view));
    }
    Object.assign(this, { view, lastStep: step });
    this.onChange();
  }

  catchUp() {
    if (this.timer !== null) history.replaceState(null, "", fragmentOf(this.view));
    clearTimeout(this.timer);
    this.timer = null;
  }
}
