"""The key stores that a browser on Linux can encrypt its cookies with, by their names for `--password-store`.

On macOS and Windows there is no choice: the browser uses the Keychain, or the key of the user's account.
"""

import sys
from collections.abc import Mapping

KEY_STORE_CHOICE = sys.platform == "linux"
# The browser's built-in key, which needs no keyring.
BASIC_STORE = "basic"
_SECRET_SERVICE = "gnome-libsecret"
_BUS_NAMES = {
    _SECRET_SERVICE: "org.freedesktop.secrets",
    "kwallet6": "org.kde.kwalletd6",
    "kwallet5": "org.kde.kwalletd5",
    "kwallet": "org.kde.kwalletd",
}
_BUS_SECONDS = 3


def keyrings_on(bus: str) -> list[str]:
    """The key stores that run on a D-Bus, or that it can start. Asking starts none, and prompts nobody."""
    from jeepney.bus_messages import message_bus
    from jeepney.io.blocking import open_dbus_connection

    try:
        with open_dbus_connection(bus, auth_timeout=_BUS_SECONDS) as connection:
            questions = (message_bus.ListNames(), message_bus.ListActivatableNames())
            answers = [connection.send_and_get_reply(each, timeout=_BUS_SECONDS).body[0] for each in questions]
    except (OSError, ValueError, RuntimeError):  # The bus has gone, refuses us, or has an address of an unknown kind.
        return []
    return [store for store, name in _BUS_NAMES.items() if any(name in answer for answer in answers)]


def desktops_keyring(desktop: Mapping[str, str]) -> str:
    """The key store that the browser would pick on this desktop."""
    if "KDE" not in desktop.get("XDG_CURRENT_DESKTOP", "").split(":"):
        return _SECRET_SERVICE
    wallet = f"kwallet{desktop.get('KDE_SESSION_VERSION', '6')}"
    return wallet if wallet in _BUS_NAMES else "kwallet"


def key_store_title(store: str | None) -> str:
    if not KEY_STORE_CHOICE:
        return "the Keychain" if sys.platform == "darwin" else "the key of your Windows account"
    if store == BASIC_STORE:
        return "the browser's built-in key, and no keyring"
    return "KWallet" if store and store.startswith("kwallet") else "your desktop's keyring"
