// The edition's rules for a new player, as [topic, text] pairs.

function ticketsInWords() {
  const { rules } = setup;
  const [dealt, kept] = [rules.long_tickets_dealt, rules.long_tickets_kept];
  const long = rules.long_tickets ? `${dealt} long and ` : "";
  const limit = rules.long_tickets && kept < dealt ? `, with at most ${kept} long` : "";
  return `You start with ${long}${rules.opening_tickets}${long && " regular"}, and keep at least ${rules.opening_keep}${limit}. Later you may draw ${rules.tickets_drawn} and keep at least ${rules.tickets_keep}.`;
}

/** A bonus that has no words of its own here is told as the house rules tell it. */
function bonusInWords({ name, meaning, pays }) {
  const words = {
    longest_path: `The longest unbroken line of trains scores ${pays}.`,
    globetrotter: `The most completed tickets score ${pays}.`,
    stations: `Each station that you have not built scores ${pays}.`,
    grand_tour: `Join a ticket's ends by two ways that share no route. The total for 1, 2 and more such tickets is ${[pays].flat().join(", ")}, and no higher.`,
    attractions: `Each gold star that one of your routes touches scores ${pays}.`,
    districts: `Join all the places that have the same number, by any way, to score ${pays === 1 ? "" : `${pays} times `}that number.`,
  };
  return words[name] ?? `${meaning} Here: ${[pays].flat().join(", ")}.`;
}

function rulesInWords() {
  const { rules, routes, race } = setup;
  const coast = (side) =>
    setup.cities
      .filter((city) => city.coast === side)
      .map((city) => city.name)
      .join(", ");
  const lengths = [...new Set(routes.map((route) => route.length))].sort();
  const countries = [...new Set(setup.cities.map((city) => city.country).filter(Boolean))];
  const wildOn = [
    routes.some((route) => route.tunnel) && "tunnels",
    routes.some((route) => route.locomotives) && "ferries",
  ].filter(Boolean);
  return [
    race
      ? [
          "Aim",
          `Be the first to complete ${rules.ticket_target} tickets. Join a ticket's ends with your own routes, and you get a new one.`,
        ]
      : [
          "Aim",
          "Score the most points. Routes score at once. At the end, each ticket adds its points if your routes join its ends, and costs as many if not.",
        ],
    [
      "A turn",
      `Do one thing: draw two cards, claim a route, ${rules.stations ? "build a station, " : ""}or ${race ? "swap your tickets" : "draw more tickets"}.`,
    ],
    !race && ["Tickets", ticketsInWords()],
    setup.tickets.some(({ destinations }) => destinations.length > 1) && [
      "Destinations",
      race
        ? "A ticket with several destinations is done when you reach any of them."
        : "A ticket with several destinations scores the best one that you reach. If you reach none, it costs the lowest.",
    ],
    countries.length && [
      "Countries",
      `A lettered square is a border crossing, and any of a country's will do for a ticket. It is a dead end: no way leads through ${listed(countries, "disjunction")}.`,
    ],
    rules.face_up_cards && [
      "Cards",
      `Click a face-up card or the deck, twice.${rules.face_up_locomotive_ends_turn ? " A face-up locomotive counts as both cards." : ""}${rules.face_up_reset ? " If three locomotives are face up, all the face-up cards are replaced." : ""}`,
    ],
    [
      "Routes",
      `Pay one card of the route's colour for each space; a gray route takes any one colour. Locomotives are wild${rules.locomotives_wild ? "" : wildOn.length ? ` only on ${listed(wildOn)}` : " on none of these routes"}.`,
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
      `Click a city. Your first costs 1 card, your second 2 of one colour, and so on. At the end each lets your tickets use one rival route from that city.`,
    ],
    ...setup.bonuses.map((bonus) => [bonus.title, bonusInWords(bonus)]),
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
