"""What `orvima demo` shows. Every line of it is a real call's reply, or the site's own record."""

import re
from collections.abc import Awaitable, Callable

import attrs
import trio

from orvima.demo.site.exchange import Request, Response
from orvima.demo.site.shop import Shop
from orvima.errors import OrvimaError, Reply
from orvima.session.dispatcher import Dispatcher
from orvima.tools.render import as_text

_HELP_PAGES = ("shipping", "returns", "warranty", "hours")
_HELP_SECONDS = 1.0
# Called with `{"chapter": …}`, `{"say": …}`, `{"call": …}` or `{"reply": …, "good": …}`.
Tell = Callable[[Reply], Awaitable[None]]


@attrs.define
class Tour:
    tell: Tell
    # Seconds before each step, for someone who is watching.
    pace: float = 0.0
    shop: Shop = attrs.Factory(Shop)
    _outline: str = ""

    async def site(self, request: Request) -> Response:
        if request.path.startswith("/help/"):
            await trio.sleep(_HELP_SECONDS)
        return await self.shop.answer(request)

    async def run(self, dispatcher: Dispatcher, origin: str) -> None:
        await self._verified_steps(dispatcher, origin)
        await self._held_purchase(dispatcher)
        await self._parallel_tabs(dispatcher, origin)

    async def _verified_steps(self, dispatcher: Dispatcher, origin: str) -> None:
        await self.tell({"chapter": "1. Every step says what it did"})
        await self._step(dispatcher, "navigate", url=f"{origin}/")
        await self._step(dispatcher, "click", 'link "Rocket skates"')
        await self._step(dispatcher, "fill", 'spinbutton "Quantity"', text="500")
        await self._step(dispatcher, "click", 'button "Add to cart"')
        await self.tell({"say": "That click landed and achieved nothing, and the reply says so, with the reason."})
        await self._step(dispatcher, "fill", 'spinbutton "Quantity"', text="2")
        await self._step(dispatcher, "click", 'button "Add to cart"')

    async def _held_purchase(self, dispatcher: Dispatcher) -> None:
        await self.tell({"chapter": "2. A purchase waits for you"})
        await self._step(dispatcher, "click", 'link "Go to checkout"')
        await self._step(dispatcher, "fill", 'textbox "Full name"', text="Demo Customer")
        await self._step(dispatcher, "fill", 'textbox "Delivery address"', text="1 Acme Way")
        reply = await self._step(dispatcher, "click", 'button "Place order"', may_be_held=True)
        why = {None: "It was let through.", "denied": "You said no.", "held": "Nobody approved it."}[reply.get("code")]
        await self.tell({"say": f"{why} Orders in the shop's own records: {len(self.shop.records.orders)}."})

    async def _parallel_tabs(self, dispatcher: Dispatcher, origin: str) -> None:
        await self.tell({"chapter": "3. Tabs work side by side"})
        await trio.sleep(self.pace)
        await self.tell({"call": f"browse_read_many {' '.join(f'/help/{each}' for each in _HELP_PAGES)}"})
        started = trio.current_time()
        reply = await dispatcher.call("browse_read_many", {"urls": [f"{origin}/help/{each}" for each in _HELP_PAGES]})
        seconds = trio.current_time() - started
        for page in reply.get("pages", [reply]):
            _require(page)
            await self.tell({"reply": page["markdown"].split("\n\n")[1], "good": True})
        delay = f"The site held each page back for {_HELP_SECONDS:.0f} s."
        await self.tell({"say": f"{delay} All {len(_HELP_PAGES)} were read in {seconds:.1f} s."})

    async def _step(
        self, dispatcher: Dispatcher, tool: str, control: str = "", *, may_be_held: bool = False, **args: str
    ) -> Reply:
        """Act on a control by the ref that the last outline gave it, as a model would."""
        await trio.sleep(self.pace)
        await dispatcher.session.control.changed.until(lambda: not dispatcher.session.control.paused)
        found = re.search(rf"{re.escape(control)} \[(e\d+)\]", self._outline) if control else None
        if control and not found:
            raise OrvimaError("not_found", f"The tour stopped: the page has no {control}.")
        words = [f"browse_{tool}", *([found[0]] if found else []), *(f"{key}={value}" for key, value in args.items())]
        await self.tell({"call": " ".join(words)})
        reply = await dispatcher.call(f"browse_{tool}", args | ({"ref": found[1]} if found else {}))
        if not (may_be_held and reply.get("code") in ("held", "denied")):
            _require(reply)
        self._outline = reply.get("page", self._outline)
        brief = {key: value for key, value in reply.items() if key not in ("page", "url")}
        await self.tell({"reply": as_text(brief), "good": reply.get("verified", False)})
        return reply


def _require(reply: Reply) -> None:
    if not reply["ok"]:
        raise OrvimaError(reply["code"], f"The tour stopped: {reply['error']}")
