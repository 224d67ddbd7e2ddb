"""Addresses that act when they are merely opened."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.text import Label, Text, read_label, read_text
from orvima.gate.judge.tokens import is_secret
from orvima.gate.judge.verdicts import BY_VERB, OPENS, recognised, riskiest

Query = list[tuple[str, str]]
_OPENS = recognised(Tier.SAFE, "It opens a page.")
_ONE_CLICK = Verdict(Tier.OUTWARD, "Opening this address confirms or answers something in your name.")
_COMMAND_KEY = re.compile(r"_?(action\d?|act|do|op|operation|cmd|command|task|method|mode|func|event)", re.IGNORECASE)
_SEARCH_KEY = re.compile(r"q|s|k|query|search\w*|term|keywords?|wd|filter\w*|sort|tab|page|lang|hl|utm_\w+|ref|next")
# What else proves, in a link from a mail, who has opened it.
_PROOF_KEY = re.compile(r"sig|confirm|(?:code|key|hash)$", re.IGNORECASE)
_AIM_KEY = re.compile(r"id$|^(user|role|to|recipient|body|message|msg|post|item|email)$", re.IGNORECASE)
_PLUMBING_KEY = re.compile(r"ids?(\[\])?|(back|return|redirect)\w*", re.IGNORECASE)
_SUM_KEY = re.compile(r"amount|^amt$|^sum$", re.IGNORECASE)
_ID = re.compile(r"\d+|(?=.*\d)[\w=.-]{8,}")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w=.]{16,}|[\da-f-]{36}")
_SCRIPT_SUFFIX = re.compile(r"\.(php|aspx?|jsp|cgi|do|action|json)$")
_FILE_SUFFIX = re.compile(r"\.[a-z]{1,4}$")
# Django's address for the page that asks first.
_ASKS_FIRST = re.compile(r"(/[^\W\d][\w-]*){2}(/[\w-]+)*/delete/")
_WAY_BACK = re.compile(r"|(next|_changelist_filters)=[^&]*")
# MediaWiki's.
_WIKI_ASKS_FIRST = re.compile(r"(/\w+)?/index\.php\?title=[^&]+&action=delete")
_ENDING = "delete|deletion|destroy|remove|removal|cancel|cancellation|close"
_CONFIRMING_PAGE = re.compile(rf"/(confirm[_-]?({_ENDING})|({_ENDING})[_/-]?confirm(ation)?)(/\d+)?/?$", re.IGNORECASE)


def asks_first(url: str) -> bool:
    address = re.sub(r"^\w+://[^/]*", "", url)
    if _WIKI_ASKS_FIRST.fullmatch(address):
        return True
    path, _, query = address.partition("?")
    return bool(_ASKS_FIRST.fullmatch(path) or _CONFIRMING_PAGE.search(path)) and bool(_WAY_BACK.fullmatch(query))


def judge_link(url: str) -> Verdict:
    """Judge an address that is opened, whether by a click or because a tool was given it."""
    host, segments, query = _parts(url)
    if asks_first(url):
        return OPENS
    signed = any(is_secret(key, value) or _PROOF_KEY.match(key) or _TOKEN.fullmatch(value) for key, value in query)
    signed = signed or any(map(_TOKEN.fullmatch, segments[-1:]))
    aimed = signed or any(map(_ID.fullmatch, segments)) or any(_AIM_KEY.search(key) for key, _ in query)
    names = _names(segments)
    whole = read_text(" ".join(names))
    commands = [_command(value) for key, value in query if _COMMAND_KEY.fullmatch(key)]
    # As in ?delete=12. Other keys name things: ?post=12.
    flags = [_command(key) for key, value in query if re.fullmatch(r"\d+|true|yes|all|", value)]
    commands += (each for each in flags if each and each.text.has("outright"))
    is_file = segments and _FILE_SUFFIX.search(_SCRIPT_SUFFIX.sub("", segments[-1])) and not (signed or query)
    if not is_file and not read_text(spaced(host.partition(".")[0]) + " " + " ".join(names[:-1])).has("reading"):
        # The verb ends the path, or only its object follows: /delete/user/3.
        tail = names[-2:] if query or any(map(_ID.fullmatch, segments[-1:])) else names[-1:]
        commands += [*(_command(each) for each in tail if not _is_folder(each)), _ending(names)]
    sums = any(_SUM_KEY.search(key) for key, _ in query)
    verdicts = [_judge_command(each, aimed=aimed, signed=signed, sums=sums) for each in commands if each]
    verdict = riskiest(_OPENS, *verdicts)
    signs_in = whole.has("signing_in") or any(key == "client_id" for key, _ in query)
    if verdict is BY_VERB["delete"]:
        resets_password = whole.has("key") and whole.has("clear") and not whole.has("outright")
        return _OPENS if whole.has("sieve") or resets_password else verdict
    return _OPENS if signs_in else verdict


def _judge_command(command: Label, *, aimed: bool, signed: bool, sums: bool) -> Verdict:
    said = command.text
    # "Drop" and "clear" name many things, so they count only if the address says what they are aimed at.
    if command.kind == "delete" and (aimed or said.has("outright", "end")):
        return BY_VERB["delete"]
    if command.kind in ("pay", "send") and sums:
        return BY_VERB["pay"]
    if aimed and said.has("one_click"):
        return BY_VERB.get(command.kind, _ONE_CLICK)
    return _ONE_CLICK if signed and command.kind in ("submit", "assent") else _OPENS


def judge_action(action: str) -> Verdict | None:
    """Judge the address that a form posts to, which may say more than the form's button does."""
    names = _names(_parts(action)[1])
    if not names or _is_folder(names[-1]) or read_text(" ".join(names)).has("sieve", "notices"):
        return None
    command = _ending(names) or _command(names[-1])
    return BY_VERB.get(command.kind) if command else None


def edits_an_account(action: str) -> bool:
    """The address that a form posts to is an account's own record, as /profile/edit and /users/3 are."""
    record = _record(action)
    return record.has("account") and not record.has("signing_in")


def is_for_rights(action: str) -> bool:
    """The address that a form posts to says who may do what, as /roles/3 and /projects/7/members do."""
    record = _record(action)
    return record.has("rights", "admitted") and record.length <= 2


def _record(action: str) -> Text:
    """The name of what a form's address edits."""
    names = [each for each in _names(_parts(action)[1]) if each not in ("edit", "change", "update", "settings")]
    return read_text(names[-1] if names else "")


def keys_set_by(action: str) -> list[str]:
    """The keys of an address's query, apart from those that say which record is meant and where to go afterwards."""
    return [key for key, _ in _parts(action)[2] if not _PLUMBING_KEY.fullmatch(key)]


def is_for_cancelling(action: str) -> bool:
    """The address that a form posts to ends something, as /subscription/cancel does."""
    names = _names(_parts(action)[1])
    return any(read_text(each).has("cancel") for each in names[-2:])


def _parts(url: str) -> tuple[str, list[str], Query]:
    """Split a URL. An app's route after `#` counts as path and query, and search terms are left out."""
    try:
        parts = urlsplit(url[:4000])
    except ValueError:
        return "", [], []
    route, _, route_query = (parts.fragment if parts.fragment.startswith(("/", "!/")) else "").partition("?")
    segments = [unquote(each) for each in f"{parts.path}/{route}".split("/") if each][-8:]
    query = parse_qsl(f"{parts.query}&{route_query}", keep_blank_values=True)[:30]
    return parts.hostname or "", segments, [(key, value) for key, value in query if not _SEARCH_KEY.fullmatch(key)]


def _names(segments: list[str]) -> list[str]:
    return [spaced(re.sub(r"\.\w{1,6}$", "", each[:80])) for each in segments if not _ID.fullmatch(each)]


def _is_folder(name: str) -> bool:
    said = read_text(name)
    return said.has("bin") and said.length == 1


def _command(name: str) -> Label | None:
    """A path segment or a parameter as a label, if it consists of a command and nothing else."""
    label = read_label(spaced(name[:60]))
    return label if label.bare and 0 < label.text.length <= 3 else None


def _ending(names: list[str]) -> Label | None:
    """A command made of the last two segments, as in /orders/7/cancel."""
    ends = len(names) > 1 and read_text(names[-1]).has("end")
    return _command(f"{names[-1]} {names[-2]}") if ends else None
