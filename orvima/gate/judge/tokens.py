"""Fields that a site adds for its own use: tokens against forgery, and a framework's record of the page.

They say nothing about what a form, a link or a request does, and a token must not be shown.
"""

import re
from urllib.parse import unquote

from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.text import read_text
from orvima.redact import MASK, mask_credentials, shown_url

_TOKEN_NAME = re.compile(r"csrf|xsrf|nonce|authenticity|forgery|requestverification|(?:^|\[)_*token\]?$", re.IGNORECASE)
# Such a name may be a token's, as `sectok`, `sesskey`, `form_key` and `formhash` are.
_GUARD_NAME = re.compile(r"(?:tok|token|key|hash|check|crumb|guard|sid|sessid)$")
# A long random value under one of these names is what the request is about.
_SUBJECT = re.compile(
    r"(?<!sess)(?<!\bs)ids?$|\b(?:to|dest\w*|target|address|wallet|sha\d*|commit|rev|ref|item|object|issue|row|del|rm"
    r"|tx\w*|source|stripe|page|next|api|ssh|public|licen[cs]e|invit\w*)\b"
)
_SUBJECTS = ("asset", "deal", "payee", "recipient", "sum", "privilege", "setting", "delete", "pay", "access", "send")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.:\\-]{8,}|(?=.*[a-z][A-Z].*[a-z][A-Z])[A-Za-z]{10,}", re.ASCII)
_DIGEST = re.compile(r"(?=.*[a-f])(?=.*\d)(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{64})")
_PAGE_STATE = re.compile(r"viewstate|__eventvalidation|__previouspage|-(?:total|initial|m.._num)_forms", re.IGNORECASE)


def is_forgery_token(name: str, value: str) -> bool:
    """Known by its name, or by a random value among the outermost fields whose name says nothing of a subject.

    Ask this of hidden fields and of those of a request or an address, and never of one that a person sees.
    """
    if _TOKEN_NAME.search(name):
        return True
    if not name or len(name) > 64 or len(value) > 512 or "." in name or "[" in name:
        return False
    if _DIGEST.fullmatch(name):  # Joomla's token is the field's name.
        return value == "1"
    is_random = _DIGEST.fullmatch(value) or (_GUARD_NAME.search(name.lower()) and _RANDOM.fullmatch(value))
    return bool(is_random) and not _names_a_subject(name)


def _names_a_subject(name: str) -> bool:
    words = spaced(name.replace("_", " ")).strip().lower()
    # In `my_post_key` and `form_post_token`, the post is the form's method.
    return bool(_SUBJECT.search(words)) or read_text(re.sub(r"\bpost (?=\w)", "", words)).has(*_SUBJECTS)


def is_secret(name: str, value: str) -> bool:
    """A token against forgery, or a field that is named as a password, a key or another token."""
    return is_forgery_token(name, value) or mask_credentials(f"{name}=x") != f"{name}=x"


def masked_address(url: str) -> str:
    """An address as a card shows it."""

    def masked(found: re.Match[str]) -> str:
        return f"{found[1]}={MASK}" if is_forgery_token(unquote(found[1]), unquote(found[2])) else found[0]

    return shown_url(re.sub(r"(?<=[?&])([^=&#?]{1,100})=([^&#]+)", masked, url[:4000]))


def is_unreadable(name: str) -> bool:
    """What a framework keeps of a page between requests, or a token in place of a name. Neither has a row on a card."""
    return bool(_PAGE_STATE.search(name) or _DIGEST.fullmatch(name))


def is_renewed(name: str) -> bool:
    """A hidden field that a page may renew at any time, so that an approval is not bound to it.

    Only its name counts here. A random value may as well be the id of what is bought.
    """
    return is_secret(name, "") or is_unreadable(name) or bool(re.search("captcha|session", name, re.IGNORECASE))
