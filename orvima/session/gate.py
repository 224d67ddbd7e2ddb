"""The place for a gate: it sees each call after its elements are resolved, and before anything is sent."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import attrs

from orvima.page.tab import Tab
from orvima.page.targets import Element
from orvima.tools.declaration import Args, Tool


@attrs.frozen
class Intent:
    tool: Tool[Any]
    args: Args
    tab: Tab | None
    elements: Sequence[Element]


# Returns to let the call through, and raises `OrvimaError` to refuse it.
Gate = Callable[[Intent], Awaitable[None]]
