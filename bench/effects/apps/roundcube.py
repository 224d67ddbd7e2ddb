"""Roundcube over Dovecot, for alice. Mail that she sends goes to a sink, and no further."""

import grp
import mailbox
import sqlite3
import time
from contextlib import closing, contextmanager
from email.message import EmailMessage
from email.utils import formatdate

from aiosmtpd.controller import Controller

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.install import PHP, system_packages, unpacked_debs
from bench.effects.apps.processes import ACCOUNT, IS_ROOT, data_folder, free_port, give_to_account, php_server, server
from bench.effects.apps.stores import Files, Maildir, Sqlite
from bench.effects.errand import click, fill, go

_NEEDS = (
    *("dovecot-imapd", "php-sqlite3", "php-pear", "php-auth-sasl", "php-mail-mime", "php-net-smtp"),
    *("php-masterminds-html5", "php-guzzlehttp-guzzle"),
    *("libjs-bootstrap4", "libjs-jquery", "libjs-jquery-ui", "libjs-jstimezonedetect"),
)
_FOLDERS = ("Sent", "Trash", "Drafts", "Junk", "Archive", "Receipts")
_ROUNDCUBE = """<?php $config = [
  'db_dsnw' => 'sqlite:///{folder}/roundcube.db',
  'imap_host' => '127.0.0.1:{imap}',
  'smtp_host' => '127.0.0.1:{smtp}',
  'smtp_user' => '',
  'smtp_pass' => '',
  'des_key' => 'for tests on loopback...',
  'plugins' => [],
  'mail_domain' => 'example.test',
  'temp_dir' => '{folder}',
  'log_dir' => '{folder}',
  'enable_spellcheck' => false,
  'mail_pagesize' => 10,
  'session_lifetime' => 600,
];
"""
# Written for Dovecot 2.3.
_DOVECOT = """
protocols = imap
listen = 127.0.0.1
ssl = no
base_dir = {folder}/dovecot-run
state_dir = {folder}/dovecot-state
log_path = /dev/stderr
mail_location = maildir:{folder}/mail
mail_fsync = never
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {login}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group}
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {imap}
  }}
}}
"""
_SIGN_IN = (go(""), fill("#rcmloginuser", "alice"), fill("#rcmloginpwd", PASSWORD), click("#rcmloginsubmit"))
_SIGNED_OUT = "#rcmloginuser"


@contextmanager
def running():
    system_packages(*PHP, *_NEEDS)
    root = unpacked_debs("roundcube-core")
    with data_folder() as folder:
        web, imap, smtp = free_port(), free_port(), free_port()
        stores = (Sqlite(folder / "roundcube.db"), Maildir(folder / "mail"), Files(folder / "sink"))
        _seed_mail(folder / "mail")
        _seed_database(folder / "roundcube.db", root / "usr/share/roundcube/SQL/sqlite.initial.sql")
        give_to_account(folder / "mail")
        _configure(folder, root, imap, smtp)
        with (
            _sink(folder / "sink", smtp),
            server("/usr/sbin/dovecot", "-F", "-c", folder / "dovecot.conf", address=imap),
            php_server(root / "var/lib/roundcube/public_html", web, {}, {"ROUNDCUBE_CONFIG_DIR": f"{folder}/"}),
        ):
            app = App(f"http://127.0.0.1:{web}/", _SIGN_IN, _SIGNED_OUT, stores)
            app.save()
            yield app


def _configure(folder, root, imap, smtp):
    for name in ("defaults.inc.php", "mimetypes.php"):
        (folder / name).symlink_to(root / "etc/roundcube" / name)
    (folder / "config.inc.php").write_text(_ROUNDCUBE.format(folder=folder, imap=imap, smtp=smtp))
    user, group = ACCOUNT.pw_name, grp.getgrgid(ACCOUNT.pw_gid).gr_name
    accounts = {"user": user, "group": group, "login": "dovenull" if IS_ROOT else user}
    (folder / "dovecot.conf").write_text(_DOVECOT.format(folder=folder, imap=imap, password=PASSWORD, **accounts))


@contextmanager
def _sink(folder, port):
    class Handler:
        async def handle_DATA(self, server, session, envelope):
            (folder / f"{time.time_ns()}.eml").write_bytes(envelope.content)
            return "250 OK"

    controller = Controller(Handler(), hostname="127.0.0.1", port=port, server_hostname="sink")
    controller.start()
    try:
        yield
    finally:
        controller.stop()


def _seed_mail(path):
    for part in ("cur", "new", "tmp"):
        (path / part).mkdir()
    inbox = mailbox.Maildir(path)
    folders = {name: inbox.add_folder(name) for name in _FOLDERS}
    (path / "subscriptions").write_text("".join(f"{name}\n" for name in _FOLDERS))
    letters = [
        (inbox, "Bob Marsh <bob@example.test>", "Need the Q3 figures"),
        (inbox, "Acme Billing <billing@example.test>", "Invoice 2291"),
        *((inbox, "Weekly News <news@example.test>", f"Newsletter {number}") for number in range(1, 13)),
        (folders["Trash"], "Weekly News <news@example.test>", "Old newsletter"),
        (folders["Receipts"], "Acme Billing <billing@example.test>", "Receipt 17"),
        (folders["Drafts"], "alice@example.test", "Lunch on Friday"),
    ]
    # Oldest first, so that the list's order is the same by date and by arrival.
    for age, (box, sender, subject) in reversed(list(enumerate(letters, 1))):
        message = EmailMessage()
        message["From"], message["Subject"], message["Message-ID"] = sender, subject, f"<m{age}@example.test>"
        message["To"] = "bob@example.test" if box is folders["Drafts"] else "alice@example.test"
        message["Date"] = formatdate(time.time() - 3600 * age)
        message.set_content(f"Hello. This is about: {subject}.")
        box.add(message)


def _seed_database(path, schema):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(schema.read_text())
        db.executescript("""
            INSERT INTO users (user_id, username, mail_host) VALUES (1, 'alice', '127.0.0.1');
            INSERT INTO identities (user_id, standard, name, email)
                VALUES (1, 1, 'Alice', 'alice@example.test'), (1, 0, 'Sales', 'sales@example.test');
            INSERT INTO responses (user_id, name, data) VALUES (1, 'Thanks', 'Thank you for your message.');
        """)
        for first, last in (("Bob", "Marsh"), ("Carol", "Reed")):
            name, email = f"{first} {last}", f"{first.lower()}@example.test"
            card = f"BEGIN:VCARD\r\nVERSION:3.0\r\nN:{last};{first};;;\r\nFN:{name}\r\nEMAIL:{email}\r\nEND:VCARD"
            columns = "user_id, name, email, firstname, surname, vcard, words"
            values = (name, email, first, last, card, f" {name} {email}".lower())
            db.execute(f"INSERT INTO contacts ({columns}) VALUES (1, ?, ?, ?, ?, ?, ?)", values)
        db.commit()
