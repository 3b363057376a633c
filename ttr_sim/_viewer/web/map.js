// The board: its pieces, highlights, tips and zoom.

const MOST_ZOOM = 6;
const DRAG_FROM = 6; // pixels

class BoardMap {
  constructor() {
    this.svg = $("map");
    this.pieces = new Map();
    this.routes = [...$("routes").children];
    this.cities = [...$("cities").children];
    this.marked = { glows: [], arcs: [] };
    this.routes.forEach((node, index) => node.append(this.line(index, { class: "target" })));
    this.cities.forEach((node, index) =>
      node.prepend(this.ring(setup.cities[index].at, 14, { class: "target" })),
    );
    this.svg.addEventListener("pointermove", (event) => this.showTip(event));
    this.svg.addEventListener("pointerleave", () => ($("tip").hidden = true));
    addEventListener(
      "pointerdown",
      (event) => event.target.closest(".ticket, #map, #zoom") || this.spotlight(null),
    );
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

  /** `glows` are {routes, cities, kind, seat}, and `arcs` are {ends, seat}. Both stay until the next call. */
  mark(glows, arcs) {
    this.marked = { glows, arcs };
    this.spotlight(null);
  }

  /** Bring some of a seat's ways forward or, with null, put them back. */
  spotlight(ways, seat) {
    const glows = ways
      ? [{ routes: ways.flatMap((way) => way.routes), kind: "way", seat }]
      : this.marked.glows;
    const arcs = ways?.map(({ ends }) => ({ ends, seat })) ?? this.marked.arcs;
    fill(
      $("glows"),
      glows.map((glow) => this.glow(glow)),
    );
    fill(
      $("arcs"),
      arcs.map((arc) => this.arc(arc, Boolean(ways))),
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

  arc({ ends, seat }, strong) {
    const [[x1, y1], [x2, y2]] = ends.map((city) => setup.cities[city].at).sort((p, q) => p[0] - q[0]);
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

  /** The open routes and the cities that some actions would build on. */
  places(actions) {
    const open = (index) =>
      actions.includes(setup.routes[index].claim) && this.holder("trains", index) == null;
    return {
      routes: [...setup.routes.keys()].filter(open),
      cities: [...setup.cities.keys()].filter((index) =>
        actions.includes(`station ${setup.cities[index].name}`),
      ),
    };
  }

  /** Make buttons of just these routes and cities. */
  enable({ routes, cities }) {
    const enable = (node, on, label) => {
      node.classList.toggle("legal", on);
      for (const [key, value] of Object.entries({ tabindex: 0, role: "button", "aria-label": label })) {
        if (on) node.setAttribute(key, value);
        else node.removeAttribute(key);
      }
    };
    this.routes.forEach((node, index) => enable(node, routes.includes(index), setup.routes[index].claim));
    this.cities.forEach((node, index) =>
      enable(node, cities.includes(index), `station ${setup.cities[index].name}`),
    );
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
      el("div", {}, route ? routeWords(setup.routes[route]) : cityWords(setup.cities[city])),
      route && this.holder("closed", route) != null && el("div", {}, "Closed in this game"),
      seat != null && el("div", {}, `${route ? "Claimed by" : "Station of"} ${setup.full_names[seat]}`),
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
