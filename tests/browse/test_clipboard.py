"""What a page copies, by each route, and pasting. The user's own clipboard stays out of reach."""

from tests.support.users_browser import eventually

ROUTES = {
    "writeText": "navigator.clipboard.writeText('one')",
    "write": "navigator.clipboard.write([new ClipboardItem({'text/plain': Promise.resolve(new Blob(['two'], {type: 'text/plain'}))})])",
    "field": "const t = document.createElement('textarea'); t.value = 'three'; document.body.append(t); t.select(); document.execCommand('copy'); t.remove()",
    "handler": "document.addEventListener('copy', (e) => { e.stopImmediatePropagation(); e.preventDefault(); e.clipboardData.setData('text/plain', 'four') }, {once: true}); document.execCommand('copy')",
    "range": "getSelection().selectAllChildren(words); document.execCommand('copy'); getSelection().empty()",
    "later": "setTimeout(() => navigator.clipboard.writeText('six'), 50)",
}  # fmt: skip


def test_a_copy_is_told_whatever_its_route(web, site):
    buttons = "".join(f'<button id={name} onclick="{script}">Copy</button>' for name, script in ROUTES.items())
    frame = site.page(
        "<button id=inner onclick=\"note.select(); document.execCommand('cut')\">Cut</button><input id=note value=seven>",
        host="localhost",
    )
    web.open(f"<p id=words>five</p>{buttons}<iframe src={frame}></iframe><input id=keys value=eight>")
    assert "text" not in web.clipboard()
    for name, text in zip([*ROUTES, "inner"], ["one", "two", "three", "four", "five", "six", "seven"], strict=True):
        reply = web.click(selector=f"#{name}")
        assert reply["verified"] and reply["copied_chars"] == len(text), (name, reply)
        assert web.clipboard() == {"ok": True, "text": text, "untrusted": True}
    web.press(selector="#keys", key="Mod+A")
    web.press(key="Mod+C")
    web.open("<p>Another page")
    assert web.clipboard()["text"] == "eight"


def test_a_copy_that_fails_is_not_told_and_a_password_is_masked(web):
    web.open("""<input id=pw type=password value=pr3filled><button id=copy onclick="navigator.clipboard.writeText('Use ' + pw.value)">Copy</button>
      <button id=bad onclick="navigator.clipboard.write([new ClipboardItem({'no/such': new Blob(['x'])})]).catch(() => did('refused'))">Copy</button>""")
    assert "copied_chars" not in web.click(selector="#bad") and web.log == ["refused"]
    web.click(selector="#copy")
    assert web.clipboard()["text"] == "Use ••••"


def test_pasted_text_reaches_a_field_an_editor_and_a_handler(web, site):
    site.route("/sent", "Sent")
    web.open("""<form action=/sent><input id=line name=line value="a "><textarea id=area name=area></textarea><button>Go</button></form>
      <div id=rich contenteditable></div>
      <div id=grid tabindex=0 onpaste="event.preventDefault(); textContent = event.clipboardData.getData('text').split('\\t').join('+')">Grid</div>""")
    assert web.clipboard(selector="#rich", text="Hello")["verified"] and web.js("rich.textContent") == "Hello"
    assert "x+y" in web.clipboard(selector="#grid", text="x\ty")["changes"]
    assert web.clipboard(selector="#line", text="b\nc\n")["verified"]
    web.click(selector="#area")
    assert web.clipboard(text="東京\n" * 300)["verified"] and not site.requests("GET", "/sent")
    assert web.js("[line.value, area.value]") == ["a b c", "東京\n" * 300]
    assert "text" not in web.clipboard() and web.clipboard(selector="#line")["code"] == "bad_argument"


def test_a_field_that_refuses_a_paste_says_so(web):
    web.open("""<input onpaste='return false'><input maxlength=3>
      <input onpaste="document.body.append('Pasting is not allowed'); return false">
      <input onpaste="value = 'a link'; return false">""")
    assert [web.clipboard(ref=ref, text="abcdef").get("code") for ref in ("e1", "e2")] == ["value_mismatch"] * 2
    assert [web.clipboard(ref=ref, text="abcdef")["verified"] for ref in ("e3", "e4")] == [False, True]


def test_a_copy_that_is_not_text_does_not_let_a_key_paste_anothers(web, new_driver, runtime):
    page = """<canvas id=c></canvas><input onpaste="did('pasted')">
      <button onclick="navigator.clipboard.write([new ClipboardItem({'image/png': new Promise((go) => c.toBlob(go))})])">Copy</button>"""
    for each in (web, new_driver(web.dispatcher.settings, runtime)):
        each.open(page)
        each.click(name="Copy")
        eventually(lambda: "not text" in each.clipboard()["note"])  # noqa: B023
    assert web.press(selector="input", key="Mod+V").get("code") == "blocked" and web.log == []


def test_a_key_pastes_only_what_the_session_copied(web, new_driver, runtime):
    page = "<input id=source value={}><input id=target onpaste=\"did('pasted')\">"
    other = new_driver(web.dispatcher.settings, runtime)
    other.open(page.format("private"))
    other.press(selector="#source", key="Mod+A")
    other.press(key="Mod+C")
    web.open(page.format("mine"))
    assert "text" not in web.clipboard()
    for key in ("Mod+V", "Shift+Insert", "Mod+Shift+V"):
        assert web.press(selector="#target", key=key)["code"] == "blocked"
    web.click(selector="#target", button="middle")
    assert web.js("[target.value, log]") == ["", []]
    web.press(selector="#source", key="Mod+A")
    web.press(key="Mod+C")
    assert web.press(selector="#target", key="Mod+V")["verified"] and web.js("target.value") == "mine"
