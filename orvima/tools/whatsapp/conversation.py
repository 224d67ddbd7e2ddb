"""The open chat: reading its messages, sending one, and reacting to one."""

import re
from collections.abc import Callable
from contextlib import suppress

import attrs

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.page.actions.action import Action
from orvima.page.actions.keyboard import Press
from orvima.page.actions.pointer import Hover
from orvima.page.actions.text_entry import insert, open_field, press, require_landing
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import parse_chord
from orvima.page.reading.targets import Element
from orvima.redact import shorten
from orvima.tools.whatsapp.client import WhatsAppPage, unrecognised
from orvima.tools.whatsapp.sidebar import open_chat

_MAX_SCREENS = 100
# Older messages are fetched once the top is reached.
_FETCH_SECONDS = 1.5
_LONGEST_TEXT = 4000
_REPLY_CHARS = 20_000
# What WhatsApp turns into lists, quotes and emphasis.
_FORMATTING = re.compile(r"^ *(?:\d+\.|[->]) |[*_~`\s\ufe0f]", re.MULTILINE)
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufe0f]")
# A long message is shown only as far as "Read more".
_COMPARED_CHARS = 300
QUICK_REACTIONS = ("👍", "❤️", "😂", "😮", "😢", "🙏")


async def _require_chat(app: WhatsAppPage, title: str) -> Json:
    chat: Json = await app.ask("conversation")
    if chat["title"] != title:
        raise OrvimaError("stale_ref", "Another chat was opened meanwhile, so this was stopped. Call again.")
    return chat


def _drawn(chat: Json) -> list[str]:
    return [each["id"] for each in chat["messages"] if each["drawn"]]


async def _scroll_to_end(app: WhatsAppPage, title: str) -> Json:
    """The chat, scrolled to its end."""
    if await app.ask("scrollHistory", False):
        await app.poll(("conversation",), _drawn, 0.2, _FETCH_SECONDS)
    return await _require_chat(app, title)


async def _scroll_back(app: WhatsAppPage, title: str, enough: Callable[[list[Json]], object]) -> list[Json]:
    """Scroll back from the newest message until `enough` is true. Returns the messages, oldest first."""
    chat, found = await _scroll_to_end(app, title), list[Json]()
    for _ in range(_MAX_SCREENS):
        shown = [each for each in chat["messages"] if each["drawn"]]
        found = list({each["id"]: each for each in (*shown, *found)}.values())
        if enough(found):
            break
        await app.call.pause_point()
        moved, before = await app.ask("scrollHistory", True), _drawn(chat)
        wait = 0.3 if moved else _FETCH_SECONDS
        changed = await app.poll(("conversation",), lambda now: _drawn(now) != before, seconds=wait)  # noqa: B023
        if not (moved or changed):
            break
        chat = await _require_chat(app, title)
    return found


async def read(app: WhatsAppPage, title: str, count: int) -> list[Json]:
    messages = await _scroll_back(app, title, lambda found: len(found) >= count)
    await app.ask("scrollHistory", False)
    if not any(each["text"] or each["time"] for each in messages):
        raise unrecognised("no message can be read in the chat, which may be empty")
    return messages[-count:]


def messages_reply(messages: list[Json]) -> Reply:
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


@attrs.frozen(kw_only=True)
class _Compose(Action):
    """Types a message line by line, with Shift+Enter between lines, since a bare Enter would send."""

    one_input = False

    box: Element
    text: str

    async def perform(self, tracker: EffectTracker) -> None:
        await open_field(tracker, self.box, self.text, replace=False)
        for number, line in enumerate(self.text.split("\n")):
            if number:
                await tracker.before_input()
                await press(tracker.page, parse_chord("Shift+Enter"))
            if line:
                await insert(tracker.page, line)
        require_landing(tracker, self.box, await tracker.landing(self.box))


def _same_draft(draft: str, text: str) -> bool:
    def lines(whole: str) -> list[list[str]]:
        return [line.split() for line in _INVISIBLE.sub("", whole).split("\n")]

    return lines(draft) == lines(text)


def _comparable(text: str) -> str:
    return _FORMATTING.sub("", _INVISIBLE.sub("", text))[:_COMPARED_CHARS]


async def send(app: WhatsAppPage, name: str, approved: str | None, text: str) -> tuple[Reply, Json]:
    """Returns the reply, and the message as the chat shows it."""
    title = (await open_chat(app, name, approved))["title"]
    chat = await _scroll_to_end(app, title)
    if not chat["composer"]:
        raise OrvimaError("disabled", "That chat has no box to write in. It may be blocked, or only for admins.")
    if chat["replying"] or (chat["draft"] and not _same_draft(chat["draft"], text)):
        raise OrvimaError("blocked", "Nothing was sent: your user has a draft in that chat. Ask them to clear it.")
    if not chat["draft"]:
        await _Compose(call=app.preparatory, box=await app.element(chat["composer"]), text=text).handle(app.page)
    ready = await app.poll(("conversation",), lambda now: now["send"], 0.2)
    known: set[str] = set()

    async def check() -> None:
        now = await _require_chat(app, title)
        known.update(each["id"] for each in now["messages"])
        if now["replying"] or not _same_draft(now["draft"], text):
            advice = "Nothing was sent: the text changed in the box, as when WhatsApp makes :) an emoji. It became:"
            raise OrvimaError("value_mismatch", advice, messages=shorten(now["draft"], 2000))

    try:
        await check()
        if not ready:
            raise unrecognised("it has no Send button, so nothing was sent")
    except OrvimaError:
        with suppress(OrvimaError):  # Clear the box, or our text would be taken for the user's own draft.
            await app.fill((await _require_chat(app, title))["composer"], "")
        raise
    await app.commit(ready["send"], check)
    return await _confirmed(app, title, text, known)


async def _confirmed(app: WhatsAppPage, title: str, text: str, known: set[str]) -> tuple[Reply, Json]:
    def ours(chat: Json) -> Json | None:
        messages = chat["messages"] if chat["title"] == title else []
        # Older messages that load meanwhile are also not in `known`, but they come before the known ones.
        last_known = max((at for at, each in enumerate(messages) if each["id"] in known), default=-1)
        new = messages[last_known + 1 :]
        return next((each for each in new if each["ours"] and _comparable(each["text"]) == _comparable(text)), None)

    def settled(chat: Json) -> object:
        return (message := ours(chat)) and (message["sent"] or message["failed"])

    message = ours(await app.poll(("conversation",), settled) or await app.ask("conversation"))
    if not message:
        raise OrvimaError(
            "outcome_unknown", "Send was clicked, but the text did not appear in the chat. Read it before you repeat."
        )
    note = "It is in the chat, but has not been sent yet. WhatsApp keeps trying, so do not send it again."
    if message["failed"]:
        note = "It is in the chat, marked as failed. Tell your user."
    verified = message["sent"] and not message["failed"]
    return {"verified": verified, "chat": title, "message_id": message["id"], "note": "" if verified else note}, message


def base_emoji(emoji: str) -> str:
    """The emoji without its skin tone, which the account chooses."""
    return re.sub("[\ufe0f\U0001f3fb-\U0001f3ff]", "", emoji.strip())


async def react(app: WhatsAppPage, title: str, message_id: str, emoji: str) -> Reply:
    def among(messages: list[Json]) -> bool:
        return any(each["id"] == message_id for each in messages)

    def option(tray: Json) -> Json:
        return next((each for each in tray["options"] if base_emoji(each["emoji"]) == base_emoji(emoji)), {})

    async def check() -> None:
        if not (now := await app.ask("reacting", message_id))["bubble"] or option(now) != option(tray):
            raise OrvimaError("stale_ref", "The chat changed just then, so there was no reaction. Call again.")

    chat = await app.ask("conversation")
    if chat["title"] != title:
        chat = await open_chat(app, title, title)
    if not among(chat["messages"]) and not among(await _scroll_back(app, title, among)):
        raise OrvimaError("not_found", "That message is no longer in its chat.")
    tray = await _open_tray(app, message_id)
    if not option(tray) or option(tray)["chosen"]:  # Pressing a chosen reaction would remove it.
        await _close_tray(app, message_id)
        if not option(tray):
            raise unrecognised(f"it does not offer {emoji}")
        return {"verified": True, "chat": title, "note": "That reaction was there already."}
    await app.commit(option(tray)["selector"], check)
    await app.poll(("reacting", message_id), lambda now: not now["options"])
    # The emoji under the message may be someone else's. Only the tray says which is ours.
    await _open_tray(app, message_id)
    verified = bool(await app.poll(("reacting", message_id), lambda now: option(now).get("chosen")))
    await _close_tray(app, message_id)
    return {"verified": verified, "chat": title, "note": "" if verified else "WhatsApp does not show the reaction."}


async def _open_tray(app: WhatsAppPage, message_id: str) -> Json:
    query = ("reacting", message_id)
    await _close_tray(app, message_id)  # An open tray may belong to another message.
    if view := await app.poll(query, lambda now: now["bubble"]):
        await Hover(call=app.preparatory, element=await app.element(view["bubble"])).handle(app.page)
        if view := await app.poll(query, lambda now: now["entry"]):
            await app.click(view["entry"])
            if tray := await app.poll(query, lambda now: now["options"], 0.2):
                return dict(tray)
    raise unrecognised("it offers no reactions to that message")


async def _close_tray(app: WhatsAppPage, message_id: str) -> None:
    if options := (await app.ask("reacting", message_id))["options"]:
        element = await app.element(options[0]["selector"])
        escape = Press(call=app.preparatory, element=element, chord=parse_chord("Escape"), focus_first=True)
        await escape.handle(app.page)
        if not await app.poll(("reacting", message_id), lambda now: not now["options"]):
            raise unrecognised("its reactions stay open")
