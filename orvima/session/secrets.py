"""A session's secrets: putting stored ones into fields, and keeping all of them out of replies and the journal."""

import re
from collections.abc import Collection
from functools import partial
from typing import Any

from orvima.errors import OrvimaError, Reply
from orvima.gate import vault
from orvima.page.actions.keyboard import HideValue, OriginOf
from orvima.redact import DISTINCTIVE_LENGTH, PLACEHOLDER, StoredSecret, mask_cards, mask_known, mask_passwords
from orvima.tools.browse.acting import TextArgs, TypeArgs
from orvima.tools.call import Call
from orvima.tools.declaration import Args
from orvima.tools.keyrings import from_keyring
from orvima.tools.render import each_text

# Outlines and results are large, and hold more of the user's accounts than a record needs.
_OUTCOME_FIELDS = (
    "ok", "code", "error", "verified", "mutating", "note", "url", "status", "changes", "requests", "downloads",
    "dialog",
)  # fmt: skip
_OUR_WORDS = ("code", "ref", "to_ref", "tab", "tool", "image", "remaining")


async def with_secrets(args: Args, call: Call, passwords: set[str]) -> Args:
    """Replace each `{{secret:NAME}}` just before the input, and only for a frame of the secret's own site."""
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


def scrubbed(value: Any, passwords: Collection[str]) -> Any:
    """Mask passwords and card numbers in a value that goes to the journal."""
    return each_text(
        value, lambda text: mask_cards(mask_passwords(mask_known(text[:5000], passwords)[:4000])), _OUR_WORDS
    )


def masked(reply: Reply, passwords: Collection[str]) -> Reply:
    """Mask passwords in a reply. One that the agent typed and that could be a word stays, or it would garble pages."""
    distinct = [
        each
        for each in passwords
        if isinstance(each, StoredSecret) or (len(each) >= DISTINCTIVE_LENGTH and not each.isalpha())
    ]
    return dict(each_text(reply, lambda text: mask_known(text, distinct), _OUR_WORDS)) if distinct else reply


def outcome_of(reply: Reply) -> Reply:
    return {key: reply[key] for key in _OUTCOME_FIELDS if key in reply}
