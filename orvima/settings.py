"""One controller's flags and environment, read once and passed down.

Controllers import this on their way to the hub, so it stays on the lightest standard modules.
"""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from orvima import system
from orvima.errors import OrvimaError

BRANDS = ("chrome", "msedge", "brave", "chromium")
DEFAULT_PORT = 8301
DEFAULT_MAX_STEPS = 60
# In bytes, on every interface. The longest text that a tool takes fits, even if each character is escaped.
MAX_MESSAGE = 16 * 2**20
TOO_LONG = f"The message is over the limit of {MAX_MESSAGE >> 20} MiB. Nothing was done."
# Counted separately for commands and for HTTP, so that a script that leaks sessions cannot lock an editor out.
MAX_SESSIONS = 64
_MOST_SECONDS = 86_400
_PROXY = (
    r"((?P<scheme>https?|socks4|socks5h?)://)?(?P<address>([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:(?P<port>[0-9]{1,5}))?)/?"
)
# What a browser needs from the controller's desktop, which may not be the one the hub started on.
DESKTOP = (
    *system.SESSION_VARIABLES, "PATH", "TZ", "LANG", "LANGUAGE", "LC_ALL",
    "http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
)  # fmt: skip


class Launch(NamedTuple):
    """Which browser to start, and how."""

    brand: str | None = None
    path: str | None = None
    headless: bool = False
    args: tuple[str, ...] = ()
    desktop: Mapping[str, str] = {}
    # In place of starting one: a debugging URL or "auto", or the extension.
    attach: str | None = None
    attach_tab: str | None = None
    attach_timeout: float = 10.0
    extension: bool = False
    # The session has cookies and storage of its own, which end with it.
    isolated: bool = False
    # The name of a lasting profile other than the usual one.
    profile: str | None = None
    proxy: str | None = None

    @property
    def identity_flags(self) -> str:
        """The flags that decide who a site takes the session for. A session cannot change them."""
        named = {
            "--isolated": self.isolated,
            f"--profile {self.profile}": self.profile,
            f"--proxy {self.proxy}": self.proxy,
        }
        return " ".join(flag for flag, given in named.items() if given)

    def checked(self) -> "Launch":
        """Refuse what this way in cannot do, since going on would use the shared cookies or no proxy."""
        borrowed = self.attach or self.extension
        if self.isolated and self.profile:
            problem = "Give either --isolated, whose cookies end with the session, or --profile, whose cookies last."
        elif self.isolated and self.extension:
            problem = "The extension cannot give a session cookies of its own. Use --isolated with --attach, or alone."
        elif self.isolated and self.attach and self.attach_tab:
            problem = "The tab that --attach-tab names has your browser's cookies, so it cannot be --isolated."
        elif borrowed and (self.profile or self.proxy):
            flag = "--profile" if self.profile else "--proxy"
            problem = f"{flag} is for a browser that Orvima starts, not for --attach or --extension."
        elif self.profile and self.argument("--user-data-dir"):
            problem = "Give either --profile, or --user-data-dir in ORVIMA_BROWSER_ARGS."
        else:
            return self
        raise OrvimaError("bad_argument", problem)

    def after(self, earlier: "Launch") -> "Launch":
        """For a later command of the same session, which may leave out its identity flags."""
        for name in ("isolated", "profile", "proxy"):
            if getattr(self, name) and getattr(self, name) != getattr(earlier, name):
                began = f"with {earlier.identity_flags}" if earlier.identity_flags else f"without --{name}"
                raise OrvimaError("bad_argument", f"This session began {began}. Use another --session for this one.")
        return self._replace(isolated=earlier.isolated, profile=earlier.profile, proxy=earlier.proxy).checked()

    def argument(self, flag: str) -> str | None:
        """The value of a browser flag among `args`. As in the browser, the last one counts."""
        return next((each.partition("=")[2] for each in reversed(self.args) if each.startswith(f"{flag}=")), None)


class Settings(NamedTuple):
    home: Path
    cwd: Path
    download_dir: Path
    launch: Launch
    toolsets: tuple[str, ...]
    port: int
    type_delay_ms: int
    llm_base: str | None
    llm_key: str | None
    llm_model: str
    # In tokens.
    llm_context: int | None
    demo: bool
    max_steps: int
    sentinel: bool
    read_only: bool
    call_wait: float
    approval_wait: float
    approval_ttl: float
    allowed_sites: tuple[str, ...]
    owner_passphrase: str | None
    # Every ORVIMA_ variable, for the toolsets that have their own.
    variables: Mapping[str, str]

    def with_cookies(self, isolated: bool, profile: str | None) -> "Settings":
        """The same, with the given --isolated and --profile."""
        if self.demo and (isolated or profile is not None):
            raise OrvimaError("bad_argument", "Demo mode has one account, so it takes no --isolated or --profile.")
        if profile is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", profile):
            raise OrvimaError(
                "bad_argument", f"{profile[:60]!r} cannot name a profile. Use up to 40 letters, digits, - and _."
            )
        # Most disks on macOS and Windows ignore letter case, so every system does.
        return self._replace(
            launch=self.launch._replace(isolated=isolated, profile=profile and profile.lower()).checked()
        )


class Inputs(NamedTuple):
    """The unparsed flags and environment, as they are sent to the hub."""

    flags: Mapping[str, Any]
    env: Mapping[str, str]
    cwd: str

    @classmethod
    def here(cls, **flags: Any) -> "Inputs":
        """This process's environment and working folder, with the given flags."""
        env = {k: v for k, v in os.environ.items() if k.startswith("ORVIMA_") or k in DESKTOP}
        return cls(flags, env | system.session_variables(env), str(Path.cwd()))

    def words(self) -> list[str]:
        """The flags, as a command line gives them."""
        words = []
        for name, given in self.flags.items():
            flag = f"--{name.replace('_', '-')}"
            for value in given if isinstance(given, list) else [given]:
                text = str(value)
                words += [flag] if value is True else [f"{flag}={text}"] if text.startswith("-") else [flag, text]
        return words

    def settings(self) -> Settings:
        home = self._path("ORVIMA_HOME") or Path.home() / ".orvima"
        tools = self.flags.get("tools") or "browse"
        sites = self.flags.get("allow_site") or ()
        read_only = bool(self.flags.get("read_only"))
        return Settings(
            home=home,
            cwd=Path(self.cwd),
            download_dir=self._path("ORVIMA_DOWNLOAD_DIR") or home / "downloads",
            launch=self._launch(),
            toolsets=tuple(name.strip().lower() for name in tools.split(",") if name.strip()),
            port=self._number("ORVIMA_PORT", DEFAULT_PORT, most=65535),
            type_delay_ms=self._number("ORVIMA_TYPE_DELAY_MS", 0, most=10_000),
            llm_base=self._text("ORVIMA_LLM_BASE"),
            llm_key=self._text("ORVIMA_LLM_KEY"),
            llm_model=self._text("ORVIMA_LLM_MODEL") or "gpt-6-luna",
            llm_context=self._tokens("ORVIMA_LLM_CONTEXT"),
            demo=self.flags.get("mode") == "demo",
            max_steps=self.flags.get("max_steps") or DEFAULT_MAX_STEPS,
            # It is the gate that keeps a session to reading.
            sentinel=self._sentinel() or read_only,
            read_only=read_only,
            # Some clients end a call at 60 s, and a hub may have to start first.
            call_wait=self._seconds("ORVIMA_CALL_WAIT", 50),
            approval_wait=self._seconds("ORVIMA_APPROVAL_WAIT", 45),
            approval_ttl=self._seconds("ORVIMA_APPROVAL_TTL", 300),
            allowed_sites=(sites,) if isinstance(sites, str) else tuple(sites),
            owner_passphrase=self._text("ORVIMA_OWNER_PASSPHRASE"),
            variables={name: value for name, value in self.env.items() if name.startswith("ORVIMA_")},
        ).with_cookies(bool(self.flags.get("isolated")), self.flags.get("profile"))

    def _launch(self) -> Launch:
        words = shlex.shlex(self._text("ORVIMA_BROWSER_ARGS") or "", posix=True)
        words.whitespace_split, words.commenters, words.escape = True, "", ""  # A backslash is part of a path.
        try:
            args = list(words)
        except ValueError as error:
            raise OrvimaError("bad_argument", f"ORVIMA_BROWSER_ARGS cannot be read: {error}.") from None
        path = self._text("ORVIMA_BROWSER_PATH")
        if path and Path(path).name != path:
            path = str(self._path("ORVIMA_BROWSER_PATH"))
        attach = self.flags.get("attach")
        attach = "auto" if attach and attach.strip().lower() == "auto" else attach
        if attach is not None and (self.flags.get("extension") or not attach):
            raise OrvimaError("bad_argument", "Give either --attach with a URL or auto, or --extension.")
        if self.flags.get("attach_tab") and not (attach or self.flags.get("extension")):
            raise OrvimaError("bad_argument", "--attach-tab needs --attach or --extension.")
        return Launch(
            brand=self.flags.get("browser"),
            path=path,
            headless=bool(self.flags.get("headless")),
            args=tuple(args),
            desktop={name: self.env[name] for name in DESKTOP if self.env.get(name)},
            attach=attach,
            attach_tab=self.flags.get("attach_tab") or self._text("ORVIMA_ATTACH_TAB"),
            # With auto a person has to click Allow.
            attach_timeout=self._seconds("ORVIMA_ATTACH_TIMEOUT", 45 if attach == "auto" else 10),
            extension=bool(self.flags.get("extension")),
            proxy=self._proxy(),
        )

    def _proxy(self) -> str | None:
        if (text := self.flags.get("proxy")) is None:
            return None
        if "@" in text:
            raise OrvimaError(
                "bad_argument",
                "--proxy takes no password, since other programs can read a command line. Keep it with "
                "`orvima secret set NAME http://HOST:PORT`; the proxy's sign-in then shows as a dialog.",
            )
        found = re.fullmatch(_PROXY, text.strip().lower())
        if not found or not 0 < int(found["port"] or 80) < 65536:
            raise OrvimaError(
                "bad_argument", "--proxy takes an http, https, socks4 or socks5 URL, such as http://127.0.0.1:3128."
            )
        # The browser always leaves names to a SOCKS 5 proxy, which is what the h asks for.
        return f"{(found['scheme'] or 'http').removesuffix('h')}://{found['address']}"

    def _sentinel(self) -> bool:
        word = (self._text("ORVIMA_SENTINEL") or "on").lower()
        if word not in ("on", "off"):
            raise OrvimaError("bad_argument", f"ORVIMA_SENTINEL is {word!r}; set on or off.")
        return word == "on"

    def _seconds(self, name: str, default: float) -> float:
        text = self._text(name)
        if text is None:
            return default
        number = text.lower().removesuffix("s").strip()
        if not number.replace(".", "", 1).isdecimal() or float(number) > _MOST_SECONDS:
            raise OrvimaError("bad_argument", f"{name} is {text!r}; set a number of seconds up to {_MOST_SECONDS}.")
        return float(number)

    def _tokens(self, name: str) -> int | None:
        text = self._text(name)
        if text is None:
            return None
        digits = text.lower().removesuffix("k").replace(",", "").replace("_", "")
        if not digits.isdecimal() or len(digits) > 9 or not int(digits):
            raise OrvimaError("bad_argument", f"{name} is {text!r}; set a number of tokens, such as 8192 or 32k.")
        return int(digits) * (1024 if text[-1] in "kK" else 1)

    def _text(self, name: str) -> str | None:
        return self.env.get(name, "").strip() or None

    def _path(self, name: str) -> Path | None:
        text = self._text(name)
        return Path(self.cwd) / Path(text).expanduser() if text else None

    def _number(self, name: str, default: int, most: int) -> int:
        text = self._text(name)
        if text is None:
            return default
        if not text.isdecimal() or int(text) > most:
            raise OrvimaError("bad_argument", f"{name} is {text!r}; set a whole number from 0 to {most}.")
        return int(text)
