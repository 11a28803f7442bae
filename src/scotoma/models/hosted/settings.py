"""The options of a hosted model: where it is, its key, and what its requests carry."""

from __future__ import annotations

import base64
import difflib
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from scotoma.core.errors import InputError, ModelError
from scotoma.models.options import KNOWN, Options, report_unused
from scotoma.models.schemas import Schema, read_schema

NO_KEY = "none"  # the SDKs insist on one, and would otherwise take the environment's
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)

log = logging.getLogger("scotoma")

_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")  # one limit, by each provider's name
_OURS_TO_SET = ("contents", "messages", "model", "stream", "system", "system_instruction")
# What other tools call our options.
_ELSEWHERE = {
    "api_base": "base_url",
    "max_connections": "concurrency",
    "max_new_tokens": "max_tokens",
    "max_retries": "retries",
}


@dataclass(frozen=True)
class Home:
    """A provider's own service, and the environment variables that its SDK reads."""

    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    headers_variable: str = ""
    own_domains: tuple[str, ...] = ()  # where each user has an address of their own, to which the key may go


@dataclass(frozen=True)
class Endpoint:
    url: str  # with no user, password or query, so that it may be shown
    custom: bool
    key_variables: tuple[str, ...]  # none where no key is to be sent
    headers: Mapping[str, str] = field(repr=False)
    query: Mapping[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)  # all but the key, which is read only on loading
    withheld: tuple[str, ...]  # the names of headers that the environment holds for another server

    @classmethod
    def read(cls, options: Options, home: Home) -> Endpoint:
        usual = os.environ.get(home.url_variable) or home.url
        given = options.text("base_url") or usual
        if not given:
            raise InputError(f"set {home.url_variable}, or give -M base_url=URL")
        try:
            parts = urlsplit(given.strip())
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        # An "@" after the host is a password with a "/" in it. The URL is not quoted, for that reason.
        if not sound or re.match(r"/[^/]*[^/]@", parts.path) or not given.strip().isprintable():
            raise InputError(
                f"base_url (or {home.url_variable}) must be a URL such as http://localhost:8000/v1"
            )
        url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")
        headers, query = _headers(options), dict(parse_qsl(parts.query))
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        if user or password:
            headers["Authorization"] = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
        lines = [line.partition(":") for line in os.environ.get(home.headers_variable, "").splitlines()]
        ambient = {name.strip(): value.strip() for name, colon, value in lines if colon}
        named, custom = _key_variable(options), url != home.url
        is_theirs = home.own_domains and (given == usual or str(parts.hostname).endswith(home.own_domains))
        variables = (named,) if named else home.key_variables if is_theirs or not custom else ()
        secrets = (password or user, *headers.values(), *query.values(), *ambient.values())
        elsewhere = custom and given.strip().rstrip("/") != usual.strip().rstrip("/")
        return cls(url, custom, variables, headers, query, secrets, tuple(ambient) if elsewhere else ())

    def sdk_headers(self, key: str, omit: object) -> dict[str, Any]:
        """For an SDK that adds the environment's headers, unless they are overridden or set to its `omit`."""
        given = {name.lower(): value for name, value in self.headers.items()}
        usual = {"authorization": f"Bearer {key}"} | given
        return {name: usual.get(name.lower(), omit) for name in self.withheld} | dict(self.headers)

    def key(self) -> str | None:
        for variable in self.key_variables:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise ModelError(f"{self.key_source} holds characters that no key has")
                return key
        if self.key_variables:
            raise ModelError(f"there is no key for {self.url}; set {self.key_source}")
        return None

    @property
    def key_source(self) -> str:
        if all(name.isupper() or name in os.environ for name in self.key_variables):
            return " or ".join(self.key_variables)
        return "the variable that api_key_env names"  # what was given may be the key itself


def _key_variable(options: Options) -> str | None:
    if options.unread.pop("api_key", None) is not None:
        raise InputError("a key is no model option; put it in a variable, and give -M api_key_env=VARIABLE")
    name = options.text("api_key_env")
    if name and not _VARIABLE.fullmatch(name):
        raise InputError("api_key_env takes the name of an environment variable, not the key itself")
    return name


def _headers(options: Options) -> dict[str, str]:
    headers = {}
    for option in ("default_headers", "extra_headers", "headers"):  # the first two are the SDKs' names
        for name, value in options.mapping(option).items():
            text = str(value).strip()
            if not (_HEADER_NAME.fullmatch(name) and text.isascii() and text.isprintable()):
                raise InputError(f"the model option {option} holds characters that no HTTP header may have")
            headers["Authorization" if name.lower() == "authorization" else name] = text
    return headers


@dataclass(frozen=True)
class Settings:
    spec: str
    name: str
    endpoint: Endpoint
    revision: str | None
    temperature: float | None  # None if the user gave none
    has_own_temperature: bool  # none is to be sent
    max_tokens: int | None
    max_side: int | None
    concurrency: int
    retries: int
    timeout: float
    poll_seconds: float
    batch_size: int | None
    schema: Schema | None
    passed: Mapping[str, Any] = field(repr=False)

    @classmethod
    def read(cls, spec: str, options: Options, home: Home) -> Settings:
        prefix, _, name = spec.partition(":")
        if not name.strip():
            raise InputError(f'"{spec}" names no model; write {prefix}:NAME, as the provider calls it')
        retries = options.count("retries", least=0)
        has_own = options.unread.get("temperature") == "default" and bool(options.text("temperature"))
        return cls(
            spec=spec,
            has_own_temperature=has_own,
            name=name.strip(),
            endpoint=Endpoint.read(options, home),
            revision=options.text("revision"),
            temperature=options.temperature() if "temperature" in options.unread else None,
            max_tokens=max(options.count(name) or 0 for name in _LIMITS) or None,
            max_side=options.count("max_side"),
            concurrency=options.count("concurrency", most=1024) or 16,
            retries=8 if retries is None else retries,
            timeout=options.seconds("timeout") or 600,
            poll_seconds=options.seconds("poll_seconds") or 60,
            batch_size=options.count("batch_size"),
            schema=read_schema(options),
            passed=_passed(options, spec),
        )


def _passed(options: Options, spec: str) -> dict[str, Any]:
    passed = options.mapping("extra_body")  # the SDKs' name for the same thing
    report_unused([name for name in options.unread if name in KNOWN], spec)
    for name in options.unread:  # most servers would ignore a slip without a word
        near = difflib.get_close_matches(name.lower(), KNOWN, 1, cutoff=0.84)
        if name not in KNOWN and (meant := _ELSEWHERE.get(name) or "".join(near)):
            log.warning('the option "%s" goes to the server of %s; did you mean "%s"?', name, spec, meant)
    passed |= {name: options.value(name) for name in list(options.unread) if name not in KNOWN}
    for name in _OURS_TO_SET:
        if name in passed:
            raise InputError(f'{spec} cannot take the option "{name}", which scotoma sets itself')
    return passed
