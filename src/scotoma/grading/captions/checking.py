"""Check a tuple against the image: what the image-text model is shown, and what counts as seen."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from scotoma.grading.captions.graphs import Fact
from scotoma.grading.captions.graphs.grammar import NUMBERS, PREPOSITIONS
from scotoma.grading.captions.graphs.kinds import PORTIONS
from scotoma.grading.captions.graphs.lemmas import ing_form, is_plural, plural
from scotoma.grading.captions.graphs.lists import spellings, words

DEFAULT_CHECKER = "google/siglip-base-patch16-224"

# From bench/picture_check.py. They hold for the wording below: change one, and calibrate the other again.
_CALIBRATED = {1: 0.0195, 2: 0.028, 3: 0.031}
_VISMODAL_CLIP = 0.25

_NUMBER_WORDS = {digits: word for word, digits in NUMBERS.items()}
_UNCOUNTED = words("""
    water snow grass sand dirt food furniture luggage hair fur bread rice broccoli meat cheese wine coffee
    milk juice fruit graffiti clothing gear equipment traffic smoke rain fog hay wood gravel foliage pasta
""")
_DONE_TO_IT = spellings("""
    attached=attach parked=park filled=fill made=make tied=tie mounted=mount topped=top painted=paint
    wrapped=wrap stacked=stack placed=place connected=connect written=write printed=print decorated=decorate
    perched=perch lined=line docked=dock arranged=arrange displayed=display set=set stopped=stop
""")
_IN_PLAIN_ENGLISH = {
    "have": "with",
    "on side of": "on the side of",
    "on middle of": "in the middle of",
    "in center of": "in the center of",
    "on bottom of": "at the bottom of",
    "on back of": "on the back of",
    "on edge of": "on the edge of",
    "in end of": "at the end of",
    "in corner of": "in the corner of",
    "at base of": "at the base of",
    "at foot of": "at the foot of",
    "at the left of": "to the left of",
    "on the right side of": "to the right of",
}
_STARTS_A_PREPOSITION = frozenset(usual.split()[0] for usual in PREPOSITIONS.values())


def phrase(fact: Fact) -> str:
    """The tuple as a caption, such as "a photo of a man riding a horse"."""
    if len(fact) == 3:
        return f"a photo of {_one(fact[0])} {_relation(fact[1])} {_one(fact[2])}"
    return f"a photo of {_described(*fact) if len(fact) == 2 else _one(fact[0])}"


def thresholds(spec: str) -> Mapping[int, float] | None:
    """The cosine at or over which a tuple of each length counts as seen, where that is known."""
    if spec == DEFAULT_CHECKER:
        return dict(_CALIBRATED)
    return dict.fromkeys(_CALIBRATED, _VISMODAL_CLIP) if _is_clip(spec) else None


def _is_clip(spec: str) -> bool:
    """A folder is known by its configuration, and a hub id by its name, so that this needs no network."""
    try:
        config = json.loads((Path(spec).expanduser() / "config.json").read_bytes())
    except (OSError, ValueError, RuntimeError):
        return re.search(r"(?:^|[-_])clip(?:$|[-_])", spec.rpartition("/")[2].lower()) is not None
    return isinstance(config, dict) and config.get("model_type") == "clip"


def _one(name: str) -> str:
    head = name.rpartition(" ")[2]
    if head in _UNCOUNTED or is_plural(head):
        return name
    return f"{'an' if re.match('[aeio]|u(?!ni|[rst][aeiou])', name) else 'a'} {name}"


def _described(name: str, attribute: str) -> str:
    if attribute.isdecimal():
        return f"{_NUMBER_WORDS.get(attribute, attribute)} {plural(name)}"
    if attribute == "group of":
        return f"a group of {plural(name)}"
    if attribute in PORTIONS:
        return f"a {attribute} of {name}"
    if attribute.startswith(("on the ", "taking ")) or attribute in ("up", "down", "outside"):
        return f"{_one(name)} {attribute}"
    return _one(f"{attribute} {name}")


def _relation(relation: str) -> str:
    verb, _, preposition = relation.partition(" ")
    if relation in _IN_PLAIN_ENGLISH or verb in _STARTS_A_PREPOSITION:
        return _IN_PLAIN_ENGLISH.get(relation, relation)
    participle = _DONE_TO_IT[verb] if preposition and verb in _DONE_TO_IT else ing_form(verb)
    return f"{participle} {_IN_PLAIN_ENGLISH.get(preposition, preposition)}".strip()
