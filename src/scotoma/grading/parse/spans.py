"""Finds the span that a reply gives as its answer. It sees the question, and never the ground truth.

In order: the last box or declaration ("Final answer: ..."), a short line that opens the reply, and a value
that is stressed, quoted or given by a sentence that restates the question. Where rivals tie, there is no
span.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from scotoma.grading.parse import wording
from scotoma.grading.parse.markup import find_boxes, plain
from scotoma.grading.parse.numbers import NUMBER_WORDS, leading_quantity
from scotoma.grading.parse.reasoning import visible_text
from scotoma.grading.parse.refusals import abstains, declines
from scotoma.grading.parse.stance import gives_own_answer
from scotoma.grading.parse.topics import Topic, content_words, topic_of
from scotoma.grading.parse.wording import rule
from scotoma.grading.parse.words import stem

# Of a longer reply only this many characters at each end are read. Answers come first or last.
READ_AT_EACH_END = 10_000


class Mark(Enum):
    BOX = auto()  # \boxed{...}
    DECLARED = auto()  # what follows "Answer:", to the end of its sentence
    SINGLED_OUT = auto()  # a value in bold or quotes, or one that completes the question's own words


class Span(NamedTuple):
    start: int
    end: int
    mark: Mark


class _Value(NamedTuple):
    start: int
    end: int
    stressed: bool
    restates: bool
    share: float
    meaning: str  # equal for values that agree


_REACH = 300
_TOO_PLAIN = re.compile(r"[\w.%-]{0,30}\s*")  # as most replies are
_BOLD = r"\*\*(?P<bold>[^*\s](?:[^*\n]|\*(?!\*)){0,400}?)\*\*|<(?:b|strong)>(?P<tagged>[^<\n]{1,400})</\w+>"
_QUOTED = r"""(?<![\w'"])["“](?P<quoted>[^"“”]{1,2000})["”](?!\w)|`(?P<code>[^`\n]{1,400})`"""
_MATH = r"\\\((?P<math>[^\n]{1,300}?)\\\)|\$(?P<dollars>[^$\s][^$\n]{0,300})(?<! )\$(?!\d)"
_SET_OFF = re.compile(f"{_BOLD}|{_QUOTED}|{_MATH}")
# Quotes and brackets are matched first, so that a stop inside them ends nothing.
_SENTENCE_END = re.compile(
    rf"{_QUOTED}|\([^()\n]{{1,200}}\)|:[*\s]*+(?:\d{{1,2}}[.)] )?"
    r"|(?P<end>(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)(?<!\b[A-Z][rst])(?<!\b[A-Z]\.[A-Z])(?<!approx)[.!?](?:\*\*)?(?:\s++|\Z)"
    r"|(?<=[.!]\")\s++|。|\n\s*+)"
)
_CUE = re.compile(
    r"\b(?:answer[*_]*+(?: is\b[*_]*+ ?:?| ?:)|final answer[*_]*+ *+\n)|答案[是为]?[:：]|答案[是为]",
    re.IGNORECASE,
)
_PADDING = re.compile(r"(?:[\s>:]|\\\[|\$\$|\*\*(?!\S))*+")
_VERBS = (
    r"is|are|was|were|be|has|have|had|contains?|shows?|reads?|says|equals|counts?|counted|see|gives|get"
    r"|lists|includes|displays|total of|it's|there's"
)
_HEDGES = (
    r"(?:(?:approximately|about|around|roughly|exactly|only|just|clearly|therefore|also|listed as) |[≈~] ?)"
)
_NUMBER_START = rf"[-−]?[$€£]?\.?\d|(?:{'|'.join(NUMBER_WORDS)})\b"
# Where a value with no mark on it starts.
_BARE = re.compile(
    rf"(?:\b(?:{_VERBS})\b(?: |:[*\s]*+)|(?P<equals>(?:=|\\approx|≈) ?)"
    rf"|:[*\s]++){_HEDGES}*+(?={_NUMBER_START})",
    re.IGNORECASE,
)
_BARE_END = re.compile(
    r"[,;:]\s|,? (?:because|since|and|but|which|while)\b| \(|[.!](?!\S)|\.?\*\*| ?\\[\])]|\n|\Z"
)
_LEADS_TO_VALUE = rule(
    rf"""(?:\b(?:{_VERBS}|as|called|named|titled|labell?ed)|[:=≈是为])\s?
    (?:{_HEDGES}|(?:the|an?|in|on|at) )*\Z"""
)
_VERB = re.compile(rf"\b(?:{_VERBS})\b", re.IGNORECASE)
_SUBJECT = re.compile(r"(?:it|this|that|they)\b|.*\b(?:image|picture|photo|text|sign|label)\b")
_ARITHMETIC = re.compile(r"[\d)] ?[-+×x/] ?\(?-?\d[^=\n]{0,80}[=≈] ?-?\d")
_CONCLUDES = re.compile(
    r"[\W\d]{0,6}(?:so|therefore|thus|hence|in (?:conclusion|summary|total|all)|total|overall|altogether"
    r"|(?:that|this|which) (?:gives|makes|leaves|means)|adding|converting)\b|.*\b(?:in total|altogether)\b"
)
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_CLAUSE_END = re.compile(r"[,;:(]|\b(?:but|and|while|whereas)\b")
_ONE_OF_SEVERAL = re.compile(r"(?:\b(?:or|between)|(?:\A|[\d,] ?)(?:and|to)|\A,)\W*\Z")
_SETS_THE_SCENE = re.compile(
    r"(?:in |looking at |from )?(?:the|this) (?:image|picture|photo|chart|figure|graph)\b|i (?:can "
    r")?see|there (?:is|are) an? "
)
_SO_MANY_ARE = re.compile(r"\d (?:of (?:them|these) )?(?:are|is|have|has)\b")
_LISTED = re.compile(r"(?:[-•*+]|\d{1,2}[.)]|#+) ")
_SERIES = re.compile(r"""[*"”]*+(?:,? (?:and|or|to) |, | ?[-–/] ?)(?:[*"“$]|\\\(|-?\d)""")
_OPENS_WITH_ANSWER = re.compile(r"\W*(?:yes|no)[*_]*[,.!\n]", re.IGNORECASE)
_FILLER = re.compile(
    r"(?:sure|ok|okay|well|alright|certainly|of course|hmm|let|first|step|solution|analysis|explanation"
    r"|reasoning|looking|based|great|good|got it|sorry|i)\b"
)


def answer_span(reply: str, question: str = "") -> str:
    """The words that a reply gives as its answer, as written, or all that it says if none stand out.

    Thoughts, an echoed prompt and the model's own tokens are never part of it.
    """
    text = visible_text(reply)
    read = both_ends(text)
    span = find_span(read, question)
    if span is None:
        return text
    words = read[span.start : span.end].strip()
    while (inner := _SET_OFF.fullmatch(words) or _STYLED.fullmatch(words)) and inner.lastgroup:
        words = inner[inner.lastgroup].strip()
    return words.removesuffix("**").removeprefix("**").strip()


_STYLED = re.compile(r"\\(?:text|math)[a-z]{0,4} ?\{(?P<styled>[^{}]*)\}")


def both_ends(text: str) -> str:
    if len(text) <= 2 * READ_AT_EACH_END:
        return text
    # The filler spoils any word or number that the cuts have halved.
    return f"{text[:READ_AT_EACH_END]}unread\nunread{text[-READ_AT_EACH_END:]}"


def find_span(text: str, question: str = "", cut_off: bool = False) -> Span | None:
    """`text` is as the model wrote it, with its Markdown and LaTeX."""
    if _TOO_PLAIN.fullmatch(text):
        return None
    topic = topic_of(question)
    box = next((box for box in reversed(find_boxes(text)) if _is_own(text, box.start)), None)
    cue = next((cue for cue in reversed(list(_CUE.finditer(text))) if _is_own(text, cue.end())), None)
    if box and (not cue or cue.start() < box.end):
        span: Span | None = Span(box.inner_start, box.inner_end, Mark.BOX)
    elif cue:
        span = _declared(text, cue.end(), topic, cut_off)
    else:
        span = _undeclared(text, topic, cut_off)
    return None if span is None or wording.REVISION.search(plain(text[span.end :]).lower()) else span


def _is_own(text: str, start: int) -> bool:
    before = _lower(text[max(start - _REACH, 0) : start] + "x")[:-1]
    return gives_own_answer(before, len(before))


def _lower(text: str) -> str:
    return plain(text).lower()


def _sentences(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """A line that ends in a colon goes on in the next."""
    for match in _SENTENCE_END.finditer(text, start):
        if match["end"] and not (match[0][0] == "." and _LISTED.fullmatch(text, start, match.start() + 2)):
            if match.start() > start:
                yield start, match.end()
            start = match.end()
    if text[start:].strip():
        yield start, len(text)


def _declared(text: str, start: int, topic: Topic, cut_off: bool) -> Span | None:
    if text.startswith("**", start) and text.count("**", text.rfind("\n", 0, start) + 1, start) % 2:
        start += 2  # these close "**Answer:**"
    start = padding.end() if (padding := _PADDING.match(text, start)) else start
    end = next(_sentences(text, start), (start, start))[1]
    if start == end or (cut_off and end == len(text)):
        return None
    opening = _SET_OFF.match(text, start)
    if opening and opening.lastgroup in ("bold", "quoted", "code") and not _is_clause(opening):
        if not _SERIES.match(text, opening.end()):
            return Span(*opening.span(opening.lastgroup), Mark.SINGLED_OUT)
    elif _VERB.search(text, start, end) and not leading_quantity(_lower(text[start:end])):
        value = _best(list(_values(text, start, end, topic)))
        if value and (value.stressed or value.restates):
            return Span(value.start, value.end, Mark.SINGLED_OUT)
    return Span(start, start + len(text[start:end].rstrip()), Mark.DECLARED)


def _undeclared(text: str, topic: Topic, cut_off: bool) -> Span | None:
    sentences = list(_sentences(text))
    if not sentences or _OPENS_WITH_ANSWER.match(text) or declines(_lower(text)):
        return None
    if cut_off:  # only a finished first sentence, with no working after it, can have given the answer
        if len(sentences) < 2 or wording.DELIBERATION.search(_lower(text)):
            return None
        sentences = sentences[:1]
    found = [list(_values(text, start, end, topic)) for start, end in sentences]
    opening = _opening_line(text, sentences, topic)
    ends = (0, len(sentences) - 1)
    lone = sum(value.stressed for values in found for value in values) == 1
    rivals = [
        value
        for at, values in enumerate(found)
        for value in values
        if value.restates or (value.stressed and (at in ends or lone) and (not cut_off or value.share >= 0.5))
    ]
    best = opening or _best(rivals)
    # Working leads to its result, so a conclusion with a value outweighs all that came before it.
    for (start, end), values in reversed(list(zip(sentences, found, strict=True))):
        if best and start <= best.start:
            break
        lower = _lower(text[start:end])
        if not (_CONCLUDES.match(lower) or _ARITHMETIC.search(lower)):
            continue
        if result := _best([value for value in values if value.stressed or value.restates]):
            agrees = best is not None and best.meaning == result.meaning
            best = best if agrees else result if result in rivals or not (best and best.restates) else None
            break
        if best and _is_another_number(best, lower):
            return None
        if not best and _DIGITS.search(lower):
            return None
    if best is None or (best is not opening and abstains(_lower(text[best.end :]))):
        return None
    if not best.restates and _is_a_remark(text, sentences, best, topic):
        return None
    if cut_off and not topic.is_answered_by(
        _lower(
            " ".join(
                (
                    text[: best.start],
                    _after_number(text[best.start : best.end]),
                    text[best.end : sentences[0][1]],
                )
            )
        )
    ):
        return None
    return Span(best.start, best.end, Mark.SINGLED_OUT)


def _is_a_remark(text: str, sentences: list[tuple[int, int]], best: _Value, topic: Topic) -> bool:
    """Whether another sentence is likelier to answer, as in "The car is red. It is a **Ferrari**." """
    lowers = [_lower(text[start:end]) for start, end in sentences]
    at = next(at for at, (_, end) in enumerate(sentences) if end > best.start)
    own = lowers[at]
    if _CONCLUDES.match(own) or _ARITHMETIC.search(own) or not _VERB.search(own):
        return False
    missing, share = topic.words - set(content_words(own)), topic.share(own)
    for place, other in enumerate(lowers):
        if place == at or _SETS_THE_SCENE.match(other) or wording.DELIBERATION.search(other):
            continue
        # "There are **10** cars. Of these, 3 are red."
        narrows = topic.is_count and _SO_MANY_ARE.search(other) and missing & set(content_words(other))
        is_first = place == 0 and topic.share(other) == share and _is_like(best, other)
        if (
            narrows
            or is_first
            or (topic.share(other) > share and (at or not share) and _is_like(best, other))
        ):
            return True
    return False


def _is_like(best: _Value, sentence: str) -> bool:
    """Whether a sentence could give another answer. One with no number cannot say how many."""
    could = _VERB.search(sentence) and best.meaning not in sentence
    return bool(could and (_DIGITS.search(sentence) or not _DIGITS.match(best.meaning) or not best.share))


def _after_number(value: str) -> str:
    counted = leading_quantity(lower := _lower(value))
    return lower[counted.end :] if counted else ""


def _is_another_number(best: _Value, conclusion: str) -> bool:
    numbers = [found for each in _DIGITS.findall(conclusion) if (found := leading_quantity(each))]
    return (
        best.meaning[:1] in "-0123456789" and bool(numbers) and numbers[-1].value != best.meaning.lstrip("-")
    )


def _opening_line(text: str, sentences: list[tuple[int, int]], topic: Topic) -> _Value | None:
    """A few words on a line of their own, which a paragraph then explains."""
    start, end = sentences[0]
    line = text[start:end].rstrip()
    lower = _lower(line)
    if len(sentences) < 2 or text.count("\n", start + len(line), end) < 2 or line.startswith("#"):
        return None
    if len(lower.split()) > 4 or ":" in lower or "?" in lower or _VERB.search(lower) or _FILLER.match(lower):
        return None
    if (
        topic.share(lower)
        or abstains(lower)
        or wording.HEADING.fullmatch(lower)
        or not any(map(str.isalnum, lower))
    ):
        return None
    return _Value(start, start + len(line.rstrip(".")), True, True, 1.0, _meaning(lower))


def _best(values: list[_Value]) -> _Value | None:
    """First one that restates the question, then one that is stressed, then one clearly nearer to it."""
    if not values:
        return None
    best = max(values, key=lambda value: (value.restates, value.stressed, value.share))
    tied = (
        value.meaning != best.meaning and value.share > best.share - 0.2
        for value in values
        if (value.restates, value.stressed) == (best.restates, best.stressed)
    )
    return None if any(tied) else best


def _values(text: str, start: int, end: int, topic: Topic) -> Iterator[_Value]:
    """What one sentence puts forward. Each value is judged by the words between it and its neighbours."""
    if _LISTED.match(text, start) and not _CONCLUDES.match(_lower(text[start:end])):
        return
    places = sorted(_places(text, start, end, topic))
    for at, (first, last, stressed) in enumerate(places):
        since = places[at - 1][1] if at else start
        before, own = _lower(text[max(since, first - _REACH) : first]), _lower(text[first:last])
        after = _lower(text[last : min(places[at + 1][0] if at + 1 < len(places) else end, last + _REACH)])
        if not own or _SERIES.match(text, last) or not _is_own(text, first) or "?" in after:
            continue
        if _ONE_OF_SEVERAL.search(before):
            continue
        if wording.CONCEDED.search(before.rpartition(",")[2]) or wording.IS_WRONG.match(f" {after}"):
            continue
        counted = leading_quantity(own)
        # The thing counted follows its number: "There are 4 labels in the legend".
        words = f"{before} {own} {_CLAUSE_END.split(after)[0]}" if counted else before
        if first - start <= 2 and not counted:  # "**China** has the highest GDP"
            words = _CLAUSE_END.split(after)[0]
        elif at and "," in before:  # what precedes the comma belongs to the value before
            words = words[before.rindex(",") :]
        thing = f"{own[counted.end :]} {_CLAUSE_END.split(after)[0]}" if counted else ""
        if topic.is_count and not stressed and not topic.context.issuperset(content_words(thing)):
            continue  # "3 apples on the left" may be a part of the count
        if topic.is_count and content_words(thing) and not topic.share(words):
            continue  # it counts something else
        yield _Value(first, last, stressed, topic.is_restated(words), topic.share(words), _meaning(own))


def _meaning(lower: str) -> str:
    counted = leading_quantity(lower)
    return counted.value if counted else lower.rstrip(".")


def _places(text: str, start: int, end: int, topic: Topic) -> Iterator[tuple[int, int, bool]]:
    """Where the sentence's values start and end, and whether each is stressed."""
    taken = bytearray(end - start)
    for match in _SET_OFF.finditer(text, start, end):
        kind = match.lastgroup or ""
        before = _lower(text[max(start, match.start() - _REACH) : match.start()] + "x")[:-1]
        led = bool(_LEADS_TO_VALUE.search(before)) and before.count("(") <= before.count(")")
        if kind in ("bold", "tagged"):
            if _is_label(text, match, topic) or (_is_clause(match) and not led):
                continue
            is_value = led or bool(_VERB.search(before)) or not text[start : match.start()].strip()
            if not before and text[match.end() : end].strip(".! \n"):  # it is the sentence's subject
                is_value = (
                    topic.is_restated(_lower(text[match.end() : end]))
                    or topic.share(_lower(text[match.end() : end])) >= 0.5
                )
        else:
            # Quotes and formulas also name what is talked about, so they must be all that the sentence gives.
            closes = text[match.end() : end].lstrip().startswith((".", ",")) or match.end() >= end - 2
            about = topic.share(before) > 0 or _SUBJECT.match(before)
            is_value = led and closes and bool(about) and not before.endswith(("labeled ", "labelled ", "= "))
        if is_value or kind not in ("math", "dollars"):
            taken[match.start() - start : match.end() - start] = b"\1" * len(match[0])
        if is_value:
            yield (*(match.span() if kind in ("math", "dollars") else match.span(kind)), True)
    depth, position, last_stop = 0, start, start
    for match in _BARE.finditer(text, start, end):
        first = match.end()
        depth += text.count("(", position, first) - text.count(")", position, first)
        depth -= text.count("\\(", position, first) - text.count("\\)", position, first)
        position = first
        stop = _BARE_END.search(text, first, min(end, first + _REACH))
        last = stop.start() if stop else end
        if taken[first - start] or depth > 0 or first < last_stop or _GOES_ON.match(text, first, end):
            continue
        # "x = 2" only names a setting, where "3 + 4 = 7" has a result.
        if match["equals"] and not _WORKED_OUT.search(_lower(text[max(start, first - 100) : match.start()])):
            continue
        last_stop = last
        yield first, last, False


_GOES_ON = re.compile(r"[^=\n,;]{0,40}?[-+×*/\\][^=\n,;]{0,80}(?:=|≈|\\approx)|\d{1,2}[.)] \S")
_WORKED_OUT = re.compile(r"[\d)] ?[-+×x/] ?\(?-?\d[^=]*\Z|\btotal\b[^=]*\Z")


def _is_clause(match: re.Match[str]) -> bool:
    words = match[match.lastgroup or 0]
    return bool(_VERB.search(words) or _WORKED_OUT.search(words.partition("=")[0].lower()) or ": " in words)


def _is_label(text: str, match: re.Match[str], topic: Topic) -> bool:
    """A heading, or the question's own words."""
    words = _lower(match[0])
    opens_line = not text[max(match.start() - 4, 0) : match.start()].rpartition("\n")[2].strip("-#* ")
    if opens_line and wording.HEADING.fullmatch(words):
        return True
    if words.endswith(":") or (opens_line and text.startswith(":", match.end())):
        return True
    echoed = all(stem(word) in topic.context for word in re.findall(r"\w+", words))
    return echoed and bool(content_words(words)) and "or" not in topic.context and not leading_quantity(words)
