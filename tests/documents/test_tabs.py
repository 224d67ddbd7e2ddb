"""A PDF that a tab shows. Each test runs over every way in; beyond launch, all but one are slow."""

import gzip
from pathlib import Path

import pytest

from orvima.settings import Inputs
from tests.conftest import headless
from tests.documents.conftest import PDF, STATEMENT
from tests.support.ways import WAYS

BALANCE = "Your balance is 1,204.50."
BLOB = """<iframe id=frame></iframe><button onclick="show()">View</button><script>async function show() {{
const url = URL.createObjectURL(await (await fetch('/file')).blob()); {}}}</script>"""


def pytest_generate_tests(metafunc):
    if "web" in metafunc.fixturenames:
        marks = [] if metafunc.function is test_a_pdf_is_read_paged_searched_and_saved else [pytest.mark.slow]
        metafunc.parametrize("way", [WAYS[0], *(pytest.param(way, marks=marks) for way in WAYS[1:])])


@pytest.fixture
def web(way, flags_of, web, new_driver, runtime):
    if way == "launch":
        return web
    launch = Inputs(flags_of(way), {"ORVIMA_ATTACH_TIMEOUT": "25"}, ".").settings().launch
    return new_driver(web.dispatcher.settings._replace(launch=launch), runtime)


@pytest.fixture
def statement(printed):
    return printed(STATEMENT)


def saved(reply):
    assert reply.get("verified"), reply
    [download] = reply["downloads"]
    return Path(download["path"])


def test_a_pdf_is_read_paged_searched_and_saved(web, site, statement):
    url = site.route("/once", statement, headers=PDF | {"Content-Disposition": 'inline; filename="March.pdf"'})
    opened = web.navigate(url=url, expect_text="your balance")
    assert opened["verified"] and opened["untrusted"] and opened["title"] == "March statement", opened
    assert opened["page"].startswith(f"[Page 1 of 2]\n# Harbour Bank\n{BALANCE}\nDate | Payee | Debit | Credit")
    first = web.extract(max_chars=170)
    assert first["markdown"].endswith("| 2027-03-01 | Rent | 500.00 |  |")
    rest = web.extract(cursor=first["cursor"])
    assert rest["markdown"].startswith("| Date | Payee | Debit | Credit |\n| --- | --- | --- | --- |\n| 2027-03-02 |")
    assert "cursor" not in rest
    assert web.find(text="OVERDRAFT terms")["matches"] == "[Page 2 of 2]\nOverdraft terms follow. (cursor 2.1)"
    assert web.extract(format="csv")["csv"].endswith("\n2027-03-01,Rent,500.00,\n2027-03-02,Refund,,500.00")
    assert web.find(text="mortgage")["count"] == 0
    for reply in (web.download(), web.download(url=url)):
        assert saved(reply).read_bytes() == statement and saved(reply).name.startswith("March")
    assert len(site.requests("GET", "/once")) == 1


def test_the_answer_to_a_form_is_not_requested_again(web, site, statement):
    # Compressed, so that its length is not known in advance.
    site.route("/pay", gzip.compress(statement), headers=PDF | {"Content-Encoding": "gzip"})
    web.open("<form method=post action=/pay><button>Receipt</button></form>")
    assert BALANCE in web.click(selector="button")["page"]
    assert BALANCE in web.snapshot()["page"]
    assert saved(web.download()).read_bytes() == statement
    assert [each[0] for each in site.received if each[1] == "/pay"] == ["POST"]


def test_a_pdf_in_a_new_tab(web, way, site, statement):
    site.route("/pay", statement, headers=PDF)
    web.open("<form method=post action=/pay target=_blank><button>Receipt</button></form>")
    [tab] = web.click(selector="button")["new_tabs"]
    # The extension reaches a new tab only after its first response.
    expected = "before Orvima was in its tab" if way == "extension" else BALANCE
    assert expected in str(web.switch_tab(tab=tab["tab"]))
    assert [each[0] for each in site.received if each[1] == "/pay"] == ["POST"]


def test_a_link_to_a_pdf_in_a_new_tab(web, site, statement):
    site.route("/a.pdf", statement, headers={"Content-Type": "application/pdf"})
    web.open("<a href=/a.pdf target=_blank>Statement</a>")
    [tab] = web.click(selector="a")["new_tabs"]
    assert BALANCE in str(web.switch_tab(tab=tab["tab"]))
    assert len(site.requests("GET", "/a.pdf")) == 1


def test_pdfs_in_frames(web, site, printed, statement):
    other = site.route("/other.pdf", printed("<p>Lease for Mill Lane</p>"), headers=PDF, host="localhost")
    site.route("/a.pdf", statement, headers=PDF)
    page = web.open(
        f"<p>Above</p><embed src=/a.pdf><object data={other}></object><iframe src={other}></iframe><p>Below"
    )
    assert BALANCE in page and page.count("Lease for Mill Lane") == 2 and page.endswith("Below"), web.opened
    assert "chrome-extension" not in str(web.opened)
    assert BALANCE in web.extract()["markdown"]
    first = web.snapshot(max_chars=100)
    assert "Refund" in web.snapshot(cursor=first["cursor"])["page"]
    assert web.find(text="mill lane")["count"] == 2
    assert web.extract(format="csv")["rows"] == web.extract(format="csv", selector="embed")["rows"] == 2
    assert web.download()["code"] == "ambiguous"
    assert saved(web.download(selector="embed")).read_bytes() == statement


@pytest.mark.parametrize("then", ["", "frame.onload = () => URL.revokeObjectURL(url)"])
def test_a_blob(web, way, site, statement, then):
    site.route("/file", statement, headers=PDF)
    web.open(BLOB.format(f"frame.src = url; {then}"))
    web.click(selector="button")
    if then and way == "extension":
        page = web.snapshot()["page"]
        assert BALANCE in page or "withdrawn" in page
        return
    assert web.wait_for(text="your balance", timeout_ms=60_000)["ok"]
    assert saved(web.download()).read_bytes() == statement
    assert len(site.requests("GET", "/file")) == 1


def test_one_pdf_after_another(web, site, printed, statement):
    """Also more of them than the times that a tab may fail."""
    lease = printed("<p>Lease for Mill Lane</p>")
    for body, words in [(statement, BALANCE), (lease, "Mill Lane")] * 3:
        assert words in web.navigate(url=site.route("/same.pdf", body, headers=PDF))["page"]
    assert web.open("<p>A page") == "A page"
    assert web.download()["code"] == "not_found"


def test_an_article_keeps_the_pdf_in_it(web, site, statement):
    site.route("/a.pdf", statement, headers=PDF)
    story = "<p>The bank has published its statement, and people who read it say that it is much as they expected.</p>"
    web.open(f"<nav><a href=/>Home</a></nav><article><h1>News</h1>{story * 12}<embed src=/a.pdf>{story}</article>")
    assert BALANCE in web.extract()["markdown"]


def test_read_many_reads_pdfs_that_are_shown_or_sent_as_files(web, site, statement):
    urls = [
        site.route("/shown.pdf", statement, headers=PDF),
        site.route("/sent.pdf", statement, headers=PDF | {"Content-Disposition": "attachment"}),
        site.route("/broken.pdf", statement[:300], headers=PDF),
    ]
    shown, sent, broken = web.read_many(urls=urls)["pages"]
    assert BALANCE in shown["markdown"] and BALANCE in sent["markdown"]
    assert not broken["ok"] and "damaged" in broken["error"]
    assert BALANCE in web.navigate(url=urls[1])["markdown"]


def test_a_url_is_saved_with_the_users_cookies_and_the_page_stays(web, site, statement):
    web.open("<input>", headers={"Set-Cookie": "user=ada; HttpOnly; SameSite=Lax"})
    web.fill(selector="input", text="kept")
    site.route("/files/March.pdf", statement, headers=PDF)
    path = saved(web.download(url=site.route("/latest", status=302, headers={"Location": "/files/March.pdf"})))
    assert path.name == "March.pdf" and BALANCE in web.extract(path=str(path))["markdown"]
    [request] = site.requests("GET", "/files/March.pdf")
    assert "user=ada" in request[3]["Cookie"]
    assert "kept" in web.snapshot()["page"] and len(web.list_tabs()["tabs"]) == 1
    missing = web.download(url=site.route("/gone.pdf", "No", status=404))
    assert (missing["code"], missing["status"]) == ("navigation_failed", 404)
    sign_in = web.download(url=site.page("Sign in", path="/private.pdf"))
    assert not sign_in["verified"] and "web page" in sign_in["note"]


@pytest.mark.parametrize("target", ["_self", "_blank"])
def test_a_link_that_opens_a_pdf_downloads_it(web, way, site, statement, target):
    site.route("/a.pdf", statement, headers=PDF)
    web.open(f"<a href=/a.pdf target={target}>Statement</a>")
    reply = web.download(selector="a")
    if (way, target) == ("extension", "_blank") and not reply["verified"]:
        assert "browse_download there" in reply["note"]
    else:
        assert saved(reply).read_bytes() == statement
    assert len(site.requests("GET", "/a.pdf")) == 1


@pytest.mark.slow
def test_a_pdf_over_the_limit_is_refused_and_can_be_saved(web, site, statement):
    huge = statement + b"\n" * 65_000_000
    packed = site.route("/packed.pdf", gzip.compress(huge, 1), headers=PDF | {"Content-Encoding": "gzip"})
    assert "limit of 64 MB" in web.navigate(url=packed)["error"]
    url = site.route("/huge.pdf", huge, headers=PDF)
    assert "limit of 64 MB" in web.navigate(url=url)["page"]
    assert "limit of 64 MB" in web.extract()["error"]
    assert saved(web.download(url=url)).stat().st_size == len(huge)


def test_a_download_goes_only_where_a_navigation_may(new_driver, runtime, shared_home, tmp_path, site, statement):
    settings = headless(shared_home, allow_site=[f"127.0.0.1:{site.port}"], ORVIMA_DOWNLOAD_DIR=str(tmp_path))
    web = new_driver(settings, runtime)
    outside = site.route("/outside.pdf", statement, headers=PDF, host="localhost")
    for url in (outside, site.route("/away", status=302, headers={"Location": outside})):
        assert web.download(url=url)["code"] == "blocked"
    assert not site.requests("GET", "/outside.pdf") and not list(tmp_path.iterdir())
    assert saved(web.download(url=site.route("/inside.pdf", statement, headers=PDF))).read_bytes() == statement
