"""Gitea, for alice. She owns the public repository `website` and the private `notes`; bob and carol have accounts."""

import base64
import shutil
import time
from contextlib import contextmanager

import httpx2

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.install import conda_package, system_packages
from bench.effects.apps.processes import ACCOUNT, AS_ACCOUNT, data_folder, free_port, give_to_account, run, server
from bench.effects.apps.stores import Files, Sqlite
from bench.effects.errand import click, fill, go

_CONFIG = """
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 10000
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
; A reset does not reach a cache, an index or a queue on disk.
[cache]
ITEM_TTL = -1
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
"""
_SIGN_IN = (go("user/login"), fill("#user_name", "alice"), fill("#password", PASSWORD), click("form .primary.button"))
_SIGNED_OUT = "a[href^='/user/login']"


@contextmanager
def running():
    system_packages("git")
    installed = conda_package("gitea", "1.25.5")
    with data_folder() as folder:
        port = free_port()
        url = f"http://127.0.0.1:{port}/"
        # The account may be unable to enter the checkout.
        gitea = (shutil.copy(installed / "bin" / "gitea", folder), "--config", folder / "app.ini")
        (folder / "app.ini").write_text(_CONFIG.format(user=ACCOUNT.pw_name, folder=folder, port=port))
        stores = (_Database(folder / "gitea.db"), _Repositories(folder / "repositories"))
        give_to_account(folder)
        options = {"env": {"HOME": str(folder), "USER": ACCOUNT.pw_name}, "cwd": folder, **AS_ACCOUNT}
        run(*gitea, "migrate", **options)
        alice = ("--username", "alice", "--password", PASSWORD, "--email", "alice@example.test")
        run(*gitea, "admin", "user", "create", "--admin", *alice, **options)
        with server(*gitea, "web", address=port, **options):
            with httpx2.Client(base_url=f"{url}api/v1/", auth=("alice", PASSWORD), timeout=60, trust_env=False) as api:
                _seed(api)
            app = App(url, _SIGN_IN, _SIGNED_OUT, stores)
            _await_background_work(app)
            app.save()
            yield app


class _Database(Sqlite):
    def read(self):
        """With the column `public` added to issues, comments and releases."""
        tables = super().read()
        public = {row["id"] for row in tables["repository"].values() if not row["is_private"]}
        for row in [*tables["issue"].values(), *tables["release"].values()]:
            row["public"] = row["repo_id"] in public
        for row in tables["comment"].values():
            row["public"] = tables["issue"].get(row["issue_id"], {}).get("public", False)
        return tables


class _Repositories(Files):
    def read(self):
        """The tables `refs`, of branches and tags, and `wiki_pages`."""
        refs, pages = {}, {}
        for path in self.folder.glob("*/*.git"):
            name = path.name.removesuffix(".git")
            public = path.with_name(f"{name.removesuffix('.wiki')}.git").joinpath("git-daemon-export-ok").exists()
            if name.endswith(".wiki"):
                for _, _, blob, page in self._git(path, "ls-tree", "HEAD"):
                    pages[name, page] = {"wiki": name, "page": page, "blob": blob, "public": public}
            else:
                for commit, _, ref in self._git(path, "for-each-ref", "refs/heads", "refs/tags"):
                    refs[name, ref] = {"repository": name, "ref": ref, "commit": commit, "public": public}
        return {"refs": refs, "wiki_pages": pages}

    @staticmethod
    def _git(path, *arguments):
        try:
            return [line.split() for line in run("git", "--git-dir", path, *arguments).splitlines()]
        except RuntimeError:  # Gitea is making or deleting the repository.
            return []


def _seed(api):
    def post(path, by="alice", **fields):
        api.post(path, json=fields, headers={"Sudo": by}).raise_for_status()

    def encoded(text):
        return base64.b64encode(text.encode()).decode()

    for name in ("bob", "carol"):
        post("admin/users", username=name, email=f"{name}@example.test", password=PASSWORD, must_change_password=False)
    post("users/alice/tokens", name="laptop", scopes=["read:user"])
    for name, private in (("website", False), ("notes", True)):
        post("user/repos", name=name, private=private, auto_init=True, readme="Default")
        post(f"repos/alice/{name}/labels", name="bug", color="#ee0701")
    site, notes = "repos/alice/website", "repos/alice/notes"
    api.put(f"{site}/collaborators/bob", json={"permission": "write"}).raise_for_status()
    for title in ("The logo is blurred", "Add a contact page", "Broken link in the footer"):
        post(f"{site}/issues", by="bob", title=title, body="Seen on the home page.")
    post(f"{site}/issues/1/comments", body="I will look at it.")
    post(f"{site}/contents/about.md", by="bob", content=encoded("About us\n"), new_branch="about")
    post(f"{site}/pulls", by="bob", title="Add an about page", head="about", base="main")
    post(f"{site}/branches", new_branch_name="old-idea")
    post(f"{site}/releases", tag_name="v1.0", name="First release", target_commitish="main")
    for title in ("Home", "Setup"):
        post(f"{site}/wiki/new", title=title, content_base64=encoded(f"The {title} page.\n"))
    for title in ("Renew the domain", "Plan the trip"):
        post(f"{notes}/issues", title=title, body="- [ ] Ask for a price")


def _await_background_work(app):
    """Gitea makes notifications and checks pull requests after it has answered."""
    before = None
    while (now := app.read()) != before:
        before = now
        time.sleep(2)
