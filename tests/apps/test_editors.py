"""Code editors, rich editors, terminals and masks, each with its own model of what it holds."""

import json
import re
from contextlib import ExitStack
from functools import cache

import pytest
from bs4 import BeautifulSoup

from tests.apps.editors import CODE, LIGHT, RICH, TAG_LISTS, TERMINALS
from tests.apps.widget import Widget
from tests.support.packages import npm_packages, serving

FILE = "".join(f"def step_{n}():\n    return {n}\n\n" for n in range(1, 121))
PROGRAM = 'class Greeter:\n    def hello(self, names=[]):\n\n\tif (names:\n        print("Zoë 日本 <b>")\nend = {\n'
LETTER = "<p>Dear <strong>Ann</strong>,</p><p>See you on Monday at noon.</p>"
EDITOR = r'textbox(?: "(?!Subject)[^"]*")?'
TELLING = ("codemirror 6", "unknown library", "tinymce", "rows")


def kinds(pages):
    return [
        pytest.param(page, id=name, marks=[pytest.mark.slow] * (name not in TELLING)) for name, page in pages.items()
    ]


@pytest.fixture(scope="module")
def url_of():
    with ExitStack() as stack:
        yield cache(lambda pins: stack.enter_context(serving(npm_packages(pins))))


@pytest.fixture
def show(agent, site, url_of):
    def open_page(page, start="", label=EDITOR):
        pins, html = page
        widget = Widget(agent, site, url_of(pins))
        form = "<label>Subject <input id=subject></label><div id=box style='height: 200px'></div>"
        widget.open(f"{form}<script>const START = {json.dumps(start)}</script>{html()}", heavy=True)
        for _ in range(50):
            if re.search(rf"{label} \[", agent.read("snapshot")):
                break
            agent.read("wait", ms=200)
        return widget, agent.ref(label)

    return open_page


@pytest.mark.parametrize("page", kinds(CODE))
def test_a_code_editor_is_read_whole_and_filled_exactly(agent, show, page):
    widget, editor = show(page, FILE)
    assert "step_2" in agent.text and "step_110" not in agent.text
    agent.do("fill", ref=agent.ref('textbox "Subject"'), text="Edited")
    assert f"def step_117(): | in [{editor}]" in agent.read("find", text="step_117")
    assert FILE.strip() in agent.call("extract", ref=editor, format="text")["text"]
    assert "return 120" in agent.read("extract")

    agent.do("fill", ref=editor, replace="return 100\n", text="if (x:\n        return [\n")
    assert widget.saved() == FILE.replace("return 100\n", "if (x:\n        return [\n")
    assert agent.call("fill", ref=editor, replace="return 11", text="")["code"] == "ambiguous"
    agent.do("fill", ref=editor, text=PROGRAM)
    assert widget.saved() == PROGRAM
    agent.do("type", ref=editor, text="if x:\n    y")
    agent.do("type", text="z")
    assert widget.saved() == PROGRAM + "if x:\n    yz"
    agent.do("fill", ref=editor, text="")
    assert widget.saved() == "" and "text" not in agent.call("clipboard")


@pytest.mark.slow
@pytest.mark.parametrize("page", kinds({name: CODE[name] for name in CODE if name.endswith(("library", "bundled"))}))
def test_reading_an_editor_leaves_nothing_selected_for_the_next_key(agent, show, page):
    widget, editor = show(page, FILE)
    agent.do("click", ref=editor)
    agent.read("find", text="step_117")
    agent.do("type", text="#")
    agent.call("press", key="ArrowUp")
    for word in ("one", "two"):
        agent.do("type", text=word)
    assert widget.saved().replace("#", "").replace("onetwo", "") == FILE
    agent.do("click", ref=editor)
    agent.call("press", key="Mod+A")
    agent.read("find", text="step_117")
    agent.do("type", text="# hello world")
    assert widget.saved() == "# hello world"


def test_reading_an_editor_is_unknown_to_the_field_in_use(agent, show):
    log = """<script>const heard = []; editor.getValue = () => heard;
        for (const type of ['change', 'blur']) subject.addEventListener(type, () => heard.push(type));
        subject.oninput = () => heard.push(subject.value)</script>"""
    widget, _ = show((LIGHT, lambda: CODE["unknown library"][1]() + log), FILE)
    agent.do("fill", ref=agent.ref('textbox "Subject"'), text="a")
    assert agent.call("find", text="step_117")["count"] == 1
    agent.do("type", text="b")
    assert widget.saved()[:2] == ["a", "ab"]


def test_a_fill_that_an_editor_spoils_is_undone(agent, show):
    limit = "<script>editor.on('beforeChange', (_, c) => c.origin == 'paste' && c.update(c.from, c.to, ['#']))</script>"
    widget, editor = show((LIGHT, lambda: CODE["codemirror 5"][1]() + limit), FILE)
    reply = agent.call("fill", ref=editor, text=PROGRAM)
    assert reply["code"] == "value_mismatch" and "old text was put back" in reply["error"]
    assert widget.saved() == FILE


@pytest.mark.parametrize("page", kinds({name: CODE[name] for name in ("codemirror 6", "unknown library")}))
def test_the_card_shows_lines_that_are_not_drawn(agent, show, page):
    pins, html = page
    cell = "<script>box.className = 'code-cell'</script>"
    _, editor = show((pins, lambda: html() + cell))
    agent.do("fill", ref=editor, text="\n".join(["import os", *["x = 1"] * 100, "os.remove('a')", *["x = 2"] * 100]))
    agent.call("press", ref=editor, key="Shift+Enter", held="os.remove")


def lines_of(html):
    page = BeautifulSoup(re.sub(r">\n<", "><", html).replace("<br>", "\n"), "html.parser")
    return [
        line.replace("\xa0", " ").strip() for p in page("p") for line in p.get_text().removesuffix("\n").split("\n")
    ]


@pytest.mark.parametrize("page", kinds(RICH))
def test_a_rich_editor_is_changed_in_part_and_filled(agent, show, page):
    widget, editor = show(page, LETTER)
    agent.do("fill", ref=agent.ref('textbox "Subject"'), text="Lunch")
    agent.do("fill", ref=editor, replace="Monday", text="Friday")
    assert lines_of(saved := widget.saved()) == ["Dear Ann,", "See you on Friday at noon."] and "<strong" in saved
    agent.do("fill", ref=editor, replace=" at noon", text="")
    agent.do("type", ref=editor, text=" Bye\nBob")
    assert lines_of(widget.saved()) == ["Dear Ann,", "See you on Friday. Bye", "Bob"]
    agent.do("fill", ref=editor, text="Hi <b> Zoë,\n\nsee you\n2 * 3")
    assert list(filter(None, lines_of(widget.saved()))) == ["Hi <b> Zoë,", "see you", "2 * 3"]
    agent.do("fill", ref=editor, text="")
    assert not any(lines_of(widget.saved()))
    assert '= "Lunch"' in agent.read("snapshot")


@pytest.mark.parametrize("page", kinds(TERMINALS))
def test_a_terminal_takes_a_command_and_shows_its_output(agent, show, page):
    widget, terminal = show(page)
    assert "+ ran 7" in agent.do("type", ref=terminal, text="echo hi\n", held="echo hi")
    agent.do("fill", ref=terminal, text="typo")
    output = agent.call("fill", ref=terminal, text="seq 30\n", held="seq 30")["changes"]
    assert output.startswith("\n".join(["+ $ seq 30", *(f"+ number {n}." for n in range(1, 31)), "+ $"]))
    agent.do("fill", ref=terminal, text="rm notes.txt")
    assert "ran 12" in agent.do("press", ref=terminal, key="Enter", held="rm notes.txt")
    assert agent.call("fill", ref=terminal, text="rm a\x0f")["code"] == "bad_argument"
    agent.do("clipboard", ref=terminal, text="ls\n", held="ls")
    assert widget.saved() == ["echo hi", "seq 30", "rm notes.txt", "ls"]
    assert "number 2." in agent.read("find", text="number 2.") and agent.call("find", text="echo hi")["count"] == 1
    assert "ran 12" in agent.read("snapshot") and "text" not in agent.call("clipboard")


@pytest.mark.parametrize("tool", ["fill", pytest.param("type", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("options", "text", "shown"),
    [
        ("mask: '+{1} (000) 000-0000'", "2025550143", "+1 (202) 555-0143"),
        ("mask: '+1 (000) 000-0000', lazy: false", "202-555-0143", "+1 (202) 555-0143"),
        ("mask: 'INV-0000 kg', eager: true", "1234", "INV-1234 kg"),
    ],
)
def test_a_mask_adds_its_fixed_parts(agent, show, tool, options, text, shown):
    html = f"""<script src="/npm/imask/dist/imask.js"></script>
        <script>const mask = IMask(subject, {{{options}}}), model = () => mask.value</script>"""
    widget, field = show((LIGHT, lambda: html), label='textbox "Subject"')
    assert shown in agent.do(tool, ref=field, text=text) and widget.saved() == shown
    reply = agent.call("fill", ref=field, text="99999999999999")
    assert reply["code"] == "value_mismatch" and widget.saved() == shown


@pytest.mark.parametrize("page", kinds(TAG_LISTS))
def test_several_values_and_a_new_tag_are_chosen_at_once(agent, show, page):
    widget, colours = show(page, label='combobox "Colours"')
    assert "option " not in agent.do("select", ref=colours, value=["Red", "Teal", "Blue"])
    agent.do("select", ref=colours, value="Red")
    assert widget.saved() == ["Red", "Teal", "Blue"]
