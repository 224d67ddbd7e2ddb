"""The message that turns a name, a role and nearby words into one element, by the rules that recipes use."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Literal

import attrs
import trio

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.page.message import Showing
from orvima.page.reading.naming import CONTROL_ROLES, OutlineControl, best_fits, named_like, plain, same_role, says
from orvima.page.reading.outline import FRAME_MARK, call_with_closed_roots, read_with_listeners, whole_page
from orvima.page.reading.targets import Element
from orvima.page.state.frames import Document, DocumentGone, ScriptCall, Unresponsive
from orvima.page.state.page import Page

# What the element is wanted for, which decides what kinds of element can be meant.
Use = Literal["press", "type", "choose", "read"]
_TAKES = {"type": ("textbox", "searchbox", "spinbutton", "combobox", "slider"), "choose": ("combobox", "listbox")}
_LABELLED = (*_TAKES["type"], "listbox", "checkbox", "radio", "switch")
# How long after an action a page may still draw the element: with nothing like it there, and with something.
_GRACE_SECONDS, _SHORT_GRACE_SECONDS = 2.8, 0.8
# A page with no request, timer or socket can still be waiting for its database, or another tab.
_IDLE_GRACE_SECONDS = 0.2
_RECHECK_MS = 200
_MOST_LISTED = 10
_ORNAMENTS = "…«»‹›←→ "
_ALTERNATIVES = re.compile(r" or | ?/ ?")
_COUNT = re.compile(r"\(\d+\)")


@attrs.frozen
class _Wanted:
    role: str
    name: str
    row: tuple[str, ...] = ()
    scope: str = ""
    href: str = ""
    partial: bool = False


@attrs.frozen
class _Candidate:
    document: Document
    found: Json = attrs.field(eq=False)
    control: OutlineControl

    @classmethod
    def of(cls, document: Document, found: Json) -> "_Candidate":
        row, ref = tuple(found["row"]), str(found["ref"])
        return cls(document, found, OutlineControl(found["role"], found["name"], ref, row, False, href=found["href"]))


@attrs.frozen
class Search:
    fits: Sequence[_Candidate]
    # Lines of elements that have those words in their names, but do not fit.
    similar: Sequence[str]
    # There were too many to look at them all.
    more: int


@attrs.frozen
class ByName:
    name: str
    role: str = ""
    near: str = ""
    use: Use = "press"
    asks: ScriptCall = ()
    # How to show the page, should the name not fit.
    showing: Showing = attrs.Factory(Showing)
    # The name of the button that is to be pressed once the form is filled in.
    next_button: str = ""

    @property
    def words(self) -> str:
        name, near = (json.dumps(each, ensure_ascii=False) for each in (self.name, self.near))
        kind = self.role or {"type": "field", "choose": "list"}.get(self.use, "element")
        return kind + f" named {name}" * bool(self.name) + f" near {near}" * bool(self.near)

    async def handle(self, page: Page) -> Element:
        return await page.retry_on_navigation(lambda main: self._resolve(page, main))

    async def _resolve(self, page: Page, main: Document) -> Element:
        idle = False
        while not (found := await self.search(page, main, may_hover=self.use == "press")).fits:
            waited = trio.current_time() - page.acted_at
            left = (_SHORT_GRACE_SECONDS if found.similar else _GRACE_SECONDS) - waited
            if idle or left <= 0:
                raise await self._not_found(page, main, found.similar)
            # An idle page is searched once more, since its last work may have drawn the element.
            if not (idle := waited >= _IDLE_GRACE_SECONDS and await _stays_idle(page, left)):
                await main.call("changed", _RECHECK_MS)
        fits = self._in_current_form(found.fits) if len(found.fits) > 1 else found.fits
        if len(fits) != 1 or found.more:
            count = "many" if found.more else len(found.fits)
            lines = [_listed(each.document, each.found) for each in found.fits[:_MOST_LISTED]]
            raise OrvimaError(
                "ambiguous",
                f"There is more than one {self.words} ({count}). Use a ref, or add role or near.",
                matches="\n".join(dict.fromkeys(lines)),
                more=f"Only the first {_MOST_LISTED} are listed." * (len(found.fits) > _MOST_LISTED),
            )
        return await Element.read(fits[0].document, fits[0].found["ref"], self.asks)

    def _in_current_form(self, fits: Sequence[_Candidate]) -> Sequence[_Candidate]:
        """Those in the form that the next button submits or, failing that, in the one that is being filled in."""
        wanted = plain(self.next_button)
        submitted = [each for each in fits if wanted and wanted in map(plain, each.found["form"]["buttons"])]
        if len(submitted) == 1:
            return submitted
        kept = [each for each in submitted or fits if each.found["form"]["levels"]]
        if any(each.found["inRow"] for each in fits):
            # That one row was edited does not say which is meant now, unless this is the button that sends the edit.
            kept = [each for each in kept if each.found["form"]["sendsOwnRow"]]
        else:
            nearest = min((each.found["form"]["levels"] for each in kept), default=0)
            kept = [each for each in kept if each.found["form"]["levels"] == nearest]
        # A name that comes a second time is likelier to mean the other field.
        return [] if any(each.found["form"]["edited"] for each in kept) else kept

    async def _not_found(self, page: Page, main: Document, similar: Sequence[str]) -> OrvimaError:
        facts: Reply = {"matches": "\n".join(similar[:_MOST_LISTED])}
        if not similar or page.menus.told_of is not main:
            facts |= await whole_page(page, main, self.showing)
        return OrvimaError("not_found", f"There is no {self.words}. Choose from what the page shows.", **facts)

    async def search(self, page: Page, main: Document, may_hover: bool = False) -> Search:
        candidates: list[_Candidate] = []
        similar: list[str] = []
        more = 0
        question = ("findByName", self.name, self.role, self.near, self.use == "read", may_hover)
        for document in await page.frames.visible(main):
            if document.frame.is_pdf:
                continue
            try:
                known = await read_with_listeners(document, question)
                [found] = await call_with_closed_roots(document, question, known=known)
            except (DocumentGone, Unresponsive):
                if document is main:
                    raise
                continue
            candidates += [_Candidate.of(document, each) for each in found["candidates"]]
            similar += [_listed(document, each) for each in found["similar"]]
            more += found["more"]
        if fits := self._choose(candidates):
            return Search(fits, (), more)
        unfit = [_listed(each.document, each.found) for each in candidates[:_MOST_LISTED]] if self.name else []
        return Search((), list(dict.fromkeys([*unfit, *similar])), more)

    def _choose(self, candidates: Sequence[_Candidate]) -> Sequence[_Candidate]:
        for is_meant in self._readings():
            if fits := self._in_place([each for each in candidates if is_meant(each)]):
                # A menu's item may only wrap a button of the same name.
                wrappers = {(each.document, each.found["inside"]) for each in fits}
                fits = [each for each in fits if (each.document, each.found["ref"]) not in wrappers]
                fits = [each for each in fits if each.control.role == self.role] or fits
                # An icon may borrow the name of the link beside it.
                lines = {(each.document, each.found["line"]) for each in fits if each.control.role == "link"}
                fits = [
                    each
                    for each in fits
                    if each.control.role != "clickable" or (each.document, each.found["line"]) not in lines
                ]
                return [each for each in fits if not each.found["behind"]] or fits
        return ()

    def _readings(self) -> list[Callable[[_Candidate], bool]]:
        """The ways in which an element may have the name, the surest first. Only a field's may be incomplete."""
        takes = _TAKES.get(self.use, ())

        def is_control(each: _Candidate) -> bool:
            role = each.control.role
            suits = same_role(role, self.role) if self.role else role in takes or not takes
            return each.found["kind"] == "control" and suits

        def has_name(each: _Candidate, *names: str) -> bool:
            wanted = _Wanted(each.control.role, self.name)
            # A count is no part of a name, but one that was asked for must be there.
            shown = [name for name in names if set(_COUNT.findall(self.name)) <= set(_COUNT.findall(name))]
            return not self.name or bool(named_like(wanted, (attrs.evolve(each.control, name=name) for name in shown)))

        def is_other(each: _Candidate, kind: str) -> bool:
            suits = self.role not in CONTROL_ROLES and self.role in ("", "text", each.control.role)
            return each.found["kind"] == kind and suits and has_name(each, each.control.name)

        readings: list[Callable[[_Candidate], bool]] = [
            lambda each: is_control(each) and has_name(each, each.control.name),
            lambda each: is_control(each) and has_name(each, _unadorned(each.control.name), *each.found["aliases"]),
        ]
        if self.use == "choose" and not self.role:  # A list that the page draws may have any role.
            readings.append(lambda each: each.found["kind"] == "control" and has_name(each, each.control.name))
        if takes or self.role in _LABELLED:
            return [*readings, lambda each: is_control(each) and _is_short_for(self.name, each.control.name)]
        return [*readings, lambda each: is_other(each, "box"), lambda each: is_other(each, "text")]

    def _in_place(self, named: Sequence[_Candidate]) -> Sequence[_Candidate]:
        """Those with the nearby words in their row or, failing that, in a title above them."""

        def best(among: Sequence[_Candidate], row: tuple[str, ...] = ()) -> Sequence[_Candidate]:
            controls = [attrs.evolve(each.control, name="", ref=str(at)) for at, each in enumerate(among)]
            return [among[int(each.ref)] for each in best_fits(_Wanted("", "", row, partial=True), controls)]

        def under_title(partial: bool) -> Sequence[_Candidate]:
            # A title that merely mentions the words, as that of search results does, says nothing of a row under it.
            free = [each for each in named if not (partial and each.found["inRow"])]
            return best([each for each in free if any(says(t, self.near, partial) for t in each.found["titles"])])

        if not self.near:
            return best(named)
        return best(named, (self.near,)) or under_title(partial=False) or under_title(partial=True)


async def _stays_idle(page: Page, seconds: float) -> bool:
    """Whether nothing is under way or due that could draw an element in that time."""
    frames = list(page.frames.by_id.values())
    if page.open_requests() or any(frame.navigating or not frame.document for frame in frames):
        return False
    try:
        return all([await frame.document.call("staysIdle", seconds * 1000) for frame in frames if frame.document])
    except (DocumentGone, Unresponsive):
        return False


def _unadorned(name: str) -> str:
    """Without the arrows, dots and pictures at its ends."""
    pictures = "".join(each for each in name if unicodedata.category(each) in ("So", "Co"))
    return name.removeprefix("+ ").removesuffix("...").strip(_ORNAMENTS + pictures)


def _is_short_for(name: str, label: str) -> bool:
    """As "Email" is for "Email address", "Your email" and "Username or email", and is not for "Confirm email"."""
    start = re.escape(plain(name))
    return any(
        re.match(rf"(?:enter )?(?:your )?{start}(?!\w)", each)
        for each in (plain(label), *_ALTERNATIVES.split(plain(label)))
    )


def _listed(document: Document, found: Json) -> str:
    place = f" in {json.dumps(found['place'], ensure_ascii=False)}".replace("[", "\\[") if found["place"] else ""
    return document.with_refs(FRAME_MARK.sub("", found["line"])) + place
