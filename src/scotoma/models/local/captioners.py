"""BLIP and BLIP-2, which have no chat template: they continue a text under exactly one image."""

import re
from collections.abc import Sequence
from typing import Any

from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import CAPTION_INSTRUCTION, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models.local.network import Network

# Such as "a photo of": words with no question, line break or closing mark.
_CAPTION_OPENING = re.compile(r"[^?\n]*[^\W_]")


class Captioner(Network):
    pads = False  # BLIP counts positions through padding, and BLIP-2 puts it between image and text
    needs_an_image = True

    def pictures_of(self, request: Request) -> Sequence[Picture]:
        if len(request.pictures) > 1:
            raise InputError(f"this model takes one image at a time, not {len(request.pictures)}")
        return super().pictures_of(request)

    def needs_special_tokens(self, text: str) -> bool:
        return True


class Blip(Captioner):
    def _prepare(self) -> Any:
        if "BlipForQuestionAnswering" in (self.model.config.architectures or ()):
            raise ModelError(
                "BLIP's question-answering checkpoints are not supported; its captioning ones are"
            )
        return self.model.text_decoder

    def _ends(self) -> list[int | None]:
        return [self.text_config.sep_token_id]

    def _format(self, turns: Sequence[Turn]) -> str:
        return " ".join(filter(None, map(_words, turns)))


class Blip2(Captioner):
    def _prepare(self) -> Any:
        # An older processor leaves no place for the image, and the model would then ignore it unnoticed.
        self.processor.num_query_tokens = self.model.config.num_query_tokens
        self.model.config.image_token_index = self.tokenizer.convert_tokens_to_ids(self.picture_token)
        return self.model.language_model

    def _ends(self) -> list[int | None]:
        ends = [*super()._ends(), self.text_config.eos_token_id]
        if self.text_config.model_type == "opt":  # it was trained to end a caption with a line break
            ends += self.tokenizer.encode("\n", add_special_tokens=False)[-1:]
        return ends

    def _format(self, turns: Sequence[Turn]) -> str:
        pieces = []
        for turn in turns:
            words = _words(turn)
            opens_caption = len(turns) == 1 and _CAPTION_OPENING.fullmatch(words)
            if turn.role == "user" and words and not opens_caption and not words.startswith("Question:"):
                words = f"Question: {words} Answer:"
            pieces.append(words)
        return " ".join(filter(None, pieces))


def _words(turn: Turn) -> str:
    words = "".join(part for part in turn.parts if isinstance(part, str)).strip()
    return "" if words == CAPTION_INSTRUCTION else words


CAPTIONERS: dict[str, type[Network]] = {"blip": Blip, "blip-2": Blip2}
