"""Opens the dashboard when an action is held and nobody can be asked in any other way."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio

from orvima import system
from orvima.gate.ledger import Approval
from orvima.web.host import Host

# Time for a client or a terminal to take the question up.
GRACE_SECONDS = 2.5
# Time for the dashboard to load, before it is thought not to have.
_QUIET_SECONDS = 30.0


async def open_dashboard_when_needed(host: Host, url: Callable[[], str]) -> None:
    gate = host.runtime.gate
    handled: set[str] = set()

    def unseen() -> list[Approval]:
        return [each for each in gate.waiting() if each.id not in handled and not each.asker]

    while True:
        await gate.changed.until(unseen)
        first_seen = {each.id for each in unseen()}
        await trio.sleep(GRACE_SECONDS)
        due = [each for each in unseen() if each.id in first_seen]
        handled = (handled & {each.id for each in gate.waiting()}) | {each.id for each in due}
        asking = [host.runtime.sessions.get(each.question.session) for each in due]
        launches = [each.settings.launch for each in asking if each]
        desktops = [each.desktop for each in launches if not each.headless and system.has_display(each.desktop)]
        if desktops and not host.viewers:
            # In a process of its own, on the desktop of the controller, which may not be the hub's.
            command, env = [sys.executable, "-m", "webbrowser", "-t", url()], {**os.environ, **desktops[0]}
            show = partial(subprocess.run, command, env=env, stdout=subprocess.DEVNULL, start_new_session=True)
            with trio.move_on_after(_QUIET_SECONDS), suppress(OSError):
                await trio.to_thread.run_sync(show, abandon_on_cancel=True)
                await host.changed.until(lambda: host.viewers)
