// The board: its pieces, highlights and tips.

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
    this.zoom = new Zoom(this.svg, $("zoom"));
    this.svg.addEventListener("pointermove", ({ target, clientX, clientY }) =>
      this.showTip(target, clientX, clientY),
    );
    this.svg.addEventListener("pointerleave", () => this.hideTip());
    addEventListener("focusin", ({ target }) => this.showFocus(target));
    addEventListener("focusout", () => this.hideTip());
    addEventListener(
      "pointerdown",
      (event) => event.target.closest("[data-lights], #map, #zoom") || this.spotlight(null),
    );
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

  /** Bring some glows and arcs forward or, with null, put them back. What can be claimed glows throughout. */
  spotlight(lit) {
    const lasting = this.marked.glows.filter(({ kind }) => !lit || kind.startsWith("affordable"));
    this.lit = lit;
    fill(
      $("glows"),
      [...lasting, ...(lit?.glows ?? [])].map((glow) => this.glow(glow)),
    );
    fill(
      $("arcs"),
      (lit ? (lit.arcs ?? []) : this.marked.arcs).map((arc) => this.arc(arc, Boolean(lit))),
    );
  }

  /**
   * Make a node bring `lit` forward while it is pointed at or has the keyboard's focus, and after a tap on it.
   * The pointer must move: a node that is drawn under a resting one does nothing.
   */
  lighting(node, lit) {
    const light = (event) =>
      event.target.closest("[data-lights]") === node && this.lit !== lit && this.spotlight(lit);
    node.dataset.lights = "";
    node.addEventListener("pointermove", light);
    node.addEventListener("pointerdown", light);
    node.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && light(event));
    const dim = () => this.lit === lit && this.spotlight(null);
    node.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && dim());
    node.addEventListener("focusout", () => node.matches(":hover") || dim());
    return node;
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
  enable({ routes, cities }, stationCost) {
    this.stationCost = stationCost;
    const enable = (node, on, label, description) => {
      const attributes = {
        tabindex: 0,
        role: "button",
        "aria-label": label,
        "aria-description": description,
      };
      node.classList.toggle("legal", on);
      for (const [key, value] of Object.entries(attributes)) {
        if (on) node.setAttribute(key, value);
        else node.removeAttribute(key);
      }
    };
    setup.routes.forEach((route, index) =>
      enable(this.routes[index], routes.includes(index), route.claim, routeWords(route)),
    );
    setup.cities.forEach((city, index) =>
      enable(this.cities[index], cities.includes(index), `station ${city.name}`, stationCost),
    );
  }

  /** Name a route or city that the keyboard has reached. */
  showFocus(node) {
    if (!node.matches(":is(.route, .city):focus-visible")) return;
    const { route, city } = node.dataset;
    const line = route && setup.routes[route].line;
    this.zoom.reveal(line ? line[line.length >> 1] : setup.cities[city].at);
    const { x, y, width, height } = node.querySelector(".target").getBoundingClientRect();
    this.showTip(node, x + width / 2, y + height / 2);
  }

  hideTip() {
    $("tip").hidden = true;
  }

  showTip(node, x, y) {
    const place = node.closest(".route, .city");
    const { route, city } = place?.dataset ?? {};
    const tip = $("tip");
    tip.hidden = !place;
    if (tip.hidden) return;
    const seat = route ? this.holder("trains", route) : this.holder("station", city);
    fill(
      tip,
      el("b", {}, route ? pair(setup.routes[route]) : setup.cities[city].name),
      el("div", {}, route ? routeWords(setup.routes[route]) : cityWords(setup.cities[city])),
      city && place.matches(".legal") && el("div", {}, `A station: ${this.stationCost}`),
      route && this.holder("closed", route) != null && el("div", {}, "Closed in this game"),
      seat != null && el("div", {}, `${route ? "Claimed by" : "Station of"} ${setup.full_names[seat]}`),
    );
    tip.style.left = "0"; // so that it takes its full width
    tip.style.left = `${Math.min(x + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${y + 18}px`;
  }
}
