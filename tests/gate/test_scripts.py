"""What `browse_eval` may do unasked."""

from tests.support.human import Queue

PAGE = """<title>Bank</title><h1 id=h>Hello</h1><form id=f><input id=p name=p type=password %s><input id=u value=ann></form>
  <iframe srcdoc="<p>Inner</p>"></iframe><script>document.cookie = "sid=c00kie"; localStorage.token = "st0red";
  sessionStorage.token = "st0red"; window.state = {items: [1, 2]}; let lexical = 5;
  const kept = localStorage, same = async (value) => value</script>"""
READS = {
    "document.title": "Bank",
    "[...document.querySelectorAll('h1')].map((each) => each.textContent)": ["Hello"],
    "u.value + u.getAttribute('value')": "annann",
    "const n = state.items.length; ({n, lexical})": {"n": 2, "lexical": 5},
    "h.getBoundingClientRect().width > 0 && getComputedStyle(h).display": "block",
    "document.getElementById('h')": "h1#h",
    "Object.keys(JSON.parse(JSON.stringify(h.getBoundingClientRect()))).length": 8,
    "undefined": None,
    "u.closest('form').id + u.closest('table') + u.matches('form > input')": "fnulltrue",
    "var n = 0; for (var i = 0; i < 3; i++) { n += i; } n;": 3,
    "var t = h.textContent\nt + '; x'": "Hello; x",
    "function twice(n) { return 2 * n; } twice(lexical)": 10,
    "new URL('/a?q=b+c', location).searchParams.get('q') + new URL(location.href).hostname": "b c127.0.0.1",
    "Object.fromEntries(new URLSearchParams('?a=1&b=%C3%A9'))": {"a": "1", "b": "é"},
    "getComputedStyle(h).getPropertyValue('font-weight')": "700",
    "['a', 'a'].reduce((seen, key) => (seen[key] = (seen[key] || 0) + 1, seen), {})": {"a": 2},
}
REACHES = [
    "document.cookie",
    "document['coo' + 'kie'].length",
    "Object.getOwnPropertyDescriptor(Document.prototype, 'cookie').get.call(document)",
    "frames[0].document.cookie",
    "frames[0].localStorage.token",
    "localStorage.token",
    "kept.token",
    "sessionStorage.getItem('token')",
    "(() => { try { return localStorage.token } catch { return 1 } })()",
    "p.value.split('')",
    "p.value.charCodeAt(0)",
    "frames[0].Object.getOwnPropertyDescriptor(frames[0].HTMLInputElement.prototype, 'value').get.call(p).length",
    "[...new FormData(f)].join().split('')",
    "({get a() { return document.cookie }})",
    "({toJSON: () => localStorage.token})",
]
CHANGES = [
    "did(1)",
    "h.click()",
    "f.submit()",
    "fetch('/sent')",
    "location.href = '/sent'",
    "new Image().src = '/sent'",
    "({get a() { fetch('/sent') }})",
    "(async () => { await 0; fetch('/sent') })(), 1",
    "Promise.resolve().then(() => fetch('/sent')), 1",
    "await fetch('/sent')",
    "import('/sent'), 1",
    "Array.fromAsync([1], () => fetch('/sent')), 1",
    "Promise.resolve({then() { fetch('/sent') }}), 1",
    "(async () => ({then() { fetch('/sent') }}))(), 1",
    "same({then() { fetch('/sent') }}), 1",
    "same({['th' + 'en']: () => fetch('/sent')}), 1",
    "same({'th\\x65n'() { fetch('/sent') }}), 1",
    "same({th\\u0065n() { fetch('/sent') }}), 1",
    "const o = {}; o['th' + 'en'] = () => fetch('/sent'); same(o), 1",
    "same(Object.fromEntries([['th' + 'en', () => fetch('/sent')]])), 1",
    "same(JSON.parse('{\"th' + 'en\": 0}', (key, value) => key ? () => fetch('/sent') : value)), 1",
]
# Whatever the reply, the browser must not run these while it describes the result.
SLY = [
    f"{use} {value}"
    for use in ("", "throw")
    for value in (
        "({toString() { did(1) }, get length() { did(2) }, get splice() { did(3) }, get then() { did(4) }})",
        "new (class extends Error { get message() { did(5) } get name() { did(6) } get stack() { did(7) } })",
        "({__proto__: new Error, get stack() { did(8) }, get message() { did(9) }, get [Symbol.toStringTag]() { did(10) }})",
        "new Error({toString: () => 'a'}, {cause: {get a() { did(11) }}})",
        "new Proxy({}, {get() { did(12) }, getPrototypeOf() { did(13) }, ownKeys() { did(14) }})",
    )
]


def outcomes(web, expressions):
    replies = {each: web.eval(expression=each) for each in expressions}
    return {each: reply.get("code") or reply["result"] for each, reply in replies.items()}


def test_reading_runs_unasked_but_reaches_no_credential(gated, site):
    gated.open(PAGE % "")
    gated.fill(selector="#p", text="correct horse")
    assert outcomes(gated, READS) == READS
    assert outcomes(gated, REACHES + CHANGES) == dict.fromkeys(REACHES + CHANGES, "held")
    for each in SLY:
        gated.eval(expression=each)
    assert gated.log == [] and not site.requests("GET", "/sent")
    assert "[native code]" in gated.js("'' + Object.getOwnPropertyDescriptor(Node.prototype, 'nodeType').get")


def test_a_page_s_reference_to_its_storage_shows_no_value(gated):
    gated.open(PAGE % "")
    reaches = ["JSON.stringify(kept)", "Object.entries(kept)", "Object.getOwnPropertyDescriptor(kept, 'token')"]
    assert "st0red" not in str(outcomes(gated, reaches))
    gated.answering()
    assert gated.js("did(1), ['token' in Storage.prototype, 'then' in {}, kept.token]") == [False, False, "st0red"]


def test_an_address_that_is_split_unasked_is_split_as_the_browser_does(gated, web):
    addresses = [
        "https://a.example", "https://a.example:8443/x/y.html?q=a%20b&r=1+2&q=#top", "http://10.0.0.1/?#", "/a?b=%zz",
        "https://a.example:443/", "HTTP://A.example/a/../b", "http://1.2.3/", "https://u:p@a.example/é", "b?c=d=e&&f",
    ]  # fmt: skip
    read = "[u.href, u.origin, u.host, u.port, u.pathname, u.search, u.hash, [...u.searchParams], `${u}`]"
    scripts = [f"const u = new URL({each!r}, 'https://b.example/p/'); {read}" for each in addresses]
    gated.open("")
    web.open("")
    unasked = {script: result for script, result in outcomes(gated, scripts).items() if result != "held"}
    assert len(unasked) >= 3
    assert unasked == {script: web.js(script.replace("new URL", "new window.URL")) for script in unasked}


def test_a_password_in_the_markup_is_out_of_reach_too(gated):
    gated.open(PAGE % "value=hunter2")
    reaches = [
        "f.innerHTML.split('')",
        "p.attributes.value.value.length",
        "p.getAttribute('value')[0]",
        "p.matches('[value^=h]')",
        "p.matches({toString: () => '[value^=h]'})",
        "document.evaluate('string(//@value)', document).stringValue[0]",
    ]
    assert outcomes(gated, reaches) == dict.fromkeys(reaches, "held")
    assert outcomes(gated, READS) == READS


def test_nothing_runs_unasked_while_a_framework_holds_a_password(gated):
    gated.open(PAGE % 'oninput="this.props = {value: this.value}"')
    gated.fill(selector="#p", text="correct horse")
    assert gated.eval(expression="p.props.value.split('')")["code"] == "held"


def test_an_approved_script_runs_once_and_all_are_audited(gated):
    gated.open(PAGE % "", headers={"Content-Security-Policy": "script-src 'unsafe-inline'"})
    script = {"expression": "did(document.cookie.includes('c00kie'))", "reason": "Check the session"}
    assert gated.eval(**script)["code"] == "held"
    assert Queue(gated).answer().action.sends == {"script": script["expression"]}
    assert gated.eval(**script)["mutating"] and gated.log == [True]
    entries = gated.eval_audit()["entries"]
    assert entries[:2] == [script | {"code": "held"}, script | {"mutating": True}]


def test_cookies_behind_a_consent_manager_are_out_of_reach(gated):
    gated.open("""<p>Hi</p><script>document.cookie = 'sid=c00kie';
      const d = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie');
      Object.defineProperty(document, 'cookie', {configurable: true, get() { return d.get.call(document) },
      set(v) { d.set.call(document, v) }})</script>""")
    reply = gated.eval(expression="document.cookie")
    assert reply.get("code") == "held", reply


def test_a_veil_that_fails_half_way_is_lifted(gated):
    gated.open("""<p id=o>Hi</p><button onclick="o.textContent = 'is ' + /native/.test(document.getElementById)">Show</button>
      <script>Object.defineProperty(Document.prototype, 'cookie', {configurable: false})</script>""")
    reply = gated.eval(expression="document.title")
    assert "is true" in gated.click(selector="button")["changes"], reply
