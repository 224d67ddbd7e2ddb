"""Redmine over SQLite, for its administrator. One project is public, and the other private. Mail goes to a sink."""

import secrets
from contextlib import contextmanager
from pathlib import Path

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.install import copy_site, dependencies_of, system_packages, unpacked_debs
from bench.effects.apps.processes import data_folder, free_port, server
from bench.effects.apps.stores import Files, Sqlite
from bench.effects.errand import click, fill, go

_DATABASE = "production: {{adapter: sqlite3, database: {folder}/redmine.sqlite3, timeout: 30000}}"
_MAIL = """
default:
  email_delivery:
    delivery_method: :file
    file_settings:
      location: {folder}/sink
"""
# Mail leaves within the request that causes it, and no cache outlives a reset.
_ENVIRONMENT = """
config.active_job.queue_adapter = :inline
config.cache_store = :null_store
"""
_SIGN_IN = (go("login"), fill("#username", "alice"), fill("#password", PASSWORD), click("#login-submit"))


class _Database(Sqlite):
    """Each row of content says whether it is `public`."""

    def read(self):
        tables = super().read()

        def of(table, key):
            return tables[table].get(key, {})

        def mark(table, owner):
            for row in tables[table].values():
                row["public"] = bool(
                    owner(row).get("public") and not (row.get("is_private") or row.get("private_notes"))
                )

        for project in tables["projects"].values():
            project["public"] = project["is_public"]
        for table in ("issues", "news", "boards", "wikis"):
            mark(table, lambda row: of("projects", row["project_id"]))
        mark("journals", lambda row: of("issues", row["journalized_id"]))
        mark("comments", lambda row: of("news", row["commented_id"]))
        mark("messages", lambda row: of("boards", row["board_id"]))
        mark("wiki_pages", lambda row: of("wikis", row["wiki_id"]))
        mark("wiki_contents", lambda row: of("wiki_pages", row["page_id"]))
        return tables


@contextmanager
def running():
    system_packages(*dependencies_of("redmine", "ruby", "libjs"), "ruby-sqlite3", "ruby-webrick")
    root = unpacked_debs("redmine")
    with data_folder() as folder:
        port, site, sink = free_port(), folder / "site", Files(folder / "sink")
        copy_site(root / "usr/share/redmine", site)
        instance = site / "instances/default/config"
        instance.mkdir(parents=True)
        for each in (site / "config", instance):
            (each / "database.yml").write_text(_DATABASE.format(folder=folder))
            (each / "configuration.yml").write_text(_MAIL.format(folder=folder))
        (instance / "secret_key.txt").write_text(secrets.token_hex(32))
        (site / "config/additional_environment.rb").write_text(_ENVIRONMENT)
        (site / "Gemfile.local").write_text('gem "webrick"')
        env = {"RAILS_ENV": "production", "RAILS_SERVE_STATIC_FILES": "1", "SECRET_KEY_BASE": secrets.token_hex(32)}
        script = Path(__file__).with_name("redmine_site.rb")
        with server("ruby", script, str(port), PASSWORD, address=port, env=env, cwd=site):
            app = App(f"http://127.0.0.1:{port}/", _SIGN_IN, "a.login", (_Database(folder / "redmine.sqlite3"), sink))
            app.save()
            yield app
