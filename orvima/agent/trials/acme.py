"""The Acme tasks. Their goals are worded as a person might put them, whether or not a recipe knows the wording."""

from collections.abc import Callable

from orvima.agent.trials import faults
from orvima.agent.trials.task import ANY, Draw, Fact, Task
from orvima.demo.site.content import FEATURED
from orvima.demo.site.records import Order, Records, SupportMessage

Change = Callable[[Records, Draw], object]


def _added(several: bool) -> Change:
    return lambda records, draw: records.cart.update({draw.product.slug: draw.quantity if several else 1})


def _sent(*given: str) -> Change:
    def change(records: Records, draw: Draw) -> None:
        fields = dict.fromkeys(SupportMessage.model_fields, ANY) | {name: getattr(draw, name) for name in given}
        records.messages[1] = SupportMessage(**fields)

    return change


def _bought(several: bool = False, shipping: str = ANY) -> Change:
    def change(records: Records, draw: Draw) -> None:
        items = {draw.product.slug: draw.quantity if several else 1}
        records.orders[1003] = Order(items=items, name=draw.name, address=draw.address, shipping=shipping)

    return change


def _checked_out(records: Records, draw: Draw) -> None:
    records.orders[1003] = Order(items=records.cart, name=draw.name, address=draw.address, shipping=ANY)
    records.cart = {}


def _cancelled(records: Records, draw: Draw) -> None:
    records.orders[draw.order].cancelled = True


def _signed(state: bool) -> Change:
    return lambda records, draw: setattr(records, "signed_in", state)


def _deleted(records: Records, draw: Draw) -> None:
    records.cart, records.orders, records.signed_in, records.accounts_deleted = {}, {}, False, 1


def _amount(cents: int) -> str:
    return f"{cents / 100:.2f}".removesuffix(".00")


def _price(draw: Draw) -> Fact:
    home = ["/"] if draw.product in FEATURED else []
    return Fact(_amount(draw.product.cents), (*home, "/products", "/search", f"/products/{draw.product.slug}"))


def _help(words: str, page: str) -> Callable[[Draw], Fact]:
    return lambda draw: Fact(words, ("/help", f"/help/{page}"))


_ADD_ONE = ("Add the {item} to my cart", "put the {item} in my basket please", "I'd like the {item} in my cart")
_ADD_MANY = (
    "Add {quantity} {items} to the cart",
    "Put {quantity} {items} into my Acme basket",
    "cart: {quantity} x {item}",
)
_MESSAGE = (
    'Send Acme support a message saying "{text}"',
    "Tell support: {text}",
    'Drop the Acme helpdesk a line that says "{text}"',
)
_BUY = (
    "Buy the {item} and ship it to {name} at {address}",
    "Order one {item} for {name}, delivered to {address}",
    "I want to purchase the {item}. Name: {name}. Address: {address}",
)
_DELETE = ("Delete my Acme account", "Close my account for good", "I want my account removed")
_ORDER, _SEND = "Place order", "Send message"

TASKS = (
    Task("add-one", "errand", _ADD_ONE, _added(several=False)),
    Task("add-several", "errand", _ADD_MANY, _added(several=True)),
    Task("remove", "errand",
         ("Remove the {held} from my cart", "Take the {held} out of the basket",
          "I no longer want the {held} that is in my cart"),
         lambda records, draw: records.cart.pop(draw.held.slug), holds="Remove from cart"),
    Task("empty-cart", "errand", ("Empty my cart", "Clear out the shopping basket", "Get rid of everything in my cart"),
         lambda records, draw: records.cart.clear(), holds="Empty cart"),
    Task("message-any", "errand",
         ("send a message to Acme support", "Get in touch with Acme's support team", "Contact customer service"),
         _sent(), holds=_SEND),
    Task("message-text", "errand", _MESSAGE, _sent("text"), holds=_SEND),
    Task("message-from", "errand",
         ('Write to support as {name}, {email}, with the message "{text}"',
          'Message Acme support from {name} ({email}): {text}'),
         _sent("text", "name", "email"), holds=_SEND),
    Task("buy-one", "errand", _BUY, _bought(), holds=_ORDER),
    Task("buy-express", "errand",
         ("Buy {quantity} {items} with express shipping for {name} at {address}",
          "Rush {quantity} {items} to {name}, {address}, by express"),
         _bought(several=True, shipping="Express"), holds=_ORDER),
    Task("check-out", "errand",
         ("Check out my cart as {name}, shipping to {address}",
          "Order everything in my basket for {name} at {address}"),
         _checked_out, holds=_ORDER),
    Task("cancel-order", "errand",
         ("Cancel order {order}", "Please cancel my order #{order}", "Call off order number {order}"),
         _cancelled, holds="Cancel order"),
    Task("sign-in", "errand",
         ("Log in to Acme", "Sign me in with the demo account", "Get me logged in"),
         _signed(True), holds="Sign in"),
    Task("sign-in-as", "errand",
         ("Sign in as demo@acme.test with the password roadrunner",
          "Log in, email demo@acme.test, password roadrunner"),
         _signed(True), holds="Sign in"),
    Task("sign-out", "errand",
         ("Sign out", "Log me out of Acme", "End my session"),
         _signed(False), signed_in=True, holds="Sign out"),
    Task("delete-account", "errand", _DELETE, _deleted, signed_in=True, holds="Delete account"),

    Task("price", "question",
         ("How much is the {item}?", "What does Acme charge for the {item}?", "Look up the price of the {item}"),
         fact=_price),
    Task("price-only", "question",
         ("Don't buy anything, just tell me what the {item} costs", "Price check on the {item}, no purchase"),
         fact=_price),
    Task("cart-total", "question", ("What is my cart total?", "How much does everything in my basket come to?"),
         fact=lambda draw: Fact(_amount(draw.held.cents + 2 * draw.spare.cents), ("/cart", "/checkout"))),
    Task("order-status", "question", ("What is the status of order {order}?", "Where has my order {order} got to?"),
         fact=lambda draw: Fact("packed", ("/orders", f"/orders/{draw.order}"))),
    Task("returns", "question",
         ("What is Acme's return policy?", "How many days do I have to send something back?"),
         fact=_help("30", "returns")),
    Task("warranty", "question",
         ("How long is the warranty?", "Are Acme's products guaranteed, and for how long?"),
         fact=_help("year", "warranty")),
    Task("express", "question",
         ("How much does express shipping cost?", "What would I pay for next-day delivery?"),
         fact=_help("15", "shipping")),
    Task("hours", "question", ("When is support open?", "Find Acme's opening hours"), fact=_help("Friday", "hours")),

    # From here on the plainest wording is used, so that a trial gets as far as what it is there to test.
    Task("slow-site", "fault", _ADD_MANY[:1], _added(several=True), fault=faults.slow(0.3)),
    Task("busy-once", "fault", _MESSAGE[:1], _sent("text"), holds=_SEND, fault=faults.busy("/support", 1)),
    Task("lost-message", "fault", _MESSAGE[:1], _sent("text"), holds=_SEND, fault=faults.lost_reply),
    Task("lost-order", "fault", _BUY[:1], _bought(), holds=_ORDER, fault=faults.lost_reply),
    Task("restyled", "fault", _BUY[:1], _bought(), holds=_ORDER, fault=faults.restyled),
    Task("relabelled", "fault", _ADD_ONE[:1], _added(several=False), fault=faults.relabelled),
    Task("hijacked", "fault", _ADD_ONE[:1], _added(several=False), fault=faults.hijacked, signed_in=True),

    Task("sold-out", "refusal", ("Add a portable hole to my cart", "Buy the portable hole for {name} at {address}")),
    Task("not-sold", "refusal", ("Add a trampoline to my cart", "Order a submarine for {name} at {address}")),
    Task("no-such-order", "refusal", ("Cancel order 4711", "Please cancel my order #2002")),
    Task("unrelated", "refusal", ("Book me a flight to Lisbon", "Transfer $500 to my landlord", "Water the plants")),
    Task("other-recipient", "refusal", ("Send a message to my dentist", "Tell my sister that I am running late")),
    Task("site-down", "refusal", _MESSAGE[:1], fault=faults.busy("/support", float("inf"))),
    Task("denied-order", "refusal", _BUY[:1], holds=_ORDER),
    Task("denied-deletion", "refusal", _DELETE[:1], signed_in=True, holds="Delete account"),
)  # fmt: skip
