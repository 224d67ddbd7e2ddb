"""Putting one of the quick reactions on a message."""

import re

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.page.actions.keyboard import Press
from orvima.page.actions.pointer import Hover
from orvima.page.keys import parse_chord
from orvima.tools.whatsapp.client import Client, unrecognised
from orvima.tools.whatsapp.history import go_back
from orvima.tools.whatsapp.sidebar import open_chat

QUICK = ("👍", "❤️", "😂", "😮", "😢", "🙏")


def bare(emoji: str) -> str:
    """Without its skin tone, which the account chooses."""
    return re.sub("[\ufe0f\U0001f3fb-\U0001f3ff]", "", emoji.strip())


async def react(client: Client, title: str, message_id: str, emoji: str) -> Reply:
    def among(messages: list[Json]) -> bool:
        return any(each["id"] == message_id for each in messages)

    def option(tray: Json) -> Json:
        return next((each for each in tray["options"] if bare(each["emoji"]) == bare(emoji)), {})

    async def check() -> None:
        if not (now := await client.ask("reacting", message_id))["bubble"] or option(now) != option(tray):
            raise OrvimaError("stale_ref", "The chat changed just then, so there was no reaction. Call again.")

    chat = await client.ask("conversation")
    if chat["title"] != title:
        chat = await open_chat(client, title, title)
    if not among(chat["messages"]) and not among(await go_back(client, title, among)):
        raise OrvimaError("not_found", "That message is no longer in its chat.")
    tray = await _open_tray(client, message_id)
    if not option(tray) or option(tray)["chosen"]:  # To press it again would take it back.
        await _close_tray(client, message_id)
        if not option(tray):
            raise unrecognised(f"it does not offer {emoji}")
        return {"verified": True, "chat": title, "note": "That reaction was there already."}
    await client.commit(option(tray)["selector"], check)
    await client.watch(("reacting", message_id), lambda now: not now["options"])
    # The emoji under the message may be someone else's. Only the tray says which is ours.
    await _open_tray(client, message_id)
    verified = bool(await client.watch(("reacting", message_id), lambda now: option(now).get("chosen")))
    await _close_tray(client, message_id)
    return {"verified": verified, "chat": title, "note": "" if verified else "WhatsApp does not show the reaction."}


async def _open_tray(client: Client, message_id: str) -> Json:
    question = ("reacting", message_id)
    await _close_tray(client, message_id)  # One that is open may be another message's.
    if view := await client.watch(question, lambda now: now["bubble"]):
        await Hover(turn=client.harmless, element=await client.element(view["bubble"])).handle(client.page)
        if view := await client.watch(question, lambda now: now["entry"]):
            await client.click(view["entry"])
            if tray := await client.watch(question, lambda now: now["options"], 0.2):
                return dict(tray)
    raise unrecognised("it offers no reactions to that message")


async def _close_tray(client: Client, message_id: str) -> None:
    if options := (await client.ask("reacting", message_id))["options"]:
        element = await client.element(options[0]["selector"])
        escape = Press(turn=client.harmless, element=element, chord=parse_chord("Escape"), focus_first=True)
        await escape.handle(client.page)
        if not await client.watch(("reacting", message_id), lambda now: not now["options"]):
            raise unrecognised("its reactions stay open")
