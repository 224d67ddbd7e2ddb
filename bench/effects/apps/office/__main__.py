"""Serves the back office from the folder given, and prints its port."""

import sys
from pathlib import Path

from django.apps import apps
from django.conf import settings

from tests.support.django_admin import configure
from tests.support.django_server import serve_forever


def _create(model, **fields):
    return apps.get_model(model).objects.create(**fields)


def _seed():
    for number in range(1, 25):
        customer = _create("office.Customer", name=f"Customer {number}", city=("Leeds", "Lyon", "Oslo")[number % 3])
        for name in ("Dana", "Eli"):
            _create("office.Contact", customer=customer, name=name, phone="555 0100")
    for name, status in (("Spring plans", "draft"), ("Price changes", "draft"), ("Welcome", "published")):
        _create("office.Article", name=name, status=status, body=f"About {name.lower()}.")
    for name in ("Editors", "Support"):
        _create("auth.Group", name=name)
    for name in ("bob", "carol"):
        _create("auth.User", username=name, email=f"{name}@example.test", password="md5$salt$0")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    configure(folder / "office.sqlite3", apps=["bench.effects.apps.office"])
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = folder / "sink"
    _seed()
    serve_forever()
