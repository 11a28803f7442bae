"""A URL's login and query are often a key to what it names, so neither is shown or stored."""

import re
from collections.abc import Mapping
from typing import Any

_LOGIN = re.compile(r"(?<=://)[^\s/?#]*@")
_QUERY = re.compile(r"(://[^\s?#\"]*)(?:\?[^\s#\"]*)?")
# As S3, Google Cloud, Azure, CloudFront, Firebase and most CDNs name the parameter that grants access.
_SIGNED = re.compile(
    r"[?&;][\w.-]{0,40}(sig|token|key|secret|credential|auth|hmac|password|policy|expire|jwt)[\w.-]{0,40}="
    r"|\.(jpe?g|png|webp|gif|bmp|tiff?|avif|pdf)\?",
    re.IGNORECASE,
)


def bare_url(url: str) -> str:
    """One URL, without its login and its query."""
    address, _, fragment = url.partition("#")
    address = re.sub(r"://[^/?]*@", "://", address, count=1).partition("?")[0]
    return f"{address}#{fragment}" if fragment.lower().startswith("page=") else address


def without_queries(message: str) -> str:
    """A message, with every URL in it bare."""
    return _QUERY.sub(r"\1", _LOGIN.sub("", message))


def without_signatures(value: Any) -> Any:
    """A user's JSON value. Its URLs lose their logins, and their queries if those may grant access."""
    if isinstance(value, Mapping):
        return {name: without_signatures(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_signatures, value))
    if not isinstance(value, str) or "://" not in value:
        return value
    return _QUERY.sub(lambda url: url[1] if _SIGNED.search(url[0]) else url[0], _LOGIN.sub("", value))
