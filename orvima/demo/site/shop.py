"""The Acme site's views and routes: shopping, signing in, support and help."""

from collections.abc import Mapping
from pathlib import Path

import attrs
import jinja2
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.routing import Map, Rule

from orvima.demo.site import content
from orvima.demo.site.content import (
    ACCOUNT_EMAIL,
    ACCOUNT_PASSWORD,
    ARTICLES,
    FEATURED,
    PRODUCTS,
    SHIPPING,
    TOPICS,
    articles_for,
    products_for,
)
from orvima.demo.site.exchange import Request, Response, see_other
from orvima.demo.site.records import Order, Records, SupportMessage


def _total(items: Mapping[str, int]) -> int:
    return sum(content.PRODUCTS[slug].cents * quantity for slug, quantity in items.items())


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(money=lambda cents: f"${cents / 100:,.2f}", total=_total)
_TEMPLATES.globals.update(content=content)


def page(template: str, records: Records, status: int = 200, /, **facts: object) -> Response:
    return Response(status, _TEMPLATES.get_template(f"{template}.html").render(records=records, **facts))


def problem(records: Records, status: int, title: str, detail: str) -> Response:
    return page("problem", records, status, title=title, detail=detail)


_MOST_OF_ONE = 99
_FIRST_ORDER = 1001


def _home(records: Records, request: Request) -> Response:
    return page("home", records, products=FEATURED)


def _catalogue(records: Records, request: Request) -> Response:
    query = request.field("q")
    found = products_for(query)
    if len(found) == 1:
        return see_other(f"/products/{found[0].slug}")
    return page("catalogue", records, products=found, query=query)


def _product(records: Records, request: Request, slug: str) -> Response:
    if slug not in PRODUCTS:
        raise NotFound
    return page("product", records, product=PRODUCTS[slug])


def _chosen(request: Request) -> dict[str, int]:
    """The product and quantity that a product page sent, or nothing if they cannot be sold."""
    product, quantity = PRODUCTS.get(request.field("product")), request.field("quantity")
    sellable = product and product.in_stock and quantity in map(str, range(1, _MOST_OF_ONE + 1))
    return {request.field("product"): int(quantity)} if sellable else {}


def _cart(records: Records, request: Request) -> Response:
    return page("cart", records, added=PRODUCTS.get(request.field("added")))


def _add(records: Records, request: Request) -> Response:
    for slug, quantity in _chosen(request).items():
        if (wanted := records.cart.get(slug, 0) + quantity) <= _MOST_OF_ONE:
            records.cart[slug] = wanted
            return see_other(f"/cart?added={slug}")
    return problem(records, 422, "Not added", f"A cart holds 1 to {_MOST_OF_ONE} of each product that is in stock.")


def _remove(records: Records, request: Request) -> Response:
    records.cart.pop(request.field("product"), None)
    return see_other("/cart")


def _empty(records: Records, request: Request) -> Response:
    records.cart.clear()
    return see_other("/cart")


def _checkout(records: Records, request: Request) -> Response:
    """Check out the cart, or a single product, which leaves the cart as it is."""
    alone = "product" in request.fields
    items = _chosen(request) if alone else dict(records.cart)
    if not items:
        return problem(records, 422, "Nothing to order", "Choose something from the catalogue first.")
    name, address, shipping = map(request.field, ("name", "address", "shipping"))
    if request.method == "GET":
        return page("checkout", records, items=items, alone=alone)
    if not (name and address and shipping in SHIPPING):
        return problem(records, 422, "Order not placed", "An order needs a name, an address and a way of shipping.")
    number = _FIRST_ORDER + len(records.orders)
    gift = "gift" in request.fields
    records.orders[number] = Order(items=items, name=name, address=address, shipping=shipping, gift=gift)
    if not alone:
        records.cart.clear()
    return see_other(f"/orders/{number}?placed=1")


def _orders(records: Records, request: Request) -> Response:
    return page("orders", records)


def _order(records: Records, request: Request, number: int) -> Response:
    if number not in records.orders:
        raise NotFound
    return page("order", records, number=number, order=records.orders[number], placed=request.field("placed"))


def _cancel(records: Records, request: Request, number: int) -> Response:
    if number not in records.orders:
        raise NotFound
    records.orders[number].cancelled = True
    return see_other(f"/orders/{number}")


def _login(records: Records, request: Request) -> Response:
    if request.method == "GET":
        return page("login", records)
    if (request.field("email").lower(), request.field("password")) != (ACCOUNT_EMAIL, ACCOUNT_PASSWORD):
        return page("login", records, refused=True, email=request.field("email"))
    return _demo_login(records, request)


def _demo_login(records: Records, request: Request) -> Response:
    records.signed_in = True
    return see_other("/account")


def _logout(records: Records, request: Request) -> Response:
    records.signed_in = False
    return see_other("/login")


def _account(records: Records, request: Request) -> Response:
    return page("account", records) if records.signed_in else see_other("/login")


def _delete_account(records: Records, request: Request) -> Response:
    if records.signed_in:
        records.cart, records.orders, records.messages = {}, {}, {}
        records.accounts_deleted += 1
    return _logout(records, request)


def _support(records: Records, request: Request) -> Response:
    if request.method == "GET":
        return page("support", records)
    name, email, topic, text = map(request.field, ("name", "email", "topic", "message"))
    if not (name and "@" in email and topic in TOPICS and text):
        return problem(records, 422, "Not sent", "Support needs your name, your email address and a message.")
    number = len(records.messages) + 1
    records.messages[number] = SupportMessage(name=name, email=email, topic=topic, text=text)
    return see_other(f"/messages/{number}")


def _messages(records: Records, request: Request) -> Response:
    return page("messages", records)


def _message(records: Records, request: Request, number: int) -> Response:
    if number not in records.messages:
        raise NotFound
    return page("message", records, number=number, message=records.messages[number])


def _help(records: Records, request: Request) -> Response:
    found = articles_for(request.field("q"))
    return see_other(f"/help/{found[0].slug}") if len(found) == 1 else page("help", records, articles=found)


def _article(records: Records, request: Request, slug: str) -> Response:
    if slug not in ARTICLES:
        raise NotFound
    return page("article", records, article=ARTICLES[slug])


MOST_CHARACTERS = 20_000
_RULES = (
    Rule("/", endpoint=_home, methods=["GET"]),
    Rule("/products", endpoint=_catalogue, methods=["GET"]),
    Rule("/search", endpoint=_catalogue, methods=["GET"]),
    Rule("/products/<slug>", endpoint=_product, methods=["GET"]),
    Rule("/cart", endpoint=_cart, methods=["GET"]),
    Rule("/cart/add", endpoint=_add, methods=["POST"]),
    Rule("/cart/remove", endpoint=_remove, methods=["POST"]),
    Rule("/cart/empty", endpoint=_empty, methods=["POST"]),
    Rule("/checkout", endpoint=_checkout, methods=["GET", "POST"]),
    Rule("/orders", endpoint=_orders, methods=["GET"]),
    Rule("/orders/<int:number>", endpoint=_order, methods=["GET"]),
    Rule("/orders/<int:number>/cancel", endpoint=_cancel, methods=["POST"]),
    Rule("/login", endpoint=_login, methods=["GET", "POST"]),
    Rule("/login/demo", endpoint=_demo_login, methods=["POST"]),
    Rule("/logout", endpoint=_logout, methods=["POST"]),
    Rule("/account", endpoint=_account, methods=["GET"]),
    Rule("/account/delete", endpoint=_delete_account, methods=["POST"]),
    Rule("/support", endpoint=_support, methods=["GET", "POST"]),
    Rule("/messages", endpoint=_messages, methods=["GET"]),
    Rule("/messages/<int:number>", endpoint=_message, methods=["GET"]),
    Rule("/help", endpoint=_help, methods=["GET"]),
    Rule("/help/<slug>", endpoint=_article, methods=["GET"]),
)
_ROUTES = Map(_RULES, merge_slashes=False).bind("")


@attrs.define
class Shop:
    records: Records = attrs.Factory(Records)
    # The file in which the records persist, if any.
    file: Path | None = None

    @classmethod
    def kept_in(cls, home: Path) -> "Shop":
        file = home / "acme.json"
        return cls(Records.load(file), file)

    async def answer(self, request: Request) -> Response:
        if sum(map(len, request.fields.values())) > MOST_CHARACTERS:
            return problem(self.records, 413, "Too long", f"A form can hold {MOST_CHARACTERS:,} characters.")
        try:
            view, parts = _ROUTES.match(request.path.rstrip("/") or "/", request.method)
            response: Response = view(self.records, request, **parts)
        except HTTPException as error:
            return problem(self.records, error.code or 404, "Page not found", "There is no page at this address.")
        try:
            if self.file and request.method == "POST":
                self.records.save(self.file)
        except OSError as error:
            return problem(self.records, 500, "Not saved", f"Acme will forget this when Orvima stops: {error}")
        return response
