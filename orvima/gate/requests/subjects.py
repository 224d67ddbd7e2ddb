"""Writes that say nothing known about what they do, and whose subject is too weighty to take on trust. Pure."""

from orvima.gate.requests.fields import FEW, is_paged
from orvima.gate.requests.names import MONEY
from orvima.gate.requests.parsing import Request, word_set, words_in

_GUARDS = word_set("key secret credential acl permission role sharing firewall alarm")
_PEOPLE = word_set("people user member guest participant attendee recipient")
_SPENDING = MONEY | word_set("offer upgrade subscription billing")
_RESIZING = word_set("resize scale rescale upgrade downgrade", plurals=False)
_MEASURES = word_set("w h width height col column row")


def has_weighty_subject(request: Request) -> bool:
    if is_paged(request):
        return False
    subjects = {word for each in request.steps[-2:] for word in words_in(each)}
    about = request.content if len(request.own_fields) <= FEW else []
    if subjects & _SPENDING and any(each.words[-1] == "amount" for each in about):
        return True
    # A write to one record's own address edits it, and its fields say how.
    if request.ends_in_id:
        return False
    return bool(subjects & _GUARDS) or _adds_a_person(request, len(about))


def _adds_a_person(request: Request, fields: int) -> bool:
    """As `POST /groups/2/people` does with an id or an address. A new record of a person has more fields."""
    *_, owner, last = ["", *request.path.rstrip("/").lower().split("/")]
    return last in _PEOPLE and any(map(str.isdigit, owner)) and not owner.startswith("v") and 0 < fields <= 2


def changes_capacity(request: Request) -> bool:
    """A server's size is paid for. That of a window, a column or a picture is given by its measures."""
    if _RESIZING.isdisjoint(each.lower() for each in request.steps[-1:]):
        return False
    return not any(_MEASURES.intersection(each.words) for each in request.content)
