"""Masks what its name or its form shows to be a password, a token or a card number, and shortens text for display."""

import re
from functools import lru_cache

MASK = "••••"
PLACEHOLDER = re.compile(r"\{\{\s*secret:\s*(\w{1,80})\s*\}\}", re.IGNORECASE)
DIGIT_RUN = re.compile(r"(?<![\w/])\d(?:[ -]?\d){13,18}(?!\d)")
# A value of this length is unlikely to be inside other text by chance.
DISTINCTIVE_LENGTH = 6
LONGEST_SHOWN_URL = 600
# The page script runs this too, so it takes no flags.
PASSWORD_WORD = (
    r"(?:[Pp]ass(?:word|phrase|code|wort)|PASSWORD|\b(?:PIN|[Pp]in|pwd?|pass|[Ss]enha)\b|[Kk]ennwort|[Cc]ontraseña"
    r"|[Mm]ot de passe|[Ww]achtwoord|[Hh]asło|[Пп]ароль|パスワード|密[码碼]|비밀번호)"
)
_CARD = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}(?:\d{3})?|3[47]\d{13}|3[068]\d{12}")
_PASSWORD = r"[\w.%\[\]-]{0,40}(?:passw(?:or)?d|passphrase|passcode|pwd|(?<![a-z])(?:pass|pw|pin)(?![a-z]))"
_TOKEN = r"[\w.-]{0,40}(?:token|secret|api[_-]?key|authorization|signature|session_?id|credential|jwt)"
_KEY_END = r"[\w%\[\]-]{0,20}"
_USER_INFO = re.compile(r"(?<=://)([^/\s:@]*):[^/\s]*@")
_IN_URL = re.compile(rf"([?&#;]{_PASSWORD}{_KEY_END}=)[^&#\s]+", re.IGNORECASE)
_CODE = r"(?:[\w.-]{0,40}[_.-])?(?:key|code|sig|auth|sid|t?otp|cv[vc]2?|csc|ticket|assertion|samlresponse)"
# The second form is a URL inside another's query.
_CREDENTIAL_IN_URL = re.compile(
    rf"([?&#;](?:{_TOKEN}{_KEY_END}|{_CODE})=)[^&#\s\"')]+"
    rf"|(%(?:3F|26|23)(?:(?:{_PASSWORD}|{_TOKEN})\w{{0,20}}|{_CODE})%3D)(?:(?!%26)[^&#\s\"')])+",
    re.IGNORECASE,
)
_IN_TEXT = re.compile(
    rf"""((?<![\w-])(?:{_PASSWORD}|{_TOKEN}){_KEY_END}["']?\s?[=:]\s?["']?(?:bearer |basic )?|\bbearer\s)"""
    r"""(?:(?<=")[^"]+|(?<=')[^']+|[^\s&#"',}]+)""",
    re.IGNORECASE,
)


def asks_for_password(prompt: str) -> bool:
    return bool(re.search(PASSWORD_WORD, prompt))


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


def mask_url_credentials(text: str) -> str:
    """Mask the passwords, tokens, keys and codes in the URLs of a text."""
    return _CREDENTIAL_IN_URL.sub(lambda found: (found[1] or found[2]) + MASK, mask_passwords(text))


def mask_credentials(text: str) -> str:
    """Mask also those that any other text names. This is for logs."""
    return _IN_TEXT.sub(rf"\1{MASK}", mask_url_credentials(text))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


@lru_cache(maxsize=4)  # A call asks for its tab's address many times.
def shown_url(url: str) -> str:
    return shorten(mask_passwords(url[:2000]), LONGEST_SHOWN_URL)
