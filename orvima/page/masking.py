"""Keeps credentials out of URLs and log lines."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

MASK = "••••"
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


def mask_known(text: str, passwords: Iterable[str]) -> str:
    for password in sorted(passwords, key=len, reverse=True):
        for form in {password, quote(password, safe=""), quote_plus(password)}:
            # Inside a longer word, a short password is there by chance.
            text = text.replace(form, MASK) if len(form) > 5 else re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", MASK, text)
    return text


def mask_passwords(url: str) -> str:
    """For a page's address, which must otherwise stay usable."""
    return _IN_URL.sub(rf"\1{MASK}", _USER_INFO.sub(rf"\1:{MASK}@", url))


def mask_credentials(text: str) -> str:
    """For logs, where tokens and keys go too."""
    return _IN_TEXT.sub(rf"\1{MASK}", mask_passwords(text))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def shown_url(url: str) -> str:
    return shorten(mask_passwords(url[:2000]), 600)
