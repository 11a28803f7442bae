"""Read a caption as a scene graph, by rules and word lists alone."""

import re

Fact = tuple[str, ...]  # (object,), (object, attribute) or (subject, relation, object)

_SKIPPED = frozenset(["a", "an", "the", "is", "are", "and", "of", "there", "some", "it"])
_LINKS = frozenset(["in", "on", "at", "with", "under", "near", "behind", "by", "over"])


def scene_graph(caption: str) -> set[Fact]:
    """The objects, attributes and relations that a caption names."""
    facts: set[Fact] = set()
    run: list[str] = []
    last = link = ""
    for word in [*re.findall(r"[a-z]+", caption.lower()), "and"]:
        is_link = word in _LINKS or word.endswith("ing")
        if not is_link and word not in _SKIPPED:
            run.append(word)
            continue
        if run:
            facts |= {(run[-1],), *((run[-1], attribute) for attribute in run[:-1])}
            if last and link:
                facts.add((last, link, run[-1]))
            last, link, run = run[-1], "", []
        link = word if is_link else link
    return facts
