"""Read a caption as a scene graph, by rules and word lists alone."""

from scotoma.core.errors import InputError
from scotoma.grading.captions.graphs.clauses import Fact, Graph, Memory, Sentence
from scotoma.grading.captions.graphs.phrases import find_series, find_things, split_run_ons
from scotoma.grading.captions.graphs.sentences import sentences
from scotoma.grading.captions.graphs.tagging import tag_words

__all__ = ["Fact", "scene_graph"]


def scene_graph(caption: str) -> set[Fact]:
    """A caption's (object,), (object, attribute) and (subject, relation, object) tuples, lemmatised."""
    if not isinstance(caption, str):
        raise InputError(f"a caption must be text, not {type(caption).__name__}")
    graph, memory = Graph(), Memory()
    for sentence in sentences(caption):
        for clauses in split_run_ons(find_series(find_things(tag_words(sentence)))):
            Sentence(graph, memory).read(clauses)
    return graph.facts
