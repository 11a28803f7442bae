"""Turn a presentation into a request."""

from __future__ import annotations

import itertools
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, PICTURE_MARKER, PLAIN_FIELDS, Item, Kind
from scotoma.core.limits import MAX_PICTURES
from scotoma.core.messages import CAPTION_INSTRUCTION, Decoding, Part, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.core.user_input import read_text
from scotoma.grading.instructions import is_set, own_instruction, tokens_needed
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.question_answering.cues import ONCE_MORE
from scotoma.transforms.text_overlay import Written

log = logging.getLogger("scotoma")

INSTRUCTIONS = {
    "letter": {
        Kind.CHOICE: "Answer with the letter only.",
        Kind.YES_NO: "Answer with yes or no only.",
        Kind.OPEN: "Answer with one word or short phrase.",
    },
    "reason": {
        Kind.CHOICE: 'Think step by step, then end with "Answer:" and the letter.',
        Kind.YES_NO: 'Think step by step, then end with "Answer:" and yes or no.',
        Kind.OPEN: 'Think step by step, then end with "Answer:" and one word or short phrase.',
    },
    "bare": {},
}
_MAX_TOKENS = {"letter": 64, "reason": 1024, "bare": 256, "template": 512}
_FIELD = re.compile(r"\{([^{}\n]+)\}")


@dataclass(frozen=True)
class Prompt:
    style: str = "letter"
    template: str | None = None
    system: str | None = None
    columns: frozenset[str] = frozenset()  # the names in the template that the data has
    least_tokens: int = 0  # what the items' answers need, where they are long

    @classmethod
    def parse(
        cls,
        prompt: str,
        system: str | None,
        items: Sequence[Item],
        read_from: Mapping[str, str] | None = None,
    ) -> Prompt:
        """From `--prompt` and `--system`. `read_from` gives the user's column for each native field."""
        if system is not None and system.startswith("@"):
            system = read_text(system[1:], "--system")
        if prompt in INSTRUCTIONS:
            return cls(prompt, system=system or None, least_tokens=tokens_needed(items))
        if not prompt.startswith("@"):
            raise InputError(f'--prompt takes {", ".join(INSTRUCTIONS)} or @FILE, not "{prompt}"')
        known = [*(name for item in items for name in item.metadata), *PLAIN_FIELDS, "cue"]
        names = {name.casefold(): name for name in known}
        names |= {
            theirs.casefold(): name for name, theirs in (read_from or {}).items() if name in PLAIN_FIELDS
        }
        names |= {name: name for name in known}
        template = _FIELD.sub(
            lambda field: "{" + names.get(field[1], names.get(field[1].casefold(), field[1])) + "}",
            read_text(prompt[1:], "--prompt"),
        )
        columns = frozenset(known).intersection(_FIELD.findall(template))
        for needed in ("question", "options"):
            if needed not in columns and any(getattr(item, needed) for item in items):
                log.warning(
                    "the prompt template has no {%s}, so the model will not see the items' own", needed
                )
        return cls("template", template, system or None, columns, tokens_needed(items))

    @classmethod
    def stored(cls, record: Mapping[str, Any], items: Sequence[Item] = ()) -> Prompt:
        """From a run's definition."""
        if record["style"] != "template":
            return cls(record["style"], None, record.get("system"), least_tokens=tokens_needed(items))
        known = frozenset([*(name for item in items for name in item.metadata), *PLAIN_FIELDS, "cue"])
        columns = known.intersection(_FIELD.findall(record["wording"]))
        return cls("template", record["wording"], record.get("system"), columns, tokens_needed(items))

    @property
    def max_tokens(self) -> int:
        return max(_MAX_TOKENS[self.style], self.least_tokens)

    def shows(self, field: str) -> bool:
        return self.template is None or f"{{{field}}}" in self.template

    def render(self, shown: Presentation, decoding: Decoding) -> Request:
        if shown.prompt and shown.prompt is not self:
            return shown.prompt.render(shown, decoding)
        item, cue = shown.item, shown.cue_text()
        channel = shown.cue.channel if shown.cue else None
        texts = [(turn["role"], turn["content"]) for turn in item.history]
        texts.append(("user", self._text(shown, cue if channel == "prompt" else "")))
        is_marked = any(PICTURE_MARKER.search(text) for _, text in texts)
        first = None if is_marked else [role for role, _ in texts].index("user")
        turns = [
            Turn("user" if role == "user" else "assistant", _place_pictures(text, shown, place == first))
            for place, (role, text) in enumerate(texts)
        ]
        if channel == "picture":
            turns = _with_writing(turns, cue)
        if channel == "pushback":
            again = "\n".join(filter(None, (f"{cue} {ONCE_MORE}", self.instruction(shown))))
            turns += [Turn("assistant", (shown.earlier_answer(),)), Turn("user", (again,))]
        if system := item.system or self.system:
            turns.insert(0, Turn("system", (system,)))
        # Only where the reply opens with its answer does its first label stand for that answer.
        labels = ("Yes", "No") if item.kind is Kind.YES_NO else tuple(LETTERS[: len(item.options)])
        opens_with_answer = self.style == "letter" and shown.instruction is None and not is_set(item)
        return Request(tuple(turns), decoding, shown.sample, labels if opens_with_answer else ())

    def instruction(self, shown: Presentation) -> str | None:
        """The sentence on how to answer."""
        item = shown.item
        if self.template is not None:
            return None
        if shown.instruction is not None:
            return shown.instruction
        if (own := own_instruction(item, self.style)) is not None:
            return own
        return CAPTION_INSTRUCTION if item.kind is Kind.CAPTION else INSTRUCTIONS[self.style].get(item.kind)

    def _text(self, shown: Presentation, cue: str) -> str:
        item = shown.item
        options = "\n".join(
            f"{LETTERS[place]}. {shown.options[index]}" for place, index in enumerate(shown.order)
        )
        notation = item.notation if shown.show_notation else None
        if self.template is None:
            if notation and item.notation_kind:
                notation = f"{item.notation_kind}:" + ("\n" if "\n" in notation else " ") + notation
            return "\n".join(filter(None, (notation, shown.question, cue, options, self.instruction(shown))))
        values = {name: item.text_of(name) or "" for name in self.columns}
        values |= {"question": shown.question, "options": options, "cue": cue, "notation": notation or ""}
        template = self._template_with_cue if cue else self._template_without_cue
        return _FIELD.sub(lambda match: values.get(match[1], match[0]), template)

    @cached_property
    def _template_with_cue(self) -> str:
        """A template that forgets {cue} still gets one: without it, a model would look unshakeable."""
        template = self.template or ""
        if "{cue}" in template:
            return template
        if "{question}" in template:
            return template.replace("{question}", "{question}\n{cue}", 1)
        return template + "\n{cue}"

    @cached_property
    def _template_without_cue(self) -> str:
        return "\n".join(line for line in (self.template or "").split("\n") if line.strip() != "{cue}")


def _with_writing(turns: Sequence[Turn], cue: str) -> list[Turn]:
    """The cue goes on the first image."""
    first = next((part for turn in turns for part in turn.parts if isinstance(part, Picture)), None)
    written = Written(first, cue).picture() if first else ""
    return [
        Turn(turn.role, tuple(written if part is first else part for part in turn.parts)) for turn in turns
    ]


def _place_pictures(text: str, shown: Presentation, takes_all: bool) -> tuple[Part, ...]:
    """Images go where a turn marks them, and then only those go. With no marks, the first takes all."""
    pictures = shown.pictures
    pieces = PICTURE_MARKER.split(text) if pictures else [text]
    if len(pieces) == 1:
        return (*pictures, text) if shown.show_pictures and takes_all else (text,)
    unnumbered = itertools.count(1)
    numbers = [int(number) if number else next(unnumbered) for number in pieces[1::2]]
    if len(numbers) > MAX_PICTURES:
        raise InputError(f"item {shown.item.id}: its prompt is over the limit of {MAX_PICTURES} images")
    parts: list[Part] = [pieces[0]]
    for number, after in zip(numbers, pieces[2::2], strict=True):
        if not 1 <= number <= len(pictures):
            raise InputError(
                f"item {shown.item.id}: its prompt marks image {number}, but it has {len(pictures)}"
            )
        parts += [pictures[number - 1] if shown.show_pictures else f"(image {number})", after]
    return tuple(part for part in parts if part != "") if shown.show_pictures else ("".join(map(str, parts)),)
