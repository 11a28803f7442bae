import cmath
from functools import cache
from itertools import combinations, islice, pairwise

import networkx as nx
import pytest

from scotoma.suites.notation.catalogue import TASKS_OF
from scotoma.suites.notation.graph import drawing
from scotoma.suites.notation.graph.tasks import SIZES
from scotoma.suites.notation.items import questions
from tests.support.graph_keys import TRICKS, read_graph, right_options
from tests.support.guessers import best, ceiling, guess

COUNT = 300
each_task = pytest.mark.parametrize("task", TASKS_OF["graph"])


@cache
def made(task):
    return list(islice(questions(task, 0), COUNT))


@each_task
def test_networkx_finds_the_key_and_no_other_option(task):
    for question in made(task):
        assert len(set(question.options)) == 4
        assert right_options(task, question) == [question.key]
        assert nx.is_connected(read_graph(question).to_undirected())


@each_task
def test_the_options_do_not_give_the_key_away(task):
    name, accuracy = best(guess(made(task), TRICKS))
    assert accuracy <= ceiling(COUNT), name


@pytest.mark.parametrize(("task", "spare"), [("path_counting", 3), ("shortest_path", 1)])
def test_the_number_of_edges_does_not_give_it_away(task, spare):
    assert {len(graph.edges) - len(graph) for graph in map(read_graph, made(task))} == {spare}


def test_a_wrong_path_fails_at_one_step_and_one_only_by_its_direction():
    for question in made("path_existence"):
        graph = read_graph(question)
        routes = [[int(node) for node in option.split(",")] for option in question.options]
        assert len({len(route) for route in routes}) == 1
        assert sorted(sum(step not in graph.edges for step in pairwise(each)) for each in routes) == [
            0,
            1,
            1,
            1,
        ]
        assert sum(nx.is_path(graph.to_undirected(), route) for route in routes) in (2, 3)
        assert nx.reciprocity(graph) == 0


@each_task
def test_the_picture_has_the_matrix_s_edges_and_no_others(task):
    for question in made(task)[:8]:
        graph, picture = read_graph(question), question.draw(None).convert("L")
        points = drawing.centres(question.draw.args[1])

        def inked(point, picture=picture):
            return picture.getpixel((int(point.real), int(point.imag))) < 128

        for a, b in combinations(graph, 2):
            along = (points[b] - points[a]) / abs(points[b] - points[a])
            line = [points[a] + (points[b] - points[a]) * part / 20 for part in range(5, 16)]
            assert all(map(inked, line)) == (graph.has_edge(a, b) or graph.has_edge(b, a))
            for start, end, way in ((a, b, along), (b, a, -along)):
                base = points[end] - way * (drawing.NODE + drawing.HEAD_LENGTH - 2)
                has_head = inked(base + way * 3j) and inked(base - way * 3j)
                assert has_head == (graph.is_directed() and graph.has_edge(start, end))


@pytest.mark.parametrize("size", SIZES)
def test_no_edge_nears_a_node_and_no_arrowheads_touch(size):
    assert drawing.RING * (1 - cmath.cos(cmath.tau / size).real) > drawing.NODE + 15
    between_heads = (drawing.NODE + drawing.HEAD_LENGTH) * cmath.pi / size
    assert between_heads > drawing.HEAD_WIDTH + 2
