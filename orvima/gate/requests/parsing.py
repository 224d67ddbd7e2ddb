"""Reads a request's fields and the names of its operations, whatever the encoding or the framing of its body."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import attrs
from pydantic_core import from_json

from orvima.gate.judge.tokens import is_forgery_token
from orvima.redact import shorten
from orvima.urls import origin_of


def word_set(text: str, *, plurals: bool = True) -> frozenset[str]:
    return frozenset(word + ending for word in text.split() for ending in (("", "s") if plurals else ("",)))


_MOST_FIELDS = 10_000
_MOST_NAMES = 40
_DEEPEST = 12
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_ID = re.compile(r"v?[\d.,]+|(?=.*\d)[\da-fA-F-]{6,}|(?=(?:.*\d){3})[\w=-]{8,}|[A-Za-z]{1,3}[_-]?\d+")
_EXTENSION = re.compile(r"\.(?:php|aspx?|ashx|jsp|cgi|do|action|json|xml|html?|js)$")
_NAME = re.compile(r"[^\W\d][\w.:/$ -]{0,79}|/[\w./-]{1,79}")
_MULTIPART = re.compile(
    r'; name="([^"\r\n]{0,200})"(?:; filename="([^"\r\n]*)")?(?:\r\n[^\r\n]+){0,3}\r\n\r\n(.*?)(?=\r\n--|\Z)', re.S
)
_XML_VALUE = re.compile(r"<(?:\w+:)?(\w+)[^<>]{0,200}>([^<]+)</")
_SOAP_OPERATION = re.compile(r"<(?:\w+:)?Body[^<>]{0,200}>\s*<(?:\w+:)?(\w+)")
# Socket.IO puts a packet type, a namespace and an id before its JSON.
_PACKET_PREFIX = re.compile(r"\d{1,3}(?:-|:\d+)?(?:/[^,]{0,100},)?\d*(?=[\[{])")
_BINARY = re.compile(r"[\x00-\x08]")
_STOMP = re.compile(r"([A-Z]{3,11})\r?\n((?:[^\n:]+:[^\n]*\n)*)\r?\n(.*)", re.S)
_GRAPHQL = re.compile(r"\s*(?:#[^\n]*\n\s*)*(?:(?:query|mutation|subscription|fragment)\b[^{]*)?\{\s*[A-Za-z_.]")
_GRAPHQL_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|#[^\n]*|[@$]?\w+\s*:?|[{}()]')
# The name of a field whose value says what to do.
_COMMAND_WORDS = word_set(
    "action act do op operation cmd command task method methodname func function fn intent verb route event "
    "eventtarget eventargument commit submit destination",
    plurals=False,
)
_COMMAND_PAIRS = (("operation", "name"), ("friendly", "name"), ("method", "name"), ("msg", "type"))
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_OPERATION_HEADERS = ("soapaction", "x-amz-target")
# Fields that come with any request of a site, and say nothing about this one.
_PLUMBING = re.compile(r"^_*(?:method|utf8|jsonrpc|remote|unlock)?$|^__", re.I)


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """A name from code as words: `form-0-DELETE` is `form delete`."""
    return tuple(each.lower() for each in _WORD.findall(name[-120:]))


class RequestField(NamedTuple):
    # With its parents, as in `user.roles[]`.
    name: str
    value: str

    @property
    def words(self) -> tuple[str, ...]:
        """Those of its own name, without its parents."""
        return _own_words(self.name[-200:])


@lru_cache(maxsize=_MOST_FIELDS)
def _own_words(name: str) -> tuple[str, ...]:
    parts = re.split(r"[.\[\]]+|-\d+-", name)
    return next(filter(None, map(words_in, reversed(parts))), ())


def _flattened(value: object, name: str, depth: int) -> Iterator[RequestField]:
    if isinstance(value, str) and depth and value.startswith(("{", "[")):  # JSON inside a string or a form's field.
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict | list):
        items = _lists_last(value) if isinstance(value, dict) else (("[]", each) for each in value)
        for key, item in items if depth else ():
            yield from _flattened(item, f"{name}.{key[:100]}".lstrip(".").replace(".[]", "[]"), depth - 1)
    else:
        yield RequestField(name, value if isinstance(value, str) else json.dumps(value))


def _lists_last(members: dict[str, object]) -> list[tuple[str, object]]:
    """So that a long list does not crowd out an amount or a recipient."""
    return sorted(members.items(), key=lambda each: isinstance(each[1], list))


def _parts(body: str) -> list[tuple[str, object]]:
    """Parse a body by its content, since a page often gives no content type, or the wrong one."""
    if prefix := _PACKET_PREFIX.match(body):
        body = body[prefix.end() :]
    with suppress(ValueError, RecursionError):
        parsed = json.loads(body)
        # SockJS wraps each frame in a list.
        if isinstance(parsed, list) and len(parsed) == 1 and isinstance(parsed[0], str) and _STOMP.fullmatch(parsed[0]):
            return _parts(parsed[0])
        return [("", parsed)]
    if body.startswith("--"):
        return [(name, file or value) for name, file, value in _MULTIPART.findall(body)]
    if frame := _STOMP.fullmatch(body):
        headers = [(name, value) for name, _, value in (line.partition(":") for line in frame[2].splitlines())]
        # SEND only means that the frame has content. Its destination says what for.
        return [
            *([] if frame[1] == "SEND" else [("command", frame[1])]),
            *headers,
            *_parts(frame[3].rstrip().removesuffix("\0")),
        ]
    if body.startswith("<"):
        return [*(("operation", each) for each in _SOAP_OPERATION.findall(body)), *_XML_VALUE.findall(body)]
    if re.match(r"[\w%.:$\[\]+-]*=", body):
        return list(parse_qsl(body, keep_blank_values=True))
    # JSON values in a row: one on each line, or inside a binary frame.
    if (body.startswith("{") or _BINARY.search(body[:100])) and (values := _embedded_json(body)):
        return [("", each) for each in values]
    return [("", body)] if body else []


def _embedded_json(body: str) -> list[object]:
    values, end, decoder = [], 0, json.JSONDecoder()
    for _ in range(_MOST_NAMES):
        if (start := body.find('{"', end)) < 0:
            break
        end = start + 1
        try:
            value, end = decoder.raw_decode(body, start)
            values.append(value)
        except (ValueError, RecursionError):
            with suppress(ValueError):  # The body may have been cut at the limit on its size.
                return [*values, from_json(body[start:].encode(errors="replace"), allow_partial="trailing-strings")]
    return values


def _mutations(document: str) -> list[str]:
    """The fields at the top of each mutation in a GraphQL document."""
    names, depth, inside = [], 0, False
    for token in map(str.strip, _GRAPHQL_TOKEN.findall(document)):
        if token in "{(":
            depth += 1
        elif token in "})":
            depth -= 1
            inside &= depth > 0 or token == ")"
        elif depth == 0:
            inside |= token in ("mutation", "Mutation")  # The second is the type of a fragment.
        elif inside and depth == 1 and token.isidentifier() and token != "__typename":
            names.append(token)
    return names


@attrs.frozen(slots=False)
class Request:
    # "WS" for a message on a socket of any kind.
    method: str
    url: str
    # With lower-case names.
    headers: Mapping[str, str] = attrs.Factory(dict)
    body: str = ""
    # It was sent with `sendBeacon`, or as a link's ping.
    is_beacon: bool = False

    @property
    def is_message(self) -> bool:
        return self.method == "WS"

    @cached_property
    def path(self) -> str:
        return unquote(urlsplit(self.url).path)

    @cached_property
    def site(self) -> str:
        return origin_of(re.sub(r"^ws", "http", self.url))

    @property
    def summary(self) -> str:
        operations = f" ({shorten(', '.join(self.commands), 80)})" if self.commands else ""
        # With its spaces decoded, a path could pass for Orvima's own sentences.
        path = urlsplit(self.url).path if re.search(r"\s", self.path) else self.path
        return f"{'a message to' if self.is_message else self.method} {shorten(path, 200)}{operations}"

    @cached_property
    def steps(self) -> list[str]:
        """The parts of the path that are not ids. A socket's path says nothing about one message."""
        parts = [] if self.is_message else [_EXTENSION.sub("", each[:120]) for each in self.path.split("/")[-12:]]
        return [each for each in parts if words_in(each) and not _ID.fullmatch(each)]

    @property
    def ends_in_id(self) -> bool:
        return bool(_ID.fullmatch(_EXTENSION.sub("", self.path.rstrip("/").rpartition("/")[2][:120])))

    @cached_property
    def fields(self) -> list[RequestField]:
        query = [] if self.is_message else parse_qsl(urlsplit(self.url).query, keep_blank_values=True)
        parts = [*query, *_parts(self.body.removeprefix("\ufeff"))]
        return list(islice((each for name, value in parts for each in _flattened(value, name, _DEEPEST)), _MOST_FIELDS))

    @cached_property
    def own_fields(self) -> list[RequestField]:
        """The fields that have a name, and that are not a framework's."""
        named = (each for each in self.fields if each.words)
        return [each for each in named if not (_PLUMBING.search(each.name) or is_forgery_token(*each))]

    @cached_property
    def content(self) -> list[RequestField]:
        return [each for each in self.own_fields if each.value]

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.fields if name.lower() in names]

    @cached_property
    def verb(self) -> str:
        """The method, as the server will take it."""
        overrides = [*(self.headers.get(name, "") for name in _OVERRIDES), *self.values("_method")]
        return next((each.upper() for each in overrides if each.upper() in ("DELETE", "PUT", "PATCH")), self.method)

    @property
    def writes(self) -> bool:
        return self.verb not in ("GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY")

    @cached_property
    def graphql(self) -> list[str] | None:
        """The mutations that it runs, or None if it has no GraphQL document."""
        texts = [each.value for each in self.fields if each.words in (("query",), ())]
        documents = [each for each in texts if _GRAPHQL.match(each[:5000])]
        return [name for each in documents for name in _mutations(each)][:_MOST_NAMES] if documents else None

    @cached_property
    def commands(self) -> dict[str, str]:
        """The names of the operations that its headers, query and body ask for, each with the field that says so."""
        found = {
            self.headers[key].strip('"').rpartition("/")[2]: key for key in _OPERATION_HEADERS if key in self.headers
        }
        for field in self.fields:
            if field.name.startswith("/") and not field.value:  # As in `?/delete`.
                found[field.name] = ""
            elif _names_a_command(field) or (self.is_message and field.words == ("type",)):
                found[field.value] = field.name
        if self.is_message and (event := self._event()):
            found[event] = "[]"
        return dict(islice((each for each in found.items() if _NAME.fullmatch(each[0].lstrip("_"))), _MOST_NAMES))

    def _event(self) -> str:
        """What a message is called: by its place in a list, as in `["rename", {…}]`, or by being one word."""
        listed = [value for name, value in self.fields if name == "[]"]
        if len(listed) >= 4 and not _NAME.fullmatch(listed[0].replace("null", "")):  # After two numbers and a topic.
            return listed[3]
        return listed[0] if listed else self.body if self.body.isalpha() else ""

    @cached_property
    def labels(self) -> list[str]:
        """Names that may be those of operations, or may only describe something: a `type`, or a text's first word."""
        names = [
            each.value for each in self.fields if each.words in (("type",), ("mode",)) and each.name.count(".") < 3
        ]
        if self.is_message and re.fullmatch(r"\w+[ :|]\S+", self.body):
            names.append(re.split("[ :|]", self.body)[0])
        return [each for each in names if _NAME.fullmatch(each)][:_MOST_NAMES]


def _names_a_command(field: RequestField) -> bool:
    words = field.words
    if words == ("method", "calls"):  # Each is a list of a name, its arguments and an id.
        return field.name.endswith("[][]") and "/" in field.value
    if words in (("task",), ("event",), ("destination",)) and " " in field.value:  # A person's text, as "Buy milk" is.
        return False
    if len(words) == 1:
        return words[0] in _COMMAND_WORDS and field.name != "_method"
    return (len(words) == 2 and words[1] in ("action", "route")) or words[-2:] in _COMMAND_PAIRS
