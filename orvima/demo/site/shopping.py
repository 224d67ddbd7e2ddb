"""The catalogue, the cart, the checkout and orders."""

from werkzeug.exceptions import NotFound
from werkzeug.routing import Rule

from orvima.demo.site.content import FEATURED, PRODUCTS, SHIPPING, products_for
from orvima.demo.site.exchange import Request, Response, see_other
from orvima.demo.site.pages import page, problem
from orvima.demo.site.records import Order, Records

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
    """For the cart, or for one product, which leaves the cart as it is."""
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


RULES = (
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
)
