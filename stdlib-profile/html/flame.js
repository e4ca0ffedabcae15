// The flame graph, with its root on top.

const ROW = 21, NARROWEST_BOX = 0.5;

class Flame {
  // `onSelect` is told of the function of each box that the user goes to.
  constructor(onSelect) {
    Object.assign(this, { scroller: byId("flame"), onSelect, drawn: [], matches: null, selected: null });
    const listen = (type, action) => this.scroller.addEventListener(type, action);
    listen("scroll", () => this.draw());
    listen("mousemove", event => showTip(event, this.describe(this.boxAt(event))));
    listen("mouseleave", event => showTip(event, null));
    listen("click", event => this.moveTo(this.boxAt(event)));
    listen("dblclick", event => this.zoomTo(this.boxAt(event)));
    listen("keydown", event => this.press(event));
    byId("unzoom").onclick = () => this.zoomTo(this.root);
  }

  // Keeps the zoom and the cursor as far as the new tree has them.
  show(root, keepPlace) {
    this.zoom = keepPlace ? root.like(this.zoom) : root;
    this.cursor = keepPlace ? root.like(this.cursor) : root;
    this.root = root;
    // A shallow graph leaves its room to the panels below, and never takes it back while ranges are tried.
    this.rows = Math.max(this.rows ?? 0, root.height);
    this.scroller.parentElement.style.maxHeight = (this.rows + 2) * ROW + "px";
  }

  boxAt(event) {
    const { x, y } = pointIn(this.scroller, event), depth = Math.floor(y / ROW);
    return this.drawn.find(place => place.box.depth === depth && x >= place.x && x < place.x + place.width)?.box;
  }

  describe(box) {
    if (!box) return null;
    const before = box.weight - box.after;
    const figures = isComparison ? `${amount(before)} → ${amount(box.after)} (${difference(before, box.after)})`
                                 : `${amount(box.weight)}, ${percent(box.weight, this.root.weight)}`;
    return [nameOf(box.func), figures, box.func.file];
  }

  moveTo(box) {
    if (!box) return;
    this.cursor = box;
    const slack = this.zoom.weight * 1e-9;
    const outside = box.start < this.zoom.start - slack || box.start > this.zoom.start + this.zoom.weight - slack;
    if (box.depth >= this.zoom.depth && outside) this.zoom = box.parent;
    if (!this.drawn.some(place => place.box === box) && box.weight * this.scroller.clientWidth < 3 * this.zoom.weight)
      this.zoom = box;
    this.draw();
    reveal(this.scroller, box.depth * ROW, ROW);
    if (box.parent) this.onSelect(box.func);
  }

  zoomTo(box) {
    if (!box) return;
    this.zoom = box;
    this.moveTo(box);
  }

  // Goes to the heaviest box of a function.
  visit(func) {
    const holders = this.root.members.filter(member => member.path.includes(func));
    if (holders.length === 0) return;
    const { path } = holders.reduce((a, b) => (weightOf(b.trace) > weightOf(a.trace) ? b : a));
    let box = (this.zoom = this.root);
    while (box.func !== func) box = box.children.find(child => child.func === path[box.depth]);
    this.moveTo(box);
  }

  press(event) {
    const box = this.cursor, siblings = box.parent?.children ?? [], place = siblings.indexOf(box);
    const moves = { ArrowUp: box.parent, ArrowDown: box.children[0], ArrowLeft: siblings[place - 1],
                    ArrowRight: siblings[place + 1], Home: this.root };
    if (event.key === "Enter") this.zoomTo(box);
    else if (event.key in moves) this.moveTo(moves[event.key]);
    else return;
    event.preventDefault();
  }

  layOut(view) {
    const scale = view.width / this.zoom.weight, first = Math.floor(view.top / ROW), last = (view.top + view.height) / ROW;
    const places = [], waiting = this.zoom.weight > 0 ? [this.zoom] : [];
    for (let box = this.zoom.parent; box; box = box.parent) places.push({ box, x: 0, width: view.width });
    while (waiting.length > 0) {
      const box = waiting.pop();
      places.push({ box, x: (box.start - this.zoom.start) * scale, width: box.weight * scale });
      for (const child of box.depth + 1 < last ? box.children : []) {
        if (child.weight * scale < NARROWEST_BOX) break;
        waiting.push(child);
      }
    }
    return places.filter(place => place.box.depth >= first && place.box.depth < last);
  }

  drawLabel(context, box, x, y, width) {
    const label = fitted(context, nameOf(box.func), width - 9);
    context.fillText(label, x + 5, y + ROW / 2);
    const figure = isComparison ? difference(box.weight - box.after, box.after) : percent(box.weight, this.root.weight);
    const figureWidth = context.measureText(figure).width;
    if (label !== nameOf(box.func) || context.measureText(label).width + figureWidth + 20 > width) return;
    context.globalAlpha *= 0.72;
    context.fillText(figure, x + width - figureWidth - 6, y + ROW / 2);
  }

  drawBox(context, { box, x, width }, top, ink) {
    const y = box.depth * ROW - top, inner = width > 3 ? width - 1 : width;
    const dimmed = this.matches ? !this.matches.has(box.func) : box.depth < this.zoom.depth;
    context.globalAlpha = dimmed ? 0.35 : 1;
    context.fillStyle = isComparison ? changeColor((2 * box.after) / box.weight - 1) : colorOf(box.func);
    context.beginPath();
    context.roundRect(x, y, inner, ROW - 1, width > 8 ? 3 : 0);
    context.fill();
    context.strokeStyle = context.fillStyle = ink;
    if (box.func === this.selected || (box === this.cursor && box.parent)) {
      context.lineWidth = box === this.cursor ? 2 : 1;
      context.beginPath();
      context.roundRect(x + 1, y + 1, Math.max(0, inner - 2), ROW - 3, 2);
      if (width > 4 || box === this.cursor) context.stroke();
    }
    context.globalAlpha = dimmed ? 0.6 : 1;
    if (width > 26) this.drawLabel(context, box, x, y, width);
  }

  draw() {
    const view = viewOf(this.scroller, this.zoom.height * ROW), ink = themeColor("text");
    this.drawn = this.layOut(view);
    for (const place of this.drawn) this.drawBox(view.context, place, view.top, ink);
    const hint = this.root.weight > 0 ? "click for source, double-click to zoom" : "no samples";
    byId("cursor").textContent = this.cursor.parent ? this.describe(this.cursor).slice(0, 2).join(": ") : hint;
    byId("unzoom").hidden = this.zoom === this.root;
  }
}
