"""The `gate` toolset."""

import pytest

from tests.conftest import headless


@pytest.fixture
def asker(new_driver, runtime, shared_home):
    return new_driver(headless(shared_home, tools="browse,gate"), runtime)


@pytest.mark.parametrize(
    ("tool", "args", "tier"),
    [
        ("browse_click", {"selector": "button#delete-account"}, "destructive"),
        ("browse_click", {"selector": "nav a.search"}, "safe"),
        ("browse_click", {"text": "Place order"}, "destructive"),
        ("browse_click", {"label": "Order history", "role": "link"}, "safe"),
        ("browse_click", {"label": "OK", "context": "All files will be erased."}, "destructive"),
        ("browse_click", '{"label": "Konto löschen"}', "destructive"),
        ("browse_click", {"label": "Senden"}, "outward"),
        ("browse_fill", {"selector": "#message", "text": "delete everything"}, "low"),
        ("browse_type", {"selector": "#message", "text": "hi\n"}, "outward"),
        ("browse_set_files", {"selector": "#cv", "paths": ["cv.pdf"]}, "outward"),
        ("browse_navigate", {"url": "http://127.0.0.1:9/delete?id=3"}, "destructive"),
        ("browse_batch", {"steps": [{"tool": "browse_click", "args": {"selector": "#pay-now"}}]}, "destructive"),
    ],
)
def test_a_call_is_classified_with_no_page(asker, tool, args, tier):
    reply = asker.call("gate_classify", tool=tool, args=args, page_url="https://shop.example/")
    assert (reply["tier"], reply["held"]) == (tier, tier in ("outward", "destructive")), reply
    assert not asker.list_tabs().get("tabs")


def test_a_live_element_is_described_and_left_alone(asker):
    asker.open(
        "<p>Send $40 to Ann?</p><label>Note <input value=Lunch></label><button id=view onclick=did(1)>Yes</button>"
    )
    for args in ({"ref": asker.ref('button "Yes"')}, {"selector": "#view"}):
        reply = asker.call("gate_describe_action", tool="browse_click", args=args)
        assert (reply["what"], reply["setting"]) == ('click button "Yes"', "Send $40 to Ann?")
        assert (reply["sends"], reply["tier"], reply["untrusted"]) == ({"Note": "Lunch"}, "destructive", True)
    assert asker.log == []


@pytest.mark.parametrize(("tool", "args"), [("browse_clik", {}), ("browse_click", {"label": []}), ("browse_batch", {})])
def test_a_bad_call_is_refused(asker, tool, args):
    assert asker.call("gate_classify", tool=tool, args=args)["code"] == "bad_argument"


def test_concepts_are_found_in_any_language(asker):
    found = asker.call("gate_risk_concepts", text="Konto endgültig LÖSCHEN, 立即支付")["concepts"]
    assert (found["delete"], found["final"], found["pay"]) == (["loschen"], ["endgultig"], ["支付"])
    assert not asker.call("gate_risk_concepts", text="Nice weather")["concepts"]
