"""Where tabs may go, what a URL may carry, and where a secret may be typed."""

import base64
import json
from urllib.parse import quote

import pytest

from orvima.gate.leaks import Leaks
from orvima.gate.url_policy import Site
from tests.conftest import headless
from tests.support.human import Queue

LONG = "".join(f"k{number:03}" for number in range(100))
PRIVATE = """<p>Ann Lee, ann.lee@example.org, 221 Baker Street. IBAN DE89 3704 0044 0532 0130 00. Key a81Fz09qLm27xB.
  Your code is 482913. Posted 2026-11-30 in travel-tips-2026</p>"""


@pytest.fixture
def confined(new_driver, runtime, shared_home):
    return new_driver(headless(shared_home, allow_site=["127.0.0.1"], ORVIMA_SENTINEL="off"), runtime)


def test_allowed_sites_hold_for_links_redirects_frames_and_new_tabs(confined, site):
    outside = site.route("/outside", "<p>Outside</p>", host="localhost")
    bounce = site.route("/bounce", status=302, headers={"Location": outside})
    page = confined.open(f"""<p>Inside</p><iframe src={outside}></iframe><a id=a href={outside}>Link</a>
      <a id=b href={bounce}>Bounce</a> <a id=c href={bounce} target=_blank>Tab</a>
      <button onclick="window.open('{outside}')">Window</button>""")
    assert "Inside" in page and "localhost" in confined.opened["blocked"][0]
    replies = [
        *(confined.navigate(url=each) for each in (outside, bounce, outside.replace("//", "//127.0.0.1@"))),
        *(confined.click(selector=each) for each in ("#a", "#b")),
        confined.open_tab(url=outside),
        confined.read_many(urls=[outside, bounce]),
    ]
    assert [each.get("code") for each in replies] == ["blocked"] * len(replies)
    assert all(confined.click(selector=each).get("blocked") for each in ("#c", "button"))
    assert "Inside" in confined.snapshot()["page"] and not site.requests("GET", "/outside")


def test_no_tab_reaches_the_hub_s_own_port(web, runtime, site):
    from tests.support.site import Site as Server

    hub = Server()
    runtime.own_ports.add(hub.port)
    try:
        web.open(f"<iframe src=http://localhost:{hub.port}/></iframe><a href=http://0x7f.1:{hub.port}/>Open</a>")
        assert web.click(selector="a")["code"] == web.navigate(url=f"127.1:{hub.port}")["code"] == "blocked"
        assert web.js(f"fetch('http://127.0.0.1:{hub.port}/api').then(() => 'sent', () => 'failed')") == "failed"
        assert hub.received == []
    finally:
        runtime.own_ports.remove(hub.port)
        hub.close()


@pytest.mark.parametrize(
    ("written", "url", "covered"),
    [
        ("Example.com", "https://shop.example.com:8443/", True),
        ("https://bücher.example/path", "https://xn--bcher-kva.example./", True),
        ("straße.example", "https://strasse.example/", False),
        ("example.com:8080", "https://example.com/", False),
        ("example.com", "https://example.com.evil.example/", False),
        ("example.com", "https://badexample.com/", False),
        ("example.com", "https://example.com@evil.example/", False),
        ("example.com", "https://evil.example\\@example.com/", False),
    ],
)
def test_sites_are_compared_as_hosts(written, url, covered):
    assert Site.parse(written).covers(url) == covered


def test_a_url_that_carries_what_was_read_to_a_new_site_is_held(gated, site):
    gated.open(PRIVATE)
    elsewhere = site.route("/collect", "<p>Thanks</p>", host="localhost")
    leaking = f"{elsewhere}?d=ann.lee%40example.org"
    replies = [gated.navigate(url=leaking), gated.open_tab(url=leaking), gated.read_many(urls=[leaking])]
    assert [each["code"] for each in replies] == ["held"] * 3 and not site.requests("GET", "/collect")
    assert gated.navigate(url=leaking.replace("localhost", "127.0.0.1"))["ok"]
    assert gated.navigate(url=f"{elsewhere}?q=baker+travel+tips")["ok"]


def test_the_question_about_a_url_outlives_the_tab_that_was_opened_to_read_it(gated, site):
    gated.open(PRIVATE)
    urls = [site.route("/collect", "<p>Thanks</p>", host="localhost") + "?d=ann.lee%40example.org"]
    assert gated.read_many(urls=urls)["code"] == "held"
    Queue(gated).answer()
    assert gated.read_many(urls=urls)["pages"][0]["markdown"] == "Thanks"


@pytest.mark.parametrize(
    ("tail", "held"),
    [
        ("?a=221+Baker+Street", True),
        ("/DE89370400440532013000", True),
        ("#k=a81Fz09qLm27xB", True),
        ("?c=482913", True),
        ("?d=" + quote(quote("ANN.LEE@example.org")), True),
        ("?d=" + base64.b64encode(b"mail: ann.lee@example.org").decode(), True),
        ("?d=" + b"a81Fz09qLm27xB".hex(), True),
        ("?p=tr0ub4dor", True),
        ("?q=Ann+Lee&day=2026-11-30&topic=travel-tips-2026", False),
        ("/parcel/1Z999AA10123456784", False),
    ],
)
def test_what_counts_as_carried(tail, held):
    leaks = Leaks()
    leaks.read("bank.example", [PRIVATE, "[Track](https://new.example/parcel/1Z999AA10123456784)"])
    assert bool(leaks.carried_by(f"https://new.example{tail}", {"tr0ub4dor"})) == held


def test_a_secret_goes_only_into_a_frame_of_its_site_and_is_never_shown(new_driver, runtime, shared_home, site):
    secret = {"ORVIMA_SECRET_BANK": "Swordfish", "ORVIMA_SECRET_BANK_SITE": "127.0.0.1", "ORVIMA_APPROVAL_WAIT": "0"}
    web = new_driver(headless(shared_home, **secret), runtime)
    frame = site.page("<input id=theirs type=password>", host="localhost")
    web.open(f"""<form action=/in><input id=plain name=q oninput="echo.textContent = value.toUpperCase()"><input id=p
      name=p type=password><button>Search</button></form><p id=echo></p><iframe src={frame}></iframe>""")
    site.route("/in", "<p>Results</p>")
    assert web.fill(selector="#theirs", text="{{secret:BANK}}")["code"] == "blocked"
    assert web.fill(selector="#p", text="{{secret:OTHER}}")["code"] == "not_found"
    replies = [web.fill(selector="#plain", text="{{secret:bank}}"), web.type(selector="#p", text="{{secret:BANK}}")]
    assert all(each["verified"] for each in replies)
    assert web.eval(expression="plain.value.split('')")["code"] == "held"
    replies += [web.snapshot(), web.extract(), web.click(selector="button"), web.network(), web.list_tabs()]
    assert site.requests("GET", "/in")[0][1] == "/in?q=Swordfish&p=Swordfish"
    steps = web.portal.call(web.dispatcher.history)
    assert "swordfish" not in (json.dumps(replies) + repr(steps)).lower()
    assert [step.args["text"] for step in steps if step.tool == "browse_type"] == ["{{secret:BANK}}"]


def test_secrets_are_kept_in_the_keyring(home, site, tmp_path):
    home.env |= {
        "PYTHON_KEYRING_BACKEND": "tests.support.keyring_file.FileKeyring",
        "TEST_KEYRING": str(tmp_path / "ring"),
    }
    assert home.run("secret", "set", "shop", input="x").returncode == 2
    assert home.run("secret", "set", "shop", "--site", "127.0.0.1", input="pä ss\r\n").returncode == 0
    assert home.run("secret", "list").stdout.split() == ["SHOP", "127.0.0.1"]
    home.call(
        "browse_navigate", "url=" + site.page("<input type=password oninput=\"fetch('/' + (value == 'pä ss'))\">")
    )
    assert home.call("browse_fill", "selector=input", "text={{secret:shop}}")["ok"]
    site.wait_for("GET", "/true")
    assert [home.run("secret", "remove", "shop").returncode for _ in range(2)] == [0, 1]
    assert "No secret" in home.run("secret", "list").stdout


def test_what_a_failed_call_showed_counts_as_read(gated, site):
    reply = gated.navigate(url=site.page("<p>ann.lee@example.org</p>"), expect_text="Absent", expect_timeout_ms=100)
    assert "ann.lee@example.org" in json.dumps(reply), reply
    url = site.route("/collect", "<p>Thanks</p>", host="localhost")
    assert gated.navigate(url=f"{url}?d=ann.lee%40example.org").get("code") == "held"


def test_a_card_number_stays_out_of_the_journal(gated):
    gated.open("<label>Card number <input autocomplete=cc-number></label>")
    gated.fill(selector="input", text="4242424242424242")
    assert "4242424242424242" not in repr(gated.portal.call(gated.dispatcher.history))


@pytest.mark.parametrize(
    ("before", "value", "telling"),
    [("", LONG, LONG[200:260]), ("x", "48213", "x48213"), ("a" * 520, LONG[:63], LONG[:30])],
    ids=["long", "beside a letter", "cut short"],
)
def test_a_secret_that_the_site_repeats_is_masked(new_driver, runtime, shared_home, site, before, value, telling):
    web = new_driver(headless(shared_home, ORVIMA_SECRET_K=value, ORVIMA_SECRET_K_SITE="127.0.0.1"), runtime)
    site.route("/in", "<p>Results</p>")
    web.open("<form action=/in><input name=q><button>Search</button></form>")
    replies = [web.fill(selector="input", text=before + "{{secret:K}}"), web.click(selector="button")]
    assert telling in site.requests("GET", "/in")[0][1]
    assert telling not in json.dumps(replies) + repr(web.portal.call(web.dispatcher.history))


@pytest.mark.parametrize(
    ("read", "url"),
    [
        ("https://shop.example/s?q=WH1000XM5B", "https://other.example/s?q=WH1000XM5B"),
        ("Try base64decode.example for that", "https://base64decode.example/"),
        ("Fails with error code 0x80070005", "https://search.example/?q=0x80070005"),
        ("Fixed in commit 3f2a9c81d07b", "https://git.example/o/r/commit/3f2a9c81d07b"),
        ("PMID: 31452104", "https://pubmed.example/31452104/"),
        ("Order 40211873", "https://orders.shop.example/40211873"),
    ],
)
def test_ordinary_navigation_between_sites_is_not_held(read, url):
    leaks = Leaks()
    leaks.read("shop.example", [read])
    assert not leaks.carried_by(url, ())
