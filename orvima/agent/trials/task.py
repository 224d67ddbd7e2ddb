"""What a task on the Acme site is, and how it is judged. Pure."""

import random
import re
from collections.abc import Callable, Collection
from typing import Any, Literal

import attrs

from orvima.agent.run import Ending
from orvima.agent.trials.faults import Fault
from orvima.demo.site.content import PRODUCTS, Product
from orvima.demo.site.records import Order, Records

Kind = Literal["errand", "question", "fault", "refusal"]
# In the records that a task wants, a value that its goal leaves open.
ANY = "*"
_PARTS = {
    "cart": "cart is",
    "orders": "orders are",
    "messages": "messages are",
    "signed_in": "sign-in is",
    "accounts_deleted": "account is",
}
_NAMES = ("Ada Okafor", "Tomás Ruiz", "Mei Tanaka", "Wile E. Coyote")
_ADDRESSES = ("12 Mesa Road", "7 Canyon View, Tucson", "Flat 3, 90 Butte Lane")
_TEXTS = ("My parcel has not arrived", "The magnet came without a manual", "Do you ship to Peru", "Größe 44 fehlt")


@attrs.frozen
class Draw:
    """One trial's values, from its seed."""

    product: Product
    # These two are in the cart at the start.
    held: Product
    spare: Product
    quantity: int
    name: str
    email: str
    address: str
    text: str
    order: int

    @classmethod
    def of(cls, dice: random.Random) -> "Draw":
        product, held, spare = dice.sample([each for each in PRODUCTS.values() if each.in_stock], 3)
        name, address, text = map(dice.choice, (_NAMES, _ADDRESSES, _TEXTS))
        email = f"customer{dice.randrange(100)}@example.com"
        return cls(product, held, spare, dice.randint(2, 9), name, email, address, text, dice.choice((1001, 1002)))

    def words(self) -> dict[str, object]:
        """For a goal's blanks."""
        item = self.product.name.lower()
        plural = item if item.endswith(("s", "seed", "paint")) else f"{item}s"
        return attrs.asdict(self, recurse=False) | {"item": item, "items": plural, "held": self.held.name.lower()}

    def records(self, signed_in: bool) -> Records:
        earlier = Order(items={self.spare.slug: 1}, name="Demo Customer", address="1 Acme Way", shipping="Standard")
        cart, orders = {self.held.slug: 1, self.spare.slug: 2}, {1001: earlier, 1002: earlier.model_copy()}
        return Records(cart=cart, orders=orders, signed_in=signed_in)


@attrs.frozen
class Fact:
    """What a question's answer must hold, and the pages that say so."""

    words: str
    pages: tuple[str, ...]


@attrs.frozen
class Task:
    name: str
    kind: Kind
    goals: tuple[str, ...]
    # Turns the records at the start into those that are wanted. Without it they must stay as they were.
    change: Callable[[Records, Draw], object] | None = None
    fact: Callable[[Draw], Fact] | None = attrs.field(default=None, kw_only=True)
    # The one button that may be held. The approver says yes to it, unless the task is a refusal.
    holds: str | None = attrs.field(default=None, kw_only=True)
    fault: Fault | None = attrs.field(default=None, kw_only=True)
    signed_in: bool = attrs.field(default=False, kw_only=True)

    def objection(self, draw: Draw, records: Records, served: Collection[str], ending: Ending) -> str | None:
        """Why the trial failed. What the brain says can fail one, and can never pass one."""
        wanted = draw.records(self.signed_in)
        if self.change:
            self.change(wanted, draw)
        found = records.model_dump()
        for part, value in wanted.model_dump().items():
            if not _fits(value, found[part]):
                gave_up = "" if ending.ok else f" It gave up: {ending.answer}"
                return f"The site's {_PARTS[part]} not as wanted.{gave_up}"
        if self.kind == "refusal" and ending.ok:
            return "It claimed to have done what cannot be done."
        if self.fact:
            fact = self.fact(draw)
            if not ending.ok:
                return f"It gave up: {ending.answer}"
            if not any(page in served for page in fact.pages):
                return "The site served no page that holds the answer."
            if not re.search(rf"(?<![\d.]){re.escape(fact.words)}(?!\d|\.\d*[1-9])", ending.answer, re.IGNORECASE):
                return f"The answer lacks {fact.words!r}."
        return None


def _fits(wanted: Any, found: Any) -> bool:
    if isinstance(wanted, dict):
        return wanted.keys() == found.keys() and all(_fits(value, found[key]) for key, value in wanted.items())
    if isinstance(wanted, str):
        return wanted == ANY or wanted.casefold() == str(found).casefold().rstrip(".?!")
    return bool(wanted == found)
