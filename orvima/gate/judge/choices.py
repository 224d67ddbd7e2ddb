"""Boxes and options that make a Save do more than keep a record, such as "Send the quote" or "Cancelled"."""

from orvima.gate.judge.element_context import ElementContext, Field
from orvima.gate.judge.lexicon import matches_in, words_of
from orvima.gate.judge.text import RISKY, read_label
from orvima.gate.judge.verdicts import BY_VERB


def chose_an_effect(context: ElementContext) -> bool:
    """Whether such a thing was chosen in the control's form. A filter reads the same, so only a write can tell."""
    return any(_has_an_effect(each) for each in context.fields if each.changed)


def _has_an_effect(field: Field) -> bool:
    if field.kind not in ("toggle", "choice") or field.value == "off":
        return False
    label = read_label((field.label if field.kind == "toggle" else field.value)[:120])
    said = label.text
    if (said.has("amount") and said.has("recurring")) or (said.has("called_off", "on_show") and said.length <= 2):
        return True
    is_own_affair = said.has("trivial") and not said.has("reader", "recipient", "group")
    if is_own_affair or said.has("occasion"):
        return False
    return (label.kind in RISKY and _has_a_plain_verb(label.raw)) or (said.has("letter") and said.has("compose"))


def _has_a_plain_verb(words: str) -> bool:
    """On a box, "Order updates" and "Gift wrap" name things."""
    matches = matches_in(words_of(words))
    nouns = {each[:2] for each in matches if each.concept == "also_noun"}
    return any(each.concept == "box_verb" or (each.concept in BY_VERB and each[:2] not in nouns) for each in matches)
