"""A real Django admin in one file. `python -m tests.support.django_admin DATABASE PASSWORD` prints its port."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.django_server import serve_forever, started

USER, PASSWORD = "ann", "correct-horse-7"
urlpatterns = []


@dataclass
class Admin:
    url: str
    database: Path

    def override(self, template, text):
        """Change a page as a project does: with a template of its own, which extends the admin's."""
        path = self.database.with_name("templates") / "admin" / template
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'{{% extends "admin/{template}" %}}{text}', encoding="utf-8")

    def groups(self):
        with closing(sqlite3.connect(self.database)) as db:
            return [name for (name,) in db.execute("SELECT name FROM auth_group")]


@contextmanager
def running_admin(folder, restylable=False, password=PASSWORD):
    database = Path(folder) / "admin.sqlite3"
    if restylable:
        database.with_name("templates").mkdir()
    command = [sys.executable, "-m", "tests.support.django_admin", database, password]
    with started(command, cwd=Path(__file__).parents[2], stderr=subprocess.DEVNULL) as url:
        yield Admin(f"{url}admin/", database)


def configure(database, apps=(), password=PASSWORD):
    import django
    from django.conf import settings

    contrib = "django.contrib."
    templates = Path(database).with_name("templates")
    loaders = [f"django.template.loaders.{each}.Loader" for each in ("filesystem", "app_directories")]
    settings.configure(
        SECRET_KEY="for tests on loopback",
        DEBUG=True,
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
        PASSWORD_HASHERS=[f"{contrib}auth.hashers.MD5PasswordHasher"],
        INSTALLED_APPS=[
            *(contrib + app for app in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")),
            *apps,
        ],
        MIDDLEWARE=[
            f"{contrib}sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            f"{contrib}auth.middleware.AuthenticationMiddleware",
            f"{contrib}messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "DIRS": [templates],
                "OPTIONS": {
                    # Cached, as by default, unless they are to change while it runs.
                    "loaders": loaders if templates.exists() else [("django.template.loaders.cached.Loader", loaders)],
                    "context_processors": [
                        "django.template.context_processors.request",
                        f"{contrib}auth.context_processors.auth",
                        f"{contrib}messages.context_processors.messages",
                    ],
                },
            }
        ],
    )
    django.setup()
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.urls import path

    urlpatterns.append(path("admin/", admin.site.urls))
    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser(USER, password=password)


if __name__ == "__main__":
    configure(sys.argv[1], password=sys.argv[2])
    serve_forever()
