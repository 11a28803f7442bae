"""Group a caption's tagged words into phrases."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from scotoma.grading.captions.graphs import kinds
from scotoma.grading.captions.graphs.grammar import DENYING_DETERMINERS, PLACES
from scotoma.grading.captions.graphs.lists import words
from scotoma.grading.captions.graphs.qualities import COLOURS, DESCRIBING_NOUNS, MATERIALS, SHADES, SIZES
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word

_LONGEST = 12  # two series in one relation give the product of their lengths

_RENAMED = {"guy": "person", "guys": "people"}
_COVERINGS = {"covered": "cover", "capped": "cover", "lined": "line"}
_DRINKS = words("wine beer champagne water shot drinking empty")
_COLOUR_WORDS = words("color colour colored coloured")
_NO_HEADS = DESCRIBING_NOUNS | kinds.SPORTS | _COLOUR_WORDS
_SECOND_HALVES = words("""
    colored shaped sleeved sleeve haired skinned legged fashioned sized size story themed
""")

# Bounds that no real phrase reaches. Without them, a model that stutters would cost more than its length.
_LONGEST_PHRASE = 24
_MOST_OFS = 6

_OPENERS = frozenset({"DETERMINER", "POSSESSIVE", "NUMBER", "ADJECTIVE", "NOUN"})
_INSIDE = frozenset({"DETERMINER", "NUMBER", "ADJECTIVE", "NOUN", "GENITIVE", "AND", "COMMA"})
_BEFORE_A_CREATURE = DESCRIBING_NOUNS | kinds.SPORTS
_PRESENTING = ("see", "show", "depict", "capture", "present", "feature")
_ON_DISPLAY = ("on", "above", "over", "behind", "near", "next to", "hang", "attach", "tape", "mount", "frame")


@dataclass(slots=True, eq=False)
class Thing:
    name: str  # empty for a pronoun, and for a phrase that names nothing to be seen
    head: str = ""  # its last noun, or the pronoun
    attributes: list[str] = field(default_factory=list)
    ties: list[tuple[Thing, str, Thing]] = field(default_factory=list)  # from "'s", "of" and the like
    determiner: str = ""
    plural: bool = False
    denied: bool = False
    pronoun: bool = False
    whole: Thing | None = None  # the dog, in "the ear of a dog"

    def untied(self) -> Thing:
        """A copy of what it is in itself."""
        attributes = self.attributes.copy()
        return Thing(
            self.name, self.head, attributes, [], self.determiner, self.plural, self.denied, self.pronoun
        )

    @property
    def is_owned(self) -> bool:
        return self.determiner in ("his", "her", "its", "their")

    @property
    def is_person(self) -> bool:
        return self.head in kinds.PEOPLE

    @property
    def is_alive(self) -> bool:
        return self.head in kinds.CREATURES

    @property
    def is_worn(self) -> bool:
        return self.head in kinds.CLOTHES or self.name in ("top", "tank top")

    @property
    def is_body_part(self) -> bool:
        return self.head in kinds.BODY_PARTS


Series = list[Thing]  # "a fork, a knife and a spoon"


def any_named(series: Series) -> bool:
    for thing in series:  # noqa: SIM110 (a generator takes four times as long, and this is asked all the time)
        if thing.name:
            return True
    return False


def find_series(parts: list[Word | Thing]) -> list[Word | Series]:
    joined: list[Word | Series] = []
    has_verb = False
    padded = [*parts, EDGE]
    fronted = isinstance(padded[0], Word) and padded[0].tag == "PREPOSITION"
    for at, part in enumerate(parts):
        if isinstance(part, Word):
            has_verb = _is_finite(part) or (has_verb and part.tag not in ("WHILE", "RELATIVE"))
            joined.append(part)
            continue
        start = len(joined)
        while start and len(joined) - start < 2 and _is_join(joined[start - 1]):
            start -= 1
        # Commas are often left out: "a tub a toilet and a sink".
        series = joined[start - 1] if start else None
        if (
            isinstance(series, list)
            and len(series) < _LONGEST
            and (start < len(joined) or (part.determiner in ("a", "an") and _goes_on(padded[at + 1])))
        ):
            is_subject = start == 1
            opens_clause = not is_subject and _opens_clause(series, part, padded[at + 1], has_verb)
            if not (opens_clause or part.pronoun or series[-1].pronoun or (fronted and start == 2)):
                part.denied |= series[-1].denied and not part.determiner
                series.append(part)
                del joined[start:]
                continue
        joined.append([part])
    return joined


def split_run_ons(chunks: list[Word | Series]) -> Iterator[list[Word | Series]]:
    """Start afresh at "and on the table there is", which would otherwise go on about the last subject."""
    start = 0
    for at, lead in enumerate(chunks[3:]):
        if isinstance(lead, list) and lead[0].head in ("there", "we", "i"):
            place = chunks[at + 1]
            if _is_join(chunks[at]) and isinstance(place, Word) and place.tag == "PREPOSITION":
                yield chunks[start:at]
                start = at + 1
    yield chunks[start:]


def _is_join(part: Word | Series) -> bool:
    return isinstance(part, Word) and part.tag in ("AND", "COMMA")


def _goes_on(after: Word | Thing) -> bool:
    return isinstance(after, Thing) or after.tag in ("AND", "COMMA")


def _is_finite(word: Word) -> bool:
    return word.tag == "BE" or (word.tag == "VERB" and word.form in ("PLAIN", "THIRD_PERSON"))


def _opens_clause(series: Series, thing: Thing, after: Word | Thing, has_verb: bool) -> bool:
    """Whether what follows "and" is a new subject: "a cat on a bed and a dog on the floor"."""
    if not isinstance(after, Word):
        return False
    if _is_finite(after) and has_verb:
        return True
    return thing.is_alive and not series[-1].is_alive and after.tag in ("VERB", "PREPOSITION", "BE")


def read_phrase(phrase: list[Word]) -> Thing | None:
    """None for adjectives that stand alone."""
    # Phrases recur, but each sentence needs its own thing to change. The few with ties are read afresh.
    known = _read_once(*phrase)
    return known.untied() if known and not known.ties else _read_with_owners(*phrase)


def _read_with_owners(*phrase: Word) -> Thing | None:
    owner: Thing | None = None
    start = 0
    for at, word in enumerate([*phrase, EDGE]):
        if word.tag == "GENITIVE" or (word is EDGE and at > start):
            thing = _read_simple_phrase(phrase[start:at])
            if owner and not (thing and thing.name):
                thing = None  # "the train's side" is about the train
            if thing and owner:
                thing.ties += [*owner.ties, (owner, "have", thing)]
                thing.determiner = "'s"
            owner, start = thing or owner, at + 1
    return owner


_read_once = lru_cache(maxsize=16_384)(_read_with_owners)


def read_qualities(modifiers: Sequence[Word]) -> list[str]:
    found: list[str] = []
    before = EDGE
    for word in modifiers:
        if word.tag == "NUMBER":
            if word.lemma != "1" and word.lemma.isdecimal():
                found.append(word.lemma)
        elif word.tag in ("ADJECTIVE", "NOUN"):
            if word.text in _COLOUR_WORDS and before.text in COLOURS:
                continue
            if found and _is_one_quality(before, word):
                found[-1] += f" {word.text}"
            elif word.text not in ("color", "colour", "looking"):
                found.append("wooden" if word.text == "wood" else word.text)
        before = word
    return found


def _is_one_quality(first: Word, second: Word) -> bool:
    """As "light blue", "heart shaped" and "sun dried" are."""
    if second.text in COLOURS:
        return first.text in SHADES
    if second.text in _SECOND_HALVES:
        return first.tag in ("ADJECTIVE", "NOUN") or (first.tag == "NUMBER" and first.lemma != "1")
    return second.form == "PAST" and first.tag == "NOUN" and first.text not in MATERIALS


def _read_simple_phrase(phrase: Sequence[Word]) -> Thing | None:
    nouns = [at for at, word in enumerate(phrase) if word.tag == "NOUN"]
    if not nouns:
        if phrase[0].tag == "ADJECTIVE":
            return None
        return Thing(
            "", phrase[-1].text, read_qualities(phrase)
        )  # "two of the", or a phrase that was cut off
    for last in nouns:
        if phrase[last].lemma in ("word", "number", "letter"):
            break  # what follows is what is written
    if phrase[last].lemma in kinds.ABSTRACT and last - 1 in nouns and phrase[last - 1].text not in _NO_HEADS:
        last -= 1  # "a street scene" is about the street
    noun, modifiers = phrase[last], list(phrase[:last])
    name = _RENAMED.get(noun.text, noun.lemma)
    thing = Thing(name, name.rpartition(" ")[2], plural=noun.plural)
    if modifiers and modifiers[-1].tag == "NOUN" and _absorb_noun(thing, modifiers[-1]):
        modifiers.pop()
    for at in range(1, len(modifiers)):
        if modifiers[at].text in _COVERINGS and modifiers[at - 1].tag == "NOUN":
            cover = modifiers[at - 1].lemma
            thing.ties.append((Thing(cover, cover), _COVERINGS[modifiers[at].text], thing))
            del modifiers[at - 1 : at + 1]
            break
    if qualities := read_qualities(modifiers):
        thing.attributes = [quality for quality in qualities if quality != noun.text]
    if name == "glasses" and any(word.tag == "NUMBER" or word.text in _DRINKS for word in modifiers):
        thing.name = thing.head = "glass"
    if phrase[0].tag in ("DETERMINER", "POSSESSIVE", "NUMBER"):
        thing.determiner = phrase[0].text
    thing.denied = thing.determiner in DENYING_DETERMINERS
    if _names_nothing(thing):
        thing.name = ""
    return thing


def _names_nothing(thing: Thing) -> bool:
    if thing.name == "top":
        return COLOURS.isdisjoint(thing.attributes)  # a red top is worn
    if thing.name == "back":
        return thing.determiner == "the"  # his back is no place
    if thing.name in ("object", "item"):
        return (
            thing.plural and not thing.attributes
        )  # "some objects" is what a model says when it cannot tell
    return thing.name in kinds.ABSTRACT


def _absorb_noun(thing: Thing, modifier: Word) -> bool:
    """Take the noun before the head as its owner or as part of its name. If neither, it is an attribute."""
    noun = modifier.lemma
    if noun == thing.name:
        return True
    alive = noun in kinds.CREATURES
    if (
        (alive and (thing.is_body_part or modifier.plural))
        or (noun in kinds.PEOPLE and thing.is_worn and noun not in ("cowboy", "baby", "chef"))
        or (noun in kinds.WHOLES and thing.head in kinds.PARTS)
    ):
        thing.ties.append((Thing(noun, noun), "have", thing))
        return True
    if (
        modifier.text in DESCRIBING_NOUNS
        or noun in _COLOUR_WORDS
        or noun in _SECOND_HALVES
        or " " in thing.name
    ):
        return False
    if (thing.name in kinds.INCOMPLETE or noun in kinds.SPORTS) and thing.name not in kinds.ABSTRACT:
        thing.name = f"{modifier.text} {thing.name}"
        return True
    return noun in kinds.SETTINGS


Chunk = Word | Thing


def find_things(row: list[Word]) -> list[Chunk]:
    """Adjectives that stand alone are left as words."""
    stranded = bool(row) and row[-1].tag == "PREPOSITION"
    row = [*row, EDGE, EDGE, EDGE]
    chunks: list[Chunk] = []
    at = 0
    while row[at] is not EDGE:
        word, end = row[at], at + 1
        if word.tag in _OPENERS:
            while row[end].tag in _INSIDE and end - at < _LONGEST_PHRASE and _continues(row, end, stranded):
                end += 1
            if thing := read_phrase(row[at:end]):
                chunks.append(thing)
            else:
                chunks += [Word(text, "ADJECTIVE") for text in read_qualities(row[at:end])]
        elif word.tag == "PRONOUN":
            chunks.append(Thing("", word.text, pronoun=True))
        else:
            chunks.append(word)
        at = end
    return _join_ofs(chunks)


def _continues(row: list[Word], at: int, stranded: bool) -> bool:
    before, word, after = row[at - 1], row[at], row[at + 1]
    if word.tag == "NOUN":
        if before.tag != "NOUN":
            return True
        acts = word.lemma in kinds.CREATURES and after.tag in ("BE", "VERB", "AND")
        if stranded and acts and before.text not in _BEFORE_A_CREATURE:
            return False  # "blue sky bird is flying in"
        return not before.plural or before.lemma in kinds.CREATURES or before.lemma == "sport"
    if word.tag == "GENITIVE":
        return before.tag == "NOUN"
    if word.tag == "ADJECTIVE":
        if before.tag == "NOUN" and (before.plural or (stranded and after.lemma in kinds.CREATURES)):
            return False
        return before.tag != "NOUN" or after.tag in ("NOUN", "ADJECTIVE")
    if word.tag in ("AND", "COMMA"):
        if before.tag == "NOUN":  # "a wood and metal bench"
            described = after.text in MATERIALS or after.tag == "ADJECTIVE"
            return (
                before.text in MATERIALS
                and described
                and row[at + 2].tag == "NOUN"
                and before.text != "glass"
            )
        listing = before.tag in ("ADJECTIVE", "COMMA")
        return listing and (after.tag in ("ADJECTIVE", "AND") or after.text in DESCRIBING_NOUNS)
    if word.tag == "NUMBER" and before.tag in ("ADJECTIVE", "NOUN"):
        return before.lemma == "number" or (before.tag == "ADJECTIVE" and after.tag == "NOUN")
    return word.tag in ("DETERMINER", "NUMBER") and before.tag in ("DETERMINER", "POSSESSIVE")


def _join_ofs(chunks: list[Chunk]) -> list[Chunk]:
    """From the right, so that "a bowl of slices of apple" is a bowl of (slices of apple)."""
    row: list[Chunk] = [EDGE, *chunks, EDGE, EDGE]
    depth = 0
    for at in range(len(chunks), 0, -1):
        if isinstance(chunk := row[at], Word):
            continue
        before, after, second = row[at - 1], row[at + 1], row[at + 2]
        if chunk.head in kinds.PICTURES and _is_the_picture_itself(before, chunk, after):
            chunk.name = ""
        if (
            not (isinstance(after, Word) and after.tag == "OF" and isinstance(second, Thing))
            or depth >= _MOST_OFS
        ):
            depth = 0
            continue
        depth += 1
        if chunk.head in PLACES and isinstance(before, Word) and before.text in ("on", "in", "at", "along"):
            side = next((word for word in chunk.attributes if word in ("left", "right")), chunk.head)
            row[at - 1] = Word(
                before.text, "PREPOSITION", PLACES[side if chunk.head == "side" else chunk.head]
            )
            del row[at : at + 2]
        elif (
            not chunk.name
            and chunk.head in PLACES
            and isinstance(before, Word)
            and before.tag == "PREPOSITION"
        ):
            del row[at : at + 2]  # "from the top of a pole" is from the pole
        else:
            row[at : at + 3] = [_join_by_of(chunk, second)]
    return row[1:-2]


def _is_the_picture_itself(before: Chunk, picture: Thing, after: Chunk) -> bool:
    """As in "a photo of a dog" and "in this image", and not in "a photo on the wall"."""
    if isinstance(after, Word) and (after.verb or after.lemma) in _ON_DISPLAY:
        return False
    if not isinstance(before, Word) or before.verb == "take":
        return True
    if picture.plural or picture.is_owned:
        return False
    if before.tag == "VERB":
        return before.verb in _PRESENTING
    beside = before.tag == "AND" or (before.tag == "PREPOSITION" and before.lemma not in ("in", "like"))
    return picture.determiner in ("the", "this") or not beside


def _join_by_of(first: Thing, second: Thing) -> Thing:
    """The one of the two that the rest of the sentence is about."""
    if first.name == "glasses":
        first.name = first.head = "glass"
    head = first.head
    second.denied |= first.denied
    second.determiner = second.determiner or first.determiner
    if head in kinds.PICTURES and not first.name:
        return second
    if head in kinds.PORTIONS or head in kinds.AMOUNTS or not (first.name or head in PLACES):
        # A large herd is not of large animals, and three rows are not three things.
        of_the_amount = [word for word in first.attributes if word in SIZES or word.isdecimal()]
        second.attributes += set(first.attributes).difference(of_the_amount if head in kinds.AMOUNTS else ())
        second.ties += [(owner, relation, second) for owner, relation, _ in first.ties[-1:]]
        if head in kinds.PORTIONS or head == "group":
            second.attributes.append("group of" if head == "group" else head)
        return second
    first.name = first.name or head
    if head in kinds.SURFACES:
        first.ties.append((second, "on", first))
    elif head in kinds.HOLDERS or head in kinds.PICTURES or head in ("painting", "drawing"):
        first.ties.append((second, "in", first))
    elif head in ("field", "wall", "forest") and (second.plural or second.head in ("grass", "snow")):
        first.ties.append((first, "have", second))
    else:
        first.ties.append((second, "have", first))
    first.ties += second.ties
    first.whole = second
    return first
