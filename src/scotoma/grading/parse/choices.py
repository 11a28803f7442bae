"""Reads which option a reply chooses, from its letters and from the options' own words together."""

import re
from bisect import bisect_left
from functools import lru_cache

from scotoma.grading.parse.decision import decide
from scotoma.grading.parse.letters import find_letters
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.mentions import CLAUSE_END, UNCLEAR, Form, Mention, boxes_in, longest, with_boxes
from scotoma.grading.parse.options import Options
from scotoma.grading.parse.yes_no import restated

_LETTER_FORMS = (Form.LABEL, Form.LETTER)
_LETTER_THEN_TEXT = re.compile(r"""[.:,]? ?[-("'⟦]? ?(?:(?:the|an?) )?[€£¥<]?""")
_TEXT_THEN_LETTER = re.compile(r"""["'>⟧]?,? ?\(?""")
_ENDS_CLAUSE = re.compile(CLAUSE_END + r"|>| [(]?[a-z][.)]")
_VALUE = re.compile(r"[\d√π]")
_THAT_IS = re.compile(r"⟧[ ,.\n]*(?:(?:which|this|that) (?:is|matches|corresponds to) |i\.e\.,? )?\(?")
_LIST_GAP = re.compile(r"[\s,;.•-]*")
_STARTS_LINE = re.compile(r"(?:\A|\n)(?:[-•] |\d\. )?\Z")
_TICKED = re.compile(
    r" ?\(?(?:is (?:the )?)?correct\b"
    r"|[^\n]{0,160}?(?:[✓✔✅]|(?:[.:-] |\(|\b(?:this|that|which|it) is (?:the )?)correct\b)"
)

_prepared = lru_cache(maxsize=1024)(Options)


def read_option(text: str, texts: tuple[str, ...], question: str = "", cut_off: bool = False) -> str | None:
    """The letter of the option that plain `text` chooses."""
    options = _prepared(texts)
    lower = text.lower()
    letters = list(find_letters(text, options.letters))
    named = list(options.find(text, lower, question))
    mentions = _paired(lower, _boxed(lower, _settled(lower, letters, named), options))
    if cut_off and mentions and _may_go_on(lower, mentions[-1], options):
        return None
    answer = decide(lower, _without_lists(lower, mentions), cut_off, question)
    if answer:
        return answer.value if len(answer.value) == 1 else None
    if options.polar and question and not mentions and not cut_off:
        letter = options.polar.get(restated(lower, plain(question).lower()) or "", "")
        return letter if len(letter) == 1 else None
    return None


def _settled(lower: str, letters: list[Mention], named: list[Mention]) -> list[Mention]:
    """Where options are themselves letters or hold one, a letter in prose means the option that says so.

    A marked letter still means its place, and so does one given as the answer, which the prompt asked for.
    """
    by_span = {(letter.start, letter.end): letter for letter in letters}
    kept = []
    for mention in named:
        letter = by_span.get((mention.start, mention.end))
        if letter is None:
            if lower[mention.start : mention.end] not in ("a", "i"):  # the article, or the pronoun
                kept.append(mention)
        elif not letter.value or not (letter.form is Form.LABEL or _given_as_answer(lower, letter.start)):
            by_span[mention.start, mention.end] = mention
    return longest([*by_span.values(), *kept])


def _boxed(lower: str, mentions: list[Mention], options: Options) -> list[Mention]:
    """A box is one answer. If it is no option, then neither a part of it nor the working before it counts."""
    starts = [mention.start for mention in mentions]
    boxes = []
    for start, end in boxes_in(lower):
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        held, content = mentions[first:last], lower[start:end]
        if held and held[0].form in _LETTER_FORMS and (not held[0].faint or held[0].end == end):
            continue
        value = options.with_value(content)
        is_value = options.are_values and _VALUE.search(content)
        if not value and held and (not is_value or (held[0].start, held[0].end) == (start, end)):
            continue
        after = mentions[last] if last < len(mentions) else None
        if not value and after and after.form is Form.LABEL and _THAT_IS.fullmatch(lower, end, after.start):
            value = after.value
        boxes.append(Mention(start, end, value, Form.TEXT))
    return with_boxes(mentions, boxes) if boxes else mentions


def _given_as_answer(lower: str, start: int) -> bool:
    return (
        lower[max(start - 12, 0) : start].rstrip(" :\n").endswith(("answer", "answer is", "letter is", "⟦"))
    )


def _paired(lower: str, mentions: list[Mention]) -> list[Mention]:
    """Makes one mention of a letter and the text beside it. If they disagree, it is unclear."""
    paired: list[Mention] = []
    for mention in mentions:
        first = paired[-1] if paired else None
        if first and (pair := _pair(lower, first, mention)):
            paired[-1] = pair
        else:
            paired.append(mention)
    return paired


def _pair(lower: str, first: Mention, second: Mention) -> Mention | None:
    gap = lower[first.end : second.start]
    if first.form not in _LETTER_FORMS:  # "dog (B)"
        agree = second.form is Form.LABEL and second.value and second.value in first.value
        return second._replace(start=first.start) if agree and _TEXT_THEN_LETTER.fullmatch(gap) else None
    if second.form in _LETTER_FORMS or not _LETTER_THEN_TEXT.fullmatch(gap):
        return None
    pair = Mention(first.start, second.end, first.value, Form.LABEL)
    if first.value and first.value in second.value:
        return pair
    if lower[first.start : second.start] == "a ":  # the article after all: "It is A dog"
        return second._replace(start=first.start)
    if not _ENDS_CLAUSE.match(lower, second.end) or (first.faint and first.form is Form.LETTER):
        return None
    # A number that is no option's does not speak for another option.
    return pair._replace(value=UNCLEAR) if second.value else pair


def _without_lists(lower: str, mentions: list[Mention]) -> list[Mention]:
    """Drops options that are echoed or gone through one by one, unless one is ticked as right."""
    entries: set[int] = set()  # where each listed letter starts
    listed: set[int] = set()  # every position in an entry's text
    heading: Mention | None = None
    for before, mention in zip([None, *mentions], mentions, strict=False):
        if mention.form is not Form.LABEL:
            continue
        if before and _follows(before, mention) and _LIST_GAP.fullmatch(lower, before.end, mention.start):
            entries.update((before.start, mention.start))
            listed.update((before.start, mention.start))
        if _STARTS_LINE.search(lower, max(mention.start - 4, 0), mention.start):
            if heading and _follows(heading, mention):
                entries.update((heading.start, mention.start))
                listed.update(range(heading.start, _line_end(lower, heading)))
                listed.update(range(mention.start, _line_end(lower, mention)))
            heading = mention
    return [
        mention
        for mention in mentions
        if mention.start not in listed
        or (mention.start not in entries and _given_as_answer(lower, mention.start))
        or (mention.form is Form.LABEL and _TICKED.match(lower, mention.end))
    ]


def _follows(first: Mention, second: Mention) -> bool:
    if first.form is not Form.LABEL:
        return False
    return not (first.value and second.value) or ord(second.value) == ord(first.value) + 1


def _line_end(lower: str, mention: Mention) -> int:
    end = lower.find("\n", mention.end)
    return len(lower) if end < 0 else end


def _may_go_on(lower: str, last: Mention, options: Options) -> bool:
    """Whether a reply was cut off where its last words could still become another answer."""
    if last.end < len(lower):
        return False
    written = lower[last.start :]
    if written in ("a", "i"):
        return True
    others = (text.lower() for letter, text in options.texts.items() if letter != last.value)
    return last.form is Form.TEXT and any(text.startswith(written) for text in others)
