"""How far one call has got."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import attrs
import trio

from orvima.page.reading.targets import Element
from orvima.page.tab import Tab
from orvima.session.clearance import Clearance
from orvima.session.control import Turn
from orvima.session.holds import Hold
from orvima.tools.declaration import Args, Tool

_EXPECTATIONS = {"tab", "reason", "expect_url", "expect_text", "expect_for", "expect_count", "expect_timeout_ms"}
_NAMINGS = {"ref", "selector", "to_ref", "to_selector"}


@attrs.define
class Attempt:
    tool: Tool[Any]
    args: Args
    turn: Turn
    clearance: Clearance
    started: float = attrs.Factory(trio.current_time)
    tab: Tab | None = None
    elements: list[Element] = attrs.Factory(list)
    step: int | None = None
    # It repeats the call that set off this held request, and so sends no input.
    repeats: Hold | None = None

    @property
    def tab_id(self) -> str | None:
        return self.tab.id if self.tab else None

    @cached_property
    def binding_args(self) -> str:
        """An approval is for the element, however the call names it and whatever it then expects."""
        return repr(self.args.model_dump(exclude=_EXPECTATIONS | _NAMINGS))

    @property
    def subject(self) -> Hashable:
        return tuple((each.document, each.local) for each in self.elements)

    @property
    def spelling(self) -> Hashable:
        """The same in a call that is written the same."""
        return self.tool.name, repr(self.args.model_dump(exclude=_EXPECTATIONS))

    @property
    def meaning(self) -> Hashable:
        """The same in a call that comes to the same."""
        return self.tool.name, self.binding_args, self.subject
