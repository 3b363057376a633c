// The panels beside the board. `viewer` is a seat, or null to show everything.

const secretOf = (holder, seat, viewer) => (viewer === null || viewer === seat ? holder.secret : undefined);
const wordsOf = (event, viewer) => secretOf(event, event.seat, viewer)?.text ?? event.text;

function handRow(player, secret) {
  const unseen = secret ? 0 : player.cards - sum(Object.values(player.known));
  return el(
    "div",
    { class: "chips" },
    chips(secret ? secret.cards : player.known),
    unseen > 0 &&
      el("span", { class: "chip unseen", title: "Cards that the table has not seen" }, `${unseen} unseen`),
  );
}

/** The bonuses that a seat would get if the game ended now, as far as the viewer can tell. */
function bonusRow(frame, seat, viewer) {
  const player = frame.players[seat];
  const known = { ...player.bonuses, ...secretOf(player, seat, viewer)?.bonuses };
  const points = (name) => (viewer === null ? frame.secret.bonuses[name][seat] : known[name]);
  const earned = frame.pieces.length ? setup.bonuses.filter(({ name }) => points(name)) : [];
  const part = ({ name, title }) => el("span", {}, `${title} `, el("b", {}, signed(points(name))));
  return (
    earned.length > 0 &&
    el("div", { class: "stats bonuses", title: "If the game ended now" }, earned.map(part))
  );
}

/** What a seat has scored, as far as the table can count it. */
const scoreWords = (frame, seat) =>
  figure(frame.result?.scores[seat] ?? frame.players[seat].score) +
  (setup.race ? ` / ${setup.rules.ticket_target}` : "");

/** Every seat's score and trains, which stay in sight however the panels are scrolled. */
function showScoreboard(frame, viewer) {
  const cell = ({ trains }, seat) =>
    el(
      "button",
      {
        class: `seat${!frame.result && frame.seat === seat ? " moving" : ""}`,
        style: `--seat:${setup.colors[seat]}`,
        title: `Go to the panel of ${setup.full_names[seat]}`,
        tabindex: -1,
        onclick: () => $("players").querySelector(`[data-seat="${seat}"]`).scrollIntoView(),
      },
      badge(seat),
      el("b", {}, scoreWords(frame, seat).replaceAll(" ", "")),
      el("small", {}, counted(trains, "train")),
    );
  fill($("seats"), frame.players.map(cell));
  $("banner").hidden = !frame.turns_left || Boolean(frame.result);
  $("banner").textContent = `Final round: ${finalRoundWords(frame, viewer)}`;
}

/** Each seat has one turn in it, so `turns_left` counts seats. */
function finalRoundWords({ seat, turns_left, players }, viewer) {
  if (viewer === null) return `seat ${seat}'s last turn`;
  const ahead = (viewer - seat + players.length) % players.length;
  if (ahead === 0) return "this is your last turn";
  return ahead < turns_left ? "you have one more turn" : "you have had your last turn";
}

/** Draw, and keep the seats' panels where they were if they have been scrolled to. */
function keepingScroll(draw) {
  const [scrolled, top] = [$("panels").scrollTop, $("players").offsetTop];
  draw();
  const shift = scrolled > 0 && scrolled >= top - $("panels").clientHeight / 2;
  $("panels").scrollTop = scrolled + (shift ? $("players").offsetTop - top : 0);
}

function playerPanel(board, frame, seat, viewer, { hand = true, offer = true } = {}) {
  const player = frame.players[seat];
  const secret = secretOf(player, seat, viewer);
  const standing = viewer === null && !frame.result && !setup.race && frame.secret.scores[seat];
  const final = Boolean(frame.result);
  const row = (ticket) => {
    const tour = player.parts?.find((part) => part.ticket === ticket.id);
    return ticketRow(board, ticket, seat, {
      trains: player.trains,
      final,
      lit: tour && partsLit([tour], seat),
    });
  };
  const stat = (number, noun) =>
    el("span", {}, el("b", {}, number), counted(number, noun).replace(/^\d+/, ""));
  return el(
    "section",
    {
      class: `player${!frame.result && frame.seat === seat ? " moving" : ""}`,
      style: `--seat:${setup.colors[seat]}`,
      "data-seat": seat,
    },
    el(
      "header",
      {},
      badge(seat),
      el("h3", { title: setup.names[seat] }, setup.names[seat]),
      standing !== false && el("span", { class: "standing" }, `${figure(standing)} if it ended now`),
      el(
        "b",
        {
          class: "score",
          title: setup.race ? "Tickets done" : frame.result ? "Final score" : "Points for routes",
        },
        scoreWords(frame, seat),
      ),
    ),
    el(
      "div",
      { class: "stats" },
      stat(player.trains, "train"),
      stat(player.cards, "card"),
      frame.phase !== "opening" && stat(player.tickets, "ticket"),
      setup.rules.stations > 0 && stat(player.stations, "station"),
    ),
    final ? partsRow(board, player.parts, seat) : bonusRow(frame, seat, viewer),
    !final && hand && player.cards > 0 && handRow(player, secret),
    (player.shown_tickets ?? secret?.tickets)?.map(row),
    offer &&
      secret?.offer.length > 0 &&
      el("div", { class: "offer" }, el("h2", {}, "On offer"), secret.offer.map(row)),
    player.done.map((id) => doneRow(ticketName(id))),
    player.coasts && doneRow("Coast to coast"),
  );
}

/** The face-up cards and the piles. `offer(action, place)` gives the attributes that make one a button. */
function marketRow(frame, offer = () => ({})) {
  const pile = (action, kind, count, name, title) => {
    const attributes = offer(action);
    return el(
      attributes.onclick ? "button" : "div",
      { ...attributes, class: `card pile ${kind} ${attributes.class ?? ""}`, title },
      el("b", {}, count),
      el("small", {}, name),
      kind === "deck" && frame.discards > 0 && el("small", { class: "discards" }, `+${frame.discards}`),
    );
  };
  return [
    frame.face_up.map((kind, place) => card(kind, offer(`draw ${kind}`, place))),
    pile(
      "draw deck",
      "deck",
      frame.deck,
      "deck",
      `The deck; ${counted(frame.discards, "discard")} will be shuffled in`,
    ),
    pile(
      "tickets",
      "tickets",
      frame.ticket_deck,
      "tickets",
      setup.race ? "Swap your tickets" : "The ticket deck",
    ),
  ];
}

/** The numbered turns among the first `count` events, newest first. `jump(moves)` makes them clickable. */
function showLog(events, count, viewer, { jump, most = Infinity } = {}) {
  const lines = [];
  for (let last = count; last > 0 && lines.length < most;) {
    const event = events[last - 1];
    const moves = last;
    while (events[last - 1]?.group === event.group) last--;
    lines.push(
      el(
        "li",
        { onclick: jump && (() => jump(moves)) },
        el("span", { class: "number", title: "Move" }, last + 1 < moves ? `${last + 1}–${moves}` : moves),
        badge(event.seat),
        el("span", {}, wordsOf(event, viewer)),
      ),
    );
  }
  fill($("log"), lines);
}

/** What happened in some events that would otherwise pass unseen: a free tunnel's cards, and new face-up ones. */
function newsRows(events) {
  const row = ({ seat }, ...body) => el("div", { class: "news chips" }, badge(seat), body);
  const latest = events.filter((event, index) => events[index + 1]?.group !== event.group);
  return latest.map((event) => [
    event.routes.length > 0 &&
      Object.keys(event.revealed).length > 0 &&
      row(event, `${pair(setup.routes[event.routes[0]])} turned up`, chips(event.revealed, true)),
    event.reset && row(event, "Three locomotives: new face-up cards."),
  ]);
}
