"""Open Orvima's profile with no debugging attached, for you to sign in."""

import argparse
from contextlib import closing

from orvima import system
from orvima.errors import OrvimaError
from orvima.hub.controller import connect
from orvima.hub.protocol import Address
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", nargs="?", default="about:blank", help="the page to open")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    import subprocess

    from orvima.cdp.discovery import find_browser, profile_of
    from orvima.cdp.launch import environment, plain_command
    from orvima.urls import web_url

    settings, url = inputs.settings(), web_url(options.url)
    launch = settings.launch
    if launch.attach or launch.extension:
        raise OrvimaError("bad_argument", "With --attach or --extension, sign in in your own browser as usual.")
    if not system.has_display(launch.desktop):
        raise OrvimaError("unavailable", "Signing in needs a display. Set DISPLAY or WAYLAND_DISPLAY.")
    installed = find_browser(launch)
    if Address.read(settings.home):
        with closing(connect(inputs, kind="vacate", brand=installed.brand)) as link:
            link.receive()
    profile = profile_of(settings.home, installed)
    # Background apps would keep the profile locked after its last window has closed.
    command = [*plain_command(installed.path, profile), "--disable-background-mode", *launch.args, url]
    print(f"Sign in, ticking “remember me” where it is offered. Then quit that {installed.brand}.", flush=True)
    try:
        system.private_folder(settings.home)
        with (system.private_folder(profile) / "orvima-browser.log").open("wb") as log:
            # Not `run`, which on Ctrl-C would kill it before it has saved its cookies.
            status = subprocess.Popen(command, env=environment(launch), stdout=log, stderr=log).wait()
    except OSError as error:
        raise OrvimaError("unavailable", f"{installed.path} could not be started: {error}.") from None
    if status:
        raise OrvimaError("unavailable", f"{installed.path} ended with status {status}. See {log.name}.")
    print(f"Orvima will use the sign-ins that the sites kept in {profile}.")
    return 0
