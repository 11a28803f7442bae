"""Models answer or draw. One that is known to do only the other is turned away before it costs anything."""

from collections.abc import Sequence

from scotoma.core.errors import InputError
from scotoma.core.messages import Request
from scotoma.core.model import Model, is_generator


def only_answers(model: Model) -> bool:
    """Whether the model is known not to draw. It says so by an attribute of this name."""
    return bool(getattr(model, "only_answers", False))


def check_direction(model: Model, draws: bool) -> None:
    if is_generator(model) and not draws:
        raise InputError(f"{model.spec} draws images and answers no questions; only --probe draw fits it")
    if only_answers(model) and draws:
        raise InputError(
            f"{model.spec} answers questions and cannot draw; give an image generator, as diffusers:ID, "
            "openai:NAME, google:NAME, stability:NAME or python:MODULE:FUNCTION"
        )


def check_directions(model: Model, requests: Sequence[Request]) -> None:
    for draws in {request.draws for request in requests}:
        check_direction(model, draws)
