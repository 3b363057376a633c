// Stepping through a recorded game.

const LOG_LINES = 60;

/** Scroll the panels, and never the page, as little as shows this one, or its top. */
function scrollPanelsTo({ offsetTop, offsetHeight }) {
  const { scrollTop, clientHeight } = $("panels");
  $("panels").scrollTop = Math.min(
    offsetTop - 2,
    Math.max(scrollTop, offsetTop + offsetHeight + 2 - clientHeight),
  );
}

class Viewer {
  constructor({ frames, events, drawings, review }) {
    Object.assign(this, {
      frames,
      events,
      drawings,
      review,
      chances: true,
      furthest: 0,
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

  /** The move that the address names, as in page.html#120. Without one, a review that hides nothing starts at the end. */
  linked() {
    if (this.review && setup.viewer === null && !location.hash) return this.last;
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
    $("swap").onclick = () => {
      this.chances = !this.chances;
      this.show(this.at);
    };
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
    onkeyup = (event) => {
      if (event.key === " ") event.preventDefault(); // or it also presses a focused button
    };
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
          "data-key": `view ${seat}`,
          title: seat === null ? "Show everything (A)" : `Show only what seat ${seat} could see (${seat})`,
          onclick: () => this.look(seat),
        },
        seat === null ? "All" : badge(seat),
      );
    keepingFocus(() => fill($("views"), el("h2", {}, "View"), choices.map(button)));
    this.show(this.at);
  }

  show(at) {
    this.at = $("scrub").value = Math.min(Math.max(at, 0), this.last);
    this.furthest = Math.max(this.furthest, this.at);
    keepingFocus(() => keepingScroll(() => this.draw()));
    this.follow();
  }

  draw() {
    const { board, viewer } = this;
    const [frame, event] = [this.frames[this.at], this.events[this.at - 1]];
    const own = frame.players[viewer]?.secret;
    const better = this.shownReview?.costliest.find((decision) => moveOf(decision) === this.at)?.action;
    board.place(frame.pieces, this.drawings);
    board.mark(
      [
        { ...board.places([better]), kind: "affordable" },
        { routes: frame.pending?.routes ?? event?.routes, kind: "chosen" },
      ],
      own ? arcsOf(own.tickets, viewer) : [],
    );
    fill($("market"), marketRow(frame));
    fill($("news"), event && newsRows([event]));
    fill(
      $("result"),
      frame.forfeit && forfeitSheet(frame.forfeit, viewer),
      frame.result && resultSheet(board, frame, viewer),
    );
    fill(
      $("players"),
      setup.names.map((_, seat) => playerPanel(board, frame, seat, viewer)),
    );
    this.showReview();
    showLog(this.events, this.at, viewer, { jump: (moves) => this.jump(moves), most: LOG_LINES });
    showScoreboard(frame, viewer);
    this.showCaption(frame, event);
    $("counter").textContent = `Move ${this.at} of ${this.last}`;
    this.drawChart();
  }

  /** A review tells what its seat held, so it is put away in another seat's view. */
  get shownReview() {
    return this.viewer === null || this.viewer === this.review?.seat ? this.review : null;
  }

  /** The moves that a review may speak of: in a seat's view, only those that have been watched. */
  get known() {
    return this.viewer === null ? this.last : this.furthest;
  }

  showReview() {
    const review = this.shownReview;
    const control = (decision) => {
      const move = moveOf(decision);
      const attributes = { "aria-current": move === this.at, onclick: () => this.jump(move) };
      return move <= this.known ? ["button", attributes] : null;
    };
    fill($("review"), review && reviewSheet(review, control, { partial: this.known < this.last }));
    $("swap").hidden = !review;
    $("swap").textContent = this.chances ? "Show scores" : "Show chances";
  }

  /** Scroll to the result, or to the panel of the seat that is watched or has moved, but only when that changes. */
  follow() {
    const seat = this.viewer ?? this.events[this.at - 1]?.seat ?? 0;
    const sheet = $("result").firstChild ?? (this.viewer === null && $("news").firstChild);
    const followed = sheet ? sheet.parentNode : seat;
    if (followed !== this.followed) scrollPanelsTo(sheet || $("players").children[seat]);
    this.followed = followed;
  }

  showCaption(frame, event) {
    const move = event && secretOf(event, event.seat, this.viewer)?.move;
    const cutShort = this.at === this.last && !frame.result && "The record stops here, before the end.";
    const stopped = frame.forfeit ? `${forfeitWords(frame.forfeit)}.` : cutShort;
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
      stopped && el("b", { class: "stopped" }, stopped),
      move && el("code", {}, move),
    );
  }

  /** With everything shown, the score if the game ended then. Otherwise what the table could count. */
  scores(frame) {
    if (this.viewer === null) return frame.secret.scores;
    return frame.result?.scores ?? frame.players.map((player) => player.score);
  }

  scoreChart(until) {
    const rows = this.frames.slice(0, until + 1).map((frame) => this.scores(frame));
    const series = setup.names.map((_, seat) => ({ seat, points: rows.map((row, at) => [at, row[seat]]) }));
    const title = this.viewer === null ? "Score if the game ended then" : "Points for routes";
    return { title: setup.race ? "Tickets done" : title, series, last: this.last };
  }

  /** A seat's view has nothing of the moves to come, not even in its scale. */
  drawChart() {
    const until = this.viewer === null ? this.last : this.at;
    const review = this.chances && this.shownReview;
    drawChart($("chart"), {
      ...(review ? chanceChart(review, this.last, until) : this.scoreChart(until)),
      cursor: this.at,
    });
  }
}

unpack().then((data) => new Viewer(data));
