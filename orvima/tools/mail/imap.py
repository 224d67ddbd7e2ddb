"""Reads mail over IMAP, as the text that a person would see. Folders are opened read-only: nothing is marked seen."""

import imaplib
import re
import ssl
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.message import Message

from bs4 import BeautifulSoup, UnicodeDammit
from bs4.element import NavigableString, PageElement, Tag
from imap_tools.errors import ImapToolsError, MailboxFolderSelectError, MailboxLoginError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls
from imap_tools.message import MailMessage

from orvima.errors import OrvimaError, Reply
from orvima.redact import shorten
from orvima.tools.mail.account import Server
from orvima.tools.mail.connection import TIMEOUT, bad_login, connect_tls, explain_errors, no_tls, summary

# A list fetches the start of each message, where its text is, and leaves large attachments on the server.
_LISTED_BYTES = 300_000
_WHOLE_BYTES = 50_000_000
_LIST_CHARS = 12_000
_PAGE_CHARS = 20_000
# Mail programs often declare one of these charsets but use its superset.
_CHARSET_SUPERSETS = {
    "us-ascii": "utf-8", "unknown-8bit": "utf-8", "iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030",
    "ks_c_5601-1987": "cp949", "euc-kr": "cp949", "shift_jis": "cp932", "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
}  # fmt: skip
_ENCODED_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_UNSHOWN = {"script", "style", "title", "template"}
_HIDING = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d]*[1-9])"
    r"|(?:max-)?height\s*:\s*0(?![.\d]*[1-9]).*overflow\s*:\s*hidden)",
    re.IGNORECASE | re.DOTALL,
)
_FONT_SIZE = re.compile(r"font-size\s*:\s*(?:([01](?:px|pt)|0[a-z%]*)\s*(?:[;!]|$))?", re.IGNORECASE)
_BLOCKS = {"p", "div", "br", "tr", "li", "table", "blockquote", "pre", "hr", "dt", "dd", *(f"h{n}" for n in range(7))}
# Invisible characters that senders use to pad the inbox preview.
_FILLER = re.compile("[\u034f\u00ad\u200b\ufeff]|(?<!\\w)\u200c")
_LONGEST_LINK = 500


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


def _decoded(data: bytes, charset: str | None, html: bool = False) -> str:
    label = (charset or "utf-8").lower()
    tried = [_CHARSET_SUPERSETS.get(label, label)]
    return UnicodeDammit(data, tried, is_html=html, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def header_text(value: str | Header | None) -> str:
    if isinstance(value, Header):  # A Header holds raw bytes, and perhaps encoded words too.
        value = "".join(_decoded(data, None) for data, _ in decode_header(value))
    text = " ".join((value or "").split())[:5000]
    return re.sub(f"{_ENCODED_WORD}(?: ?{_ENCODED_WORD})*", _encoded_words, text)


def _encoded_words(match: re.Match[str]) -> str:
    try:
        parts = decode_header(match[0])
    except HeaderParseError:
        return match[0]
    return "".join(data if isinstance(data, str) else _decoded(data, charset) for data, charset in parts)


def _is_attachment(part: Message) -> bool:
    return part.get_content_disposition() == "attachment" or bool(part.get_filename())


def attachment_names(message: Message) -> list[str]:
    parts = filter(_is_attachment, message.walk())
    return [header_text(part.get_filename()) or part.get_content_type() for part in parts]


def body_text(part: Message) -> str:
    if _is_attachment(part):
        return ""
    payload = part.get_payload()
    if isinstance(payload, list):
        parts = [each for each in payload if isinstance(each, Message)]
        if part.get_content_subtype() == "alternative":
            texts = list(filter(None, map(body_text, parts))) or [""]
            # The plain-text part comes first, and may be a stub that points to the HTML part.
            return texts[-1] if len(texts[0]) < 300 and len(texts[-1]) > 3 * len(texts[0]) + 50 else texts[0]
        return "\n\n".join(filter(None, map(body_text, parts)))
    html, data = part.get_content_type() == "text/html", part.get_payload(decode=True)
    if not isinstance(data, bytes) or not (html or part.get_content_type() == "text/plain"):
        return ""
    text = _decoded(data, part.get_content_charset(), html)
    return _visible_text(text) if html else "\n".join(text.splitlines()).strip()


def _visible_text(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        soup = BeautifulSoup(html, "html.parser")
    lines = (" ".join(line.split()) for line in _FILLER.sub("", "".join(_pieces(soup))).splitlines())
    return "\n".join(filter(None, lines))


def _pieces(root: Tag) -> Iterator[str]:
    """Yield the visible text. Iterative, since unclosed tags nest deeply."""
    todo: list[tuple[PageElement | str, bool, bool]] = [(root, False, False)]
    while todo:
        node, tiny, pre = todo.pop()
        if not isinstance(node, PageElement):
            yield node
        elif type(node) is NavigableString and not tiny:
            yield node if pre else re.sub(r"\s+", " ", node)
        elif isinstance(node, Tag):
            style = str(node.get("style", ""))[:2000]
            if node.name in _UNSHOWN or node.has_attr("hidden") or _HIDING.search(style):
                continue
            # Layouts often set font-size 0 on a wrapper, and a real size inside it.
            tiny = bool(size[1]) if (size := _FONT_SIZE.search(style)) else tiny
            gap = "\n" if node.name in _BLOCKS else " " if node.name in ("td", "th") else ""
            yield gap + ("- " if node.name == "li" else "")
            todo.append((_after(node) + gap, tiny, pre))
            todo += [(child, tiny, pre or node.name == "pre") for child in reversed(node.contents)]


def _after(tag: Tag) -> str:
    if tag.name == "img":
        return f" {tag.get('alt', '')} "
    link = str(tag.get("href", "")).strip() if tag.name == "a" else ""
    worth = link.startswith(("http:", "https:")) and link != (tag.string or "").strip()
    return f" <{link}>" if worth and len(link) <= _LONGEST_LINK else " <long link>" if worth else ""
