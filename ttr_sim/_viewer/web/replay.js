// Stepping through a recorded game.

const CHART = { left: 30, right: 8, top: 15, bottom: 5 };

class Viewer {
  constructor({ frames, events, drawings }) {
    Object.assign(this, {
      frames,
      events,
      drawings,
      board: new BoardMap(),
      viewer: setup.viewer,
      timer: null,
    });
    this.last = $("scrub").max = events.length;
    this.at = this.linked();
    this.listen();
    this.look(this.viewer);
    new ResizeObserver(() => this.drawChart()).observe($("timeline"));
  }

  /** The move that the address names, as in page.html#120. */
  linked() {
    return Math.min(Math.max(parseInt(location.hash.slice(1)) || 0, 0), this.last);
  }

  listen() {
    const targets = {
      first: () => 0,
      back: () => this.at - 1,
      next: () => this.at + 1,
      last: () => this.last,
      earlier: () => this.turnEnd(-1),
      later: () => this.turnEnd(1),
    };
    const keys = {
      Home: "first",
      ArrowLeft: "back",
      ArrowRight: "next",
      End: "last",
      ArrowUp: "earlier",
      ArrowDown: "later",
    };
    for (const id of ["first", "back", "next", "last"]) $(id).onclick = () => this.jump(targets[id]());
    $("run").onclick = () => this.run(this.timer === null);
    $("scrub").oninput = () => this.jump(Number($("scrub").value));
    onhashchange = () => this.jump(this.linked());
    onkeydown = (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey || event.target === $("speed")) return;
      if (keys[event.key]) this.jump(targets[keys[event.key]]());
      else if (event.key === " ") this.run(this.timer === null);
      else if (setup.viewer === null && event.key === "a") this.look(null);
      else if (setup.viewer === null && /^\d$/.test(event.key) && event.key < setup.names.length)
        this.look(Number(event.key));
      else return;
      event.preventDefault();
    };
    onkeyup = (event) => event.key === " " && event.preventDefault(); // or it also presses a focused button
  }

  turnEnd(direction) {
    let at = this.at + direction;
    while (at > 0 && at < this.last && this.events[at - 1].group === this.events[at].group) at += direction;
    return at;
  }

  jump(at) {
    this.run(false);
    this.show(at);
  }

  run(on) {
    clearTimeout(this.timer);
    this.timer = null;
    $("run").classList.toggle("running", on);
    $("run").setAttribute("aria-label", on ? "Pause" : "Play");
    if (!on) return;
    this.show(this.at === this.last ? 0 : this.at + 1);
    if (this.at === this.last) this.run(false);
    else this.timer = setTimeout(() => this.run(true), Number($("speed").value));
  }

  look(viewer) {
    this.viewer = viewer;
    const choices = setup.viewer === null ? [null, ...setup.names.keys()] : [setup.viewer];
    const button = (seat) =>
      el(
        "button",
        {
          "aria-pressed": String(seat === viewer),
          "data-view": seat ?? "all",
          title: seat === null ? "Show everything (A)" : `Show only what seat ${seat} could see (${seat})`,
          onclick: () => this.look(seat),
        },
        seat === null ? "All" : badge(seat),
      );
    fill($("views"), el("h2", {}, "View"), choices.map(button));
    this.drawChart();
    this.show(this.at);
  }

  show(at) {
    this.at = $("scrub").value = Math.min(Math.max(at, 0), this.last);
    const { board, viewer } = this;
    const [frame, event] = [this.frames[this.at], this.events[this.at - 1]];
    const own = frame.players[viewer]?.secret;
    board.place(frame.pieces, this.drawings);
    board.mark(
      [{ routes: frame.pending?.routes ?? event?.routes, kind: "chosen" }],
      own ? unfinished(own.tickets, viewer) : [],
    );
    fill($("market"), marketRow(frame));
    fill($("result"), frame.result && resultPanel(frame.result));
    fill(
      $("players"),
      setup.names.map((_, seat) => playerPanel(board, frame, seat, viewer)),
    );
    this.reveal(frame.result ? $("result") : $("players").children[viewer ?? event?.seat ?? 0]);
    showLog(this.events, this.at, viewer, (moves) => this.jump(moves));
    showBanner(frame);
    this.showCaption(frame, event);
    $("counter").textContent = `Move ${this.at} of ${this.last}`;
    this.moveCursor();
  }

  /** Scroll the panels, and never the page, as little as shows this one. */
  reveal({ offsetTop, offsetHeight }) {
    const { scrollTop, clientHeight } = $("panels");
    $("panels").scrollTop = Math.min(
      offsetTop - 2,
      Math.max(scrollTop, offsetTop + offsetHeight + 2 - clientHeight),
    );
  }

  showCaption(frame, event) {
    const move = event && secretOf(event, event.seat, this.viewer)?.move;
    const unfinishedRecord = this.at === this.last && !frame.result;
    fill(
      $("caption"),
      event
        ? [
            badge(event.seat),
            el("span", {}, el("b", {}, setup.names[event.seat]), ` ${wordsOf(event, this.viewer)}`),
          ]
        : el(
            "span",
            {},
            el("b", {}, "The deal. "),
            "Space plays, ← → step by a move, ↑ ↓ by a turn, and the chart scrubs.",
          ),
      unfinishedRecord && el("b", { class: "stopped" }, "The record stops here, before the end."),
      move && el("code", {}, move),
    );
  }

  /** With everything shown, the score if the game ended then. Otherwise what the table could count. */
  scores(frame) {
    if (this.viewer === null) return frame.secret.scores;
    return frame.result?.scores ?? frame.players.map((player) => player.score);
  }

  drawChart() {
    const { width, height } = $("chart").getBoundingClientRect();
    const rows = this.frames.map((frame) => this.scores(frame));
    const low = rows.reduce((least, row) => Math.min(least, ...row), 0);
    const high = rows.reduce((most, row) => Math.max(most, ...row), 1);
    this.x = (at) => CHART.left + ((width - CHART.left - CHART.right) * at) / Math.max(this.last, 1);
    this.y = (score) => CHART.top + ((height - CHART.top - CHART.bottom) * (high - score)) / (high - low);
    const levels = [high, 0, low].filter(
      (level, place) => place === 1 || Math.abs(this.y(level) - this.y(0)) > 10,
    );
    const line = (seat) =>
      rows.map((row, at) => `${at ? `H${this.x(at)}V` : `M${this.x(0)} `}${this.y(row[seat])}`).join("");
    const what = setup.race
      ? "Tickets done"
      : this.viewer === null
        ? "Score if the game ended then"
        : "Points for routes";
    fill(
      $("chart"),
      levels.map((level) => [
        shape("path", { class: "level", d: `M${this.x(0)} ${this.y(level)}H${this.x(this.last)}` }),
        shape(
          "text",
          { x: CHART.left - 6, y: this.y(level) + 3.5, "text-anchor": "end" },
          String(level).replace("-", "−"),
        ),
      ]),
      setup.names.map((_, seat) =>
        shape("path", { class: "series", d: line(seat), stroke: setup.colors[seat] }),
      ),
      shape("g", { id: "cursor" }),
      shape("text", { x: CHART.left + 12, y: 10 }, what),
    );
    this.moveCursor();
  }

  moveCursor() {
    const x = this.x(this.at);
    const taken = [];
    const dot = (score, seat) => {
      let [cx, cy] = [x, this.y(score)];
      while (taken.some(([u, v]) => Math.hypot(u - cx, v - cy) < 11))
        cx += this.at > this.last / 2 ? -13 : 13;
      taken.push([cx, cy]);
      return [
        shape("circle", { cx, cy, r: 6.5, fill: setup.colors[seat] }),
        shape("text", { x: cx, y: cy + 3.3 }, seat),
      ];
    };
    fill(
      $("cursor"),
      shape("rect", { x, y: 0, width: "100%", height: "100%" }),
      shape("path", { d: `M${x} 0V200` }),
      this.scores(this.frames[this.at]).map(dot),
    );
  }
}

unpack().then((data) => new Viewer(data));
