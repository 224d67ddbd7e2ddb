"""Putting one of the quick reactions on a message."""

import re

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.page.actions.keyboard import Press
from orvima.page.actions.pointer import Hover
from orvima.page.keys import parse_chord
from orvima.tools.whatsapp.client import WhatsAppPage, unrecognised
from orvima.tools.whatsapp.history import go_back
from orvima.tools.whatsapp.sidebar import open_chat

QUICK = ("👍", "❤️", "😂", "😮", "😢", "🙏")


def bare(emoji: str) -> str:
    """Without its skin tone, which the account chooses."""
    return re.sub("[\ufe0f\U0001f3fb-\U0001f3ff]", "", emoji.strip())


async def react(app: WhatsAppPage, title: str, message_id: str, emoji: str) -> Reply:
    def among(messages: list[Json]) -> bool:
        return any(each["id"] == message_id for each in messages)

    def option(tray: Json) -> Json:
        return next((each for each in tray["options"] if bare(each["emoji"]) == bare(emoji)), {})

    async def check() -> None:
        if not (now := await app.ask("reacting", message_id))["bubble"] or option(now) != option(tray):
            raise OrvimaError("stale_ref", "The chat changed just then, so there was no reaction. Call again.")

    chat = await app.ask("conversation")
    if chat["title"] != title:
        chat = await open_chat(app, title, title)
    if not among(chat["messages"]) and not among(await go_back(app, title, among)):
        raise OrvimaError("not_found", "That message is no longer in its chat.")
    tray = await _open_tray(app, message_id)
    if not option(tray) or option(tray)["chosen"]:  # To press it again would take it back.
        await _close_tray(app, message_id)
        if not option(tray):
            raise unrecognised(f"it does not offer {emoji}")
        return {"verified": True, "chat": title, "note": "That reaction was there already."}
    await app.commit(option(tray)["selector"], check)
    await app.watch(("reacting", message_id), lambda now: not now["options"])
    # The emoji under the message may be someone else's. Only the tray says which is ours.
    await _open_tray(app, message_id)
    verified = bool(await app.watch(("reacting", message_id), lambda now: option(now).get("chosen")))
    await _close_tray(app, message_id)
    return {"verified": verified, "chat": title, "note": "" if verified else "WhatsApp does not show the reaction."}


async def _open_tray(app: WhatsAppPage, message_id: str) -> Json:
    question = ("reacting", message_id)
    await _close_tray(app, message_id)  # One that is open may be another message's.
    if view := await app.watch(question, lambda now: now["bubble"]):
        await Hover(call=app.harmless, element=await app.element(view["bubble"])).handle(app.page)
        if view := await app.watch(question, lambda now: now["entry"]):
            await app.click(view["entry"])
            if tray := await app.watch(question, lambda now: now["options"], 0.2):
                return dict(tray)
    raise unrecognised("it offers no reactions to that message")


async def _close_tray(app: WhatsAppPage, message_id: str) -> None:
    if options := (await app.ask("reacting", message_id))["options"]:
        element = await app.element(options[0]["selector"])
        escape = Press(call=app.harmless, element=element, chord=parse_chord("Escape"), focus_first=True)
        await escape.handle(app.page)
        if not await app.watch(("reacting", message_id), lambda now: not now["options"]):
            raise unrecognised("its reactions stay open")
