"""Keeps a planner from repeating what cannot be undone, or what may already have happened. Pure."""

import re
from collections.abc import Hashable, Sequence

import attrs

from orvima.errors import Reply
from orvima.page.message import Write

_ENTERS_VALUES = ("browse_fill", "browse_select", "browse_set_files")
_HARMLESS_KEYS = re.compile(r"(?:Shift\+)?Tab|Escape|Arrow\w+|Page\w+|Home|End", re.IGNORECASE)


@attrs.frozen
class SentInput:
    """A call that sends input, in terms that outlast its ref."""

    tool: str
    args: Reply
    element: Reply | None
    url: str

    @property
    def commits(self) -> bool:
        """It could set something off, where the others only enter a value or move the focus."""
        if self.tool == "browse_type":
            return "\n" in self.args.get("text", "") or "\r" in self.args.get("text", "")
        if self.tool == "browse_press":
            return not _HARMLESS_KEYS.fullmatch(self.args.get("key", ""))
        return self.tool not in (*_ENTERS_VALUES, "browse_close_tab")

    @property
    def subject(self) -> str:
        if self.element:
            return repr([self.element.get(key) for key in ("role", "name", "row", "scope", "href")])
        return repr((self.tool, sorted((key, value) for key, value in self.args.items() if key != "reason")))

    @property
    def place(self) -> str:
        return re.split(r"[?#]", self.url)[0] if self.tool.startswith("browse_") else self.tool

    @property
    def follows_link(self) -> bool:
        return self.tool == "browse_click" and self.element is not None and self.element["role"] == "link"


@attrs.define
class RepeatGuard:
    # Attempts that may or may not have taken effect.
    unknown: list[SentInput] = attrs.Factory(list)
    _done: set[Hashable] = attrs.Factory(set)
    _entered: dict[str, str] = attrs.Factory(dict)
    # The last two different things that were set off. A dialog's OK means what the one before it meant.
    _recent: tuple[str, str] = ("", "")

    def _key(self, sent: SentInput) -> Hashable:
        confirms = sent.tool == "browse_dialog" or (sent.element or {}).get("scope")
        opener = self._recent[0 if self._recent[1] == sent.subject else 1] if confirms else ""
        return (sent.url, sent.subject, frozenset(self._entered.items()), opener)

    def objection(self, sent: SentInput) -> str | None:
        if not sent.commits:
            return None
        for earlier in self.unknown:
            # On that page, Enter or another button could send the same form.
            if earlier.subject == sent.subject or (earlier.place == sent.place and not sent.follows_link):
                return (
                    "Not done: an earlier action here may have taken effect, and this could repeat it. "
                    "Look for signs of it, then finish and say what you know."
                )
        if self._key(sent) in self._done:
            return "Not done: you have already done this, and it cannot be undone. Check the result, or finish."
        return None

    def record(self, sent: SentInput, reply: Reply, writes: Sequence[Write], risky: bool) -> bool:
        """Returns whether it cannot be undone. `risky` says that the gate took it for outward or destructive."""
        if not sent.commits:
            if reply["ok"] and (value := sent.args.get("text") or sent.args.get("value")):
                self._entered[(sent.element or {}).get("name", "")] = str(value)
            return False
        own = [each for each in writes if risky or each.same_origin]  # The rest go to trackers.
        # With a server error or no answer, it is not known what the server did.
        unsettled = reply.get("verified") is not True and any(not each.status or each.status >= 500 for each in own)
        unknown = reply.get("code") == "outcome_unknown" or bool(reply.get("outcome_unknown")) or unsettled
        landed = (reply["ok"] or reply.get("code") == "expectation") and "invalid" not in reply
        lasting = landed and (risky or (bool(writes) and reply.get("verified") is not True))
        if unknown:
            self.unknown.append(sent)
        elif lasting:
            self._done.add(self._key(sent))
        if landed and sent.subject != self._recent[1] and not sent.follows_link:
            self._recent = (self._recent[1], sent.subject)
        return unknown or lasting
