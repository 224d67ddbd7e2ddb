"""The user's own rules, and --read-only."""

import pytest

from orvima.errors import OrvimaError
from orvima.gate.action import ProposedAction, Tier, Verdict, always
from orvima.gate.ledger import Answer
from orvima.gate.rules import Rule, Rules
from orvima.hub.runtime import open_runtime
from orvima.settings import Inputs
from tests.conftest import environment, headless
from tests.support.human import Queue

PAGE = """<button id=cart onclick="fetch('/cart/items', {method: 'POST'})">Add to cart</button>
  <form method=post action=/notes/7><label>Title <input name=title></label><button id=save>Save</button></form>
  <button id=find onclick="fetch('/search', {method: 'POST', body: 'q=a'})">Search</button>
  <button id=send onclick="did('sent')">Send reminder 7</button><button id=post onclick="did('posted')">Publish</button>"""


@pytest.fixture
def gate(gated):
    yield gated.dispatcher.gate
    for rule in gated.dispatcher.gate.rules.all:
        gated.portal.call(gated.dispatcher.gate.remove_rule, rule.id)


def test_a_rule_asks_before_every_write_on_its_site_alone(gated, gate, site):
    gated.portal.call(gate.add_rule, Rule.asking_on("http://LOCALHOST/any/page"))
    questions = gated.answering()
    for host, asked in [("127.0.0.1", 0), ("localhost", 2)]:
        gated.open(PAGE, host=host)
        assert all(gated.click(selector=each)["ok"] for each in ("#find", "#cart", "#save"))
        assert len(questions) == asked
    assert "every write" in questions[0].verdict.reason and len(site.requests("POST", "/notes/7")) == 2


def test_a_rule_stops_the_questions_about_one_kind_of_action_until_it_is_removed(gated, gate, new_driver, runtime):
    gated.open(PAGE)
    gated.click(selector="#send")
    gated.portal.call(gate.answer, Queue(gated).next().id, Answer(True, always=True))
    other = new_driver(gated.dispatcher.settings, runtime)
    other.open(PAGE.replace("reminder 7", "reminder 8"))
    assert other.click(selector="#send")["ok"] and other.click(selector="#post")["code"] == "held"
    [rule] = Rules.read(gated.dispatcher.settings.home / "rules.json").all
    gated.portal.call(gate.remove_rule, rule.id)
    assert (other.click(selector="#send")["code"], other.log) == ("held", ["sent"])


def test_no_rule_allows_what_is_destructive():
    action = ProposedAction(site="https://a.example", what="run", judge=always(Tier.OUTWARD, ""))
    outward, destructive = (Verdict(tier, "Why.", kind="run code") for tier in (Tier.OUTWARD, Tier.DESTRUCTIVE))
    rules = Rules().adding(Rule.allowing(action, outward))
    assert rules.allows(action, outward) and not rules.allows(action, destructive)


def test_asking_wins_over_allowing_also_for_a_request_to_another_host(gated, gate, site):
    api = site.route("/x7", "{}")
    gated.open(f"""<button id=b onclick="fetch('{api}', {{method: 'POST', mode: 'no-cors'}})"><svg/></button>""", host="localhost")  # fmt: skip
    gated.click(selector="#b")
    gated.portal.call(gate.answer, Queue(gated).next().id, Answer(True, always=True))
    assert gated.click(selector="#b")["ok"] and gated.click(selector="#b")["ok"]
    gated.portal.call(gate.add_rule, Rule.asking_on("localhost"))
    assert gated.click(selector="#b")["code"] == "held" and not Queue(gated).next().question.rememberable


def test_a_rule_holds_an_autosave_however_late(gated, gate, site, monkeypatch):
    monkeypatch.setattr("orvima.page.attribution.ATTRIBUTION_SECONDS", 0)
    monkeypatch.setattr("orvima.page.attribution._TRACE_SECONDS", 0)
    gated.portal.call(gate.add_rule, Rule.asking_on("127.0.0.1"))
    cue, give = site.cue()
    gated.open(f"<input id=t aria-label=Title><script>{cue}.then(() => fetch('/notes/7', {{method: 'PUT'}}))</script>")
    assert gated.fill(selector="#t", text="Plans")["ok"]
    give()
    assert Queue(gated).next().question.action.what == "send PUT /notes/7" and not site.requests("PUT", "/notes/7")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_rule_that_was_written_by_hand_is_kept(tmp_path, encoding):
    async with open_runtime(tmp_path) as runtime:
        await runtime.gate.add_rule(Rule.asking_on("a.example"))
        path = tmp_path / "rules.json"
        path.write_text(path.read_text().replace("a.example", "b.example"), encoding=encoding, newline="\r\n")
        await runtime.gate.add_rule(Rule.asking_on("c.example"))
        assert [each.site for each in runtime.gate.rules.all] == ["b.example", "c.example"]


async def test_a_damaged_rules_file_holds_everything_and_says_why(tmp_path):
    (tmp_path / "rules.json").write_text('{"format": 1, "rules": [')
    async with open_runtime(tmp_path) as runtime, runtime.session(headless(tmp_path)) as session:
        reply = await session.call("browse_open_tab", {"url": "http://127.0.0.1:1/"})
        assert reply["code"] == "held" and "rules.json cannot be read" in reply["error"]
        with pytest.raises(OrvimaError):
            await runtime.gate.add_rule(Rule.asking_on("a.example"))
    assert (tmp_path / "rules.json").read_text().endswith("[")


def test_a_read_only_session_writes_nothing_and_asks_nobody(new_driver, runtime, shared_home, site):
    env = environment(shared_home, ORVIMA_SENTINEL="off")
    web = new_driver(Inputs({"headless": True, "read_only": True}, env, str(shared_home)).settings(), runtime)
    questions = web.answering()
    web.open(PAGE)
    assert web.click(selector="#find")["ok"]
    for each in ("#cart", "#save", "#send"):
        reply = web.click(selector=each)
        assert reply["code"] == "denied" and "only read" in reply["error"], reply
    assert web.eval(expression="did(1)")["code"] == "denied"
    assert (questions, web.log, [each[1] for each in site.received if each[0] == "POST"]) == ([], [], ["/search"])
