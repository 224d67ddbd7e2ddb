"""Judges a request by its fields: card data, flags such as `form-0-DELETE=on`, and what the fields are all about."""

import re
from collections.abc import Iterator

import attrs

from orvima.gate.judge.text import read_text
from orvima.gate.judge.tokens import is_secret, is_unreadable
from orvima.gate.requests.kinds import DELETES, GRANTS, LOW_RISK, PAYS, READ, SENDS, SIGN_IN, TELEMETRY, Judgement
from orvima.gate.requests.names import ERASING, has_writing_verb
from orvima.gate.requests.parsing import Request, RequestField, word_set, words_in
from orvima.redact import DIGIT_RUN, MASK, card_number, mask_credentials, shorten

_CARD_NAME = re.compile(r"card|(?<![a-z])(?:cc|pan)(?![a-z])|ccnum", re.IGNORECASE)
_CODE_NAME = re.compile(r"cv[vc]2?\b|(?<![a-z])csc\b|card.?(?:security.?)?code", re.IGNORECASE)
# One in ten long numbers passes a card's check digit by chance.
_NOT_A_CARD_NAME = re.compile(r"(?:id|ids|ts|time|stamp|token|hash|nonce|rand|seed|key|ref|sku|cb)\W*$", re.IGNORECASE)
_OTP_NAME = re.compile(r"(?<![a-z])otp", re.IGNORECASE)
_DESTRUCTIVE_SQL = re.compile(r"(?:^|;)\s*(?:drop\s+(?:table|database|schema)|delete\s+from|truncate)\s", re.I)
_OFF = frozenset(("", "0", "false", "off", "no", "null", "none", "-1"))
_ON = frozenset(("1", "true", "on", "yes"))
# A whole form repeats every value, changed or not. A request with no more fields than this is about each of them.
FEW = 5
_DELETED = ERASING | {"deleted", "trashed", "removed", "destroyed"}
_BINS = ("trash", "trashed", "bin", "deleted", "deleteditems")
# With one of these, a field's name describes deleting and does not ask for it: `can_delete`, `show_deleted`.
_DESCRIBING = word_set("can allow show include with hide auto after on at by url label text confirm enable not no days")
_PASSWORD = word_set("password passwd pass pwd passphrase")
_RIGHTS = word_set("role permission acl admin superuser staff collaborator")
_ROLES = word_set("admin owner editor writer viewer reader member write edit", plurals=False)
_SECOND_FACTOR = re.compile(r"(?<![a-z])t?otp|mfa|2fa|two.?(?:factor|step)", re.IGNORECASE)
_MAILBOX = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_OWN_ACCOUNT = word_set("me self account user profile", plurals=False)
_INVITED = word_set("attendee guest invitee invite participant member")
_BILLED = word_set("subscription billing licence license")
_COUNTS = word_set("quantity qty seat licence license")
# As in `in_reply_to`, which names the message that is answered.
_ANSWERING = word_set("in reply to id message status")
_IDS = word_set("id uid uuid ts time timestamp version v")
_SEARCHING = word_set(
    "q query search term keyword filter sort order by dir direction page per size limit offset cursor start length "
    "skip take first after before draw end row model"
)
_POSITIONS = word_set("page pagenumber pageindex pageno currentpage offset skip start startrow", plurals=False)
_SIZES = word_set("pagesize perpage rowsperpage itemsperpage hitsperpage limit take length endrow", plurals=False)
_FILTERING = re.compile(r"filter|where|facet|sort|column", re.IGNORECASE)
_PAGERS = word_set("pager paging pagination")
_TURNS = word_set("next previous prev first last page", plurals=False)
_VIEW_STATE = word_set(
    "theme dark mode layout collapsed expanded open width height zoom scroll sidebar panel tab view density locale "
    "lang language read unread seen starred pinned is typing cursor position x y cols rows quantity qty"
)
_SIGN_IN = _PASSWORD | word_set("user name username login log email remember me next redirect to url submit")
_EVENT_DETAILS = word_set("properties props anonymous distinct referrer viewport agent")
_SLIGHT_MARKS = word_set("read unread seen unseen flagged unflagged starred unstarred")
_GESTURES = word_set("click clicked view viewed pageview impression hover scroll opened")
_EDIT_POSITION = word_set("pos position offset retain len")


def _card_in(field: RequestField, writes: bool) -> str | None:
    name, value = field
    if not _CARD_NAME.search(name) and (_NOT_A_CARD_NAME.search(name) or not writes):
        return None
    # Among other text, only where a card is spoken of.
    runs = DIGIT_RUN.findall(value) if _CARD_NAME.search(value) else [value[:40]]
    return next(filter(None, map(card_number, runs)), None)


def has_card_data(request: Request) -> bool:
    return any(
        _card_in(each, request.writes) or (_CODE_NAME.search(each.name) and re.fullmatch(r"\d{3,4}", each.value))
        for each in request.fields
    )


def shown_fields(request: Request) -> dict[str, str]:
    """The fields as the human sees them, with secrets masked."""
    joined: dict[str, list[str]] = {}
    for field in (each for each in request.fields if each.value and not is_unreadable(each.name)):
        name, card = field.name, _card_in(field, request.writes)
        hidden = _CODE_NAME.search(name) or _OTP_NAME.search(name) or is_secret(*field)
        hidden = hidden and field.value not in ("true", "false", "on", "off")
        shown = f"{MASK} {card[-4:]}" if card else MASK if hidden else mask_credentials(shorten(field.value, 2000))
        joined.setdefault(name if field.words else "body", []).append(shown)
    shown_last = sorted(joined.items(), key=lambda each: each[1] == [MASK])
    return {name: ", ".join(values if "[]" in name else dict.fromkeys(values)) for name, values in shown_last}


def risky_fields(request: Request) -> Iterator[Judgement]:
    """What single fields ask for."""
    few = len({each.name for each in request.own_fields}) <= FEW
    passwords = {
        each.name for each in request.content if _PASSWORD.intersection(each.words) and each.value not in _ON | _OFF
    }
    if len(passwords) > 1 or any("new" in words_in(each) for each in passwords):
        yield attrs.evolve(GRANTS, inferred=True)
    if few and (_changes_second_factor(request) or _gives_someone_a_role(request)):
        yield attrs.evolve(GRANTS, inferred=True)
    if few and (risk := _risk_by_subject(request)):
        yield attrs.evolve(risk, inferred=True)
    if _marks(request) & _DELETED:
        yield DELETES
    for field in request.content:
        words, value = field.words, field.value[:40].lower()
        if value in _OFF or not _DESCRIBING.isdisjoint(words) or "__prefix__" in field.name:
            continue
        ends = {words[0], words[-1]}
        clears_file = words[-1] == "clear" and len(words) > 1 and value == "on"
        if (len(words) <= 3 and ends & _DELETED) or clears_file or (value in _BINS and _moves(request, words)):
            yield DELETES
        elif words[-1] in ("status", "state", "visibility") and words[0] not in ("original", "old", "hidden"):
            if value in ("publish", "published") or (few and value == "public"):
                yield attrs.evolve(SENDS, inferred=True)
            elif few and value in (*_BINS, "cancelled", "canceled"):
                yield attrs.evolve(DELETES, inferred=True)
        elif words in (("publish",), ("send",)):
            yield SENDS
        elif words[-1] in ("published", "public") and value in _ON:
            yield attrs.evolve(SENDS, inferred=True)
        elif words[-1] in ("sql", "query", "statement") and _DESTRUCTIVE_SQL.search(field.value):
            yield DELETES
        elif few and "[]." not in field.name and (risk := _risky_setting(words, value)):
            yield attrs.evolve(risk, inferred=True)


def _changes_second_factor(request: Request) -> bool:
    return any(_SECOND_FACTOR.search(each.name) and each.value.lower() in _ON | _OFF for each in request.content)


def _gives_someone_a_role(request: Request) -> bool:
    values = {each.value.lower() for each in request.content}
    return any("@" in each for each in values) and not _ROLES.isdisjoint(values)


def _risk_by_subject(request: Request) -> Judgement | None:
    """An address or a count is ordinary in a contact or a basket, and not in an account, a guest list or a plan."""
    subjects = {each.lower() for each in request.steps[-2:]}
    addressed = [each for each in request.content if _MAILBOX.fullmatch(each.value[:200])]
    if addressed and request.steps and request.steps[-1].lower() in _OWN_ACCOUNT and request.verb != "POST":
        return GRANTS
    if any(_INVITED.intersection(words_in(each.name)) for each in addressed):
        return SENDS
    counts = {each.words[-1] for each in request.content if each.value.isdigit()}
    return PAYS if subjects & _BILLED and counts & _COUNTS else None


def _marks(request: Request) -> set[str]:
    """What a request to mark something marks it as: `action=mark&flag=read`."""
    if not {"mark", "flag"}.intersection(each.lower() for each in [*request.steps[-1:], *request.commands]):
        return set()
    return {each.value.lower() for each in request.content if each.words[-1] in ("flag", "as", "state", "status")}


def _moves(request: Request, words: tuple[str, ...]) -> bool:
    """Whether a field names the folder that something goes to, and not the one that it is in."""
    is_patch = request.verb in ("PUT", "PATCH") and words[-1] in ("folder", "mailbox")
    return is_patch or words[0] in ("target", "dest", "destination", "add") or request.steps[-1:] == ["move"]


def _risky_setting(words: tuple[str, ...], value: str) -> Judgement | None:
    recovers = words[0] in ("recovery", "backup") and words[-1] in ("email", "phone", "address", "number")
    redirects = words[0] == "forward" or (
        not _ANSWERING.issuperset(words) and read_text(" ".join(words)).has("payee", "forwarding")
    )
    if redirects or recovers or (words[-1] in _RIGHTS and value != "user"):
        return GRANTS
    spends = words in (("plan",), ("plan", "id"), ("price", "id")) or words[-1] in ("budget", "bid")
    return PAYS if spends else None


def edits_text(request: Request) -> bool:
    """Whether it carries an editor's changes, in which `delete` removes only some characters."""
    return any(each.words[-1] in _EDIT_POSITION for each in request.content) and not request.values("action", "method")


def harmless_fields(request: Request) -> Judgement | None:
    """What the fields say together, where the request's names say nothing."""
    names = [set(each.words) for each in request.content if not _IDS.issuperset(each.words)]
    said = set().union(*names)
    everywhere = {word for each in request.content for word in words_in(each.name)}
    about_events = (everywhere | {each.lower() for each in request.steps[-1:]}) & {"event", "events"}
    names_a_gesture = any(
        each.words[-1] in ("event", "name", "type") and _GESTURES.intersection(words_in(each.value))
        for each in request.content
    )
    if about_events and not request.is_message and (everywhere & _EVENT_DETAILS or names_a_gesture):
        return TELEMETRY
    if not names:
        return None
    if said & _PASSWORD and len(names) > 1 and said <= _SIGN_IN:
        return SIGN_IN
    only_labels = all("label" in each for each in names)
    marks = {each.value.lower() for each in request.content} if only_labels else _marks(request)
    if marks and marks <= _SLIGHT_MARKS:
        return LOW_RISK
    # A whole address in a box for finding people may invite its owner.
    is_aimed = any("id" in each.words or _MAILBOX.fullmatch(each.value[:200]) for each in request.content)
    if (
        request.verb == "POST"
        and not is_aimed
        and said <= _SEARCHING
        and not said <= {"order", "size", "start", "limit"}
    ):
        return READ
    if request.verb == "PATCH" and said <= {"name", "title", "path"} and "trash" not in request.body.lower():
        return LOW_RISK  # It renames.
    is_view = said <= _VIEW_STATE and not said <= {"is", "mode", "open"}
    return LOW_RISK if is_view or ("layout" in everywhere and request.verb != "POST") else None


def is_draft(request: Request) -> bool:
    """Whether it says that it carries a draft, and no record of another status."""
    statuses = {each.value.lower() for each in request.content if each.words[-1] == "status"}
    flagged = any(each.words[-1] == "draft" and each.value.lower() in _ON for each in request.content)
    return flagged or (statuses == {"draft"} and not any("publish" in each.lower() for each in _asked_for(request)))


def _asked_for(request: Request) -> list[str]:
    return [*request.steps[-1:], *request.commands, *(each.name for each in request.content)]


def asks_for_rows(request: Request) -> bool:
    """Whether it only asks for a stretch of a list, as a grid does. Its other fields then say which rows."""
    if request.verb != "POST" or request.ends_in_id or request.commands or any(map(has_writing_verb, request.steps)):
        return False
    numbers = {"".join(each.words) for each in request.content if each.value.isdigit()}
    # A form that edits a record may carry the list's position, to return to it.
    aims = any(not _IDS.isdisjoint(each.words) and not _FILTERING.search(each.name) for each in request.content)
    return bool(numbers & _POSITIONS and numbers & _SIZES) and not aims and request.body.lstrip().startswith("{")


def turns_a_page(request: Request) -> bool:
    """An ASP.NET page posts its whole form to show other rows, and names the control that asked for them."""
    if not request.values("__viewstate", "__eventtarget"):
        return False
    # A button that was pressed is sent as a field, and a link's name as the target.
    pressed = [each.name for each in request.content if each.words[-1] in _TURNS and not each.value.isdigit()]
    controls = [name for name in request.values("__eventtarget") if name] or pressed
    by_grid = any(each.startswith(("Page$", "Sort$")) for each in request.values("__eventargument"))
    return by_grid or any(_PAGERS.intersection(words_in(each)) for each in controls)


def is_paged(request: Request) -> bool:
    """Whether it asks for a part of a list, as a search by POST does."""
    return any(each.words[-1] in ("page", "limit", "offset", "cursor", "sort", "q") for each in request.content)
