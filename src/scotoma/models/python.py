"""The `python:` back end: any function of a prompt and images, which answers or draws."""

from __future__ import annotations

import functools
import inspect
import json
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError, ModelError, PictureError
from scotoma.core.fingerprints import code_key, function_fingerprint, module_fingerprint
from scotoma.core.messages import UNKNOWN_ENDING, Reply, Request
from scotoma.core.model import Identity, Runtime
from scotoma.core.pictures import Picture
from scotoma.core.user_input import import_function
from scotoma.models.calls import awaited, call_each
from scotoma.models.drawn import reply_of_function
from scotoma.models.options import HOW_IT_RUNS, Options, is_secret, report_unused
from scotoma.models.schemas import not_enforced, read_schema, schema_facts, warn_not_enforced

Function = Callable[..., Any]

_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_PICTURES = re.compile(r"image|img|pic|photo")


class PythonModel:
    def __init__(
        self,
        spec: str,
        find: Callable[[], Function],
        options: Options,
        code: str | None = None,
        fingerprint: Callable[[], str | None] | None = None,
    ) -> None:
        self.spec = spec
        self._code = code
        self._find = find
        self._fingerprint = functools.cache(fingerprint or (lambda: function_fingerprint(find())))
        self._revision = options.text("revision")
        self.temperature = options.temperature()
        self.max_tokens = options.count("max_tokens")
        self._schema = read_schema(options)
        self._concurrency = (
            Options({"concurrency": options.unread.get("concurrency")}).count("concurrency") or 1
        )
        self._keywords = {name: _as_value(value) for name, value in options.unread.items()}
        self._decode = functools.lru_cache(maxsize=8)(Picture.open)

    @classmethod
    def from_spec(cls, spec: str, options: Options) -> PythonModel:
        parts = spec.split(":")
        if len(parts) != 3 or not all(parts):
            raise InputError(f'"{spec}" should have the form python:MODULE:FUNCTION')
        find = functools.partial(import_function, parts[1], parts[2], fault=ModelError)
        if parts[1] == "__main__":
            return cls(spec, find, options)
        return cls(spec, find, options, fingerprint=functools.partial(module_fingerprint, parts[1]))

    @classmethod
    def from_function(cls, function: Function, options: Options) -> PythonModel:
        named: Any = function.func if isinstance(function, functools.partial) else function
        named = named if hasattr(named, "__qualname__") else type(named)
        # Lambdas all have one name, so their code must tell them apart.
        code = code_key(named.__code__) if named.__name__ == "<lambda>" else None
        spec = f"python:{named.__module__}:{named.__qualname__}"
        return cls(spec, lambda: function, options, code)

    def identity(self) -> Identity:
        options = {
            name: value
            for name, value in self._keywords.items()
            if name not in HOW_IT_RUNS and not is_secret(name)
        }
        facts = {"spec": self.spec, "code": self._code, "revision": self._revision, "options": options}
        return Identity(facts | schema_facts(self._schema), self._revision is not None, self._fingerprint())

    def runtime(self) -> Runtime:
        return Runtime({}, block_size=max(4, 2 * self._concurrency))

    def load(self) -> Mapping[str, Any]:
        self._function = self._find()
        signature = inspect.signature(self._function)
        parameters = signature.parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        given = {"temperature": self.temperature, "max_tokens": self.max_tokens}
        unused = [name for name, value in given.items() if value and name not in parameters]
        unused += [name for name in self._keywords if name not in parameters and not takes_any]
        report_unused([name for name in unused if name != "concurrency"], self.spec)
        unused += ["concurrency"] * ("concurrency" not in parameters)
        self._passed = {name: value for name, value in self._keywords.items() if name not in unused}
        if self._schema and ("schema" in parameters or takes_any):
            self._passed["schema"] = self._schema
        elif self._schema:
            warn_not_enforced(self.spec)

        leading = [name for name, each in parameters.items() if each.kind in _POSITIONAL][:2]
        if leading[1:] and leading[1] in ("seed", *self._passed):  # a generator need take no images
            del leading[1]
        self._messages_first = leading[:1] == ["messages"]
        # By name, whether it has a default, which then stands in for a setting that is not set.
        self._extras = {
            name: parameters[name].default is not inspect.Parameter.empty
            for name in ("messages", "seed", *given)
            if name in parameters and name not in leading and name not in self._passed
        }
        keywords = dict.fromkeys(self._extras) | self._passed
        self._unfit = _misfit(signature, ("", []), keywords)
        alone = not _misfit(signature, ("",), keywords)
        if self._unfit and not alone:
            raise self._wrong_parameters(may_draw=False)
        # In `draw(prompt, steps=4)`, the second parameter is not for images.
        for_pictures = not leading[1:] or _PICTURES.search(leading[1])
        self._draws_from_prompt_alone = bool(self._unfit) or (alone and not for_pictures)
        return {"back_end": "python", "revision": self._revision}

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        for index, reply in call_each(self._reply, requests, self._concurrency):
            yield index, not_enforced(reply) if self._schema and "schema" not in self._passed else reply

    def close(self) -> None:
        self._decode.cache_clear()

    def _wrong_parameters(self, *, may_draw: bool) -> ModelError:
        hint = "; a function that draws needs --probe draw" * may_draw
        return ModelError(f"{self.spec} must take (prompt, images): {self._unfit}{hint}")

    def _reply(self, request: Request) -> Reply:
        if self._unfit and not request.draws:
            raise self._wrong_parameters(may_draw=True)
        try:
            images = [self._decode(picture).copy() for picture in request.pictures]  # it may draw on them
        except PictureError as error:
            return Reply.failure(str(error))
        wants_messages = self._messages_first or "messages" in self._extras
        turns = zip(request.turns, request.turn_texts(), strict=True) if wants_messages else ()
        messages = [{"role": turn.role, "content": text} for turn, text in turns]
        available = {"messages": messages, **request.decoding.to_dict()}
        extras = {
            name: available[name]
            for name, optional in self._extras.items()
            if available[name] is not None or not optional
        }
        try:
            prompt = messages if self._messages_first else request.transcript()
            leading = (prompt,) if request.draws and self._draws_from_prompt_alone else (prompt, images)
            started = time.monotonic()
            given = awaited(self._function(*leading, **extras, **self._passed))
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            for name in filter(is_secret, self._passed):
                cause = cause.replace(str(self._passed[name]), "[hidden]")
            return Reply.failure(cause)
        if request.draws:
            return reply_of_function(given, self.spec)
        if isinstance(given, Image.Image):
            return Reply.failure(f"{self.spec} returned an image, not text; --probe draw tests a generator")
        probabilities = None
        if isinstance(given, Mapping) and "text" in given:
            try:
                given, probabilities = given["text"], _shares(given.get("probabilities"), request.labels)
            except (TypeError, ValueError, AttributeError) as error:
                return Reply.failure(f"{self.spec} returned probabilities that cannot be used: {error}")
        if not isinstance(given, str):
            return Reply.failure(f"{self.spec} returned {type(given).__name__}, not text")
        may_be_cut_off = "max_tokens" in extras and self.max_tokens is None
        details, seconds = UNKNOWN_ENDING if may_be_cut_off else None, time.monotonic() - started
        return Reply(given, probabilities=probabilities, details=details, seconds=seconds)


def _shares(given: Any, labels: Sequence[str]) -> dict[str, float] | None:
    """Over the request's labels, whatever their letter case. A label that is left out has none."""
    if given is None or not labels:
        return None
    values = [(str(label).strip().lower(), float(value)) for label, value in given.items()]
    if not all(0 <= value <= 1.001 for _, value in values):
        raise ValueError("each must lie between 0 and 1; for log-probabilities, return their exp")
    own = {label: sum(value for name, value in values if name == label.lower()) for label in labels}
    total = sum(own.values())
    return {label: value / total for label, value in own.items()} if total else None


def _misfit(signature: inspect.Signature, leading: Sequence[Any], keywords: Mapping[str, Any]) -> str | None:
    try:
        signature.bind(*leading, **keywords)
    except TypeError as error:
        return str(error)
    return None


def _as_value(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return value
