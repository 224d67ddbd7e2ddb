"""The permissions that sessions have granted to sites.

Each is a debugger's override, which the browser never stores, and drops if the connection ends. The browser cannot
keep one to a single tab, so it is ended as soon as no tab that asked for it shows the site.
"""

from typing import NamedTuple

from orvima.cdp.connection import CdpSession, Command
from orvima.cdp.contexts import in_context


class Grant(NamedTuple):
    context: str | None
    # The origin of the tab's page, and that of the frame which asked.
    site: str
    frame_site: str
    # As the Permissions API names it.
    name: str


class Holder(NamedTuple):
    session_id: str
    target_id: str


class Grants:
    def __init__(self, root: CdpSession) -> None:
        self._root = root
        self._holders: dict[Grant, set[Holder]] = {}

    def join(self, grant: Grant, holder: Holder) -> bool:
        """Let a tab hold what its session has granted. False if only other sessions have granted it."""
        alike = [held for each, held in self._holders.items() if each._replace(frame_site=grant.frame_site) == grant]
        own = [held for held in alike if any(each.session_id == holder.session_id for each in held)]
        for held in own:
            held.add(holder)
        return bool(own) or not alike

    def give(self, grant: Grant, holder: Holder) -> Command:
        self._holders.setdefault(grant, set()).add(holder)
        return self._set(grant)

    def end(self, holder: Holder, except_site: str | None = None) -> None:
        for grant, held in self._holders.items():
            if grant.site != except_site:
                held.discard(holder)
        contexts = {grant.context for grant, held in self._holders.items() if not held}
        self._holders = {grant: held for grant, held in self._holders.items() if held}
        # An override can only be removed with all the others of its context.
        for context in contexts:
            self._root.post("Browser.resetPermissions", **in_context(context))
        for grant in self._holders:
            if grant.context in contexts:
                self._set(grant)

    def _set(self, grant: Grant) -> Command:
        return self._root.post(
            "Browser.setPermission",
            permission={"name": grant.name},
            setting="granted",
            origin=grant.site,
            embeddedOrigin=grant.frame_site,
            **in_context(grant.context),
        )
