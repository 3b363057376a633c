"""Random players with a bias, which steer games into the corners of the rules."""


def uniform(texts, rng):
    return rng.choice(texts)


def biased(**weights):
    """Choose a verb by its weight (1 unless given), then any action with that verb."""

    def policy(texts, rng):
        verbs = sorted({text.split()[0] for text in texts})
        [verb] = rng.choices(verbs, [weights.get(verb, 1) for verb in verbs])
        return rng.choice([text for text in texts if text.split()[0] == verb])

    return policy


POLICIES = {
    "uniform": uniform,
    "builder": biased(claim=20, draw=10, pay=10, tickets=0.5, station=0.5),
    "hoarder": biased(draw=10_000, claim=20),
    "ticket_lover": biased(tickets=3, draw=2, claim=2),
    "ditherer": biased(claim=5, draw=5, decline=20, tickets=0.2),
}
