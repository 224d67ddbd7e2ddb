"""Validates and serializes outgoing mail, so that no value can inject a header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*")
_NAMED = re.compile(r'(?:"([^"]*)"|([^"<>@]*?))\s*<([^<>]*)>')
_ONE_OF_LIST = re.compile(r'(?:"[^"]*"|[^,;])+')
_BREAKS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


class MailAddress(NamedTuple):
    name: str
    mailbox: str

    def __str__(self) -> str:
        return f'"{self.name}" <{self.mailbox}>' if self.name else self.mailbox


class OutgoingMail(NamedTuple):
    sender: MailAddress
    to: Sequence[MailAddress]
    cc: Sequence[MailAddress]
    subject: str
    body: str
    in_reply_to: str | None

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys(each.mailbox for each in (*self.to, *self.cc)))


def one_line(text: str) -> str:
    if _BREAKS.search(text.strip()):
        raise ValueError("must be one line, with no control characters")
    return text.strip()


def addresses(given: str | Sequence[str]) -> list[MailAddress]:
    """Parse addresses like `a@b.org` or `Ann <a@b.org>`, given as a list or separated by commas or semicolons."""
    texts = [given] if isinstance(given, str) else given
    return [_address(part.strip()) for text in texts for part in _ONE_OF_LIST.findall(one_line(text)) if part.strip()]


def _address(text: str) -> MailAddress:
    named = _NAMED.fullmatch(text)
    name, mailbox = (named[1] or named[2] or "", named[3].strip()) if named else ("", text)
    local, at, domain = mailbox.removeprefix("mailto:").rpartition("@")
    if not domain.isascii():
        import idna

        domain = idna.encode(domain, uts46=True).decode()
    mailbox = local + at + domain
    # A mail program would show an encoded word as something other than what was approved.
    if not _ADDRESS.fullmatch(mailbox) or len(mailbox) > 254 or "=?" in text:
        raise ValueError(f'{text[:80]!r} is not an address; write ann@example.com or "Lee, Ann" <ann@example.com>')
    return MailAddress(name.strip(), mailbox)


def serialize(mail: OutgoingMail) -> tuple[str, bytes]:
    """The mail's Message-ID, and the bytes to send."""
    from email import charset, header, policy, utils
    from email.mime.text import MIMEText

    utf8 = charset.Charset("utf-8")
    utf8.body_encoding = charset.QP
    # Use compat32: the newer policies decode any encoded word in a header, including its line breaks.
    message = MIMEText(re.sub(r"\r\n?", "\n", mail.body), "plain", utf8)  # type: ignore[arg-type]
    plain = mail.subject.isascii() and "=?" not in mail.subject and len(mail.subject) < 70
    message_id = utils.make_msgid(domain=mail.sender.mailbox.rpartition("@")[2])
    headers = {
        "From": utils.formataddr(mail.sender),
        "To": ", ".join(map(utils.formataddr, mail.to)),
        "Cc": ", ".join(map(utils.formataddr, mail.cc)),
        "Subject": mail.subject if plain else header.Header(mail.subject, "utf-8", header_name="Subject").encode(),
        "Date": utils.formatdate(localtime=True),
        "Message-ID": message_id,
        "In-Reply-To": mail.in_reply_to,
        "References": mail.in_reply_to,
    }
    for name, value in headers.items():
        if value:
            message[name] = value
    return message_id, message.as_bytes(policy=policy.compat32.clone(linesep="\r\n"))
