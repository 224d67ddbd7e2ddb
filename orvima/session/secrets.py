"""Puts secrets in the place of `{{secret:NAME}}`, at the last moment and only for a frame of their own site."""

import re
from functools import partial

from orvima.errors import OrvimaError
from orvima.gate import vault
from orvima.page.actions.hiding import HideValue, OriginOf
from orvima.redact import PLACEHOLDER, StoredSecret
from orvima.tools.browse.acting import TextArgs, TypeArgs
from orvima.tools.call import Call
from orvima.tools.declaration import Args
from orvima.tools.keyrings import from_keyring


async def with_secrets(args: Args, call: Call, passwords: set[str]) -> Args:
    if not isinstance(args, TextArgs) or not (names := set(PLACEHOLDER.findall(args.text))):
        return args
    field = call.elements[0].as_field()
    origin = await call.ask(OriginOf(field))
    variables = call.dispatcher.settings.variables
    secrets = {name: await from_keyring(partial(vault.find, name, variables)) for name in names}
    for secret in secrets.values():
        if not secret.may_go_to(origin):
            over = " over https" if secret.site.covers(origin) else ""
            raise OrvimaError("blocked", f"{secret.name} is for {secret.site}{over}, and that field is on {origin}.")
        if re.search(r"[\r\n]", secret.value) and isinstance(args, TypeArgs):
            raise OrvimaError("bad_argument", f"{secret.name} has a line break, which would press Enter. Fill it.")
        passwords.discard(secret.value)
        passwords.add(StoredSecret(secret.value))
    await call.ask(HideValue(field))
    return args.model_copy(update={"text": PLACEHOLDER.sub(lambda found: secrets[found[1]].value, args.text)})
