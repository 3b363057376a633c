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

function scoreRows(result) {
  const row = (label, numbers, kind = "", format = figure) =>
    el(
      "tr",
      { class: kind },
      el("th", {}, label),
      numbers.map((number) => el("td", {}, format(number))),
    );
  if (setup.race) return row("Tickets done", result.scores, "total");
  return [
    row("Routes", result.route_points),
    row("Tickets", result.ticket_points, "", signed),
    setup.bonuses.map(({ name, title }) => row(title, result.bonuses[name], "bonus", signed)),
    row("Total", result.scores, "total"),
    row("Tickets done", result.tickets_done, "minor"),
    row("Trains in longest path", result.longest_path, "minor"),
  ];
}

function resultSheet(result, ...more) {
  const best = result.scores.filter((score) => score === Math.max(...result.scores));
  const seats = el(
    "tr",
    {},
    el("th"),
    setup.names.map((_, seat) => el("td", {}, badge(seat))),
  );
  return sheet(
    ["★ ", result.winners.map(badge), verdict(result)],
    ENDINGS[result.ended_by] + (best.length > result.winners.length ? " The tie-break decided it." : ""),
    el("table", {}, seats, scoreRows(result)),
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
