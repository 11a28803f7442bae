"""The graph tasks. Each draws its question and options, then the key among them, then a graph to fit."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random

from scotoma.suites.notation.domain import Question, Task
from scotoma.suites.notation.graph import graphs
from scotoma.suites.notation.graph.drawing import arrange, draw
from scotoma.suites.notation.graph.graphs import Graph, Route

SIZES = (8, 9)
MOST_ARROWS = 13
UNDIRECTED = "The graph is undirected, and its nodes are numbered from 0."
DIRECTED = (
    "The graph is directed, and its nodes are numbered from 0. An edge from node i to node j is an arrow "
    "that points at j in a drawing, and a 1 in row i, column j of a matrix."
)


def endless(make: Callable[[Random], Question]) -> Task:
    def stream(rng: Random, files: Sequence[Path]) -> Iterator[Question]:
        while True:
            yield make(rng)

    return stream


def path_counting(rng: Random) -> Question:
    size, start, end = _ends(rng)
    counts, key = _four_running(rng, 2, 9), rng.randrange(4)
    text = (
        f"{UNDIRECTED} A simple path follows edges and visits no node twice. "
        f"How many different simple paths lead from node {start} to node {end}?"
    )
    return _question(rng, text, counts, key, graphs.with_path_count(rng, size, start, end, counts[key]))


def shortest_path(rng: Random) -> Question:
    size, start, end = _ends(rng)
    lengths, key = _four_running(rng, 2, 6), rng.randrange(4)
    text = (
        f"{UNDIRECTED} The length of a path is the number of its edges. "
        f"What is the length of the shortest path from node {start} to node {end}?"
    )
    return _question(rng, text, lengths, key, graphs.with_distance(rng, size, start, end, lengths[key]))


def path_existence(rng: Random) -> Question:
    size, start, end = _ends(rng)
    routes, key = _routes(rng, size, start, end), rng.randrange(4)
    text = (
        f"{DIRECTED} A path follows each of its edges in that edge's direction. "
        f"Which list of nodes is a path from node {start} to node {end}?"
    )
    return _question(rng, text, _listed(routes), key, graphs.with_one_route(rng, size, routes, key))


def bfs_traversal(rng: Random) -> Question:
    orders, key = _orders(rng, rng.choice(SIZES)), rng.randrange(4)
    text = (
        f"{UNDIRECTED} A breadth-first search keeps a queue. It visits the node at the front, and adds to "
        "the back that node's neighbours that were never queued, the lowest number first. "
        f"In what order does a breadth-first search from node {orders[0][0]} visit the nodes?"
    )
    return _question(rng, text, _listed(orders), key, graphs.with_search_order(rng, orders[key]))


def _ends(rng: Random) -> tuple[int, int, int]:
    size = rng.choice(SIZES)
    start, end = rng.sample(range(size), 2)
    return size, start, end


def _four_running(rng: Random, least: int, most: int) -> range:
    """Neighbouring numbers, so that an estimate does not pass for a count."""
    first = rng.randint(least, most - 3)
    return range(first, first + 4)


def _routes(rng: Random, size: int, start: int, end: int) -> list[Route]:
    """Four of one length, each of which can be broken alone, and none running against another."""
    inner = [node for node in range(size) if node not in (start, end)]
    stops = rng.choice((2, 3))
    while True:
        routes = [(start, *rng.sample(inner, stops), end) for _ in range(4)]
        steps = {step for route in routes for step in pairwise(route)}
        one_way = not any((b, a) in steps for a, b in steps)
        if one_way and len(steps) <= MOST_ARROWS and all(graphs.own_steps(routes)):
            return routes


def _orders(rng: Random, size: int) -> list[Route]:
    """An order with neither, either or both of two swaps, so that none is the centre of the rest."""
    nodes = rng.sample(range(size), size)
    cuts = [0, 1, *sorted(rng.sample(range(3, size), 2)), size]
    # Ascending runs, as a search gives; an order with none fits only a bare chain.
    orders = [tuple(node for a, b in pairwise(cuts) for node in sorted(nodes[a:b]))]
    places = rng.sample(range(2, size), 4)
    for a, b in (sorted(places)[:2], sorted(places)[2:]):
        swap = {a: b, b: a}
        orders += [tuple(order[swap.get(place, place)] for place in range(size)) for order in orders]
    return rng.sample(orders, 4)


def _listed(routes: Sequence[Route]) -> list[str]:
    return [", ".join(map(str, route)) for route in routes]


def _question(rng: Random, text: str, options: Sequence[object], key: int, graph: Graph) -> Question:
    a, b, c, d = map(str, options)
    return Question(text, graph.matrix(), (a, b, c, d), key, partial(draw, graph, arrange(rng, graph)))
