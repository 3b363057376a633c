// The list of a turn's legal moves, which a few letters narrow down. It spares the keyboard a walk round the map.

const plainLetters = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** An action's name, and what it costs. */
function moveWords(action, player) {
  const [verb, rest] = [action.split(" ")[0], action.slice(action.indexOf(" ") + 1)];
  const route = setup.routes.find((route) => route.claim === action);
  if (route) return [`Claim ${pair(route)}`, routeWords(route)];
  if (verb === "station") return [`Build a station in ${rest}`, stationWords(player)];
  if (verb === "tickets") return [setup.race ? "Swap your tickets" : "Draw tickets"];
  if (verb === "draw") return [rest === "deck" ? "Draw from the deck" : `Draw the face-up ${rest}`];
  return [capital(action)];
}

function movesSheet(player) {
  const { board, state } = player;
  const button = (action) => {
    const [name, cost] = moveWords(action, state.frame.players[player.me]);
    const node = el(
      "button",
      { "data-key": `move ${action}`, onclick: () => player.choose(action) },
      el("b", {}, name),
      cost && el("small", {}, ` ${cost}`),
    );
    return board.lighting(node, { glows: [{ ...board.places([action]), kind: "chosen" }] });
  };
  const buttons = Object.keys(state.legal).map(button);
  const shown = () => buttons.filter((each) => !each.hidden);
  const none = el("p", {}, "No legal move has those words.");
  const filter = el("input", {
    id: "filter",
    "data-key": "filter",
    "aria-label": "Narrow the moves down",
    placeholder: "Type a city or a colour",
    autocomplete: "off",
    value: player.draft.filter,
    oninput: () => narrow(),
  });
  const narrow = () => {
    const words = plainLetters(filter.value).split(/[\s–-]+/);
    for (const each of buttons)
      each.hidden = !words.every((word) => plainLetters(each.textContent).includes(word));
    none.hidden = shown().length > 0;
    player.remember({ filter: filter.value });
  };
  const list = sheet(
    "Your legal moves",
    "↑ ↓ choose, Enter plays, and Escape closes.",
    filter,
    el("div", { class: "options stacked" }, buttons, none),
  );
  list.onkeydown = (event) => {
    const entering = event.key === "Enter" && event.target === filter;
    const step = entering ? 1 : { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [filter, ...shown()];
    const next = stops.at((stops.indexOf(event.target) + step) % stops.length);
    next.focus();
    if (entering && stops.length === 2) next.click();
  };
  narrow();
  return list;
}
