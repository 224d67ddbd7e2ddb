"""The WhatsApp tools."""

from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field, PrivateAttr, StringConstraints

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, always
from orvima.redact import shorten
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, tool
from orvima.tools.whatsapp import conversation, sidebar
from orvima.tools.whatsapp.client import WhatsApp, WhatsAppPage
from orvima.urls import origin_of

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^\P{Cc}*$")]
Count = Annotated[int, Field(ge=1, le=200)]
_MAX_REMEMBERED = 5000


class _SeenMessage(NamedTuple):
    chat: str
    summary: str


class _SeenMessages:
    """The messages that this session has read or sent, so that a reaction can find a message's chat from its id."""

    def __init__(self) -> None:
        self.by_id: dict[str, _SeenMessage] = {}

    def add(self, chat: str, messages: Iterable[Json]) -> None:
        for each in messages:
            self.by_id[each["id"]] = _SeenMessage(chat, shorten(f"{each['sender']}: {each['text'] or '(media)'}", 300))
        self.by_id = dict(list(self.by_id.items())[-_MAX_REMEMBERED:])


@tool("whatsapp_status", Effect.MOVES, "Open WhatsApp Web in a tab if need be, and say whether it is linked.")
async def status(call: Call, args: Args) -> Reply:
    async def look(app: WhatsAppPage) -> Reply:
        linked = await app.screen() == "ready"
        return {"linked": linked, "tab": app.page.tab_id, "note": "" if linked else sidebar.UNLINKED}

    return await call.dispatcher.helper(WhatsApp).run(call, look)


class ListArgs(Args):
    count: Count = 20
    unread: bool = False


@tool("whatsapp_list_chats", Effect.MOVES, "List WhatsApp chats, newest first, opening none.")
async def list_chats(call: Call, args: ListArgs) -> Reply:
    whatsapp = call.dispatcher.helper(WhatsApp)
    return await whatsapp.run(call, lambda app: sidebar.list_chats(app, args.count, args.unread))


class ReadChatArgs(Args):
    chat: Name
    count: Count = 20


@tool("whatsapp_read", Effect.MOVES, "Read a chat's latest messages. This opens it, which marks it as read.")
async def read(call: Call, args: ReadChatArgs) -> Reply:
    async def look(app: WhatsAppPage) -> Reply:
        title = (await sidebar.open_chat(app, args.chat))["title"]
        messages = await conversation.read(app, title, args.count)
        call.dispatcher.kept(_SeenMessages).add(title, messages)
        return {"chat": title} | conversation.messages_reply(messages)

    return await call.dispatcher.helper(WhatsApp).run(call, look)


def _lines(text: str) -> str:
    return "\n".join(text.splitlines())


class SendChatArgs(Args):
    to: Name
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000), AfterValidator(_lines)
    ]
    # The chat title that the gate was shown. The message goes to that chat or is not sent.
    _title: str | None = PrivateAttr(None)

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        whatsapp = call.dispatcher.helper(WhatsApp)
        title = self._title = self._title or await whatsapp.run(call, lambda app: sidebar.resolve(app, self.to))
        action = ProposedAction(
            site=origin_of(whatsapp.url),
            what=f'send a WhatsApp message to "{title}"',
            sends={"to": title, "text": self.text},
            judge=always(Tier.OUTWARD, "This sends a message in your user's name."),
        )
        return [action]


@tool("whatsapp_send", Effect.ACTS, "Send a message to a chat or contact by name, once the user approves.")
async def send(call: Call, args: SendChatArgs) -> Reply:
    whatsapp = call.dispatcher.helper(WhatsApp)
    reply, message = await whatsapp.run(call, lambda app: conversation.send(app, args.to, args._title, args.text))
    call.dispatcher.kept(_SeenMessages).add(reply["chat"], [message])
    return reply


def _quick_reaction(emoji: str) -> str:
    for each in conversation.QUICK_REACTIONS:
        if conversation.base_emoji(each) == conversation.base_emoji(emoji):
            return each
    raise ValueError(f"must be one of {' '.join(conversation.QUICK_REACTIONS)}")


class ReactArgs(Args):
    message_id: Name
    emoji: Annotated[str, Field(max_length=20), AfterValidator(_quick_reaction)]

    def message(self, call: Call) -> _SeenMessage:
        if known := call.dispatcher.kept(_SeenMessages).by_id.get(self.message_id):
            return known
        raise OrvimaError("not_found", "This session has read no such message. Take its id from whatsapp_read.")

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        message = self.message(call)
        action = ProposedAction(
            site=origin_of(call.dispatcher.helper(WhatsApp).url),
            what=f'react to a WhatsApp message in "{message.chat}"',
            nearby_text=message.summary,
            sends={"to": message.chat, "reaction": self.emoji},
            judge=always(Tier.OUTWARD, "This sends a reaction in your user's name."),
        )
        return [action]


@tool("whatsapp_react", Effect.ACTS, "React to a message that was read, once the user approves: 👍❤️😂😮😢🙏.")
async def react(call: Call, args: ReactArgs) -> Reply:
    whatsapp, chat = call.dispatcher.helper(WhatsApp), args.message(call).chat
    return await whatsapp.run(call, lambda app: conversation.react(app, chat, args.message_id, args.emoji))


TOOLS = (status, list_chats, read, send, react)
