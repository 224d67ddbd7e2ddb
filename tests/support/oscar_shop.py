"""A real django-oscar shop in one file. `python -m tests.support.oscar_shop DATABASE` prints its port."""

import os
import sqlite3
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.django_server import serve_forever, started
from tests.support.packages import python_packages

PINS = ("django-oscar==4.2.1", "django==5.2.20", "sorl-thumbnail==12.11.0", "whoosh==2.7.4")
BOOKS = {"Moby Dick": "8.50", "Middlemarch": "12.00", "Persuasion": "6.25"}
# Oscar asks a CDN for jQuery before its own copy.
_BASE_TEMPLATE = """{% extends "oscar/base.html" %}{% load static %}
{% block cdn_scripts %}<script src="{% static "oscar/js/jquery/jquery.min.js" %}"></script>{% endblock %}"""
urlpatterns = []


@dataclass
class Shop:
    url: str
    database: Path

    def _rows(self, query):
        with closing(sqlite3.connect(self.database)) as db:
            return db.execute(query).fetchall()

    def basket(self):
        return dict(
            self._rows(
                "SELECT title, quantity FROM basket_line JOIN catalogue_product p ON p.id = product_id "
                "JOIN basket_basket b ON b.id = basket_id WHERE status = 'Open'"
            )
        )

    def orders(self):
        return self._rows(
            "SELECT number, guest_email, total_incl_tax, last_name, line1, postcode, country_id "
            "FROM order_order JOIN order_shippingaddress a ON a.id = shipping_address_id"
        )

    def ordered(self):
        return dict(self._rows("SELECT title, quantity FROM order_line"))


@contextmanager
def running_shop(folder):
    packages = python_packages(PINS)
    options = {"cwd": Path(__file__).parents[2], "env": os.environ | {"PYTHONPATH": str(packages)}}
    command = [sys.executable, "-m", "tests.support.oscar_shop"]
    database = Path(folder) / "shop.sqlite3"
    with started([*command, database], **options) as url:
        yield Shop(url, database)


def configure(database):
    import django
    import oscar
    from django.conf import settings
    from oscar import defaults

    contrib = "django.contrib."
    loaders = [
        ("django.template.loaders.locmem.Loader", {"oscar/base.html": _BASE_TEMPLATE}),
        "django.template.loaders.app_directories.Loader",
    ]
    processors = [
        "django.template.context_processors.request",
        "django.template.context_processors.i18n",
        f"{contrib}auth.context_processors.auth",
        f"{contrib}messages.context_processors.messages",
        "oscar.apps.search.context_processors.search_form",
        "oscar.apps.checkout.context_processors.checkout",
        "oscar.core.context_processors.metadata",
    ]
    settings.configure(
        **{name: value for name, value in vars(defaults).items() if name.isupper()}
        | {"OSCAR_ALLOW_ANON_CHECKOUT": True},
        SECRET_KEY="for tests on loopback",
        ALLOWED_HOSTS=["127.0.0.1"],
        DEBUG=True,
        SITE_ID=1,
        LANGUAGE_CODE="en-gb",
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT=Path(database).parent / "media",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
        EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
        HAYSTACK_CONNECTIONS={
            "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": f"{database}.index"}
        },
        AUTHENTICATION_BACKENDS=["oscar.apps.customer.auth_backends.EmailBackend"],
        INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        MIDDLEWARE=[
            f"{contrib}sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            f"{contrib}auth.middleware.AuthenticationMiddleware",
            f"{contrib}messages.middleware.MessageMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "OPTIONS": {
                    "loaders": [("django.template.loaders.cached.Loader", loaders)],
                    "context_processors": processors,
                },
            }
        ],
    )
    django.setup()


def stock():
    from django.apps import apps
    from django.conf import settings
    from django.core.management import call_command

    def create(model, **fields):
        return apps.get_model(model).objects.create(**fields)

    # Oscar's migrations are slow, so the tables are made straight from its models.
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    call_command("migrate", run_syncdb=True, verbosity=0)
    for code, name in (("FR", "France"), ("GB", "United Kingdom")):
        create("address.Country", iso_3166_1_a2=code, printable_name=name, name=name, is_shipping_country=True)
    kind, partner = create("catalogue.ProductClass", name="Book"), create("partner.Partner", name="Depot")
    for title, price in BOOKS.items():
        book = create("catalogue.Product", title=title, product_class=kind)
        create("partner.StockRecord", product=book, partner=partner, partner_sku=title, price=price, num_in_stock=5)
    call_command("update_index", verbosity=0)  # The catalogue lists what the search index holds.


def serve():
    from django.apps import apps
    from django.conf import settings
    from django.conf.urls.static import static
    from django.urls import include, path

    urlpatterns.append(path("i18n/", include("django.conf.urls.i18n")))
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
    urlpatterns.extend(static(settings.MEDIA_URL, document_root=settings.MEDIA_ROOT))
    serve_forever()


if __name__ == "__main__":
    configure(sys.argv[1])
    stock()
    serve()
