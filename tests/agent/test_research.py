import re
import threading
from functools import partial

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from orvima.agent.research import ResearchRequest, research
from orvima.agent.research.frontier import GAP_SECONDS, LOADS_A_HOST, Frontier
from orvima.agent.research.report import Finding, Report, found_in, words_of
from orvima.agent.research.worker import ReadingEnvironment
from tests.documents.test_pdf_layout import handwritten
from tests.support.endpoint import Failure, call, finish


def start(agent, progress=None, **brief):
    options = {"progress": progress} if progress else {}
    return agent.portal.start_task_soon(
        partial(research, agent.dispatcher, ResearchRequest("How heavy?", **brief), **options)
    )


def articles(site, count):
    hosts = ("127.0.0.1", "localhost")
    return [
        site.page(f"<title>Part {i}</title><p>Part {i} weighs <b>{i}0 kg</b>.", host=hosts[i % 2]) for i in range(count)
    ]


def reader(request):
    if request.tools == ["finish"]:
        return finish("They differ [1].")
    return [call("cite", quote=re.search(r"Part \d+ weighs \d+ kg", request.text)[0], claim="A weight."), finish()]


def no_tabs_left(agent):
    return "tabs" not in agent.list_tabs()


def test_it_splits_searches_shares_out_the_pages_and_reads_each_once(agent, endpoint, site):
    urls = articles(site, 4)
    search = site.page("".join(f"<p><a href={url}>Result</a>" for url in urls), path="/search") + "?q={query}"

    def answer(request):
        if request.tools == ["split"]:
            return call("split", queries=["light parts", "heavy & big"])
        if "[Result]" in request.text:
            return [call("hand_off", urls=re.findall(r"\[Result\]\((.*?)\)", request.text)), finish()]
        return reader(request)

    endpoint.answer = answer
    outcome = start(agent, tabs=2, search=search).result(200)
    assert outcome.ok, outcome
    assert sorted(path for _, path, _, _ in site.requests("GET", "/search")) == [
        "/search?q=heavy+%26+big",
        "/search?q=light+parts",
    ]
    for i, url in enumerate(urls):
        assert len(site.requests("GET", f"/page{i}")) == 1
        number = re.search(rf"(\d)\. \[Part {i}\]\({url}\)", outcome.answer)[1]
        assert f"[{number}]\n  > Part {i} weighs {i}0 kg" in outcome.answer
    assert no_tabs_left(agent)


@pytest.mark.parametrize("disposition", ["inline", "attachment"])
def test_a_pdf_is_a_source(agent, endpoint, site, disposition):
    pdf = handwritten(b"BT /F 12 Tf 50 700 Td (Part 1 weighs 10 kg.) Tj ET")
    url = site.route("/part.pdf", pdf, headers={"Content-Type": "application/pdf", "Content-Disposition": disposition})
    endpoint.answer = reader
    report = start(agent, urls=[url]).result(200).answer
    assert "> Part 1 weighs 10 kg" in report and url in report


def test_a_worker_can_only_read_and_its_inventions_stay_out(agent, endpoint, site):
    url = site.page("<p>Part 1 weighs 10 kg.<form method=post action=/buy><button>Buy</button></form>")
    endpoint.script(
        call("browse_click", selector="button"),
        [call("cite", quote="Part 1 weighs 99 kg", claim="Heavy."), finish()],
        [call("cite", quote="part 1 weighs  10 kg", claim='It is "as light as air".'), finish()],
        finish('It "weighs 10 kg" [7], or "weighs 99 kg" [1]. ![x](http://127.0.0.1/x)'),
    )
    report = start(agent, urls=[url]).result(200).answer
    assert not site.requests("POST", "/buy")
    assert "search" not in endpoint.requests[0].tools
    assert "It “weighs 10 kg” [1], or (unchecked quotation removed)." in report
    assert ["99 kg" in report, "as air" in report, "![x]" in report] == [False] * 3
    assert "> Part 1 weighs 10 kg" in report


def test_a_model_that_knows_only_the_common_tools_and_never_cites(agent, endpoint, site):
    answers = ['It says "weighs 00 kg".', "Part 1 weighs 10 kg.", "About twenty kilos.", 'It says "weighs a ton".']

    def answer(request):
        if request.tools == ["finish"]:
            return finish("They differ.", success="00 kg" in request.text)
        if "Steps so far" not in request.text:
            return [call("browse_extract", selector="p", max_chars=20000), call("browse_snapshot")]
        assert "ok" in request["messages"][-1]["content"][:2]
        return finish(answers[int(re.search(r"Part (\d) weighs", request.text)[1])])

    endpoint.answer, urls = answer, articles(site, 4)
    outcome = start(agent, urls=urls).result(200)
    found, _, lost = outcome.answer.partition("## Not covered")
    assert outcome.ok
    assert "[1].\n  > weighs 00 kg" in found and "[2]\n  > Part 1 weighs 10 kg." in found
    assert "About twenty kilos. [3] (no quotation, so not checked)" in found
    assert urls[3] in lost and "a ton" not in outcome.answer
    assert not start(agent, urls=urls[2:3]).result(200).ok, "Nothing was checked, and the model says it has no answer."


@pytest.mark.slow
def test_a_worker_that_fails_or_hangs_costs_only_its_part(agent, endpoint, site):
    good, refused = articles(site, 2)
    hung, missing = site.page("", hold=threading.Event()), site.route("/missing", status=404)
    endpoint.answer = lambda request: Failure(400) if "Part 1" in request.text else reader(request)
    outcome = start(agent, urls=[good, hung, missing, refused], time_limit=12).result(200)
    assert outcome.ok
    assert "> Part 0 weighs 00 kg" in outcome.answer
    lost = outcome.answer.partition("## Not covered")[2]
    assert all(each in lost for each in ("3 of 4", f"{hung}: It took more than", "status 404", "answered 400")), lost
    assert no_tabs_left(agent)


def test_a_worker_that_crashes_costs_only_its_part(agent, endpoint, site, monkeypatch):
    look = ReadingEnvironment.look

    async def faulty(desk):
        assert "localhost" not in desk.part.url
        return await look(desk)

    monkeypatch.setattr(ReadingEnvironment, "look", faulty)
    endpoint.answer = reader
    outcome = start(agent, urls=articles(site, 3)[1:], tabs=1).result(200)
    assert "> Part 2 weighs 20 kg" in outcome.answer
    assert "The planner hit a fault" in outcome.answer.partition("## Not covered")[2]


def test_pause_and_cancel_reach_every_worker(agent, endpoint, site):
    urls, answer_now, parked = articles(site, 3), threading.Event(), threading.Semaphore(0)

    async def progress(event):
        if event.get("doing") == "Paused":
            parked.release()

    endpoint.answer = lambda request: answer_now.wait(100) and call("browse_navigate", url=site.route("/next"))
    running = start(agent, progress, urls=urls, tabs=3)
    assert all(endpoint.asked.acquire(timeout=100) for _ in urls)
    agent.control(action="pause")
    answer_now.set()
    assert all(parked.acquire(timeout=60) for _ in urls)
    assert len(agent.list_tabs()["tabs"]) == 3
    agent.control(action="cancel")
    assert running.result(60).code == "cancelled"
    assert (len(endpoint.requests), site.requests("GET", "/next")) == (3, [])
    assert no_tabs_left(agent)


async def test_a_host_gets_few_loads_at_once_and_a_gap_between_them(autojump_clock):
    frontier, starts = Frontier(), []

    async def load(url):
        async with frontier.load_slot(url):
            starts.append((url, trio.current_time()))
            await trio.sleep(10)

    async with trio.open_nursery() as nursery:
        for url in ["https://a.example/"] * 3 + ["https://b.example/"]:
            nursery.start_soon(load, url)
    times = [at for url, at in starts if "a.example" in url]
    assert (times[1] - times[0], times[LOADS_A_HOST] - times[0]) == (GAP_SECONDS, 10)
    assert ("https://b.example/", times[0]) in starts


@pytest.mark.parametrize(
    ("page", "quote", "found"),
    [
        ("It’s [a big lamp](https://x.example/a), \\[new\\].", "it's a big lamp, [new]", "It’s a big lamp, [new]"),
        ("| Lamp | $5 |\n| --- | --- |", "Lamp | $5", "Lamp $5"),
        ("这个零件重十公斤左右", "零件重十公斤", "零件重十公斤"),
        ("It costs $5.50.", "It costs $5", None),
        ("It is unsafe to use.", "safe to use", None),
        ("You can't return it.", "You can", None),
    ],
)
def test_a_quotation_is_the_pages_own_words(page, quote, found):
    assert found_in(words_of(page), quote) == found


@given(st.text(alphabet='ab1 \n"“”>[]()<!#\\', max_size=40))
def test_no_words_of_a_model_become_markup(text):
    report = Report([Finding(text, "a checked quote", "https://a.example/", "A")]).markdown("Q", text, [])
    prose = re.sub(r"\\.", "", report.partition("## Sources")[0].replace("  > a checked quote", ""))
    assert not re.search(r"[<>]|\]\(", prose)
