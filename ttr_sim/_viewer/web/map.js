// The board: its pieces, highlights, tips and zoom.

const MOST_ZOOM = 6;
const DRAG_FROM = 6; // pixels

class BoardMap {
  constructor() {
    this.svg = $("map");
    this.pieces = new Map();
    this.routes = [...$("routes").children];
    this.cities = [...$("cities").children];
    this.spots = new Map(setup.cities.map((city) => [city.name, city.at]));
    this.marked = { glows: [], tickets: [] };
    this.routes.forEach((node, index) => node.append(this.line(index, { class: "target" })));
    this.cities.forEach((node, index) =>
      node.prepend(this.ring(setup.cities[index].at, 14, { class: "target" })),
    );
    this.svg.addEventListener("pointermove", (event) => this.showTip(event));
    this.svg.addEventListener("pointerleave", () => ($("tip").hidden = true));
    this.allowZoom();
  }

  line(index, attributes) {
    return shape("polyline", { points: setup.routes[index].line.join(" "), ...attributes });
  }

  ring([cx, cy], r, attributes) {
    return shape("circle", { cx, cy, r, ...attributes });
  }

  /** Show just these pieces. Those that are already there are left alone. */
  place(keys, drawings) {
    for (const [key, node] of this.pieces) {
      if (!keys.includes(key)) {
        node.remove();
        this.pieces.delete(key);
      }
    }
    for (const key of keys.filter((key) => !this.pieces.has(key))) {
      const kind = key.split(" ")[0];
      const node = shape("g", { class: kind, "data-piece": key });
      node.innerHTML = drawings[key];
      $(kind === "station" ? "stations" : "claims")[kind === "closed" ? "prepend" : "append"](node);
      this.pieces.set(key, node);
    }
  }

  /** `glows` are {routes, cities, kind}; `tickets` are {ticket, seat}. Both stay until the next call. */
  mark(glows, tickets) {
    this.marked = { glows, tickets };
    this.spotlight(null);
  }

  /** Bring one ticket forward, with its cheapest way. */
  spotlight(chosen) {
    const { glows, tickets } = this.marked;
    const way = chosen ? [{ routes: chosen.ticket.way ?? [], kind: "way", seat: chosen.seat }] : [];
    fill(
      $("glows"),
      (chosen ? way : glows).map((glow) => this.glow(glow)),
    );
    fill(
      $("arcs"),
      (chosen ? [chosen] : tickets).map((entry) => this.arc(entry, Boolean(chosen))),
    );
  }

  glow({ routes = [], cities = [], kind, seat }) {
    return shape(
      "g",
      { class: `glow ${kind}`, style: seat != null && `--seat:${setup.colors[seat]}` },
      routes.map((index) => this.line(index)),
      cities.map((index) => this.ring(setup.cities[index].at, 9)),
    );
  }

  arc({ ticket, seat }, strong) {
    const { a, b } = setup.tickets[ticket.id];
    const [[x1, y1], [x2, y2]] = [this.spots.get(a), this.spots.get(b)].sort((p, q) => p[0] - q[0]);
    const d = `M${x1} ${y1}Q${(x1 + x2) / 2 + (y2 - y1) / 8} ${(y1 + y2) / 2 - (x2 - x1) / 8} ${x2} ${y2}`;
    return shape(
      "g",
      { class: `arc${strong ? " strong" : ""}`, style: `--seat:${setup.colors[seat]}` },
      shape("path", { d, class: "under" }),
      shape("path", { d }),
      this.ring([x1, y1], 14),
      this.ring([x2, y2], 14),
    );
  }

  holder(kind, place) {
    const key = [...this.pieces.keys()].find((key) => key.startsWith(`${kind} ${place} `));
    return key ? Number(key.split(" ")[2]) : null;
  }

  showTip(event) {
    const { route, city } = event.target.closest(".route, .city")?.dataset ?? {};
    const tip = $("tip");
    tip.hidden = !route && !city;
    if (tip.hidden) return;
    const seat = route ? this.holder("trains", route) : this.holder("station", city);
    fill(
      tip,
      el("b", {}, route ? pair(setup.routes[route]) : setup.cities[city].name),
      route && el("div", {}, routeWords(setup.routes[route])),
      route && this.holder("closed", route) != null && el("div", {}, "Closed in this game"),
      seat != null &&
        el("div", {}, `${route ? "Claimed by" : "Station of"} seat ${seat}: ${setup.names[seat]}`),
    );
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 18}px`;
  }

  /** The wheel and two buttons zoom, and dragging pans. */
  allowZoom() {
    const [left, top, width, height] = this.svg.getAttribute("viewBox").split(" ").map(Number);
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    let [x, y, zoom, dragged] = [left, top, 1, 0];
    const look = () => {
      x = clamp(x, left, left + width - width / zoom);
      y = clamp(y, top, top + height - height / zoom);
      this.svg.setAttribute("viewBox", `${x} ${y} ${width / zoom} ${height / zoom}`);
      this.svg.classList.toggle("zoomed", zoom > 1);
    };
    const zoomBy = (factor, at = { x: x + width / zoom / 2, y: y + height / zoom / 2 }) => {
      const next = clamp(zoom * factor, 1, MOST_ZOOM);
      [x, y, zoom] = [at.x - ((at.x - x) * zoom) / next, at.y - ((at.y - y) * zoom) / next, next];
      look();
    };
    this.svg.onwheel = (event) => {
      event.preventDefault();
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(
        this.svg.getScreenCTM().inverse(),
      );
      zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 400), at);
    };
    this.svg.onpointerdown = () => (dragged = 0);
    this.svg.onpointermove = (event) => {
      if (!event.buttons || zoom === 1) return;
      const scale = this.svg.getScreenCTM().a;
      dragged += Math.hypot(event.movementX, event.movementY);
      [x, y] = [x - event.movementX / scale, y - event.movementY / scale];
      look();
    };
    this.svg.addEventListener("click", (event) => dragged > DRAG_FROM && event.stopPropagation(), true);
    fill(
      $("zoom"),
      el("button", { "aria-label": "Zoom in", onclick: () => zoomBy(1.5) }, "+"),
      el("button", { "aria-label": "Zoom out", onclick: () => zoomBy(1 / 1.5) }, "−"),
    );
  }
}
