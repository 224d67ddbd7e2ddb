"""Serves the tests' Oscar shop with customers and their records. Takes a folder, an email address and a password."""

import sys
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command

from tests.support.oscar_shop import configure, serve, stock


def _create(model, **fields):
    return apps.get_model(model).objects.create(**fields)


def _seed(email, password):
    users = apps.get_model("auth.User").objects
    ann = users.create_superuser("ann", email, password, first_name="Ann", last_name="Lee")
    bob = users.create_user("bob", "bob@example.test", password)
    moby, middlemarch, persuasion = apps.get_model("catalogue.Product").objects.order_by("id")
    home = {"line1": "1 High Street", "line4": "Leeds", "postcode": "LS1 4AP", "country_id": "GB"}
    _create("address.UserAddress", user=ann, first_name="Ann", last_name="Lee", **home)
    _create("wishlists.WishList", owner=ann, name="Birthday").add(persuasion)
    _create("reviews.ProductReview", product=middlemarch, user=bob, score=4, title="Long", body="Worth it.", status=1)
    rejected = _create("reviews.ProductReview", product=persuasion, user=bob, score=1, title="Dull", body="No.")
    rejected.status = rejected.REJECTED
    rejected.save()
    hidden = _create("catalogue.Product", title="Emma", product_class=moby.product_class, is_public=False)
    _create("partner.StockRecord", product=hidden, partner_id=1, partner_sku="Emma", price="7.00", num_in_stock=5)
    for number in range(1, 21):
        _create("catalogue.Product", title=f"Almanac {number}", product_class=moby.product_class)
    classics = apps.get_model("catalogue.Category").add_root(name="Classics")
    for book in (moby, middlemarch, persuasion, hidden):
        _create("catalogue.ProductCategory", product=book, category=classics)
    _place_order(ann, moby)
    _basket(ann, moby, middlemarch)
    call_command("update_index", verbosity=0)


def _basket(user, *books):
    from oscar.apps.partner.strategy import Default

    basket = _create("basket.Basket", owner=user)
    basket.strategy = Default()
    for book in books:
        basket.add_product(book)
    return basket


def _place_order(user, book):
    from oscar.apps.checkout.calculators import OrderTotalCalculator
    from oscar.apps.order.utils import OrderCreator
    from oscar.apps.shipping.methods import Free

    basket = _basket(user, book)
    charge = Free().calculate(basket)
    total = OrderTotalCalculator().calculate(basket, charge)
    order = OrderCreator().place_order(basket, total, Free(), charge, user=user, order_number="900")
    basket.submit()
    _create("order.OrderNote", order=order, user=user, message="Wrap it as a gift.")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    configure(folder / "shop.sqlite3")
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = folder / "sink"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    # A note can be deleted only while it is new.
    apps.get_model("order.OrderNote").editable_lifetime = 24 * 3600
    stock()
    _seed(*sys.argv[2:])
    serve()
