"""The permissions that sessions have granted to sites.

Each is a debugger's override, which the browser never stores, and drops if the connection ends.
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


class Grants:
    def __init__(self, root: CdpSession) -> None:
        self._root = root
        self._holders: dict[Grant, set[str]] = {}

    def is_only_for_others(self, grant: Grant, user: str) -> bool:
        """Whether the site has the permission because another session granted it."""
        holders = [
            users for each, users in self._holders.items() if each._replace(frame_site=grant.frame_site) == grant
        ]
        return bool(holders) and not any(user in users for users in holders)

    def give(self, grant: Grant, user: str) -> Command:
        self._holders.setdefault(grant, set()).add(user)
        return self._set(grant)

    def end(self, user: str) -> None:
        contexts = {grant.context for grant, users in self._holders.items() if users == {user}}
        self._holders = {grant: left for grant, users in self._holders.items() if (left := users - {user})}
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
