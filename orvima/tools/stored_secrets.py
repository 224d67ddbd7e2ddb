"""Looking up the stored secrets that a call names as `{{secret:NAME}}`."""

from collections.abc import Mapping
from functools import partial

from orvima.errors import OrvimaError
from orvima.gate import vault
from orvima.redact import PLACEHOLDER
from orvima.tools.call import Call
from orvima.tools.keyrings import from_keyring
from orvima.urls import origin_of


async def secrets_in(text: str, call: Call, origin: str, place: str) -> dict[str, vault.Secret]:
    """By name. Refuses unless each may go to `origin`. `place` is what stands there, such as "field"."""
    variables = call.dispatcher.settings.variables
    names = set(PLACEHOLDER.findall(text))
    secrets = {name: await from_keyring(partial(vault.find, name, variables)) for name in names}
    for secret in secrets.values():
        if not secret.may_go_to(origin):
            over = " over https" if secret.site.covers(origin) else ""
            raise OrvimaError("blocked", f"{secret.name} is for {secret.site}{over}, and that {place} is on {origin}.")
    if secrets and origin_of(origin) in call.dispatcher.tabs.services.overrides.scripted_sites:
        raise OrvimaError(
            "blocked",
            f"dev_route may have given code to pages of {origin}, so this session gives them no stored secret.",
        )
    return secrets


def filled_in(text: str, secrets: Mapping[str, vault.Secret]) -> str:
    return PLACEHOLDER.sub(lambda found: secrets[found[1]].value, text)
