"""Test files are made by real programs: PDFs by Chromium's printing, and in slow tests the rest by LibreOffice."""

import base64
from functools import cache

import pytest

from tests.browse.conftest import flags_of  # noqa: F401
from tests.conftest import headless
from tests.support.driver import Driver
from tests.support.site import Site

PDF = {"Content-Type": "application/pdf", "Cache-Control": "no-store"}
STATEMENT = """<meta charset=utf-8><title>March statement</title><h1>Harbour Bank</h1><p>Your balance is 1,204.50.</p>
<table cellpadding=5><tr><th align=left>Date<th align=left>Payee<th>Debit<th>Credit
<tr><td>2027-03-01<td>Rent<td align=right>500.00<td><tr><td>2027-03-02<td>Refund<td><td align=right>500.00</table>
<p style="break-before:page">Overdraft terms follow.</p>"""


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def reader(portal, runtime, shared_home, downloads):
    """One session, and so one worker, for the tests that only read files."""
    settings, site = headless(shared_home, ORVIMA_DOWNLOAD_DIR=str(downloads), ORVIMA_SENTINEL="off"), Site()
    with portal.wrap_async_context_manager(runtime.session(settings)) as dispatcher:
        yield Driver(portal, dispatcher, site)
    site.close()


@pytest.fixture(scope="session")
def printed(reader):
    """The bytes of a page as Chromium prints it."""

    @cache
    def print_page(html):
        reader.open(f"<meta charset=utf-8>{html}")
        session = reader.dispatcher.session
        tab = reader.portal.call(session.pick_tab, reader.dispatcher.settings, None)
        page = tab.browser.owners[tab.target_id].session
        return base64.b64decode(reader.portal.call(lambda: page.send("Page.printToPDF", printBackground=True))["data"])

    return print_page


@pytest.fixture
def read(reader, downloads):
    """Puts a file in the downloads folder, and gives the reply to reading it."""

    def read_file(name, content, **args):
        (downloads / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return reader.extract(path=name, **args)

    return read_file
