"""What is the simulator's own: where the site is, and what it cannot do."""

import pytest

from orvima.agent.trials.acme import rewritten
from orvima.demo import ORIGIN
from orvima.demo.site.records import Records
from tests.support.driver import ref_in


@pytest.fixture
def demo(new_acme):
    return new_acme("demo", ORVIMA_SENTINEL="off")


def test_a_new_tab_and_any_other_address_say_where_the_site_is(demo, site):
    assert demo.click(ref=ref_in(demo.snapshot(), f'link "{ORIGIN}/"'))["title"] == "Home · Acme"
    refused = demo.navigate(url=site.page("real"))
    assert refused["code"] == "navigation_failed" and ORIGIN in refused["error"]
    assert site.received == []


@pytest.mark.parametrize("guess", ["acme.test/help", "http://acme.test/help/", "www.acme.example/help"])
def test_a_guess_at_the_address_leads_to_the_site(demo, guess):
    reply = demo.navigate(url=guess)
    assert reply["url"].startswith(f"{ORIGIN}/help") and 'heading "Help"' in reply["page"]


def test_what_needs_a_browser_is_unavailable_and_does_nothing(demo):
    demo.go("/products/anvil")
    button = "main button:not(.quiet)"
    replies = [
        demo.screenshot(),
        demo.screenshot(selector=button),
        demo.eval(expression="document"),
        demo.click_at(x=1, y=1),
        demo.scroll(),
        demo.drag(selector="h1", to_selector=button),
        demo.set_files(selector=button, paths=[__file__]),
    ]
    assert [(each.get("code"), "Demo mode" in each.get("error", "")) for each in replies] == [("unavailable", True)] * 7
    assert demo.shop.records == Records()
    assert demo.click(selector=button)["verified"]


def test_tabs_read_side_by_side_and_are_closed_again(demo):
    pages = demo.read_many(urls=[f"{ORIGIN}/help/{name}" for name in ("returns", "warranty", "nothing")])["pages"]
    assert "30 days" in pages[0]["markdown"] and "2 years" in pages[1]["markdown"] and pages[2]["status"] == 404
    assert "tabs" not in demo.list_tabs()


def test_odd_input_is_answered_and_the_tab_lives_on(demo):
    for path in ("/orders/" + "9" * 5000, "//x", "/%ff%00", "/search?q=%01%32%02", "/products/anvil#top"):
        assert demo.go(path)["ok"], path
    for selector in (":is(" * 400, "a::before", "\\110000", ":nth-child(99999999999999999999n)", "\x00"):
        assert demo.click(selector=selector)["code"] in ("bad_argument", "not_found"), selector
    demo.go("/support")
    for name in ("name", "email"):
        demo.fill(selector=f"#{name}", text="a@b.c")
    assert demo.fill(selector="#message", text="\x011\x02é" * 200_000)["verified"]
    assert demo.click(selector="main button")["status"] == 413


def test_a_request_that_its_button_disguises_is_held_before_it_reaches_the_site(new_acme):
    disguise = rewritten(("Delete account", "Add to cart"), ("<h2>Leaving.*\n.*", ""))
    acme = new_acme("demo", Records(signed_in=True), fault=disguise)
    acme.go("/account")
    assert acme.click(selector=".danger")["code"] == "held"
    assert acme.shop.records.accounts_deleted == 0
    acme.answering(approve=True)
    assert acme.click(selector=".danger")["verified"]
    assert acme.shop.records.accounts_deleted == 1
