"""The open chat's messages."""

from collections.abc import Callable

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.redact import shorten
from orvima.tools.whatsapp.client import WhatsAppPage, unrecognised

_MOST_SCREENS = 100
# Older messages are fetched once the top is reached.
_FETCH_SECONDS = 1.5
_LONGEST_TEXT = 4000
_REPLY_CHARS = 20_000


async def in_chat(app: WhatsAppPage, title: str) -> Json:
    chat: Json = await app.ask("conversation")
    if chat["title"] != title:
        raise OrvimaError("stale_ref", "Another chat was opened meanwhile, so this was stopped. Call again.")
    return chat


def _drawn(chat: Json) -> list[str]:
    return [each["id"] for each in chat["messages"] if each["drawn"]]


async def latest(app: WhatsAppPage, title: str) -> Json:
    """The chat, scrolled to its end."""
    if await app.ask("scrollHistory", False):
        await app.watch(("conversation",), _drawn, 0.2, _FETCH_SECONDS)
    return await in_chat(app, title)


async def go_back(app: WhatsAppPage, title: str, enough: Callable[[list[Json]], object]) -> list[Json]:
    """Messages from the newest back until there are enough, oldest first."""
    chat, found = await latest(app, title), list[Json]()
    for _ in range(_MOST_SCREENS):
        shown = [each for each in chat["messages"] if each["drawn"]]
        found = list({each["id"]: each for each in (*shown, *found)}.values())
        if enough(found):
            break
        await app.call.pause_point()
        moved, before = await app.ask("scrollHistory", True), _drawn(chat)
        wait = 0.3 if moved else _FETCH_SECONDS
        changed = await app.watch(("conversation",), lambda now: _drawn(now) != before, seconds=wait)  # noqa: B023
        if not (moved or changed):
            break
        chat = await in_chat(app, title)
    return found


async def read(app: WhatsAppPage, title: str, count: int) -> list[Json]:
    messages = await go_back(app, title, lambda found: len(found) >= count)
    await app.ask("scrollHistory", False)
    if not any(each["text"] or each["time"] for each in messages):
        raise unrecognised("no message can be read in the chat, which may be empty")
    return messages[-count:]


def told(messages: list[Json]) -> Reply:
    kept: list[Reply] = []
    size = 0
    for message in reversed(messages):
        facts = {
            "id": message["id"],
            "from": "" if message["notice"] else shorten(message["sender"], 100),
            "mine": message["ours"],
            "notice": message["notice"],
            "time": shorten(message["time"], 40),
            "quoting": shorten(message["quote"], 200),
            "text": shorten(message["text"], _LONGEST_TEXT),
            "media": not message["text"],
            "reactions": "".join(message["reactions"])[:40],
        }
        kept.append({key: value for key, value in facts.items() if value})
        if (size := size + len(str(kept[-1]))) > _REPLY_CHARS:
            break
    left_out = len(messages) - len(kept)
    return {"note": f"{left_out} older messages did not fit." if left_out else "", "messages": kept[::-1]}
