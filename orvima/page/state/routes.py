"""A route: a pattern of requests that are blocked, or answered without their server."""

import base64
import json
import re
from contextlib import suppress
from functools import cached_property
from urllib.parse import urlsplit

import attrs

from orvima.cdp.connection import Json
from orvima.urls import origin_of

JSON_TYPE = "application/json"
_MARKUP = re.compile(r"<|javascript:", re.IGNORECASE)


def is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        json.loads(text)
        return True
    return False


def fits(pattern: str, text: str) -> bool:
    """Whether `text` is `pattern`, in which * stands for anything."""
    first, *rest = pattern.split("*")
    if not rest:
        return text == first
    at = len(first)
    for part in rest[:-1]:
        if (at := text.find(part, at)) < 0:
            return False
        at += len(part)
    return text.startswith(first) and len(text) - len(rest[-1]) >= at and text.endswith(rest[-1])


@attrs.define(eq=False, slots=False)
class RouteRule:
    pattern: str
    method: str | None
    # None blocks the request.
    status: int | None
    body: str = ""
    content_type: str = "text/plain"
    # The origins of the only pages that are given the body.
    sites: tuple[str, ...] = ()
    hits: int = 0

    @property
    def own_site(self) -> str | None:
        """The origin that the pattern spells out, if it does."""
        found = re.match(r"https?://[^/*?#]+(?=/|$)", self.pattern)
        return origin_of(found[0]) if found else None

    @cached_property
    def may_run_code(self) -> bool:
        """Only JSON with no markup in it is taken for plain data."""
        if not self.body:
            return False
        is_data = self.content_type.partition(";")[0].strip().lower() == JSON_TYPE and is_json(self.body)
        return not is_data or bool(_MARKUP.search(json.dumps(json.loads(self.body), ensure_ascii=False)))

    @property
    def summary(self) -> str:
        does = "blocked" if self.status is None else f"answered {self.status}"
        where = f" on pages of {', '.join(self.sites)}" if self.sites else ""
        return f"{self.method or 'Any'} {self.pattern}: {does}{where}; matched {self.hits}"

    def matches(self, method: str, url: str) -> bool:
        """A pattern may leave out the scheme, the whole origin, or the query."""
        if self.method not in (None, method):
            return False
        parts = urlsplit(url)
        paths = [parts.path, f"{parts.path}?{parts.query}"] if parts.query else [parts.path]
        paths += [""] * (parts.path == "/")
        starts = ("", parts.netloc, f"{parts.scheme}://{parts.netloc}")
        return any(fits(self.pattern, start + path) for start in starts for path in paths)

    def response(self, request_headers: dict[str, str], preflight: bool) -> Json:
        """The caller gives no header, since some outlast the session, and a redirect would take a request elsewhere."""
        headers = {
            "Content-Type": self.content_type
            if "charset" in self.content_type
            else f"{self.content_type}; charset=utf-8",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
            "Access-Control-Allow-Origin": request_headers.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
        }
        if preflight:
            headers["Access-Control-Max-Age"] = "0"
            headers["Access-Control-Allow-Methods"] = request_headers["access-control-request-method"]
            headers["Access-Control-Allow-Headers"] = request_headers.get("access-control-request-headers", "")
        return {
            "responseCode": 204 if preflight else self.status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": "" if preflight else base64.b64encode(self.body.encode(errors="replace")).decode(),
        }
