"""The Markdown report. Text from a page or a model is escaped, and quotations are checked against the page. Pure."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import quote

import attrs

from orvima.agent.research.frontier import Part
from orvima.recipes.phrases import QUOTED
from orvima.redact import shown_url

# A quotation, with the source numbers that follow it.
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
    """The sentences that are too long to be on a page by chance."""
    sentences = (each.strip() for each in re.split(r"(?<=[.!?])\s|\n", text))
    return [each for each in sentences if 2 * MIN_CHARS <= len(each) <= 1000][:_MOST_IN_AN_ANSWER]


def words_of(markdown: str) -> str:
    """The plain text of Markdown from `browse_extract`."""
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


_UNCHECKED = "(no quotation, so not checked)"
_REMOVED = "(unchecked quotation removed)"


@attrs.frozen
class Finding:
    claim: str
    # As the page spells it. Empty if the claim is unchecked.
    quote: str
    url: str
    title: str


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|]|&(?=#?\w+;)", r"\\\g<0>", " ".join(text.split()))


class Report:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self._findings = findings
        self._titles = {each.url: each.title for each in findings}
        self._numbers = {url: number for number, url in enumerate(self._titles, 1)}

    def evidence(self, room: int) -> str:
        """The findings as text for the model. If they exceed `room`, each source's first findings have priority."""
        rank = {
            each: [other.url for other in self._findings[:at]].count(each.url) for at, each in enumerate(self._findings)
        }
        lines = [
            f"[{self._numbers[each.url]}] {each.claim} " + (f'"{each.quote}"' if each.quote else _UNCHECKED)
            for each in sorted(rank, key=rank.__getitem__)
        ]
        return "\n".join(f" {' '.join(line.split())}" for line in lines if (room := room - len(line) - 2) >= 0)

    def _prose(self, text: str) -> str:
        def checked(match: re.Match[str]) -> str:
            words = unquoted(match[0])
            cited = [int(number) for number in re.findall(r"\[(\d{1,9})\]", match[0])]
            for finding in sorted(self._findings, key=lambda each: self._numbers[each.url] not in cited):
                if spelling := found_in(finding.quote, words):
                    return f"“{spelling}” [{self._numbers[finding.url]}]"
            return _REMOVED

        def citation(match: re.Match[str]) -> str:
            return f"[{match[1]}]" if 0 < int(match[1]) <= len(self._numbers) else ""

        lines = [_escaped(line).lstrip("# ") for line in QUOTATION.sub(checked, text).splitlines()]
        # A number must not become a link, by what follows it.
        return re.sub(r"\\\[(\d{1,9})\\\]", citation, "\n".join(lines)).replace("](", "] (").replace("]:", "] :")

    def markdown(self, question: str, answer: str, parts: Sequence[Part], notice: str = "") -> str:
        """`notice` is Markdown of Orvima's own."""
        blocks = [f"# {_escaped(question)}", self._prose(answer), notice]
        if self._findings:
            blocks.append("## Findings")
            for each in self._findings:
                claim = " ".join(self._prose(each.claim).split())
                proof = f"\n  > {_escaped(each.quote)}" if each.quote else f" {_UNCHECKED}"
                source = f"[{self._numbers[each.url]}]"
                claim = claim if source in claim else f"{claim or 'The page says:'} {source}"
                blocks.append(f"- {claim}{proof}")
            sources = [
                f"{number}. [{_escaped(self._titles[url] or url)}]({quote(url, safe='%/:?#@!$&*+,;=~')})"
                for url, number in self._numbers.items()
            ]
            blocks += ["## Sources", "\n".join(sources)]
        if failed := [part for part in parts if part.problem]:
            lines = [
                f"- {_escaped(shown_url(part.title))}: {_escaped(QUOTATION.sub('…', part.problem))}" for part in failed
            ]
            blocks += ["## Not covered", f"{len(failed)} of {len(parts)} parts were not finished.", "\n".join(lines)]
        return "\n\n".join(filter(None, blocks))
