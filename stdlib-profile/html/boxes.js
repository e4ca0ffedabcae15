// The flame graph's tree of boxes, made from the nodes that the switches leave.

const ROOT = { name: "all", file: "", kind: "root", index: -1 };

// The tree of calls without the frames that are hidden or folded. It keeps the numbers of the nodes.
class Arrangement {
  // `hidden` has the bits IS_LIBRARY and IS_C.
  constructor(hidden, fold) {
    const { count, parents, frames } = nodes;
    const places = new Int32Array(count), above = new Int32Array(count);
    const firstChild = new Int32Array(count), nextSibling = new Int32Array(count);
    const isFirstCall = COUNTS_FOR_FUNCTION << WITH_C_SHIFT;
    // A node's place is the node that it is drawn as: itself, its nearest shown caller, or an earlier call of its function.
    for (let node = 1; node < count; node++) {
      const caller = (above[node] = places[parents[node]]);
      if (frames[node] & hidden) {
        places[node] = caller;
        continue;
      }
      let earlier = fold && !(frames[node] & isFirstCall) ? caller : 0;
      while (earlier && functionIndexAt(earlier) !== functionIndexAt(node)) earlier = above[earlier];
      places[node] = earlier || node;
      if (earlier) continue;
      nextSibling[node] = firstChild[caller];
      firstChild[caller] = node;
    }
    Object.assign(this, { hidden, fold, places, above, firstChild, nextSibling, ends: traces.nodes.map(node => places[node]) });
  }

  // Whether the switches leave any node of a function. `switches` is as Samples.totals gives it.
  shows(switches) {
    return [0, IS_LIBRARY, IS_C].some(kind => switches & (1 << kind) && !(kind & this.hidden));
  }

  // The function of a trace's innermost frame that is shown, or else its note.
  innermost(trace) {
    const end = traces.nodes[trace], isCause = functionIndexAt(end) === traces.causes[trace];
    return functionIndexAt((isCause && this.places[nodes.parents[end]]) || this.ends[trace]);
  }

  // For each trace, its amount if a function on its path is among those that `isMatch` marks, and otherwise zero.
  matching(amounts, isMatch) {
    const { above, places } = this, hasMatch = new Uint8Array(nodes.count);
    for (let node = 1; node < nodes.count; node++)
      if (places[node] === node) hasMatch[node] = hasMatch[above[node]] | isMatch[functionIndexAt(node)];
    return amounts.map((weight, trace) => weight * hasMatch[this.ends[trace]]);
  }
}

// What the boxes of one graph share. A box has members. Each is a node, and a key to its amounts in what `table` gives.
class Graph {
  constructor(arrangement, samples, inverted) {
    Object.assign(this, { arrangement, samples, inverted, tables: new WeakMap() });
    // Without folding, a node that is shown has the same traces under it as before.
    if (!inverted && !arrangement.fold) this.tables.set(samples.weights, samples.through);
    this.weights = this.table(samples.weights);
    this.root = new Box(this, ROOT, null);
    this.root.weight = samples.total;
  }

  // From amounts for each trace to amounts for each key.
  table(amounts) {
    if (this.inverted) return amounts;
    if (!this.tables.has(amounts)) this.tables.set(amounts, sumThrough(this.arrangement.above, this.arrangement.ends, amounts));
    return this.tables.get(amounts);
  }

  // Calls `visit` with the node and the key of each member of a box's children.
  eachBelow(box, visit) {
    const { above, ends, firstChild, nextSibling } = this.arrangement;
    if (!this.inverted) {
      for (const member of box.parent ? box.nodes : [0])
        for (let node = firstChild[member]; node; node = nextSibling[node]) visit(node, node);
    } else if (box.parent) {
      for (let i = 0; i < box.nodes.length; i++) visit(above[box.nodes[i]], box.keys[i]);
    } else {
      for (let trace = 0; trace < traceCount; trace++) visit(ends[trace], trace);
    }
  }

  // An address is a box's node, and in an inverted graph also the node at which its path starts. Both keep their
  // meaning when the switches or the samples change.
  addressOf(box) {
    if (!box.parent) return "";
    return this.inverted ? `${box.nodes[0]}-${traces.nodes[box.keys[0]]}` : String(box.nodes[0]);
  }

  // The box with an address, or as near to it as this graph goes.
  boxAt(address) {
    const [node, start = node] = address.split("-").map(Number), { above, places } = this.arrangement, path = [];
    for (let next = places[start]; next && (!this.inverted || next >= node); next = above[next]) path.push(functionIndexAt(next));
    let box = this.root;
    for (const index of this.inverted ? path : path.reverse()) {
      const child = box.children.find(each => each.func.index === index);
      if (!child) break;
      box = child;
    }
    return box;
  }

  // The largest box of the functions that `isMatch` marks, or null.
  largest(isMatch) {
    const matching = this.arrangement.matching(this.samples.weights, isMatch), waiting = [this.root];
    let best = null;
    while (waiting.length > 0) {
      const box = waiting.pop();
      if (box.parent && box.sum(matching) <= (best?.weight ?? 0)) continue;
      if (isMatch[box.func.index]) best = box;
      else for (let i = box.children.length; i-- > 0; ) waiting.push(box.children[i]);
    }
    return best;
  }
}

// For each function, the child that it has in the box whose children are being found.
const childrenByFunction = new Array(functions.length).fill(null);

// A box finds its children when they are first needed, so only what is drawn is built.
class Box {
  constructor(graph, func, parent) {
    this.graph = graph;
    this.func = func;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.nodes = [];
    this.keys = graph.inverted ? [] : this.nodes;
    this.start = this.weight = 0;
    this.found = null;
  }

  // `amounts` has one for each trace.
  sum(amounts) {
    if (!this.parent) return amounts.reduce((sum, each) => sum + each, 0);
    const table = this.graph.table(amounts);
    return this.keys.reduce((sum, key) => sum + table[key], 0);
  }

  // Heaviest first.
  get children() {
    if (this.found) return this.found;
    const { graph } = this, { weights, inverted } = graph, found = (this.found = []);
    graph.eachBelow(this, (node, key) => {
      if (node === 0 || weights[key] === 0) return;
      const index = functionIndexAt(node);
      if (!childrenByFunction[index]) found.push((childrenByFunction[index] = new Box(graph, functions[index], this)));
      const child = childrenByFunction[index];
      child.nodes.push(node);
      if (inverted) child.keys.push(key);
      child.weight += weights[key];
    });
    for (const child of found) childrenByFunction[child.func.index] = null;
    found.sort((a, b) => b.weight - a.weight || a.func.rank - b.func.rank);
    found.reduce((start, child) => (child.start = start) + child.weight, this.start);
    return found;
  }

  isUnder(other) {
    let box = this;
    while (box.depth > other.depth) box = box.parent;
    return box === other;
  }
}

// In a comparison, for each trace that is charged to a function with this verdict, what it adds to the change.
function markedChanges(verdict) {
  const [before, after] = sides.map(side => side.weights);
  return after.map((weight, trace) => (chargedFunction(trace).change.verdict === verdict ? weight - before[trace] : 0));
}

const [markedRises, markedFalls] = isComparison ? [1, -1].map(markedChanges) : [];

// From -1 to 1. Only the functions whose change is beyond the noise tint a box, and only in their own direction.
function markedShare(box) {
  if (!box.parent) return (Math.abs(data.change.verdict) * (data.change.after - data.change.before)) / box.weight;
  return (Math.max(0, box.sum(markedRises)) + Math.min(0, box.sum(markedFalls))) / box.weight;
}
