// Small parts of a page. Names reach the page only as text nodes; markup comes only from ttr_sim.render.

const $ = (id) => document.getElementById(id);
let setup; // what stays the same through a game

async function unpack() {
  const bytes = Uint8Array.from(atob($("data").textContent), (letter) => letter.charCodeAt(0));
  const data = await new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
  setup = data.setup;
  setup.race = setup.rules.ticket_target > 0;
  $("title").textContent = $("title").title = setup.title;
  return data;
}

function dress(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else if (value !== false && value != null) node.setAttribute(key, value);
  }
  fill(node, children);
  return node;
}

const fill = (node, ...children) =>
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
const el = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const figure = (number) => String(number).replace("-", "−");
const signed = (number) => (number < 0 ? figure(number) : `+${number}`);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const listed = (items, type = "conjunction") => new Intl.ListFormat("en-GB", { type }).format(items);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const pair = ({ a, b }) => `${a}–${b}`;

/** A framed part of the side panel. */
const sheet = (title, note, ...body) =>
  el("section", { class: "sheet", tabindex: -1 }, el("h3", {}, title), note && el("p", {}, note), body);

function badge(seat) {
  return el("span", { class: "badge", style: `--seat:${setup.colors[seat]}`, title: `Seat ${seat}` }, seat);
}

function symbol(kind) {
  const icon = shape("svg", { viewBox: "-10 -10 20 20", "aria-hidden": true });
  icon.innerHTML = setup.paints[kind].symbol;
  return icon;
}

function paint(kind) {
  const { fill, ink } = setup.paints[kind];
  return `--fill:${fill};--ink:${ink};--text:${kind === "black" ? "#fff" : "#1d232b"}`;
}

/** A large card. It is a button if it has `onclick`. */
function card(kind, attributes = {}, count = null) {
  return el(
    attributes.onclick ? "button" : "div",
    { ...attributes, class: `card ${kind} ${attributes.class ?? ""}`, style: paint(kind), title: kind },
    symbol(kind),
    el("small", {}, kind === "locomotive" ? "loco" : kind),
    count != null && el("b", { class: "count" }, count),
  );
}

function chip(kind, text) {
  return el("span", { class: `chip ${kind}`, style: paint(kind), title: kind }, symbol(kind), text);
}

const chips = (cards, named = false) =>
  Object.entries(cards).map(([kind, count]) =>
    chip(kind, named ? (kind === "locomotive" ? counted(count, kind) : `${count} ${kind}`) : count),
  );

function cityWords({ attraction, district }) {
  return [attraction && "An attraction", district && `In district ${district}`].filter(Boolean).join(" · ");
}

/** A route's whole price, its kind and its points. */
function routeWords({ length, color, locomotives, tunnel }) {
  const rest = length - locomotives;
  const cards = [
    locomotives && counted(locomotives, "locomotive"),
    rest && `${rest} ${color === "gray" ? "of any one colour" : color}`,
  ];
  const points = !setup.race && counted(setup.rules.route_points[length - 1], "point");
  const parts = [cards.filter(Boolean).join(" + "), tunnel && "tunnel", locomotives && "ferry", points];
  return parts.filter(Boolean).join(" · ");
}

/** The price of the next station of a player in a frame. */
function stationWords(player) {
  const cards = setup.rules.stations - player.stations + 1;
  return cards === 1 ? "1 card" : `${cards} of any one colour`;
}
