"""Judges a network request by its method, path and fields. Pure. Only a plain deletion or payment is held."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from urllib.parse import parse_qsl, unquote, urlsplit

import attrs

from orvima.gate.action import ProposedAction, Tier, always
from orvima.redact import DIGIT_RUN, MASK, card_number, mask_credentials, shorten
from orvima.urls import origin_of

_MOST_FIELDS = 2000
_CARD_NAME = re.compile(r"card|(?<![a-z])(?:cc|pan)(?![a-z])|ccnum", re.IGNORECASE)
_CODE_NAME = re.compile(r"cv[vc]2?\b|(?<![a-z])csc\b|card.?(?:security.?)?code", re.IGNORECASE)
# One in ten long numbers passes a card's check digit by chance.
_NOT_A_CARD_NAME = re.compile(r"(?:id|ids|ts|time|stamp|token|hash|nonce|rand|seed|key|ref|sku|cb)\W*$", re.IGNORECASE)
_MULTIPART = re.compile(r'name="([^"\r\n]{0,200})"\r\n\r\n([^\r]*)')
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ERASING = {"delete", "destroy", "purge", "erase", "wipe"}
_CHARGING = re.compile(r"/(?:charges?|pay|payouts?|payment.?intents/[^/]+/confirm|place.?order)/?$", re.IGNORECASE)
_MUTATION = re.compile(r"\bmutation\b[^{]{0,500}\{\s*(?:\w+\s*:\s*)?(\w+)")
# A basket, a lock and a sign-in are easily restored, and a tracker only reports what was done.
_PASSING = re.compile(r"(?:cart|basket|bag|lock)s?(?: (?:item|line)s?)?|presence|typing|analytics|collect|telemetry")
_SIGNING_OUT = re.compile(r"/(?:session|sessions/current|(?:log|sign)[_-]?out)/?$", re.IGNORECASE)


def _flattened(value: object, name: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else (("[]", each) for each in value)
        for key, item in items if depth else ():
            yield from _flattened(item, f"{name}.{key[:100]}".lstrip(".").replace(".[]", "[]"), depth - 1)
    else:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _fields(body: str) -> list[tuple[str, str]]:
    """Parse a body by its content, since a page often gives no content type, or the wrong one."""
    with suppress(ValueError, RecursionError):
        return list(islice(_flattened(json.loads(body), "", 12), _MOST_FIELDS))
    if body.startswith("--"):
        return _MULTIPART.findall(body)
    if re.match(r"[\w%.\[\]+-]*=", body):
        return parse_qsl(body, keep_blank_values=True)
    return [("", body)] if body else []


def _words(text: str) -> list[str]:
    return [each.lower() for each in _WORDS.findall(text)]


def _erases(name: str) -> bool:
    """Whether a name means deleting. `deleteAccount` and `bulk-delete` do; `dry-erase-markers` does not."""
    words = _words(name)
    return 0 < len(words) <= 4 and bool(_ERASING & {words[0], words[-1]}) and not {"cart", "basket"} & set(words)


@attrs.frozen
class _Request:
    method: str
    path: str
    headers: Mapping[str, str]
    fields: list[tuple[str, str]]

    @property
    def writes(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS")

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.fields if name.lower() in names]

    def card_in(self, name: str, value: str) -> str | None:
        if not _CARD_NAME.search(name) and (_NOT_A_CARD_NAME.search(name) or not self.writes):
            return None
        # Among other text, such as XML, only where a card is spoken of.
        runs = DIGIT_RUN.findall(value) if _CARD_NAME.search(value) else [value[:40]]
        return next(filter(None, map(card_number, runs)), None)

    def has_card_data(self) -> bool:
        return any(
            self.card_in(name, value) or (_CODE_NAME.search(name) and re.fullmatch(r"\d{3,4}", value))
            for name, value in self.fields
        )

    def deletes(self) -> bool:
        steps = [each for each in self.path.split("/") if each and not re.search(r"\d", each)]
        if _SIGNING_OUT.search(self.path) or any(_PASSING.fullmatch(" ".join(_words(each))) for each in steps):
            return False
        overrides = [self.headers.get(name, "") for name in ("x-http-method-override", "x-http-method")]
        # The whole value must match, since an action like `delete_selected` only leads to a page that asks.
        verbs = [self.method, *overrides, *self.values("_method", "method", "action", "op", "operation", "cmd")]
        mutations = [name for query in self.values("query", "[].query") for name in _MUTATION.findall(query)]
        names = [*steps[-1:], *mutations, *self.values("operationname", "[].operationname")]
        return any(each.lower() in _ERASING for each in verbs) or any(map(_erases, names))

    def risk(self) -> str | None:
        if self.has_card_data():
            return "send card data"
        if self.writes and self.deletes():
            return "ask its server to delete something"
        return "make a payment" if self.writes and _CHARGING.search(self.path) else None

    def shown(self) -> dict[str, str]:
        joined: dict[str, list[str]] = {}
        for name, value in self.fields:
            card = self.card_in(name, value)
            hidden = _CODE_NAME.search(name) or mask_credentials(f"{name}=x") != f"{name}=x"
            shown = f"{MASK} {card[-4:]}" if card else MASK if hidden else shorten(value, 200)
            joined.setdefault(name or "body", []).append(shown)
        return {name: ", ".join(values) for name, values in joined.items()}


def risky_request(method: str, url: str, headers: Mapping[str, str], body: str) -> ProposedAction | None:
    """The request as a proposed action, if it needs approval. `headers` have lower-case names."""
    parts = urlsplit(url)
    request = _Request(method, unquote(parts.path), headers, [*parse_qsl(parts.query), *_fields(body)][:_MOST_FIELDS])
    if not (risk := request.risk()):
        return None
    judge = always(Tier.DESTRUCTIVE, f"The page is about to {risk}.")
    return ProposedAction(
        site=origin_of(url), what=f"send {method} {shorten(request.path, 200)}", sends=request.shown(), judge=judge
    )
