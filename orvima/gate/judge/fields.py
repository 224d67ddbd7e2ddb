"""Fields that may save themselves. Changing one is harmless only if it is an ordinary field."""

import re
import unicodedata

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.context_rules import ContextFeatures
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.text import Text, read_label, read_text
from orvima.gate.judge.verdicts import BY_VERB, CHARGE, recognised

_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{11,30}")
FILLS = recognised(Tier.LOW, "It fills a field, and submits nothing.")
MAY_SAVE_ITSELF = Verdict(Tier.LOW, "It changes a field that matters, and the page may save it at once.")
_CONFIRMING = ("pay", "access", "send", "submit", "assent", "proceed")
_ABOUT_MONEY = ("amount", "payee", "sum", "funds")
_ABOUT_ACCESS = ("privilege", "rights", "grant", "exposure", "forwarding")


def _read_name(name: str) -> Text:
    """A field with no label is called by its key in the markup, such as `payout_iban`."""
    return read_text(name[:200] if " " in name else spaced(name[:200]))


def _is_passcode(name: Text) -> bool:
    return name.has("passcode") and not name.has("other_code", "payee")


def matters(name: str, option: str = "") -> bool:
    """Whether a field's name, or the option that is chosen in it, is about money, access or who gets what."""
    own, weighty = _read_name(name), (*_ABOUT_MONEY, *_ABOUT_ACCESS)
    if own.has("sieve"):
        return False
    has_currency = any(unicodedata.category(each) == "Sc" for each in name[:200])
    if has_currency or own.has(*weighty, "setting", "membership", "inviting", "posting"):
        return True
    return _is_passcode(own) or read_text(option[:200]).has(*weighty, "standing", "called_off", "on_show")


def may_matter(name: str, section: str, text: str) -> bool:
    """Whether a fill is worth reading the field's context for. A code's box often has no name worth the word."""
    figures, is_unnamed = text[:200].replace(" ", ""), sum(map(str.isalpha, name)) < 2
    may_be_code = figures.isdigit() and (len(figures) == 6 or sum(map(str.isalpha, name)) < 4)
    may_be_payee = bool(_IBAN.fullmatch(figures)) or (is_unnamed and "@" in figures)
    return may_be_code or may_be_payee or matters(name) or read_text(section[:200]).has("payee", "forwarding")


def saves_itself(field: ElementContext, features: ContextFeatures) -> bool:
    return field.saves_itself or features.near.has("autosave")


def judge_fill(field: ElementContext) -> Verdict:
    """Text that goes into a field for which `may_matter` holds."""
    features, is_named = ContextFeatures.of(field), matters(field.name)
    own, near = _read_name(field.name), features.near
    said = read_text(f"{field.name}\n{field.around}\n{field.wider}")
    if _is_passcode(own) or (not is_named and near.has("passcode") and not own.has("other_code")):
        return _judge_passcode(field, said)
    about = own if is_named else said
    if not (is_named or about.has("payee", "forwarding")) or (own.has("sum") and near.has("calm")):
        return FILLS
    if field.saves_itself or said.has("autosave"):
        if about.has("payee"):
            return BY_VERB["pay"]
        if about.has(*_ABOUT_ACCESS):
            return BY_VERB["access"]
    return MAY_SAVE_ITSELF


def _judge_passcode(field: ElementContext, said: Text) -> Verdict:
    """With no button to wait for, a page sends a code as soon as it is whole. The code then confirms what is asked."""
    if not said.has("amount", "deal", "delete", "loss", "payee"):
        return FILLS
    waits = field.deferred or any(read_label(each).kind in _CONFIRMING for each in field.beside)
    confirms = said.has("amount") and said.has("confirming", "access", "submit")
    return CHARGE if confirms and not waits else MAY_SAVE_ITSELF
