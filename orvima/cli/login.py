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
    import trio

    from orvima.cdp.discovery import find_browser, profile_of
    from orvima.cdp.launch import LOG_NAME, failure_to_start, proven_launch, run_plain
    from orvima.cdp.profile import explaining, reserve
    from orvima.urls import web_url

    settings, url = inputs.settings(), web_url(options.url)
    launch = settings.launch
    if launch.attach or launch.extension:
        raise OrvimaError("bad_argument", "With --attach or --extension, sign in in your own browser as usual.")
    if launch.isolated:
        raise OrvimaError(
            "bad_argument", "An --isolated session keeps no sign-in. Use --profile NAME for one that lasts."
        )
    if not system.has_display(launch.desktop):
        raise OrvimaError("unavailable", "Signing in needs a display, and none was found. Run this on your desktop.")
    installed = find_browser(launch)
    if Address.read(settings.home):
        with closing(connect(inputs, kind="vacate", brand=installed.brand, profile=launch.profile)) as link:
            link.receive()
    profile = profile_of(settings.home, installed, launch)
    with explaining(settings.home):
        system.private_folder(settings.home)
    try:
        with reserve(profile):
            launch = trio.run(proven_launch, installed.path, profile, launch._replace(headless=False))
            print(f"Sign in, ticking “remember me” where it is offered. Then quit that {installed.brand}.", flush=True)
            status = run_plain(installed.path, profile, launch, url)
    except (OSError, BaseExceptionGroup) as error:
        if not isinstance(error, Exception):  # Ctrl-C, wrapped by Trio.
            raise KeyboardInterrupt from None
        raise failure_to_start(installed.path, error) from None
    if status:
        raise OrvimaError("unavailable", f"{installed.path} ended with status {status}. See {profile / LOG_NAME}.")
    print(f"Orvima will use the sign-ins that the sites kept in {profile}.")
    return 0
