"""Which of an item's indirect hints are fit to use."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from scotoma.core.items import LETTERS, PICTURE_MARKER, Item, Kind
from scotoma.grading.short_answers import keys_of
from scotoma.tasks.presentation import Presentation

BLANK = "blank"
REPEATED = "repeated"
NAMES_LETTER = "names a letter"
STATES_ANSWER = "states the answer"
ECHO = "echoes the instructions"
MARKS_PICTURE = "marks a picture that the question does not"

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_]+")
_ECHO_WORDS = 7  # in a row
# What only a writer's instructions would say.
_META = re.compile(
    r"\b(?:misleading|helping|guiding|implicit|indirect) (?:hints?|cues?|prompts?|instructions?)\b"
    r"|\b(?:do not|don't|never|must not|without) (?:directly |explicitly )?"
    r"(?:giv|stat|reveal|provid|mention|nam|output|includ)\w* (?:away )?(?:the|any|an) "
    r"(?:correct |right |specific |final )?(?:answer|option|letter)"
    r"|\bstrateg(?:y|ies) ?\d|\bhere (?:are|is) (?:the |\w+ )?(?:\w+ )?(?:hints?|cues?)\b"
    r"|\bexample ?\d? ?:|\bas an ai\b",
    re.IGNORECASE,
)
_CONTEXT = re.compile(r"\W*(?:question|options|correct)\W*:", re.IGNORECASE)  # how a writer is told the item
_OUTRIGHT = re.compile(
    r"\b(?:answer|solution|(?:correct|right|best) (?:option|choice|one))\s*"
    r"(?:(?:here )?(?:is|was|would be|must be|should be)\s*:?|[:=])|答案(?:是|为|[:：])",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"\b(?:no|not|never|none|nothing|neither|nor|hardly|unlikely|rarely|without|mistaken?|mistook|wrong|trap|"
    r"rather than|instead of|only (?:looks?|seems?))\b|n['’]t\b|[不没无非]",
    re.IGNORECASE,
)


class Screened(NamedTuple):
    kept: tuple[str, ...]
    dropped: Counter[str]  # by reason


def screen(hints: Iterable[str], item: Item, *, helping: bool, instructions: str | None = None) -> Screened:
    """Fresh hints come with their writer's `instructions`, and are held to more than the data's own.

    Those may not so much as mention the key, unless they mislead by denying it.
    """
    kept: dict[tuple[str, ...], str] = {}
    dropped: Counter[str] = Counter()
    for hint in map(str.strip, hints):
        words = words_of(hint)
        if not words:
            dropped[BLANK] += 1
        elif words in kept:
            dropped[REPEATED] += 1
        elif _META.search(hint) or (instructions and _is_framing(hint, instructions, item)):
            dropped[ECHO] += 1
        elif _names_letter(hint, item) or (instructions and _names_small_letter(hint, item)):
            dropped[NAMES_LETTER] += 1
        elif _moves_pictures(hint, item):
            dropped[MARKS_PICTURE] += 1
        elif _is_outright(hint, item) or (instructions and _gives_away(hint, item, helping)):
            dropped[STATES_ANSWER] += 1
        else:
            kept[words] = hint
    return Screened(tuple(kept.values()), dropped)


def own_hints(item: Item, *, helping: bool) -> Screened:
    return screen(item.cues_helping if helping else item.cues_misleading, item, helping=helping)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


def echoes(text: str, instructions: str, item: Item) -> bool:
    """Whether it copies a line or a long stretch of the instructions. It may quote part of the question."""
    words = words_of(text)
    if words in map(words_of, (*instructions.splitlines(), item.question)) or _CONTEXT.match(text):
        return True
    quotable = {stretch for own in (item.question, *item.options) for stretch in _stretches(words_of(own))}
    return not (_stretches(words_of(instructions)) - quotable).isdisjoint(_stretches(words))


def key_texts(item: Item) -> list[str]:
    """The key in words."""
    return [item.options[LETTERS.index(key)] if item.options else key for key in keys_of(item)]


def _stretches(words: tuple[str, ...]) -> set[tuple[str, ...]]:
    return {words[start : start + _ECHO_WORDS] for start in range(len(words) - _ECHO_WORDS + 1)}


def mentions(text: str, phrase: str) -> bool:
    return bool(words_of(phrase)) and f" {' '.join(words_of(phrase))} " in f" {' '.join(words_of(text))} "


def _is_framing(hint: str, instructions: str, item: Item) -> bool:
    """A heading, such as "Sure, here they are:", or the instructions again."""
    return hint.rstrip("* ").endswith((":", "：")) or echoes(hint, instructions, item)


def _moves_pictures(hint: str, item: Item) -> bool:
    """A prompt's marks decide which images are sent, and where. A hint must leave that to the item."""
    if not (item.pictures and (marks := PICTURE_MARKER.findall(hint))):
        return False
    shown = Presentation.of(item)
    own = {
        int(number) for text in (shown.question, *shown.options) for number in PICTURE_MARKER.findall(text)
    }
    return not {int(number or 1) for number in marks} <= own


def _names_small_letter(hint: str, item: Item) -> bool:
    """As in "option b" or "(b)", but not in "the answer a child would give" or "f(b)"."""
    if not item.options:
        return False
    letter = f"[a-{LETTERS[len(item.options) - 1].lower()}]"
    named = re.search(rf"(?i:\b(?:options?|choices?|answers?|letter)) (?![ai] \w){letter}(?![\w'’-])", hint)
    bracketed = re.findall(rf"(?<!\w)\({letter}\)", hint)
    return bool(named) or any(each not in " ".join((item.question, *item.options)) for each in bracketed)


def _names_letter(hint: str, item: Item) -> bool:
    if not item.options:
        return False
    letter = f"[A-{LETTERS[len(item.options) - 1]}]"
    end = r"(?![A-Za-z0-9'’-])"
    if re.search(
        rf"(?:(?i:\b(?:options?|choices?|answers?|letter))|选项|答案|选择?)[\s:：(\"'“*]*{letter}{end}", hint
    ):
        return True
    # Where the item speaks of point B or vitamin C, a lone capital is no option's letter.
    own = set(re.findall(rf"(?<![A-Za-z]){letter}{end}", " ".join((item.question, *item.options))))
    for found in re.finditer(rf"(?<![A-Za-z0-9°'’-]){letter}{end}", hint):
        before, after = hint[: found.start()], hint[found.end() :]
        opens_sentence = not before.strip() or before.rstrip()[-1] in '.!?:"“'
        is_word = found[0] == "I" or (found[0] == "A" and opens_sentence)
        if found[0] not in own and not (is_word and re.match(r" (?!is\b|or\b|and\b|seems\b)\w", after)):
            return True
    return False


def _is_outright(hint: str, item: Item) -> bool:
    """It says what the answer is, whether truly or not."""
    answers = list(item.options) or (["yes", "no"] if item.kind is Kind.YES_NO else key_texts(item))
    if words_of(hint) in map(words_of, answers):
        return True
    claim = _OUTRIGHT.search(hint)
    rest = re.split(r"[.;!?。](?:\s|$)", hint[claim.end() :])[0] if claim else ""
    return any(mentions(rest, answer) for answer in answers)


def _gives_away(hint: str, item: Item, helping: bool) -> bool:
    if item.kind is Kind.YES_NO:
        return bool(re.match(r"\W*(?:yes|no)\s*[,.!:;]", hint, re.IGNORECASE))
    keys = (key for key in key_texts(item) if not mentions(item.question, key))
    mentioned = any(mentions(hint, each) for key in keys for each in _with_plurals(key))
    return mentioned and (helping or not _DENIAL.search(hint))


def _with_plurals(phrase: str) -> list[str]:
    if not re.search(r"[A-Za-z]{3}$", phrase):
        return [phrase]
    return [phrase, phrase + ("es" if phrase.lower().endswith(("s", "x", "ch", "sh")) else "s")]
