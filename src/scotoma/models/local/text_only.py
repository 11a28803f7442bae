"""A language model with no eyes, as a writer of cues, a judge of replies, or the reader of a notation."""

from collections.abc import Sequence
from typing import Any

from scotoma.core.messages import Turn
from scotoma.core.pictures import Picture
from scotoma.models.local.network import Network


class TextOnly(Network):
    """Its processor is its tokenizer."""

    def encode(
        self, texts: Sequence[str], pictures: Sequence[Sequence[Picture]], special_tokens: bool
    ) -> Any:
        options = {"padding": True, "return_token_type_ids": False, "return_tensors": "pt"}
        return self.tokenizer(list(texts), add_special_tokens=special_tokens, **options).to(self.device)

    def _with_template(self, turns: Sequence[Turn]) -> str:
        messages = [{"role": turn.role, "content": "".join(map(str, turn.parts))} for turn in turns]
        return self._applied(messages)
