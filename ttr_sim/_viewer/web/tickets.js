// Tickets in the side panel. Each has a way for each of its destinations, and a held one has its `points` now.

const ticketName = (id) =>
  `${setup.tickets[id].a}–${setup.tickets[id].destinations.map(([place]) => place).join("/")}`;
const isJoined = (way) => way.needs === 0 && !way.contested;

/** The way that speaks for a ticket: the dearest that is joined, or else the nearest. */
function leadingWay({ ways }) {
  const distance = (way) => (way.needs ?? 1e6) + 1e3 * way.contested;
  return (
    ways.findLast(isJoined) ?? ways.reduce((best, way) => (distance(way) <= distance(best) ? way : best))
  );
}

function wayStatus(way, trains) {
  if (isJoined(way)) return ["done", way.borrows ? "✓ by station" : "✓ done"];
  if (way.contested) return ["lost", "✕ station in use"];
  if (way.needs === null) return ["lost", "✕ cut off"];
  if (way.needs > trains) return ["lost", `✕ needs ${way.needs}`];
  return ["open", `${way.needs} to go${way.borrows ? " by station" : ""}`];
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

/** The attributes that show ways on the map while the pointer is on an element, or after a tap on it. */
function showing(board, ways, seat, afterwards = null) {
  return {
    onpointerenter: () => board.spotlight(ways, seat),
    onpointerleave: (event) => event.pointerType === "mouse" && board.spotlight(afterwards, seat),
  };
}

function destinationRows(board, ticket, seat, trains, final) {
  const row = ([place, points], index) => {
    const way = ticket.ways[index];
    const [status, words] = wayStatus(way, final ? 0 : trains);
    const brief = status === "open" ? `${way.needs} to go` : words[0];
    return el(
      "span",
      {
        class: `destination ${status}`,
        title: `${place}: ${words}`,
        ...showing(board, [way], seat, ticket.ways),
      },
      el("b", {}, points),
      el("span", { class: "ends" }, place),
      el("span", { class: "status" }, brief),
    );
  };
  return el("span", { class: "destinations" }, setup.tickets[ticket.id].destinations.map(row));
}

/** A ticket, with a bar for the share of its way that is built. With a `box` to tick, it is that box's label. */
function ticketRow(board, ticket, seat, { trains, final = false, box = null }) {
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
      ...showing(board, ticket.ways, seat),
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
  const byKeyboard = (ways) => (event) => {
    if (ways ? event.target.matches(":focus-visible") : !document.querySelector(".ticket:hover"))
      board.spotlight(ways, seat);
  };
  row.addEventListener("focusin", byKeyboard(ticket.ways));
  row.addEventListener("focusout", byKeyboard(null));
  return row;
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
