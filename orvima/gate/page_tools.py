"""Turns the call of a page's own tool into proposed actions.

The page's words can get a call asked about sooner. They never vouch for it, so each write that it makes is judged.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import partial

import attrs

from orvima.gate import page_input
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.judge import ElementContext
from orvima.gate.judge.fields import MAY_SAVE_ITSELF
from orvima.gate.judge.verdicts import doubted, riskiest
from orvima.gate.requests.kinds import READ, Kind
from orvima.gate.requests.names import judge_name
from orvima.redact import shorten

_UNVOUCHED = Verdict(Tier.LOW, "Its name and its description do not speak of sending, paying, deleting or access.")
_WARNED = Verdict(Tier.OUTWARD, "The page says that this tool has consequences.")
# As in "Permanently deletes the note".
_LEADING_VERB = re.compile(
    r"(?:this tool |use this (?:tool )?to )?(?:\w+ly )?([a-z]+?)(?:(?<!s)s)?\b (?:an? |the )?(\w*)", re.I
)


def calling(
    site: str, name: str, description: str, warns: bool, shown: Mapping[str, str], button: ElementContext | None
) -> list[ProposedAction]:
    """`shown` has the arguments, with secrets masked. `button` is that of the form that the tool submits."""
    action = ProposedAction(
        site=site,
        what=f"call the page's tool {json.dumps(name, ensure_ascii=False)}",
        nearby_text=shorten(" ".join(description.split()), 300),
        sends=shown,
        digest=hashlib.sha256(description.encode(errors="replace")).hexdigest(),
        judge=partial(judge_page_tool, name, description, warns),
    )
    if not button:
        return [action]
    click = page_input.clicking(button)
    # The fields that the call leaves as they are go with it too.
    sends = {**shown, **{label: value for label, value in click.sends.items() if label not in shown}}
    action = attrs.evolve(action, sends=sends, overwrites=frozenset(shown), digest=action.digest + click.digest)
    return [action, attrs.evolve(action, judge=lambda: doubted(click.judge()))]


def filling(site: str, name: str, shown: Mapping[str, str]) -> ProposedAction:
    """The tool of a form that leaves submitting to a later click."""
    what = f"fill the page's form {json.dumps(name, ensure_ascii=False)}"
    return ProposedAction(site=site, what=what, sends=shown, judge=lambda: MAY_SAVE_ITSELF)


def judge_page_tool(name: str, description: str, warns: bool) -> Verdict:
    judgements = [by_name := judge_name(name)]
    if by_name is not READ and (lead := _LEADING_VERB.match(description)):
        judgements.append(judge_name(" ".join(lead.groups()).lower()))
    risks = [
        Verdict(each.tier, f"By the page's own words, this tool would {each.effect}.")
        for each in judgements
        if each and each.kind is Kind.RISKY
    ]
    return riskiest(*risks, _WARNED if warns else _UNVOUCHED)
