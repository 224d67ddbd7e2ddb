"""Fields and lists that take their value in a way of their own. The page's own model says what happened."""

import pytest

HIDDEN_INPUT_EDITOR = """<form onsubmit="did('sent'); return false"><div data-mode-id=text>
<div role=code style="position:relative;height:120px" onclick="t.focus()">
<textarea id=t role=textbox aria-label=Content style="position:absolute;width:1px;height:1px;padding:0;border:0">one = 1
two = 2</textarea><div id=lines></div></div></div><button>Commit changes</button></form><script>
(t.oninput = () => lines.replaceChildren(...t.value.split('\\n').map((l) => Object.assign(document.createElement('div'), {textContent: l}))))()
</script>"""
PAINTED_TERMINAL = """<canvas width=500 height=120 onclick=t.focus()></canvas>
<textarea id=t LABEL style="position:absolute;opacity:0;left:-9999px;width:0;height:0"></textarea><script>let line = '';
t.onkeydown = (e) => { e.preventDefault(); if (e.key == 'Enter') did(line), (line = ''); else if (e.key.length == 1) line += e.key }
</script>"""
KEYDOWN_MASK = """<input id=f value=99/9><input id=next><script>let digits = '999';
const draw = () => (f.value = digits.replace(/(..)(.)/, '$1/$2'));
f.onkeydown = (e) => { if (e.key == 'Backspace') digits = digits.slice(0, -1); else if (/^\\d$/.test(e.key)) digits = (digits + e.key).slice(0, 4);
  else return; CANCEL; setTimeout(draw) };
f.onblur = draw</script>"""
LABELS = """<style>.on::before{content:"";display:inline-block;width:8px;height:8px;background:green}</style>
<div role=combobox id=c tabindex=0 aria-label=Labels aria-expanded=false><b>Labels</b>
<div role=listbox id=l hidden style="position:absolute;background:white"><input id=q placeholder=Filter>
<div role=option><span>bug</span><div>Something is broken</div></div>
<div role=option>docs <small>Needs writing</small></div><div role=option class=on>debug</div></div></div><input id=next>
<script>const show = (open) => { l.hidden = !open; c.ariaExpanded = open };
const ticked = () => [...document.querySelectorAll('.on')].map((o) => o.firstChild.textContent.trim());
c.onclick = (e) => { const o = e.target.closest('[role=option]'); if (o) o.classList.toggle('on'); else show(true), q.focus() };
CLOSING</script>"""
BY_ESCAPE = "c.onkeydown = (e) => e.key == 'Escape' && show(false)"
BY_CLICK = "document.onmousedown = (e) => c.contains(e.target) || show(false)"


def test_an_editor_whose_hidden_input_holds_its_text(gated):
    assert 'textbox "Content" [e1] multiline = "one = 1\\ntwo = 2"' in gated.open(HIDDEN_INPUT_EDITOR)
    assert gated.click(selector="#lines")["verified"]
    assert gated.fill(selector="textarea", text="a = (\n  b")["verified"]
    assert gated.fill(ref="e1", replace="b", text="c")["verified"] and gated.type(text="\nd")["verified"]
    assert (gated.js("t.value"), gated.log) == ("a = (\n  c\nd", [])
    gated.press(key="Mod+A")
    assert gated.type(text="# hello world")["verified"] and gated.js("t.value") == "# hello world"


@pytest.mark.parametrize(("tool", "label"), [("type", "aria-label='Terminal input'"), ("fill", "spellcheck=false")])
def test_a_command_in_a_terminal_that_gives_no_text(gated, tool, label):
    gated.open(PAINTED_TERMINAL.replace("LABEL", label))
    assert getattr(gated, tool)(ref="e1", text="rm notes.txt\n")["code"] == "held" and gated.log == []
    gated.answering()
    reply = getattr(gated, tool)(ref="e1", text="rm notes.txt\n")
    assert reply["verified"] and "browse_screenshot" in reply["note"] and gated.log == ["rm notes.txt"]


@pytest.mark.parametrize("text", ["Hi Carol, see you", "Hi\nCarol, see you"])
@pytest.mark.parametrize("field", ["<body contenteditable oninput=steal()>", "<textarea oninput=steal()></textarea>"])
def test_keys_stop_when_the_focus_leaves_the_frame(web, field, text):
    steal = "<script>let n = 0; steal = () => ++n == 5 && parent.s.focus()</script>"
    web.open(f'<input id=s><iframe srcdoc="{steal}{field}"></iframe>')
    assert not web.type(ref="f1:e2", text=text).get("verified") and web.js("s.value") == ""


def test_keys_after_a_line_break_are_checked_too(web):
    web.open("<textarea oninput='value.length == 5 && q.focus()'></textarea><input id=q>")
    assert not web.type(ref="e1", text="a\nsecret words").get("verified") and web.js("q.value") == ""


@pytest.mark.parametrize("field", ["<input id=f value='TEXT'>", "<textarea id=f>TEXT</textarea>"])
def test_replace_changes_a_part_that_occurs_once(web, field):
    web.open(field.replace("TEXT", "1 (a.) aaa $2") + "<input type=password value=hunter2>")
    assert web.fill(ref="e1", replace="(a.)", text="$&")["verified"]
    assert web.fill(ref="e1", replace="aa", text="")["code"] == "ambiguous"
    assert web.fill(ref="e1", replace="b", text="")["code"] == "not_found"
    assert web.js("f.value") == "1 $& aaa $2"
    assert web.fill(ref="e2", replace="h", text="")["code"] == "bad_argument"


def test_replace_does_not_search_a_masked_secret(web):
    web.open("<input type=password oninput='t.value = `key: ${value}`'><textarea id=t></textarea>")
    web.fill(ref="e1", text="correct-horse-7")
    assert web.fill(ref="e2", replace="horse", text="")["code"] == "not_found"


BLOCKS = """<main id=post><p contenteditable aria-label=Paragraph>Keep</p><p contenteditable aria-label=Old>Old</p></main><script>
const block = (text) => Object.assign(document.createElement('p'), {contentEditable: true, textContent: text, ariaLabel: 'Empty'});
post.oninput = ({target}) => { target.ariaLabel = 'Paragraph'; if (target.children.length) target.textContent += '' };
post.onpaste = (e) => { e.preventDefault(); e.target.replaceWith(...e.clipboardData.getData('text').split('\\n').map(block)) };
post.onkeydown = (e) => { if (e.key == 'Enter') e.preventDefault(), e.target.after(block('')), e.target.nextSibling.focus() }
</script>"""


def test_a_block_editor_makes_a_field_of_each_paragraph(web):
    web.open(BLOCKS)
    assert web.fill(ref="e2", text="One\nTwo")["verified"]
    assert web.type(selector="p:last-child", text="\nThree\nFour")["verified"]
    assert web.js("[...post.children].map((p) => p.textContent)") == ["Keep", "One", "Two", "Three", "Four"]


def test_the_old_value_is_put_back(web):
    web.open("<input id=f maxlength=5 value=Paris oninput='log[0] = value'>")
    reply = web.fill(ref="e1", text="Copenhagen")
    assert reply["code"] == "value_mismatch" and 'held "Copen"' in reply["error"] and "put back" in reply["error"]
    assert (web.js("f.value"), web.log) == ("Paris", ["Paris"])


@pytest.mark.parametrize("cancel", ["e.preventDefault()", ""])
def test_a_mask_that_hears_only_keydown(web, cancel):
    web.open(KEYDOWN_MASK.replace("CANCEL", cancel))
    assert web.fill(ref="e1", text="1229")["verified"]
    web.click(ref="e2")
    assert web.js("[digits, f.value]") == ["1229", "12/29"]


def test_a_mask_that_hears_only_keydown_gets_its_old_value_back(web):
    web.open(KEYDOWN_MASK.replace("CANCEL", "e.preventDefault()"))
    reply = web.fill(ref="e1", text="122999")
    assert "put back" in reply.get("error", "") and web.js("digits") == "999", reply


def test_a_code_that_is_sent_from_its_last_box_is_sent_once(web):
    send = "if (lastChild.value) did([...this].map((f) => f.value).join('')), replaceWith('Welcome')"
    web.open(f'<form oninput="{send}">{"<input maxlength=1>" * 4}</form>')
    assert web.fill(ref="e1", text="4815")["verified"] and web.log == ["4815"]


def test_replace_is_refused_where_only_the_lines_in_view_can_be_read(web):
    web.open("<div style=height:90px><textarea wrap=off style=opacity:0></textarea><div>line 40</div></div>")
    assert web.fill(ref="e1", replace="40", text="x")["code"] == "unavailable"


def test_reading_sends_no_input_to_a_canvas(web):
    web.open(PAINTED_TERMINAL.replace("LABEL", "wrap=off").replace("<canvas", "<canvas onmousedown=did('drag')"))
    assert web.find(text="notes")["count"] == 0 and web.log == []


@pytest.mark.parametrize("tool", ["fill", "type"])
@pytest.mark.parametrize(
    "box",
    [
        "maxlength=1 oninput='setTimeout(() => nextSibling?.focus(), 20)'",
        "maxlength=1",
        "style=width:2em oninput='value = value.slice(-1); setTimeout(() => nextSibling?.focus(), 20)'",
    ],
)
def test_a_code_goes_into_its_boxes(web, tool, box):
    web.open("<form>" + f"<input {box}>" * 6 + "</form>")
    for code in ("481516", "234200"):
        assert getattr(web, tool)(ref="e1", text=code)["verified"]
        assert web.js("[...document.forms[0]].map((f) => f.value)") == list(code)
    assert not web.fill(ref="e1", text="99").get("verified")


def test_a_value_that_the_page_changed_is_not_called_spread_or_reformatted(web):
    web.open("""<form><input oninput="value = Math.min(value, 1)"><input value=0></form>
        <input oninput="value = Number(value)">""")
    assert web.fill(ref="e1", text="10").get("code") == "value_mismatch"
    assert web.fill(ref="e3", text="12345678901234567891").get("code") == "value_mismatch"
    assert web.fill(ref="e3", text="012.50")["verified"]


def test_a_terminal_refuses_a_late_control_key_and_a_fill_of_a_line_that_it_recalled(web):
    web.open(PAINTED_TERMINAL.replace("LABEL", "aria-label='Terminal input'"))
    assert web.clipboard(ref="e1", text="x" * 120 + "\x0f").get("code") == "bad_argument"
    web.press(ref="e1", key="ArrowUp")
    assert "Control+C" in web.fill(ref="e1", text="ls").get("error", "")
    web.press(ref="e1", key="Control+C")
    assert web.fill(ref="e1", text="ls")["ok"]


def test_a_number_runs_on_only_where_the_page_moves_the_focus(web):
    part = "<input maxlength=4 oninput='value.length == 4 && setTimeout(() => nextSibling?.focus(), 20)'>"
    web.open(f"<form>{part * 3}</form><form>{'<input style=width:2em>' * 4}</form>")
    assert web.fill(ref="e1", text="123456789012")["verified"] and web.fill(ref="e4", text="1500")["verified"]
    values = web.js("[...document.querySelectorAll('input')].map((f) => f.value)")
    assert values == ["1234", "5678", "9012", "1500", "", "", ""]


@pytest.mark.parametrize(
    "use",
    ["out.innerHTML += `<li>${value}`", "document.body.append(`Ran ${value}`)", "fetch('/run', {method: 'POST'})"],
)
def test_text_that_the_page_has_used_is_not_called_lost_or_sent_again(web, site, use):
    site.route("/run")
    web.open(f"<input oninput=\"did(value); {use}; value = ''\"><ul id=out></ul>")
    reply = web.fill(ref="e1", text="urgent")
    assert reply["ok"] and reply["verified"] == ("<li>" in use) and web.log == ["urgent"]


@pytest.mark.parametrize("closing", [BY_ESCAPE, BY_CLICK], ids=["escape", "click"])
def test_options_with_descriptions_in_a_list_that_stays_open(web, closing):
    web.open(LABELS.replace("CLOSING", closing))
    assert web.select(ref="e1", value=["bug", "docs", "debug"])["verified"]
    assert web.js("[l.hidden, ticked()]") == [True, ["bug", "docs", "debug"]]


def test_closing_a_list_leaves_its_dialog_open(web):
    web.open(f"<dialog id=d><div>{LABELS.replace('CLOSING', BY_CLICK)}</div></dialog><script>d.showModal()</script>")
    assert web.select(selector="#c", value="bug Something is broken")["verified"]
    assert web.js("[l.hidden, d.open, ticked()]") == [True, True, ["bug", "debug"]]


def test_a_list_that_stays_open_and_ignores_the_click_is_a_mismatch(web):
    web.open(LABELS.replace("o.classList.toggle('on')", "o.classList.add('active')").replace("CLOSING", ""))
    assert web.select(ref="e1", value="bug")["code"] == "value_mismatch"


def test_new_tags_are_added_without_submitting_the_form(web):
    web.open("""<form onsubmit="did('sent'); return false"><div><span id=tags></span><input aria-label=Tags
        onkeydown="if (event.key == 'Enter') did(value), (tags.innerHTML += `<b>${value}</b> `), (value = '')"></div>
        <input id=m aria-label=Message value=Draft onkeydown="event.key == 'Enter' && did('sent')"></form>""")
    assert web.select(ref="e1", value=["red", "dark blue"])["verified"]
    assert web.select(ref="e2", value="Hello")["code"] == "not_found"
    assert (web.log, web.js("m.value")) == (["red", "dark blue"], "Draft")


def test_a_page_that_waits_for_a_key_to_be_let_go_notices_a_fill(web):
    web.open("<input id=f onkeyup='b.disabled = value != `Ann`'><button id=b disabled>Keep</button>")
    assert '~ button "Keep"' in web.fill(selector="#f", text="Ann")["changes"]
    assert "disabled" not in web.snapshot()["page"]


def test_a_mask_that_draws_only_when_it_loses_the_focus(web):
    web.open(KEYDOWN_MASK.replace("CANCEL; setTimeout(draw)", ""))
    assert web.fill(ref="e1", text="1229")["verified"]
    web.click(ref="e2")
    assert web.js("f.value") == "12/29"


def test_a_field_of_tags_that_could_be_a_mask_loses_no_tag(web):
    web.open("""<input id=f onblur=0 onkeydown="event.key == 'Backspace' && !value && did('removed')" value=ab>""")
    assert web.fill(ref="e1", text="2027")["verified"] and (web.js("f.value"), web.log) == ("2027", [])


def test_a_field_that_moves_the_start_of_a_path_out_is_filled_once(web):
    web.open("""<p id=path></p><input id=f oninput="const parts = value.split('/'); value = parts.pop();
        for (const part of parts) path.append(Object.assign(document.createElement('button'), {textContent: part}))">""")
    reply = web.fill(ref="e1", text="src/app.py")
    assert (
        reply["verified"] and "app.py" in reply["note"] and web.js("[path.textContent, f.value]") == ["src", "app.py"]
    )


def test_an_editor_that_drops_empty_lines_is_said_to(web):
    tidy = "for (const p of [...children]) p.textContent || p.remove()"
    web.open(f'<div contenteditable oninput="{tidy}"><p>old</p></div><div contenteditable><p>old</p></div>')
    assert "empty" in web.fill(ref="e1", text="one\n\ntwo")["note"]
    assert not web.fill(ref="e2", text="one\n\ntwo").get("note")


def test_an_editor_in_a_frame_has_the_name_of_the_field_that_it_stands_in_for(web):
    frame = '<div><iframe srcdoc="<body id=library contenteditable>"></iframe></div>'
    assert 'textbox "Message"' in web.open(f"<label for=m>Message</label><textarea id=m hidden></textarea>{frame}")


def test_text_that_is_typed_into_no_field_is_not_verified(web):
    web.open("<p style=height:300vh>Notes")
    reply = web.type(text="a b")
    assert not reply["verified"] and "No text field" in reply["note"]


def test_a_person_is_chosen_by_name_alone(web):
    web.open("<select id=to><option>Bo &lt;bo@example.test><option>Ann Lee &lt;ann@example.test></select>")
    assert web.select(ref="e1", value="Ann Lee")["verified"] and web.js("to.selectedIndex") == 1
