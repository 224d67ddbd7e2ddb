"""The mail tools."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, always
from orvima.settings import Settings
from orvima.tools.call import Call
from orvima.tools.child import Remote
from orvima.tools.declaration import Args, Effect, tool
from orvima.tools.extras import MAIL
from orvima.tools.keyrings import from_keyring
from orvima.tools.mail import account
from orvima.tools.mail.outgoing import OutgoingMail, addresses, one_line
from orvima.tools.worker import Worker

if TYPE_CHECKING:
    from orvima.tools.mail import imap, smtp
else:
    imap, smtp = Remote("orvima.tools.mail.imap"), Remote("orvima.tools.mail.smtp")

MAX_RECIPIENTS = 100
_SECONDS = 120
Line = Annotated[str, Field(max_length=1000), AfterValidator(one_line)]
Recipients = Annotated[str, Field(max_length=10_000)] | Annotated[list[Line], Field(max_length=MAX_RECIPIENTS)]
Uid = Annotated[int, Field(ge=1, lt=2**32)]


class ImapWorker(Worker):
    extra = MAIL


class SmtpWorker(Worker):
    """A separate worker, so that mail that has passed the pause point does not queue behind a read."""

    extra = MAIL


async def _login(settings: Settings, service: account.Service) -> tuple[account.Server, str]:
    MAIL.require(settings)
    server = account.server(settings, service)
    return server, await from_keyring(partial(account.password, settings, server))


class SendMailArgs(Args):
    to: Recipients
    subject: Line
    body: Annotated[str, Field(max_length=100_000)]
    cc: Recipients = ""
    in_reply_to: Annotated[str, Field(pattern=r"^<[!-;=?-~]{1,500}>$")] | None = None

    @model_validator(mode="after")
    def _has_recipients(self) -> Self:
        to = addresses(self.to)
        if not to or len(to) + len(addresses(self.cc)) > MAX_RECIPIENTS:
            raise ValueError(f"give 1 to {MAX_RECIPIENTS} recipients")
        return self

    def mail(self, settings: Settings) -> OutgoingMail:
        to, cc = addresses(self.to), addresses(self.cc)
        return OutgoingMail(account.sender(settings), to, cc, self.subject, self.body, self.in_reply_to)

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        # Check the account first, so that the user is not asked to approve mail that cannot be sent.
        server, _ = await _login(call.dispatcher.settings, "SMTP")
        mail = self.mail(call.dispatcher.settings)
        sends = {
            "to": ", ".join(map(str, mail.to)),
            "cc": ", ".join(map(str, mail.cc)),
            "subject": mail.subject,
            "body": mail.body,
        }
        action = ProposedAction(
            site=server.host,
            what=f"send mail to {', '.join(mail.recipients)}",
            nearby_text=f"from {mail.sender}",
            sends={name: text for name, text in sends.items() if text},
            judge=always(Tier.OUTWARD, "This sends mail in your user's name."),
        )
        return [action]


@tool(
    "mail_send",
    Effect.ACTS,
    "Send plain-text mail from the user's account, once they approve. in_reply_to takes a message_id.",
)
async def send(call: Call, args: SendMailArgs) -> Reply:
    server, password = await _login(call.dispatcher.settings, "SMTP")
    mail = args.mail(call.dispatcher.settings)
    await call.before_input()
    outcome = await call.dispatcher.helper(SmtpWorker).run(partial(smtp.send, server, password, mail), _SECONDS)
    if not outcome["ok"]:
        if outcome["code"] != "outcome_unknown":
            call.nothing_landed()
        raise OrvimaError(outcome["code"], outcome["error"])
    return outcome | {"verified": True, "to": ", ".join(mail.recipients), "note": f"{server.host} accepted it."}


class ReadMailArgs(Args):
    count: Annotated[int, Field(ge=1, le=50)] = 10
    folder: Line = "INBOX"
    unread: bool = False
    query: Line = ""
    before: Uid | None = None
    id: Uid | None = None
    cursor: Annotated[int, Field(ge=0)] = 0


@tool(
    "mail_read",
    Effect.READS,
    "Read the newest mail, or mail that contains query, marking none as seen. id reads one message in full.",
)
async def read(call: Call, args: ReadMailArgs) -> Reply:
    server, password = await _login(call.dispatcher.settings, "IMAP")
    folder = args.folder or "INBOX"
    job = (
        partial(imap.read_message, server, password, folder, args.id, args.cursor)
        if args.id
        else partial(imap.list_messages, server, password, folder, args.count, args.unread, args.query, args.before)
    )
    return await call.dispatcher.helper(ImapWorker).run(job, _SECONDS, "Ask for fewer messages.")


TOOLS = (send, read)
