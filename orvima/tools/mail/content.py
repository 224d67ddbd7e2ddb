"""A received message as text: what a person would see of it."""

import re
import warnings
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.message import Message

from bs4 import BeautifulSoup, UnicodeDammit
from bs4.element import NavigableString, PageElement, Tag

# Mail programs write these labels and mean the wider set.
_MEANT = {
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
# Senders pad a preview with these.
_FILLER = re.compile("[\u034f\u00ad\u200b\ufeff]|(?<!\\w)\u200c")
_LONGEST_LINK = 500


def _decoded(data: bytes, charset: str | None, html: bool = False) -> str:
    label = (charset or "utf-8").lower()
    tried = [_MEANT.get(label, label)]
    return UnicodeDammit(data, tried, is_html=html, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def header_text(value: str | Header | None) -> str:
    if isinstance(value, Header):  # It holds raw bytes, and perhaps encoded words too.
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
    return [
        header_text(part.get_filename()) or part.get_content_type() for part in message.walk() if _is_attachment(part)
    ]


def body_text(part: Message) -> str:
    if _is_attachment(part):
        return ""
    payload = part.get_payload()
    if isinstance(payload, list):
        parts = [each for each in payload if isinstance(each, Message)]
        if part.get_content_subtype() == "alternative":
            texts = list(filter(None, map(body_text, parts))) or [""]
            # The plain one comes first, and may be a stub that points to the other.
            return texts[-1] if len(texts[0]) < 300 and len(texts[-1]) > 3 * len(texts[0]) + 50 else texts[0]
        return "\n\n".join(filter(None, map(body_text, parts)))
    html, data = part.get_content_type() == "text/html", part.get_payload(decode=True)
    if not isinstance(data, bytes) or not (html or part.get_content_type() == "text/plain"):
        return ""
    text = _decoded(data, part.get_content_charset(), html)
    return _shown(text) if html else "\n".join(text.splitlines()).strip()


def _shown(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        soup = BeautifulSoup(html, "html.parser")
    lines = (" ".join(line.split()) for line in _FILLER.sub("", "".join(_pieces(soup))).splitlines())
    return "\n".join(filter(None, lines))


def _pieces(root: Tag) -> Iterator[str]:
    """With no recursion, since unclosed tags nest deeply."""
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
            # Layouts set a size of zero on a wrapper, and a real one inside it.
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
