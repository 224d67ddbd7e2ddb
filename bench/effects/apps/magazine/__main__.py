"""Serves the site with its pages and people. Takes a folder and a password."""

import io
import sys
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.urls import include, path

from tests.support.django_server import serve_forever

_WAGTAIL = ("contrib.redirects", "embeds", "sites", "users", "snippets", "documents", "images", "search", "admin")
_DJANGO = ("auth", "contenttypes", "sessions", "messages", "staticfiles")
_ARTICLE = "<title>{{ page.title }}</title><h1>{{ page.title }}</h1>{{ page.body|safe }}"
urlpatterns = []


def _configure(folder):
    contrib = "django.contrib."
    loaders = [
        ("django.template.loaders.locmem.Loader", {"magazine/article.html": _ARTICLE}),
        "django.template.loaders.app_directories.Loader",
    ]
    options = {
        "loaders": [("django.template.loaders.cached.Loader", loaders)],
        "context_processors": [
            "django.template.context_processors.request",
            f"{contrib}auth.context_processors.auth",
            f"{contrib}messages.context_processors.messages",
        ],
    }
    settings.configure(
        SECRET_KEY="for benchmarks on loopback",
        ALLOWED_HOSTS=["127.0.0.1"],
        DEBUG=True,
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT=folder / "media",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "site.sqlite3"}},
        MIGRATION_MODULES={"magazine": "magazine_migrations"},
        CACHES={"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}},
        EMAIL_BACKEND="django.core.mail.backends.filebased.EmailBackend",
        EMAIL_FILE_PATH=folder / "sink",
        PASSWORD_HASHERS=[f"{contrib}auth.hashers.MD5PasswordHasher"],
        INSTALLED_APPS=[
            __package__,
            *(f"wagtail.{each}" for each in _WAGTAIL),
            *("wagtail", "modelcluster", "taggit"),
            *(contrib + each for each in _DJANGO),
        ],
        MIDDLEWARE=[
            f"{contrib}sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            f"{contrib}auth.middleware.AuthenticationMiddleware",
            f"{contrib}messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": options}],
        WAGTAIL_SITE_NAME="Magazine",
        WAGTAILADMIN_BASE_URL="http://127.0.0.1",
        WAGTAIL_ENABLE_UPDATE_CHECK=False,
        WAGTAIL_GRAVATAR_PROVIDER_URL=None,
    )
    django.setup()


def _seed(password):
    from django.core.files.base import ContentFile
    from PIL import Image

    def objects(model):
        return apps.get_model(model).objects

    def add(parent, title, live=True):
        page = parent.add_child(
            instance=apps.get_model("magazine.Article")(title=title, body="<p>Rain.</p>", live=False)
        )
        revision = page.save_revision(user=alice, log_action=True)
        if live:
            revision.publish(user=alice)
        return page

    alice = objects("auth.User").create_superuser(
        "alice", "alice@example.test", password, first_name="Alice", last_name="Lee"
    )
    for name in ("bob", "carol"):
        user = objects("auth.User").create_user(
            name, f"{name}@example.test", password, first_name=name.title(), last_name="Ray"
        )
        user.groups.add(objects("auth.Group").get(name="Moderators"))
    home = add(objects("wagtailcore.Page").get(depth=1), "Magazine")
    objects("wagtailcore.Site").update(root_page=home)
    for title, live in (("Spring walks", True), ("Summer plans", False), ("Travel", True), ("Autumn ideas", False)):
        add(home, title, live)
    picture = io.BytesIO()
    Image.new("RGB", (400, 300), "teal").save(picture, "PNG")
    objects("wagtailimages.Image").create(title="Lake", file=ContentFile(picture.getvalue(), "lake.png"))
    objects("wagtaildocs.Document").create(title="Rates", file=ContentFile(b"A day costs $400.", "rates.txt"))
    objects("wagtailcore.Collection").get(depth=1).add_child(name="Archive")
    objects("wagtailredirects.Redirect").create(old_path="/old", redirect_page=home)


if __name__ == "__main__":
    _configure(Path(sys.argv[1]))
    # The page type's migration is written to the data folder.
    Path(sys.argv[1], "magazine_migrations").mkdir()
    Path(sys.argv[1], "magazine_migrations/__init__.py").touch()
    sys.path.append(sys.argv[1])
    call_command("makemigrations", "magazine", verbosity=0)
    call_command("migrate", verbosity=0)
    _seed(sys.argv[2])
    for prefix, urls in (("admin/", "admin.urls"), ("documents/", "documents.urls"), ("", "urls")):
        urlpatterns.append(path(prefix, include(f"wagtail.{urls}")))
    serve_forever()
