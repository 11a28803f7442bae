"""The right options of a graph question, found by networkx from the question's own words and matrix."""

import json
import re
from itertools import pairwise

import networkx as nx
import numpy as np


def read_graph(question):
    kind = nx.Graph if "undirected" in question.text else nx.DiGraph
    return nx.from_numpy_array(np.array(json.loads(question.notation)), create_using=kind)


def right_options(task, question):
    graph = read_graph(question)
    nodes = [int(node) for node in re.findall(r"node (\d+)", question.text)]
    if task == "path_counting":
        right = [[len(list(nx.all_simple_paths(graph, *nodes)))]]
    elif task == "shortest_path":
        right = [[nx.shortest_path_length(graph, *nodes)]]
    elif task == "path_existence":
        right = list(nx.all_simple_paths(graph, *nodes))
    else:
        right = [[*nodes, *(node for _, node in nx.bfs_edges(graph, *nodes, sort_neighbors=sorted))]]
    return [place for place, option in enumerate(question.options) if json.loads(f"[{option}]") in right]


def _steps(option):
    return set(pairwise(option.split(", ")))


TRICKS = {
    "descents": lambda text, options: [sum(a > b for a, b in _steps(option)) for option in options],
    "steps shared": lambda text, options: [
        sum(len(_steps(option) & _steps(other)) for other in options) for option in options
    ],
    "nearest two": lambda text, options: [-abs(int(option[0]) - 2) for option in options],
}
