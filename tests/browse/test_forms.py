import pytest

from orvima import system


@pytest.mark.parametrize("tool", ["fill", "type"])
@pytest.mark.parametrize("field", ["<input id=f>", "<textarea id=f></textarea>", "<div id=f contenteditable></div>"])
@pytest.mark.parametrize(
    "text", ['Hi, "you" <b>&', "日本語 Привет 👩‍👩‍👧 é", "word " * 700 + "end"], ids=["marks", "scripts", "long"]
)
def test_text_goes_in_exactly(web, tool, field, text):
    web.open(field + "<script>f.addEventListener('input', (e) => (log[0] = e.isTrusted))</script>")
    assert getattr(web, tool)(selector="#f", text=text)["verified"]
    assert web.js("(f.value ?? f.textContent).replaceAll('\\xa0', ' ')") == text and web.log == [True]


@pytest.mark.parametrize("kind", ["text", "email", "number"])
def test_fill_replaces_and_type_appends(web, kind):
    web.open(f"<input id=f type={kind} value=12>")
    assert web.type(selector="#f", text="3")["verified"] and web.js("f.value") == "123"
    assert web.fill(selector="#f", text="45")["verified"] and web.js("f.value") == "45"
    assert web.fill(selector="#f", text="")["verified"] and web.js("f.value") == ""


def test_an_editor_that_keeps_its_own_model(web):
    web.open("""<div id=f contenteditable>old</div><script>let model = 'old';
        f.onbeforeinput = (e) => { e.preventDefault(); f.textContent = model = e.data }</script>""")
    assert web.fill(selector="#f", text="new")["verified"] and web.js("model") == "new"


@pytest.mark.parametrize(
    ("kind", "value"),
    [("date", "2027-03-04"), ("time", "14:30"), ("datetime-local", "2027-03-04T14:30"), ("month", "2027-03"),
     ("color", "#336699"), ("range", "70")],
)  # fmt: skip
def test_typed_inputs_take_iso_values(web, kind, value):
    web.open(f"<input id=f type={kind} oninput=did('input') onchange=did('change')>")
    assert web.fill(selector="#f", text="next Tuesday")["code"] == "bad_argument"
    assert web.fill(selector="#f", text=value)["verified"]
    assert (web.js("f.value"), web.log) == (value, ["input", "change"])


@pytest.mark.parametrize(
    ("attributes", "text", "holds"),
    [
        ("maxlength=3", "abcdef", '"abc"'),
        ("oninput=\"value = value.replace(/\\D/g, '')\"", "a1b2", '"12"'),
        ("oninput=\"value = value.replace(/\\D/g, '')\"", "12.5", '"125"'),
        ("oninput=\"value = value.replace(/\\D/g, '')\"", "-5", '"5"'),
        ("oninput=\"value = value.replace('@', '')\"", "ann@example.com", '"annexample.com"'),
        ('oninput="value = (value / 100).toFixed(2)"', "100", '"1.00"'),
        ("oninput=\"setTimeout(() => (value = 'old'), 300)\"", "new", '"old"'),
        ("onbeforeinput='return false'", "new", "nothing"),
        ("type=range max=10", "50", '"10"'),
    ],
)
def test_a_value_that_is_not_kept_is_a_mismatch(web, attributes, text, holds):
    web.open(f"<input id=f {attributes}>")
    reply = web.fill(selector="#f", text=text)
    assert reply["code"] == "value_mismatch" and f"holds {holds}" in reply["error"]


@pytest.mark.parametrize(
    ("mask", "text", "shown"),
    [
        ("value.replace(/(...)(...)/, '($1) $2-')", "5551234567", "(555) 123-4567"),
        ("value.replace(/(....)/g, '$1 ').trim()", "4242424242424242", "4242 4242 4242 4242"),
        ("value.toUpperCase()", "sw1a 1aa", "SW1A 1AA"),
        ("'$' + (+value).toLocaleString('en', {minimumFractionDigits: 2})", "1234.5", "$1,234.50"),
    ],
)
def test_a_mask_that_only_reformats_is_a_success(web, mask, text, shown):
    web.open(f'<input id=f oninput="value = {mask}">')
    reply = web.fill(selector="#f", text=text)
    assert reply["verified"] and shown in reply["note"]


@pytest.mark.parametrize("tool", ["fill", "type"])
@pytest.mark.parametrize("attribute", ["readonly", "disabled"])
def test_a_locked_field_is_refused_before_any_change(web, tool, attribute):
    web.open(f"<input id=f value=kept {attribute} onfocus=did(1)>")
    assert getattr(web, tool)(selector="#f", text="x")["code"] == "disabled"
    assert (web.js("f.value"), web.log) == ("kept", [])


@pytest.mark.parametrize("tool", ["fill", "type"])
def test_text_never_goes_to_a_field_that_stole_the_focus(web, tool):
    web.open("<input id=f onfocus=other.focus()><input id=other>")
    assert not getattr(web, tool)(selector="#f", text="secret")["ok"]
    assert web.js("other.value") == ""


def test_a_debounced_field_answers_with_its_result(web):
    web.open(
        "<input id=f oninput='clearTimeout(window.i); i = setTimeout(() => (out.textContent = value), 250)'><p id=out>"
    )
    assert web.fill(selector="#f", text="bolt")["changes"].endswith("\n+ bolt")


def test_a_code_is_typed_across_boxes(web):
    web.open("<form>" + "<input maxlength=1 oninput='nextSibling?.focus()'>" * 4 + "</form>")
    assert web.type(selector="input:first-child", text="1234")["verified"]
    assert web.js("[...document.forms[0]].map((f) => f.value).join('')") == "1234"


def test_keys_do_what_they_do_for_a_person(web, site):
    site.page("<h1>Sent</h1>", path="/send")
    web.open(
        "<form method=post action=/send><input id=a name=a value=old><input id=b aria-label=Second><button>Go</button>"
    )
    assert web.press(selector="#a", key="Mod+A")["verified"]
    web.type(selector="#a", text="new.")
    web.press(key="Backspace")
    assert web.press(key="Tab")["focused"] == 'textbox "Second" [e2]'
    assert web.press(key="F2")["verified"] is False
    reply = web.press(key="Enter")
    assert (reply["page"], reply["requests"]) == ('heading "Sent"', ["POST /send 200"])
    assert site.requests("POST", "/send")[0][2] == b"a=new"


def test_the_mac_select_all_chord_names_its_command(web, monkeypatch):
    web.open("<input id=f value=old>")
    monkeypatch.setattr(system, "MAC", True)
    web.press(selector="#f", key="Mod+A")
    web.type(selector="#f", text="new")
    assert web.js("f.value") == "new"


def test_a_line_break_does_not_submit_a_fill(web, site):
    web.open("<form method=post action=/send><input id=f></form>")
    assert web.fill(selector="#f", text="a\nb")["code"] == "bad_argument"
    assert not site.requests("POST", "/send")


def test_a_native_select(web):
    web.open("""<select id=s onchange=did(value)><option value=s>Small<option value=m>Medium<option disabled>Large</select>
        <select id=m multiple><option>A<option>B<option>C</select>
        <select id=r onchange="setTimeout(() => (selectedIndex = 0), 100)"><option>A<option>B</select>""")
    assert web.select(selector="#s", value="medium")["verified"] and web.select(selector="#s", value="s")["verified"]
    assert web.select(selector="#s", value="Large")["code"] == "disabled"
    assert '"Small", "Medium"' in web.select(selector="#s", value="Huge")["error"]
    assert web.log == ["m", "s"]
    assert web.select(selector="#m", value=["A", "C"])["verified"] and web.js("m.selectedOptions.length") == 2
    assert web.select(selector="#r", value="B")["code"] == "value_mismatch"


def test_a_list_that_acts_and_resets_itself_has_taken_the_choice(web):
    web.open("""<select id=s onchange="out.innerHTML = value; value = ''"><option value=''>Add a filter
      <option value='<input aria-label=Owner>'>Owner<option value='That one is taken'>Date</select><p id=out></p>""")
    assert web.select(selector="#s", value="Owner")["verified"]
    assert web.select(selector="#s", value="Date")["code"] == "value_mismatch"


def test_an_options_label_counts_before_anothers_value(web):
    web.open("<select id=month><option value=0>1<option value=1>2<option value=2>3</select>")
    assert web.select(selector="select", value="2")["verified"] and web.js("month.value") == "1"


COMBOBOX = """<div id=c role=combobox aria-label=Fruit tabindex=0>Choose</div><div id=list></div><script>
    c.onclick = () => setTimeout(() => (list.innerHTML = ['Pineapple', 'Apple'].map((n) => `<div ROLE>${n}</div>`).join('')), 150);
    list.onclick = (e) => { did(e.target.textContent); list.innerHTML = ''; KEEP }</script>"""


@pytest.mark.parametrize("role", ["role=option", ""])
def test_a_list_whose_options_exist_only_while_open(web, role):
    web.open(COMBOBOX.replace("ROLE", role).replace("KEEP", "c.textContent = e.target.textContent"))
    reply = web.select(selector="#c", value="Apple")
    assert (reply["verified"], web.log) == (True, ["Apple"]) and '= "Apple"' in reply["changes"]
    assert '"Pineapple", "Apple"' in web.select(selector="#c", value="Kiwi")["error"]


@pytest.mark.parametrize("keep", ["", "c.textContent = 'Pineapple'"])
def test_a_custom_list_that_drops_the_choice_is_a_mismatch(web, keep):
    web.open(COMBOBOX.replace("ROLE", "role=option").replace("KEEP", keep))
    assert web.select(selector="#c", value="Apple")["code"] == "value_mismatch"


def test_a_list_that_is_searched_by_typing(web):
    web.open("""<input id=c role=combobox aria-controls=list><ul id=list></ul><script>
        c.oninput = () => setTimeout(() => (list.innerHTML = `<li role=option>${c.value}</li>`), 100);
        list.onclick = (e) => { did(e.target.textContent); list.innerHTML = '' }</script>""")
    assert web.select(selector="#c", value="Oslo")["verified"] and web.log == ["Oslo"]


def test_a_field_that_goes_away_is_not_verified(web):
    web.open("<input oninput=this.remove()>")
    assert web.fill(ref="e1", text="x")["verified"] is False


def test_a_password_that_is_changed_at_all_is_a_mismatch(web):
    web.open("<input type=password oninput='value = value.toUpperCase()'>")
    reply = web.fill(ref="e1", text="hunter2")
    assert reply["code"] == "value_mismatch" and "hunter" not in str(reply).lower()


def test_typing_goes_to_the_focus_when_no_element_is_named(web):
    web.open("<input id=f style='opacity:0;width:1px'><script>f.focus()</script>")
    assert web.type(text="ls")["verified"] and web.js("f.value") == "ls"


def test_a_long_value_can_be_read_whole(web):
    text = "\n".join(f"Line {i} of the letter" for i in range(40))
    web.open(f"<textarea>{text}</textarea>")
    assert web.snapshot(ref="e1")["page"].endswith(f"\n{text}")


def test_a_field_keeps_its_ref_while_its_row_follows_its_text(web):
    web.open("<ul><li><b id=b>Milk</b><input value=Milk oninput='b.textContent = value'><li><b>Eggs</b><input></ul>")
    assert web.fill(ref="e1", text="Oats")["verified"] and web.fill(ref="e1", text="Rice")["verified"]


def test_typing_stops_when_the_page_takes_the_focus_away(web):
    web.open("<input type=password oninput='value.length == 2 && q.focus()'><input id=q>")
    assert web.type(ref="e1", text="s3cretpass\n")["verified"] is False
    assert web.js("q.value") == ""


def test_a_key_that_changes_nothing_in_a_scrolled_field_is_not_verified(web):
    web.open(f"<textarea rows=2>{'line ' * 200}</textarea>")
    assert web.press(ref="e1", key="Mod+Z")["verified"] is False
