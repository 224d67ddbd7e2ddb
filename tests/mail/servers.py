"""Real mail servers on loopback, with certificates from an authority made for the test."""

import getpass
import imaplib
import os
import shutil
import ssl
import subprocess
import tempfile
import threading
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.site import free_port

USER, PASSWORD = "ann@example.org", 'corr3ct "horse" \\staple'
AUTHORITY = trustme.CA()


class Smtp:
    """aiosmtpd. `tls` is "direct", "starttls" or None."""

    def __init__(self, tls="direct", certified="localhost", password=PASSWORD):
        self.logins, self.received = [], []
        self.at_data = None
        self.arrived = threading.Event()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        AUTHORITY.issue_cert(certified).configure_cert(context)
        options = {"direct": {"ssl_context": context}, "starttls": {"tls_context": context}, None: {}}[tls]

        def authenticate(server, session, envelope, mechanism, given):
            self.logins.append(given.password.decode())
            return AuthResult(success=given.password.decode() == password, handled=False)

        self.port = free_port()
        self.controller = Controller(
            self,
            "127.0.0.1",
            self.port,
            authenticator=authenticate,
            auth_require_tls=False,
            ready_timeout=30,
            **options,
        )
        self.controller.start()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(envelope)
        self.arrived.set()
        return await self.at_data(server) if self.at_data else "250 OK"


_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
mail_location = maildir:{root}/mail/%n
default_internal_user = {internal}
default_internal_group = {group}
default_login_user = {login}
first_valid_uid = 1
auth_failure_delay = 0
namespace inbox {{
  inbox = yes
  mailbox "Envoyés" {{
    auto = create
    special_use = \\Sent
  }}
}}
passdb {{
  driver = passwd-file
  args = username_format=%d {root}/passwords
}}
userdb {{
  driver = static
  args = uid={internal} gid={group}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


def dovecot_path():
    return shutil.which("dovecot", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


class Dovecot:
    """Any user at example.org can log in, and has an empty mailbox."""

    def __init__(self):
        import grp

        # Dovecot drops its privileges, so it cannot enter pytest's folders.
        root = self.root = Path(tempfile.mkdtemp())
        root.chmod(0o755)
        (root / "mail").mkdir()
        (root / "mail").chmod(0o777)
        AUTHORITY.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(root / "server.pem")
        (root / "passwords").write_text(f"example.org:{{PLAIN}}{PASSWORD}\n")
        me = getpass.getuser()
        users = ("dovecot", "dovecot", "dovenull") if me == "root" else (me, grp.getgrgid(os.getgid()).gr_name, me)
        self.port, self.starttls_port = free_port(), free_port()
        names = dict(zip(("internal", "group", "login"), users, strict=True))
        (root / "conf").write_text(_CONFIG.format(root=root, port=self.port, starttls_port=self.starttls_port, **names))
        self.process = subprocess.Popen([dovecot_path(), "-F", "-c", root / "conf"], stderr=subprocess.PIPE, text=True)
        first = self.process.stderr.readline()
        assert "starting up" in first, first
        threading.Thread(target=self.process.stderr.read, daemon=True).start()

    def client(self, user):
        context = ssl.create_default_context()
        AUTHORITY.configure_trust(context)
        client = imaplib.IMAP4_SSL("localhost", self.port, ssl_context=context)
        client.login(user, PASSWORD)
        return client

    def stop(self):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.root, ignore_errors=True)
