// The adviser's moves, best first. Their figures are from other games than those that ordered them.

function hintSheet(hints, follow) {
  const unit = setup.race ? "tickets" : "points";
  const button = (hint) =>
    el(
      "button",
      { "data-key": `hint ${hint.action}`, onclick: () => follow(hint) },
      el("b", {}, capital(hint.words)),
      el(
        "small",
        {},
        `Wins ${hint.wins}% · ends ${Math.abs(hint.lead).toFixed(1)} ${unit} ${hint.lead < 0 ? "behind" : "ahead"}`,
      ),
    );
  const error = Math.max(...hints.map((hint) => hint.error));
  return sheet(
    "Hint, best first",
    `Games were played out from what you know. Each move shows how often you won, give or take ${error}%, and your average score against the best rival's.`,
    el("div", { class: "options stacked hints" }, hints.map(button)),
  );
}
