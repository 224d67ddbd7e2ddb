"""Serves a Trac with tickets and pages. Takes a folder. Trac leaves signing in to its server, which lets Alice in."""

import sys
from pathlib import Path

from trac.env import Environment
from trac.perm import PermissionSystem
from trac.ticket.model import Ticket
from trac.web.main import dispatch_request
from trac.web.standalone import TracHTTPServer
from trac.wiki.model import WikiPage

_PAGES = (
    ("WikiStart", "See the [wiki:Handbook]."),
    ("Handbook", "= Travel =\nBook trains early."),
    ("Handbook", "= Travel =\nBook trains a week ahead."),
)


def _create(folder):
    sendmail = folder / "sendmail"
    sendmail.write_text(f"#!/bin/sh\ncat > {folder}/sink/$$.eml\n")
    sendmail.chmod(0o755)
    options = [
        ("project", "name", "Team"),
        ("trac", "database", "sqlite:db/trac.db"),
        ("components", "tracopt.ticket.deleter.*", "enabled"),
        ("notification", "smtp_enabled", "true"),
        ("notification", "email_sender", "SendmailEmailSender"),
        ("notification", "sendmail_path", str(sendmail)),
        ("notification", "smtp_default_domain", "example.test"),
    ]
    env = Environment(str(folder / "site"), create=True, options=options)
    PermissionSystem(env).grant_permission("alice", "TRAC_ADMIN")
    PermissionSystem(env).grant_permission("bob", "WIKI_DELETE")
    for name, text in _PAGES:
        page = WikiPage(env, name)
        page.text = text
        page.save("alice", "")
    for summary in ("The logo is blurred", "The menu overlaps", "Renew the domain"):
        ticket = Ticket(env)
        ticket.populate({"summary": summary, "reporter": "bob", "status": "new", "description": "As seen today."})
        ticket.insert()
    Ticket(env, 1).save_changes("alice", "I will look at it.")
    return env.path


if __name__ == "__main__":
    # With `run_once`, Trac keeps nothing in memory through a reset.
    given = {"trac.env_path": _create(Path(sys.argv[1])), "wsgi.run_once": True}

    def application(request, respond):
        user = {"REMOTE_USER": "alice"} if request["PATH_INFO"] == "/login" else {}
        return dispatch_request(request | given | user, respond)

    server = TracHTTPServer(("127.0.0.1", 0), application, None, None, use_http_11=True)
    server.RequestHandlerClass.disable_nagle_algorithm = True
    print(server.server_port, flush=True)
    server.serve_forever()
