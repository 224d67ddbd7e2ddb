"""Sends a message once, to all its recipients or to none."""

import base64
import smtplib
import ssl
from contextlib import suppress

from orvima.errors import OrvimaError, Reply
from orvima.tools.mail.account import Server
from orvima.tools.mail.connection import TIMEOUT, bad_login, connect_tls, explain_errors, no_tls, summary
from orvima.tools.mail.outgoing import OutgoingMail, serialize

# The default is this machine's name, which every recipient would see.
_HELO_NAME = "[127.0.0.1]"


def send(server: Server, password: str, mail: OutgoingMail) -> Reply:
    """Send the mail. A failure is returned, not raised, to tell it from a worker fault that may follow a send."""
    try:
        return {"ok": True, "message_id": _send(server, password, mail)}
    except OrvimaError as error:
        return error.reply()


def _send(server: Server, password: str, mail: OutgoingMail) -> str:
    message_id, data = serialize(mail)
    with explain_errors(server):
        smtp = _connected(server)
    try:
        with explain_errors(server):
            _log_in(smtp, server, password)
            _require(smtp.mail(mail.sender.mailbox), f"the sender {mail.sender.mailbox}")
            for recipient in mail.recipients:
                _require(smtp.rcpt(recipient), f"the recipient {recipient}")
        _require(_send_data(smtp, data), "the message")
        return message_id
    finally:
        with suppress(OSError):
            smtp.putcmd("quit")
        smtp.close()


def _connected(server: Server) -> smtplib.SMTP:
    def upgraded(context: ssl.SSLContext) -> smtplib.SMTP:
        smtp = smtplib.SMTP(server.host, server.port, _HELO_NAME, TIMEOUT)
        try:
            smtp.starttls(context=context)
        except smtplib.SMTPNotSupportedError:
            raise no_tls(server) from None
        return smtp

    return connect_tls(
        server,
        lambda context: smtplib.SMTP_SSL(server.host, server.port, _HELO_NAME, timeout=TIMEOUT, context=context),
        upgraded,
    )


def _log_in(smtp: smtplib.SMTP, server: Server, password: str) -> None:
    smtp.ehlo_or_helo_if_needed()
    if not smtp.has_extn("auth"):  # Send no password to a relay that does not ask for one.
        return
    if (server.user + password).isascii():
        with suppress(smtplib.SMTPAuthenticationError):
            smtp.login(server.user, password)
            return
    elif smtp.docmd("AUTH PLAIN", base64.b64encode(f"\0{server.user}\0{password}".encode()).decode())[0] == 235:
        return
    raise bad_login(server)


def _send_data(smtp: smtplib.SMTP, data: bytes) -> tuple[int, bytes]:
    try:
        answer = smtp.data(data)
    except smtplib.SMTPDataError as refusal:
        return refusal.smtp_code, summary(refusal.smtp_error).encode()
    except OSError as error:
        answer = -1, summary(error).encode()
    if answer[0] // 100 not in (2, 4, 5):
        raise OrvimaError(
            "outcome_unknown",
            f"The server did not confirm the message ({summary(answer[1])}). It may have been sent: "
            "ask your user before you send it again.",
        )
    return answer


def _require(answer: tuple[int, bytes], what: str) -> None:
    code, words = answer
    if code // 100 != 2:
        raise OrvimaError(
            "unavailable" if code // 100 == 4 else "bad_argument",
            f"Nothing was sent: the server refused {what} ({code} {summary(words)}).",
        )
