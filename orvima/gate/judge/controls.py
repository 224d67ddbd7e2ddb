"""Judges a click on a control. The control's own words decide if they can, and otherwise its context does."""

import re

from orvima.gate.action import Verdict
from orvima.gate.judge.choices import chose_an_effect
from orvima.gate.judge.context_rules import (
    FEW_WORDS,
    ContextFeatures,
    has_draft,
    raised_by_context,
    stated_risk,
)
from orvima.gate.judge.element_context import ElementContext
from orvima.gate.judge.escalations import escalation
from orvima.gate.judge.exemptions import (
    has_harmless_meaning,
    is_easily_undone,
    only_opens,
    opens_a_form,
    starts_a_draft,
)
from orvima.gate.judge.fields import FILLS, matters
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.links import judge_link
from orvima.gate.judge.lookalikes import LOOKS_HARMLESS, is_lookalike
from orvima.gate.judge.passive import judge_passive
from orvima.gate.judge.rights import is_about_rights
from orvima.gate.judge.text import Label, read_label, read_text
from orvima.gate.judge.toggles import TOGGLES, judge_toggle
from orvima.gate.judge.vague import judge_vague
from orvima.gate.judge.verdicts import (
    BY_VERB,
    DEFERRED,
    HARMLESS,
    LOW,
    OPENS,
    READ_ONLY,
    SAFE,
    SEARCHES,
    UNSAFE_SITE,
    doubted,
    riskiest,
)

# The name that an icon of a plus sign gets from its class.
_PLUS_ICON = re.compile(r"^(\w*icon )?plus( circle| square)?$")
_INERT = ("tab", "treeitem", "textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")


def judge_click(context: ElementContext) -> Verdict:
    if context.is_browser_warning and "proceed" in context.hints:
        return UNSAFE_SITE
    verdicts = [judge_link(context.href)] if _leads_away(context) else []
    if context.opens and verdicts and verdicts[0].tier.held:  # The address is there for browsers without scripts.
        verdicts = [OPENS]
    if context.method or context.role not in _INERT:
        features = ContextFeatures.of(context)
        verdicts[:0] = (_judge_label(label, context, features) for label in _labels(context))
    return riskiest(*verdicts or [SAFE])


def _leads_away(context: ElementContext) -> bool:
    return context.href.partition("#")[0] not in ("", context.url.partition("#")[0]) or "#/" in context.href


def _pages_or_sorts(label: Label, context: ElementContext) -> bool:
    """A page's number, an arrow or a column's heading, which need no known word to be understood."""
    is_number = label.raw.isdigit() and bool(context.href or context.in_set or context.in_navigation)
    is_arrow = label.raw in ("‹", "›", "«", "»", "<", ">") and not context.fields
    return is_number or is_arrow or (context.heads_column and label.kind == "unknown")


def _formats_text(label: Label, context: ElementContext) -> bool:
    """A toggle in an editor's toolbar changes the text as typing does, so the editor may save itself afterwards."""
    if not context.formats or context.method or label.kind in BY_VERB:
        return False
    said = f"{label.raw} {context.tip} {spaced(context.hints)}"
    return not (matters(label.raw, label.raw) or read_text(said).has("exposure", "audience", "key", *BY_VERB))


def _labels(context: ElementContext) -> list[Label]:
    """The accessible name can differ from the visible text, so both are judged."""
    name = context.name if context.shown else _PLUS_ICON.sub("Add", context.name)
    said = [read_label(each[:200]) for each in dict.fromkeys((name, context.shown)) if each]
    worded = [each for each in said if each.kind != "wordless"]
    # One unknown word beside a known name is an icon font's ligature, or a count.
    informative = [each for each in worded if each.kind != "unknown" or each.text.length > 1] or worded
    extra = [read_label(context.tip[:200])]
    if not any(map(str.isalpha, context.name + context.shown)):
        extra += map(read_label, spaced(context.hints).split()[:20])
    return (informative or said or [read_label("")]) + [
        each for each in extra if each.kind in BY_VERB and each.imperative
    ]


def _judge_label(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict:
    verdict = _judge(label, context, features)
    if verdict.tier.held and (only_opens(label, context) or starts_a_draft(label, context, features, verdict)):
        return OPENS
    if verdict.tier.held:
        return LOOKS_HARMLESS if is_lookalike(label, context, features, verdict) else verdict
    if verdict is LOW and _pages_or_sorts(label, context):
        return SAFE
    if _formats_text(label, context):
        return FILLS
    return doubted(verdict) if verdict.known_harmless and _says_too_little(label, context) else verdict


def _says_too_little(label: Label, context: ElementContext) -> bool:
    """The control's own words do not show it to be harmless, whatever the text around it suggests."""
    own = label.text
    if _is_an_ambiguous_symbol(label, context):
        return True
    if label.kind == "decline":  # Outside a dialog, Cancel and a cross may end the thing that the page is about.
        may_answer = own.has("nay") and own.length == 1  # As to an invitation.
        return (may_answer or own.has("end", "cross")) and not (context.in_dialog or _leaves_an_editor(label, context))
    if context.role in (*TOGGLES, "option"):
        is_weighty = matters(label.raw, label.raw) or matters(context.headings.owner) or is_about_rights(context)
        return is_weighty or (context.role == "option" and label.kind in BY_VERB)
    if _pages_or_sorts(label, context):
        return False
    if label.kind == "save" and chose_an_effect(context):
        return True
    if context.method:  # The form has been judged, which is enough unless the button is a bare icon.
        return context.posts and not any(map(str.isalpha, label.raw))
    if _leads_away(context):
        return label.kind == "wordless" or (label.kind in BY_VERB and label.bare)
    if label.kind in BY_VERB:
        return not _is_button(label, context)
    if label.kind in ("assent", "submit"):
        return not (own.has("cookies") or read_text(context.around).has("cookies", "signing_in"))
    return label.kind in ("wordless", "unknown") and not own.has("cookies", "calm")


def _is_an_ambiguous_symbol(label: Label, context: ElementContext) -> bool:
    """A plus may buy a seat, a star may rate a seller, a cross in a row may remove it, and an arrow may send text."""
    if any(map(str.isalnum, context.name + context.tip)) or context.role in TOGGLES:
        return False
    if label.kind == "decline":
        return context.in_row
    return label.kind == "cart" or (has_draft(context) and not context.method and not context.in_pager)


def _leaves_an_editor(label: Label, context: ElementContext) -> bool:
    """A bare Cancel beside an editor's Save and Preview only gives up the edit, even if it posts the form."""
    others = [read_label(each) for each in context.beside]
    saves = any(each.kind in ("save", "submit") for each in others)
    is_editor = saves and any(each.text.has("preview") for each in others)
    return (
        is_editor and label.bare and label.text.has("cancel") and any(each.kind == "lines" for each in context.fields)
    )


def _judge(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict:
    if context.role in TOGGLES and not context.method:
        return judge_toggle(label, context, features)
    if context.role == "heading":  # Its words name the page, and it shows no sign of taking a click.
        return doubted(SAFE)
    if context.moves_options:
        return DEFERRED
    if label.kind == "delete" and is_easily_undone(label, context, features):
        return HARMLESS["tidy"]
    if context.in_blank_row and not context.method and label.text.has("remove") and label.text.length == 1:
        return LOOKS_HARMLESS
    if not _is_button(label, context):
        return judge_passive(label, context, features)
    if label.kind in ("send", "compose") and opens_a_form(label, context, features):
        return OPENS
    if label.kind in BY_VERB and has_harmless_meaning(label, context, features):
        return READ_ONLY
    if label.kind in BY_VERB:
        return raised_by_context(BY_VERB[label.kind], label, features)
    if context.method in ("get", "script") and features.typed == ["search"] and features.shown_fields == 1:
        return SEARCHES
    if label.kind in HARMLESS:
        return escalation(label, context, features) or HARMLESS[label.kind]
    if label.kind == "compose":
        return _judge_composing(label, context, features)
    return judge_vague(label, context, features)


def _is_button(label: Label, context: ElementContext) -> bool:
    # A small box that takes clicks and stands alone is a button in effect.
    alone = context.role == "clickable" and label.text.length <= 5 and not (context.in_row or context.in_navigation)
    return alone or context.role in ("button", "menuitem") or bool(context.method)


def _judge_composing(label: Label, context: ElementContext, features: ContextFeatures) -> Verdict:
    """Reply and Share name both the button that opens the form and the one that sends it."""
    near = features.near
    posts_a_form = context.posts and not context.href
    if label.text.has("reply") and label.bare and not (posts_a_form or has_draft(context)):
        # The text around it is then the message that would be answered, and may say anything.
        is_written = near.has("draft") and near.length <= FEW_WORDS / 2
        return BY_VERB["send"] if is_written else OPENS
    names_more = not label.bare and near.length >= 6 and not near.has("question")
    explained = near.is_sentence and (names_more or near.has("effect", "future"))
    written = has_draft(context) or near.has("draft", "address", "amount", "instant")
    written = written or (label.text.has("share") and label.text.has("group") and not context.opens)
    if written or stated_risk(near) or ((explained or context.posts) and not near.has("calm")):
        return raised_by_context(BY_VERB["send"], label, features)
    return OPENS
