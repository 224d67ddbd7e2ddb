"""Passing Orvima's variables through a client that withholds them. An entry names them, and holds no values."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from orvima.settings import DESKTOP

# Named even when unset, so that they can be set later. Secrets have names of the user's choosing.
VARIABLES = tuple(
    f"ORVIMA_{name}"
    for name in (
        "HOME", "PORT", "BROWSER_PATH", "BROWSER_ARGS", "ATTACH_TAB", "ATTACH_TIMEOUT", "DOWNLOAD_DIR", "TYPE_DELAY_MS",
        "SENTINEL", "CALL_WAIT", "APPROVAL_WAIT", "APPROVAL_TTL", "OWNER_PASSPHRASE", "TESSERACT_PATH", "MAIL_USER",
        "MAIL_PASSWORD", "MAIL_FROM", "MAIL_SMTP_HOST", "MAIL_SMTP_PORT", "MAIL_IMAP_HOST", "MAIL_IMAP_PORT",
        "MAIL_CA_FILE", "VOICE_ENGINE", "VOICE_NAME", "VOICE_URL", "WHISPER_MODEL", "WHATSAPP_URL", "YOUTUBE_URL",
    )
)  # fmt: skip
# They are for `orvima run` and `research`. No tool that a client calls uses them.
PLANNERS = ("ORVIMA_LLM_", "ORVIMA_SEARCH_URL")
# Gemini CLI withholds a variable whose name has one of these words, or whose value has a login in a URL or a key.
_SENSITIVE = ("TOKEN", "SECRET", "PASSW", "KEY", "AUTH", "CRED", "PRIVATE", "CERT")


class Passing(NamedTuple):
    """What to add to an entry, where it has no such key yet, and what the user should know."""

    fields: dict[str, Any]
    note: str = ""


def _set_in(env: Mapping[str, str]) -> list[str]:
    return sorted(name for name in env if name.startswith("ORVIMA_") and not name.startswith(PLANNERS))


def _wanted(env: Mapping[str, str]) -> list[str]:
    return [name for name in dict.fromkeys([*DESKTOP, *VARIABLES, *_set_in(env)]) if name != "PATH"]


def inherited(env: Mapping[str, str]) -> Passing:
    """The client passes on its whole environment."""
    return Passing({})


def by_name(env: Mapping[str, str]) -> Passing:
    """Codex passes on only the variables that `env_vars` names."""
    return Passing({"env_vars": _wanted(env)})


def by_reference(env: Mapping[str, str]) -> Passing:
    """Gemini CLI withholds what looks like a credential, unless `env` refers to it.

    It then expands the value a second time, which would turn a password with a $ in it into a wrong one.
    """
    withheld = [name for name in _wanted(env) if any(word in name for word in _SENSITIVE) or "@" in env.get(name, "")]
    # A reference to an unset variable arrives empty, which would stop Orvima from finding the desktop's value.
    withheld = [name for name in withheld if name in env or name not in DESKTOP]
    garbled = [name for name in withheld if "$" in env.get(name, "")]
    note = (
        f"Gemini CLI changes a value that has a $ in it, so it cannot pass on {', '.join(garbled)}. "
        "Keep a password with `orvima secret set` instead."
    )
    references = {name: f"${{{name}}}" for name in withheld if name not in garbled}
    return Passing({"env": references}, note if garbled else "")


def from_no_shell(env: Mapping[str, str]) -> Passing:
    """A desktop app has none of the shell's variables."""
    if not (lost := _set_in(env)):
        return Passing({})
    return Passing(
        {},
        f"The app does not see this shell's variables, so {', '.join(lost)} will not reach Orvima. "
        'Put a setting in the entry\'s "env", and keep a password with `orvima secret set`.',
    )
