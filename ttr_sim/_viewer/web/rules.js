// The edition's rules for a new player, as [topic, text] pairs.

function rulesInWords() {
  const { rules, routes, race } = setup;
  const coast = (side) =>
    setup.cities
      .filter((city) => city.coast === side)
      .map((city) => city.name)
      .join(", ");
  const lengths = [...new Set(routes.map((route) => route.length))].sort();
  return [
    race
      ? [
          "Aim",
          `Be the first to complete ${rules.ticket_target} tickets. Join a ticket's two cities with your own routes, and you get a new one.`,
        ]
      : [
          "Aim",
          "Score the most points. Routes score at once. At the end, each ticket adds its points if your routes join its two cities, and costs as many if not.",
        ],
    [
      "A turn",
      `Do one thing: draw two cards, claim a route, ${rules.stations ? "build a station, " : ""}or ${race ? "swap your tickets" : "draw more tickets"}.`,
    ],
    rules.face_up_cards && [
      "Cards",
      `Click a face-up card or the deck, twice.${rules.face_up_locomotive_ends_turn ? " A face-up locomotive counts as both cards." : ""}`,
    ],
    [
      "Routes",
      `Pay one card of the route's colour for each space; a gray route takes any one colour. Locomotives are wild${rules.locomotives_wild ? "" : " only on tunnels and ferries"}.`,
    ],
    !race && [
      "Points",
      `Routes of ${lengths.join(", ")} spaces score ${lengths.map((length) => rules.route_points[length - 1]).join(", ")}.`,
    ],
    [
      "Doubles",
      setup.names.length < rules.doubles_from_players
        ? "Once one of two parallel routes is claimed, the other closes."
        : "Nobody may own both of two parallel routes.",
    ],
    routes.some((route) => route.locomotives) && [
      "Ferries",
      `Each locomotive drawn on a route takes a locomotive card.${rules.ferry_trade ? ` Any ${rules.ferry_trade} cards can stand for one.` : ""}`,
    ],
    rules.nine_trade && ["Nine spaces", `On such a route, any ${rules.nine_trade} cards can stand for one.`],
    routes.some((route) => route.tunnel) && [
      "Tunnels",
      `These have a toothed outline. After you pay, ${rules.tunnel_cards} cards are turned up. Each locomotive or card of your colour costs one more card; you may back out.`,
    ],
    rules.stations && [
      "Stations",
      `Click a city. Your first costs 1 card, your second 2 of one colour, and so on. At the end each lets your tickets use one rival route from that city. An unbuilt one scores ${rules.station_points}.`,
    ],
    !race &&
      rules.longest_path_bonus && [
        "Longest path",
        `The longest unbroken line of trains scores ${rules.longest_path_bonus}.`,
      ],
    !race &&
      rules.globetrotter_bonus && [
        "Globetrotter",
        `The most completed tickets score ${rules.globetrotter_bonus}.`,
      ],
    race &&
      rules.coast_to_coast && [
        "Coast to coast",
        `Joining a W city (${coast("west")}) to an E city (${coast("east")}) counts as a ticket.`,
      ],
    [
      "The end",
      race
        ? "The game also ends when someone places their last train."
        : `When someone is down to ${counted(rules.final_round_trains, "train")} or fewer, everyone gets one more turn.`,
    ],
  ].filter(Boolean);
}
