"""Find a sentence's noun phrases, and put one thing in the place of each."""

from scotoma.grading.captions.graphs import kinds
from scotoma.grading.captions.graphs.grammar import PLACES
from scotoma.grading.captions.graphs.phrases import read_phrase, read_qualities
from scotoma.grading.captions.graphs.qualities import DESCRIBING_NOUNS, MATERIALS, SIZES
from scotoma.grading.captions.graphs.thing import Thing
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word

Chunk = Word | Thing

# Bounds that no real phrase reaches. Without them, a model that stutters would cost more than its length.
_LONGEST_PHRASE = 24
_MOST_OFS = 6

_OPENERS = frozenset({"DETERMINER", "POSSESSIVE", "NUMBER", "ADJECTIVE", "NOUN"})
_INSIDE = frozenset({"DETERMINER", "NUMBER", "ADJECTIVE", "NOUN", "GENITIVE", "AND", "COMMA"})
_BEFORE_A_CREATURE = DESCRIBING_NOUNS | kinds.SPORTS
_PRESENTING = ("see", "show", "depict", "capture", "present", "feature")
_ON_DISPLAY = ("on", "above", "over", "behind", "near", "next to", "hang", "attach", "tape", "mount", "frame")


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
