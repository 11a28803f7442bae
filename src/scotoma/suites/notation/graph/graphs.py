"""Random graphs that are built to have a given answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from random import Random

Edge = tuple[int, int]
Route = tuple[int, ...]


@dataclass(frozen=True)
class Graph:
    size: int
    edges: tuple[Edge, ...]
    directed: bool = False

    def neighbours(self) -> list[list[int]]:
        arcs = self.edges if self.directed else (*self.edges, *((b, a) for a, b in self.edges))
        return [sorted(b for a, b in arcs if a == node) for node in range(self.size)]

    def matrix(self) -> str:
        rows = (str([int(node in near) for node in range(self.size)]) for near in self.neighbours())
        return "[" + ",\n ".join(rows) + "]"


def with_path_count(rng: Random, size: int, start: int, end: int, count: int) -> Graph:
    """Always a tree and four more edges, so that their number tells nothing."""
    while True:
        nodes = rng.sample(range(size), size)
        tree = [(rng.choice(nodes[:place]), nodes[place]) for place in range(1, size)]
        graph = Graph(size, _add_edges(rng, tree, combinations(nodes, 2), 4))
        if _count_paths(graph.neighbours(), (start,), end) == count:
            return graph


def with_distance(rng: Random, size: int, start: int, end: int, distance: int) -> Graph:
    """Nodes lie in levels, and no edge skips one. Always a tree and two more edges."""
    others = [node for node in range(size) if node not in (start, end)]
    while True:
        rng.shuffle(others)
        spine = [start, *others[: distance - 1], end]
        level = {node: place for place, node in enumerate(spine)}
        tree = list(pairwise(spine))
        for node in others[distance - 1 :]:
            parent = rng.choice(list(level))
            level[node] = level[parent] + 1
            tree.append((parent, node))
        allowed = [(a, b) for a, b in combinations(level, 2) if abs(level[a] - level[b]) <= 1]
        edges = _add_edges(rng, tree, allowed, 2)
        if len(edges) == size + 1:
            return Graph(size, edges)


def with_search_order(rng: Random, order: Route) -> Graph:
    """A node is queued by its first neighbour in the order, so any other edge to it starts later."""
    parents = [0, 0]  # by place in the order
    for place in range(2, len(order)):
        # One parent queues its nodes in ascending order.
        moves_on = order[place] < order[place - 1] or rng.random() < 0.25
        parents.append(parents[-1] + moves_on)
    tree = [(order[parents[place]], order[place]) for place in range(1, len(order))]
    allowed = [(order[a], order[b]) for a, b in combinations(range(len(order)), 2) if a > parents[b]]
    return Graph(len(order), _add_edges(rng, tree, allowed, 3))


def own_steps(routes: Sequence[Route]) -> list[list[Edge]]:
    """For each route, the steps that no other takes."""
    steps = [step for route in routes for step in pairwise(route)]
    return [[step for step in pairwise(route) if steps.count(step) == 1] for route in routes]


def with_one_route(rng: Random, size: int, routes: Sequence[Route], key: int) -> Graph:
    """Every other route fails at just one step, where the arrow points back or is missing."""
    edges = list(dict.fromkeys(step for route in routes for step in pairwise(route)))
    free = [pair for pair in combinations(range(size), 2) if pair not in edges and pair[::-1] not in edges]
    turned = rng.sample([True, False, rng.random() < 0.5], 3)
    for place, steps in enumerate(own_steps(routes)):
        if place != key:
            a, b = rng.choice(steps)
            edges.remove((a, b))
            edges += [(b, a)] if turned.pop() else []
    rng.shuffle(free)
    joined = {routes[key][0]}
    while len(joined) < size:  # more arrows, until the graph is in one piece
        leaving = [(a, b) for a, b in edges + free if (a in joined) != (b in joined)]
        if leaving[0] not in edges:
            edges.append(rng.choice([leaving[0], leaving[0][::-1]]))
        joined.update(leaving[0])
    return Graph(size, tuple(sorted(edges)), directed=True)


def _add_edges(rng: Random, tree: Sequence[Edge], allowed: Iterable[Edge], most: int) -> tuple[Edge, ...]:
    taken = {(min(edge), max(edge)) for edge in tree}
    free = sorted({(min(edge), max(edge)) for edge in allowed} - taken)
    return tuple(sorted([*taken, *rng.sample(free, min(most, len(free)))]))


def _count_paths(neighbours: Sequence[Sequence[int]], path: Route, end: int) -> int:
    if path[-1] == end:
        return 1
    onward = (node for node in neighbours[path[-1]] if node not in path)
    return sum(_count_paths(neighbours, (*path, node), end) for node in onward)
