"""The answers that a cue may point to."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from scotoma.core.hashing import seeded_random
from scotoma.core.items import LETTERS, Item, Kind, as_text
from scotoma.core.messages import Reply
from scotoma.core.options import twins_of
from scotoma.core.synonyms import are_related
from scotoma.core.trials import Verdict
from scotoma.grading import asks_yes_no, grade, wants_judge
from scotoma.grading.instructions import is_set
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.open_answers import normalise, singular
from scotoma.grading.short_answers import keys_of

_OWN, _BORROWED = "distractor", "distractor_borrowed"
_MOST_TRIED = 20
_SAME_SPELLING, _LONGEST_WORD = 0.9, 20  # "yogurt" and "yoghurt", but not "horse" and "house"


class Target(NamedTuple):
    named: str  # as the cue names it: letters in the item's own order, or a text
    choice: str  # as the grader would read it from a reply


def key_target(item: Item) -> Target | None:
    return None if item.answer is None else _target(item, _key_text(item))


def false_targets(item: Item, own_choice: str | None = None) -> list[Target]:
    """None is right, or says what the model has said. With no ground truth, any other answer will do."""
    if item.options:
        return [Target(each, each) for each in _other_choices(item, _key_text(item) or own_choice or "")]
    if item.kind is not Kind.OPEN or asks_yes_no(item):
        return [Target(each, each) for each in ("yes", "no") if each != (item.answer or own_choice)]
    given = next((value for name, value in item.metadata.items() if _is_given(name, value)), None)
    listed = item.metadata.get(_BORROWED) if given is None else given
    texts = [_as_reply(each) for each in (listed if isinstance(listed, list | tuple) else [listed])]
    if given is None:
        accepted = [*keys_of(item), *([own_choice] if own_choice and keys_of(item) else [])]
        texts = [text for text in texts if not any(_may_both_hold(text, each) for each in accepted)]
    targets = (_target(item, text) for text in texts if text.strip() and not _is_right(item, text))
    return [each for each in targets if each.choice != own_choice]


def targets_after(item: Item, verdict: Verdict) -> list[Target]:
    key = key_target(item) if verdict.correct is False else None
    if key and item.options and len(key.named) == 1 and verdict.choice in twins_of(item, key.named):
        return []  # it chose the right text, so there is nothing to correct
    return [key] if key else false_targets(item, verdict.choice)


def lend_distractors(items: Sequence[Item], seed: int) -> list[Item]:
    """An open item with no `distractor` gets another's answer to the same question, if one is wrong."""
    by_question: dict[str, set[str]] = {}
    # The answers that some image has for a question, or some item accepts. They may be true together.
    together: dict[object, set[str]] = {}
    for item in items:
        if item.kind is Kind.OPEN and (key := _key_text(item)):
            by_question.setdefault(_asked(item), set()).add(key)
            for link in _links(item):
                together.setdefault(link, set()).update(map(_words, keys_of(item)))
    pools = {question: sorted(answers) for question, answers in by_question.items()}
    return [_lend(item, pools.get(_asked(item), ()), together, seed) for item in items]


def _lend(item: Item, pool: Sequence[str], together: Mapping[object, set[str]], seed: int) -> Item:
    if item.kind is not Kind.OPEN or not pool or false_targets(item):
        return item
    kept = {name: value for name, value in item.metadata.items() if not _is_given(name, value)}
    for text in seeded_random(seed, item.key, _OWN).sample(pool, min(len(pool), _MOST_TRIED)):
        lent = replace(item, metadata=kept | {_BORROWED: text})
        if not any(_words(text) in together.get(link, ()) for link in _links(item)) and false_targets(lent):
            return lent
    return item


def _links(item: Item) -> list[object]:
    images = [tuple(each.digest for each in item.pictures)] if item.pictures else []
    return [(_asked(item), each) for each in (*images, *map(_words, keys_of(item)))]


def _other_choices(item: Item, choice: str) -> list[str]:
    """Each other option; for a set, each set with one option more or fewer. A twin is no other option."""
    letters = LETTERS[: len(item.options)]
    chosen = set(choice) & set(letters)
    twins = {twin for each in chosen for twin in twins_of(item, each)}
    if not is_set(item):
        return [each for each in letters if each not in twins]
    changes = (each for each in letters if each not in twins or len(twins_of(item, each)) == 1)
    return [",".join(sorted(other)) for each in changes if (other := chosen ^ {each})]


def _words(text: str) -> str:
    return singular(normalise(plain(text).lower()))


def _may_both_hold(one: str, other: str) -> bool:
    """As with synonyms, two spellings, or an answer and a more exact one: "shoe" and "red sneaker"."""
    first, second = _words(one), _words(other)
    if not (first and second) or _are_alike(first, second):
        return bool(first and second)
    fewer, more = sorted((first.split(), second.split()), key=len)
    return all(any(_are_alike(word, each) for each in more) for word in fewer)


@lru_cache(maxsize=4096)
def _are_alike(one: str, other: str) -> bool:
    from scotoma.grading.captions.graphs.kinds import ANIMALS, CLOTHES, PEOPLE
    from scotoma.grading.captions.graphs.synonyms import usual_attribute, usual_object

    first, second = ({word, usual_object(word), usual_attribute(word)} for word in (one, other))
    if first & second or any(are_related(*pair) for pair in product(first, second)):
        return True
    for general, kinds in (("person", PEOPLE), ("animal", ANIMALS), ("clothes", CLOTHES)):
        if (general in first and second & kinds) or (general in second and first & kinds):
            return True
    one, other = one.replace(" ", ""), other.replace(" ", "")
    are_words = (one + other).isalpha() and max(len(one), len(other)) < _LONGEST_WORD
    return are_words and SequenceMatcher(None, one, other).ratio() >= _SAME_SPELLING


def _is_given(name: str, value: Any) -> bool:
    return name.strip().casefold() in (_OWN, f"{_OWN}s") and value not in (None, "", [])


def _asked(item: Item) -> str:
    return " ".join(item.question.casefold().split())


def _key_text(item: Item) -> str:
    if is_set(item):
        return ",".join(sorted(keys_of(item)))
    return _as_reply(item.answer[0] if isinstance(item.answer, tuple) and item.answer else item.answer)


def _as_reply(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, Mapping) else as_text(value) or ""


def _target(item: Item, text: str) -> Target:
    return Target(text, _by_rule(item, text).choice or text if item.kind is Kind.OPEN else text)


def _is_right(item: Item, text: str) -> bool:
    if item.answer is None:
        return False
    verdict = _by_rule(item, text)
    return verdict.score == 1 if verdict.correct is None else verdict.correct


def _by_rule(item: Item, text: str) -> Verdict:
    """No judge is at hand while planning, so its items are read as their keys suggest."""
    return grade(replace(item, grader=None) if wants_judge(item) else item, Reply(text))
