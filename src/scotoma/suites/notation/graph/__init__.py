"""Small graphs, as adjacency matrices and as drawings."""

from scotoma.suites.notation.domain import Domain
from scotoma.suites.notation.graph import tasks

GRAPH = Domain(
    name="graph",
    notation_kind="adjacency matrix",
    tasks={
        "path_counting": tasks.endless(tasks.path_counting),
        "path_existence": tasks.endless(tasks.path_existence),
        "shortest_path": tasks.endless(tasks.shortest_path),
        "bfs_traversal": tasks.endless(tasks.bfs_traversal),
    },
)
