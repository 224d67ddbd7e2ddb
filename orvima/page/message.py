"""What a message to a tab can declare about itself, and what it needs from the tool call that sent it."""

from typing import ClassVar, NamedTuple, Protocol


class TabMessage:
    """The base of a message that differs from a plain read in one of these ways."""

    sends_input: ClassVar[bool] = False
    # The page must be drawing, as it must to take input or to fill a virtual list.
    needs_frames: ClassVar[bool] = False
    # An open dialog stops the page, and this message needs no answer from the page.
    works_during_dialog: ClassVar[bool] = False


class Write(NamedTuple):
    """A request that may have changed something on a server."""

    # None if no answer came.
    status: int | None
    same_origin: bool


class Showing(NamedTuple):
    """How a reply shows the page."""

    # None for the usual budget.
    max_chars: int | None = None
    # The reply goes to a model that remembers earlier ones, so menus that it has seen can be folded.
    remembered: bool = False


class PausableCall(Protocol):
    """A tool call, as an action sees it."""

    @property
    def writes(self) -> list[Write]:
        """The action lists here the writes that it set off."""

    @property
    def showing(self) -> Showing: ...

    @property
    def origin(self) -> "PausableCall":
        """The call itself, where this object only wraps it."""

    async def pause_point(self) -> None:
        """Wait briefly if the session is paused, and raise `paused` if it stays so."""

    async def before_input(self) -> None:
        """A pause point. Once it has returned, the action may have taken effect."""

    def nothing_landed(self) -> None:
        """The last input was stopped before the page saw it."""
