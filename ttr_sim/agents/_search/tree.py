"""The tree below the root: claims that the searching seat could make later, in place of the planner's move.

A node holds what its claim gains over the planner's move there. A trial measures that by playing one world
twice, with the claim and without it.
"""

from typing import Annotated, Any, TypeAlias

from ttr_sim._core.kernels import find_claimable
from ttr_sim._core.layout import FIRST_CLAIM, NONE, ROUTE_SET, RouteSet, Rules, State
from ttr_sim._jit import inline, kernel, layout, local, record_of
from ttr_sim._jit.bits import bit_of, holds, members, word_of
from ttr_sim.agents._search.candidates import prior_of
from ttr_sim.agents._search.estimates import combined, noise_variance
from ttr_sim.agents._search.outlook import OUTLOOK, look_ahead
from ttr_sim.agents._search.records import MAX_DEPTH, Node, Nodes, Search

PLANNERS_MOVE = NONE  # the action of each node's first child

PATH = layout(
    ("length", "i8"),
    ("nodes", "i8", MAX_DEPTH),  # that a rollout passed
    ("promise", "f8"),  # the most that a claim was thought to gain, since the last one on the path
    ("fork", "i8"),  # the place of that last one
    ("promise_at_fork", "f8"),
)
Path: TypeAlias = Annotated[Any, record_of(PATH)]


@inline
def new_node(search: Search, nodes: Nodes, action: int, sibling: int) -> int:
    node = nodes[search.node_count]
    node.action = action
    node.first_child = NONE
    node.sibling = sibling
    node.visits, node.trials, node.gain = 0, 0, 0.0
    search.node_count += 1
    return search.node_count - 1


@kernel
def expand(game: State, rules: Rules, search: Search, nodes: Nodes, first: Node, payable: RouteSet) -> None:
    """Add a child after the first for each payable route that has none, while there is room."""
    new = local(ROUTE_SET)
    outlook = local(OUTLOOK)
    planners_worth = 0.0
    looked = False
    for word in range(rules.words):
        new.words[word] = payable.words[word]
    child = first.sibling
    while child != NONE:
        route = nodes[child].action - FIRST_CLAIM
        new.words[word_of(route)] &= ~bit_of(route)
        child = nodes[child].sibling
    for word in range(rules.words):
        for route in members(new.words[word], word):
            if search.node_count == len(nodes):
                return
            action = FIRST_CLAIM + route
            if not looked:
                look_ahead(game, rules, search.seats[game.seat].planner, outlook)
                planners_worth = prior_of(game, rules, search, outlook, outlook.choice)[0]
                looked = True
            mean, spread = prior_of(game, rules, search, outlook, action)
            first.sibling = new_node(search, nodes, action, first.sibling)
            added = nodes[first.sibling]
            added.prior_mean = mean - planners_worth
            added.prior_spread = spread


@inline
def gain_of(search: Search, node: Node) -> tuple[float, float]:
    """Return the mean and spread of a claim's gain. A trial has the noise of two rollouts."""
    if node.trials == 0:
        return float(node.prior_mean), float(node.prior_spread)
    variance = 2 * noise_variance(search) / node.trials
    return combined(node.prior_mean, node.prior_spread, node.gain / node.trials, variance)


@kernel
def descend(game: State, rules: Rules, search: Search, nodes: Nodes, path: Path, planners_move: int) -> None:
    """Lengthen a path by the child that may gain most, unless the tree ends here."""
    settings = search.settings
    parent = nodes[path.nodes[path.length - 1]]
    payable = local(ROUTE_SET)
    parent.visits += 1
    if parent.first_child == NONE:
        if parent.visits < settings.widen_after or search.node_count == len(nodes):
            return
        parent.first_child = new_node(search, nodes, PLANNERS_MOVE, NONE)
    find_claimable(game, rules, game.seat, payable)
    expand(game, rules, search, nodes, nodes[parent.first_child], payable)
    best = parent.first_child
    highest = 0.0
    child = nodes[parent.first_child].sibling
    while child != NONE:
        node = nodes[child]
        if node.action != planners_move and holds(payable.words, node.action - FIRST_CLAIM):
            mean, spread = gain_of(search, node)
            path.promise = max(path.promise, mean)
            if mean + settings.optimism * spread > highest:
                best = child
                highest = mean + settings.optimism * spread
        child = node.sibling
    if best != parent.first_child:
        path.fork, path.promise_at_fork = path.length, path.promise
        path.promise = 0.0
    path.nodes[path.length] = best
    path.length += 1
