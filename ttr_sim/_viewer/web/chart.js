// A figure for each seat through the moves of a game.

const CHART = { left: 34, right: 8, top: 15, bottom: 5 };

/**
 * `series` are {seat, points}, each point being [moves, value], and `flags` are points to number.
 * The lines are steps unless `sloped`. With a `cursor`, what comes after that move is dimmed.
 */
function drawChart(svg, { title, series, last, flags = [], levels, unit = "", sloped, cursor }) {
  const { width, height } = svg.getBoundingClientRect();
  const values = levels ?? series.flatMap(({ points }) => points.map(([, value]) => value));
  const low = values.reduce((least, value) => Math.min(least, value), 0);
  const high = values.reduce((most, value) => Math.max(most, value), 1);
  const x = (at) => CHART.left + ((width - CHART.left - CHART.right) * at) / Math.max(last, 1);
  const y = (value) => CHART.top + ((height - CHART.top - CHART.bottom) * (high - value)) / (high - low);
  const level = (value) => [
    shape("path", { class: "level", d: `M${x(0)} ${y(value)}H${x(last)}` }),
    shape("text", { x: CHART.left - 5, y: y(value) + 3.5, "text-anchor": "end" }, figure(value) + unit),
  ];
  const segment = ([at, value], index) =>
    index && !sloped ? `H${x(at)}V${y(value)}` : `${index ? "L" : "M"}${x(at)} ${y(value)}`;
  const line = ({ seat, points }) =>
    shape("path", { class: "series", d: points.map(segment).join(""), stroke: setup.colors[seat] });
  const now = ({ seat, points }) => {
    const point = points.findLast(([at]) => at <= cursor);
    return point ? [{ x: x(cursor), y: y(point[1]), color: setup.colors[seat], text: seat }] : [];
  };
  const dots = [
    ...flags.map(({ at, value, text }) => ({ x: x(at), y: y(value), color: "#27303a", text })),
    ...(cursor == null ? [] : series.flatMap(now)),
  ];
  svg.setAttribute("aria-label", title);
  fill(
    svg,
    (levels ?? [0, ...[high, low].filter((value) => Math.abs(y(value) - y(0)) > 10)]).map(level),
    series.map(line),
    cursor != null && [
      shape("rect", { class: "later", x: x(cursor), y: 0, width: "100%", height: "100%" }),
      shape("path", { class: "cursor", d: `M${x(cursor)} 0V${height}` }),
    ],
    spreadOut(dots, width / 2).map(chartDot),
    shape("text", { x: CHART.left + 12, y: 10 }, title),
  );
}

/** Move dots that would cover one another towards the middle. */
function spreadOut(dots, middle) {
  dots.forEach((dot, index) => {
    const step = dot.x > middle ? -13 : 13;
    while (dots.slice(0, index).some((other) => Math.hypot(other.x - dot.x, other.y - dot.y) < 11))
      dot.x += step;
  });
  return dots;
}

const chartDot = ({ x, y, color, text }) =>
  shape(
    "g",
    { class: "dot" },
    shape("circle", { cx: x, cy: y, r: 6.5, fill: color }),
    shape("text", { x, y: y + 3.3 }, text),
  );
