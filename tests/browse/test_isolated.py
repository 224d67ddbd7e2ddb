"""Sessions with cookies of their own, in a browser that they share with others."""

from pathlib import Path

import pytest

from tests.support.users_browser import eventually

# The extension refuses --isolated.
WAYS = ("launch", "attach")
WORKER = "onconnect = ({ports: [port]}) => (port.onmessage = ({data}) => fetch(data, {method: 'DELETE'}))"


@pytest.fixture
def isolated(web, new_driver, runtime):
    """Starts an isolated session in the browser of `web`."""
    return lambda **changes: new_driver(web.dispatcher.settings.with_cookies(True, None)._replace(**changes), runtime)


def sign_in(web, name):
    # Cookies ignore ports, so each test's have a path of their own.
    cookie = f"user={name}; Path=/{web.site.port}"
    assert web.navigate(url=web.site.page("In", headers={"Set-Cookie": cookie}))["ok"]


def cookie_sent(site, name):
    site.wait_for("GET", f"/{site.port}/{name}")
    sent = site.requests("GET", f"/{site.port}/{name}")[-1][3]["Cookie"]
    return "; ".join(each for each in sent.split("; ") if each.startswith("user="))


def test_all_that_an_isolated_session_opens_has_its_cookies_alone(web, isolated, site, portal, runtime):
    ann, bob = isolated(), isolated()
    for each, name in ((web, "shared"), (ann, "ann"), (bob, "bob")):
        sign_in(each, name)
    at = lambda name, body="Seen", **options: site.route(f"/{site.port}/{name}", body, **options)  # noqa: E731
    file = at("file", headers={"Content-Disposition": "attachment; filename=a.txt"})
    worker = at("worker.js", f"fetch('{at('from-worker')}')", headers={"Content-Type": "text/javascript"})
    ann.open(f"""<a id=popup href={at("popup")} target=_blank>Open</a><a id=behind href={at("behind")}>Behind</a>
      <a id=file href={file}>Get</a><script>localStorage.mine = 'ann'; new Worker('{worker}')</script>""")
    assert ann.click(selector="#popup")["new_tabs"]
    assert ann.click(selector="#behind", modifiers=["Mod"])["new_tabs"]
    [saved] = ann.click(selector="#file")["downloads"]
    assert "path" in saved and Path(saved["path"]).read_text() == "Seen", saved
    assert ann.download(url=at("saved"))["ok"]
    assert ann.read_many(urls=[at("many")])["ok"]
    for name in ("popup", "behind", "file", "saved", "from-worker", "many"):
        assert cookie_sent(site, name) == "user=ann", name
    for each, name in ((web, "shared"), (bob, "bob")):
        each.navigate(url=at(name))
        assert cookie_sent(site, name) == f"user={name}"
        assert each.js("localStorage.length") == 0

    tabs = ann.dispatcher.session.open_tabs()[0]
    portal.call(runtime.end_session, ann.dispatcher.session)
    eventually(lambda: all(tab.closed for tab in tabs))
    contexts = portal.call(tabs[0].browser.root.send, "Target.getBrowserContexts")["browserContextIds"]
    assert len(contexts) == 1


@pytest.mark.slow
def test_an_isolated_session_keeps_its_cookies_past_a_crashed_or_closed_tab(web, isolated, site, portal):
    sign_in(web, "shared")
    sign_in(ann := isolated(), "ann")
    tab = ann.dispatcher.session.open_tabs()[1]
    portal.call(lambda: tab.browser.owners[tab.target_id].session.post("Page.crash"))
    eventually(lambda: tab.crashed)
    assert ann.snapshot()["code"] == "crashed"
    assert ann.navigate(url=site.route(f"/{site.port}/rebuilt", "Seen"))["ok"]
    assert ann.close_tab()["verified"]
    assert ann.navigate(url=site.route(f"/{site.port}/reopened", "Seen"))["ok"]
    assert cookie_sent(site, "rebuilt") == cookie_sent(site, "reopened") == "user=ann"


@pytest.mark.slow
def test_a_shared_workers_request_is_held_for_the_session_whose_cookies_it_has(isolated, site):
    worker = site.route("/shared.js", WORKER, headers={"Content-Type": "text/javascript"})
    html = f"""<script>const port = new SharedWorker('{worker}').port</script>
      <button onclick="port.postMessage('/api/notes/7')">Refresh</button>"""
    ann, bob = (isolated(sentinel=True, approval_wait=0) for _ in range(2))
    ann.open(html)
    bob.open(html)
    bob_tab, ann_tab = (each.dispatcher.session.open_tabs()[1] for each in (bob, ann))
    ann.click(selector="button")
    paused = lambda tab: tab.browser.owners[tab.target_id].interception.paused  # noqa: E731
    eventually(lambda: paused(ann_tab))
    assert not paused(bob_tab) and not site.requests("DELETE", "/api/notes/7")
