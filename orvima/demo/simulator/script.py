"""Answers the driver's calls to `page/script/main.js`."""

from typing import Any

import trio

from orvima.demo.simulator import acting, element_context, reading
from orvima.demo.simulator.page import SimulatedPage
from orvima.errors import OrvimaError

_CALLS = reading.CALLS | acting.CALLS | element_context.CALLS
_ELEMENT_CALLS = acting.ELEMENT_CALLS | element_context.ELEMENT_CALLS


def not_simulated() -> OrvimaError:
    return OrvimaError(
        "unavailable",
        "Demo mode has no browser, so it cannot draw, scroll, drag, run scripts or attach files. "
        "Use browse_snapshot and refs, or leave out --mode demo.",
    )


async def call_all(page: SimulatedPage, calls: list[list[Any]]) -> object:
    try:
        return [await _call(page, *call) for call in calls]
    except OrvimaError as error:
        return {"refused": error.code, "message": str(error)}


async def _call(page: SimulatedPage, name: str, *args: Any) -> object:
    if name in _ELEMENT_CALLS:
        return _ELEMENT_CALLS[name](page, page.element(args[0]), *args[1:])
    if name in _CALLS:
        return _CALLS[name](page, *args)
    if name not in ("changed", "stirred"):
        raise not_simulated()
    # Both wait for the page to change by itself, which it never does.
    await trio.sleep(args[0] / 1000)
    return False
