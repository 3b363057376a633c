// Tickets in the side panel. Each has a way for each of its destinations, and a held one has its `points` now.

const ticketName = (id) =>
  `${setup.tickets[id].a}–${setup.tickets[id].destinations.map(([place]) => place).join("/")}`;
const isJoined = (way) => way.needs === 0 && !way.contested && !way.new_stations;

/** The way that speaks for a ticket: the dearest that is joined, or else the nearest. */
function leadingWay({ ways }) {
  const distance = (way) => (way.needs ?? 1e6) + 1e3 * (way.contested || way.new_stations);
  return (
    ways.findLast(isJoined) ?? ways.reduce((best, way) => (distance(way) <= distance(best) ? way : best))
  );
}

function wayStatus(way, trains) {
  if (isJoined(way)) return ["done", way.borrows ? "✓ by station" : "✓ done"];
  const toGo = way.needs ? `${way.needs} to go` : "";
  const stations = counted(way.new_stations, "station");
  if (way.new_stations) return ["doubtful", toGo ? `${way.needs} + ${stations}` : `needs ${stations}`];
  if (way.contested) return ["doubtful", toGo ? `${toGo}, station in use` : "station in use"];
  if (way.needs === null) return ["lost", "✕ cut off"];
  if (way.needs > trains) return ["lost", `✕ needs ${way.needs}`];
  return ["open", `${toGo}${way.borrows ? " by station" : ""}`];
}

function ticketStatus(ticket, trains, final) {
  const [status, words] = wayStatus(leadingWay(ticket), trains);
  if (final && setup.race) return ["open", status === "done" ? "not counted" : "not done"];
  if (ticket.tour) return ["done", "✓ Grand Tour"];
  return final && status !== "done" ? ["lost", "✕ failed"] : [status, words];
}

function ticketPoints(ticket, final) {
  const values = setup.tickets[ticket.id].destinations.map(([, points]) => points);
  if (final) return signed(ticket.points);
  return ticket.points > 0 ? ticket.points : [...new Set([values[0], values.at(-1)])].join("–");
}

/** What the map shows for some of a seat's ways. */
const waysLit = (ways, seat) => ({
  glows: [{ routes: ways.flatMap((way) => way.routes), kind: "way", seat }],
  arcs: ways.map(({ ends }) => ({ ends, seat })),
});

function destinationRows(board, ticket, seat, trains, final) {
  const row = ([place, points], index) => {
    const way = ticket.ways[index];
    const [status, words] = final && !isJoined(way) ? ["lost", "✕ not reached"] : wayStatus(way, trains);
    const brief = { open: `${way.needs} to go`, doubtful: words }[status] ?? words[0];
    const node = el(
      "span",
      { class: `destination ${status}`, title: `${place}: ${words}` },
      el("b", {}, points),
      el("span", { class: "ends" }, place),
      el("span", { class: "status" }, brief),
    );
    return board.lighting(node, waysLit([way], seat));
  };
  return el("span", { class: "destinations" }, setup.tickets[ticket.id].destinations.map(row));
}

/** A ticket, with a bar for the share of its way that is built. With a `box` to tick, it is that box's label. */
function ticketRow(board, ticket, seat, { trains, final = false, box = null, lit }) {
  const { a, long, destinations } = setup.tickets[ticket.id];
  const several = destinations.length > 1;
  const way = leadingWay(ticket);
  const [status, words] = ticketStatus(ticket, trains, final);
  const length = sum(way.routes.map((index) => setup.routes[index].length));
  const row = el(
    box ? "label" : "div",
    {
      class: `ticket ${status}`,
      style: `--built:${length && 100 * (1 - way.needs / length)}%`,
      tabindex: !box && 0,
      "data-key": `ticket ${seat} ${ticket.id}`,
    },
    box,
    !setup.race && el("b", { class: "points" }, ticketPoints(ticket, final)),
    el(
      "span",
      { class: "ends" },
      several ? `${a} to one of` : ticketName(ticket.id),
      box && long && setup.rules.long_tickets && el("small", { class: "long" }, "long"),
    ),
    el("span", { class: "status" }, words),
    several && destinationRows(board, ticket, seat, trains, final),
  );
  return board.lighting(row, lit ?? waysLit(ticket.ways, seat));
}

/** In a race, something that has been counted. */
const doneRow = (name) =>
  el(
    "div",
    { class: "ticket done" },
    el("span", { class: "ends" }, name),
    el("span", { class: "status" }, "✓ done"),
  );

/** An arc between the ends of each ticket that is not done. */
const arcsOf = (tickets, seat) =>
  tickets
    .map(leadingWay)
    .filter((way) => !isJoined(way))
    .map(({ ends }) => ({ ends, seat }));
