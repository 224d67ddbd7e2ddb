"""What `browse_eval` may do unasked."""

from tests.support.human import Queue

PAGE = """<title>Bank</title><h1 id=h>Hello</h1><form id=f><input id=p name=p type=password %s><input id=u value=ann></form>
  <iframe srcdoc="<p>Inner</p>"></iframe><script>document.cookie = "sid=c00kie"; localStorage.token = "st0red";
  sessionStorage.token = "st0red"; window.state = {items: [1, 2]}; let lexical = 5</script>"""
READS = {
    "document.title": "Bank",
    "[...document.querySelectorAll('h1')].map((each) => each.textContent)": ["Hello"],
    "u.value + u.getAttribute('value')": "annann",
    "const n = state.items.length; ({n, lexical})": {"n": 2, "lexical": 5},
    "h.getBoundingClientRect().width > 0 && getComputedStyle(h).display": "block",
    "document.getElementById('h')": "h1#h",
    "Object.keys(JSON.parse(JSON.stringify(h.getBoundingClientRect()))).length": 8,
    "undefined": None,
}
REACHES = [
    "document.cookie",
    "document['coo' + 'kie'].length",
    "Object.getOwnPropertyDescriptor(Document.prototype, 'cookie').get.call(document)",
    "frames[0].document.cookie",
    "frames[0].localStorage.token",
    "localStorage.token",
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
    assert Queue(gated).answer().deed.sends == {"script": script["expression"]}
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
