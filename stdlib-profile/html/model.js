// From the embedded samples to what the views show. Nothing here recurses, since stacks may be very deep.
//
// data.functions  {name, file, kind}; activities, waits and allocated types are among them
// data.nodes      a tree of lines, three numbers for each node from 1 on: how far back its parent is,
//                 its function and its line. Node 0 is the root.
// data.lanes      {name, side, samples}: a thread, or a side of a comparison. A sample is four numbers:
//                 its innermost node, its cause, its weight in units of data.weightScale, and one more than
//                 the microseconds since the lane's last time stamp, or 0 if it has none.
// data.sources    [file, [[line number, text], ...]], with only the lines that the page can show

const functions = data.functions;
functions.forEach((func, index) => (func.index = index));
const ROOT = { name: "all", file: "", kind: "root", index: -1 };
const sources = new Map(data.sources.map(([file, lines]) => [file, new Map(lines)]));

const parentOf = node => node - data.nodes[3 * node - 3];
const functionAt = node => functions[data.nodes[3 * node - 2]];
const lineAt = node => data.nodes[3 * node - 1];

// A trace is the samples with one stack and one cause. `weights` has those that are chosen, for each side.
const traces = [];

function readLane(lane, tracesByKey) {
  const count = lane.samples.length / 4;
  const read = { name: lane.name, side: lane.side, count, traces: new Uint32Array(count) };
  for (const field of ["weights", "starts", "ends"]) read[field] = new Float64Array(count);
  for (let i = 0, clock = 0; i < count; i++) {
    const node = lane.samples[4 * i], cause = lane.samples[4 * i + 1], step = lane.samples[4 * i + 3];
    const key = node * functions.length + cause;
    if (!tracesByKey.has(key)) tracesByKey.set(key, traces.push({ node, cause: functions[cause], weights: [0, 0] }) - 1);
    read.traces[i] = tracesByKey.get(key);
    read.weights[i] = lane.samples[4 * i + 2] * data.weightScale;
    clock += step ? 1000 * (step - 1) : 0;
    read.ends[i] = step ? clock : NaN;
    read.starts[i] = Math.max(0, read.ends[i] - (data.unit === "time" ? read.weights[i] : 0));
  }
  return read;
}

const lanes = (tracesByKey => data.lanes.map(lane => readLane(lane, tracesByKey)))(new Map());
const timeSpan = lanes.reduce((span, lane) => lane.ends.reduce((most, end) => (end > most ? end : most), span), 0);

// A sample that is partly in the range counts in part.
function shareInRange(start, end, range) {
  if (!(end > start)) return end >= range.from && end <= range.to ? 1 : 0;
  return Math.max(0, Math.min(end, range.to) - Math.max(start, range.from)) / (end - start);
}

// Sets the traces' weights, and gives their sum. A null lane or range stands for all.
function chooseSamples(onlyLane, range) {
  let total = 0;
  for (const trace of traces) trace.weights[0] = trace.weights[1] = 0;
  for (const lane of onlyLane ? [onlyLane] : lanes)
    for (let i = 0; i < lane.count; i++) {
      const weight = lane.weights[i] * (range ? shareInRange(lane.starts[i], lane.ends[i], range) : 1);
      traces[lane.traces[i]].weights[lane.side] += weight;
      total += weight;
    }
  return total;
}

// Heaviest first.
function causesByWeight() {
  const weights = new Map();
  for (const lane of lanes)
    lane.traces.forEach((trace, i) => weights.set(traces[trace].cause, (weights.get(traces[trace].cause) ?? 0) + lane.weights[i]));
  return [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a));
}

const weightOf = trace => trace.weights[0] + trace.weights[1];
const isHosted = func => func.kind === "user" || func.kind === "library";

// The view for one trace. A stack with no other frames shows those that the view would hide.
function viewFor(trace, view) {
  let user = false, hosted = false;
  for (let node = trace.node; node && !user; node = parentOf(node)) {
    user = functionAt(node).kind === "user";
    hosted ||= isHosted(functionAt(node));
  }
  return user ? view : { ...view, library: true, c: view.c || !(hosted || trace.cause.kind === "activity") };
}

const isShown = (func, view) => (func.kind === "c" ? view.c : func.kind !== "library" || view.library);

// For each function, one more than its place in the path that is being folded.
const placesInPath = new Uint32Array(functions.length);

function foldRecursion(path) {
  let length = 0;
  for (const func of path) {
    const place = placesInPath[func.index];
    if (place && place <= length && path[place - 1] === func) {
      length = place;
    } else {
      path[length] = func;
      placesInPath[func.index] = ++length;
    }
  }
  path.length = length;
}

// The functions that a trace shows, outermost first, with its cause at the end.
function pathOf(trace, chosenView) {
  const view = viewFor(trace, chosenView);
  const path = [];
  for (let node = trace.node; node; node = parentOf(node))
    if (isShown(functionAt(node), view)) path.push(functionAt(node));
  path.reverse();
  if (view.fold) foldRecursion(path);
  // Time without a stack has the same note as its frame and as its cause.
  const saysMore = trace.cause.kind !== "running" && trace.cause !== functionAt(trace.node);
  if (saysMore && !(view.c && trace.cause.kind === "activity")) path.push(trace.cause);
  return path;
}

// The flame graph's tree. A box finds its children when they are first needed, so only what is drawn is built.
class Box {
  constructor(func, parent) {
    Object.assign(this, { func, parent, depth: parent ? parent.depth + 1 : 0, members: [], start: 0, weight: 0, after: 0 });
  }

  static root(view) {
    const root = new Box(ROOT, null);
    for (const trace of traces.filter(weightOf)) {
      const path = pathOf(trace, view);
      root.add({ trace, path: view.inverted ? path.reverse() : path });
    }
    return root;
  }

  add(member) {
    this.members.push(member);
    this.weight += weightOf(member.trace);
    this.after += member.trace.weights[1];
  }

  // Heaviest first.
  get children() {
    if (this.found) return this.found;
    const byFunction = new Map();
    for (const member of this.members) {
      const func = member.path[this.depth];
      if (func && !byFunction.has(func)) byFunction.set(func, new Box(func, this));
      byFunction.get(func)?.add(member);
    }
    this.found = [...byFunction.values()].sort((a, b) => b.weight - a.weight || a.func.index - b.func.index);
    this.found.reduce((start, child) => (child.start = start) + child.weight, this.start);
    return this.found;
  }

  get height() {
    return (this.rows ??= 1 + this.members.reduce((most, member) => Math.max(most, member.path.length), 0));
  }

  // The box under this root that has the same callers as `other`, or as many of them as it can.
  like(other) {
    const callers = [];
    for (; other.parent; other = other.parent) callers.push(other.func);
    let box = this;
    for (const func of callers.reverse()) box = box.children.find(child => child.func === func) ?? box;
    return box;
  }
}

// The innermost function of the user's own, as in the summary.
function chargedIn(trace) {
  let node = trace.node;
  while (node && functionAt(node).kind !== "user") node = parentOf(node);
  return node ? functionAt(node) : null;
}

// For each function that is shown: its weight alone, with what it calls outside the user's code, and in all.
function tallyFunctions(root, view) {
  const rows = functions.map(func => ({ func, self: 0, charged: 0, total: 0, last: null }));
  for (const { trace, path } of root.members) {
    const weight = weightOf(trace);
    const ownView = viewFor(trace, view);
    let node = trace.node;
    while (node && !isShown(functionAt(node), ownView)) node = parentOf(node);
    if (node) rows[functionAt(node).index].self += weight;
    if (node) rows[(chargedIn(trace) ?? functionAt(node)).index].charged += weight;
    for (const func of view.fold ? pathOf(trace, { ...view, fold: false }) : path) {
      if (rows[func.index].last !== trace) rows[func.index].total += weight;
      rows[func.index].last = trace;
    }
  }
  return rows.filter(row => row.total > 0);
}

// Each line of a function, with the weight of the stacks that pass through it. A comparison counts the later side.
function tallyLines(func) {
  const lines = new Map();
  for (const trace of traces) {
    const weight = trace.weights[isComparison ? 1 : 0];
    for (let node = weight ? trace.node : 0, innermost = true; node; node = parentOf(node)) {
      if (functionAt(node) === func) {
        if (!lines.has(lineAt(node))) lines.set(lineAt(node), { own: 0, total: 0, last: null });
        const tally = lines.get(lineAt(node));
        if (tally.last !== trace) tally.total += weight;
        if (innermost) tally.own += weight;
        tally.last = trace;
      }
      // A C function's own time is not that of the C functions that it calls.
      innermost &&= func.kind !== "c" && functionAt(node) !== func && functionAt(node).kind !== "user";
    }
  }
  return lines;
}
