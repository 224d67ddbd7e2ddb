"""Addresses that act when they are merely opened."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from orvima.gate.deed import Tier, Verdict
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.stakes import BY_VERB
from orvima.gate.judge.text import read_label, read_text

_OPENS = Verdict(Tier.SAFE, "It opens a page.")
_ONE_CLICK = Verdict(Tier.OUTWARD, "Opening this address confirms or answers something in your name.")
_COMMAND_KEY = re.compile(r"_?(action\d?|act|do|op|operation|cmd|command|task|method|mode|func|event)", re.IGNORECASE)
_SEARCH_KEY = re.compile(r"q|s|k|query|search\w*|term|text|keywords?|wd|filter\w*|sort|tab|page|lang|hl|utm_\w+|ref")
_TOKEN_KEY = re.compile(r"token|nonce|csrf|sesskey|^sig|^confirm|^code$|^key$|^hash$", re.IGNORECASE)
_ID = re.compile(r"\d+|(?=.*\d)[\w=.-]{8,}")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w=.-]{16,}")
_SCRIPT_SUFFIX = re.compile(r"\.(php|aspx?|jsp|cgi|do|action|json)$")
# Django's address for the page that asks first.
_ASKS_FIRST = re.compile(r"(/[\w-]+){2,}/(\d+|[\da-f-]{32,36})/delete/")


def asks_first(url: str) -> bool:
    path, _, query = re.sub(r"^\w+://[^/]*", "", url).partition("?")
    return bool(_ASKS_FIRST.fullmatch(path)) and (not query or query.startswith("_changelist_filters="))


def judge_link(url: str) -> Verdict:
    """For an address that is opened, whether by a click or because a tool was given it."""
    try:
        parts = urlsplit(url[:4000])
    except ValueError:
        return _OPENS
    route, _, route_query = parts.fragment.partition("?") if parts.fragment.startswith(("/", "!/")) else ("", "", "")
    segments = [unquote(each) for each in f"{parts.path}/{route}".split("/") if each][-8:]
    query = parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True)[:30]
    query = [(key, value) for key, value in query if not _SEARCH_KEY.fullmatch(key)]
    if asks_first(url):
        return _OPENS
    signed = any(_TOKEN_KEY.search(key) or _TOKEN.fullmatch(value) for key, value in query)
    for key, value in query:
        command = value if _COMMAND_KEY.fullmatch(key) else key if re.fullmatch(r"\d+|true|yes|all|", value) else ""
        kind = _command(command)
        if kind == "delete" or (kind in BY_VERB and (signed or command is value) and len(query) > 1):
            return BY_VERB[kind]
    if read_text(spaced(" ".join([(parts.hostname or "").partition(".")[0], *segments[:-1]]))).has("reading"):
        return _OPENS
    return _judge_path(segments, query, signed)


def _judge_path(segments: list[str], query: list[tuple[str, str]], signed: bool) -> Verdict:
    named = [each for each in segments if not _ID.fullmatch(each) or _command(each)]
    if not named or re.search(r"\.(html?|md|pdf|txt|py|js|png|jpe?g|svg)$", named[-1]):
        return _OPENS
    signed = signed or bool(_TOKEN.fullmatch(segments[-1]) and segments[-1].count("-") in (0, 4))
    whole = read_text(spaced(" ".join(named)))
    # The verb ends the path, or only its object follows: /cart/remove/3, /delete/user/3.
    tail = named[-2:] if segments[-1] != named[-1] or query else named[-1:]
    tail = [each for each in tail if not read_label(each).text.has("bin") or "empty" in each]  # That is a folder.
    kinds = {_command(each) for each in tail} | {_command(" ".join(named[-2:]), paired=True)}
    if "delete" in kinds and not whole.has("basket", "trivial"):
        return BY_VERB["delete"]
    sums = any(re.search("amount|amt|sum$", key, re.IGNORECASE) for key, _ in query)
    addressed = any(re.fullmatch("to|recipient|body|message|msg", key) for key, _ in query)
    aimed = len(named) < len(segments) or any(re.search("id$|^user|^role", key, re.IGNORECASE) for key, _ in query)
    if sums and not kinds.isdisjoint(("pay", "send")):
        return BY_VERB["pay"]
    if whole.has("signing_in") or any(key == "client_id" for key, _ in query):
        return _OPENS
    if whole.has("one_click") and (signed or aimed or addressed):
        return BY_VERB["access"] if "access" in kinds else _ONE_CLICK
    if signed and not kinds.isdisjoint(("submit", "assent")):
        return _ONE_CLICK
    return _OPENS


def _command(name: str, *, paired: bool = False) -> str | None:
    """What a name from an address asks for, if it is no more than a command."""
    if not name or len(name) > 40:
        return None
    label = read_label(spaced(_SCRIPT_SUFFIX.sub("", name)))
    if paired and not label.text.has("end"):  # Two names count as one for /order/7/cancel alone.
        return None
    return label.kind if label.bare and label.text.length <= 3 else None


def judge_action(action: str) -> Verdict | None:
    """For where a form posts to, which may say more than its button does."""
    named = [each for each in action[:2000].partition("?")[0].split("/")[3:] if each and not _ID.fullmatch(each)]
    if not named or read_text(spaced(" ".join(named))).has("basket", "trivial"):
        return None
    return BY_VERB.get(_command(named[-1]) or _command(" ".join(named[-2:]), paired=True) or "")
