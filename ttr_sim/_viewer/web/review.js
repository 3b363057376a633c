// A seat's review: its chance of winning, and its clear mistakes.

const LETTERS = "ABC";

/** A decision's number in the log, and on the replay's counter once it is played. */
const moveOf = (decision) => decision.at + 1;

/** What `drawChart` takes, up to so many moves. */
function chanceChart({ seat, chances, costliest }, last, until = last) {
  const points = chances.filter(({ at }) => at <= until).map(({ at, wins }) => [at, wins]);
  const flags = costliest.flatMap((decision, rank) =>
    points
      .filter(([at]) => at === moveOf(decision))
      .map(([at, value]) => ({ at, value, text: LETTERS[rank] })),
  );
  const title = "Chance of winning, as you could tell";
  return { title, series: [{ seat, points }], last, flags, levels: [0, 50, 100], unit: "%", sloped: true };
}

/** `control(decision)` gives a decision's tag and attributes, or nothing to leave it out of a `partial` review. */
function reviewSheet({ seat, costliest }, control, { chart, partial } = {}) {
  const row = (decision, rank) => {
    const [tag, attributes] = control(decision) ?? [];
    return (
      tag &&
      el(
        tag,
        { class: "button decision", "data-key": `decision ${rank}`, ...attributes },
        el(
          "span",
          {},
          el("b", { class: "letter" }, LETTERS[rank]),
          `Move ${moveOf(decision)}: ${decision.played}`,
        ),
        el("b", {}, `Better: ${decision.better}`),
        el("small", {}, `${decision.gain} ${decision.why}`),
      )
    );
  };
  const judged = costliest.length ? "Judged only on what you knew then." : "You made no clear mistake.";
  const note = partial ? "Each is listed here once you have watched it." : judged;
  return sheet([badge(seat), "Your clear mistakes"], note, chart, costliest.map(row));
}
