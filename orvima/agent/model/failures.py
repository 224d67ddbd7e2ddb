"""Reads a provider's error: its real reason, what kind of failure it is, and how long to wait. Pure."""

import email.utils
import enum
import html
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import attrs

from orvima.errors import Reply


class Kind(enum.Enum):
    KEY = enum.auto()
    CREDIT = enum.auto()
    # An allowance that will not be back within a run, such as a day's requests.
    QUOTA = enum.auto()
    BUSY = enum.auto()
    TOO_LONG = enum.auto()
    # The model takes tools only through the other API, or only with its reasoning off.
    OTHER_API = enum.auto()
    # There is no such address or model.
    MISSING = enum.auto()
    # The server could not parse the call that its model wrote.
    BAD_CALL = enum.auto()
    # The server refuses the model's last turn as it was sent back.
    HISTORY = enum.auto()
    PICTURE = enum.auto()
    NO_TOOLS = enum.auto()
    FILTERED = enum.auto()
    OTHER = enum.auto()


@attrs.frozen
class Failure:
    kind: Kind
    # 0 if no answer came.
    status: int
    reason: str
    # Seconds that the provider asks for.
    wait: float = 0.0
    # With TOO_LONG, the tokens that the server says it takes.
    limit: int | None = None


# The status alone misleads: a bad key is 400 at Gemini, and a picture for a text model 500 at llama.cpp.
# These are searched for in an error's codes and messages, and the first that matches decides.
_SIGNS = {
    Kind.BAD_CALL: r"tool_use_failed|output_parse_failed|error parsing tool call|failed to parse (tool call|input at)",
    Kind.CREDIT: r"insufficient[_ ](quota|credits|balance)|credit balance|billing_(error|hard_limit|not_active)",
    Kind.TOO_LONG: r"context[_ ](length|size|window|limit)|n_ctx|(prompt|input|messages?) (is |are )?too long"
    r"|request[_ ]too[_ ]large|token limit"
    r"|maximum (number of tokens|model length|input length|prompt length)|input tokens exceed|while limit is",
    Kind.OTHER_API: r"v1/responses|responses api|api\.responses|reasoning_effort|operationnotsupported"
    r"|unsupported_api_for_model|operation is unsupported",
    Kind.KEY: r"api_key_invalid|(invalid|incorrect|valid)[_ ](x-)?api[_ -]key|api key (not valid|expired)",
    Kind.FILTERED: r"content_(filter|policy)|moderation|guardrail|invalid_prompt|policy_violation",
    Kind.PICTURE: r"image[_ ](input|url)|support (images?|vision)|mmproj|multi-?modal",
    Kind.NO_TOOLS: r"support (tools|tool use|function calling)|--jinja|--enable-auto-tool-choice",
    Kind.HISTORY: r"signature|reasoning_(content|details)|type 'reasoning'|'reasoning' (item|is unsupported)"
    r"|encrypted[_ ]content|thinking.? block|after role .tool|roles must alternate|tool call id",
}
_STATUSES = {
    401: Kind.KEY, 402: Kind.CREDIT, 403: Kind.KEY, 404: Kind.MISSING, 405: Kind.MISSING, 408: Kind.BUSY,
    409: Kind.BUSY, 413: Kind.TOO_LONG, 429: Kind.BUSY, 498: Kind.BUSY, 501: Kind.MISSING,
}  # fmt: skip
_LIMIT = re.compile(
    r"(?:context (?:length|size|window)(?: is| of(?: only)?)?|n_ctx|model length of|tokens allowed|limit(?: is| of)?"
    r"|(?:input|prompt) length (?:is|of)|tokens >)[ :(]+(\d[\d,]{2,10})|(\d{3,9}) maximum context",
    re.IGNORECASE,
)
_WAIT_IN_WORDS = re.compile(r"(?:try again|retry) (?:in|after) ((?:\d[\d.]* ?(?:ms|h|m|s)[a-z]*)+)", re.IGNORECASE)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DEEPEST = 6


def has_error(answer: object) -> bool:
    """Whether a body reports a failure. Gateways do so with status 200, once their upstream has begun."""
    return not isinstance(answer, dict) or bool(_own_error(answer))


def _own_error(answer: Reply) -> object:
    choices = answer.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    return answer.get("error") or choice.get("error") or (choice.get("finish_reason") == "error" and "It broke off")


def read_failure(status: int, headers: Mapping[str, str], answer: object) -> Failure:
    errors = list(_errors(answer, _DEEPEST))
    reason = ": ".join(dict.fromkeys(filter(None, map(_message, errors))))
    if 300 <= status < 400:
        return Failure(Kind.OTHER, status, f"it has moved to {headers.get('location', '').partition('?')[0]}")
    if status < 300 and not (isinstance(answer, dict | list) and errors and has_error(answer)):
        return Failure(Kind.OTHER, status, f"this is not a model's answer: {reason or 'it has no message'}")
    codes = [each[key] for each in errors for key in ("code", "type", "param", "status") if each.get(key)]
    if status < 300:
        status = next((code for code in codes if isinstance(code, int) and code >= 400), status)
    details = [each for error in errors for each in _list(error.get("details")) if isinstance(each, dict)]
    kind = _kind(status, f"{codes} {reason[:4000]}".lower(), str(details))
    wait = _wait(headers, errors, details, reason)
    # OpenRouter's 402 with a wait is about the requests that are under way, not about the balance.
    kind = Kind.BUSY if status == 402 and "retry-after" in headers else kind
    limit = _LIMIT.search(reason) if kind is Kind.TOO_LONG else None
    return Failure(kind, status, reason, wait, limit and int((limit[1] or limit[2]).replace(",", "")))


def _kind(status: int, words: str, details: str) -> Kind:
    signs = [kind for kind, pattern in _SIGNS.items() if re.search(pattern, words)]
    if status == 429:  # A rate limit's advice may speak of anything.
        if Kind.CREDIT in signs:
            return Kind.CREDIT
        if "PerDay" in details or re.search(r"limit: 0\b|-per-day", words):
            return Kind.QUOTA
        return Kind.TOO_LONG if "request too large" in words else Kind.BUSY
    return signs[0] if signs else _STATUSES.get(status, Kind.BUSY if status >= 500 or status < 300 else Kind.OTHER)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _errors(value: object, depth: int) -> Iterator[Reply]:
    """The error objects in a body, outermost first. A gateway wraps its upstream's, often as JSON in a string."""
    if not depth or not value:
        return
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(inner := json.loads(value), dict | list):
                yield from _errors(inner, depth - 1)
                return
        yield {"message": value}
    elif isinstance(value, list):
        for each in value[:3]:
            yield from _errors(each, depth - 1)
    elif isinstance(value, dict):
        metadata = value["metadata"] if isinstance(value.get("metadata"), dict) else {}
        yield {key: each for key, each in value.items() if key != "message"}
        inner = (_own_error(value), value.get("message"), value.get("detail"), metadata.get("raw"))
        for each in (*inner, metadata.get("reasons")):
            yield from _errors(each, depth - 1)


def _message(error: Reply) -> str:
    if "msg" in error:  # A validation error, as Mistral and vLLM give.
        return f"{'.'.join(map(str, _list(error.get('loc'))))} {error['msg']}".strip()
    text: str = error.get("message", "").strip()
    if text.startswith("<"):  # A proxy's page.
        title = re.search(r"<title>([^<]{1,300})<", text[:20_000], re.IGNORECASE)
        return f"a web page{f' titled {html.unescape(title[1]).strip()}' if title else ''}"
    return text.rstrip(".")


def _wait(headers: Mapping[str, str], errors: list[Reply], details: list[Reply], reason: str) -> float:
    """The wait from the first place that gives one."""
    after = headers.get("retry-after", "")
    words = _WAIT_IN_WORDS.search(reason[:4000])
    durations = [f"{headers.get('retry-after-ms', '')}ms", f"{after}s" if after[-1:].isdigit() else ""]
    durations += [*(str(each.get("retryDelay", "")) for each in details), words[1] if words else ""]
    with suppress(ValueError, OverflowError):
        return max(email.utils.parsedate_to_datetime(after).timestamp() - time.time(), 0)
    for duration in durations:
        if terms := re.findall(r"(\d{1,12}(?:\.\d+)?) ?(ms|h|m|s)", duration.lower()):
            return sum(float(number) * _SECONDS[unit] for number, unit in terms)
    # OpenRouter gives the moment, in milliseconds, in a header or in the body.
    moments = f"X-RateLimit-Reset {headers.get('x-ratelimit-reset')} {[each.get('metadata') for each in errors]}"
    reset = re.search(r"X-RateLimit-Reset\W+(\d{13})\b", moments)
    return max(int(reset[1]) / 1000 - time.time(), 0) if reset else 0.0
