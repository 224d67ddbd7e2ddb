"""Keep secrets in the system's keyring, each bound to a site. An agent fills one in as {{secret:NAME}}."""

import argparse
import sys

from orvima.errors import OrvimaError
from orvima.settings import Inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    setting = actions.add_parser("set", help="store a secret, typed without echo or read from stdin")
    setting.add_argument("name", metavar="NAME")
    setting.add_argument("host", metavar="SITE", nargs="?", help="the one site that may be given it")
    setting.add_argument("--site", metavar="SITE", help="the same, as a flag")
    actions.add_parser("list", help="show the names and their sites")
    actions.add_parser("remove", help="delete a secret").add_argument("name", metavar="NAME")


def run(options: argparse.Namespace, inputs: Inputs) -> int:
    import getpass

    from orvima.gate import vault
    from orvima.gate.url_policy import Site

    if options.action == "set":
        if not (options.site or options.host):
            raise OrvimaError("bad_argument", f"Name its site too: orvima secret set {options.name} example.com")
        site = Site.parse(options.site or options.host)
        value = getpass.getpass(f"Secret for {site}: ") if sys.stdin.isatty() else sys.stdin.read().rstrip("\r\n")
        vault.store(options.name, site, value)
        print(f"Stored. An agent can fill {{{{secret:{options.name.upper()}}}}} on {site} and its subdomains.")
    elif options.action == "remove":
        vault.remove(options.name)
        print("Removed.")
    else:
        sites = vault.sites_by_name(inputs.env)
        print("\n".join(f"{name}  {site}" for name, site in sites.items()) or "No secret is stored.")
    return 0
