"""A rich text editor with its own document model and a toolbar of icons."""

import pytest

EDITOR = """
<link rel=stylesheet href="/npm/quill/dist/quill.snow.css">
<script src="/npm/quill/dist/quill.js"></script>
<div id=editor><p>First draft</p><p>Second line</p></div>
<script>
  const quill = new Quill("#editor", {theme: "snow", placeholder: "Write a note"});
  const model = () => quill.getContents().ops;
</script>"""


@pytest.fixture
def editor(agent, widget):
    assert "First draft" in widget.open(EDITOR)
    return agent.ref('textbox "Write a note"')


@pytest.mark.parametrize("text", ["Dear Zoë", "One\nTwo\n\nFour", ""])
def test_fill_replaces_the_document(agent, widget, editor, text):
    agent.do("fill", ref=editor, text=text)
    assert widget.saved() == [{"insert": f"{text}\n"}]


def test_typing_goes_on_at_the_end(agent, widget, editor):
    agent.do("type", ref=editor, text=" ends\nThird")
    assert widget.saved() == [{"insert": "First draft\nSecond line ends\nThird\n"}]


def test_a_toolbar_icon_formats_the_selection(agent, widget, editor):
    agent.do("fill", ref=editor, text="Loud")
    agent.do("press", ref=editor, key="Mod+A")
    assert "pressed" in agent.do("click", ref=agent.ref('button "bold"'))
    assert widget.saved() == [{"insert": "Loud", "attributes": {"bold": True}}, {"insert": "\n"}]


def test_a_heading_is_chosen_from_a_picker_whose_words_are_css(agent, widget, editor):
    agent.do("fill", ref=editor, text="Title")
    agent.do("click", ref=agent.ref('button "Normal"'))
    agent.do("click", ref=agent.ref('button "Heading 2"'))
    assert widget.saved() == [{"insert": "Title"}, {"insert": "\n", "attributes": {"header": 2}}]


def test_a_link_is_added_through_the_tooltip(agent, widget, editor):
    agent.do("fill", ref=editor, text="Docs")
    agent.do("press", ref=editor, key="Mod+A")
    agent.do("click", ref=agent.ref('button "link"'))
    agent.do("fill", ref=agent.ref('textbox "https[^"]*"'), text="/docs")
    agent.do("click", ref=agent.ref('(?:link|clickable) "Save"'))
    assert widget.saved() == [{"insert": "Docs", "attributes": {"link": "/docs"}}, {"insert": "\n"}]
