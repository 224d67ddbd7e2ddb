"""A browser with a window stops a page for as long as its print dialog is open."""

import pytest

from tests.support.users_browser import eventually

INVOICE = (
    "<button onclick=\"print(); did('went on')\">Print</button><script>onbeforeprint = () => did('dialog')</script>"
)


def test_an_agents_click_opens_no_print_dialog(join, site):
    web = join()
    web.open(f"{INVOICE}<script>onload = () => print()</script>")
    assert "browse_save_pdf" in web.click(selector="button")["note"]
    assert web.log == ["went on"]


@pytest.mark.slow
@pytest.mark.parametrize("action", ["print()", "location = '/invoice'"])
def test_a_persons_print_dialog_opens_and_is_not_taken_for_a_hang(join, user, site, action):
    witness = "<script>onbeforeprint = () => navigator.sendBeacon('/printing')</script>"
    site.page(f"{witness}<body onload=print()>Invoice", path="/invoice")
    web = join()
    web.open(f"""{witness}<body style="height:100vh" onclick="setTimeout(() => {{ {action} }}, 200)">Order""")
    tab = user.tab_at(web.opened["url"])
    user.send("Target.activateTarget", targetId=tab)
    with user.within(tab) as session:
        for kind in ("mousePressed", "mouseReleased"):
            user.send("Input.dispatchMouseEvent", session, type=kind, x=50, y=50, button="left", clickCount=1)
    site.wait_for("POST", "/printing")
    assert "print dialog is open" in web.snapshot()["error"]
    user.close(tab)
    eventually(lambda: not any(each["url"].startswith("chrome://print") for each in user.targets().values()))
