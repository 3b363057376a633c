// What the line under the board tells the player to do, as its bold start and the rest.

function promptFor(player) {
  const { frame, legal, failure } = player.state;
  if (player.ended) return [failure ?? `Game over: ${verdict(frame.result)}.`];
  if (!player.myMove) return [setup.full_names[frame.seat], "is moving…"];
  if (player.draft.payment || frame.phase === "discard")
    return ["Choose the cards to trade in", "in the side panel."];
  if (player.draft.chosen || frame.phase === "pay") return ["Choose how to pay", "in the side panel."];
  const can = (verb) => Object.keys(legal).some((action) => action.startsWith(verb));
  const options = [
    can("draw") && (frame.face_up.length ? "take a card below" : "click the deck for two cards"),
    can("claim") && "click a glowing route",
    can("station") && "click a city for a station",
    can("tickets") && (setup.race ? "swap your tickets" : "draw tickets"),
  ].filter(Boolean);
  const choosing = ["Choose your tickets", "in the side panel. The dotted lines show where they go."];
  return {
    turn: ["Your turn:", `${listed(options, "disjunction") || "you can only pass"}.`],
    second_card: ["Take a second card,", "face up or from the deck."],
    surcharge: ["The tunnel costs more.", "Pay or back out, in the side panel."],
    opening: choosing,
    keep: choosing,
  }[frame.phase];
}
