"""The same calls, made in Chromium and in the simulator, get the same replies and leave the site the same."""

import json
import re

import pytest

from orvima.demo import ORIGIN
from orvima.demo.site.records import Order, Records, SupportMessage
from orvima.gate.judge import ElementContext
from orvima.gate.page_input import clicking
from orvima.page.reading.element_context import CLICK_CONTEXT
from orvima.page.reading.targets import ByRef

AWKWARD = 'button "Pay" [e1] | <b>é 日本語</b> `x`\n# two ' + "lorem ipsum " * 100
LIVED_IN = Records(
    cart={"anvil": 2, "umbrella": 1},
    signed_in=True,
    orders={1001: Order(items={"bird-seed": 3}, name="Ann", address="1 Mesa Road", shipping="Express", gift=True)},
    messages={1: SupportMessage(name="Ann", email="ann@example.com", topic="Order", text=AWKWARD)},
)
PAGES = [
    "/", "/products", "/search?q=zzz", "/products/anvil", "/products/portable-hole", "/cart?added=anvil", "/checkout",
    "/orders", "/orders/1001?placed=1", "/login", "/account", "/support", "/messages", "/messages/1", "/help",
    "/help/returns", "/nowhere",
]  # fmt: skip


def step(tool, selector=None, **args):
    return tool, args | ({"selector": selector} if selector else {})


def go(path, **args):
    return step("go", path=path, **args)


ERRANDS = {
    "support": [
        go("/support"), step("click", "main button"), step("fill", "#name", text="Zoë 日本"),
        step("fill", "#email", text="zoe"), step("press", key="Enter"), step("type", "#email", text="@example.com"),
        step("select", "#topic", value="billing"), step("select", "#topic", value="Billing"),
        step("fill", "#message", text="one\r\ntwo & three=4 " * 20), step("type", text="\nmore"), step("snapshot"),
        step("click", "main button", expect_text="has your message", expect_url="/messages/"), step("reload"),
    ],
    "shopping": [
        go("/"), step("type", "[name=q]", text="rocket skates\n"), step("fill", "#quantity", text="100"),
        step("press", key="Enter"), step("fill", "#quantity", text="3"), step("click", "main button:not(.quiet)"),
        step("click", "[value=anvil]"), step("click", "main .button"), step("click", "label[for=gift]"),
        step("click", "#gift"), step("press", "#gift", key="Space"), step("select", "#shipping", value="Express"),
        step("fill", "#name", text="Bo"), step("fill", "#address", text="2 Butte Lane"), step("click", "main button"),
        step("click", ".danger"),
    ],
    "keys": [
        go("/login"), step("click", "#email"), step("type", text="demo@acme.tesx"), step("press", key="Backspace"),
        step("press", key="t"), step("press", key="Tab"), step("type", text="wrong-one1"), step("press", key="Mod+A"),
        step("press", key="Delete"), step("type", text="nope-nope\n"), step("reload"), step("fill", "#email", text=""),
        step("press", key="Escape"), step("press", key="Shift+Tab"),
    ],
    "refusals": [
        go("/products/portable-hole"), step("click", "main button"), step("click", "main .quiet"),
        step("click", "#nothing"), step("click", "[[["), step("click", ref="e999"),
        step("fill", "#quantity", text="many"), step("fill", "[name=q]", text="a\nb"), step("fill", "h1", text="x"),
        step("click", "h1"), step("hover", "h1"), step("dialog", accept=True), go("/support"), step("click", ref="e1"),
        step("click", "#topic"), step("fill", "#topic", text="x"), step("select", "#topic", value="Other"),
        go("/help", expect_text="Nope", expect_for="li", expect_count=1, expect_timeout_ms=0),
        step("wait_for", text="Nope", timeout_ms=0), step("wait_for", selector="h1"), step("wait", ms=0),
        go("/products/anvil"), step("click", "[name=product]"),
    ],
    "tabs": [
        go("/help"), step("go_back"), step("click", "[href='/help/hours']"), step("go_back"), step("go_forward"),
        step("go_forward"), step("click", "[href='/orders']", modifiers=["Mod"]), step("switch_tab", index=1),
        step("close_tab"), step("snapshot"),
    ],
    "names": [
        go("/"), step("click", name="Help"), step("click", name="Support", max_chars=300), step("fill", name="Email", text="a@b.test"),
        step("select", name="Topic", value="Billing"), step("click", name="Products", max_chars=0), step("click", ref="e1"),
    ],
    "reading": [
        go("/cart"), step("find", text="umbrella"), step("find", text="Total"), step("find", text="nowhere"),
        step("find", "table button"), step("find", "h1"), step("snapshot", "table"), step("snapshot", cursor="1", max_chars=150),
        step("snapshot", cursor="8"), step("extract", "table"), go("/help"), step("find", text="30 days"),
    ],
}  # fmt: skip


def rebased(facts, driver):
    return json.loads(json.dumps(facts).replace(driver.origin, ORIGIN))


def assert_alike(pair, steps):
    for tool, args in steps:
        real, simulated = (rebased(getattr(each, tool)(**args), each) for each in pair)
        assert simulated == real, (tool, args)
    assert pair[0].shop.records == pair[1].shop.records


@pytest.mark.parametrize("errand", ERRANDS)
def test_call_sequences_get_the_same_replies(new_acme, errand):
    assert_alike([new_acme(mode, LIVED_IN, ORVIMA_SENTINEL="off") for mode in ("real", "demo")], ERRANDS[errand])


def test_every_page_reads_the_same_and_the_gate_judges_its_controls_the_same(new_acme, portal):
    pair = [new_acme(mode, LIVED_IN) for mode in ("real", "demo")]

    async def controls(driver):
        tab = await driver.dispatcher.session.pick_tab(driver.dispatcher.settings, None)
        outline = (await driver.dispatcher.call("browse_snapshot", {"selector": "main"}))["page"]
        found = []
        for ref in re.findall(r"\[(e\d+)\]", outline):
            element = await tab.ask(ByRef(ref, CLICK_CONTEXT))
            action = clicking(ElementContext.of(element.answer))
            shown = [action.site, action.what, action.sends] if action.judge().tier.held else []
            found.append([element.identity, action.judge().tier.word, *shown])
        return rebased(found, driver)

    for path in PAGES:
        assert_alike(pair, [go(path), step("extract")])
        real, simulated = (portal.call(controls, each) for each in pair)
        assert simulated == real, path


def test_a_purchase_is_held_until_a_human_approves_what_it_sends(acme):
    acme.shop.records.cart["anvil"] = 2
    acme.go("/checkout")
    acme.fill(selector="#name", text="Ann")
    acme.fill(selector="#address", text="1 Mesa Road")
    for reply in (acme.press(key="Enter"), acme.type(text="\n"), acme.click(selector="main button")):
        assert (reply["code"], reply["tier"]) == ("held", "destructive")
    assert acme.shop.records.orders == {}
    questions = acme.answering(approve=True)
    assert acme.click(selector="main button")["verified"]
    [question] = questions
    assert "$240.00" in question.action.nearby_text and question.action.sends["Delivery address"] == "1 Mesa Road"
    assert acme.shop.records.orders[1001].items == {"anvil": 2}
