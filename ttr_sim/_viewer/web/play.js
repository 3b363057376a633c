// Playing one seat. The server holds the game and the rules; this page shows its state and sends clicks.

const BOT_PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 550; // milliseconds
const RETRY_PAUSE = 700;
const NOTICE_TIME = 6000;
const MANY_ROUTES = 20; // above this, affordable routes glow more softly
const NO_PAYMENT = { chosen: null, place: null, payment: null, traded: [] };
const UNDRAFTED = "{}"; // the key of the hints for a decision of which nothing is chosen yet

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
    $("list").onclick = () => this.listMoves();
    $("new").onclick = () => this.newGame();
    $("help").onclick = () => $("rules").showModal();
    fill(
      $("rules").querySelector("div"),
      Object.entries(setup.rulebook).map(([topic, text]) => [el("b", {}, topic), el("p", {}, text)]),
    );
    addEventListener("keydown", (event) => this.shortcut(event));
    guardDoubleClicks();
    guardHeldKeys();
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

  shortcut(event) {
    if ($("rules").open || !this.state || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") this.cancel();
    else if (event.key.toLowerCase() === "m" && event.target !== $("filter")) {
      event.preventDefault(); // or the letter is typed into the list
      this.listMoves();
    }
  }

  get ended() {
    return Boolean(this.state.frame.result || this.state.failure);
  }

  get myMove() {
    return !this.ended && this.state.frame.seat === this.me;
  }

  /** Whether the move is one that is made on the map or the cards, and not on a sheet. */
  get hasMoveList() {
    return this.myMove && ["turn", "second_card"].includes(this.state.frame.phase);
  }

  // Keeping up with the server

  async request(path, body) {
    const reply = await this.link.request(path, body && { version: this.state.version, ...body });
    const wasLost = this.lost;
    this.lost = reply.lost;
    if (reply.state && reply.state.version > (this.state?.version ?? -1)) this.take(reply.state);
    else if (reply.state && reply.state.version === this.state.version) this.takeReview(reply.state);
    if (this.lost !== wasLost) this.showCaption();
    if (reply.error && path !== "advance") this.notify(reply.error); // another tab may have moved the bots on
    this.follow(reply.error || reply.lost ? RETRY_PAUSE : BOT_PAUSE);
    return reply;
  }

  /** Ask again after a request that failed, have the opponents move in their turn, and keep a review going. */
  follow(pause) {
    clearTimeout(this.pause);
    if (this.lost) this.pause = setTimeout(() => this.request("state"), pause);
    else if (!this.ended && !this.myMove) this.pause = setTimeout(() => this.request("advance", {}), pause);
    else if (this.reviewing) this.pause = setTimeout(() => this.request("review", {}));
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
    const fresh = { stamp, ...NO_PAYMENT, kept: [], hints: {}, listing: false, filter: "", origin: null };
    this.draft = history.state?.stamp === stamp ? history.state : fresh;
    Object.assign(document.body.dataset, {
      version: state.version,
      phase: this.ended ? "over" : this.myMove ? state.frame.phase : "waiting",
    });
    if (this.myMove) this.notify(null);
    this.show();
    if ($("choice").firstChild || $("result").firstChild) $("panels").scrollTop = 0;
  }

  /** A review goes on, and ends, without the game changing. */
  takeReview({ reviewed, review }) {
    const arrived = review && !this.state.review;
    const started = (reviewed === null) !== (this.state.reviewed === null);
    Object.assign(this.state, { reviewed, review });
    if (arrived || started) this.show();
    if (arrived) $("review").scrollIntoView({ block: "nearest" });
    if (this.reviewing) $("reviewed").value = reviewed;
  }

  get reviewing() {
    return this.state.reviewed !== null && !this.state.review;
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
    const origin = selectorOf(document.activeElement);
    this.redraft({ ...NO_PAYMENT, chosen: action, place, origin });
    $("panels").scrollTop = 0;
    $("choice").querySelector("button").focus();
  }

  toTrade(payment) {
    return this.state.trades[this.draft.chosen ?? ""]?.[payment] ?? 0;
  }

  pay(payment) {
    if (this.toTrade(payment)) this.redraft({ payment, traded: [] });
    else this.commit(payment);
  }

  commit(payment = this.draft.payment) {
    const { chosen, place, traded } = this.draft;
    if (chosen) return this.command("act", { action: chosen, payment, traded, place });
    if (payment) return this.command("act", { action: payment, traded });
    return this.command("act", { action: `discard ${traded[0]}`, traded: traded.slice(1) });
  }

  /** Close the payment or else the list of moves, and go back to the control that opened it. */
  cancel() {
    const { chosen, payment, traded, listing, origin } = this.draft;
    const paying = chosen || payment || traded.length > 0;
    if (!paying && !listing) return;
    this.redraft(paying ? NO_PAYMENT : { listing: false, filter: "" });
    (paying ? origin && document.querySelector(origin) : $("list"))?.focus();
  }

  listMoves() {
    if (!this.state || !this.hasMoveList) return;
    this.redraft({ ...NO_PAYMENT, listing: true });
    $("panels").scrollTop = 0;
    $("filter").focus();
  }

  /** The cards that are picked for a trade, but for the last of a full one, which is open to advice. */
  get pickedForTrade() {
    const { payment, traded } = this.draft;
    return traded.slice(0, (payment ? this.toTrade(payment) : this.state.frame.pending?.owed) - 1);
  }

  /** What is chosen so far of the move, as the server takes it. */
  get drafted() {
    const { chosen, payment } = this.draft;
    const picked = this.pickedForTrade;
    if (chosen) return { action: chosen, payment, traded: picked };
    if (payment) return { action: payment, traded: picked };
    return picked.length ? { action: `discard ${picked[0]}`, traded: picked.slice(1) } : {};
  }

  /** Those for the decision that is open now: the move, its payment, or a card to trade in. */
  get hints() {
    return this.draft.hints[JSON.stringify(this.drafted)];
  }

  async askHint() {
    const { draft, drafted } = this;
    if (this.asked === draft) return;
    this.asked = draft;
    this.show();
    $("panels").scrollTop = 0;
    const { answer } = await this.request("hint", drafted);
    if (this.asked === draft) this.asked = null;
    if (draft === this.draft) this.redraft({ hints: { ...draft.hints, [JSON.stringify(drafted)]: answer } });
  }

  followHint({ action }) {
    const [verb, kind] = action.split(" ");
    if (verb === "pay") this.pay(action);
    else if (verb === "discard") this.redraft({ traded: [...this.pickedForTrade, kind] });
    else this.choose(action);
  }

  newGame() {
    const question = this.ended
      ? "This game's replay is not saved. Deal a new game anyway?"
      : "Give up this game and deal a new one?";
    if (this.state && ((this.ended && this.state.saved) || confirm(question))) this.command("new", {});
  }

  /** The server keeps the review's progress. Until it first answers, the bar is shown empty. */
  review() {
    this.takeReview({ reviewed: 0, review: null });
    this.request("review", {});
  }

  // Showing the game

  show() {
    keepingFocus(
      () => keepingScroll(() => this.draw()),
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
    this.showHints();
    fill($("choice"), this.myMove && choiceSheet(this));
    fill($("moves"), draft.listing && !draft.chosen && movesSheet(this));
    fill($("news"), !this.ended && newsRows(events.slice(Math.max(mine, 0))));
    fill($("result"), this.ended && this.endSheet());
    this.showReview();
    fill(
      $("players"),
      seats.map((seat) => playerPanel(board, frame, seat, me, { hand: seat !== me, offer: false })),
    );
    showLog(events, events.length, me);
    showScoreboard(frame, me);
    this.showCaption();
    $("hint").disabled = !this.myMove;
    $("list").disabled = !this.hasMoveList;
  }

  showHints() {
    const note = "Searching… The first hint on a machine also compiles the bot, which can take a minute.";
    if (this.asked === this.draft) fill($("hints"), sheet("Hint", note));
    else fill($("hints"), this.hints && hintSheet(this.hints, (hint) => this.followHint(hint)));
  }

  markBoard(recent) {
    const { board, me } = this;
    const { frame, legal } = this.state;
    const { chosen, place } = this.draft;
    const { tickets, offer } = frame.players[me].secret;
    const open = board.places(Object.keys(legal));
    const pointed = place == null ? board.places([chosen ?? this.hints?.[0].action]) : { routes: [place] };
    const plenty = open.routes.length > MANY_ROUTES || pointed.routes.length > 0;
    board.mark(
      [
        ...recent.map((event) => ({ routes: event.routes, seat: event.seat, kind: "way" })),
        { routes: chosen ? [] : open.routes, kind: plenty ? "affordable many" : "affordable" },
        { ...(frame.pending ?? pointed), kind: "chosen" },
      ],
      arcsOf([...tickets, ...(this.myMove ? offer : [])], me),
    );
    board.enable(open, stationWords(frame.players[me]));
  }

  /** The attributes of a button for an action. An illegal one can be clicked too, to learn why it is. */
  offer(action, place) {
    const hinted = this.hints?.[0].action === action ? " hinted" : "";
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
      this.reviewing && el("progress", { id: "reviewed", value: state.reviewed, "aria-label": "Review" }),
      state.reviewed === null &&
        el("button", { id: "reviewing", class: "primary", onclick: () => this.review() }, "Review my game"),
    );
    return state.failure
      ? sheet("The game has stopped", state.failure, buttons)
      : resultSheet(this.board, state.frame, this.me, buttons);
  }

  showReview() {
    const { review, game, events } = this.state;
    const chart = shape("svg", { class: "chart", role: "img" });
    const control = (decision) => [
      "a",
      { href: `${this.link.address("replay.html", game)}#${moveOf(decision)}`, target: "_blank" },
    ];
    fill($("review"), review && reviewSheet(review, control, { chart }));
    if (review) drawChart(chart, chanceChart(review, events.length));
  }
}

unpack().then(() => new Player());
