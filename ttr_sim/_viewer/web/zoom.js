// Zooming and panning the board. The wheel, a pinch and two buttons zoom, and dragging pans.

const MOST_ZOOM = 6;
const DRAG_FROM = 6; // pixels

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

class Zoom {
  constructor(svg, buttons) {
    const [left, top, width, height] = svg.getAttribute("viewBox").split(" ").map(Number);
    Object.assign(this, { svg, whole: { left, top, width, height }, x: left, y: top, zoom: 1, dragged: 0 });
    this.pointers = new Map(); // those that are down, with where they are on the screen
    svg.addEventListener("wheel", (event) => this.roll(event), { passive: false });
    svg.addEventListener("pointerdown", (event) => this.press(event));
    addEventListener("pointermove", (event) => this.drag(event));
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, (event) => this.pointers.delete(event.pointerId));
    svg.addEventListener("click", (event) => this.dragged > DRAG_FROM && event.stopPropagation(), true);
    const button = (label, sign, factor) =>
      el("button", { "aria-label": label, title: label, onclick: () => this.zoomBy(factor) }, sign);
    fill(buttons, button("Zoom out", "−", 1 / 1.5), button("Zoom in", "+", 1.5));
  }

  onBoard({ x, y }) {
    return new DOMPoint(x, y).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  /** Zoom about a point of the board, by default the one in the middle. */
  zoomBy(factor, at) {
    const { x, y, zoom, whole } = this;
    at ??= { x: x + whole.width / zoom / 2, y: y + whole.height / zoom / 2 };
    this.zoom = clamp(zoom * factor, 1, MOST_ZOOM);
    this.lookAt(at.x - ((at.x - x) * zoom) / this.zoom, at.y - ((at.y - y) * zoom) / this.zoom);
  }

  lookAt(x, y) {
    const { left, top, width, height } = this.whole;
    this.x = clamp(x, left, left + width - width / this.zoom);
    this.y = clamp(y, top, top + height - height / this.zoom);
    this.svg.setAttribute("viewBox", `${this.x} ${this.y} ${width / this.zoom} ${height / this.zoom}`);
    this.svg.classList.toggle("zoomed", this.zoom > 1);
  }

  /** Pan to a point of the board, unless it is in sight. */
  reveal([x, y]) {
    const [width, height] = [this.whole.width / this.zoom, this.whole.height / this.zoom];
    if (x < this.x || x > this.x + width || y < this.y || y > this.y + height)
      this.lookAt(x - width / 2, y - height / 2);
  }

  roll(event) {
    event.preventDefault();
    const at = this.onBoard({ x: event.clientX, y: event.clientY });
    this.zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 400), at);
  }

  press(event) {
    if (event.isPrimary) {
      this.pointers.clear();
      this.dragged = 0;
    }
    this.pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  }

  /** The middle of the first two pointers that are down, and how far apart they are. */
  grip() {
    const [a, b = a] = this.pointers.values();
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
  }

  /** Keep the same point of the board under the pointers. */
  drag(event) {
    if (!this.pointers.has(event.pointerId) || !event.buttons) return;
    const before = this.grip();
    this.pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    const after = this.grip();
    if (this.zoom === 1 && !after.span) return;
    this.dragged += Math.hypot(after.x - before.x, after.y - before.y, after.span - before.span);
    const held = this.onBoard(before);
    if (before.span && after.span) this.zoomBy(after.span / before.span, held);
    const under = this.onBoard(after);
    this.lookAt(this.x + held.x - under.x, this.y + held.y - under.y);
  }
}
