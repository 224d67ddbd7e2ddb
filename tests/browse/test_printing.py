"""Printing a tab: what the PDF says, and what it must not."""

from pathlib import Path

import pypdfium2
import pytest

from tests.documents.test_pdf_layout import handwritten

PASSWORD = "tr0ub4dor&3"


def text_of(reply):
    assert reply["ok"], reply
    with pypdfium2.PdfDocument(reply["path"]) as pdf:
        return "\n".join([*(page.get_textpage().get_text_range() for page in pdf), *pdf.get_metadata_dict().values()])


def test_a_receipt_is_printed_with_its_frames_and_overwrites_nothing(web, site):
    frame = site.page("Paid by card", host="localhost")
    web.open(f"""<title>Order 7/2027</title><style>@media print {{ nav {{ display: none }} }}</style><nav>Menu</nav>
      <p>Total £12.50<iframe src={frame}></iframe><p style="margin-top:3000px">Last line""")
    first, second, named = web.save_pdf(), web.save_pdf(), web.save_pdf(save_as="receipt")
    names = [Path(each["path"]).name for each in (first, second, named)]
    assert names == ["Order 7_2027.pdf", "Order 7_2027 (1).pdf", "receipt.pdf"]
    text = text_of(first)
    assert all(each in text for each in ("Total £12.50", "Paid by card", "Last line")) and "Menu" not in text
    assert len(site.requests("GET", "/page1")) == 1
    assert web.save_pdf(save_as="../receipt.pdf")["code"] == "bad_argument"


def test_a_tab_that_shows_a_pdf_gives_that_file(web, site):
    assert web.save_pdf()["code"] == "not_found"
    lease = handwritten(b"BT /F 12 Tf 50 700 Td (Lease) Tj ET")
    web.navigate(url=site.route("/lease.pdf", lease, headers={"Content-Type": "application/pdf"}))
    assert Path(web.save_pdf()["path"]).read_bytes() == lease


def with_stored_password(web, new_driver, runtime, html):
    variables = {"ORVIMA_SECRET_BANK": PASSWORD, "ORVIMA_SECRET_BANK_SITE": "127.0.0.1"}
    settings = web.dispatcher.settings
    web = new_driver(settings._replace(variables=settings.variables | variables), runtime)
    web.open(f"<input id=pw type=password>{html}")
    assert web.fill(selector="#pw", text="{{secret:BANK}}")["ok"]
    return web


def test_no_secret_is_printed_and_the_page_is_left_as_it_was(web, new_driver, runtime):
    page = """<input name=cardnumber value=4242424242424242><input name=cvc value=737><input value=Ada>
      <p id=echo></p><p id=late></p><a id=link>Link</a><textarea id=area></textarea><iframe id=inner></iframe>
      <style>@media print { a::after { content: attr(href) } }</style>
      <script>pw.oninput = () => {
        pw.type = 'text'; document.title = area.value = inner.contentDocument.body.textContent = pw.value;
        echo.replaceChildren('You typed ', pw.value.slice(0, 5), pw.value.slice(5), ' just now');
        link.href = '/?x=' + encodeURIComponent(pw.value) };
      onbeforeprint = () => (late.textContent = 'For print: ' + pw.value)</script>"""
    web = with_stored_password(web, new_driver, runtime, page)
    reply = web.save_pdf()
    text, raw = text_of(reply), Path(reply["path"]).read_bytes().decode("latin-1")
    assert all(each in text for each in ("Ada", "You typed", "just now", "For print"))
    assert not [each for each in ("tr0ub", "4dor", "42424242", "737") if each in text + reply["path"]]
    assert "tr0ub" not in raw
    assert web.js("[echo.textContent.length, link.search.length, area.getAttribute('style')]") == [30, 16, None]


@pytest.mark.slow
def test_a_secret_that_cannot_be_covered_stops_the_printing(web, new_driver, runtime, tmp_path):
    page = """<style id=sheet></style><p>Hello<script>pw.oninput = () =>
      (sheet.textContent = `p::after { content: " ${pw.value}" }`)</script>"""
    web = with_stored_password(web, new_driver, runtime, page)
    assert web.save_pdf()["code"] == "blocked" and not list(tmp_path.glob("downloads/*"))
