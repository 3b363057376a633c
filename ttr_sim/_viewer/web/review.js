// A seat's review: its chance of winning, and its costliest decisions.

const LETTERS = "ABC";

/** What `drawChart` takes, up to so many moves. */
function chanceChart({ seat, chances, costliest }, last, until = last) {
  const points = chances.filter(({ at }) => at <= until).map(({ at, wins }) => [at, wins]);
  const flags = costliest.flatMap((decision, rank) =>
    points
      .filter(([at]) => at === decision.at + 1)
      .map(([at, value]) => ({ at, value, text: LETTERS[rank] })),
  );
  const title = `Chance of winning, as seat ${seat} could tell`;
  return { title, series: [{ seat, points }], last, flags, levels: [0, 50, 100], unit: "%", sloped: true };
}

/** `control(decision)` gives a decision's tag and attributes, or nothing to leave it out. */
function reviewSheet({ seat, costliest }, control, ...first) {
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
          `Move ${decision.at + 1}: ${decision.played}`,
        ),
        el("b", {}, `Better: ${decision.better}`),
        el("small", {}, decision.gain),
      )
    );
  };
  const note = costliest.length
    ? "Judged only on what this seat knew then."
    : "None was found to cost anything.";
  return sheet([badge(seat), "Costliest decisions"], note, first, costliest.map(row));
}
