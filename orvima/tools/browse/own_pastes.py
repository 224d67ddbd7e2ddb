"""Keeps the agent's keys and clicks from pasting what the user has copied, which the agent could then read."""

from orvima.errors import OrvimaError, Reply
from orvima.page.actions.action import Action
from orvima.page.actions.pasting import EndPasteGuard, GuardPaste
from orvima.tools.call import Call

_REFUSED = (
    "Nothing was pasted, because the clipboard holds no text that this session copied. Use browse_clipboard with text."
)


async def without_users_clipboard(call: Call, action: Action) -> Reply:
    """Send input that may paste."""
    await call.ask(GuardPaste())
    reply = await call.ask(action)
    if not await call.ask(EndPasteGuard()):
        return reply
    if reply.get("changes"):  # The page may have a clipboard of its own.
        return reply | {"note": _REFUSED}
    raise OrvimaError("blocked", _REFUSED)
