"""Join things that are listed together, as in "a fork, a knife and a spoon"."""

from collections.abc import Iterator

from scotoma.grading.captions.graphs.thing import Series, Thing
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word

_LONGEST = 12  # two series in one relation give the product of their lengths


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
