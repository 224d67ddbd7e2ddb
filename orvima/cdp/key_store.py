"""Choosing the key store that a profile is opened with: always the one that its cookies were encrypted with."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from orvima import system
from orvima.cdp.stored_cookies import StoredCookies
from orvima.errors import OrvimaError
from orvima.settings import Launch

_FLAG = "--password-store"


class KeyStore(NamedTuple):
    # None where the system leaves no choice.
    name: str | None = None
    # The address of the D-Bus that it is on.
    bus: str | None = None

    @classmethod
    def recorded(cls, profile: Path) -> "KeyStore":
        """The key store that the profile was last opened with."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(_record_of(profile).read_bytes())
            if all(isinstance(stored[field], str | None) for field in cls._fields):
                return cls(stored["name"], stored["bus"])
        return cls()

    def record(self, profile: Path) -> None:
        if self != self.recorded(profile):
            _record_of(profile).write_text(json.dumps(self._asdict()), encoding="utf-8")

    @property
    def is_keyring(self) -> bool:
        return self.name not in (None, system.BASIC_STORE)

    def applied_to(self, launch: Launch) -> Launch:
        args = (*launch.args, f"{_FLAG}={self.name}") if self.name else launch.args
        return launch._replace(args=args, desktop={**launch.desktop, **({system.BUS: self.bus} if self.bus else {})})


def _record_of(profile: Path) -> Path:
    return profile / "orvima-key-store.json"


def key_stores_to_try(profile: Path, launch: Launch, cookies: StoredCookies) -> list[KeyStore]:
    """The key stores that may be the profile's, likeliest first. Raises if its own is out of reach."""
    if not system.KEY_STORE_CHOICE:
        return [KeyStore()]
    asked, last, basic = launch.argument(_FLAG), KeyStore.recorded(profile), KeyStore(system.BASIC_STORE)
    if not cookies.need_key and asked:
        return [KeyStore(asked, launch.desktop.get(system.BUS))]
    if not cookies.need_key and cookies.by_tag:
        return [basic]
    # The last bus serves a client that has no way to find it, for as long as that login lasts.
    buses = filter(None, dict.fromkeys([launch.desktop.get(system.BUS), last.bus]))
    reachable = [KeyStore(name, bus) for bus in buses for name in system.keyrings_on(bus)]
    usual = system.desktops_keyring(launch.desktop)
    if not cookies.need_key:  # With no cookies to lose, a profile counts as new.
        return [next((store for name in (last.name, usual) for store in reachable if store.name == name), basic)]
    # A profile with no record may have been made on another desktop. Only the browser can tell which key fits.
    own = asked or (last.name if last.is_keyring else None)
    stores = sorted((each for each in reachable if own in (None, each.name)), key=lambda each: each.name != usual)
    if stores:
        return stores
    if asked:
        raise not_opened(profile, f"which {_FLAG}={asked} does not reach. Take that flag out of ORVIMA_BROWSER_ARGS")
    raise not_opened(
        profile,
        "which cannot be reached from here. Log in to your desktop and start the client there, "
        f"or pass {system.BUS} in the client's configuration",
    )


def not_opened(profile: Path, why: str) -> OrvimaError:
    last = KeyStore.recorded(profile)
    keyring = system.key_store_title(last.name if last.is_keyring else None)
    return OrvimaError(
        "unavailable",
        f"The sign-ins in {profile} are encrypted with {keyring}, {why}. They are kept as they were, and no page was "
        "opened. To browse without them, set another ORVIMA_HOME.",
    )
