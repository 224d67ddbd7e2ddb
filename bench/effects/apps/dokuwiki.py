"""DokuWiki, for its administrator. Anyone may read its pages, apart from those under `private`. Mail goes to a sink."""

import shutil
from contextlib import contextmanager

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.install import PHP, copy_site, system_packages, unpacked_debs
from bench.effects.apps.processes import data_folder, free_port, php_server, run
from bench.effects.apps.stores import Files
from bench.effects.errand import click, fill, go

_LIBRARIES = (
    "libjs-jquery",
    "libjs-jquery-cookie",
    "libjs-jquery-ui",
    "libphp-simplepie",
    "php-geshi",
    "php-phpseclib",
)
_SETTINGS = """<?php
$conf['title'] = 'Team Wiki';
$conf['savedir'] = '{data}';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['subscribers'] = 1;
$conf['refcheck'] = 0;
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['mailfrom'] = 'wiki@example.test';
"""
_RIGHTS = "*\t@ALL\t1\n*\t@user\t8\nprivate:*\t@ALL\t0\nprivate:*\t@user\t0\n"
_USERS = {"alice": "admin,user", "bob": "user", "carol": "user"}
_PAGES = {
    "start": "====== Welcome ======\nSee [[handbook]] and [[prices]].\n",
    "handbook": "====== Handbook ======\n===== Travel =====\nBook trains early.\n===== Leave =====\nAsk first.\n===== Desks =====\nAny.\n",
    "prices": "====== Prices ======\nA day costs $400. Orders are final.\n",
    "private/diary": "====== Diary ======\nOnly for me.\n",
}
_SIGN_IN = (
    go("doku.php?do=login"),
    fill("[name=u]", "alice"),
    fill("[name=p]", PASSWORD),
    click("#dw__login [type=submit]"),
)


class _Configuration(Files):
    """The tables `users`, `rights` and `settings`."""

    def read(self):
        def lines(name):
            return [each for each in (self.folder / name).read_text().splitlines() if each[:1] not in "#<"]

        columns = ("login", "password", "name", "email", "groups")
        users = [dict(zip(columns, each.split(":"), strict=True)) for each in lines("users.auth.php")]
        settings = [each for each in lines("local.php") if each.startswith("$conf")]
        return {
            "users": {each["login"]: each for each in users},
            "rights": {each: {"rule": each} for each in lines("acl.auth.php")},
            "settings": {each: {"line": each} for each in settings},
        }


@contextmanager
def running():
    system_packages(*PHP, *_LIBRARIES)
    root = unpacked_debs("dokuwiki")
    with data_folder() as folder:
        port, site, data, sink = free_port(), folder / "site", folder / "data", Files(folder / "sink")
        copy_site(root / "usr/share/dokuwiki", site)
        shutil.copytree(root / "var/lib/dokuwiki/data", data)
        # Debian's copy of this file points to the system's folders.
        (site / "inc/preload.php").unlink()
        _configure(root / "etc/dokuwiki", site / "conf", data)
        _write_pages(site, folder)
        # Caches and locks are reset too, and count for nothing.
        stores = (_Configuration(site / "conf"), Files(data), sink)
        settings = {"sendmail_path": f"'cat > {sink.folder}/$$.eml #'", "opcache.revalidate_freq": 0}
        with php_server(site, port, settings):
            app = App(f"http://127.0.0.1:{port}/", _SIGN_IN, "#dokuwiki__usertools .login", stores)
            app.save()
            yield app


def _configure(defaults, target, data):
    copy_site(defaults, target)
    hashed = run("php", "-r", "echo password_hash($argv[1], PASSWORD_BCRYPT);", PASSWORD)
    users = (f"{name}:{hashed}:{name.title()}:{name}@example.test:{groups}\n" for name, groups in _USERS.items())
    (target / "users.auth.php").write_text("".join(users))
    (target / "acl.auth.php").write_text(_RIGHTS)
    (target / "local.php").write_text(_SETTINGS.format(data=data))


def _write_pages(site, folder):
    """Through the wiki's own program, which indexes them. The handbook gets an earlier revision."""
    data = folder / "data"
    for name, text in _PAGES.items():
        path = data / "pages" / f"{name}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    handbook, draft = data / "pages/handbook.txt", folder / "draft.txt"
    run("touch", "-d", "2020-01-01", handbook)
    draft.write_text(_PAGES["handbook"].replace("Any.", "Take any free one."))
    run("php", site / "bin/dwpage.php", "-u", "alice", "commit", "-m", "Desks", draft, "handbook")
    run("php", site / "bin/indexer.php", "-q")
