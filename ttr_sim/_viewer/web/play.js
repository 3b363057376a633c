// Playing one seat. The server holds the game and the rules; this page shows its state and sends clicks.

const BOT_PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 550; // milliseconds
const NOTICE_TIME = 6000;
const MANY_ROUTES = 20; // above this, affordable routes glow more softly

/** The cards in an action such as "pay 3 red 1 locomotive". */
const cardsIn = (payment) =>
  Object.fromEntries([...payment.matchAll(/(\d+) (\w+)/g)].map(([, n, kind]) => [kind, Number(n)]));

class Player {
  constructor() {
    Object.assign(this, { board: new BoardMap(), me: setup.viewer, state: null, busy: false });
    this.board.routes.forEach((node, index) =>
      this.operate(node, () => this.choose(setup.routes[index].claim, index)),
    );
    this.board.cities.forEach((node, index) =>
      this.operate(node, () => setup.rules.stations && this.choose(`station ${setup.cities[index].name}`)),
    );
    $("hint").onclick = () => this.askHint();
    $("new").onclick = () =>
      (this.ended || confirm("Give up this game and deal a new one?")) && this.send("new");
    $("help").onclick = () => $("rules").showModal();
    fill(
      $("rules").querySelector("div"),
      rulesInWords().map(([topic, text]) => [el("b", {}, topic), el("p", {}, text)]),
    );
    onkeydown = (event) => event.key === "Escape" && this.cancel();
    this.request("state");
  }

  operate(node, act) {
    node.onclick = act;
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

  send(command, body = {}) {
    const headers = { "Content-Type": "application/json", "X-Run": this.run };
    return this.request(command, {
      method: "POST",
      headers,
      body: JSON.stringify({ version: this.state.version, ...body }),
    });
  }

  async request(path, options) {
    if (this.busy) return this.myMove ? null : this.notify("Wait: an opponent is moving.");
    this.setBusy(true);
    let reply = {};
    try {
      const response = await fetch(path, options);
      this.run ??= response.headers.get("X-Run");
      if (this.run !== response.headers.get("X-Run")) return location.reload(); // another game, perhaps another board
      reply =
        response.status >= 500
          ? { error: "The server failed. Its terminal says why." }
          : await response.json();
    } catch {
      reply.error = "The server does not answer. If it was stopped, start ttr-sim play again and reload.";
    }
    if (reply.state && reply.state.version !== this.state?.version) this.take(reply.state);
    if (path !== "advance" || !reply.state) this.notify(reply.error); // another tab may have moved the bots on
    this.setBusy(false);
    clearTimeout(this.pause);
    if (reply.state && !this.ended && !this.myMove)
      this.pause = setTimeout(() => this.send("advance"), BOT_PAUSE);
    return reply.answer;
  }

  setBusy(busy) {
    this.busy = busy;
    document.body.setAttribute("aria-busy", busy);
  }

  take(state) {
    Object.assign(this, { state, chosen: null, hints: null, kept: new Set() });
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

  /** Play an action, or first ask how to pay for it. The server says what is wrong with an illegal one. */
  choose(action, route) {
    if (route != null && this.board.holder("trains", route) != null)
      return this.notify("That route is already claimed.");
    if (!this.state.legal[action]?.length) return this.send("act", { action });
    this.chosen = action;
    this.notify(null);
    this.show();
    $("choice").querySelector("button").focus();
  }

  cancel() {
    this.chosen = null;
    this.show();
  }

  async askHint() {
    if (this.busy) return;
    fill(
      $("hints"),
      this.sheet(
        "Hint",
        "Searching… The first hint on a machine also compiles the bot, which can take a minute.",
      ),
    );
    this.hints = await this.send("hint");
    this.show();
    $("panels").scrollTop = 0;
  }

  /** The open routes and the cities that some actions would build on. */
  places(actions) {
    const open = (index) =>
      actions.includes(setup.routes[index].claim) && this.board.holder("trains", index) == null;
    return {
      routes: [...setup.routes.keys()].filter(open),
      cities: [...setup.cities.keys()].filter((index) =>
        actions.includes(`station ${setup.cities[index].name}`),
      ),
    };
  }

  show() {
    const { board, me } = this;
    const { frame, events, drawings } = this.state;
    const focused = document.activeElement.closest("#market, #hand") && document.activeElement.dataset.action;
    board.place(frame.pieces, drawings);
    this.markBoard();
    const { cards } = frame.players[me].secret;
    const trading = (kind) => (this.myMove && frame.phase === "discard" ? this.offer(`discard ${kind}`) : {});
    fill(
      $("hand"),
      Object.entries(cards).map(([kind, count]) => card(kind, trading(kind), count)),
    );
    fill(
      $("market"),
      marketRow(frame, (action) => this.offer(action)),
    );
    fill($("caption"), !this.ended && badge(frame.seat), el("span", {}, this.prompt()));
    fill($("hints"), this.hints && this.hintSheet());
    fill($("choice"), this.myMove && this.choiceSheet());
    fill($("result"), this.ended && this.endSheet());
    const seats = setup.names.map((_, offset) => (me + offset) % setup.names.length);
    fill(
      $("players"),
      seats.map((seat) => playerPanel(board, frame, seat, me, { hand: seat !== me, offer: false })),
    );
    showLog(events, events.length, me);
    showBanner(frame);
    $("hint").disabled = !this.myMove;
    if (focused) document.querySelector(`footer [data-action="${focused}"]`)?.focus();
  }

  markBoard() {
    const { frame, events, legal } = this.state;
    const { tickets, offer } = frame.players[this.me].secret;
    const open = this.places(Object.keys(legal));
    const recent = events.slice(events.findLastIndex((event) => event.seat === this.me) + 1);
    const pointed = this.places([this.chosen ?? this.hints?.[0]?.text]);
    const plenty = open.routes.length > MANY_ROUTES || pointed.routes.length > 0;
    this.board.mark(
      [
        ...recent.map((event) => ({ routes: event.routes, seat: event.seat, kind: "way" })),
        { routes: this.chosen ? [] : open.routes, kind: plenty ? "affordable many" : "affordable" },
        { ...(frame.pending ?? pointed), kind: "chosen" },
      ],
      unfinished([...tickets, ...(this.myMove ? offer : [])], this.me),
    );
    const enable = (node, on, label) => {
      node.classList.toggle("legal", on);
      for (const [key, value] of Object.entries({ tabindex: 0, role: "button", "aria-label": label })) {
        if (on) node.setAttribute(key, value);
        else node.removeAttribute(key);
      }
    };
    this.board.routes.forEach((node, index) =>
      enable(node, open.routes.includes(index), setup.routes[index].claim),
    );
    this.board.cities.forEach((node, index) =>
      enable(node, open.cities.includes(index), `station ${setup.cities[index].name}`),
    );
  }

  /** The attributes of a button for an action. An illegal one can be clicked too, to learn why it is. */
  offer(action) {
    const hinted = this.hints?.[0]?.text === action ? " hinted" : "";
    return {
      "data-action": action,
      class: (action in this.state.legal ? "legal" : "idle") + hinted,
      onclick: () => this.choose(action),
    };
  }

  prompt() {
    const { frame, legal, failure } = this.state;
    const say = (lead, rest = "") => [el("b", {}, lead), ` ${rest}`];
    if (this.ended) return failure ? say(failure) : say(`Game over: ${verdict(frame.result)}.`);
    if (!this.myMove) return say(setup.names[frame.seat], "is moving…");
    if (this.chosen || frame.phase === "pay") return say("Choose how to pay", "in the side panel.");
    const can = (verb) => Object.keys(legal).some((action) => action.startsWith(verb));
    const options = [
      can("draw") && (frame.face_up.length ? "take a card below" : "click the deck for two cards"),
      can("claim") && "click a glowing route",
      can("station") && "click a city for a station",
      can("tickets") && (setup.race ? "swap your tickets" : "draw tickets"),
    ].filter(Boolean);
    const choosing = say("Choose your tickets", "in the side panel. The dotted lines show where they go.");
    return {
      turn: say(
        "Your turn:",
        `${new Intl.ListFormat("en", { type: "disjunction" }).format(options) || "you can only pass"}.`,
      ),
      second_card: say("Take a second card,", "face up or from the deck."),
      surcharge: say("The tunnel costs more.", "Pay or back out, in the side panel."),
      discard: say(`Trade in ${counted(frame.pending?.owed, "more card")}:`, "click any of your cards."),
      opening: choosing,
      keep: choosing,
    }[frame.phase];
  }

  sheet(title, note, ...body) {
    return el("section", { class: "sheet" }, el("h3", {}, title), note && el("p", {}, note), body);
  }

  choiceSheet() {
    const { frame, legal } = this.state;
    const direct = Object.keys(legal).filter((action) => action.startsWith("pay "));
    const plain = (action, text) =>
      el("button", { "data-action": action, onclick: () => this.choose(action) }, text);
    if (this.chosen) {
      const route = setup.routes.find((route) => route.claim === this.chosen);
      const note = route
        ? routeWords(route) + (route.tunnel ? ". It may cost more once you have paid." : "")
        : "It lends your tickets one rival route from this city.";
      const payments = this.payments(legal[this.chosen], route, (payment) =>
        this.send("act", { action: this.chosen, payment }),
      );
      const cancel = el("button", { id: "cancel", onclick: () => this.cancel() }, "Cancel");
      return this.sheet(
        route ? `Claim ${pair(route)}` : `Build a ${this.chosen.replace(" ", " in ")}`,
        note,
        payments,
        cancel,
      );
    }
    const payments = (route) => this.payments(direct, route, (action) => this.choose(action));
    if (frame.phase === "pay")
      return this.sheet("Choose how to pay", "", payments(setup.routes[frame.pending.routes[0]]));
    if (frame.phase === "surcharge") {
      const { routes, revealed, laid, owed } = frame.pending;
      return this.sheet(
        `The tunnel ${pair(setup.routes[routes[0]])} costs ${counted(owed, "more card")}`,
        direct.length ? "" : "You cannot pay that. Your cards come back to you.",
        el("div", { class: "chips" }, el("h2", {}, "You laid"), chips(laid, true)),
        el("div", { class: "chips" }, el("h2", {}, "Turned up"), chips(revealed, true)),
        payments(),
        plain("decline", "Back out, and end the turn"),
      );
    }
    if (frame.phase === "opening" || frame.phase === "keep") return this.ticketSheet();
    return "pass" in legal && this.sheet("You have no move", "", plain("pass", "Pass"));
  }

  /** A button for each payment: first those that trade fewest cards, then those that spend fewest locomotives. */
  payments(actions, route, pay) {
    const rate = route?.locomotives ? setup.rules.ferry_trade : setup.rules.nine_trade;
    const traded = (action) => (route ? (route.length - sum(Object.values(cardsIn(action)))) * rate : 0);
    const wild = (action) => cardsIn(action).locomotive ?? 0;
    const button = (action) =>
      el(
        "button",
        { "data-action": action, onclick: () => pay(action) },
        "Pay",
        chips(cardsIn(action), true),
        traded(action) > 0 && el("span", { class: "chip unseen" }, `any ${traded(action)} cards`),
      );
    return el(
      "div",
      { class: "options" },
      [...actions].sort((p, q) => traded(p) - traded(q) || wild(p) - wild(q)).map(button),
    );
  }

  ticketSheet() {
    const { frame, legal } = this.state;
    const { trains, secret } = frame.players[this.me];
    const fewest = Math.min(...Object.keys(legal).map((action) => action.split(" ").length - 1));
    const action = () => `keep ${[...this.kept].sort().join(" ")}`;
    const keep = el("button", { id: "keep", class: "primary", onclick: () => this.choose(action()) });
    const update = () => {
      keep.disabled = !(action() in legal);
      keep.textContent = keep.disabled
        ? `Tick at least ${fewest}`
        : `Keep ${counted(this.kept.size, "ticket")}`;
    };
    const row = (ticket, index) => {
      const onchange = (event) => {
        this.kept[event.target.checked ? "add" : "delete"](index + 1);
        update();
      };
      return ticketRow(
        this.board,
        ticket,
        this.me,
        trains,
        "label",
        el("input", { type: "checkbox", checked: this.kept.has(index + 1), onchange }),
      );
    };
    update();
    const note =
      "Join a ticket's cities with your routes to win its points. If you fail, you lose as many. Point at one to see a short way.";
    return this.sheet(`Keep at least ${counted(fewest, "ticket")}`, note, secret.offer.map(row), keep);
  }

  hintSheet() {
    const { offer } = this.state.frame.players[this.me].secret;
    const words = (text) => {
      const [verb, ...rest] = text.split(" ");
      if (verb === "keep")
        return `Keep ${rest.map((place) => pair(setup.tickets[offer[place - 1].id])).join(", ")}`;
      if (verb === "draw") return rest[0] === "deck" ? "Draw from the deck" : `Take the face-up ${rest[0]}`;
      if (verb === "tickets") return setup.race ? "Swap your tickets" : "Draw tickets";
      const route = setup.routes.find((route) => route.claim === text);
      if (route) return `Claim ${pair(route)} (${route.color})`;
      if (verb === "station") return `Build a station in ${rest.join(" ")}`;
      return text[0].toUpperCase() + text.slice(1);
    };
    const odds = (hint) =>
      `wins ${Math.round(100 * hint.win_chance)} ± ${Math.ceil(100 * hint.win_error)}% · ` +
      `margin ${signed(Number(hint.margin.toFixed(1)))} ± ${hint.margin_error.toFixed(1)}`;
    const button = (hint) =>
      el(
        "button",
        { onclick: () => this.choose(hint.text) },
        el("b", {}, words(hint.text)),
        el("small", {}, odds(hint)),
      );
    return this.sheet(
      "Hint, best first",
      "From simulated games, knowing only what you know.",
      el("div", { class: "options hints" }, this.hints.map(button)),
    );
  }

  endSheet() {
    const { frame, failure } = this.state;
    const links = el(
      "div",
      { class: "buttons" },
      el(
        "a",
        { id: "watch", class: "button primary", href: "replay.html", target: "_blank" },
        "Watch the replay",
      ),
      el("a", { id: "save", class: "button", href: "replay.json", download: "" }, "Save the replay"),
    );
    return failure ? this.sheet("The game has stopped", failure, links) : resultPanel(frame.result, links);
  }
}

unpack().then(() => new Player());
