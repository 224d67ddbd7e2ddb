"""The report, in Markdown. Words from a page or a model stay words, and no unchecked quotation gets in. Pure."""

import re
from collections.abc import Sequence
from urllib.parse import quote

import attrs

from orvima.agent.research.frontier import Part
from orvima.agent.research.quotations import QUOTATION, found_in, unquoted
from orvima.redact import shown_url

_UNCHECKED = "(no quotation, so not checked)"
_REMOVED = "(unchecked quotation removed)"


@attrs.frozen
class Finding:
    claim: str
    # As the page spells it. With none, the claim is a worker's word alone.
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
        """For the model that writes the answer. If not all fits, each source's first findings do."""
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

    def markdown(self, question: str, answer: str, parts: Sequence[Part]) -> str:
        blocks = [f"# {_escaped(question)}", self._prose(answer)]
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
