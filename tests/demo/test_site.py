import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.demo.site.content import PRODUCTS
from orvima.demo.site.exchange import Request
from orvima.demo.site.records import Records
from orvima.demo.site.server import serving
from orvima.demo.site.shop import Shop
from orvima.errors import OrvimaError

MESSAGE = {"name": "Ann", "email": "ann@example.com", "topic": "Order", "message": "<script>é</script>"}


async def test_records_outlast_the_process_and_text_stays_text(tmp_path):
    await Shop.kept_in(tmp_path).answer(Request("POST", "/support", MESSAGE))
    page = await Shop.kept_in(tmp_path).answer(Request("GET", "/messages"))
    assert "&lt;script&gt;é" in page.html and "<script>" not in page.html


def test_damaged_records_are_named_and_left_alone(tmp_path):
    (tmp_path / "acme.json").write_text("{")
    with pytest.raises(OrvimaError, match=r"acme\.json"):
        Shop.kept_in(tmp_path)
    assert (tmp_path / "acme.json").read_text() == "{"


async def test_the_server_takes_posts_from_its_own_pages_alone():
    shop = Shop()
    async with serving(shop.answer) as origin, httpx2.AsyncClient(base_url=origin, trust_env=False) as client:
        for headers in ({"Origin": "http://localhost"}, {"Host": "localhost"}):
            assert (await client.post("/support", data=MESSAGE, headers=headers)).status_code == 403
        assert (await client.post("/support", data=MESSAGE | {"message": "x" * 30_000})).status_code == 413
        assert shop.records == Records()
        assert (await client.post("/support", data=MESSAGE, headers={"Origin": origin})).status_code == 303
    assert shop.records.messages[1].text == MESSAGE["message"]


PATHS = [
    "/cart", "/cart/add", "/cart/remove", "/checkout", "/orders", "/orders/1001", "/orders/1001/cancel", "/search",
    "/login", "/support", "/messages/1", "/help",
]  # fmt: skip
VALUES = st.sampled_from(["anvil", "portable-hole", "1", "99", "0", "-1", "²", "Express", "Order", "a@b"]) | st.text()
NAMES = ["product", "quantity", "name", "address", "shipping", "email", "topic", "message", "q", "added"]
REQUESTS = st.builds(
    Request,
    st.sampled_from(["GET", "POST"]),
    st.sampled_from(PATHS),
    st.fixed_dictionaries(dict.fromkeys(NAMES, VALUES)),
)


@given(st.lists(REQUESTS, max_size=6))
async def test_no_request_breaks_the_site_or_sells_what_it_lacks(requests):
    shop = Shop()
    for request in requests:
        assert (await shop.answer(request)).status < 500
    for items in (shop.records.cart, *(order.items for order in shop.records.orders.values())):
        assert all(PRODUCTS[slug].in_stock and 1 <= quantity <= 99 for slug, quantity in items.items())
