"""The tokens that a model should write for an answer, in its own format."""

from dataclasses import replace

from scotoma.core.messages import Turn
from scotoma.features.repair.samples import Sample
from scotoma.models.local.captioners import Blip, Captioner
from scotoma.models.local.network import Network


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
    if not isinstance(network, Captioner) and network.processor.chat_template:
        turns = (*sample.request.turns, Turn("assistant", (sample.answer,)))
        whole = network.prompt_text(replace(sample.request, turns=turns))
        opening, answer, closing = whole[len(prompt) :].partition(sample.answer)
        if whole.startswith(prompt) and answer:
            return opening + answer, closing
    follows_words = prompt[-1:].strip() and not getattr(network.text_config, "is_encoder_decoder", False)
    return f" {sample.answer}" if follows_words else sample.answer, ""
