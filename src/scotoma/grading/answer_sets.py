"""The `set` grader: several options are right, and a reply must choose all of them and no other."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from scotoma.core.items import LETTERS, Item
from scotoma.grading.parse import readers
from scotoma.grading.parse.letters import find_letters
from scotoma.grading.parse.mentions import UNCLEAR, Form, Mention, longest
from scotoma.grading.parse.options import Options
from scotoma.grading.parse.readers import Reading
from scotoma.grading.parse.stance import Stance, stance_of
from scotoma.grading.short_answers import keys_of

NAME = "set"

_MARKS = r"""[\s,;&+/()\[\]"'⟦⟧•-]*"""
_BETWEEN = re.compile(rf"{_MARKS}(?:(?:and also|and|as well as|plus|[和与及]){_MARKS})?(?:(?:the|an?) )?")
_LABEL_TO_TEXT = re.compile(rf"[.:]{_MARKS}(?:(?:the|an?) )?|\.\n")
_HEDGE = re.compile(rf"{_MARKS}(?:and/or|or|(?:and )?(?:maybe|perhaps|possibly)|或)(?![a-z])")
_RUN_OF_LETTERS = re.compile(r"[A-Z]{2,}")
_ARE_RIGHT = re.compile(r"""["')\]]* are (?:all |both |the )?(?:correct|right|true|answers)\b""")
_ARE_WRONG = re.compile(r"""["')\]]* (?:are(?: not|n't| incorrect| wrong| false)|do(?: not|n't))\b""")
_ANNOUNCES = re.compile(
    r"(?:\b(?:answers?|(?:correct|right) (?:options?|choices?|ones))(?: is:?| are:?|:)|答案[是为]?:?|⟦)"
    r"[\s(\[-]*\Z"
)
_ENDS_SENTENCE = re.compile(r"""["')\]]*(?:\.\s|\n)""")


def suits(item: Item) -> bool:
    return bool(item.options) and set(keys_of(item)) <= set(LETTERS[: len(item.options)])


def read(item: Item, reply: str, cut_off: bool, order: Sequence[int] = ()) -> Reading:
    """The answer is the chosen letters, in the item's own order, with commas between them."""
    order = order or range(len(item.options))
    options = Options([item.options[index] for index in order])
    status, letters = readers.read(reply, partial(_chosen, options=options, question=item.question), cut_off)
    if letters is None:
        return Reading(status)
    return Reading(status, ",".join(sorted(LETTERS[order[LETTERS.index(letter)]] for letter in letters)))


def mark(item: Item, reply: str, choice: str) -> tuple[float, bool]:
    correct = set(choice.split(",")) == set(keys_of(item))
    return float(correct), correct


def _chosen(text: str, cut_off: bool, options: Options, question: str) -> str | None:
    lower = text.lower()
    mentions = longest([*_letters(text, options), *options.find(text, lower, question)])
    claims = [(each, _stance(lower, each)) for each in _series(lower, mentions)]
    claims = [(each, stance) for each, stance in claims if stance >= Stance.NAMED]
    if not claims:
        return None
    announced = [each for each, _ in claims if _is_announced(lower, each)]
    answer = announced[-1] if announced else max(claims, key=lambda claim: claim[1])[0]
    # A reply that goes through its options one by one has made no choice that a rule can be sure of.
    if not announced and any(not each.value or set(each.value) - set(answer.value) for each, _ in claims):
        return None
    if cut_off and not re.search(r"[.\n]", lower[answer.end :]):
        return None  # more options may have been coming
    return answer.value or None


def _is_announced(lower: str, series: Mention) -> bool:
    """Whether several options open the reply as a sentence, or any follow a word such as "Answer"."""
    opens = series.start < 2 and len(series.value) > 1 and _ENDS_SENTENCE.match(lower, series.end)
    return bool(opens or _ANNOUNCES.search(lower, max(series.start - 40, 0), series.start))


def _letters(text: str, options: Options) -> Iterator[Mention]:
    for mention in find_letters(text, options.letters):
        if run := _RUN_OF_LETTERS.fullmatch(text, mention.start, mention.end):  # "AC"
            yield mention._replace(value=run[0], faint=False)
        else:
            yield mention


def _series(lower: str, mentions: Sequence[Mention]) -> Iterator[Mention]:
    """One mention of each list of options, such as "A. cat, and B. dog". A hedged list is unclear."""
    lists: list[list[Mention]] = []
    for mention in mentions:
        if lists and _continues(lower, lists[-1][-1], mention):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    for each in lists:
        is_clear = all(mention.value and not _HEDGE.match(lower, mention.end) for mention in each)
        letters = "".join(sorted({letter for mention in each for letter in mention.value}))
        form = Form.LABEL if len(each) > 1 else each[0].form
        faint = len(each) == 1 and each[0].faint
        yield Mention(each[0].start, each[-1].end, letters if is_clear else UNCLEAR, form, faint)


def _continues(lower: str, first: Mention, second: Mention) -> bool:
    gap = lower[first.end : second.start]
    if len(gap) > 30:
        return False
    names_it = first.value == second.value and _LABEL_TO_TEXT.fullmatch(gap)
    return bool(names_it or _BETWEEN.fullmatch(gap) or (_HEDGE.match(gap) and len(gap) < 16))


def _stance(lower: str, series: Mention) -> Stance:
    if _ARE_WRONG.match(lower, series.end):
        return Stance.DENIED
    stance = stance_of(lower, series)
    return Stance.DECLARED if stance >= Stance.NAMED and _ARE_RIGHT.match(lower, series.end) else stance
