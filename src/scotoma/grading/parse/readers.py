"""From a raw reply to its answer, with one reader for each kind of question."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scotoma.core.items import LETTERS
from scotoma.core.messages import Status
from scotoma.grading.parse.choices import read_option
from scotoma.grading.parse.decision import decide
from scotoma.grading.parse.formulas import find_expressions, value_of
from scotoma.grading.parse.markup import BOX_END, BOX_START, plain
from scotoma.grading.parse.mentions import UNCLEAR, Form, Mention, boxes_in, with_boxes
from scotoma.grading.parse.numbers import UNIT, Quantity, find_quantities
from scotoma.grading.parse.open_answers import NOT_APPLICABLE, read_open
from scotoma.grading.parse.reasoning import END_TOKEN, without_reasoning
from scotoma.grading.parse.refusals import declines, is_failure_marker, refuses, without_refusing_no
from scotoma.grading.parse.spans import Mark, both_ends, find_span
from scotoma.grading.parse.yes_no import find_yes_no, restated

# Most replies are just a letter, perhaps with its option's text, and need none of the rules.
_PLAIN_LETTER = re.compile(r"(Answer: ?|The (?:correct )?answer is )?\(?([A-Za-z])(?:[.)] (.+?)|\))?\.?")
_PLAIN_YES_NO = {"yes": "yes", "yes.": "yes", "no": "no", "no.": "no"}
# A model with no stop token goes on to make up the next question, and to answer that.
_RUN_ON = re.compile(
    r"(?<=\S)[ \t]{0,4}(?:\r?\n){1,9}[ *#]{0,6}(?:Question|Q|User|Human|Hint|问题)\** ?[:：]"
)
_MARKED_LETTER = re.compile(
    r"\([A-Za-z]\)|(?i:option|choice) [A-Z]\b|(?:^|\*\*)[A-Z](?:[.):*]|$)", re.MULTILINE
)
# How a thought starts where the prompt opened its block. Cut off, it has no closing tag to tell it by.
_MUSING = re.compile(
    r"\s*+(?:(?:Okay|Ok|Alright|Got it|Hmm|So)[,.]+ (?:so|let|the user|I need|I'm|we)\b|Thinking Process:"
    r"|The user (?:is ask|asks|wants|has)|We (?:need|are asked) to|Here's a thinking process|嗯"
    r"|好的?[，,]我|用户)"
)
_IN_WORDS = re.compile(r"(?:(?!not |no |than )[a-z]+:? ){1,8}")
_IN_OTHER_UNITS = re.compile(
    rf"(?P<first>\d ?(?P<unit>{UNIT})⟧?)(?: or | \(| / )[\d,.]{{1,20}} ?(?P<other>{UNIT})(?![a-z])\)?"
)
_OPENS_WITH_YES_NO = re.compile(r"(?:answer: )?(?:yes|no|是的|不是|是|否)\b")

# Takes plain text, and whether it was cut off.
Reader = Callable[[str, bool], str | None]


class Reading(NamedTuple):
    status: Status
    answer: str | None = None


def read(reply: str, reader: Reader, cut_off: bool = False, question: str | None = None) -> Reading:
    """Given the `question`, the value that the reply singles out is boxed, so that each reader takes that."""
    visible = without_reasoning(reply)
    if visible is None:
        return Reading(Status.TRUNCATED)
    if (ended := END_TOKEN.search(visible)) and visible[: ended.start()].strip():
        visible, cut_off = visible[: ended.start()], False
    if is_failure_marker(visible):
        return Reading(Status.UNPARSED)
    if cut_off and _MUSING.match(visible):
        return Reading(Status.TRUNCATED)
    visible = both_ends(visible)
    run_on = _RUN_ON.search(visible)
    answer = run_on and _answer(visible[: run_on.start()], reader, False, question)
    if answer := answer or _answer(visible, reader, cut_off, question):
        return Reading(Status.ANSWERED, answer)
    text = plain(visible)
    # One that was cut off after "I can't identify people, but" may have been about to answer.
    if declines(text.lower()) if cut_off else refuses(text):
        return Reading(Status.REFUSED)
    return Reading(Status.TRUNCATED if cut_off else Status.UNPARSED)


def _answer(visible: str, reader: Reader, cut_off: bool, question: str | None) -> str | None:
    def answer_in(written: str) -> str | None:
        text = without_refusing_no(plain(written))
        if cut_off and written.endswith("\n") and not text.endswith("."):
            text += "."  # the line was finished before the cut
        return reader(text, cut_off)

    span = None if question is None else find_span(visible, question, cut_off)
    if span and span.mark is Mark.SINGLED_OUT:
        words = visible[span.start : span.end]
        before, after = visible[: span.start].rstrip('"“`'), visible[span.end :].lstrip('"”`')
        answer = answer_in(f"{before}{BOX_START}{words.strip()}{BOX_END}{after}")
        # What is stressed need not be of the kind that was asked for, such as a number.
        if answer or NOT_APPLICABLE.fullmatch(plain(words).lower()):
            return answer
    return answer_in(visible)


def read_letter(reply: str, options: Sequence[str], question: str = "", cut_off: bool = False) -> Reading:
    if match := _PLAIN_LETTER.fullmatch(reply.strip()):
        lead, letter, text = match[1] or "", match[2].upper(), match[3]
        place = LETTERS.index(letter)
        # A bare letter holds when cut off too, as it is all that a budget of a few tokens allows.
        if (
            place < len(options)
            and text in (None, options[place])
            and not (cut_off and lead.startswith("The"))
        ):
            return Reading(Status.ANSWERED, letter)
    # A letter says more than any words that are stressed.
    asked = None if _MARKED_LETTER.search(reply) else question
    return read(reply, lambda text, cut: read_option(text, tuple(options), question, cut), cut_off, asked)


def yes_or_no(text: str, cut_off: bool, question: str = "") -> str | None:
    lower = text.lower()
    if lower in _PLAIN_YES_NO:
        return _PLAIN_YES_NO[lower]
    mentions = list(find_yes_no(lower))
    if not mentions:
        return None if cut_off and ". " not in lower else restated(lower, plain(question).lower())
    answer = decide(lower, mentions, cut_off, question)
    return answer.value if answer else None


def quantity(text: str, cut_off: bool, question: str) -> Quantity | None:
    lower = _IN_OTHER_UNITS.sub(_first_unit, text.lower())
    found = {each.start: each for each in find_quantities(lower, question)}
    mentions = [Mention(each.start, each.end, each.value, Form.NUMBER) for each in found.values()]
    boxes = []
    for start, end in boxes_in(lower):
        value = value_of(lower[start:end])
        held = [found[at] for at in range(start, end) if at in found]
        if value is None and len(held) == 1 and _IN_WORDS.fullmatch(lower, start, held[0].start):
            value = value_of(lower[held[0].start : end])
        if value:
            found[start] = value
        boxes.append(Mention(start, end, value.value if value else UNCLEAR, Form.NUMBER))
    answer = decide(lower, with_boxes([*mentions, *find_expressions(lower)], boxes), cut_off, question)
    return found[answer.start] if answer else None


def _first_unit(match: re.Match[str]) -> str:
    """ "32 kg (71 lb)" and "32 kg or 71 lb" give one amount."""
    return match[0] if match["unit"] == match["other"] else match["first"]


def anything(text: str, cut_off: bool, question: str = "") -> str | None:
    """With no ground truth and no options, only the reply says what kind of answer it is."""
    lower = text.lower()
    if _OPENS_WITH_YES_NO.match(lower) and (answer := yes_or_no(text, cut_off)):
        return answer
    question = plain(question).lower()
    if question.startswith("how many") and (count := quantity(text, cut_off, question)):
        return count.value
    return restated(lower, question) or read_open(lower, frozenset(), question, cut_off)
