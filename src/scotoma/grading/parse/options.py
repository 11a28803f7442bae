"""Finds where a reply names an option by what it says: its text, its number, or yes or no."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scotoma.core.items import LETTERS
from scotoma.grading.parse.formulas import find_expressions, result_of, same_formula, value_of
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.mentions import Form, Mention
from scotoma.grading.parse.numbers import Quantity, as_quantity, find_quantities, leading_quantity
from scotoma.grading.parse.words import find_words, stem, words_of
from scotoma.grading.parse.yes_no import POLARITY, find_yes_no

Phrase = tuple[str, ...]

_PICTURE = re.compile(r"<image[ _]?(\d+)>", re.IGNORECASE)
_OWN_LABEL = re.compile(r"\(?([A-Za-z])[.):] (?=\S)")
_COUNTED_THING = re.compile(r"(?: (?!or\b|and\b|to\b)[a-z/]+){1,4}\.?|[\u3400-\u9fff]{1,4}")
_VALUE = re.compile(r"[-(]{0,3}(?:[\d√π]|[a-z] ?[-+^/] ?\w\b)")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_DETERMINERS = frozenset({"the", "an", "its", "his", "her", "their"})
_NEVER_PUT_IN = frozenset({"not", "no", "never", "or", "and", "but", "than", "less", "hardly", "不", "没"})
_SPARE_WORDS = 2
_NEARBY = 13  # words
# Everyday senses of words that are often options.
_IDIOM = re.compile(
    r"(?:you're|you are|that's|that is|all) right\b|\bright(?= (?:answer|option|choice))|\bnone(?= of)"
)


class Options:
    """An item's options, ready to be looked for. A mention's value is the letters of all that it fits."""

    def __init__(self, options: Sequence[str]) -> None:
        self.letters = LETTERS[: len(options)]
        self.texts = {
            letter: _text_of(option, letter) for letter, option in zip(self.letters, options, strict=True)
        }
        self.polar: dict[str, str] = defaultdict(str)
        self._quantities: dict[str, Quantity] = {}
        phrases: dict[str, Phrase] = {}
        for letter, text in self.texts.items():
            lower = text.lower()
            if polarity := POLARITY.get(lower.partition(",")[0].rstrip(".")):
                self.polar[polarity] += letter
            quantity = leading_quantity(lower)
            if quantity and (as_quantity(lower) or _COUNTED_THING.fullmatch(lower, quantity.end)):
                self._quantities[letter] = quantity
            if lower and lower.rstrip(".") not in POLARITY and not as_quantity(lower):
                phrases[letter] = tuple(map(stem, words_of(lower)))
        self._index: dict[str, dict[Phrase, tuple[str, bool]]] = defaultdict(dict)
        for letter, phrase in phrases.items():
            self._add(phrase, letter)
            if len(phrase) > 2 and phrase[0] in ("it", "they"):  # a reply may name what "it" stands for
                self._add(phrase[1:], letter)
            if len(phrase) == 2 and phrase[0] == "image" and phrase[1] in list("12345678"):
                self._add_picture(int(phrase[1]), letter)
        self.are_values = 2 * sum(bool(_VALUE.match(text)) for text in self.texts.values()) >= len(options)
        self._vocabulary = {word for phrase in phrases.values() for word in phrase}
        self._shared: set[str] = set()
        if len(phrases) == len(options) > 1:
            self._add_cores(phrases)

    def find(self, text: str, lower: str, question: str) -> Iterator[Mention]:
        if self._index:
            yield from self._find_phrases(text, lower)
        if self.polar:
            for mention in find_yes_no(lower):
                letters = self.polar.get(mention.value, "")
                word = lower[mention.start : mention.end]
                # "Correct" is a surer sign where it is an option's very text.
                own = word != "no" and any(self.texts[each].lower() == word for each in letters)
                yield mention._replace(value=letters, faint=mention.faint and not own)
        if self._quantities:
            for found in find_quantities(lower, question):
                letters = "".join(letter for letter, own in self._quantities.items() if own.fits(found))
                # Among options that are mostly words, some other number is just a number.
                if letters or 2 * len(self._quantities) >= len(self.letters):
                    yield Mention(found.start, found.end, letters, Form.NUMBER)
        if self.are_values:
            for mention in find_expressions(lower):
                yield mention._replace(value=self.with_value(lower[mention.start : mention.end]))

    def with_value(self, lower: str) -> str:
        """The letters of the options that a number or a formula is, as a whole."""
        for written in (lower, result_of(lower)):
            if letters := "".join(
                each for each, text in self.texts.items() if same_formula(written, text.lower())
            ):
                return letters
        found = value_of(lower)
        return "".join(letter for letter, own in self._quantities.items() if found and own.fits(found))

    def _add(self, phrase: Phrase, letter: str, partial: bool = False) -> None:
        if phrase:
            letters, was_partial = self._index[phrase[0]].get(phrase, ("", partial))
            if was_partial == partial:
                self._index[phrase[0]][phrase] = (letters + letter, partial)

    def _add_picture(self, number: int, letter: str) -> None:
        self._add(("picture", str(number)), letter)
        for noun in ("image", "picture"):
            self._add((_ORDINALS[number - 1], noun), letter)

    def _add_cores(self, phrases: dict[str, Phrase]) -> None:
        """Of "Quail eggs" and "Chicken eggs", "quail" and "chicken" are enough."""
        cores = list(phrases.values())
        for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
            while min(map(len, cores)) > 1 and len({core[end] for core in cores}) == 1:
                self._shared.add(cores[0][end])
                cores = [core[rest] for core in cores]
        if self._shared:
            self._shared -= {"is", "are", "the", "of"}
            for letter, core in zip(phrases, cores, strict=True):
                self._add(core, letter, partial=True)

    def _find_phrases(self, text: str, lower: str) -> Iterator[Mention]:
        words = list(find_words(lower))
        stems = tuple(stem(word[0]) for word in words)
        idioms = {idiom.end() for idiom in _IDIOM.finditer(lower)}
        for at, first in enumerate(stems):
            for phrase, (letters, partial) in self._index.get(first, {}).items():
                last = self._last_word(stems, at, phrase)
                if last is None:
                    continue
                start, end = words[at].start(), words[last].end()
                if lower.count("(", start, end) > lower.count(")", start, end) and lower.startswith(")", end):
                    end += 1
                if end in idioms or _in_compound(lower, start, end):
                    continue
                # Only the exact text tells "Aa" from "AA", or "dog" from "dogs".
                exact = "".join(each for each in letters if self.texts[each] == text[start:end])
                faint = partial and self._shared.isdisjoint(stems[max(at - _NEARBY, 0) : at + _NEARBY])
                yield Mention(start, end, exact or letters, Form.TEXT, faint)

    def _last_word(self, stems: Phrase, at: int, phrase: Phrase) -> int | None:
        """Where `phrase` ends, if it starts at `at`.

        Articles may differ, and a phrase of some length may have a few words put in, as in "all the pears are
        ripe" for "All are ripe". They must be words that cannot turn it into another option, or its opposite.
        """
        if stems[at : at + len(phrase)] == phrase:
            return at + len(phrase) - 1
        wanted = [word for word in phrase[1:] if word not in _DETERMINERS][::-1]
        spare = _SPARE_WORDS if len(wanted) > 1 else 0
        for place, word in enumerate(stems[at + 1 : at + 2 * len(phrase) + _SPARE_WORDS], at + 1):
            if wanted and word == wanted[-1]:
                wanted.pop()
                if not wanted:
                    return place
            elif word not in _DETERMINERS:
                spare -= 1
                if spare < 0 or word in self._vocabulary or not word.isalpha() or word in _NEVER_PUT_IN:
                    break
        return None


def _text_of(option: str, letter: str) -> str:
    text = plain(_PICTURE.sub(r"image \1", option)) or option.strip()
    label = _OWN_LABEL.match(text)
    return text[label.end() :] if label and label[1].upper() == letter else text


def _in_compound(lower: str, start: int, end: int) -> bool:
    """Whether a hyphen makes the words mean something else, as in "non-red" and "cat-like"."""
    return lower.endswith(("non-", "un-"), 0, start) or lower.startswith(("-like", "-free"), end)
