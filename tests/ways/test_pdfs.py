"""PDFs in a browser with a window."""

from pathlib import Path

import pytest

from orvima.settings import Inputs
from tests.conftest import environment
from tests.documents.test_pdf_layout import handwritten

pytestmark = pytest.mark.slow
LEASE = handwritten(b"BT /F 12 Tf 50 700 Td (Lease for Mill Lane) Tj ET")


@pytest.mark.parametrize("cache", ["no-store", "max-age=0"])
def test_a_pdf_that_the_user_had_open(join, offer, way, site, cache):
    offer(site.route("/lease.pdf", LEASE, headers={"Content-Type": "application/pdf", "Cache-Control": cache}))
    web = join(attach_tab="lease.pdf")
    shown = web.snapshot()
    assert len(site.requests("GET", "/lease.pdf")) == 1
    if (way, cache) == ("extension", "no-store"):
        assert "browse_reload" in shown["error"]
        shown = web.reload()
    assert "Lease for Mill Lane" in str(shown)
    assert Path(web.download()["downloads"][0]["path"]).read_bytes() == LEASE


def test_a_pdf_in_orvimas_own_window(new_driver, screen, site, tmp_path):
    web = new_driver(Inputs({}, environment(tmp_path, **screen), ".").settings())
    url = site.route("/lease.pdf", LEASE, headers={"Content-Type": "application/pdf", "Cache-Control": "no-store"})
    assert "Lease for Mill Lane" in web.navigate(url=url)["page"]
    assert Path(web.download()["downloads"][0]["path"]).read_bytes() == LEASE
    assert len(site.requests("GET", "/lease.pdf")) == 1
    assert "Lease for Mill Lane" in web.read_many(urls=[url])["pages"][0]["markdown"]
