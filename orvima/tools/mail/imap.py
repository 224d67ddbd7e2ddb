"""Reads mail over IMAP. Folders are opened read-only: nothing is marked seen."""

import imaplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from imap_tools.errors import ImapToolsError, MailboxFolderSelectError, MailboxLoginError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls
from imap_tools.message import MailMessage

from orvima.errors import OrvimaError, Reply
from orvima.redact import shorten
from orvima.tools.mail.account import Server
from orvima.tools.mail.connection import TIMEOUT, bad_login, connect_tls, explain_errors, no_tls, summary
from orvima.tools.mail.mime import attachment_names, body_text, header_text

# A list fetches the start of each message, where its text is, and leaves large attachments on the server.
_LISTED_BYTES = 300_000
_WHOLE_BYTES = 50_000_000
_LIST_CHARS = 12_000
_PAGE_CHARS = 20_000


def list_messages(
    server: Server, password: str, folder: str, count: int, unread: bool, query: str, before: int | None
) -> Reply:
    with _opened(server, password, folder) as box:
        criteria = "UNDELETED UNSEEN" if unread else "UNDELETED"
        if query:  # As an IMAP literal, the query cannot inject a command.
            box.client.literal = query.encode()  # type: ignore[assignment]
        found = box.uids(f"{criteria} TEXT" if query else criteria, "UTF-8" if query else None)
        ids = sorted((uid for uid in map(int, found) if not before or uid < before), reverse=True)
        messages = _fetched(box, ids[:count], _LISTED_BYTES)
    listed = [_facts(each, _LISTED_BYTES, 0, _LIST_CHARS // len(messages)) for each in messages]
    notes = [] if listed else ["No mail matches."]
    if any("cut" in each for each in listed):
        notes.append("To read the rest of a message that is cut, pass its id.")
    if len(ids) > count:
        notes.append(f"For the {len(ids) - count} older, pass before={ids[count - 1]}.")
    return {"total": len(found), "note": " ".join(notes), "messages": listed}


def read_message(server: Server, password: str, folder: str, uid: int, cursor: int) -> Reply:
    with _opened(server, password, folder) as box:
        messages = _fetched(box, [uid], _WHOLE_BYTES)
    if not messages:
        raise OrvimaError("not_found", f"{folder} has no message {uid}. Call mail_read with no id to list it.")
    facts = _facts(messages[0], _WHOLE_BYTES, cursor, _PAGE_CHARS)
    more = len(facts.get("body", "")) == _PAGE_CHARS and "cut" in facts
    note = f"The text is cut. For more, pass cursor={cursor + _PAGE_CHARS}." if more else ""
    return {"note": note, "cursor": cursor + _PAGE_CHARS if more else None, "messages": [facts]}


@contextmanager
def _opened(server: Server, password: str, folder: str) -> Iterator[BaseMailBox]:
    def upgraded(context: ssl.SSLContext) -> BaseMailBox:
        try:
            return MailBoxStartTls(server.host, server.port, TIMEOUT, context)
        except imaplib.IMAP4.error:
            raise no_tls(server) from None

    try:
        with explain_errors(server):
            box = connect_tls(
                server, lambda context: MailBox(server.host, server.port, TIMEOUT, ssl_context=context), upgraded
            )
            try:
                _log_in(box, server, password)
                _select(box, folder)
                yield box
            finally:
                with suppress(OSError, imaplib.IMAP4.error):
                    box.client.logout()
    except (ImapToolsError, imaplib.IMAP4.error) as error:
        raise OrvimaError("unavailable", f"{server} could not be read: {summary(error)}.") from None


def _log_in(box: BaseMailBox, server: Server, password: str) -> None:
    simple = (server.user + password).isascii() and password.isprintable()
    try:
        (box.login if simple else box.login_utf8)(server.user, password, initial_folder=None)
    except imaplib.IMAP4.abort:
        raise
    except (MailboxLoginError, imaplib.IMAP4.error):
        raise bad_login(server) from None


def _select(box: BaseMailBox, folder: str) -> None:
    """Open a folder by name or, since providers' names differ, by use: Sent, Drafts, Junk, Trash, Archive."""
    with suppress(MailboxFolderSelectError):
        box.folder.set(folder, readonly=True)
        return
    folders = [each for each in box.folder.list() if "\\Noselect" not in each.flags]
    for each in folders:
        if folder.casefold() in (name.lstrip("\\").casefold() for name in (each.name, *each.flags)):
            box.folder.set(each.name, readonly=True)
            return
    names = ", ".join(each.name for each in folders)[:2000]
    raise OrvimaError("not_found", f"There is no folder {folder!r}. There are: “{names}”.")


def _fetched(box: BaseMailBox, ids: Sequence[int], most: int) -> list[MailMessage]:
    if not ids:
        return []
    status, data = box.client.uid("FETCH", ",".join(map(str, ids)), f"(UID FLAGS RFC822.SIZE BODY.PEEK[]<0.{most}>)")
    if status != "OK":
        raise imaplib.IMAP4.error(summary(data[-1]))
    # Each message is a pair, and then the rest of its line, where some servers put the flags.
    messages = [_parsed(data[at : at + 2]) for at, item in enumerate(data) if isinstance(item, tuple)]
    return sorted(messages, key=lambda each: -int(each.uid or 0))


def _parsed(answer: list[tuple[bytes, bytes]]) -> MailMessage:
    try:
        return MailMessage(answer)
    except RecursionError:
        line, raw = answer[0]
        return MailMessage([(line, raw.partition(b"\r\n\r\n")[0]), *answer[1:]])


def _facts(message: MailMessage, fetched: int, start: int, most: int) -> Reply:
    mail = message.obj
    try:
        text, names = body_text(mail), attachment_names(mail)
    except Exception:  # Anyone can send mail, and one broken message must not hide the rest.
        text, names = "(This message is malformed and cannot be read.)", []
    headers = ("from", "to", "cc", "reply-to", "date", "subject", *(["message-id"] if fetched == _WHOLE_BYTES else []))
    facts = {
        "id": int(message.uid or 0),
        **{name.replace("-", "_"): shorten(header_text(mail[name]), max(most // 8, 300)) for name in headers},
        "unread": "\\Seen" not in message.flags,
        "attachments": shorten(", ".join(names), max(most // 8, 300)),
        "cut": len(text) > start + most or message.size_rfc822 > fetched,
        "body": text[start : start + most],
    }
    return {key: value for key, value in facts.items() if value or key == "unread"}
