// The sheets on which a move is put together. What is chosen on them is the player's `draft` until it is sent.

/** The cards in an action such as "pay 3 red 1 locomotive". */
const cardsIn = (payment) =>
  Object.fromEntries([...payment.matchAll(/(\d+) (\w+)/g)].map(([, n, kind]) => [kind, Number(n)]));

const actionButton = (action, onclick, ...body) =>
  el("button", { "data-action": action, "data-key": action, onclick }, body);
const cancelButton = (player) =>
  el("button", { id: "cancel", "data-key": "cancel", onclick: () => player.cancel() }, "Cancel");

function choiceSheet(player) {
  const { frame, legal } = player.state;
  const { chosen, payment } = player.draft;
  if (payment || frame.phase === "discard") return tradeSheet(player);
  if (chosen) return paymentSheet(player);
  if (frame.phase === "pay")
    return sheet("Choose how to pay", "", paymentButtons(player, Object.keys(legal)));
  if (frame.phase === "surcharge") return surchargeSheet(player);
  if (frame.phase === "opening" || frame.phase === "keep") return ticketSheet(player);
  return (
    "pass" in legal &&
    sheet(
      "You have no move",
      "",
      actionButton("pass", () => player.choose("pass"), "Pass"),
    )
  );
}

/** First those that trade fewest cards, then those that spend fewest locomotives. The first or hinted has the focus. */
function paymentButtons(player, actions) {
  const traded = (action) => player.toTrade(action);
  const wild = (action) => cardsIn(action).locomotive ?? 0;
  const forChosen = player.draft.hints[UNDRAFTED]?.find((hint) => hint.action === player.draft.chosen);
  const hinted = player.hints?.[0].action ?? forChosen?.payment;
  const button = (action) =>
    actionButton(
      action,
      () => player.pay(action),
      "Pay",
      chips(cardsIn(action), true),
      traded(action) > 0 && el("span", { class: "chip unseen" }, `any ${traded(action)} cards`),
      action === hinted && el("small", {}, "hinted"),
    );
  const order = (p, q) => (q === hinted) - (p === hinted) || traded(p) - traded(q) || wild(p) - wild(q);
  return el("div", { class: "options" }, [...actions].sort(order).map(button));
}

function paymentSheet(player) {
  const { chosen } = player.draft;
  const route = setup.routes.find((route) => route.claim === chosen);
  const note = route
    ? routeWords(route) + (route.tunnel ? ". It may cost more once you have paid." : "")
    : `${stationWords(player.state.frame.players[player.me])}. It lends your tickets one rival route from this city.`;
  const title = route ? `Claim ${pair(route)}` : `Build a ${chosen.replace(" ", " in ")}`;
  return sheet(title, note, paymentButtons(player, player.state.legal[chosen]), cancelButton(player));
}

function surchargeSheet(player) {
  const { frame, legal } = player.state;
  const { routes, revealed, laid, owed } = frame.pending;
  const payments = Object.keys(legal).filter((action) => action.startsWith("pay "));
  return sheet(
    `The tunnel ${pair(setup.routes[routes[0]])} costs ${counted(owed, "more card")}`,
    payments.length ? "" : "You cannot pay that. Your cards come back to you.",
    el("div", { class: "chips" }, el("h2", {}, "You laid"), chips(laid, true)),
    el("div", { class: "chips" }, el("h2", {}, "Turned up"), chips(revealed, true)),
    paymentButtons(player, payments),
    actionButton("decline", () => player.choose("decline"), "Back out, and end the turn"),
  );
}

/** Every kind of card keeps its place while cards are picked. */
function tradeSheet(player) {
  const { frame } = player.state;
  const { payment, traded } = player.draft;
  const owed = payment ? player.toTrade(payment) : frame.pending.owed;
  const paid = cardsIn(payment ?? "");
  const spare = ([kind, count]) => {
    const left = count - (paid[kind] ?? 0) - traded.filter((each) => each === kind).length;
    const onclick = () => player.redraft({ traded: [...traded, kind] });
    const key = `discard ${kind}`;
    return card(
      kind,
      { "data-action": key, "data-key": key, disabled: !left || traded.length === owed, onclick },
      left,
    );
  };
  const undo = () => player.redraft({ traded: traded.slice(0, -1) });
  const slot = (_, place) =>
    traded[place] ? chip(traded[place], "") : el("span", { class: "chip unseen" }, "?");
  return sheet(
    `Trade in any ${counted(owed, "card")}`,
    "Nothing is played until you confirm.",
    el("div", { class: "spare" }, Object.entries(frame.players[player.me].secret.cards).map(spare)),
    el(
      "div",
      { class: "chips", id: "traded" },
      el("h2", {}, "You pay"),
      chips(paid, true),
      Array.from({ length: owed }, slot),
    ),
    el(
      "div",
      { class: "buttons" },
      el(
        "button",
        {
          id: "trade",
          "data-key": "trade",
          class: "primary",
          disabled: traded.length < owed,
          onclick: () => player.commit(),
        },
        "Confirm",
      ),
      el("button", { id: "undo", "data-key": "undo", disabled: !traded.length, onclick: undo }, "Undo"),
      payment && cancelButton(player),
    ),
  );
}

/** Its limits are read from the legal choices. */
function ticketSheet(player) {
  const { frame, legal } = player.state;
  const { trains, secret } = frame.players[player.me];
  const choices = Object.keys(legal).map((action) => action.split(" ").slice(1).map(Number));
  const longIn = (places) => places.filter((place) => setup.tickets[secret.offer[place - 1].id].long).length;
  const fewest = Math.min(...choices.map((places) => places.length));
  const mostLong = Math.max(...choices.map(longIn));
  const limit =
    mostLong < longIn(secret.offer.map((_, index) => index + 1)) ? `at most ${mostLong} long` : "";
  const action = () => ["keep", ...player.draft.kept].join(" ");
  const keep = el("button", {
    id: "keep",
    "data-key": "keep",
    class: "primary",
    onclick: () => player.choose(action()),
  });
  const update = () => {
    const { kept } = player.draft;
    keep.disabled = !(action() in legal);
    if (longIn(kept) > mostLong) keep.textContent = `Tick ${limit}`;
    else
      keep.textContent = keep.disabled ? `Tick at least ${fewest}` : `Keep ${counted(kept.length, "ticket")}`;
  };
  const row = (ticket, index) => {
    const place = index + 1;
    const onchange = ({ target }) => {
      const others = player.draft.kept.filter((each) => each !== place);
      player.remember({ kept: (target.checked ? [...others, place] : others).sort() });
      update();
    };
    const checked = player.draft.kept.includes(place);
    const box = el("input", { type: "checkbox", "data-key": `tick ${place}`, checked, onchange });
    return ticketRow(player.board, ticket, player.me, { trains, box });
  };
  const several = secret.offer.some(({ id }) => setup.tickets[id].destinations.length > 1);
  update();
  return sheet(
    `Keep at least ${counted(fewest, "ticket")}${limit && `, ${limit}`}`,
    [
      "A ticket wins its points if your routes join its ends, and costs them if not. ",
      several && `${setup.rulebook.Destinations} `,
      "Point at one to see a way.",
    ],
    secret.offer.map(row),
    keep,
  );
}
