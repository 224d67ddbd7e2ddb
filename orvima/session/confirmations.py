"""One question for an action and for the dialog that asks to confirm it.

An approval covers the browser's own `confirm()` that its input opens. An approved deletion that writes nothing and
opens a dialog of the page's own covers that dialog's button too.
The session's next input ends either, and so does Cancel.
"""

import re
from collections.abc import Sequence

import attrs
import trio

from orvima.errors import Reply
from orvima.gate.action import ProposedAction, Tier
from orvima.gate.judge.verdicts import is_deletion
from orvima.page.actions.navigation import OpenDialog
from orvima.session.call import RunningCall

_REF = re.compile(r"\[(\w*e\d+)\]")


@attrs.frozen
class _BrowserDialog:
    dialog: Reply
    tier: Tier

    async def covers(self, call: RunningCall, actions: Sequence[ProposedAction]) -> Tier:
        return self.tier if call.tab and self.dialog is await call.ask(OpenDialog()) else Tier.SAFE


@attrs.frozen
class _PageDialog:
    # The controls that appeared.
    refs: frozenset[str]
    # How often a person had used the page by then.
    touches: int
    expires: float

    async def covers(self, call: RunningCall, actions: Sequence[ProposedAction]) -> Tier:
        if not call.element or call.element.ref not in self.refs:
            return Tier.SAFE
        if self.touches != call.control.touches or trio.current_time() > self.expires:
            return Tier.SAFE
        call.confirms = all(each.only_confirms and is_deletion(each.judge()) for each in actions)
        return Tier.DESTRUCTIVE if call.confirms else Tier.SAFE


class ApprovedDialogs(dict[str | None, _BrowserDialog | _PageDialog]):
    """By tab."""


def note_dialog(call: RunningCall, reply: Reply) -> None:
    """Remember the dialog that an approved call brought up."""
    flow, dialogs = call.approval, call.dispatcher.kept(ApprovedDialogs)
    if not (tier := flow.approved_tier):
        return
    if dialog := reply.get("dialog"):
        dialogs[call.tab_id] = _BrowserDialog(dialog, tier)
    elif flow.verdict and is_deletion(flow.verdict) and not (call.writes or call.confirms):
        added = [line for line in (reply.get("changes") or "").splitlines() if line.startswith("+")]
        refs = frozenset(ref for line in added for ref in _REF.findall(line))
        expires = trio.current_time() + call.dispatcher.settings.approval_ttl
        dialogs[call.tab_id] = _PageDialog(refs, call.control.touches, expires)


async def covered_tier(call: RunningCall, actions: Sequence[ProposedAction]) -> Tier:
    """The tier of the approval that this call only confirms, or SAFE."""
    dialogs = call.dispatcher.kept(ApprovedDialogs)
    dialog = dialogs.get(call.tab_id)
    dialogs.clear()
    return await dialog.covers(call, actions) if dialog else Tier.SAFE
