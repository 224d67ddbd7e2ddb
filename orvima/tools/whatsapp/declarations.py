"""The WhatsApp tools."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field, PrivateAttr, StringConstraints

from orvima.errors import OrvimaError, Reply
from orvima.gate.deed import Deed, Tier, always
from orvima.gate.sites import origin_of
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, tool
from orvima.tools.whatsapp import history, reacting, sending, sidebar
from orvima.tools.whatsapp.client import Client
from orvima.tools.whatsapp.desk import Desk, Known

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^\P{Cc}*$")]
Count = Annotated[int, Field(ge=1, le=200)]


@tool("whatsapp_status", Effect.MOVES, "Open WhatsApp Web in a tab if need be, and say whether it is linked.")
async def status(call: Call, args: Args) -> Reply:
    async def look(client: Client) -> Reply:
        linked = await client.screen() == "ready"
        return {"linked": linked, "tab": client.page.tab_id, "note": "" if linked else sidebar.UNLINKED}

    return await call.dispatcher.helper(Desk).work(call, look)


class ListArgs(Args):
    count: Count = 20
    unread: bool = False


@tool("whatsapp_list_chats", Effect.MOVES, "List WhatsApp chats, newest first, opening none.")
async def list_chats(call: Call, args: ListArgs) -> Reply:
    desk = call.dispatcher.helper(Desk)
    return await desk.work(call, lambda client: sidebar.list_chats(client, args.count, args.unread))


class ReadArgs(Args):
    chat: Name
    count: Count = 20


@tool("whatsapp_read", Effect.MOVES, "Read a chat's latest messages. This opens it, which marks it as read.")
async def read(call: Call, args: ReadArgs) -> Reply:
    desk = call.dispatcher.helper(Desk)

    async def look(client: Client) -> Reply:
        title = (await sidebar.open_chat(client, args.chat))["title"]
        messages = await history.read(client, title, args.count)
        desk.remember(title, messages)
        return {"chat": title} | history.told(messages)

    return await desk.work(call, look)


def _lines(text: str) -> str:
    return "\n".join(text.splitlines())


class SendArgs(Args):
    to: Name
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000), AfterValidator(_lines)
    ]
    # The chat that the gate was told of. The message goes there or nowhere.
    _title: str | None = PrivateAttr(None)

    async def deeds(self, call: Call) -> Sequence[Deed]:
        desk = call.dispatcher.helper(Desk)
        title = self._title = self._title or await desk.work(call, lambda client: sidebar.resolve(client, self.to))
        deed = Deed(
            site=origin_of(desk.url),
            what=f'send a WhatsApp message to "{title}"',
            sends={"to": title, "text": self.text},
            judge=always(Tier.OUTWARD, "This sends a message in your user's name."),
        )
        return [deed]


@tool("whatsapp_send", Effect.ACTS, "Send a message to a chat or contact by name, once the user approves.")
async def send(call: Call, args: SendArgs) -> Reply:
    desk = call.dispatcher.helper(Desk)
    reply, message = await desk.work(call, lambda client: sending.send(client, args.to, args._title, args.text))
    desk.remember(reply["chat"], [message])
    return reply


def _quick(emoji: str) -> str:
    for each in reacting.QUICK:
        if reacting.bare(each) == reacting.bare(emoji):
            return each
    raise ValueError(f"must be one of {' '.join(reacting.QUICK)}")


class ReactArgs(Args):
    message_id: Name
    emoji: Annotated[str, Field(max_length=20), AfterValidator(_quick)]

    def message(self, call: Call) -> Known:
        if known := call.dispatcher.helper(Desk).known.get(self.message_id):
            return known
        raise OrvimaError("not_found", "This session has read no such message. Take its id from whatsapp_read.")

    async def deeds(self, call: Call) -> Sequence[Deed]:
        message = self.message(call)
        deed = Deed(
            site=origin_of(call.dispatcher.helper(Desk).url),
            what=f'react to a WhatsApp message in "{message.chat}"',
            setting=message.words,
            sends={"to": message.chat, "reaction": self.emoji},
            judge=always(Tier.OUTWARD, "This sends a reaction in your user's name."),
        )
        return [deed]


@tool(
    "whatsapp_react",
    Effect.ACTS,
    "React to a message that was read, once the user approves: 👍❤️😂😮😢🙏.",
)
async def react(call: Call, args: ReactArgs) -> Reply:
    desk, chat = call.dispatcher.helper(Desk), args.message(call).chat
    return await desk.work(call, lambda client: reacting.react(client, chat, args.message_id, args.emoji))


TOOLS = (status, list_chats, read, send, react)
