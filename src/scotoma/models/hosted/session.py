"""A loaded model: one call to its provider, and what is learnt from it."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import httpx2

from scotoma.core.errors import ModelError, ScotomaError
from scotoma.core.messages import Reply, Request, Status, Turn
from scotoma.core.pictures import Size
from scotoma.core.text import printable, shorten
from scotoma.models.hosted.defaults import DEFAULTS, Defaults, objects_to_schema
from scotoma.models.hosted.errors import Fault, Kind, from_exception
from scotoma.models.hosted.http_client import Lanes
from scotoma.models.hosted.image_tokens import text_tokens
from scotoma.models.hosted.images import Encoder
from scotoma.models.hosted.provider import Draft, Json, Provider
from scotoma.models.hosted.secrets import Secrets, secrets_in
from scotoma.models.hosted.settings import NO_KEY

_RESIZED = (
    "Some images were shrunk before sending, to max_side, the model's own size or the provider's limit."
)
_OWN_TEMPERATURE = (
    "No temperature was sent, so the model sampled at its own; the repeat probe shows the noise."
)
_DROPPED = (
    "the server left an image out of this prompt, as Ollama does when its context overflows; raise the "
    "context (OLLAMA_CONTEXT_LENGTH), or lower -M max_side"
)
_FEW_TOKENS = 64  # beyond its text, with which a prompt may have lost its images
_ALL_THOUGHT = "Some replies reached the token limit before any answer; raise it with -M max_tokens=N."


@dataclass(frozen=True)
class Call:
    body: Json
    defaults: list[str]
    remarks: Json  # the `details` and `notes` that its reply should have


class Session:
    def __init__(self, spec: str, provider: Provider, seen_size: Callable[[Size], Size | None]) -> None:
        self.spec = spec
        self.provider = provider
        self.settings = settings = provider.settings
        self.defaults = Defaults(provider.defaults, settings)
        self.encoder = Encoder(provider.limits, seen_size)
        self._most_tokens = 0  # of a prompt whose images were counted
        key = settings.endpoint.key()
        self._secrets = Secrets([key or "", *settings.endpoint.secrets, *secrets_in(settings.passed)])
        try:
            self._http = Lanes(settings.timeout, settings.endpoint.query)
            self.client = provider.connect(key or NO_KEY, self._http)
        except (OSError, ImportError, ValueError, httpx2.InvalidURL) as error:  # as from a proxy's setting
            if isinstance(error, ScotomaError):
                raise
            raise ModelError(f"cannot set up a connection for {spec}: {self.words(str(error))}") from None
        logging.getLogger("httpx2").addFilter(self._hide_in_log)

    def close(self) -> None:
        logging.getLogger("httpx2").removeFilter(self._hide_in_log)
        self._http.close()

    def prepare(self, request: Request, prefix: str | None, without: str | None = None) -> Call:
        pictures = self.encoder.encode(request)
        wanted = self.defaults.wanted(request, cached=prefix is not None)
        used = [name for name in wanted if name not in self.defaults.refused and name != without]
        notes = [note for name in wanted if name not in used and (note := DEFAULTS[name].note)]
        notes += self.provider.schema_notes if "schema" in used else ()
        temperature = None if "temperature" in set(wanted) - set(used) else request.decoding.temperature
        if self.settings.has_own_temperature and not request.decoding.temperature:
            temperature, notes = None, [*notes, _OWN_TEMPERATURE]
        resized = [
            {"picture": number, "from": list(each.original), "to": list(each.size), "lossless": True}
            for number, each in enumerate(map(pictures.__getitem__, request.pictures), 1)
            if each.size != each.original
        ]
        notes += [_RESIZED] * bool(resized)
        body = self.provider.body(Draft(request, pictures, used, prefix, temperature))
        return Call(body, used, {"notes": notes, "details": {"resized": resized} if resized else {}})

    def send(self, call: Call, request: Request) -> Reply:
        """One try. Raises `Fault`."""
        started = time.monotonic()
        try:
            answer = self.provider.send(self.client, call.body)
        except Exception as error:
            fault = from_exception(error)
        else:
            reply = self.read(answer, request, call.remarks)
            self.defaults.accept(call.defaults)
            return replace(reply, seconds=time.monotonic() - started)
        return self.refusal(fault, call.remarks)

    def adapts_to(self, fault: Fault, call: Call) -> bool:
        return self.provider.learn(fault, call.body) or self.defaults.give_up(fault, call.defaults)

    def check_images_arrived(self, request: Request, reply: Reply) -> None:
        """A count of tokens that is oddly low is held to that of the same prompt with no image."""
        count = reply.input_tokens
        if not (self.settings.endpoint.custom and request.pictures and count) or request.draws:
            return
        texts = request.turn_texts()
        beyond = count - sum(map(text_tokens, texts))
        if beyond > _FEW_TOKENS:  # so this server does count images
            self._most_tokens = max(self._most_tokens, count)
        elif count < 0.75 * self._most_tokens:
            turns = tuple(Turn(turn.role, (text,)) for turn, text in zip(request.turns, texts, strict=True))
            blind = replace(
                request, turns=turns, labels=(), decoding=replace(request.decoding, max_tokens=16)
            )
            if count <= (self.send(self.prepare(blind, None), blind).input_tokens or 0):
                raise Fault(Kind.REJECTED, _DROPPED)

    def read(self, answer: Any, request: Request, remarks: Mapping[str, Any]) -> Reply:
        try:
            reply = self.provider.read(answer, request)
        except Exception as error:
            return self.refusal(from_exception(error), remarks)
        return self._finish(reply, remarks)

    def refusal(self, fault: Fault, remarks: Mapping[str, Any]) -> Reply:
        """The reply that a fault stands for, if it is a content filter's or a token limit's. Any other is
        raised.
        """
        if fault.kind is Kind.CUT_OFF:
            return self._finish(Reply("", Status.TRUNCATED), remarks)
        if fault.kind is not Kind.FILTERED:
            raise fault
        return self._finish(Reply("", Status.REFUSED, details={"filter": self.words(fault)}), remarks)

    def words(self, cause: Fault | str) -> str:
        return shorten(printable(self._secrets.hide(str(cause))), 600)

    def users_option(self, fault: Fault) -> str | None:
        """The option of the user's that a fault names, if any."""
        given = {"temperature": self.settings.temperature, "max_tokens": self.settings.max_tokens}
        names = [*self.settings.passed, *(name for name, value in given.items() if value is not None)]
        if not fault.lasting:
            return None
        named = next(filter(fault.names, names), None)
        return named or ("schema" if self.settings.schema and objects_to_schema(fault) else None)

    def stopping(self, fault: Fault, advice: str | None = None) -> ModelError:
        endpoint, option = self.settings.endpoint, self.users_option(fault)
        trouble = f'refuses the option "{option}"' if option else "cannot be asked"
        advice = advice or self._advice(fault)
        cause = f"{self.words(fault)} ({advice})" if advice else self.words(fault)
        return ModelError(f"{self.spec} at {endpoint.url} {trouble}: {cause}")

    def _advice(self, fault: Fault) -> str | None:
        endpoint = self.settings.endpoint
        if fault.status in (401, 403) and not endpoint.key_variables:
            return "No key goes to a custom base_url unless -M api_key_env=VARIABLE names one."
        if fault.status == 401:
            return f"The key came from {endpoint.key_source}."
        if fault.status in (404, 405):
            return "Check the model's name" + (", and the path of base_url." if endpoint.custom else ".")
        return None

    def _finish(self, reply: Reply, remarks: Mapping[str, Any]) -> Reply:
        hide = self._secrets.hide_in_reply
        details = {
            name: hide(each) if isinstance(each, str) else each
            for name, each in (reply.details or {}).items()
        }
        notes = [*remarks.get("notes", ()), *reply.notes]
        thinking = "<think>" in reply.text and "</think>" not in reply.text
        if reply.status is Status.TRUNCATED and (thinking or not reply.text.strip()):
            notes.append(_ALL_THOUGHT)
        details |= remarks.get("details", {})
        return replace(reply, text=hide(reply.text), details=details or None, notes=tuple(notes))

    def _hide_in_log(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._secrets.hide(record.getMessage()), None
        return True
