"""Checks a quotation against what a page said. Pure."""

import re
import unicodedata

from orvima.recipes.phrases import QUOTED

# With the numbers of the sources that follow it.
QUOTATION = re.compile(rf'(?:{QUOTED}|"[^"]*"|“[^”]*”|„[^“]*“|「[^」]*」|^[ \t]*>.*)(?: ?\[\d+\])*', re.MULTILINE)
_LINK = re.compile(r"(?<!\\)!\[(?:\\.|[^\\\[\]])*\]|(?<!\\)\[((?:\\.|[^\\\[\]])*)\]\([^()\s]*\)")
_BLOCK_MARK = re.compile(r"^(?:#{1,6} | *(?:-|\d+\.) |\|(?: --- \|)+$)", re.MULTILINE)
_ALIKE = ("'‘’", '"“”„', "-‐‑–—")
MIN_CHARS = 8
_MOST_IN_AN_ANSWER = 20


def unquoted(quotation: str) -> str:
    words = re.sub(r"(?: ?\[\d+\])+$", "", quotation).strip()
    return (words[1:].strip().strip('"“”') if words[0] == ">" else words[1:-1]).rstrip(".,")


def quotations_in(text: str) -> list[str]:
    return [unquoted(each) for each in QUOTATION.findall(text)[:_MOST_IN_AN_ANSWER]]


def sentences_in(text: str) -> list[str]:
    """Those that are too long to be on a page by chance."""
    sentences = (each.strip() for each in re.split(r"(?<=[.!?])\s|\n", text))
    return [each for each in sentences if 2 * MIN_CHARS <= len(each) <= 1000][:_MOST_IN_AN_ANSWER]


def words_of(markdown: str) -> str:
    """What `browse_extract` gave, as a reader sees it."""
    text = _LINK.sub(lambda match: match[1] or "", _BLOCK_MARK.sub("", markdown))
    return _tidy(re.sub(r"\\([\\|\[\]`<#])|\|", lambda match: match[1] or " ", text))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _any_form(character: str) -> str:
    return next((f"[{re.escape(forms)}]" for forms in _ALIKE if character in forms), re.escape(character))


def found_in(page: str, quote: str) -> str | None:
    """The page's own spelling of `quote`. Only letter case, spacing and the shape of quotes and dashes may differ."""
    for spelling in (_tidy(quote), words_of(quote).strip('"“”')):
        if not spelling:
            continue
        # "costs $5" is not what "costs $5.50" says, nor "safe" what "unsafe" does. Some scripts have no word breaks.
        start = r"(?<![^\W\u0e00-\U0002ffff])" * spelling[0].isalnum() + r"(?<!\d[.,])" * spelling[0].isdigit()
        end = r"(?![^\W\u0e00-\U0002ffff]|['’]t\b)" * spelling[-1].isalnum() + r"(?![.,]\d)" * spelling[-1].isdigit()
        if match := re.search(start + "".join(map(_any_form, spelling)) + end, page, re.IGNORECASE):
            return match[0]
    return None
