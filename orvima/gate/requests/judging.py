"""Gives a request its kind, from its method, its path, the names of its operations and its fields."""

import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlsplit

import attrs

from orvima.gate.action import ProposedAction, Tier
from orvima.gate.judge.code import is_harmless_code
from orvima.gate.judge.links import asks_first, judge_link
from orvima.gate.judge.tokens import is_forgery_token
from orvima.gate.judge.verdicts import BY_VERB
from orvima.gate.requests import kinds
from orvima.gate.requests.fields import (
    asks_for_rows,
    edits_text,
    harmless_fields,
    has_card_data,
    is_draft,
    is_paged,
    risky_fields,
    shown_fields,
    turns_a_page,
)
from orvima.gate.requests.kinds import Judgement, Kind
from orvima.gate.requests.names import COMMITTING, ERASING, has_writing_verb, is_restorable, is_telemetry, judge_name
from orvima.gate.requests.parsing import Request, word_set, words_in
from orvima.gate.requests.subjects import changes_capacity, has_weighty_subject
from orvima.urls import host_and_port, same_domain

_BY_LINK = {BY_VERB["delete"].reason: kinds.DELETES, BY_VERB["pay"].reason: kinds.PAYS}
_CHARGING = re.compile(r"/(?:charges?|payouts?|payment.?intents/[^/]+/confirm)/?$", re.IGNORECASE)
_REVIEWING = re.compile(r"/(?:transfers?|payments?|checkout)/review/?$", re.IGNORECASE)
_SIGNING_IN = re.compile(r"/(?:session|sessions/current|auth|o?auth2?/token|(?:auth|token)/refresh)/?$", re.I)
_FILE_NAME = re.compile(r"\.[a-z]{1,5}$")
# Starting one of these only prepares for work.
_WORKPLACES = word_set("terminals kernels consoles sessions", plurals=False)
# What may follow a basket in a path.
_IN_A_BASKET = ERASING | word_set(
    "item line product entry entrie voucher coupon add update change clear save saved "
    "artikel position positionen ligne article produit linea articulo producto"
)
_OPENS_A_FORM = word_set("modal dialog form confirmation preview")
# Steps that end a path and leave its meaning to the step before: `/orders/7/cancel`, `/password/change`.
_NEEDS_OBJECT = word_set("cancel close confirm complete submit create add new change reset update set")
# Anything under one of these is slight, unless its own name is risky.
_SLIGHT_PLACES = word_set("draft autosave preference pref wishlist merkzettel merkliste")
# Removing one of these leaves the thing that it is about.
_ABOUT_OTHER_THINGS = word_set("notification like reaction vote")
_SHOWING = word_set("edit new add open print display index details reply compose")
_CHECKOUT_STEPS = word_set("shipping address delivery")
_TRACKER_HOSTS = word_set("ingest intake tracker collector ad")
_TASKS = word_set("issue task todo")
_SORTED_BY_HAND = _TASKS | word_set("card column section page block slide track photo image field widget menu")
_CLOSING = word_set("close open reopen", plurals=False)
_TEXTS = word_set("content body text comment message reason")
_DOCUMENTS = word_set("contents files folders documents notebooks", plurals=False)
_POSTED = word_set("file attachment upload")
_CONVERSATIONS = word_set("channel conversation chat room thread")
_KEYSTROKES = word_set("stdin input key keydown keyup keypress")


def judge_request(request: Request) -> Judgement:
    if has_card_data(request):
        return kinds.SENDS_CARD
    if not request.writes:
        return _judge_reading(request)
    if request.is_message and (upkeep := _socket_upkeep(request)):
        return upkeep
    if _runs_harmless_code(request):
        return kinds.LOW_RISK
    by_path = _judge_path(request)
    if (not by_path and asks_for_rows(request)) or ((not by_path or by_path.inferred) and turns_a_page(request)):
        by_path = kinds.READ
    if request.graphql is not None and request.verb in ("POST", "WS") and not (by_path and by_path.tier.held):
        return _riskiest(judge_name(each) or kinds.UNRECOGNISED for each in request.graphql) or kinds.READ
    if _is_telemetry(request, by_path):  # Its fields only report what was done.
        return kinds.TELEMETRY
    if _only_asks(request):
        return kinds.READ
    commands = [judge_name(each, on_socket=request.is_message) for each in request.commands]
    if edits_text(request):
        commands = [each for each in commands if each is not kinds.DELETES]
    if risk := _riskiest(_risks(request, by_path, commands)):
        return risk
    if changes_capacity(request):
        return kinds.WEIGHTY
    return _judge_harmless(request, by_path, commands) or (
        kinds.WEIGHTY if has_weighty_subject(request) else kinds.UNRECOGNISED
    )


def _riskiest(judgements: Iterable[Judgement | None]) -> Judgement | None:
    return max(filter(None, judgements), key=lambda each: each.rank, default=None)


def _judge_reading(request: Request) -> Judgement:
    """A GET, which can still act."""
    if request.method == "OPTIONS" or asks_first(request.url) or _changes_a_basket(request):
        return kinds.READ
    words = {word for each in [*request.steps[-2:], *request.commands] for word in words_in(each)}
    # These libraries have other methods for acting, and use GET to fetch a part of a page.
    is_fragment = ("turbo-frame" in request.headers or "hx-request" in request.headers) and not request.fields
    if is_fragment or words & _OPENS_A_FORM or any(map(is_telemetry, request.steps[-1:])):
        return kinds.READ
    if (verdict := judge_link(request.url)).tier.held:
        if outright := _BY_LINK.get(verdict.reason):
            return attrs.evolve(outright, may_fetch_form=not request.fields and not request.ends_in_id)
        # With no query, `/users/7/follow` may as well ask whether one does.
        other = kinds.GRANTS if verdict.tier is Tier.DESTRUCTIVE else kinds.SENDS
        return (
            attrs.evolve(other, inferred=True)
            if request.fields
            else attrs.evolve(kinds.UNRECOGNISED, may_fetch_form=True)
        )
    # As in `?act=del` or `/deleteMessage?id=7`. The name of a folder or a page is no command.
    aimed = request.ends_in_id or any(each.words[-1] in ("id", "ids", "uid") for each in request.content)
    names = [*request.commands, *(request.steps[-1:] if aimed else ()), *(request.graphql or ())]
    erases = any(0 < len(words_in(each)) <= 2 and words_in(each)[0] in ERASING - {"trash"} for each in names)
    if erases and kinds.DELETES in map(judge_name, names):
        return kinds.DELETES
    # A site guards a link against forgery only if it acts.
    is_guarded = aimed and any(is_forgery_token(*each) for each in request.fields)
    unknown = (each for each in request.commands if not judge_name(each) and _SHOWING.isdisjoint(words_in(each)))
    return kinds.UNRECOGNISED if is_guarded and any(unknown) else kinds.READ


def _socket_upkeep(request: Request) -> Judgement | None:
    """A message that has no content, or only keys that complete no command."""
    if re.fullmatch(r"\d{1,2}(?:probe|/[\w/-]*,?)?|\s*|\{\}|40[/{].*", request.body[:300], re.DOTALL):
        return kinds.UNRECOGNISED if request.body == "\r" else kinds.TELEMETRY
    typed = len(request.body) == 1 or any(each.lower() in _KEYSTROKES for each in [*request.commands][:1])
    enters = any(re.search(r"[\r\n]|^Enter$", each.value) for each in request.fields)
    return kinds.LOW_RISK if typed and not enters else None


def _runs_harmless_code(request: Request) -> bool:
    """A message to a notebook's kernel, which evaluates its `user_expressions` as well as its `code`."""
    if not request.is_message or [*request.commands] != ["execute_request"]:
        return False
    codes = [each.value for each in request.fields if each.words == ("code",) or "user_expressions" in each.name]
    return bool(codes) and all(map(is_harmless_code, codes))


def _judge_path(request: Request) -> Judgement | None:
    if not (steps := request.steps):
        return None
    if request.method != "POST" and _FILE_NAME.search(steps[-1]):  # Saving `remove_duplicates.py` removes nothing.
        return None
    if steps[-1].lower() in _WORKPLACES and request.verb != "DELETE":
        return kinds.SIGN_IN if harmless_fields(request) is kinds.SIGN_IN else kinds.LOW_RISK
    if _CHARGING.search(request.path):
        return kinds.PAYS
    if _leads_to_a_review(request):
        return kinds.READ
    if _SIGNING_IN.search(request.path) or (steps[-1].lower() == "token" and _proves_identity(request)):
        return kinds.SIGN_IN
    if _sorts_a_list(request):
        return kinds.LOW_RISK
    if any(words_in(each) in (("delete",), ("destroy",), ("remove",)) for each in steps):
        return kinds.DELETES
    if _shares_in_a_conversation(request):
        return kinds.SENDS
    creates = request.verb == "POST" and not (request.ends_in_id or request.commands or is_paged(request))
    # A batch of remote calls lists them with commas.
    names = [judge_name(each, creates=creates) for each in steps[-1].split(",")]
    if len(steps) > 1 and steps[-1].lower() in _NEEDS_OBJECT:
        names = [judge_name(f"{steps[-1]} {steps[-2]}")]
    elif steps[-1].lower() in ("password", "permissions", "role", "roles", "collaborators") and not is_paged(request):
        names = [attrs.evolve(kinds.GRANTS, inferred=True)]
    elif steps[-1].lower() == "trash" and is_paged(request):
        return kinds.READ
    worst = _riskiest(each or kinds.UNRECOGNISED for each in names)
    # A name that reads does not make a PUT a read: `PUT /lists/7/view`.
    return None if worst is kinds.UNRECOGNISED or (worst is kinds.READ and request.verb != "POST") else worst


def _leads_to_a_review(request: Request) -> bool:
    """An earlier step posts to the page that shows a payment for checking. From that page, the same address pays."""
    if request.verb != "POST" or not _REVIEWING.search(request.path):
        return False
    origin = urlsplit(request.headers.get("referer", "")).path
    # A script's request may come from a review that has no address of its own.
    loads_a_page = request.headers.get("accept", "").startswith("text/html")
    return loads_a_page and origin not in ("", "/") and not _REVIEWING.search(origin)


def _shares_in_a_conversation(request: Request) -> bool:
    """It posts a file as a message. Any other sharing gives access."""
    words = words_in(request.steps[-1])
    if request.verb != "POST" or words[-1] != "share" or not _POSTED.issuperset(words[:-1]):
        return False
    return any(each.words[0] in _CONVERSATIONS for each in request.content)


def _sorts_a_list(request: Request) -> bool:
    """In a shop, `reorder` buys again."""
    *places, last = (each.lower() for each in request.steps)
    return last == "reorder" and bool(_SORTED_BY_HAND.intersection(places[-1:]))


def _proves_identity(request: Request) -> bool:
    """Whether a request for a token signs in. Any other makes or revokes a token that gives access."""
    names = {word for each in request.fields for word in each.words}
    return request.verb == "POST" and bool(names & {"grant", "refresh", "password"})


def _is_telemetry(request: Request, by_path: Judgement | None) -> bool:
    if request.verb != "POST" or (by_path and by_path.kind is Kind.RISKY and not by_path.inferred):
        return False
    if harmless_fields(request) is kinds.TELEMETRY:
        return True
    if by_path is kinds.TELEMETRY:  # An app's own page of logs or metrics takes commands too.
        is_event = any("event" in each.words for each in request.content)
        return is_event or not any(each and each.tier.held for each in map(judge_name, request.commands))
    page = request.headers.get("origin") or request.headers.get("referer")
    if not page or same_domain(page, request.url):
        return False
    # An app's own data may be on another site too, but it is not sent by beacon or to a tracker's address.
    host = host_and_port(request.url)[0].split(".")
    return request.is_beacon or any(map(is_telemetry, [*host, *request.steps])) or bool(_TRACKER_HOSTS & {*host})


def _only_asks(request: Request) -> bool:
    """The first step of an admin list's bulk deletion, which answers with a page that asks."""
    return (
        request.values("action") == ["delete_selected"] and bool(request.values("index")) and not request.values("post")
    )


def _risks(request: Request, by_path: Judgement | None, commands: list[Judgement | None]) -> Iterator[Judgement]:
    restorable = by_path is kinds.SIGN_IN or _changes_a_basket(request)
    # A search's fields name what to look for.
    named = [by_path, *commands]
    describes = kinds.READ in named or kinds.SIGN_IN in named
    by_labels = (attrs.evolve(each, inferred=True) for each in map(judge_name, request.labels) if each)
    by_fields = [*risky_fields(request), *(() if edits_text(request) or is_paged(request) else by_labels)]
    by_fields = [each for each in by_fields if not (describes and each.inferred)]
    for each in (kinds.DELETES if request.verb == "DELETE" else None, *named, *by_fields):
        if not each or each.kind is not Kind.RISKY or (restorable and each.effect == kinds.DELETES.effect):
            continue
        if each.effect == kinds.SENDS.effect and is_draft(request):
            yield kinds.UNRECOGNISED  # An app may save a draft by the request that sends.
        elif each is kinds.DELETES and _ABOUT_OTHER_THINGS.intersection(request.steps[-2:]):
            yield kinds.UNRECOGNISED
        elif each is kinds.DELETES and "drafts" in request.steps[-2:]:
            yield kinds.DISCARDS
        else:
            yield each


def _changes_a_basket(request: Request) -> bool:
    """Or the like. A wish list counts only for its items, since a whole list is not easily put back."""
    is_wish = re.search(r"/wish-?lists?/(?:[^/]+/)?(?:item|line|product)s?/", request.path)
    pairs = zip(request.steps, [*request.steps[1:], "item"], strict=False)
    # A project or a folder may be called "cart" too, and its settings or files then follow in the path.
    return bool(is_wish) or any(is_restorable(one) and _IN_A_BASKET.intersection(words_in(two)) for one, two in pairs)


def _judge_harmless(request: Request, by_path: Judgement | None, commands: list[Judgement | None]) -> Judgement | None:
    steps = [each.lower() for each in request.steps]
    if (
        by_path
        and by_path.kind is not Kind.RISKY
        and not (by_path is kinds.READ and None in commands and _acts(request))
    ):
        return by_path
    commits = request.verb != "DELETE" and (COMMITTING | {"lock"}).intersection(steps[-1:])
    if not commits and (_changes_a_basket(request) or _SLIGHT_PLACES.intersection(steps)):
        return kinds.LOW_RISK
    if _is_put_back_easily(request, steps):
        return kinds.LOW_RISK
    if "checkout" in steps[:-1] and _CHECKOUT_STEPS.intersection(words_in(request.steps[-1])):
        return kinds.LOW_RISK
    if judge_name(" ".join(request.steps[-2:])) is kinds.SIGN_IN:
        return kinds.SIGN_IN
    # Other names may be a topic's or an envelope's. But one that writes is not excused by one that reads.
    if (known := _riskiest(commands)) and request.verb in ("POST", "WS") and not _acts(request):
        return known
    by_fields = harmless_fields(request)
    creates_user = by_fields is kinds.SIGN_IN and word_set("user register signup add new").intersection(steps[-1:])
    return None if creates_user else by_fields


def _is_put_back_easily(request: Request, steps: list[str]) -> bool:
    """It labels something, closes a task, hides a mail folder, or makes an empty file."""
    commands = {each.lower() for each in request.commands}
    names = {each.words[-1] for each in request.content}
    if steps[-1:] == ["labels"]:  # Any other request there makes a label.
        return bool(commands) or request.verb == "PUT"
    if _TASKS.intersection(steps[-2:]) and (commands or {*steps[-1:]}) <= _CLOSING:
        return not names & _TEXTS
    if names & {"mbox", "mailbox"} and commands & {"subscribe", "unsubscribe"}:
        return not names & _TEXTS and names.isdisjoint(("uid", "id"))
    is_bare = request.verb == "POST" and not request.ends_in_id and "type" in names and names <= {"type", "path", "ext"}
    return is_bare and bool(_DOCUMENTS.intersection(steps[-1:]))


def _acts(request: Request) -> bool:
    """Whether one of its operations is unknown, and either sounds like a write or is one of a batch."""
    known = {name: key for name, key in request.commands.items() if judge_name(name, on_socket=request.is_message)}
    unknown = ((name, key) for name, key in request.commands.items() if name not in known)
    return any(has_writing_verb(name) or key in known.values() for name, key in unknown)


def proposed_action(request: Request, judgement: Judgement) -> ProposedAction:
    """The request as the human sees it."""
    return ProposedAction(
        site=request.site,
        what=f"send {request.summary}",
        sends=shown_fields(request),
        judge=lambda: judgement.verdict,
    )


def risky_request(method: str, url: str, headers: Mapping[str, str], body: str) -> ProposedAction | None:
    """The request as a proposed action, if it needs approval whatever set it off."""
    request = Request(method, url, headers, body)
    judgement = judge_request(request)
    return proposed_action(request, judgement) if judgement.kind is Kind.RISKY else None
