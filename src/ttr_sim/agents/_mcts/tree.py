"""The tree below the root: which move the searching seat tries at its later turns."""

import math
from typing import Annotated, Any, TypeAlias

from ttr_sim._core.jit import inline, kernel, record_of
from ttr_sim._core.layout import NONE, Rules, State, layout
from ttr_sim._core.machine import local
from ttr_sim.agents._mcts.candidates import propose
from ttr_sim.agents._mcts.records import CANDIDATES, MAX_DEPTH, MAX_WIDTH, Nodes, Search

# The nodes that one rollout passed, and how it came out.
PATH = layout(("length", "i8"), ("nodes", "i8", MAX_DEPTH), ("growing", "?"), ("value", "f8"))
PATHS = layout(("of_candidate", PATH, MAX_WIDTH))
Path: TypeAlias = Annotated[Any, record_of(PATH)]
PRIOR_VISITS = 8.0  # a node starts as if it had so many visits, at the value that its prior gives


@inline
def new_node(search: Search, nodes: Nodes, action: int, sibling: int) -> int:
    node = nodes[search.node_count]
    node.action, node.first_child, node.sibling, node.visits, node.gain = action, NONE, sibling, 0, 0.0
    search.node_count += 1
    return search.node_count - 1


@inline
def find_child(nodes: Nodes, parent: int, action: int) -> int:
    child = nodes[parent].first_child
    while child != NONE and nodes[child].action != action:
        child = nodes[child].sibling
    return child


@kernel
def descend(game: State, rules: Rules, search: Search, nodes: Nodes, path: Path) -> int:
    """Choose among this world's candidates by an upper confidence bound. NONE leaves the move to the planner."""
    settings, parent = search.settings, path.nodes[path.length - 1]
    visits = nodes[parent].visits
    path.growing = path.length < settings.depth and visits >= settings.widen_after
    if not path.growing:
        return NONE
    candidates, usual = local(CANDIDATES), nodes[parent].gain / max(1, visits)
    propose(game, rules, search, settings.inner_width, candidates)
    action, most = NONE, -math.inf
    for place in range(candidates.count):
        child, weight = find_child(nodes, parent, candidates.actions[place]), PRIOR_VISITS
        gain = settings.prior_weight * (candidates.priors[place] - candidates.priors[0])
        if child != NONE:
            gain += nodes[child].gain - usual * nodes[child].visits
            weight += nodes[child].visits
        bound = gain / weight + settings.exploration * math.sqrt(math.log(1.0 + visits) / weight)
        if bound > most:
            action, most = candidates.actions[place], bound
    child = find_child(nodes, parent, action)
    if child == NONE:
        path.growing = False  # a rollout adds one node at most
        if search.node_count == len(nodes):
            return action
        child = nodes[parent].first_child = new_node(search, nodes, action, nodes[parent].first_child)
    path.nodes[path.length] = child
    path.length += 1
    return action


@inline
def back_up(nodes: Nodes, path: Path, baseline: float) -> None:
    for step in range(path.length):
        nodes[path.nodes[step]].visits += 1
        nodes[path.nodes[step]].gain += path.value - baseline
