import pytest

from orvima.errors import OrvimaError
from orvima.gate.ledger import Answer
from orvima.session.caller import Caller
from orvima.settings import Launch
from orvima.tools.whatsapp.sidebar import matching_title
from tests.support.users_browser import users_browser

ANN = {"name": "Ann Lee 🌸", "unread": 2, "messages": [{"id": "A1", "text": "Lunch with Sam?", "theirs": "👍"}]}
OTHERS = [{"name": f"Friend {number}", "unread": int(number == 35)} for number in range(40)]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("orvima.tools.whatsapp.client.TIMEOUT", 3)
    monkeypatch.setattr("orvima.tools.whatsapp.client.LOAD_TIMEOUT", 0.3)


def test_chats_are_listed_in_order_past_the_window_and_none_is_opened(whatsapp, did):
    app = whatsapp(ANN, *OTHERS)
    app.open("<h1>Work</h1>", host="localhost")
    assert app.call("whatsapp_status")["linked"] is True
    reply = app.call("whatsapp_list_chats", count=30)
    assert reply["chats"][0] == {"name": "Ann Lee 🌸", "time": "09:30", "preview": "Lunch with Sam?", "unread": 2}
    assert [each["name"] for each in reply["chats"][1:]] == [f"Friend {number}" for number in range(29)]
    assert (reply["note"], reply["untrusted"]) == ("There are more.", True)
    unread = app.call("whatsapp_list_chats", unread=True)["chats"]
    assert [each["name"] for each in unread] == ["Ann Lee 🌸", "Friend 35"]
    assert 'heading "Work"' in app.snapshot()["page"]
    assert len(app.list_tabs()["tabs"]) == 2
    assert not did()


def test_a_deletion_triggered_by_opening_a_chat_is_held(whatsapp, site):
    app = whatsapp(ANN)
    tab = app.call("whatsapp_status")["tab"]
    app.answering()
    assert app.eval(tab=tab, expression="onpointerdown = () => fetch('/api/chats/1', {method: 'DELETE'}), 1")["ok"]
    app.dispatcher = app.dispatcher.acting_for(Caller())
    reply = app.call("whatsapp_read", chat="Ann Lee")
    assert "DELETE /api/chats/1" in reply["held_requests"][0] and not site.requests("DELETE", "/api/chats/1")


def test_a_page_that_is_not_the_chats_is_an_error(whatsapp, impatient):
    unlinked = whatsapp(html='<div data-testid="link_device_qr_code"><canvas></canvas></div>')
    assert unlinked.call("whatsapp_status")["linked"] is False
    assert "scan the code" in unlinked.call("whatsapp_list_chats")["error"]
    assert "does not recognise" in whatsapp(html="<h1>Use here?</h1>").call("whatsapp_status")["error"]
    changed = whatsapp(html='<div id="pane-side"><div class="x1n2">Ann Lee</div></div>')
    assert "does not recognise" in changed.call("whatsapp_list_chats")["error"]


def test_a_chat_is_read_back_through_its_history(whatsapp):
    messages = [{"id": f"M{number}", "from": "Bo", "text": f"No. {number}"} for number in range(40)]
    messages += [
        {"id": "N", "notice": "Cy joined"},
        {"id": "P"},
        {"id": "Q", "out": True, "quote": "No. 3", "text": "Yes 🎉\nsoon", "theirs": "❤️"},
    ]
    app = whatsapp(*OTHERS, {"name": "Book club", "messages": messages})
    reply = app.call("whatsapp_read", chat="book CLUB", count=35)
    *older, notice, photo, mine = reply["messages"]
    assert [each["text"] for each in older] == [f"No. {number}" for number in range(8, 40)]
    assert older[0] == {"id": "M8", "from": "Bo", "time": "09:30, 2/1/2027", "text": "No. 8"}
    assert (notice["notice"], notice["text"], photo["media"]) == (True, "Cy joined", True)
    assert (mine["mine"], mine["quoting"], mine["text"], mine["reactions"]) == (True, "No. 3", "Yes 🎉\nsoon", "❤️")


@pytest.mark.slow
def test_a_chat_with_nothing_to_read_is_an_error(whatsapp):
    assert "no message can be read" in whatsapp({"name": "Bo"}).call("whatsapp_read", chat="Bo")["error"]


def test_a_message_is_held_asked_about_once_and_found_in_the_chat(whatsapp, did):
    app = whatsapp({"name": "Joanna"}, ANN)
    text = 'Yes, *noon* 😂\n\n<b>Grüße</b> & "more"'
    assert app.call("whatsapp_send", to="ann", text=text)["code"] == "held"
    assert not did()
    questions = app.answering()
    reply = app.call("whatsapp_send", to="ann", text=text)
    assert (reply["verified"], reply["chat"]) == (True, "Ann Lee 🌸")
    assert [each.action.sends for each in questions] == [{"to": "Ann Lee 🌸", "text": text}]
    assert did() == [["seen", "Ann Lee 🌸"], ["send", "Ann Lee 🌸", text]]
    again = app.call("whatsapp_send", to="ann", text=text)
    assert again["verified"]
    assert again["message_id"] != reply["message_id"]
    assert len(questions) == 2


@pytest.mark.slow
def test_a_duplicate_name_far_down_the_list_is_refused_without_asking(whatsapp, did):
    app = whatsapp({"name": "Sam"}, ANN, *OTHERS, {"name": "sam"}, searchMs=2000)
    questions = app.answering()
    reply = app.call("whatsapp_send", to="Sam", text="Hi")
    assert (reply["code"], reply["chats"]) == ("ambiguous", ["Sam", "sam"])
    assert app.call("whatsapp_send", to="Nobody", text="Hi")["code"] == "not_found"
    assert (questions, did()) == ([], [])


@pytest.mark.parametrize(
    ("name", "titles", "outcome"),
    [
        ("sam", ["Sam Roe", "Sam"], "Sam"),
        ("Sam", ["Sam Roe", "Sam Lee"], "ambiguous"),
        ("Ann", ["Joanna", "Annabel"], "not_found"),
        ("Zoe\u0308", ["Zoë ❤️"], "Zoë ❤️"),
        ("+44 (20) 7946-0000", ["+44 20 7946 0000"], "+44 20 7946 0000"),
        ("7946 0000", ["+44 20 7946 0000"], "not_found"),
    ],
)
def test_a_name_matches_one_chat_title(name, titles, outcome):
    try:
        assert matching_title(name, titles) == outcome
    except OrvimaError as error:
        assert error.code == outcome


@pytest.mark.slow
def test_an_approval_does_not_pass_to_another_chat(whatsapp, did):
    app = whatsapp(ANN)
    tab = app.call("whatsapp_status")["tab"]
    ungated = app.dispatcher.settings._replace(sentinel=False)

    async def rename_then_approve(question):
        other = app.dispatcher.acting_for(Caller())
        other.settings = ungated
        assert (await other.call("browse_eval", {"tab": tab, "expression": "account.chats[0].name = 'Ann Roe'"}))["ok"]
        return Answer(True)

    app.dispatcher = app.dispatcher.acting_for(Caller(ask=rename_then_approve, patient=True))
    assert app.call("whatsapp_send", to="Ann", text="Hi")["code"] == "ambiguous"
    assert not did()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chat", "text", "code"),
    [
        ({"draft": "Half a thou"}, "Hi", "blocked"),
        ({"closed": True}, "Hi", "disabled"),
        ({}, "Hi :)", "value_mismatch"),
    ],
)
def test_only_the_approved_text_is_ever_sent(whatsapp, did, chat, text, code):
    app = whatsapp({"name": "Bo"} | chat)
    app.answering()
    reply = app.call("whatsapp_send", to="Bo", text=text)
    assert reply["code"] == code
    assert app.eval(tab=reply["tab"], expression="account.chats[0].draft ?? ''")["result"] == chat.get("draft", "")
    assert not did()


@pytest.mark.slow
@pytest.mark.parametrize("account", [{"ticks": False}, {"swallows": True}], ids=["pending", "lost"])
def test_an_unconfirmed_message_is_not_sent_again(whatsapp, did, impatient, account):
    app = whatsapp({"name": "Bo", "messages": [{"id": "old", "out": True, "text": "Hi"}]}, **account)
    app.answering()
    reply = app.call("whatsapp_send", to="Bo", text="Hi")
    assert reply.get("code") == "outcome_unknown" if "swallows" in account else reply["verified"] is False
    assert did() == [["send", "Bo", "Hi"]]


def test_a_reaction_is_held_and_never_taken_back(whatsapp, did):
    app = whatsapp(ANN | {"unread": 0}, {"name": "Bo", "messages": [{"id": "B1", "text": "Hey"}]})
    assert app.call("whatsapp_react", message_id="A1", emoji="👍")["code"] == "not_found"
    for chat in ("Ann", "Bo"):
        app.call("whatsapp_read", chat=chat)
    assert app.call("whatsapp_react", message_id="A1", emoji="🐝")["code"] == "bad_argument"
    assert app.call("whatsapp_react", message_id="A1", emoji="👍")["code"] == "held"
    questions = app.answering()
    assert app.call("whatsapp_react", message_id="A1", emoji="👍")["verified"]
    assert questions[0].action.nearby_text == "Ann Lee 🌸: Lunch with Sam?"
    assert "already" in app.call("whatsapp_react", message_id="A1", emoji="👍🏽")["note"]
    assert did() == [["react", "Ann Lee 🌸", "A1", "👍"]]


@pytest.mark.slow
def test_nothing_is_sent_once_another_chat_is_open(whatsapp, did):
    app = whatsapp({"name": "Bo", "leftFor": "Cy"}, {"name": "Cy", "draft": "Hi"})
    app.answering()
    assert app.call("whatsapp_send", to="Bo", text="Hi")["code"] == "stale_ref"
    assert not did()


@pytest.mark.slow
def test_an_app_that_is_open_already_is_used_through_attach(whatsapp, did, portal, new_driver, site, tmp_path):
    settings = whatsapp({"name": "Bo"}).dispatcher.settings
    with users_browser(portal, tmp_path / "profile") as user:
        user.open(f"http://127.0.0.1:{site.port}/")
        tabs = set(user.targets())
        launch = Launch(attach=user.http_url, attach_tab=str(site.port))
        app = new_driver(settings._replace(home=tmp_path / "home", launch=launch))
        app.answering()
        assert app.call("whatsapp_send", to="Bo", text="Hi")["verified"]
        assert set(user.targets()) == tabs
    assert did() == [["send", "Bo", "Hi"]]
