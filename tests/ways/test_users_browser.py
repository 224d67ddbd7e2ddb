"""What holds in the user's browser by either way in, with a real window."""

import pytest

from tests.browse.test_files_and_pictures import attachment, middle_colour
from tests.support.driver import ref_in
from tests.support.human import Queue
from tests.support.site import Site
from tests.support.users_browser import eventually

LAZY = """<body style=background:red><button onclick="textContent = 'Pressed'">Go</button><div id=rows></div>
  <div id=end style='margin-top:3000px;height:9px'></div><script>
  new IntersectionObserver(([seen]) => seen.isIntersecting && requestAnimationFrame(() => end.after('Row 51'))).observe(end)
  </script>"""
# Made before Orvima comes, so that its hook sees none of it.
RUNNING = """<title>Ledger</title><p id=clock></p><p id=out></p><button id=dead>Dead</button><button id=save>Save</button>
  <button id=slow>Slow</button><div id=box>Box</div><script>
  const [send, later] = [fetch.bind(window), setTimeout.bind(window)]; window.natives = [fetch, XMLHttpRequest];
  setInterval(() => (clock.textContent = Date.now()), 90);
  save.onclick = () => { out.textContent = 'Saving'; send('/save', {method: 'POST'}).then((r) => (out.textContent = 'Saved ' + r.status)) };
  slow.onclick = () => later(() => (out.textContent = 'Late'), 250);
  box.addEventListener('click', () => (out.textContent = 'Boxed'))</script>"""


def test_it_works_behind_the_users_tab_which_stays_in_front(user, join, site):
    mine = site.page("<body style=background:lime><input autofocus onblur=did('blur')>")
    tab = user.open(mine)
    web = join()
    web.open(LAZY)
    assert "Pressed" in web.click(selector="button")["changes"]
    assert "Row 51" in web.scroll(direction="bottom")["changes"]
    frames = (
        "new Promise((done) => { let n = 0; (function draw() { n++ < 30 ? requestAnimationFrame(draw) : done(n) })() })"
    )
    assert web.js(frames) == 31  # At a hidden tab's one a second, the call would time out.
    assert middle_colour(web, web.screenshot()) == (True, False, False)
    assert web.switch_tab(tab="t1")["verified"]
    assert (user.in_front(), user.js(tab, "log")) == ([mine], [])


def test_it_works_and_can_be_watched_while_another_window_covers_its_own(user, join, portal, site):
    web = join()
    web.open(LAZY)
    mine = user.send("Target.createTarget", url=site.page("Mine"), newWindow=True)["targetId"]
    eventually(lambda: user.js(mine, "window.log && document.hasFocus()"))
    assert "Pressed" in web.click(selector="button")["changes"]

    async def watch(cast):
        with cast.running("watching"):
            await cast.changed.until(lambda: cast.picture)
            return cast.picture

    assert portal.call(watch, web.dispatcher.session.open_tabs()[1].live.screencast).data
    assert middle_colour(web, web.screenshot()) == (True, False, False) and user.js(mine, "document.hasFocus()")


def test_a_tab_that_its_page_opens_gives_the_front_back(user, join, site):
    user.open(mine := site.page("Mine"))
    web = join()
    web.open(f"<a target=_blank href={site.page('Theirs')}>Go</a>")
    assert web.click(selector="a")["new_tabs"][0]["tab"] == "t2"
    assert web.snapshot(tab="t2")["page"] == "Theirs"
    eventually(lambda: user.in_front() == [mine])


def test_a_page_that_was_running_already_gets_true_replies_and_is_put_back(user, join, offer, leave, site):
    site.route("/save", "{}", delay=0.8)
    tab = offer(site.page(RUNNING))
    web = join(attach_tab="LEDGER")
    page = web.snapshot()
    assert web.click(selector="#dead")["verified"] is False
    reply = web.click(selector="#save")
    assert "Saved 200" in reply["changes"] and reply["requests"] == ["POST /save 200"], reply
    assert "Late" in web.click(selector="#slow")["changes"]
    assert "Boxed" in web.click(ref=ref_in(page, 'clickable "Box"'))["changes"]
    assert user.js(tab, "fetch === natives[0]") is False
    user.open(site.page("In front"))
    assert user.js(tab, "document.visibilityState") == "visible"
    leave(web)
    eventually(lambda: not user.targets()[tab]["attached"])
    assert user.js(tab, "[fetch === natives[0], XMLHttpRequest === natives[1]]") == [True] * 2
    eventually(lambda: user.js(tab, "document.hidden"))
    assert "Saved 200" in join(attach_tab="ledger").click(selector="#save")["changes"]


def test_attach_tab_lists_the_candidates_and_never_closes_one(user, join, offer, leave, site):
    tabs = [offer(site.page(f"<title>Report {n}</title>Text {n}", path=f"/r{n}") + "?token=abc123") for n in (1, 2)]
    for text, code in (("report", "ambiguous"), ("invoice", "not_found")):
        reply = join(attach_tab=text).snapshot()
        assert (reply["code"], sorted(each["title"] for each in reply["candidates"])) == (
            code,
            ["Report 1", "Report 2"],
        )
        assert "abc123" not in str(reply)
    user.js(tabs[1], "document.title = 'Invoice'")
    web = join(attach_tab="invoice")
    assert web.snapshot()["page"] == "Text 2" and not user.targets()[tabs[0]]["attached"]
    assert "Another session" in join(attach_tab="/r2").snapshot()["error"]
    assert web.close_tab()["verified"] is False
    assert web.open("<p>Own</p>") == "Own"
    leave(web)
    assert [user.js(tab, "document.body.innerText") for tab in tabs] == ["Text 1", "Text 2"]


def test_what_the_user_does_by_hand_stays_theirs(user, join, offer, site, tmp_path):
    links = (
        f"<a id=file href={attachment(site, 'mine.csv')}>File</a><a id=tab target=_blank href={site.page('')}>Tab</a>"
    )
    taken, other = offer(site.page(f"<title>Bank</title>{links}")), user.open(site.page(links))
    web = join(attach_tab="bank")
    web.snapshot()
    for count, tab in enumerate((other, taken), 1):
        user.js(tab, "file.click()")
        eventually(lambda: len(list(user.downloads.glob("mine*.csv"))) == count)  # noqa: B023
    before = len(user.targets())
    user.js(taken, "tab.click()")
    eventually(lambda: len(user.targets()) > before)
    assert web.snapshot().keys().isdisjoint({"downloads", "new_tabs"}) and len(web.list_tabs()["tabs"]) == 1
    assert web.download(selector="#file")["downloads"][0]["path"].startswith(str(tmp_path / "mine"))
    for file in (left := list(user.downloads.iterdir())):
        file.unlink()
    assert len(left) == 2


def test_two_clients_share_the_browser_each_with_its_own_tabs(user, join, leave):
    one, two = join(), join()
    one.open("<script>document.cookie = 'who=ann'</script><p>One</p>")
    assert "who=ann" in two.open("<body><script>document.body.append(document.cookie)</script>")
    assert [len(web.list_tabs()["tabs"]) for web in (one, two)] == [1, 1]
    leave(two)
    assert one.snapshot()["page"] == "One"


def test_neither_the_dashboard_nor_a_page_of_the_browser_is_ever_worked_in(user, join, offer, hub, site):
    dashboard = Site()
    try:
        hub.own_ports.add(dashboard.port)
        offer(dashboard.page("<title>Orvima</title><button>Approve</button>"))
        user.open("chrome://version/")
        for text in ("Orvima", "chrome://version"):
            reply = join(attach_tab=text).snapshot()
            assert reply["code"] == "not_found" and "candidates" not in reply
    finally:
        dashboard.close()
    tab = offer(site.page("<title>Shop</title>"))
    web = join(attach_tab="shop")
    assert web.snapshot()["ok"]
    with user.within(tab) as session:
        user.send("Page.navigate", session, url="chrome://credits/")
    reply = eventually(lambda: not (reply := web.snapshot())["ok"] and reply)
    assert reply["code"] in ("blocked", "unavailable") and "page" not in reply
    assert web.open_tab(url=site.page("Own"))["page"] == "Own" and user.targets()[tab]["url"] == "chrome://credits/"


@pytest.mark.parametrize("way", ["attach"])
def test_hung_and_discarded_tabs_are_listed_and_not_woken(user, join, site):
    crowd = [user.send("Target.createTarget", url=site.page("", path=f"/n{n}"), background=True) for n in range(5)]
    user.open(site.page("<title>Asleep</title>", path="/asleep"))
    hung = user.open(site.page("<title>Hung</title>", host="localhost"))
    user.open(site.page("<title>Wanted</title>Here"))
    user.discard("Asleep")
    user.hang(hung, site)
    assert join(attach_tab="wanted").snapshot()["page"] == "Here"
    titles = [each["title"] for each in join(attach_tab="nothing").snapshot()["candidates"]]
    assert {"Hung", "Asleep"} <= set(titles) and len(titles) == len(crowd) + 3
    assert len(site.requests("GET", "/asleep")) == 1
    for text in ("hung", "asleep"):
        reply = join(attach_tab=text, timeout="1").snapshot()
        assert reply["code"] == "timeout" and "its page did not answer" in reply["error"], reply
    assert hung in user.targets()


def test_the_gate_holds_a_request_and_sends_it_once_approved(holding, site):
    web = holding()
    Queue(web).answer()
    site.wait_for("DELETE", "/api/notes/7")
    assert web.click(selector="button")["verified"] and len(site.requests("DELETE", "/api/notes/7")) == 1


def test_leaving_does_not_send_a_held_request(holding, leave, outcome):
    leave(web := holding())
    assert outcome(web) == ["failed"]


def test_a_dialog_does_not_bring_its_tab_to_the_front(user, join, site):
    user.open(mine := site.page("Mine"))
    web = join()
    web.open("<button onclick=\"textContent = confirm('Erase?')\">Go</button>")
    assert web.click(selector="button")["dialog"]["message"] == "Erase?" and user.in_front() == [mine]
    assert "true" in web.dialog(accept=True)["changes"]
