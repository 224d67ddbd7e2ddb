"""The mail account, from a session's settings."""

from pathlib import Path
from typing import Literal, NamedTuple

from orvima.errors import OrvimaError
from orvima.gate import vault
from orvima.settings import Settings
from orvima.tools.mail.outgoing import MailAddress, addresses

Service = Literal["SMTP", "IMAP"]
_APPLE = ("smtp.mail.me.com:587", "imap.mail.me.com")
_GOOGLE = ("smtp.gmail.com", "imap.gmail.com")
_PROVIDERS = {
    "gmail.com": _GOOGLE,
    "googlemail.com": _GOOGLE,
    "icloud.com": _APPLE,
    "me.com": _APPLE,
    "yahoo.com": ("smtp.mail.yahoo.com", "imap.mail.yahoo.com"),
    "fastmail.com": ("smtp.fastmail.com", "imap.fastmail.com"),
}
_PORTS = {"SMTP": "465", "IMAP": "993"}


class Server(NamedTuple):
    service: Service
    host: str
    port: int
    user: str
    # The certificate authority to trust instead of the system's.
    ca_file: Path | None

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _setting(settings: Settings, name: str) -> str:
    return settings.variables.get(f"ORVIMA_MAIL_{name}", "").strip()


def _user(settings: Settings) -> str:
    user = _setting(settings, "USER")
    if not user or not user.isprintable():
        raise OrvimaError("unavailable", "No mail account is set up. Set ORVIMA_MAIL_USER to your address.")
    return user


def server(settings: Settings, service: Service) -> Server:
    user = _user(settings)
    usual = _PROVIDERS.get(user.rpartition("@")[2].lower(), ("", ""))[service == "IMAP"]
    given = _setting(settings, f"{service}_HOST") or usual
    host, _, port = given.partition(":") if given.count(":") == 1 else (given, "", "")
    port = _setting(settings, f"{service}_PORT") or port or _PORTS[service]
    if not host:
        raise OrvimaError("unavailable", f"Set ORVIMA_MAIL_{service}_HOST to your provider's {service} server.")
    if "/" in given or not port.isdecimal() or not 0 < int(port) < 65536:
        raise OrvimaError(
            "unavailable",
            f"ORVIMA_MAIL_{service}_HOST and _PORT must be a host and a number, like mail.example.com and "
            f"{_PORTS[service]}.",
        )
    ca_file = _setting(settings, "CA_FILE")
    ca_path = settings.cwd / Path(ca_file).expanduser() if ca_file else None
    return Server(service, host.lower(), int(port), user, ca_path)


def sender(settings: Settings) -> MailAddress:
    try:
        (only,) = addresses(_setting(settings, "FROM") or _user(settings))
    except ValueError:
        raise OrvimaError("unavailable", "Set ORVIMA_MAIL_FROM to the one address that mail is sent from.") from None
    return only


def password(settings: Settings, server: Server) -> str:
    """The password from the settings or the keyring. Blocks, since a keyring may prompt its user."""
    if given := settings.variables.get("ORVIMA_MAIL_PASSWORD"):
        return given
    for name in (f"{server.service}_PASSWORD", "MAIL_PASSWORD"):
        try:
            secret = vault.find(name, settings.variables)
        except OrvimaError as error:
            if error.code != "not_found":
                raise
            continue
        if not secret.site.covers(f"//{server}"):
            raise OrvimaError(
                "blocked", f"The secret {name} is bound to {secret.site}, so it was not sent to {server}."
            )
        return secret.value
    raise OrvimaError(
        "unavailable",
        f"No mail password is set up. Run `orvima secret set {server.service}_PASSWORD --site {server.host}`, "
        "or set ORVIMA_MAIL_PASSWORD.",
    )
