"""The tokens that a model should write for an answer, in its own format."""

from dataclasses import replace
from os.path import commonprefix
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.messages import Turn
from scotoma.features.repair.samples import Sample
from scotoma.models.local.captioners import Blip, Captioner
from scotoma.models.local.decoding import open_thought
from scotoma.models.local.network import Network


class SoftTarget(NamedTuple):
    place: int  # among the answer's tokens
    tokens: list[int]
    shares: list[float]


def soft_target(network: Network, sample: Sample, prompt: str) -> SoftTarget | None:
    """None unless the labels differ in one token alone."""
    if not sample.target:
        return None
    spellings = [answer_tokens(network, replace(sample, answer=label), prompt) for label in sample.target]
    places = [place for place, tokens in enumerate(zip(*spellings, strict=False)) if len(set(tokens)) > 1]
    if len(places) != 1 or len(set(map(len, spellings))) > 1:
        return None
    return SoftTarget(places[0], [each[places[0]] for each in spellings], list(sample.target.values()))


def answer_tokens(network: Network, sample: Sample, prompt: str) -> list[int]:
    """They end with one end token, so that the model also learns to stop."""
    answer, closing = (
        network.tokenizer.encode(text, add_special_tokens=False)
        for text in _continuation(network, sample, prompt)
    )
    usual = network.text_config.sep_token_id if isinstance(network, Blip) else network.tokenizer.eos_token_id
    return [*answer, next((token for token in closing if token in network.end_tokens), usual)]


def _continuation(network: Network, sample: Sample, prompt: str) -> tuple[str, str]:
    """The answer as the chat template puts it after the prompt, and what the template closes it with."""
    if open_thought(prompt):
        raise InputError(
            "this model's prompt opens a thought, and samples with none would train it to stop thinking; "
            "profile it with -M chat_template_kwargs='{\"enable_thinking\": false}', and repair that run"
        )
    if not isinstance(network, Captioner) and network.processor.chat_template:
        turns = (*sample.request.turns, Turn("assistant", (sample.answer,)))
        whole = network.prompt_text(replace(sample.request, turns=turns))
        opening, answer, closing = whole[len(prompt) :].partition(sample.answer)
        if whole.startswith(prompt) and answer:
            return opening + answer, closing
        # Some templates open a reply with an empty thought, which they leave out of a finished turn.
        _, answer, closing = whole[len(commonprefix([whole, prompt])) :].rpartition(sample.answer)  # noqa: RUF071
        if answer:
            return (" " if prompt.endswith(":") else "") + answer, closing
    follows_words = prompt[-1:].strip() and not getattr(network.text_config, "is_encoder_decoder", False)
    return f" {sample.answer}" if follows_words else sample.answer, ""
