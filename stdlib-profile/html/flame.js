// The flame graph, with its root on top.

const ROW = 21, NARROWEST_BOX = 0.5, NARROWEST_LABEL = 26, FEWEST_ROWS = 4;

class Flame {
  // `go` changes the view, as Address.go does.
  constructor(go) {
    Object.assign(this, { scroller: byId("flame"), go, drawn: [], rows: FEWEST_ROWS });
    const listen = (type, action) => this.scroller.addEventListener(type, action);
    listen("scroll", () => this.draw());
    listen("click", event => this.moveTo((this.clicked = event.detail < 2 ? this.boxAt(event) : this.clicked)));
    listen("dblclick", () => this.zoomTo(this.clicked));
    listen("keydown", event => this.press(event));
    offerTips(this.scroller, event => this.describe(this.boxAt(event)));
    byId("zoom").onclick = () => this.zoomTo(this.cursor);
    byId("unzoom").onclick = () => this.zoomOut();
  }

  // `isMatch` is null unless there is a search.
  show(graph, view, selected, isMatch) {
    const zoom = graph.boxAt(view.zoom), cursor = graph.boxAt(view.cursor || view.zoom);
    const isElsewhere = graph.inverted !== this.graph?.inverted || view.zoom !== this.zoomAddress;
    const hasMoved = isElsewhere || cursor !== this.cursor;
    Object.assign(this, { graph, zoom, cursor, selected, isMatch, zoomAddress: view.zoom });
    if (hasMoved) this.bringIntoView(isElsewhere);
    this.draw();
    byId("cursor").textContent = cursor.parent ? this.describe(cursor).slice(0, 2).join(": ")
      : graph.root.weight > 0 ? "click for source, double-click to zoom" : "no samples";
    byId("zoom").hidden = cursor === zoom || !cursor.parent;
    byId("unzoom").hidden = !zoom.parent;
  }

  // What was zoomed to goes near the top, so that its callees are in view too.
  bringIntoView(isNewZoom) {
    const { scroller } = this, height = scroller.clientHeight, top = this.zoom.depth * ROW;
    const needed = Math.max(this.zoom.depth, this.cursor.depth) * ROW + 2 * height;
    scroller.firstElementChild.style.height = Math.max(needed, scroller.scrollTop + height) + "px";
    if (isNewZoom) scroller.scrollTop = top < height / 3 ? 0 : top - ROW;
    reveal(scroller, this.cursor.depth * ROW, ROW * (this.cursor.children.length > 0 ? 2 : 1));
  }

  boxAt(event) {
    const { x, y } = pointIn(this.scroller, event), depth = Math.floor(y / ROW);
    return this.drawn.find(place => place.box.depth === depth && x >= place.x && x < place.x + place.width)?.box;
  }

  beforeAndAfter(box) {
    return sides.map(side => box.sum(side.weights));
  }

  describe(box) {
    if (!box) return null;
    if (isComparison) return functionTip(box.func, changeText(...this.beforeAndAfter(box)));
    const objects = hasObjects ? `, ${many(box.sum(this.graph.samples.objects))} objects` : "";
    return functionTip(box.func, `${amount(box.weight)}, ${percent(box.weight, this.graph.root.weight)}${objects}`);
  }

  // `step` names a run of moves that Back undoes as one.
  goTo(cursor, zoom, step) {
    const chosen = cursor.parent ? { function: cursor.func.index } : {};
    this.go({ cursor: this.graph.addressOf(cursor), zoom: this.graph.addressOf(zoom), ...chosen }, step);
  }

  // Changes the zoom only if the box would be out of sight, or narrower than so many pixels.
  moveTo(box, { step, from = this.zoom, narrowest = 0 } = {}) {
    if (!box) return;
    const zoom = box.isUnder(from) || from.isUnder(box) ? from : box.parent;
    this.goTo(box, box.weight * this.scroller.clientWidth < narrowest * zoom.weight ? box : zoom, step);
  }

  zoomTo(box) {
    if (box) this.goTo(box, box);
    this.focus();
  }

  zoomOut() {
    this.go({ zoom: "", cursor: "" });
    this.focus();
  }

  // Goes to the largest box of the functions that `isMatch` marks.
  visit(isMatch) {
    this.moveTo(this.graph.largest(isMatch), { from: this.graph.root, narrowest: NARROWEST_LABEL });
    this.focus();
  }

  // On a narrow screen this also scrolls the page.
  focus() {
    this.scroller.focus({ preventScroll: true });
    this.scroller.parentElement.scrollIntoView({ block: "nearest" });
  }

  press(event) {
    const box = this.cursor, siblings = box.parent?.children ?? [], place = siblings.indexOf(box);
    const moves = new Map([["ArrowUp", box.parent], ["ArrowDown", box.children[0]], ["ArrowLeft", siblings[place - 1]],
                           ["ArrowRight", siblings[place + 1]]]);
    if (hasModifier(event)) return;
    if (event.key === "Enter") this.zoomTo(box);
    else if (event.key === "Home") this.zoomOut();
    else if (moves.has(event.key)) this.moveTo(moves.get(event.key), { step: "arrows", narrowest: 3 });
    else return;
    event.preventDefault();
  }

  // The boxes from the top down to a row. `rows` is how many the graph has, if it ends before that.
  layOut(width, lastRow) {
    const scale = width / this.zoom.weight, places = [], waiting = this.zoom.weight > 0 ? [this.zoom] : [];
    let deepest = 0;
    for (let box = this.zoom.parent; box; box = box.parent) places.push({ box, x: 0, width });
    while (waiting.length > 0) {
      const box = waiting.pop();
      deepest = Math.max(deepest, box.depth);
      places.push({ box, x: (box.start - this.zoom.start) * scale, width: box.weight * scale });
      for (const child of box.depth < lastRow ? box.children : []) {
        if (child.weight * scale < NARROWEST_BOX) break;
        waiting.push(child);
      }
    }
    return { places, rows: deepest < lastRow ? deepest + 1 : null };
  }

  drawLabel(context, box, x, y, width) {
    const label = fitted(context, box.func.name, width - 9);
    context.fillText(label, x + 5, y + ROW / 2);
    if (label !== box.func.name) return;
    const change = isComparison && this.beforeAndAfter(box);
    const figure = change ? `${difference(...change)}  ${ratio(...change)}` : percent(box.weight, this.graph.root.weight);
    const figureWidth = context.measureText(figure).width;
    if (context.measureText(label).width + figureWidth + 20 > width) return;
    context.globalAlpha *= 0.72;
    context.fillText(figure, x + width - figureWidth - 6, y + ROW / 2);
  }

  drawBox(context, { box, x, width }, top, ink) {
    const y = box.depth * ROW - top, inner = width > 3 ? width - 1 : width;
    const dimmed = this.isMatch ? !this.isMatch[box.func.index] : box.depth < this.zoom.depth;
    context.globalAlpha = dimmed ? 0.35 : 1;
    context.fillStyle = isComparison ? changeColor(markedShare(box)) : colorOf(box.func);
    if (width <= 8 && box !== this.cursor) return context.fillRect(x, y, inner, ROW - 1);
    context.beginPath();
    context.roundRect(x, y, inner, ROW - 1, 3);
    context.fill();
    context.strokeStyle = context.fillStyle = ink;
    if (box.func === this.selected || (box === this.cursor && box.parent)) {
      context.lineWidth = box === this.cursor ? 2 : 1;
      context.beginPath();
      context.roundRect(x + 1, y + 1, Math.max(0, inner - 2), ROW - 3, 2);
      context.stroke();
    }
    context.globalAlpha = dimmed ? 0.6 : 1;
    if (width > NARROWEST_LABEL) this.drawLabel(context, box, x, y, width);
  }

  // A graph's depth is known only once its end has been in view. Until then there is as much again to scroll to.
  draw() {
    const { scroller } = this, lastRow = Math.ceil((scroller.scrollTop + innerHeight / 2 + scroller.clientHeight / 2) / ROW);
    const { places, rows } = this.layOut(scroller.firstElementChild.clientWidth, lastRow);
    const depth = Math.max(this.cursor.depth + 1, rows ?? 2 * lastRow);
    // A shallow graph leaves its room to the panels below, and never takes it back while ranges are tried.
    this.rows = Math.max(this.rows, depth);
    scroller.parentElement.style.setProperty("--most", (this.rows + 2) * ROW + "px");
    const view = viewOf(scroller, depth * ROW), ink = themeColor("text");
    this.drawn = places.filter(({ box }) => (box.depth + 1) * ROW > view.top && box.depth * ROW < view.top + view.height);
    for (const place of this.drawn) this.drawBox(view.context, place, view.top, ink);
  }
}
