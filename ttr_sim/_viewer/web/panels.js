// The panels beside the board. `viewer` is a seat, or null to show everything.

const LOG_LINES = 60;
const ENDINGS = {
  trains: "The trains ran out.",
  tickets: "The last ticket of the race was completed.",
  stalemate: "Nobody could move.",
  turn_limit: "The turn limit cut the game off.",
};

const secretOf = (holder, seat, viewer) => (viewer === null || viewer === seat ? holder.secret : undefined);
const wordsOf = (event, viewer) => secretOf(event, event.seat, viewer)?.text ?? event.text;

function ticketStatus(ticket, trains) {
  if (ticket.needs === 0) return ["done", ticket.borrows ? "✓ by station" : "✓ done"];
  if (ticket.needs === null) return ["lost", "✕ cut off"];
  return ticket.needs > trains ? ["lost", `✕ needs ${ticket.needs}`] : ["open", `${ticket.needs} to go`];
}

/** A ticket, with a bar for the share of its cheapest way that is built. Pointing at it shows that way. */
function ticketRow(board, ticket, seat, trains, tag = "div", ...first) {
  const facts = setup.tickets[ticket.id];
  const [status, words] = ticketStatus(ticket, trains);
  const length = sum((ticket.way ?? []).map((index) => setup.routes[index].length));
  const built = status === "done" ? 1 : length ? 1 - ticket.needs / length : 0;
  const [show, hide] = [() => board.spotlight({ ticket, seat }), () => board.spotlight(null)];
  return el(
    tag,
    {
      class: `ticket ${status}`,
      style: `--built:${100 * built}%`,
      title: `${pair(facts)}${status === "open" ? `: at least ${counted(ticket.needs, "more train")}` : ""}`,
      tabindex: tag === "div" && 0,
      ...{ onpointerenter: show, onpointerleave: hide, onfocus: show, onblur: hide },
    },
    first,
    !setup.race && el("b", { class: "points" }, facts.points),
    el("span", { class: "ends" }, pair(facts)),
    el("span", { class: "status" }, words),
  );
}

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

function playerPanel(board, frame, seat, viewer, { hand = true, offer = true } = {}) {
  const player = frame.players[seat];
  const secret = secretOf(player, seat, viewer);
  const standing = viewer === null && !frame.result && !setup.race && frame.secret.scores[seat];
  const row = (ticket) => ticketRow(board, ticket, seat, player.trains);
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
      standing !== false &&
        el("span", { class: "standing" }, `${String(standing).replace("-", "−")} if it ended now`),
      el(
        "b",
        {
          class: "score",
          title: setup.race ? "Tickets done" : frame.result ? "Final score" : "Points for routes",
        },
        (frame.result?.scores[seat] ?? player.score) + (setup.race ? ` / ${setup.rules.ticket_target}` : ""),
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
    hand && player.cards > 0 && handRow(player, secret),
    secret?.tickets.map(row),
    offer &&
      secret?.offer.length > 0 &&
      el("div", { class: "offer" }, el("h2", {}, "On offer"), secret.offer.map(row)),
    player.done.map((id) => row({ id, needs: 0 })),
    player.coasts &&
      el(
        "div",
        { class: "ticket done" },
        el("span", { class: "ends" }, "Coast to coast"),
        el("span", { class: "status" }, "✓ done"),
      ),
  );
}

/** The face-up cards and the piles. `offer(action)` gives the attributes that make one a button. */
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
    frame.face_up.map((kind) => card(kind, offer(`draw ${kind}`))),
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

function verdict({ winners }) {
  const names = winners.map((seat) => setup.names[seat]);
  return names.length > 1 ? `${names.join(" and ")} share the win` : `${names[0]} won`;
}

function resultPanel(result, ...more) {
  const seats = setup.names.map((_, seat) => seat);
  const row = (label, numbers, kind = "", format = String) =>
    el(
      "tr",
      { class: kind },
      el("th", {}, label),
      numbers.map((number) => el("td", {}, format(number).replace("-", "−"))),
    );
  const { rules } = setup;
  const bonuses = [
    rules.longest_path_bonus && "longest path",
    rules.globetrotter_bonus && "most tickets",
    rules.stations && "stations left",
  ];
  return el(
    "section",
    { class: "sheet" },
    el("h3", {}, "★ ", result.winners.map(badge), verdict(result)),
    el("p", {}, ENDINGS[result.ended_by]),
    el(
      "table",
      {},
      el(
        "tr",
        {},
        el("th"),
        seats.map((seat) => el("td", {}, badge(seat))),
      ),
      setup.race
        ? row("Tickets done", result.scores, "total")
        : [
            row("Routes", result.route_points),
            row("Tickets", result.ticket_points, "", signed),
            row(
              ["Bonus", el("small", {}, bonuses.filter(Boolean).join(", "))],
              result.bonus_points,
              "",
              signed,
            ),
            row("Total", result.scores, "total"),
            row("Tickets done", result.tickets_done, "minor"),
            row("Longest path", result.longest_path, "minor"),
          ],
    ),
    more,
  );
}

/** The latest turns among the first `count` events, newest first. `jump(moves)` makes them clickable. */
function showLog(events, count, viewer, jump) {
  const lines = [];
  for (let index = count - 1; index >= 0 && lines.length < LOG_LINES; index--) {
    const event = events[index];
    if (index < count - 1 && events[index + 1].group === event.group) continue;
    const onclick = jump && (() => jump(index + 1));
    lines.push(el("li", { onclick }, badge(event.seat), el("span", {}, wordsOf(event, viewer))));
  }
  fill($("log"), lines);
}

function showBanner(frame) {
  $("banner").hidden = !frame.turns_left || Boolean(frame.result);
  $("banner").textContent = `Final round: ${counted(frame.turns_left, "turn")} left`;
}

const unfinished = (tickets, seat) =>
  tickets.filter((ticket) => ticket.needs !== 0).map((ticket) => ({ ticket, seat }));
