import threading

import pytest

from tests.support.driver import ref_in

INNER = """<div style='height:400px'></div><input aria-label=Card>
    <button onclick="out.textContent = 'Paid ' + document.querySelector('input').value">Pay</button><p id=out></p>"""


@pytest.mark.parametrize(
    "hosts", [["127.0.0.1"], ["localhost"], ["localhost", "127.0.0.1"], ["127.0.0.1", "localhost"]]
)
@pytest.mark.parametrize("style", ["margin:900px 0 0 130px;border:9px solid;padding:7px", "transform:scale(.7)"])
def test_refs_and_hits_are_right_in_frames(web, site, hosts, style):
    html = INNER
    for depth, host in enumerate(hosts):
        html = f"<iframe title=Payment width={400 + 300 * depth} style='{style}' src={site.page(html, host=host)}></iframe>"
    page = web.open(f"<h1>Shop</h1>{html}<p>After</p>")
    assert f'\n{"  " * len(hosts)}textbox "Card" [f' in page and page.endswith("\nAfter")
    assert web.fill(ref=web.ref('textbox "Card"'), text="42")["verified"]
    reply = web.click(ref=web.ref('button "Pay"'))
    assert (reply["verified"], reply["changes"]) == (True, "+ Paid 42")
    assert web.find(text="Paid 42")["count"] == 1 and "Paid 42" in web.extract()["markdown"]
    assert web.fill(selector="input", text="7")["verified"] and web.press(key="Tab")["focused"].startswith("button")


@pytest.mark.parametrize("attributes", ["sandbox", "sandbox=allow-scripts", ""])
def test_inline_and_sandboxed_frames(web, attributes):
    web.open(f"<iframe {attributes} srcdoc='<label><input type=checkbox>Agree</label><button>Dead</button>'></iframe>")
    assert web.click(ref=web.ref('checkbox "Agree"'))["verified"]
    reply = web.click(ref=web.ref('button "Dead"'))
    assert (reply["verified"], reply.get("pending")) == (False, None)


def test_a_frame_that_is_written_by_script(web):
    web.open("""<iframe id=f></iframe><script>f.contentDocument.open();
        f.contentDocument.write(`<button onclick="textContent='Done'">Go</button>`); f.contentDocument.close()</script>""")
    assert web.click(ref=web.ref('button "Go"'))["verified"]


def test_a_cover_over_a_frame_stops_the_click(web, site):
    inner = site.page("<button onclick=\"fetch('/paid')\">Pay</button>", host="localhost")
    web.open(f"<iframe src={inner}></iframe><div style='position:fixed;inset:0' onclick=did(1)>Wait</div>")
    assert web.click(ref=web.ref('button "Pay"'))["code"] == "covered"
    assert web.log == [] and not site.requests("GET", "/paid")


def test_an_unreachable_frame_is_named(web, site):
    refusing = site.page("<p>Secret</p>", host="localhost", headers={"X-Frame-Options": "DENY"})
    page = web.open(f"<iframe title=Bank src={refusing}></iframe><p>After</p>")
    assert page.splitlines() == ['frame "Bank":', f"  … unreachable: {refusing} did not load", "After"]


def test_a_frame_that_never_loads_or_hangs_does_not_hold_the_page(web, site):
    slow = site.page("", hold=threading.Event())
    hung = site.page("<script>setTimeout(() => { for (;;); })</script>", host="localhost")
    page = web.open(
        f"<iframe src={slow}></iframe><iframe src={hung}></iframe><button onclick=this.remove()>Go</button>"
    )
    assert "not loaded yet" in page and "not responding" in page
    assert web.click(ref=web.ref('button "Go"'))["verified"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_frame_that_comes_or_navigates_is_in_the_reply(web, site, host):
    second = site.page("<h2>Thanks</h2>", host=host, delay=0.1)
    first = site.page(f"<a href={second}>Next</a>", host=host)
    web.open(f"<button onclick=\"w.innerHTML = '<iframe src={first}></iframe>'\">Open</button><div id=w></div>")
    reply = web.click(ref=web.click(selector="button") and ref_in(web.snapshot(), 'link "Next"'))
    assert (reply["verified"], reply["changes"]) == (True, '+ heading "Thanks"')
    assert 'link "Next"' in web.click(selector="button")["changes"]


def test_a_message_from_a_frame_to_its_parent_is_an_effect(web, site):
    inner = site.page("<button onclick=\"parent.postMessage('Paid', '*')\">Pay</button>", host="localhost")
    web.open(
        f"<iframe src={inner}></iframe><p id=out></p><script>onmessage = (e) => (out.textContent = e.data)</script>"
    )
    assert web.click(ref=web.ref('button "Pay"'))["changes"] == "+ Paid"


def test_the_cursor_goes_through_a_long_frame(web, site):
    inner = site.page("".join(f"<p>Line {i}</p>" for i in range(300)), host="localhost")
    web.open(f"<p>Before</p><iframe src={inner}></iframe><p>After</p>")
    lines, cursor = [], None
    while True:
        reply = web.snapshot(cursor=cursor, max_chars=1000)
        lines += [line.strip() for line in reply["page"].splitlines() if line != "frame:"]
        if not (cursor := reply.get("cursor")):
            break
    assert lines == ["Before", *(f"Line {i}" for i in range(300)), "After"]
