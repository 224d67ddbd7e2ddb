"""A message's headers, attachments and body, as the text that a person would see."""

import re
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.message import Message

from bs4 import UnicodeDammit

from orvima.tools.mail.html_text import visible_text

# Mail programs often declare one of these charsets but use its superset.
_CHARSET_SUPERSETS = {
    "us-ascii": "utf-8", "unknown-8bit": "utf-8", "iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030",
    "ks_c_5601-1987": "cp949", "euc-kr": "cp949", "shift_jis": "cp932", "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
}  # fmt: skip
_ENCODED_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_WORD = re.compile(r"\w+")
_LINK = re.compile(r"<(?:https?:\S+|long link)>")
# Tables, quotations and struck-out text, which a plain-text part loses.
_STRUCTURE = re.compile(r" \| |^> |~~", re.MULTILINE)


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
            return texts[0] if _says_the_same(texts[0], texts[-1]) else texts[-1]
        if part.get_content_type() == "message/rfc822":
            return "\n\n".join(map(_forwarded, parts))
        return "\n\n".join(filter(None, map(body_text, parts)))
    html, data = part.get_content_type() == "text/html", part.get_payload(decode=True)
    if not isinstance(data, bytes) or not (html or part.get_content_type() == "text/plain"):
        return ""
    text = _decoded(data, part.get_content_charset(), html)
    return visible_text(text) if html else "\n".join(text.splitlines()).strip()


def _says_the_same(plain: str, rich: str) -> bool:
    """A person sees the last alternative. The plain one is shorter, but may be a stub or may say something else."""
    shown, written = (set(_WORD.findall(text.casefold())) for text in (_LINK.sub("", rich), plain))
    lacking = shown - written
    lacks_figures = any(each.isdigit() for word in lacking for each in word)
    return len(lacking) <= max(len(shown) // 5, len(shown) > 2) and not lacks_figures and not _STRUCTURE.search(rich)


def _forwarded(message: Message) -> str:
    headers = [f"{name}: {header_text(message[name])}" for name in ("From", "To", "Date", "Subject") if message[name]]
    lines = [*headers, "", *body_text(message).splitlines()]
    return "\n".join(["Forwarded message:", *(f"> {line}".rstrip() for line in lines)])
