"""Secrets in the OS keyring, each bound to a site. Blocking: a keyring may stop to ask its user."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import attrs

from orvima.errors import OrvimaError
from orvima.gate.url_policy import Site
from orvima.urls import host_and_port, is_loopback

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

NAME = r"[A-Za-z]\w{0,63}"
# Windows keeps 1,280 characters an entry.
MAX_LENGTH = 1000
_SERVICE = "orvima"
# A keyring cannot be listed, so one entry names the others. No secret can have this name.
_INDEX = ".index"


@attrs.frozen
class Secret:
    name: str
    site: Site
    value: str = attrs.field(repr=False)

    def may_go_to(self, url: str) -> bool:
        encrypted = not url.startswith("http:") or is_loopback(host_and_port(url)[0])
        return self.site.covers(url) and (encrypted or self.site.plain)


class NoKeyring(OrvimaError):
    def __init__(self, cause: Exception, name: str) -> None:
        super().__init__(
            "unavailable",
            f"The system's keyring cannot be used ({type(cause).__name__}). Unlock it, or set ORVIMA_SECRET_{name} to "
            f"the secret and ORVIMA_SECRET_{name}_SITE to its site.",
        )


@contextmanager
def _keyring(name: str = "NAME") -> Iterator["KeyringBackend"]:
    import keyring
    import keyring.errors

    try:
        yield keyring.get_keyring()
    except (keyring.errors.KeyringError, OSError) as error:
        raise NoKeyring(error, name) from None


def _key(name: str) -> str:
    if not re.fullmatch(NAME, name, re.ASCII):
        raise OrvimaError("bad_argument", f"{name[:80]!r} cannot name a secret. Use letters, digits and underscores.")
    return name.upper()


def _variable(name: str, variables: Mapping[str, str]) -> Secret | None:
    named = {key.upper(): value for key, value in variables.items()}
    variable = f"ORVIMA_SECRET_{name}"
    if not named.get(variable):
        return None
    if not named.get(f"{variable}_SITE"):
        raise OrvimaError("blocked", f"{variable} is bound to no site. Set {variable}_SITE to the host it is for.")
    return Secret(name, Site.parse(named[f"{variable}_SITE"]), named[variable])


def find(name: str, variables: Mapping[str, str]) -> Secret:
    """Look a secret up in the controller's environment variables, and then in the keyring."""
    key = _key(name)
    if secret := _variable(key, variables):
        return secret
    try:
        with _keyring(key) as ring:
            stored = ring.get_password(_SERVICE, key)
    except NoKeyring as error:
        raise OrvimaError("not_found", f"There is no secret {key}. {error}") from None
    if not stored:
        raise OrvimaError("not_found", f"There is no secret {key}. Your user adds one with `orvima secret set`.")
    site, _, value = stored.partition(" ")
    return Secret(key, Site.parse(site), value)


def _index(ring: "KeyringBackend") -> list[str]:
    return list(json.loads(ring.get_password(_SERVICE, _INDEX) or "[]"))


def store(name: str, site: Site, value: str) -> None:
    key = _key(name)
    if not 0 < len(value) <= MAX_LENGTH:
        raise OrvimaError("bad_argument", f"A secret has 1 to {MAX_LENGTH} characters; this has {len(value)}.")
    with _keyring(key) as ring:
        ring.set_password(_SERVICE, _INDEX, json.dumps(sorted({*_index(ring), key})))
        ring.set_password(_SERVICE, key, f"{site} {value}")


def remove(name: str) -> None:
    key = find(name, {}).name
    with _keyring() as ring:
        ring.delete_password(_SERVICE, key)
        ring.set_password(_SERVICE, _INDEX, json.dumps([each for each in _index(ring) if each != key]))


def sites_by_name(variables: Mapping[str, str]) -> dict[str, str]:
    """The site of each secret, whether it is in the controller's environment variables or in the keyring."""
    names = (re.fullmatch(r"ORVIMA_SECRET_(\w+)_SITE", each.upper()) for each in variables)
    given = {secret.name: str(secret.site) for name in names if name and (secret := _variable(name[1], variables))}
    try:
        with _keyring() as ring:
            entries = {key: ring.get_password(_SERVICE, key) for key in _index(ring)}
    except NoKeyring:
        if not given:
            raise
        entries = {}
    return {key: entry.partition(" ")[0] for key, entry in entries.items() if entry} | given
