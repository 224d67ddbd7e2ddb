"""Masks passwords, tokens and card numbers in text, and shortens text for display."""

import re
from collections.abc import Iterable
from functools import lru_cache

MASK = "••••"
PLACEHOLDER = re.compile(r"\{\{\s*secret:\s*(\w{1,80})\s*\}\}", re.IGNORECASE)
DIGIT_RUN = re.compile(r"(?<![\w/])\d(?:[ -]?\d){13,18}(?!\d)")
# Masking a shorter password would garble every page.
SHORTEST_PASSWORD = 3
# A value of this length is unlikely to be inside other text by chance.
DISTINCTIVE_LENGTH = 6
_LONGEST = 1000
_CARD = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}(?:\d{3})?|3[47]\d{13}|3[068]\d{12}")
_PASSWORD = r"[\w.%\[\]-]{0,40}(?:passw(?:or)?d|passphrase|passcode|pwd|(?<![a-z])(?:pass|pw|pin)(?![a-z]))"
_TOKEN = r"[\w.-]{0,40}(?:token|secret|api[_-]?key|authorization|signature|session_?id|credential|jwt)"
_KEY_END = r"[\w%\[\]-]{0,20}"
_USER_INFO = re.compile(r"(?<=://)([^/\s:@]*):[^/\s]*@")
_IN_URL = re.compile(rf"([?&#;]{_PASSWORD}{_KEY_END}=)[^&#\s]+", re.IGNORECASE)
_IN_TEXT = re.compile(
    rf"""((?<![\w-])(?:{_PASSWORD}|{_TOKEN}){_KEY_END}["']?\s?[=:]\s?["']?(?:bearer |basic )?|\bbearer\s"""
    r"""|[?&#](?:key|code|sig|auth|sid|otp)=)(?:(?<=")[^"]+|(?<=')[^']+|[^\s&#"',}]+)""",
    re.IGNORECASE,
)


def _any_spelling(character: str) -> str:
    """A pattern for a character as itself, percent-encoded, or escaped in JSON."""
    encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
    plus = r"|\+" if character == " " else ""
    return rf"(?:\\{{0,3}}{re.escape(character)}|(?i:{encoded}){plus})"


class StoredSecret(str):
    """A password that the agent has never seen, so that it must not show even in part."""


@lru_cache(maxsize=256, typed=True)
def _pattern(password: str) -> re.Pattern[str]:
    body = "".join(map(_any_spelling, password[:_LONGEST]))
    if isinstance(password, StoredSecret):  # It is masked anywhere but in a ref.
        return re.compile(rf"(?<![\[:]e){body}", re.IGNORECASE)
    # Inside a longer word, a short password is there by chance.
    return re.compile(body if len(password) >= DISTINCTIVE_LENGTH else rf"(?<!\w){body}(?!\w)", re.IGNORECASE)


def _mask_cut(text: str, secret: str) -> str:
    """Mask the start of a secret where the text was shortened in the middle of it."""
    *cut, last = text.split("…")
    for index, piece in enumerate(cut):
        sizes = range(min(len(secret), len(piece)), 2, -1)
        if size := next((each for each in sizes if piece.endswith(secret[:each])), 0):
            cut[index] = piece[:-size] + MASK
    return "…".join([*cut, last])


def mask_known(text: str, passwords: Iterable[str]) -> str:
    for password in sorted(passwords, key=len, reverse=True):
        text = _pattern(password).sub(MASK, text)
        if isinstance(password, StoredSecret):
            text = _mask_cut(text, password)
    return text


def card_number(text: str) -> str | None:
    """The digits of `text`, if it is a payment card's number."""
    digits = re.sub(r"[ -]", "", text)
    if not _CARD.fullmatch(digits):
        return None
    doubled = (int(each) * (1 + place % 2) for place, each in enumerate(reversed(digits)))
    return digits if sum(each - 9 * (each > 9) for each in doubled) % 10 == 0 else None


def mask_cards(text: str) -> str:
    return DIGIT_RUN.sub(lambda run: MASK if card_number(run[0]) else run[0], text)


def mask_passwords(url: str) -> str:
    """Mask only the passwords in a URL, which must otherwise stay usable."""
    return _IN_URL.sub(rf"\1{MASK}", _USER_INFO.sub(rf"\1:{MASK}@", url))


def mask_credentials(text: str) -> str:
    """Mask tokens and keys as well as passwords. This is for logs."""
    return _IN_TEXT.sub(rf"\1{MASK}", mask_passwords(text))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def shown_url(url: str) -> str:
    return shorten(mask_passwords(url[:2000]), 600)
