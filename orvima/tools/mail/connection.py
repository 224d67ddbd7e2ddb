"""What SMTP and IMAP share: TLS that is always verified, and failures that name their cause."""

import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import truststore

from orvima.errors import OrvimaError
from orvima.tools.mail.account import Server

C = TypeVar("C")
TIMEOUT = 30
_STARTTLS_PORTS = (25, 143, 587)


def _context(server: Server) -> ssl.SSLContext:
    if not server.ca_file:
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return ssl.create_default_context(cafile=server.ca_file)
    except OSError:
        raise OrvimaError("unavailable", f"ORVIMA_MAIL_CA_FILE, {server.ca_file}, is not a PEM file.") from None


def connect_tls(server: Server, direct: Callable[[ssl.SSLContext], C], upgraded: Callable[[ssl.SSLContext], C]) -> C:
    """A connection with TLS from the start or, if the server greets in plain text, after STARTTLS."""
    context = _context(server)
    if server.port not in _STARTTLS_PORTS:
        try:
            return direct(context)
        except ssl.SSLError as error:
            if getattr(error, "reason", None) not in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
                raise
    return upgraded(context)


@contextmanager
def explain_errors(server: Server) -> Iterator[None]:
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise OrvimaError(
            "blocked",
            f"The certificate of {server} is not trusted ({error.verify_message}), so the password was not sent. "
            "Check the host, or set ORVIMA_MAIL_CA_FILE to your own authority's certificate.",
        ) from None
    except (OSError, UnicodeError) as error:
        raise OrvimaError(
            "unavailable",
            f"The connection to {server} failed: {summary(error)}. Check ORVIMA_MAIL_{server.service}_HOST and _PORT.",
        ) from None


def no_tls(server: Server) -> OrvimaError:
    return OrvimaError("blocked", f"{server} offers no TLS, so the password was not sent. Check the port.")


def bad_login(server: Server) -> OrvimaError:
    return OrvimaError(
        "unavailable",
        f"{server} did not accept the password of {server.user}. Gmail, iCloud, Yahoo and Fastmail need an app "
        "password.",
    )


def summary(what: object) -> str:
    text = what.decode(errors="replace") if isinstance(what, bytes) else str(what)
    return f"“{' '.join(text.split())[:300].rstrip('.')}”"
