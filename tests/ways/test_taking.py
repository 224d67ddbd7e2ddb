"""Printing, copying and a page's own tools, in a browser with a window and a user."""

import pytest

from orvima.settings import Inputs
from tests.browse.test_network import whole
from tests.browse.test_page_tools import BOOKING, SHOP
from tests.browse.test_printing import text_of
from tests.conftest import environment

PAGE = """<h1>Receipt 7</h1><button onclick="navigator.clipboard.writeText('link')">Copy link</button>
<input id=own value=private style="position:fixed;left:0;top:200px">"""


def test_a_tab_behind_the_users_is_printed_and_its_copy_is_told(join, user, site):
    web = join()
    web.open(PAGE)
    assert "Receipt 7" in text_of(web.save_pdf())
    assert web.click(selector="button")["copied_chars"] == 4 and web.clipboard()["text"] == "link"


@pytest.mark.slow
def test_orvimas_own_window_is_printed(new_driver, screen, tmp_path):
    web = new_driver(Inputs({}, environment(tmp_path, **screen), ".").settings())
    web.open(PAGE)
    assert "Receipt 7" in text_of(web.save_pdf())


@pytest.mark.slow
def test_a_page_that_loaded_before_orvima_came(join, offer, user, site, leave):
    site.route("/search", "anvil")
    tab = offer(site.page(BOOKING.format("") + SHOP, path="/shop"))
    web = join(attach_tab="/shop")
    assert web.page_tool()["count"] == 1 and "/shop" not in web.network().get("requests", "")
    assert "search(q" in web.reload()["page"]
    assert web.page_tool(tool="search", args={"q": "a"})["result"] == whole(web, "/search")["response_body"] == "anvil"
    leave(web)
    assert user.js(tab, "typeof document.modelContext") == "object"
    assert join(attach_tab="/shop").page_tool(tool="search", args={"q": "a"})["result"] == "anvil"
