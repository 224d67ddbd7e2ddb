"""Changes what the session's tabs emulate, and reports what that does to this one."""

from collections.abc import Mapping
from typing import Any

import attrs

from orvima.cdp.connection import CdpError, Command
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.effects.settling import WORK_SECONDS
from orvima.page.effects.tracker import EffectTracker
from orvima.page.state.emulation import Emulation


@attrs.frozen(kw_only=True)
class Emulate(Action):
    # Fields of `Emulation`.
    changes: Mapping[str, Any]
    reset: bool

    async def perform(self, tracker: EffectTracker) -> None:
        page, overrides = tracker.page, tracker.page.services.overrides
        user_agent = (await page.browser.root.send("Browser.getVersion"))["userAgent"]
        await tracker.watch()
        await tracker.before_input()
        before = overrides.emulation
        wanted = attrs.evolve(Emulation() if self.reset else before, user_agent=user_agent, **self.changes)
        commands = overrides.emulate(wanted)
        # Another tab may be stopped at a dialog, and takes the change when it goes on.
        await page.until(lambda: all(each.done for each in commands if each.session is page.session), WORK_SECONDS)
        await page.until(lambda: not _refusal(commands) or all(each.done for each in commands), 1)
        if refusal := _refusal(commands):
            overrides.emulate(before)
            self.call.nothing_landed()
            if "Invalid" in refusal.reason:
                hint = "A timezone is like Europe/Paris, and a locale like fr-FR."
                raise OrvimaError("bad_argument", f"The browser says “{refusal.reason}”. Nothing was changed. {hint}")
            raise OrvimaError(
                "unavailable",
                f"The browser says “{refusal.reason}”. Another session may be emulating that on this site.",
            )
        tracker.conclude(True)

    async def confirm(self, tracker: EffectTracker) -> None:
        tracker.seen.facts["emulating"] = tracker.page.services.overrides.emulation.facts() or "nothing"


def _refusal(commands: list[Command]) -> CdpError | None:
    """Tabs that share a process share a timezone and a locale, which only one of them can set."""
    taken = {each.method for each in commands if each.done and not each.error}
    errors = (each.error for each in commands if each.method not in taken and not each.session.ended)
    return next((each for each in errors if isinstance(each, CdpError)), None)
