"""What a handler is given: the call's tab and elements, and the session it runs in."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from orvima.actors import Actor, Message
from orvima.errors import Reply
from orvima.gate.action import ProposedAction
from orvima.gate.url_policy import UrlPolicy
from orvima.journal import Step
from orvima.page.message import PausableCall
from orvima.page.reading.targets import Element
from orvima.page.state.page import Page, SessionServices
from orvima.page.tab import Tab
from orvima.settings import Settings

R = TypeVar("R")
A = TypeVar("A", bound=Actor[Any])
Progress = Callable[[str], Awaitable[None]]
Steering = Literal["status", "pause", "resume", "cancel"]


async def no_progress(message: str) -> None:
    pass


class InBatch(NamedTuple):
    """What a batch knows about one of its steps."""

    # The name of the button that it presses once the form is filled in.
    next_button: str = ""
    # An earlier step brought up the element, so the caller has not seen it.
    unseen: bool = False


class SessionTabs(Protocol):
    services: SessionServices

    async def pick_tab(self, settings: Settings, tab_id: str | None) -> Tab: ...

    async def open_tab(self, settings: Settings, *, current: bool) -> Tab: ...

    def open_tabs(self) -> tuple[list[Tab], Tab | None]: ...

    async def list_tabs(self) -> list[Reply]: ...

    async def switch_tab(self, which: str | int) -> Tab: ...

    async def close_tab(self, which: str | int | None, *, spare_unsaved_work: bool = False) -> Reply: ...


class Dispatch(Protocol):
    """The dispatcher, as a tool that is made of other calls sees it."""

    @property
    def settings(self) -> Settings: ...

    @property
    def tabs(self) -> SessionTabs: ...

    @property
    def url_policy(self) -> UrlPolicy: ...

    @property
    def tools(self) -> Collection[str]: ...

    @property
    def inputs_sent(self) -> int:
        """How many of the session's calls have sent input."""

    async def call(self, name: str, args: object = None) -> Reply: ...

    def for_step(self, in_batch: InBatch) -> "Dispatch": ...

    def browsing(self) -> "Dispatch": ...

    async def identify(self, ref: str) -> Reply: ...

    async def dry_run(self, name: str, args: object) -> list[ProposedAction]: ...

    def helper(self, kind: Callable[[Settings], A]) -> A:
        """The session's one actor of this kind, started at first use. A toolset keeps its workers there."""

    def kept(self, kind: type[R]) -> R:
        """The session's one plain object of this class, for what a toolset remembers between calls."""

    async def ask_for_help(self, tool: str, action: ProposedAction, tab: str | None) -> None:
        """Ask the human to do something, and return once they say that they have."""

    def mask(self, text: str) -> str:
        """Text that comes from no site, without the secrets that the model must not see."""

    def check(self, name: str, args: object) -> None: ...

    def steer(self, action: Steering) -> Reply: ...

    async def history(self, tool: str | None, most: int) -> list[Step]: ...


class Call(PausableCall, Protocol):
    """One tool call, as its handler sees it."""

    tab: Tab | None
    elements: Sequence[Element]
    progress: Progress
    # Facts for the reply, should the call be cancelled.
    so_far: Reply
    # Runs when the call has ended, and none of its requests is held any more.
    cleanup: Callable[[], Awaitable[object]] | None

    @property
    def dispatcher(self) -> Dispatch: ...

    @property
    def in_batch(self) -> InBatch: ...

    @property
    def element(self) -> Element | None: ...

    @property
    def approved(self) -> bool:
        """The human approved this call, or the gate is off."""

    async def ask(self, message: Message[Page, R]) -> R:
        """Send a message to the call's tab."""
