"""One question for a deletion whose button gave no sign that it only opens a dialog of the page's own.

If the approved input wrote nothing and opened a dialog, the approval also covers that dialog's button, as it covers
the browser's own `confirm()`. The next input to the tab ends that, whatever it is.
"""

import re
from collections.abc import Sequence

import attrs
import trio

from orvima.errors import Reply
from orvima.gate.action import ProposedAction, Tier
from orvima.gate.judge.verdicts import is_deletion
from orvima.session.call import RunningCall

_REF = re.compile(r"\[(\w*e\d+)\]")


@attrs.frozen
class _Opened:
    # The controls that appeared.
    refs: frozenset[str]
    # How often a person had used the page by then.
    touches: int
    expires: float


class _OpenedByTab(dict[str | None, _Opened]):
    pass


def note_confirmation(call: RunningCall, reply: Reply) -> None:
    """Remember what an approved deletion brought up in place of deleting."""
    flow = call.approval
    if flow.approved_tier and flow.verdict and is_deletion(flow.verdict) and not (call.writes or call.confirms):
        added = [line for line in (reply.get("changes") or "").splitlines() if line.startswith("+")]
        refs = frozenset(ref for line in added for ref in _REF.findall(line))
        expires = trio.current_time() + call.dispatcher.settings.approval_ttl
        call.dispatcher.kept(_OpenedByTab)[call.tab_id] = _Opened(refs, call.control.touches, expires)


def confirmed_tier(call: RunningCall, actions: Sequence[ProposedAction]) -> Tier:
    """The tier of the approval that this call only confirms, or SAFE."""
    opened = call.dispatcher.kept(_OpenedByTab).pop(call.tab_id, None)
    if not opened or not call.element or call.element.ref not in opened.refs:
        return Tier.SAFE
    if opened.touches != call.control.touches or trio.current_time() > opened.expires:
        return Tier.SAFE
    call.confirms = all(each.only_confirms and is_deletion(each.judge()) for each in actions)
    return Tier.DESTRUCTIVE if call.confirms else Tier.SAFE
