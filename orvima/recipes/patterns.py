"""Placeholders in a recipe's text and URLs.

`{name}` stands for a slot's value, and one more pair of braces makes it literal. A URL may be relative to the recipe's
site, and `*` in it matches a part that varies.
"""

import re
from collections.abc import Callable, Mapping
from urllib.parse import unquote, urlsplit

NAME = r"[a-z][a-z0-9_]*"
# A secret's placeholder has a colon, so it passes through to the fill that resolves it.
SECRET = re.compile(r"\{\{secret:[^{}]+\}\}")
_BRACED = re.compile(rf"(?<!\{{)(\{{+)({NAME})(\}}+)")


def _is_literal(match: re.Match[str]) -> bool:
    return len(match[1]) > 1 and len(match[3]) > 1


def slots_in(template: str) -> list[str]:
    return [match[2] for match in _BRACED.finditer(template) if not _is_literal(match)]


def filled(template: str, values: Mapping[str, str], encode: Callable[[str], str] = str) -> str:
    """Fill in the slots. A value is never expanded as a template itself."""

    def replace(match: re.Match[str]) -> str:
        return match[0][1:-1] if _is_literal(match) else f"{match[1][1:]}{encode(values[match[2]])}{match[3][1:]}"

    return _BRACED.sub(replace, template)


def literal(text: str) -> str:
    """The template that `filled` turns back into `text`."""
    return _BRACED.sub(lambda match: f"{{{match[0]}}}", text)


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def absolute(url: str, site: str) -> str:
    return site + url if url.startswith("/") else url


def relative(url: str, site: str) -> str:
    return "/" + url[len(site) :].removeprefix("/") if url.lower().startswith(site) and origin_of(url) == site else url


def is_at(url: str, pattern: str) -> bool:
    """Whether `url` matches `pattern`. The query and the fragment count only if the pattern has one."""
    if origin_of(url) != origin_of(pattern):
        return False
    have, want = urlsplit(url), urlsplit(pattern)
    return (
        _fits(have.path.rstrip("/"), want.path.rstrip("/"), "[^/]*")
        and (not want.query or _fits(have.query.replace("+", " "), want.query.replace("+", " "), ".*"))
        and (not want.fragment or _fits(have.fragment, want.fragment, ".*"))
    )


def _fits(text: str, pattern: str, anything: str) -> bool:
    return bool(re.fullmatch(anything.join(re.escape(unquote(each)) for each in pattern.split("*")), unquote(text)))
