"""A loaded model with its processor: how requests become its text, and its tokens become text again."""

import itertools
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import jinja2
import torch
import transformers
from PIL import Image

from scotoma.core.errors import InputError
from scotoma.core.messages import Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models.local.devices import device_name
from scotoma.models.local.image_size import shrunk
from scotoma.models.local.kernels import kernels_of

# Without a chat template we write the image tokens ourselves, except for processors that add their own.
_ADDS_PICTURE_TOKENS = ("instructblip", "git", "florence2")
_NEEDS_AN_IMAGE = ("paligemma", "florence2")
_THOUGHT_MARKS = re.compile(r"think|thought|channel|unused9[45]", re.IGNORECASE)
BLANK = Picture.from_image(Image.new("RGB", (32, 32), "grey"), "a blank image")


class Network:
    pads = True  # whether prompts of different lengths may share a batch

    def __init__(
        self,
        model: Any,
        processor: Any,
        picture_options: Mapping[str, Any],
        max_side: int | None,
        template_options: Mapping[str, Any] | None = None,
    ) -> None:
        self.model = model
        self.processor = processor
        self.tokenizer = getattr(processor, "tokenizer", processor)
        self.device: torch.device = model.device
        self.devices = sorted(set(map(str, getattr(model, "hf_device_map", {"": self.device}).values())))
        self.dtype: torch.dtype = model.dtype
        self.text_config = model.config.get_text_config()
        self.picture_token = str(getattr(processor, "image_token", None) or "")
        self._picture_options = picture_options
        self._max_side = max_side
        self._template_options = dict(template_options or {})
        self._label_tokens: dict[str, list[int]] = {}

        writer = self._writer = self._prepare()
        self.end_tokens = frozenset(token for token in self._ends() if token is not None)
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token
        self.tokenizer.padding_side = "left"  # a reply must follow its prompt, not its padding
        # A repository's own sampling defaults, such as a repetition penalty, would make "greedy" untrue.
        self._settings = transformers.GenerationConfig(
            bos_token_id=writer.generation_config.bos_token_id,
            decoder_start_token_id=writer.generation_config.decoder_start_token_id,
            eos_token_id=sorted(self.end_tokens),
            pad_token_id=self.tokenizer.pad_token_id,
            use_cache=True,
        )

    def generate(self, **arguments: Any) -> Any:
        """Greedily. The model may be the user's own, so it gets its settings back."""
        usual, self._writer.generation_config = self._writer.generation_config, self._settings
        try:
            return self.model.generate(**arguments, do_sample=False)
        finally:
            self._writer.generation_config = usual

    def describe(self) -> dict[str, str]:
        spread = f", spread over {len(self.devices)} devices" if len(self.devices) > 1 else ""
        return {
            "family": self.model.config.model_type,
            "hardware": device_name(self.device) + spread,
            "kernels": kernels_of(self.model),
            "image_processor": type(getattr(self.processor, "image_processor", None)).__name__,
            "torch": version("torch"),
            "transformers": version("transformers"),
        }

    def prompt_text(self, request: Request) -> str:
        """The request in the model's chat format, with one placeholder an image."""
        texts = [part for turn in request.turns for part in turn.parts if isinstance(part, str)]
        if self.picture_token and any(self.picture_token in text for text in texts):
            raise InputError(f"the prompt's text holds {self.picture_token}, the model's own image token")
        *earlier, last = request.turns
        stand_ins = () if request.pictures else self.pictures_of(request)
        return self._format((*earlier, Turn(last.role, (*stand_ins, *last.parts))))

    def pictures_of(self, request: Request) -> Sequence[Picture]:
        return request.pictures or (BLANK,) * self.needs_an_image

    def notes_on(self, request: Request) -> tuple[str, ...]:
        is_replaced = self.needs_an_image and not request.pictures
        return ("This model needs an image, so a blank one stood in for none.",) * is_replaced

    @property
    def needs_an_image(self) -> bool:
        return self.model.config.model_type in _NEEDS_AN_IMAGE

    def encode(
        self, texts: Sequence[str], pictures: Sequence[Sequence[Picture]], special_tokens: bool
    ) -> Any:
        """The model's inputs for a batch in which every row has images, or none has."""
        # Opening an image may mean making it, so rows that share one share that work.
        opened = {picture: self._open(picture) for picture in dict.fromkeys(itertools.chain(*pictures))}
        images = [[opened[picture] for picture in row] for row in pictures]
        visual = {"images": images, **self._picture_options} if images[0] else {}
        # As in apply_chat_template, a processor that adds none by default still adds none.
        special = {} if special_tokens else {"add_special_tokens": False}
        inputs = self.processor(text=list(texts), padding=True, return_tensors="pt", **special, **visual)
        return inputs.to(self.device, self.dtype)

    def needs_special_tokens(self, text: str) -> bool:
        return not (self.tokenizer.bos_token and text.startswith(self.tokenizer.bos_token))

    @property
    def context(self) -> int | None:
        return getattr(self.text_config, "max_position_embeddings", None)

    def check_length(self, tokens: int) -> None:
        limit = self.context
        if limit and tokens > limit:
            raise InputError(f"the prompt has {tokens:,} tokens, over the model's limit of {limit:,}")

    def label_tokens(self, label: str) -> list[int]:
        """The single tokens that spell an answer label, with and without a space before it."""
        if label not in self._label_tokens:
            forms = {label, label.lower()} if len(label) > 1 else {label}
            spellings = [
                self.tokenizer.encode(space + form, add_special_tokens=False)
                for form in forms
                for space in ("", " ")
            ]
            self._label_tokens[label] = sorted({ids[0] for ids in spellings if len(ids) == 1})
        return self._label_tokens[label]

    def decode(self, tokens: Sequence[int], opening: str) -> str:
        # Some models make their reasoning tags special tokens, and a grader must see those.
        hidden = {token for token in self.tokenizer.all_special_ids if token in tokens}
        hidden = {token for token in hidden if not _THOUGHT_MARKS.search(self.tokenizer.decode([token]))}
        shown = [token for token in tokens if token not in hidden and token not in self.end_tokens]
        return opening + str(self.tokenizer.decode(shown)).strip()

    def _prepare(self) -> Any:
        """Mend what the family needs mended, and return the part of the model that generates."""
        return self.model

    def _ends(self) -> list[int | None]:
        declared = self.model.generation_config.eos_token_id
        return [*(declared if isinstance(declared, list) else [declared]), self.tokenizer.eos_token_id]

    def _format(self, turns: Sequence[Turn]) -> str:
        if not self.processor.chat_template:
            return self._without_template(turns)
        first, *rest = turns
        if first.role != "system":
            return self._with_template(turns)
        try:
            text = self._with_template(turns)
            if all(str(part).strip() in text for part in first.parts):
                return text
        except (jinja2.TemplateError, TypeError):
            pass
        # The template refuses or drops a system turn, so its words open the user's turn.
        return self._with_template((Turn("user", (*first.parts, "\n\n", *rest[0].parts)), *rest[1:]))

    def _open(self, picture: Picture) -> Image.Image:
        image = picture.open()
        size = shrunk(image.size, self._max_side)
        return image if size == image.size else image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2.0)

    def _with_template(self, turns: Sequence[Turn]) -> str:
        messages = [
            {
                "role": turn.role,
                "content": [
                    {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
                    for part in turn.parts
                ],
            }
            for turn in turns
        ]
        return self._applied(messages)

    def _applied(self, messages: Sequence[Mapping[str, Any]]) -> str:
        options = {"add_generation_prompt": True, "tokenize": False, **self._template_options}
        return str(self.processor.apply_chat_template(messages, **options))

    def _without_template(self, turns: Sequence[Turn]) -> str:
        marker = "" if self.model.config.model_type.startswith(_ADDS_PICTURE_TOKENS) else self.picture_token
        return "\n".join("".join(p if isinstance(p, str) else marker for p in turn.parts) for turn in turns)
