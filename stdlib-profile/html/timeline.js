// A lane for each thread, coloured by what it did, on which a range and a thread can be chosen.

const LANE = lanes.length > 3 ? 18 : 30, COLUMN = 3, AXIS = 18, KEY_STEPS = 20;

class Timeline {
  constructor(onChange) {
    Object.assign(this, { scroller: byId("lanes"), onChange, range: null, lane: null, dragFrom: null });
    this.causes = causesByWeight();
    this.columns = new Map();
    this.isShown = timeSpan > 0;
    byId("timeline").hidden = !this.isShown;
    const listen = (type, action) => this.scroller.addEventListener(type, action);
    listen("scroll", () => this.draw());
    listen("pointerdown", event => this.grab(event));
    listen("pointermove", event => this.drag(event));
    listen("pointerup", event => this.drop(event));
    listen("pointercancel", () => (this.dragFrom = null));
    listen("pointerleave", event => showTip(event, null));
    listen("keydown", event => this.press(event));
    byId("everything").onclick = () => this.choose(null, null);
  }

  choose(lane, range) {
    Object.assign(this, { lane, range });
    this.onChange();
  }

  timeAt(x) {
    return timeSpan * Math.min(1, Math.max(0, (x - this.left) / this.width));
  }

  xAt(time) {
    return this.left + (time / timeSpan) * this.width;
  }

  grab(event) {
    const { x, y } = pointIn(this.scroller, event), lane = lanes[Math.floor(y / LANE)];
    if (event.button !== 0 || x > this.left + this.width) return;
    if (x < this.left) return this.choose(lane === this.lane ? null : lane ?? null, this.range);
    this.dragFrom = x;
    this.scroller.setPointerCapture(event.pointerId);
  }

  draggedRange(event) {
    const { x } = pointIn(this.scroller, event);
    const [from, to] = [Math.min(x, this.dragFrom), Math.max(x, this.dragFrom)].map(end => this.timeAt(end));
    return Math.abs(x - this.dragFrom) > 2 && to > from ? { from, to } : null;
  }

  drag(event) {
    showTip(event, this.dragFrom === null ? this.describe(pointIn(this.scroller, event)) : null);
    if (this.dragFrom === null) return;
    this.range = this.draggedRange(event);
    this.draw();
  }

  drop(event) {
    if (this.dragFrom === null) return;
    const range = this.draggedRange(event);
    this.dragFrom = null;
    this.choose(this.lane, range);
  }

  describe({ x, y }) {
    const lane = lanes[Math.floor(y / LANE)], time = this.timeAt(x), reach = timeSpan / this.width;
    if (!lane || x < this.left) return lane ? [lane.name, "Click to show only this thread"] : null;
    const index = lane.ends.findIndex(end => end >= time), trace = traces[lane.traces[index]];
    if (!trace || lane.starts[index] > time + reach) return null;
    return [nameOf(chargedIn(trace) ?? functionAt(trace.node)), `${trace.cause.name} at ${duration(time)}`, lane.name];
  }

  press(event) {
    const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key], down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!across && !down) return;
    event.preventDefault();
    if (down) {
      const place = Math.min(lanes.length - 1, lanes.indexOf(this.lane) + down);
      reveal(this.scroller, place * LANE, LANE);
      return this.choose(lanes[place] ?? null, this.range);
    }
    const step = timeSpan / KEY_STEPS, { from, to } = this.range ?? { from: 0, to: 0 };
    const shift = Math.max(-from, Math.min(across * step, timeSpan - to));
    const resized = { from, to: Math.min(timeSpan, Math.max(from + step, to + across * step)) };
    this.choose(this.lane, event.shiftKey || !this.range ? resized : { from: from + shift, to: to + shift });
  }

  // For each cause that a lane has, its weight in each column.
  columnsOf(lane) {
    if (this.columns.get(lane)?.width === this.width) return this.columns.get(lane);
    const count = this.width / COLUMN, scale = (count - 1e-6) / timeSpan;
    const byCause = new Map(), sums = new Float64Array(count);
    for (let i = 0; i < lane.count; i++) {
      const cause = traces[lane.traces[i]].cause, from = lane.starts[i] * scale, to = lane.ends[i] * scale;
      if (!byCause.has(cause)) byCause.set(cause, new Float64Array(count));
      for (let x = Math.floor(from); x <= to; x++) {
        const weight = lane.weights[i] * (to > from ? (Math.min(to, x + 1) - Math.max(from, x)) / (to - from) : 1);
        byCause.get(cause)[x] += weight;
        sums[x] += weight;
      }
    }
    const full = data.unit === "time" ? 1 / scale : Math.max(...sums);
    return this.columns.set(lane, { width: this.width, byCause, sums, full }).get(lane);
  }

  drawLane(context, lane, y) {
    const { byCause, sums, full } = this.columnsOf(lane), filled = new Float64Array(sums.length), height = LANE - 2;
    context.globalAlpha = this.lane && this.lane !== lane ? 0.35 : 1;
    context.fillStyle = themeColor(this.lane === lane ? "accent" : "text");
    context.fillText(fitted(context, lane.name, this.left - 8), 0, y + height / 2 + 1);
    context.fillStyle = themeColor("panel");
    context.fillRect(this.left, y, this.width, height);
    for (const cause of this.causes.filter(each => byCause.has(each))) {
      context.fillStyle = colorOf(cause);
      byCause.get(cause).forEach((weight, x) => {
        if (weight === 0) return;
        // Time stamps jitter, so a column that is nearly full is drawn full.
        const share = (height * weight) / Math.max(0.7 * full, sums[x]);
        filled[x] += share;
        context.fillRect(this.left + x * COLUMN, y + height - filled[x], COLUMN, share);
      });
    }
    context.globalAlpha = 1;
  }

  drawAxis() {
    const context = freshContext(byId("axis"), this.left + this.width, AXIS), rough = (timeSpan * 80) / this.width;
    const step = [1, 2, 5, 10].map(factor => factor * 10 ** Math.floor(Math.log10(rough))).find(size => size >= rough);
    Object.assign(context, { font: "11px system-ui, sans-serif", fillStyle: themeColor("faint") });
    for (let time = 0; this.xAt(time) < this.left + this.width - 45; time += step) {
      context.fillRect(Math.round(this.xAt(time)), AXIS - 8, 1, 6);
      context.fillText(time ? duration(time) : "0", this.xAt(time) + 4, AXIS / 2 + 1);
    }
  }

  drawRange({ context, height }) {
    const from = this.xAt(this.range.from), to = this.xAt(this.range.to);
    Object.assign(context, { fillStyle: themeColor("back"), globalAlpha: 0.68 });
    context.fillRect(this.left, 0, from - this.left, height);
    context.fillRect(to, 0, this.left + this.width - to, height);
    Object.assign(context, { fillStyle: themeColor("accent"), globalAlpha: 1 });
    for (const x of [from, to - 2]) context.fillRect(x, 0, 2, height);
  }

  draw() {
    if (!this.isShown) return;
    const view = viewOf(this.scroller, lanes.length * LANE);
    const names = lanes.reduce((most, lane) => Math.max(most, view.context.measureText(lane.name).width), 0);
    this.left = Math.round(Math.min(names + 14, view.width / 4));
    this.width = COLUMN * Math.max(1, Math.floor((view.width - this.left) / COLUMN));
    for (let i = Math.floor(view.top / LANE); i < lanes.length && i * LANE < view.top + view.height; i++)
      this.drawLane(view.context, lanes[i], i * LANE - view.top);
    if (this.range) this.drawRange(view);
    this.drawAxis();
    const chosen = [this.lane?.name, this.range && `${duration(this.range.from)} to ${duration(this.range.to)}`];
    byId("range").textContent = chosen.filter(Boolean).join(", ") || "drag to select a range";
    byId("everything").hidden = !this.lane && !this.range;
    showLegend("states", this.causes.slice(0, 9).map(cause => [cause.name.slice(0, 30), colorOf(cause)]));
  }
}
