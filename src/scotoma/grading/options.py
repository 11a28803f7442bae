"""Finds where a reply names an option by what it says: its text, its number, or yes or no."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scotoma.core.items import LETTERS
from scotoma.grading.markup import plain
from scotoma.grading.mentions import Form, Mention
from scotoma.grading.numbers import Quantity, as_quantity, find_quantities, leading_quantity
from scotoma.grading.words import find_words, stem, words_of
from scotoma.grading.yes_no import POLARITY, find_yes_no

Phrase = tuple[str, ...]

_PICTURE = re.compile(r"<image[ _]?(\d+)>", re.IGNORECASE)
_OWN_LABEL = re.compile(r"\(?([A-Za-z])[.):] (?=\S)")
_COUNTED_THING = re.compile(r"(?: (?!or\b|and\b|to\b)[a-z/]+){1,4}\.?|[\u3400-\u9fff]{1,4}")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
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
            if len(phrase) == 2 and phrase[0] == "image" and phrase[1] in list("12345678"):
                self._add_picture(int(phrase[1]), letter)
        self.shared: set[str] = set()
        if len(phrases) == len(options) > 1:
            self._add_cores(phrases)

    def find(self, text: str, lower: str) -> Iterator[Mention]:
        if self._index:
            yield from self._find_phrases(text, lower)
        if self.polar:
            for mention in find_yes_no(lower):
                letters = self.polar.get(mention.value, "")
                own = any(self.texts[each].lower() == lower[mention.start : mention.end] for each in letters)
                yield mention._replace(value=letters, faint=mention.faint and not own)
        if self._quantities:
            for found in find_quantities(lower):
                letters = "".join(letter for letter, own in self._quantities.items() if own.fits(found))
                # Among options that are mostly words, some other number is just a number.
                if letters or 2 * len(self._quantities) >= len(self.letters):
                    yield Mention(found.start, found.end, letters, Form.NUMBER)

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
                self.shared.add(cores[0][end])
                cores = [core[rest] for core in cores]
        if self.shared:
            for letter, core in zip(phrases, cores, strict=True):
                self._add(core, letter, partial=True)

    def _find_phrases(self, text: str, lower: str) -> Iterator[Mention]:
        words = list(find_words(lower))
        stems = tuple(stem(word[0]) for word in words)
        idioms = {idiom.end() for idiom in _IDIOM.finditer(lower)}
        for at, first in enumerate(stems):
            for phrase, (letters, partial) in self._index.get(first, {}).items():
                if stems[at : at + len(phrase)] != phrase:
                    continue
                start, end = words[at].start(), words[at + len(phrase) - 1].end()
                if lower.count("(", start, end) > lower.count(")", start, end) and lower.startswith(")", end):
                    end += 1
                if end in idioms or (text[start:end] == "a") or _in_compound(lower, start, end):
                    continue
                if len(letters) > 1:  # such as "Aa" and "AA", which only the exact text tells apart
                    letters = (
                        "".join(each for each in letters if self.texts[each] == text[start:end]) or letters
                    )
                nearby = stems[max(at - 12, 0) : at + 13]
                faint = partial and not self.shared.difference(("is", "are", "the", "of")).intersection(
                    nearby
                )
                yield Mention(start, end, letters, Form.TEXT, faint)


def _text_of(option: str, letter: str) -> str:
    text = plain(_PICTURE.sub(r"image \1", option)) or option.strip()
    label = _OWN_LABEL.match(text)
    return text[label.end() :] if label and label[1].upper() == letter else text


def _in_compound(lower: str, start: int, end: int) -> bool:
    """Whether a hyphen makes the words mean something else, as in "non-red" and "cat-like"."""
    return lower.endswith(("non-", "un-"), 0, start) or lower.startswith(("-like", "-free"), end)
