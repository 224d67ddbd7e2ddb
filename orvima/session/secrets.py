"""A session's secrets: putting stored ones into fields, and keeping all of them out of replies and the journal."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from orvima.errors import OrvimaError, Reply
from orvima.known_secrets import KnownSecrets, Reader
from orvima.page.actions.keyboard import ExpectSecrets, OriginOf
from orvima.redact import MASK, PLACEHOLDER, mask_cards, mask_url_credentials
from orvima.tools.browse.acting import TextArgs, TypeArgs
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect
from orvima.tools.render import each_text
from orvima.tools.stored_secrets import filled_in, secrets_in

# Outlines and results are large, and hold more of the user's accounts than a record needs.
_OUTCOME_FIELDS = (
    "ok", "code", "error", "verified", "mutating", "note", "url", "status", "changes", "requests", "downloads",
    "dialog", "path", "checked",
)  # fmt: skip
_OUR_WORDS = (
    "code",
    "ref",
    "to_ref",
    "tab",
    "tool",
    "image",
    "remaining",
    "tier",
    "decision",
    "role",
    "cursor",
    "opener",
)
# A script's result is masked where it is made.
_MASKED_ALREADY = (*_OUR_WORDS, "result")
# Orvima's own sentences. A page's words stand in them only inside quotes and URLs.
_SENTENCES = ("error", "note", "more", "reason")
_UNQUOTED = re.compile(r'"(?:[^"\\]|\\.)*"|“[^”]*”|\S*/\S+|([^\s"“]+)')
# An outline's roles, refs and states, and the name of a stored secret.
_SYNTAX = re.compile(
    r'(\b[a-z]+(?= "[^"\n]*" \[[ef]\d| \[[ef]\d)|\[(?:f\d+:)?e\d+\](?: (?:filled|checked|disabled|selected))*'
    r"|\{\{secret:\w+\}\})"
)
_URL_VALUE = re.compile(r"[=#?]([^=#&]+)(?![^#&])")
_FIELD_VALUE = re.compile(r'(?:(?<= = )|(?<=holds )|(?<=it to ))"(?:[^"\\]|\\.)*"')


async def with_secrets(args: Args, call: Call) -> Args:
    """Replace each `{{secret:NAME}}` just before the input, and only for a frame of the secret's own site."""
    if not isinstance(args, TextArgs) or not PLACEHOLDER.search(args.text):
        return args
    field = call.elements[0].as_field()
    secrets = await secrets_in(args.text, call, await call.ask(OriginOf(field)), "field")
    for secret in secrets.values():
        if re.search(r"[\r\n]", secret.value) and (isinstance(args, TypeArgs) or field.terminal):
            raise OrvimaError("bad_argument", f"{secret.name} has a line break, which would press Enter here.")
    await call.ask(ExpectSecrets(field, [each.value for each in secrets.values()]))
    return args.model_copy(update={"text": filled_in(args.text, secrets)})


def note_arguments(args: Args, call: Call, secrets: KnownSecrets) -> None:
    """Learn the secrets that the agent types, before the journal records it or a page repeats it."""
    for value in args.secrets(call.elements):
        secrets.add(value, Reader.JOURNAL, [call.tab.url] if call.tab else [])


def note_agents_texts(args: Args, effect: Effect, secrets: KnownSecrets) -> None:
    """Learn the agent's own texts. One that it only looks for gets into no page, so it uncovers nothing there."""
    if not secrets:
        return
    for name, value in vars(args).items():
        if isinstance(value, str):
            secrets.agent_said(value)
            if name == "text" and effect is not Effect.READS:
                secrets.agent_wrote(value)
    for url in args.addresses():
        for value in (url, *_URL_VALUE.findall(url)):
            secrets.agent_wrote(unquote_plus(value))


def masked(reply: Reply, secrets: KnownSecrets, url: str | None = None) -> Reply:
    """A reply as the model may see it. `url` is that of the tab, for a reply that names none."""
    return dict(_masked(reply, partial(secrets.mask, reader=Reader.MODEL), url)) if secrets else reply


def scrubbed(value: Any, secrets: KnownSecrets, url: str | None = None) -> Any:
    """A value as the journal may keep it: without passwords, codes, keys, tokens and card numbers."""
    value = each_text(value, lambda text: text[:5000], _OUR_WORDS)
    value = _masked(value, partial(secrets.mask, reader=Reader.JOURNAL), url) if secrets else value
    return each_text(value, lambda text: mask_cards(mask_url_credentials(text[:4000])), _OUR_WORDS)


def _masked(value: Any, mask: Callable[..., str], url: str | None, key: str = "") -> Any:
    """Mask secrets in every text, but never Orvima's own words: the gap would spell the secret out."""
    if isinstance(value, dict):
        url = own if isinstance(own := value.get("url"), str) and own.startswith("http") else url
        return {
            name: item if name in _MASKED_ALREADY else _masked(item, mask, url, name) for name, item in value.items()
        }
    if isinstance(value, list):
        return [_masked(item, mask, url, key) for item in value]
    if not isinstance(value, str):
        return value
    return mask(value, url=url, ours=_UNQUOTED if key in _SENTENCES else _SYNTAX)


def outcome_of(reply: Reply, call: Call) -> Reply:
    outcome = {key: reply[key] for key in _OUTCOME_FIELDS if key in reply}
    if "steps" in reply:  # Each step has recorded its own changes, knowing whether they show a code.
        outcome.pop("changes", None)
    if any(each.code for each in call.elements):  # A code may be spread over boxes, or be too short to look for.
        return dict(each_text(outcome, partial(_FIELD_VALUE.sub, f'"{MASK}"')))
    return outcome
