// How a game ended.

const ENDINGS = {
  trains: "The trains ran out.",
  tickets: "The last ticket of the race was completed.",
  stalemate: "Nobody could move.",
  turn_limit: "The turn limit cut the game off.",
};
const FORFEITS = {
  error: "It raised an error.",
  illegal_action: "It played an illegal move.",
  time: "It ran out of time.",
  crash: "Its process crashed.",
};

function verdict({ winners }) {
  const names = winners.map((seat) => setup.full_names[seat]);
  return names.length > 1 ? `${listed(names)} share the win` : `${names[0]} won`;
}

/** What the map shows for some parts of a seat's score. A Grand Tour's two ways differ in shade. */
const partsLit = (parts, seat) => ({
  glows: parts.flatMap(({ routes, cities, other_routes }) => [
    { routes, cities, kind: "way earned", seat },
    { routes: other_routes, kind: "way earned other", seat },
  ]),
});

/** Each thing that a seat scored for, to point at. */
function partsRow(board, parts, seat) {
  const item = (part, index) =>
    board.lighting(
      el("span", { class: "part", tabindex: 0, "data-key": `part ${seat} ${index}` }, part.label),
      partsLit([part], seat),
    );
  return parts.length > 0 && el("div", { class: "chips" }, parts.map(item));
}

/** What the map shows for a cell of the table: a seat's parts of one kind, or its completed tickets. */
function cellLit({ parts, shown_tickets = [] }, seat, kind) {
  if (kind === "tickets" || kind === "globetrotter")
    return waysLit(shown_tickets.map(leadingWay).filter(isJoined), seat);
  return partsLit(
    parts.filter((part) => part.kind === kind),
    seat,
  );
}

function scoreRows(board, { result, players }, viewer) {
  const row = (label, numbers, kind, style = "", format = figure) => {
    const cell = (number, seat) =>
      board.lighting(
        el("td", { class: seat === viewer && "own" }, format(number)),
        cellLit(players[seat], seat, kind),
      );
    return el(
      "tr",
      { class: style, "data-part": kind },
      el("th", { scope: "row" }, label),
      numbers.map(cell),
    );
  };
  if (setup.race) return row("Tickets done", result.scores, "routes", "total");
  return [
    row("Routes", result.route_points, "routes"),
    row("Tickets", result.ticket_points, "tickets", "", signed),
    setup.bonuses.map(({ name, title }) => row(title, result.bonuses[name], name, "bonus", signed)),
    row("Total", result.scores, "routes", "total"),
    row("Tickets done", result.tickets_done, "tickets", "minor"),
    row("Trains in longest path", result.longest_path, "longest_path", "minor"),
  ];
}

/** The column of the `viewer`, or else of a person who played, is marked as theirs. */
function resultSheet(board, frame, viewer, ...more) {
  const { result } = frame;
  const best = result.scores.filter((score) => score === Math.max(...result.scores));
  const own = viewer ?? setup.names.indexOf("You");
  const head = (name, seat) =>
    el(
      "th",
      { scope: "col", class: seat === own && "own", title: name },
      badge(seat),
      el("small", {}, seat === own ? "You" : name),
    );
  const tieBreak = best.length > result.winners.length ? " The tie-break decided it." : "";
  return sheet(
    ["★ ", result.winners.map(badge), verdict(result)],
    `${ENDINGS[result.ended_by]}${tieBreak} Point at a figure to see it on the map.`,
    el("table", {}, el("tr", {}, el("th"), setup.names.map(head)), scoreRows(board, frame, own)),
    more,
  );
}

const forfeitWords = ({ seat }) => `${setup.full_names[seat]} forfeited the game`;

function forfeitSheet(forfeit, viewer) {
  const message = secretOf(forfeit, forfeit.seat, viewer)?.message;
  return sheet(
    [badge(forfeit.seat), forfeitWords(forfeit)],
    FORFEITS[forfeit.cause],
    message && el("code", {}, message),
  );
}
