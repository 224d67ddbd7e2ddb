"""Remembers the private-looking values that a session has read, to notice a URL that would leak one. Pure."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

import attrs

from orvima.gate.action import ProposedAction, Tier, always
from orvima.gate.judge import judge_link
from orvima.gate.requests import risky_request
from orvima.redact import DISTINCTIVE_LENGTH, shown_url
from orvima.urls import is_within, origin_of, site_of

MAX_VALUES = 100_000
# Text is searched only when a URL for a new site comes, or this many characters are waiting.
_MOST_UNSEARCHED = 200_000
_STREET = "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court|Ct|Place|Terrace|Square|Close"
_KINDS = {
    "an email address": r"(?<![\w.+-])([\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6})",
    # Neither a date nor an ISBN.
    "an account or phone number": r"(?<![\d.-])(?!\d{4}-\d\d-\d\d|97[89][-\d]{10})(\d(?:[ -]?\d){8,33})",
    "a token": (
        r"(?<![\w-])((?:sk|pk|gh[pousr]|xox\w|tok|key)[-_][\w-]{8,200})"
        r"|(?<![A-Za-z\d])(?=[A-Za-z]{0,40}\d)(?=[A-Za-z\d]{0,40}\d[A-Za-z])([A-Za-z\d]{14,200})"
    ),
    "a code": (
        r"(?i:(?<!error )(?<!status )code|pin|otp|password|secret|token|key|account|acct|number)\b[^\d\n]{0,20}?"
        r"\b((?=[A-Za-z_-]{0,40}\d)[\w-]{6,80})"
    ),
    "a postal address": (
        rf"\b(\d{{1,5}} (?:[A-Z][\w']{{1,20}} ){{1,3}}(?:{_STREET}))\b"
        r"|\b(\w{3,30}(?:straße|strasse|weg|platz) \d{1,4})"
        r"|\b((?i:rue|calle|rua|avenida) (?:de |la |da |do |du )*\w{4,30})"
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_URL = re.compile(r"https?://[^\s)\"'>]+")


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _spellings(url: str) -> Iterator[str]:
    """The URL as written, and with each common encoding undone."""
    plain = unquote(unquote(url))
    yield plain
    yield plain[::-1]
    for run in re.findall(r"[\w+-]{8,}", plain, re.ASCII) + re.findall(r"(?<==)[\w+/]{8,}", plain, re.ASCII):
        with suppress(ValueError):
            yield base64.urlsafe_b64decode(f"{run}===").decode(errors="ignore")
        with suppress(ValueError):
            yield bytes.fromhex(run).decode(errors="ignore")


class Leaks:
    def __init__(self) -> None:
        self.used: set[str] = set()
        # By value, without punctuation: its kind, and the sites on which it was read.
        self._values: dict[str, tuple[str, list[str]]] = {}
        self._unsearched: list[tuple[str, str]] = []
        self._unsearched_chars = 0

    def opening(self, url: str, passwords: Iterable[str]) -> list[ProposedAction]:
        """What opening a URL that a tool was given would do. It is judged as a link, and by what it carries."""
        link = ProposedAction(site=origin_of(url), what=f"open {shown_url(url)}", judge=lambda: judge_link(url))
        actions = [risky_request("GET", url, {}, ""), link]
        if carried := self.carried_by(url, passwords):
            reason = f"The URL would take {carried} to {site_of(url)}, which this session has not used."
            actions.append(attrs.evolve(link, judge=always(Tier.OUTWARD, reason)))
        return [each for each in actions if each]

    def read(self, site: str, texts: Iterable[str]) -> None:
        for text in texts:
            self._unsearched.append((site, text))
            self._unsearched_chars += len(text)
        if self._unsearched_chars > _MOST_UNSEARCHED:
            self._search()

    def _search(self) -> None:
        for site, text in self._unsearched:
            self._note(site, text)
            for link in _URL.findall(text):  # What a page put in a link is meant for that link's site.
                self._note(site_of(link), link)
        self._unsearched, self._unsearched_chars = [], 0

    def _note(self, site: str, text: str) -> None:
        for kind, pattern in _PATTERNS.items():
            for found in pattern.finditer(text):
                value = _bare(found[found.lastindex or 0])
                if len(value) >= DISTINCTIVE_LENGTH and site not in (
                    sites := self._values.setdefault(value, (kind, []))[1]
                ):
                    sites.append(site)
        while len(self._values) > MAX_VALUES:
            del self._values[next(iter(self._values))]

    def carried_by(self, url: str, passwords: Iterable[str]) -> str | None:
        """What `url` would take to a site that the session has not used, in words."""
        site = site_of(url)
        if site in self.used:
            return None
        self._search()
        carried = " ".join(map(_bare, _spellings(url)))
        if any(len(bare := _bare(each)) >= DISTINCTIVE_LENGTH and bare in carried for each in passwords):
            return "a password"
        for value, (kind, sites) in self._values.items():
            if value in carried and not any(is_within(site, each) or is_within(each, site) for each in sites):
                return f"{kind} read on {sites[0]}"
        return None
