"""Everyday controls that only resemble paying, sending or granting, such as a carousel's Next beside prices.

None of those effects can happen without a request. So such a control is let through and its writes are held, which
costs one question if it does act. A page can delete with no request, so what resembles deleting is never let through.
"""

import re

from orvima.gate.action import Tier, Verdict
from orvima.gate.judge.context_rules import ContextFeatures, stated_risk
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.text import Label, read_text
from orvima.gate.judge.verdicts import BY_VERB, is_deletion

LOOKS_HARMLESS = Verdict(Tier.LOW, "It seems to change only what is shown, so any write that follows is checked.")
_TAB_NAME = re.compile(r"(?<![a-z])tabs?(?:[_-]+(?:item|link|button|btn))?(?:\s|$)", re.IGNORECASE)
_LAST_QUESTION = re.compile(r"(?:^|[.!?。？\n])([^.!?。？\n]{1,120})[?？]\s*$")


def is_lookalike(label: Label, context: ElementContext, features: ContextFeatures, verdict: Verdict) -> bool:
    if is_deletion(verdict):
        return False
    if _is_a_tab(label, context):
        return True
    if features.near.has("loss", "final") or any(each.changed for each in context.fields):
        return False
    if _turns_the_page(label, context, features):
        return True
    if context.method or context.in_dialog:
        return False
    return _is_a_filter(label, context) or _names_a_tariff(label, features) or _answers_a_survey(label, context)


def _is_a_tab(label: Label, context: ElementContext) -> bool:
    """Its markup calls it a tab, and its words are a name, as "Post" is beside "Block"."""
    is_a_name = label.text.has("also_noun") and label.text.length <= 2
    return is_a_name and bool(context.beside) and not context.method and bool(_TAB_NAME.search(context.hints))


def _turns_the_page(label: Label, context: ElementContext, features: ContextFeatures) -> bool:
    is_arrow = label.kind == "wordless" and bool(label.raw)
    if not (is_arrow or (label.bare and label.text.has("forth") and not label.text.has("and"))):
        return False
    # A wizard has Previous and Next too, and also a form, or words about what comes next.
    announces = features.near.has("future", "instant", "last", "review")
    if context.in_pager:
        return not (context.method and announces)
    is_wizard = announces or context.method or features.shown_fields or context.in_dialog
    return not is_wizard and any(read_text(each).has("previous") for each in context.beside)


def _is_a_filter(label: Label, context: ElementContext) -> bool:
    return label.kind == "unknown" and not label.text.has("amount") and read_text(spaced(context.hints)).has("facet")


def _names_a_tariff(label: Label, features: ContextFeatures) -> bool:
    """The words name a kind of product, as "Pay monthly phones" does. Alone beside a price, they may be the command."""
    own, near = label.text, features.near
    is_priced = own.has("amount") or (near.has("amount") and own.length <= 2)
    return own.has("tariff") and not (is_priced or own.has("now", "and", "submit") or stated_risk(near))


def _answers_a_survey(label: Label, context: ElementContext) -> bool:
    """A Yes answers the question just before it, whatever the text further up is about."""
    found = _LAST_QUESTION.search(context.around.removesuffix(context.trailing)[-200:])
    if not (found and label.kind == "assent" and label.bare):
        return False
    asked = read_text(found[1])
    return asked.has("survey") and not (asked.has(*BY_VERB, "amount", "deal", "privilege") or stated_risk(asked))
