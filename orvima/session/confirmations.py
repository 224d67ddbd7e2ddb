"""One question for an action and for the dialog that asks to confirm it.

An approval covers the browser's own `confirm()` that its input opens. An approved deletion that writes nothing, and
asks in a dialog, a row or a page of its own, covers the button that confirms. So does an approval to publish, on
such a page. The next input or Cancel ends each.
"""

import re
from collections.abc import Sequence

import attrs
import trio

from orvima.errors import Reply
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.judge.verdicts import BY_VERB, UNKNOWN, is_deletion
from orvima.gate.requests.kinds import DELETES
from orvima.page.actions.dialogs import OpenDialog
from orvima.page.state.permissions import blocking_dialog
from orvima.session.call import RunningCall

_REF = re.compile(r"\[(\w*e\d+)\]")


@attrs.frozen
class _BrowserDialog:
    dialog: Reply
    tier: Tier

    async def covers(self, call: RunningCall, actions: Sequence[ProposedAction]) -> Tier:
        is_open = call.tab and self.dialog is await call.ask(OpenDialog())
        return self.tier if is_open and not any(each.sends for each in actions) else Tier.SAFE


@attrs.frozen
class _PageDialog:
    # The controls in the lines that appeared or changed.
    refs: frozenset[str]
    # How often a person had used the page by then.
    touches: int
    expires: float
    # What was approved deletes, and otherwise sends.
    deletes: bool

    async def covers(self, call: RunningCall, actions: Sequence[ProposedAction]) -> Tier:
        if not call.element or call.element.ref not in self.refs:
            return Tier.SAFE
        if self.touches != call.control.touches or trio.current_time() > self.expires:
            return Tier.SAFE
        call.confirms = all(each.only_confirms and self._is_the_same(each.judge()) for each in actions)
        return Tier.SAFE if not call.confirms else Tier.DESTRUCTIVE if self.deletes else Tier.OUTWARD

    def _is_the_same(self, verdict: Verdict) -> bool:
        return _may_be_the_deletion(verdict) if self.deletes else verdict == BY_VERB["send"]


def _may_be_the_deletion(verdict: Verdict) -> bool:
    """A bare Yes does not say what it agrees to."""
    return is_deletion(verdict) or verdict == UNKNOWN or not (verdict.tier.held or verdict.known_harmless)


class ApprovedDialogs(dict[str | None, _BrowserDialog | _PageDialog]):
    """By tab."""


def note_dialog(call: RunningCall, reply: Reply) -> None:
    """Remember the dialog that an approved call brought up."""
    dialogs = call.dispatcher.kept(ApprovedDialogs)
    if (tier := call.approval.approved_tier) and (dialog := blocking_dialog(reply)):
        dialogs[call.tab_id] = _BrowserDialog(dialog, tier)
        return
    # The question may have been about a link's request, and not about the click.
    flow = call.approval if tier or not reply.get("page") else call.request_approval
    if not flow or not flow.approved_tier or not flow.verdict or call.writes or call.confirms:
        return
    deletes = is_deletion(flow.verdict) or flow.verdict == DELETES.verdict
    if deletes or flow.verdict == BY_VERB["send"]:
        # A dialog for sending may name new recipients, so there only a page that asks is covered.
        shown = [line for line in (reply.get("changes") or "").splitlines() if deletes and line.startswith(("+", "~"))]
        refs = frozenset(ref for line in [*shown, reply.get("page") or ""] for ref in _REF.findall(line))
        expires = trio.current_time() + call.dispatcher.settings.approval_ttl
        own = {each.ref for each in call.elements}
        dialogs[call.tab_id] = _PageDialog(refs - own, call.control.touches, expires, deletes)


async def covered_tier(call: RunningCall, actions: Sequence[ProposedAction]) -> Tier:
    """The tier of the approval that this call only confirms, or SAFE."""
    dialogs = call.dispatcher.kept(ApprovedDialogs)
    dialog = dialogs.get(call.tab_id)
    dialogs.clear()
    return await dialog.covers(call, actions) if dialog else Tier.SAFE
