"""A browser with a window stops a page for as long as its print dialog is open."""

INVOICE = (
    "<button onclick=\"print(); did('went on')\">Print</button><script>onbeforeprint = () => did('dialog')</script>"
)


def test_an_agents_click_opens_no_print_dialog(join, site):
    web = join()
    web.open(f"{INVOICE}<script>onload = () => print()</script>")
    assert "browse_save_pdf" in web.click(selector="button")["note"]
    assert web.log == ["went on"]
