"""Sending a message, once, and finding it in the chat."""

import re
from contextlib import suppress

import attrs

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.page.actions.action import Action
from orvima.page.actions.keyboard import insert, open_field, press, require_landing
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import parse_chord
from orvima.page.reading.targets import Element
from orvima.redact import shorten
from orvima.tools.whatsapp.client import WhatsAppPage, unrecognised
from orvima.tools.whatsapp.history import in_chat, latest
from orvima.tools.whatsapp.sidebar import open_chat

# What WhatsApp turns into lists, quotes and emphasis.
_FORMATTING = re.compile(r"^ *(?:\d+\.|[->]) |[*_~`\s\ufe0f]", re.MULTILINE)
_UNSEEN = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufe0f]")
# A long message is shown only as far as "Read more".
_COMPARED = 300


@attrs.frozen(kw_only=True)
class _Compose(Action):
    """Line by line, since a bare Enter would send each."""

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
        return [line.split() for line in _UNSEEN.sub("", whole).split("\n")]

    return lines(draft) == lines(text)


def _gist(text: str) -> str:
    return _FORMATTING.sub("", _UNSEEN.sub("", text))[:_COMPARED]


async def send(app: WhatsAppPage, name: str, approved: str | None, text: str) -> tuple[Reply, Json]:
    """Returns the reply, and the message as the chat shows it."""
    title = (await open_chat(app, name, approved))["title"]
    chat = await latest(app, title)
    if not chat["composer"]:
        raise OrvimaError("disabled", "That chat has no box to write in. It may be blocked, or only for admins.")
    if chat["replying"] or (chat["draft"] and not _same_draft(chat["draft"], text)):
        raise OrvimaError("blocked", "Nothing was sent: your user has a draft in that chat. Ask them to clear it.")
    if not chat["draft"]:
        await _Compose(call=app.harmless, box=await app.element(chat["composer"]), text=text).handle(app.page)
    ready = await app.watch(("conversation",), lambda now: now["send"], 0.2)
    known: set[str] = set()

    async def check() -> None:
        now = await in_chat(app, title)
        known.update(each["id"] for each in now["messages"])
        if now["replying"] or not _same_draft(now["draft"], text):
            advice = "Nothing was sent: the text changed in the box, as when WhatsApp makes :) an emoji. It became:"
            raise OrvimaError("value_mismatch", advice, messages=shorten(now["draft"], 2000))

    try:
        await check()
        if not ready:
            raise unrecognised("it has no Send button, so nothing was sent")
    except OrvimaError:
        with suppress(OrvimaError):  # Left there, it would be taken for the user's own draft.
            await app.fill((await in_chat(app, title))["composer"], "")
        raise
    await app.commit(ready["send"], check)
    return await _confirmed(app, title, text, known)


async def _confirmed(app: WhatsAppPage, title: str, text: str, known: set[str]) -> tuple[Reply, Json]:
    def ours(chat: Json) -> Json | None:
        messages = chat["messages"] if chat["title"] == title else []
        # Older messages that load meanwhile are not known either, but stand before those that are.
        last_known = max((at for at, each in enumerate(messages) if each["id"] in known), default=-1)
        new = messages[last_known + 1 :]
        return next((each for each in new if each["ours"] and _gist(each["text"]) == _gist(text)), None)

    def settled(chat: Json) -> object:
        return (message := ours(chat)) and (message["left"] or message["failed"])

    message = ours(await app.watch(("conversation",), settled) or await app.ask("conversation"))
    if not message:
        raise OrvimaError(
            "outcome_unknown", "Send was clicked, but the text did not appear in the chat. Read it before you repeat."
        )
    note = "It is in the chat, but has not left yet. WhatsApp keeps trying, so do not send it again."
    if message["failed"]:
        note = "It is in the chat, marked as failed. Tell your user."
    verified = message["left"] and not message["failed"]
    return {"verified": verified, "chat": title, "message_id": message["id"], "note": "" if verified else note}, message
