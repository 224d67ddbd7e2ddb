"""Judges a request by what it carries. Pure. It holds only what is plainly a deletion or a payment."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlsplit

from orvima.gate.deed import Deed, Tier, Verdict, always
from orvima.gate.sites import origin_of
from orvima.page.masking import MASK, mask_credentials, shorten

_MOST_FIELDS = 2000
_SHOWN_FIELDS = 30
_CARD = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}(?:\d{3})?|3[47]\d{13}|3[068]\d{12}")
_CARD_NAME = re.compile(r"card|cc_?num|(?<![a-z])pan(?![a-z])", re.IGNORECASE)
_CODE_NAME = re.compile(r"cv[vc]2?\b|(?<![a-z])csc\b|security_?code", re.IGNORECASE)
# One in ten long numbers passes a card's check digit by chance.
_NOT_A_CARD_NAME = re.compile(r"(?i:id|ids|ts|time|stamp|token|hash|nonce|rand|seed|key|ref|sku|cb|_)\W*$")
_MULTIPART = re.compile(r'name="([^"\r\n]{0,200})"\r\n\r\n([^\r]*)')
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ERASING = {"delete", "destroy", "purge", "erase", "wipe"}
_CHARGING = re.compile(
    r"/(?:charges?|pay|payouts?|payment[_-]?intents/[^/]+/confirm|place[_-]?order)/?$", re.IGNORECASE
)
_OPERATION_NAME = re.compile(r"(?:_?method|action|op|operation|operationname|cmd)", re.IGNORECASE)
_MUTATION = re.compile(r"\s*mutation\b[^{]{0,500}\{\s*(?:\w+\s*:\s*)?(\w+)")
# Taking something out of a basket, and signing out, lose nothing.
_HARMLESS = re.compile(r"(?:^| )(?:cart|basket|logout|signout|sign out|log out)(?: |$)| session$")

Fields = list[tuple[str, str]]


def _flattened(value: object, name: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else (("", each) for each in value)
        for key, item in items if depth else ():
            yield from _flattened(item, f"{name}.{key}".strip("."), depth - 1)
    else:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _fields(body: str) -> Fields:
    """By its look, since a page often names no type, or the wrong one."""
    with suppress(ValueError, RecursionError):
        return list(_flattened(json.loads(body), "", 12))
    if body.startswith("--"):
        return _MULTIPART.findall(body)
    if re.match(r"[\w%.\[\]+-]*=", body):
        return parse_qsl(body, keep_blank_values=True)
    return [("", body)] if body else []


def _passes_check_digit(digits: str) -> bool:
    doubled = (int(each) * (1 + place % 2) for place, each in enumerate(reversed(digits)))
    return sum(each - 9 * (each > 9) for each in doubled) % 10 == 0


def _card_in(name: str, value: str) -> str | None:
    if _NOT_A_CARD_NAME.search(name) and not _CARD_NAME.search(name):
        return None
    # Among other text, such as XML, only where a card is spoken of.
    runs = re.findall(r"\d[\d -]{12,22}\d", value) if _CARD_NAME.search(value) else [value[:40]]
    numbers = (re.sub(r"[ -]", "", each) for each in runs)
    return next((each for each in numbers if _CARD.fullmatch(each) and _passes_check_digit(each)), None)


def _words(text: str) -> list[str]:
    return [each.lower() for each in _WORDS.findall(text)]


def _deletes(method: str, path: str, headers: Mapping[str, str], fields: Fields) -> bool:
    operations = [value for name, value in fields if _OPERATION_NAME.fullmatch(name)]
    mutations = [found[1] for name, value in fields if name == "query" and (found := _MUTATION.match(value))]
    if _HARMLESS.search(" ".join(["", *_words(" ".join([path, *mutations]))])):
        return False
    overrides = [headers.get(name, "") for name in ("x-http-method-override", "x-http-method", "x-method-override")]
    # An operation's whole name, since one like `delete_selected` only leads to a page that asks.
    if any(each.lower() in _ERASING for each in (method, *overrides, *operations)):
        return True
    steps = [each for each in path.split("/") if each and not each.isdecimal()]
    return any(_ERASING.intersection(_words(each)) for each in (*steps[-1:], *mutations))


def _verdict(method: str, path: str, headers: Mapping[str, str], fields: Fields) -> Verdict | None:
    if any(
        _card_in(name, value) or (_CODE_NAME.search(name) and re.fullmatch(r"\d{3,4}", value)) for name, value in fields
    ):
        return Verdict(Tier.DESTRUCTIVE, "The page is about to send card data.")
    if method in ("GET", "HEAD", "OPTIONS"):
        return None
    if _deletes(method, path, headers, fields):
        return Verdict(Tier.DESTRUCTIVE, "The page is about to ask its server to delete something.")
    return Verdict(Tier.DESTRUCTIVE, "The page is about to make a payment.") if _CHARGING.search(path) else None


def _shown(name: str, value: str) -> str:
    if card := _card_in(name, value):
        return f"{MASK} {card[-4:]}"
    hidden = _CODE_NAME.search(name) or mask_credentials(f"{name}=x") != f"{name}=x"
    return MASK if hidden else shorten(value, 200)


def risky_request(method: str, url: str, headers: Mapping[str, str], body: str) -> Deed | None:
    """`headers` have lower-case names."""
    parts = urlsplit(url)
    path = unquote(parts.path)
    fields = [*parse_qsl(parts.query), *_fields(body)][:_MOST_FIELDS]
    verdict = _verdict(method, path, headers, fields)
    if verdict is None:
        return None
    return Deed(
        site=origin_of(url),
        what=f"send {method} {shorten(path, 200)}",
        sends={name or "body": _shown(name, value) for name, value in fields[:_SHOWN_FIELDS]},
        judge=always(verdict.tier, verdict.reason),
    )
