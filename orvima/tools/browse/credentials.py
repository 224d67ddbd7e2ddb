"""Tells a cookie, a token, a password or card data from a site's other data, by its name or by its shape. Pure."""

import re
from functools import lru_cache

from orvima.gate.judge.tokens import is_forgery_token
from orvima.gate.requests.parsing import word_set, words_in
from orvima.redact import MASK, mask_cards

_SECRET = re.compile(
    r"pass(?:word|wd|wort|phrase|code)|kennwort|contrase|^senha$|^(?:pass|pwd?|m?pin|[th]?otp|cv[vcn]|csc|sid|pan)$"
    r"|token$|tokens$|secrets?$|^jwt|^bearer$|cookies?$|credentials?$|^authori[sz]ation$|^signature$|^sig$|^hmac$"
    r"|sess(?:ion)?(?:id|key)$|(?:api|access|private|secret|auth)key$"
    r"|^cc(?:num|number|exp)$|^cardn(?:o|um|umber)$|^creditcard|^mnemonic$"
)
# Two words that are a secret's name only together.
_SECRET_PAIR = re.compile(
    r"\b(?:(?:api|access|private|secret|auth|signing|encryption|session|licen[cs]e|subscription|app|master) keys?"
    r"|(?:security|verification|auth\w*|recovery|backup|sms|access|login|mfa|fa|factor|time|card) codes?"
    r"|(?:card|cc) (?:num|number|no|exp\w*|verification)|sess(?:ion)? id|code verifier|client assertion"
    r"|saml response|(?:security|secret) answer|exp(?:iry|iration)? (?:month|year))\b"
)
# These also name ordinary things, as in `"key": "PROJ-12"`, so the value decides.
_PERHAPS_SECRET = word_set("key code auth session ticket assertion refresh access")
# A last word that says something about a secret, and is not one: `token_type`.
_ABOUT = word_set(
    "type length count at on in url uri endpoint name label policy required enabled hint scope method expires expiry "
    "ttl used remaining limit error message strength"
)
_OF_A_CARD = word_set("number num no code exp expiry expires expiration month year", plurals=False)
# One in ten long numbers passes a card's check by chance.
_NUMBERED = word_set("id ts time timestamp sku isbn imei ean gtin tracking")
_RANDOM = re.compile(r"(?=.*(?:\d[A-Za-z]|[A-Za-z]\d))[\w+/=.%~:|-]{16,}", re.ASCII)
_ONE_TIME_CODE = re.compile(r"\d{6,8}")
_TOKEN_SHAPES = re.compile(
    r"""(?<![A-Za-z\d])(?:
        eyJ[\w-]{10,}(?:\.[\w-]*){0,4}                      # JSON in base64, as a JWT is
      | (?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|shp(?:at|ss)|npm|hf)_\w{16,}
      | (?:sk|glpat|xox[a-z])-(?=[\w-]{0,60}\d)[\w-]{16,}
      | (?:AKIA|ASIA)[A-Z\d]{16} | AIza[\w-]{30,} | ya29\.[\w.-]{20,}
      | (?<=[Bb]earer[ ])(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{8,}=*
      | (?<=Basic[ ])(?=[a-z+/]{0,60}[A-Z\d][a-z+/]{0,60}[A-Z\d])[A-Za-z\d+/]{12,}=*
    ) | \$(?:2[aby]|argon2id?)\$[\w$./+=,]{20,}             # a password's hash
      | -----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY[^-]{0,10}-----[^-]*(?:-----END[ A-Z]*-----)?""",
    re.VERBOSE | re.ASCII,
)


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    words = words_in(name)
    if not words or (words[-1] in _ABOUT and words[0] not in ("card", "cc")):
        return False
    if is_forgery_token(name, ""):
        return True
    return any(map(_SECRET.search, words)) or bool(_SECRET_PAIR.search(" ".join(words)))


def is_secret(name: str, value: str, parent: str = "") -> bool:
    """`parent` names the object that has the field."""
    if value in ("", "true", "false", "null", MASK):
        return False
    words = words_in(name)
    if names_a_secret(name):
        return not (words[-1] == "tokens" and value.isdecimal())  # A count.
    last = words[-1] if words else ""
    if last in _OF_A_CARD and not {"card", "cc"}.isdisjoint((*words, *words_in(parent)[-2:])):
        return True
    return last in _PERHAPS_SECRET and looks_random(value)


def looks_random(value: str) -> bool:
    return bool(_RANDOM.fullmatch(value[:200]))


def may_be_one_time_code(name: str, value: str) -> bool:
    """It is one if it is being sent. In a response it is more likely a product's or a postal code."""
    return name == "code" and bool(_ONE_TIME_CODE.fullmatch(value))


def mask_shapes(text: str, name: str = "") -> str:
    """Mask what is a token or a card's number under any name."""
    if len(text) < 13:
        return text
    text = _TOKEN_SHAPES.sub(MASK, text)
    return text if _NUMBERED.intersection(words_in(name)[-1:]) else mask_cards(text)
