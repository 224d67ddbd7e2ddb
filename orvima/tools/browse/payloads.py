"""Writes a request's URL, headers and bodies as compact text, with their credentials masked. Pure.

A body is parsed by its content, since a page often gives no content type, or the wrong one.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote, unquote, unquote_plus

from orvima.gate.judge.tokens import is_forgery_token
from orvima.gate.requests.parsing import word_set, words_in
from orvima.redact import MASK, mask_url_credentials
from orvima.tools.browse.credentials import is_secret, looks_random, mask_shapes, may_be_one_time_code, names_a_secret

_MOST_REPEATS = 200
_SHORTEST_TOKEN = 8
_DEEPEST_TEXT = 4
# What a server puts before JSON so that no other site can run it as a script.
_JSON_GUARD = re.compile(r"\ufeff?(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);)?\s*")
_JSON_LINE = re.compile(r"^(data: ?|\w{1,6}:|\d*)([\[{].*)", re.MULTILINE)
_FORM = re.compile(r"[\w%.:$\[\]+*-]+=[^\s&]*(?:&[^\s&]*)*")
_PART_NAME = re.compile(r'; name="([^"\r\n]*)"(?:; filename="([^"\r\n]*)")?')
_URL_FIELD = re.compile(r"([?&#;])([\w.%\[\]-]{1,80})=([^&#\s\"'<>\\]+)")
_DISTINCTIVE = re.compile(r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])\S{8,}|[^\s/]{16,}")
# The browser or the protocol gives these their values.
_STANDARD_HEADER = re.compile(
    r":|sec-|accept|content-|if-|(?:host|origin|referer|user-agent|cookie|range|x-requested-with)$"
)
_URL_SYNTAX = re.compile(r"[&#%\s]")
_QUOTE = r"""\\{0,3}["'`]|&quot;|&\#34;"""
_ASSIGNED = re.compile(
    rf"""(?<![\w.\[\]-])(?P<name>[A-Za-z_][\w.\[\]-]{{0,79}})(?=(?:{_QUOTE})?\]?[ ]{{0,3}}[=:]\s{{0,3}}
      (?:(?P<quote>{_QUOTE})(?P<quoted>(?:(?!(?P=quote))(?:\\.|.)){{0,4000}})
        |(?P<bare>(?:(?:[Bb]earer|Basic|[Tt]oken)[ ])?[^\s&"'`<>,;(){{}}\[\]]{{1,4000}})))""",
    re.VERBOSE,
)
_XML_ELEMENT = re.compile(r"<(?:\w+:)?([\w.-]{1,80})(\s[^<>]{0,1000})?>(?:<!\[CDATA\[)?([^<]+?)(?:\]\]>)?</")
_FIELD_TAG = re.compile(r"""<(?:input|meta|param)\b(?:[^<>"']|"[^"]{0,20000}"|'[^']{0,20000}')*""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_NAMING = ("name", "key", "id", "field", "type", "autocomplete", "property")
_COOKIE = re.compile(r"(^|;\s*)([^=;]*=)?([^;]+)")
_SECRET_HEADER = word_set("auth authentication key session", plurals=False)
_PLAIN_HEADER = re.compile(r"access-control-|content-security-policy|(?:www|proxy)-authenticate$")
_SCHEME = re.compile(r"(?:(?:bearer|basic|digest|token|negotiate|ntlm|oauth) )?", re.IGNORECASE)


class _Number(str):
    """A JSON number as it was written, so that neither `1.10` nor a long id changes."""


class _Members(list[tuple[str, object]]):
    """A JSON object, which may repeat a name."""


_DECODER = json.JSONDecoder(object_pairs_hook=_Members, parse_int=_Number, parse_float=_Number, parse_constant=_Number)


class PayloadMasker:
    """For one request. It remembers the values that it has masked, since another field may repeat one."""

    def __init__(self) -> None:
        self._masked: dict[str, None] = {}
        self._noted: set[str] = set()
        self._depth = 0
        self._is_sent = False

    def _hide(self, value: str) -> str:
        # A short or plain one, as in the cookie `theme=dark`, also stands in the data by chance.
        if _DISTINCTIVE.fullmatch(value):
            self._masked[value] = None
        return MASK if value else ""

    def without_repeats(self, text: str) -> str:
        """Call this last, on each text that the other methods have made."""
        for value in sorted(self._noted.union([*self._masked][-_MOST_REPEATS:]), key=len, reverse=True):
            for spelling in {value, unquote(value), quote(value, safe="", errors="replace")}:
                text = text.replace(spelling, MASK)
        return text

    def url(self, url: str) -> str:
        return mask_shapes(self._url_fields(url), "id")

    def _url_fields(self, text: str) -> str:
        def field(found: re.Match[str]) -> str:
            name, value = unquote_plus(found[2]), unquote_plus(found[3])
            masked = self._hide(value) if self._is_forgery_token(name, value) else self._field(name, value)
            return found[0] if masked == value else f"{found[1]}{found[2]}={_URL_SYNTAX.sub(_escaped, masked)}"

        return mask_url_credentials(_URL_FIELD.sub(field, text)) if "=" in text or "@" in text else text

    def headers(self, headers: Mapping[str, str]) -> str:
        self._is_sent = False
        pairs = ((name.lower(), each) for name, value in headers.items() for each in value.split("\n"))
        return "\n".join(f"{name}: {self._header(name, value)}" for name, value in pairs if not name.startswith(":"))

    def note_credentials(self, headers: Mapping[str, str], issued: Sequence[str] = ()) -> None:
        """Learn those in the headers of any request. One whose value stands in a text of `issued` needs no name."""
        for name, value in ((key.lower(), each) for key, lines in headers.items() for each in lines.split("\n")):
            token = _SCHEME.sub("", value, count=1)
            if name in ("cookie", "set-cookie"):
                self._header(name, value)
            elif _is_secret_header(name):
                self._noted.update([token] * (len(token) >= _SHORTEST_TOKEN))
            elif not _STANDARD_HEADER.match(name):
                words = (each for each in token.split() if _DISTINCTIVE.fullmatch(each) and each not in self._noted)
                self._noted.update([each for each in words if any(each in text for text in issued)])
        self._noted.update(self._masked)
        self._masked.clear()

    def _header(self, name: str, value: str) -> str:
        if name in ("cookie", "set-cookie"):  # After the first, those of `set-cookie` are its attributes.
            return _COOKIE.sub(self._cookie, value, count=int(name == "set-cookie"))
        if _is_secret_header(name):
            scheme = _SCHEME.match(value)
            assert scheme
            return scheme[0] + self._hide(value[scheme.end() :])
        return value if _PLAIN_HEADER.match(name) else self._field(name, value)

    def _cookie(self, found: re.Match[str]) -> str:
        value = found[3].strip('"')
        self._hide(value)
        return f"{found[1]}{found[2] or ''}{MASK}"

    def body(self, body: str, *, is_sent: bool = False) -> str:
        self._is_sent = is_sent
        if body.startswith("--") and (parts := list(self._multipart(body))):
            return "\n".join(parts)
        if _FORM.fullmatch(body):
            pairs = (map(unquote_plus, each.partition("=")) for each in body.split("&") if each)
            return "\n".join(f"{self._text(name)}{sign}{self._field(name, value)}" for name, sign, value in pairs)
        if (compact := self._as_json(body)) is not None:
            return compact
        # One JSON value on each line, as in a stream of events.
        lines = _JSON_LINE.split(body)
        return "".join((at % 3 == 2 and self._as_json(each)) or self._text(each) for at, each in enumerate(lines))

    def _multipart(self, body: str) -> Iterator[str]:
        for part in body.split(body.partition("\r\n")[0])[1:]:
            head, _, value = part.removesuffix("\r\n").partition("\r\n\r\n")
            if named := _PART_NAME.search(head):
                name, file = named.groups()
                yield f"{name}={self._field(name, value) if file is None else f'(the file {self._text(file)})'}"
            elif value:
                yield self._text(value)

    def _is_secret(self, name: str, value: str, parent: str) -> bool:
        if self._is_sent and (
            may_be_one_time_code(name, value) or (not parent and self._is_forgery_token(name, value))
        ):
            return True
        return is_secret(name, value, parent)

    def _is_forgery_token(self, name: str, value: str) -> bool:
        if not value or not is_forgery_token(name, value):
            return False
        if value == "1":  # The token is the field's name.
            self._hide(name)
        return True

    def _field(self, name: str, value: str, parent: str = "") -> str:
        if self._is_secret(name, value, parent):
            return self._hide(value)
        if self._depth >= _DEEPEST_TEXT:
            return mask_shapes(mask_url_credentials(value), name)
        self._depth += 1
        try:
            return (value.startswith(("{", "[")) and self._as_json(value)) or self._text(value, name)
        finally:
            self._depth -= 1

    def _as_json(self, text: str) -> str | None:
        text = _JSON_GUARD.sub("", text, count=1)
        with suppress(ValueError, RecursionError):
            if text.startswith(("{", "[")):
                return self._json(_DECODER.decode(text))
        return None

    def _json(self, value: object, name: str = "", parent: str = "") -> str:
        if isinstance(value, _Members):
            # As in `{"name": "password", "value": "…"}` and `{"token": {"value": "…"}}`.
            names = (item for key, item in value if key.lower() in _NAMING and isinstance(item, str))
            owner = next(filter(names_a_secret, (name, *names)), "")
            members = (
                f"{_quoted(mask_shapes(key, 'id'))}:{self._json(item, _meaning(key, item, owner, name), name)}"
                for key, item in value
            )
            return f"{{{','.join(members)}}}"
        if isinstance(value, list):
            if len(value) == 2 and isinstance(label := value[0], str) and _is_label(label) and not names_a_secret(name):
                return f"[{_quoted(label)},{self._json(value[1], label)}]"
            return f"[{','.join(self._json(each, name, parent) for each in value)}]"
        if not isinstance(value, str):
            return json.dumps(value)
        if isinstance(value, _Number):
            is_plain = not self._is_secret(name, value, parent) and ("." in value or mask_shapes(value, name) == value)
            return value if is_plain else _quoted(MASK)
        return _quoted(self._field(name, value, parent))

    def _text(self, text: str, name: str = "") -> str:
        """HTML, XML, a script or prose."""
        if "<" in text:
            text = _XML_ELEMENT.sub(self._element, _FIELD_TAG.sub(self._field_tag, text))
        if "=" in text or ":" in text:
            text = "".join(self._assignments(self._url_fields(text)))
        return mask_shapes(text, name)

    def _assignments(self, text: str) -> Iterator[str]:
        done = 0
        for found in _ASSIGNED.finditer(text):
            group = "bare" if found["bare"] else "quoted"
            if found.start() >= done and is_secret(found["name"], found[group]):
                yield text[done : found.start(group)] + self._hide(found[group])
                done = found.end(group)
        yield text[done:]

    def _element(self, found: re.Match[str]) -> str:
        value = found[3].strip()
        if any(is_secret(name, value) for name in (found[1], *_names_in(found[2] or ""))):
            return _replaced(found, 3, self._hide(value))
        return found[0]

    def _field_tag(self, tag: re.Match[str]) -> str:
        names = _names_in(tag[0])
        judges: list[Callable[[str, str], bool]] = [is_secret, *([self._is_forgery_token] if "hidden" in names else [])]

        def attribute(found: re.Match[str]) -> str:
            group = found.lastindex or 0
            if found[1].lower() in ("value", "content") and any(
                judge(name, found[group]) for name in names for judge in judges
            ):
                return _replaced(found, group, self._hide(found[group]))
            return found[0]

        return _ATTRIBUTE.sub(attribute, tag[0])


def _is_secret_header(name: str) -> bool:
    return not _PLAIN_HEADER.match(name) and (names_a_secret(name) or bool(_SECRET_HEADER & {*words_in(name)[-1:]}))


def _meaning(key: str, item: object, owner: str, parent: str) -> str:
    """The name by which to judge a member. `owner` names the secret that its object is or describes, if any."""
    is_part = owner == parent and isinstance(item, str) and looks_random(item)
    is_cookie = "cookie" in parent.lower() and key.lower() not in ("name", "domain", "path", "expires")
    return owner if owner and (key.lower() in ("value", "values", "val", "data") or is_part or is_cookie) else key


def _is_label(text: str) -> bool:
    """Whether it starts a pair such as `["password", "…"]`."""
    return len(text) <= 40 and " " not in text and not looks_random(text) and names_a_secret(text)


def _names_in(attributes: str) -> list[str]:
    return ["".join(value) for name, *value in _ATTRIBUTE.findall(attributes) if name.lower() in _NAMING]


def _replaced(found: re.Match[str], group: int, text: str) -> str:
    return found.string[found.start() : found.start(group)] + text + found.string[found.end(group) : found.end()]


def _escaped(character: re.Match[str]) -> str:
    return quote(character[0])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
