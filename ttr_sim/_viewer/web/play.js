// Playing one seat. The server holds the game and the rules; this page shows its state and sends clicks.

const BOT_PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 550; // milliseconds
const RETRY_PAUSE = 700;
const NOTICE_TIME = 6000;
const MANY_ROUTES = 20; // above this, affordable routes glow more softly
const NO_PAYMENT = { chosen: null, place: null, payment: null, traded: [] };

class Player {
  constructor() {
    Object.assign(this, {
      board: new BoardMap(),
      link: new Link(),
      me: setup.viewer,
      state: null,
      lost: null,
    });
    this.board.routes.forEach((node, index) => this.operate(node, () => this.chooseRoute(index)));
    this.board.cities.forEach((node, index) =>
      this.operate(node, () => setup.rules.stations && this.choose(`station ${setup.cities[index].name}`)),
    );
    $("hint").onclick = () => this.askHint();
    $("new").onclick = () => this.newGame();
    $("help").onclick = () => $("rules").showModal();
    fill(
      $("rules").querySelector("div"),
      Object.entries(setup.rulebook).map(([topic, text]) => [el("b", {}, topic), el("p", {}, text)]),
    );
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !$("rules").open && this.state) this.cancel();
    });
    guardDoubleClicks();
    this.setBusy(true);
    this.request("state").then(() => this.setBusy(false));
  }

  operate(node, act) {
    node.onclick = () => this.state && act();
    node.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault(); // or the key also presses the payment that takes the focus
      act();
    };
  }

  get ended() {
    return Boolean(this.state.frame.result || this.state.failure);
  }

  get myMove() {
    return !this.ended && this.state.frame.seat === this.me;
  }

  // Keeping up with the server

  async request(path, body) {
    const reply = await this.link.request(path, body && { version: this.state.version, ...body });
    const wasLost = this.lost;
    this.lost = reply.lost;
    if (reply.state && reply.state.version > (this.state?.version ?? -1)) this.take(reply.state);
    else if (this.lost !== wasLost) this.showCaption();
    if (reply.error && path !== "advance") this.notify(reply.error); // another tab may have moved the bots on
    this.follow(reply.error || reply.lost ? RETRY_PAUSE : BOT_PAUSE);
    return reply;
  }

  /** Ask again after a request that failed, and have the opponents move when it is their turn. */
  follow(pause) {
    clearTimeout(this.pause);
    if (this.lost) this.pause = setTimeout(() => this.request("state"), pause);
    else if (!this.ended && !this.myMove) this.pause = setTimeout(() => this.request("advance", {}), pause);
  }

  /** A command that changes the game. Clicks wait until it is answered. */
  async command(path, body) {
    if (this.busy) return;
    this.setBusy(true);
    const { error, lost } = await this.request(path, body);
    if (!error) this.notify(lost && "That did not get through. Try it again.");
    this.setBusy(false);
  }

  setBusy(busy) {
    this.busy = busy;
    document.body.setAttribute("aria-busy", busy);
  }

  take(state) {
    const stamp = `${this.link.run} ${state.version}`;
    this.state = state;
    this.draft =
      history.state?.stamp === stamp ? history.state : { stamp, ...NO_PAYMENT, kept: [], hints: null };
    Object.assign(document.body.dataset, {
      version: state.version,
      phase: this.ended ? "over" : this.myMove ? state.frame.phase : "waiting",
    });
    if (this.myMove) this.notify(null);
    this.show();
    $("panels").scrollTop = 0;
  }

  notify(message) {
    $("notice").hidden = !message;
    $("notice").textContent = message ?? "";
    clearTimeout(this.fading);
    this.fading = setTimeout(() => ($("notice").hidden = true), NOTICE_TIME);
  }

  // Putting a move together

  /** The draft is kept in the tab's history, which outlasts a reload. */
  remember(changes) {
    history.replaceState(Object.assign(this.draft, changes), "");
  }

  redraft(changes) {
    this.remember(changes);
    this.show();
  }

  chooseRoute(index) {
    if (this.board.holder("trains", index) != null) this.notify("That route is already claimed.");
    else this.choose(setup.routes[index].claim, index);
  }

  /** Play an action, or first ask how to pay for it. The server says what is wrong with an illegal one. */
  choose(action, place = null) {
    if (!this.state.legal[action]?.length) return this.command("act", { action, place });
    this.notify(null);
    this.redraft({ ...NO_PAYMENT, chosen: action, place });
    $("choice").querySelector("button").focus();
  }

  toTrade(payment) {
    return this.state.trades[this.draft.chosen ?? ""]?.[payment] ?? 0;
  }

  pay(payment) {
    if (this.toTrade(payment)) this.redraft({ payment });
    else this.commit(payment);
  }

  commit(payment = this.draft.payment) {
    const { chosen, place, traded } = this.draft;
    if (chosen) return this.command("act", { action: chosen, payment, traded, place });
    if (payment) return this.command("act", { action: payment, traded });
    return this.command("act", { action: `discard ${traded[0]}`, traded: traded.slice(1) });
  }

  cancel() {
    this.redraft(NO_PAYMENT);
  }

  async askHint() {
    const { draft } = this;
    if (this.asked === draft) return;
    this.asked = draft;
    const note = "Searching… The first hint on a machine also compiles the bot, which can take a minute.";
    fill($("hints"), sheet("Hint", note));
    $("panels").scrollTop = 0;
    const { answer } = await this.request("hint", {});
    this.asked = null;
    if (draft === this.draft) this.redraft({ hints: answer });
  }

  followHint({ action }) {
    if (action.startsWith("pay ")) this.pay(action);
    else this.choose(action);
  }

  newGame() {
    const question = this.ended
      ? "This game's replay is not saved. Deal a new game anyway?"
      : "Give up this game and deal a new one?";
    if (this.state && ((this.ended && this.state.saved) || confirm(question))) this.command("new", {});
  }

  async review() {
    const { state } = this;
    const bar = el("progress", { value: 0, "aria-label": "Review" });
    keepingFocus(
      () => $("reviewing").replaceWith(bar),
      () => $("result").firstChild,
    );
    let reply;
    do {
      reply = await this.request("review", {});
      bar.value = reply.answer ?? 0;
    } while (reply.answer < 1 && state === this.state);
    if (state !== this.state) return;
    state.review = reply.state?.review;
    this.show();
    $("review").scrollIntoView({ block: "nearest" });
  }

  // Showing the game

  show() {
    keepingFocus(
      () => this.draw(),
      () => $("choice").firstChild ?? $("result").firstChild ?? $("caption"),
    );
  }

  draw() {
    const { board, me, draft } = this;
    const { frame, events, drawings } = this.state;
    const seats = setup.names.map((_, offset) => (me + offset) % setup.names.length);
    const mine = events.findLastIndex((event) => event.seat === me);
    board.place(frame.pieces, drawings);
    this.markBoard(events.slice(mine + 1));
    fill(
      $("hand"),
      Object.entries(frame.players[me].secret.cards).map(([kind, count]) => card(kind, {}, count)),
    );
    fill(
      $("market"),
      marketRow(frame, (action, place) => this.offer(action, place)),
    );
    fill($("hints"), draft.hints && !draft.chosen && hintSheet(draft.hints, (hint) => this.followHint(hint)));
    fill($("choice"), this.myMove && choiceSheet(this));
    fill($("news"), !this.ended && newsRows(events.slice(Math.max(mine, 0))));
    fill($("result"), this.ended && this.endSheet());
    this.showReview();
    fill(
      $("players"),
      seats.map((seat) => playerPanel(board, frame, seat, me, { hand: seat !== me, offer: false })),
    );
    showLog(events, events.length, me);
    showBanner(frame);
    this.showCaption();
    $("hint").disabled = !this.myMove;
  }

  markBoard(recent) {
    const { board, me } = this;
    const { frame, legal } = this.state;
    const { chosen, place, hints } = this.draft;
    const { tickets, offer } = frame.players[me].secret;
    const open = board.places(Object.keys(legal));
    const pointed = place == null ? board.places([chosen ?? hints?.[0].action]) : { routes: [place] };
    const plenty = open.routes.length > MANY_ROUTES || pointed.routes.length > 0;
    board.mark(
      [
        ...recent.map((event) => ({ routes: event.routes, seat: event.seat, kind: "way" })),
        { routes: chosen ? [] : open.routes, kind: plenty ? "affordable many" : "affordable" },
        { ...(frame.pending ?? pointed), kind: "chosen" },
      ],
      arcsOf([...tickets, ...(this.myMove ? offer : [])], me),
    );
    board.enable(open);
  }

  /** The attributes of a button for an action. An illegal one can be clicked too, to learn why it is. */
  offer(action, place) {
    const hinted = this.draft.hints?.[0].action === action ? " hinted" : "";
    return {
      "data-action": action,
      "data-key": `${action} ${place}`,
      class: (action in this.state.legal ? "legal" : "idle") + hinted,
      onclick: () => this.choose(action, place),
    };
  }

  showCaption() {
    const [lead, rest = ""] = this.lost ? [this.lost, "Trying again…"] : promptFor(this);
    const seat = !this.lost && !this.ended && badge(this.state.frame.seat);
    fill($("caption"), seat, el("span", {}, el("b", { class: this.lost && "stopped" }, lead), ` ${rest}`));
  }

  endSheet() {
    const { state, link } = this;
    const button = (id, file, text, more) =>
      el("a", { id, "data-key": id, class: "button", href: link.address(file, state.game), ...more }, text);
    const buttons = el(
      "div",
      { class: "buttons" },
      button("watch", "replay.html", "Watch the replay", { target: "_blank" }),
      button("save", "replay.json", "Save the replay", { download: "", onclick: () => (state.saved = true) }),
      !state.review &&
        el("button", { id: "reviewing", class: "primary", onclick: () => this.review() }, "Review my game"),
    );
    return state.failure
      ? sheet("The game has stopped", state.failure, buttons)
      : resultSheet(state.frame.result, buttons);
  }

  showReview() {
    const { review, game, events } = this.state;
    const chart = shape("svg", { class: "chart", role: "img" });
    const control = ({ at }) => [
      "a",
      { href: `${this.link.address("replay.html", game)}#${at}`, target: "_blank" },
    ];
    fill($("review"), review && reviewSheet(review, control, chart));
    if (review) drawChart(chart, chanceChart(review, events.length));
  }
}

unpack().then(() => new Player());
