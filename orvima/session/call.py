"""One tool call, from its validation to its reply."""

from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self, TypeVar

import attrs
import trio

from orvima.actors import Message
from orvima.errors import Reply
from orvima.gate.ledger import SiteInput
from orvima.page.message import Showing, Write
from orvima.page.reading.by_name import ByName
from orvima.page.reading.targets import Element
from orvima.page.state.page import Page
from orvima.session.approval import ApprovalFlow
from orvima.session.control import Activity, Control, paused_error
from orvima.tools.call import Dispatch, InBatch, Progress
from orvima.tools.declaration import Args, Tool

R = TypeVar("R")
_NOT_BINDING = {
    "tab",
    "reason",
    "max_chars",
    *(f"expect_{each}" for each in ("url", "text", "for", "count", "timeout_ms")),
}
_ELEMENT_NAMES = {"ref", "name", "role", "near", "selector", "to_ref", "to_name", "to_near", "to_selector"}


@attrs.define(eq=False, kw_only=True)
class RunningCall(Activity):
    """A handler sees this as a `Call`, and an action in a page as a `PausableCall`."""

    dispatcher: Dispatch
    control: Control
    tool: Tool[Any]
    args: Args
    progress: Progress
    approval: ApprovalFlow
    showing: Showing
    in_batch: InBatch
    started: float = attrs.Factory(trio.current_time)
    # Its id in the journal.
    step: int | None = None
    # The earlier call that this one repeats, if the earlier call's requests were held.
    repeats: "RunningCall | None" = None
    # The approval flow of its last held request, which the journal records in place of the call's own.
    request_approval: ApprovalFlow | None = None
    # It only confirms a deletion that the human approved at the call before it.
    confirms: bool = False
    so_far: Reply = attrs.Factory(dict)
    cleanup: Callable[[], Awaitable[object]] | None = None
    writes: list[Write] = attrs.Factory(list)
    _touches_at_resolve: int | None = None
    _tab_lock: trio.Lock | None = None

    @property
    def origin(self) -> Self:
        return self

    @property
    def element(self) -> Element | None:
        return self.elements[0] if self.elements else None

    @property
    def gated(self) -> bool:
        return self.dispatcher.settings.sentinel

    @property
    def approved(self) -> bool:
        return self.approval.granted or not self.gated

    @property
    def description(self) -> str:
        """For the human, who knows neither tools' names nor refs."""
        verb = self.tool.name.removeprefix("browse_").replace("_", " ")
        return " ".join([verb, *(each.label.removesuffix(f" [{each.ref}]") for each in self.elements)])

    @cached_property
    def binding_args(self) -> str:
        """The arguments that an approval is bound to: not how the element is named, nor what the call expects."""
        return repr(self.args.model_dump(exclude=_NOT_BINDING | (_ELEMENT_NAMES if self.args.targets() else set())))

    @property
    def element_ids(self) -> Hashable:
        return tuple((each.document, each.local) for each in self.elements)

    @property
    def written_key(self) -> Hashable:
        """Key for detecting a retry before its elements are resolved: same tool and arguments."""
        return self.tool.name, repr(self.args.model_dump(exclude=_NOT_BINDING))

    @property
    def resolved_key(self) -> Hashable:
        """Key for detecting a retry: same tool, arguments and resolved elements."""
        return self.tool.name, self.binding_args, self.element_ids

    async def ask(self, message: Message[Page, R]) -> R:
        assert self.tab, "Only a tool with PageArgs has a tab."
        return await self.tab.ask(message)

    async def find_elements(self) -> list[Element]:
        targets = (
            attrs.evolve(each, showing=self.showing, next_button=self.in_batch.next_button)
            if isinstance(each, ByName)
            else each
            for each in self.args.targets()
        )
        return [await self.ask(target) for target in targets]

    async def lock_tab(self) -> None:
        """Keep other calls from acting on the tab between this call's verdict and its input."""
        assert self.tab
        await self.tab.input_lock.acquire()
        self._tab_lock = self.tab.input_lock

    def unlock_tab(self) -> None:
        if self._tab_lock:
            self._tab_lock.release()
            self._tab_lock = None

    def resolved(self, elements: Sequence[Element]) -> None:
        """From here on the call is refused if a person uses the page, since its elements may have changed."""
        self.elements, self._touches_at_resolve = elements, self.control.touches
        self.control.note_target(self)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Within this block the call waits for the human, so a pause is complete and they can take over."""
        self.is_waiting = True
        if self.control.paused:
            self.control.changed.notify()
        try:
            yield
        finally:
            self.is_waiting = False

    async def pause_point(self) -> None:
        with self.waiting():
            await self.control.pause_point(partly_done=self.inputs > 0)
        if self._touches_at_resolve not in (None, self.control.touches):
            raise paused_error("Your user took over the page", self.inputs > 0, "Look again.")

    async def before_input(self) -> None:
        await self.pause_point()
        self.inputs += 1
        if self.inputs == 1:
            self.control.note_first_input()
            flow, urls = self.approval, [*self.args.addresses(), *([self.tab.url] if self.tab else [])]
            flow.gate.note_input(SiteInput(flow.session, self.tab_id, urls, approved=flow.approved_tier is not None))

    def nothing_landed(self) -> None:
        self.inputs -= 1
