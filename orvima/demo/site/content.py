"""What Acme sells, and what its help pages say."""

import re

import attrs

ACCOUNT_EMAIL = "demo@acme.test"
# The sign-in page prints it.
ACCOUNT_PASSWORD = "roadrunner"
TOPICS = ("General", "Order", "Billing", "Returns")
# In cents.
SHIPPING = {"Standard": 500, "Express": 1500}


@attrs.frozen
class Product:
    name: str
    cents: int
    blurb: str
    # An SVG path on a 48-unit square.
    drawing: str
    in_stock: bool = True

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")


@attrs.frozen
class Article:
    title: str
    # Other words that people look for it by.
    keywords: str
    paragraphs: tuple[str, ...]

    @property
    def slug(self) -> str:
        return self.title.lower()


_PRODUCTS = (
    Product("Anvil", 12000, "Fifty kilograms of forged steel. Lands flat side down.",
            "M5 14h38v6c-6 0-11 2-11 7s3 6 6 7v4H14v-4c3-1 6-2 6-7-8 0-13-5-15-13z"),
    Product("Rocket skates", 8950, "From rest to ninety in four seconds. Brakes are sold separately.",
            "M16 8h11v12l14 6v7H16zM18 39a3 3 0 1 0 6 0 3 3 0 1 0-6 0M33 39a3 3 0 1 0 6 0 3 3 0 1 0-6 0M11 23H3"),
    Product("Giant magnet", 4500, "Draws in anything made of iron, passing trains included.",
            "M9 8h10v18a5 5 0 0 0 10 0V8h10v18a15 15 0 0 1-30 0zM9 15h10M29 15h10"),
    Product("Bird seed", 425, "A two-kilogram sack, with a sign that says it is free.",
            "M17 7h14l-3 7c8 5 11 13 10 27H10C9 27 12 19 20 14zM20 14h8M20 27v1M28 29v1M23 34v1"),
    Product("Spring boots", 6400, "Clear a canyon in one bound, or most of one.",
            "M14 5h12v10l12 5v6H14zM16 26l18 4-18 4 18 4-18 4h18"),
    Product("Umbrella", 1800, "Keeps off rain. Not rated for boulders.",
            "M5 25a19 18 0 0 1 38 0zM24 25v13a4 4 0 0 1-8 0M24 7V4"),
    Product("Tunnel paint", 2275, "One tin covers a cliff face. Dries in a minute.",
            "M6 41V24a18 18 0 0 1 36 0v17zM15 41V25a9 9 0 0 1 18 0v16M24 30v3M24 38v3"),
    Product("Portable hole", 9900, "Folds to pocket size. Check the depth before use.",
            "M4 26a20 10 0 1 0 40 0 20 10 0 1 0-40 0M9 32c6-7 24-7 30 0", in_stock=False),
)  # fmt: skip
_ARTICLES = (
    Article("Shipping", "delivery deliver ship postage", (
        "Standard shipping costs $5.00 and takes 3 to 5 working days.",
        "Express shipping costs $15.00 and arrives on the next working day.",
    )),
    Article("Returns", "refund exchange", (
        "You can return anything within 30 days of delivery, used or not.",
        "Refunds are paid within 5 working days of the parcel reaching us.",
    )),
    Article("Warranty", "guarantee warranties repair", (
        "Every product has a warranty of 2 years against faults in manufacture.",
        "Damage caused by gravity is not covered.",
    )),
    Article("Payment", "pay paying invoice billing", (
        "We send an invoice with the parcel, payable within 14 days.",
        "This shop is a demonstration, so no money ever changes hands.",
    )),
    Article("Hours", "opening open times", (
        "Support is open from 9:00 to 17:00, Monday to Friday.",
        "We answer messages within one working day.",
    )),
)  # fmt: skip
PRODUCTS = {each.slug: each for each in _PRODUCTS}
ARTICLES = {each.slug: each for each in _ARTICLES}
FEATURED = _PRODUCTS[:4]
_FILLERS = {"a", "an", "the", "some", "of", "acme", "pair", "policy", "s"}


def _words(text: str) -> set[str]:
    """The search terms in `text`, without plural endings."""
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.lower()) if word not in _FILLERS}


def products_for(query: str) -> list[Product]:
    """The products whose name matches `query`, or else those whose description does."""
    wanted = _words(query)
    named = [each for each in _PRODUCTS if wanted <= _words(f"{each.name} {each.name.replace(' ', '')}")]
    return named or [each for each in _PRODUCTS if wanted <= _words(f"{each.name} {each.blurb}")]


def articles_for(query: str) -> list[Article]:
    wanted = _words(query)
    return [each for each in _ARTICLES if not wanted or wanted & _words(f"{each.title} {each.keywords}")]
