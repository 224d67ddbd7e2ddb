"""One request in full: what the server got and gave, without its credentials."""

import json

import pytest

from orvima.tools.render import as_text

JSON = {"Content-Type": "application/json"}
SESSION, BEARER = "s3ss10n-9f8e7d6c5b4a", "b3ar3r-0a1b2c3d4e5f"


def id_of(web, path):
    return [line.split()[0] for line in web.network(limit=500)["requests"].splitlines() if path in line][-1]


def whole(web, path, **args):
    reply = web.network(id=id_of(web, path), **args)
    assert reply["ok"], reply
    return reply


def after(web, script, **options):
    """Opens a page, and runs a script that ends once it has read its responses."""
    web.open("<p>Orders", **options)
    web.js(f"(async () => {{ {script} }})()")


def test_a_request_is_given_in_full_without_its_credentials(web, site):
    answer = {"orders": [{"id": 7, "note": "Café"}], "refresh_token": "r3fr3sh", "debug": f"seen {SESSION}"}
    site.route("/api", json.dumps(answer, indent=2), headers=JSON | {"Set-Cookie": "next=n3xt; Path=/", "X-Total": "1"})
    sent = json.dumps({"q": "anvil", "password": "hunter2", "card": {"number": "4242424242424242", "cvc": 737}})
    options = {"method": "POST", "headers": {"Authorization": f"Bearer {BEARER}"}, "body": sent}
    after(
        web,
        f"await (await fetch('/api?page=2&_csrf=f0rg3ry', {json.dumps(options)})).text()",
        headers={"Set-Cookie": f"sid={SESSION}; HttpOnly"},
    )
    [(_, _, body, headers)] = site.requests("POST", "/api")
    assert body.decode() == sent and SESSION in headers["Cookie"]
    reply = whole(web, "/api")
    assert reply["request"].endswith("/api?page=2&_csrf=•••• 200")
    assert "sid=••••" in reply["request_headers"] and "authorization: Bearer ••••" in reply["request_headers"]
    assert reply["request_body"] == '{"q":"anvil","password":"••••","card":{"number":"••••","cvc":"••••"}}'
    assert {"x-total: 1", "set-cookie: next=••••; Path=/"} <= {*reply["response_headers"].splitlines()}
    assert reply["response_body"] == '{"orders":[{"id":7,"note":"Café"}],"refresh_token":"••••","debug":"seen ••••"}'
    assert "response_body (untrusted):\n {" in as_text(reply) and "f0rg3ry" not in web.network()["requests"]


def test_a_credential_with_no_telling_name_is_known_by_how_it_is_used(web, site):
    given, stored, cookie, bearer = "g1v3n-77", "st0r3d-88", "c00k1e-99", "plainletters"
    site.route("/in", json.dumps({"v": given, "user": "u-1234567"}), headers=JSON)
    site.route("/echo", json.dumps([given, stored, cookie, bearer, "u-1234567", "trace-123456"]), headers=JSON)
    sent = {"X-Ctx": given, "X-Dev": stored, "X-Trace": "trace-123456", "Authorization": f"Bearer {bearer}"}
    after(
        web,
        f"""localStorage.a = JSON.stringify({{b: '{stored}'}});
        await (await fetch('/in', {{method: 'POST', body: 'password=x'}})).text();
        await (await fetch('/echo?v={given}', {{headers: {json.dumps(sent)}}})).text(); document.cookie = 'c={cookie}'""",
    )
    echo = whole(web, "/echo")
    assert json.loads(echo["response_body"]) == ["••••"] * 4 + ["u-1234567", "trace-123456"]
    assert whole(web, "/in")["response_body"] == '{"v":"••••","user":"u-1234567"}'
    assert given not in json.dumps([echo, web.network()])


def test_a_form_and_its_redirect_are_read_after_the_page_has_gone(web, site):
    site.route("/login", status=303, headers={"Location": "/home", "Set-Cookie": "first=1"})
    site.page("<h1>Home</h1><input type=hidden name=authenticity_token value=f0rg3ry>", path="/home")
    web.open("""<form method=post action=/login><input name=user value='ada l'>
      <input type=password name=x><button>Go</button></form>""")
    web.fill(selector="[name=x]", text="tr0ub4dor&3")
    web.click(selector="button")
    login, home = whole(web, "/login"), whole(web, "/home")
    assert login["request_body"] == "user=ada l\nx=••••" and login["request"].endswith(" 303")
    assert "set-cookie: first=••••" in login["response_headers"] and "first" not in home["response_headers"]
    assert "first=••••" in home["request_headers"] and "first" not in login["request_headers"]
    assert "<h1>Home</h1>" in home["response_body"] and "f0rg3ry" not in home["response_body"]


def test_a_response_outlasts_its_page(web, site):
    site.route("/api", '{"total": 3}', headers=JSON)
    after(web, "await (await fetch('/api')).text()")
    web.open("<p>Another", host="localhost")
    assert whole(web, "/api").get("response_body") == '{"total":3}'


def test_a_response_that_the_page_never_reads(web, site):
    site.route("/api", '{"total": 3}', headers=JSON)
    web.open("<button onclick=\"fetch('/api', {method: 'POST'}).then(() => (this.textContent = 'Done'))\">Go</button>")
    web.click(selector="button", expect_text="Done")
    assert whole(web, "/api").get("response_body") == '{"total":3}'


def test_pages_join_up_and_cut_no_secret_in_two(web, site):
    rows = [{"n": number, "echo": "tr0ub4dor&3"} for number in range(40)]
    site.route("/rows", json.dumps(rows), headers=JSON)
    web.open("<input type=password>")
    web.fill(selector="input", text="tr0ub4dor&3")
    web.js("fetch('/rows').then((response) => response.text())")
    pages = [whole(web, "/rows", max_chars=97)]
    while "cursor" in pages[-1]:
        pages.append(whole(web, "/rows", max_chars=97, cursor=pages[-1]["cursor"]))
    joined = "".join(each.get("response_body", "") for each in pages)
    assert len(pages) > 10 and json.loads(joined) == [each | {"echo": "••••"} for each in rows]


@pytest.mark.slow
def test_uploads_frames_and_workers(web, site):
    for name in ("upload", "framed", "worked", "long"):
        site.route(f"/{name}", json.dumps({"from": name}), headers=JSON)
    site.route("/w.js", "fetch('/worked').then((r) => r.text()).then(postMessage)")
    frame = site.page("Inner<script>fetch('/framed').then((r) => r.text())</script>", host="localhost", path="/inner")
    web.open(f"<iframe src={frame}></iframe>")
    web.js("""(async () => { const body = new FormData();
      body.set('title', 'March'); body.set('api_key', 'k3y'); body.set('file', new File(['inside'], 'a.txt'));
      await (await fetch('/upload', {method: 'POST', body})).text();
      await (await fetch('/long', {method: 'POST', body: 'word '.repeat(30000)})).text();
      await new Promise((done) => (new Worker('/w.js').onmessage = done)) })()""")
    assert whole(web, "/upload")["request_body"] == "title=March\napi_key=••••\nfile=(the file a.txt)"
    assert whole(web, "/long", max_chars=200_000)["request_body"] == "word " * 30000
    assert "Inner" in whole(web, "/inner")["response_body"]
    for name in ("framed", "worked"):
        assert json.loads(whole(web, f"/{name}")["response_body"]) == {"from": name}


@pytest.mark.slow
def test_what_is_not_held_says_why(web, site):
    site.route("/huge", "x" * 5_100_000)
    site.route("/picture", b"\x89PNG\0\xff", headers={"Content-Type": "image/png"})
    site.route("/small", "1")
    site.route("/old", "café".encode("latin-1"), headers={"Content-Type": "text/plain; charset=iso-8859-1"})
    after(web, "for (const path of ['/huge', '/picture', '/old']) await (await fetch(path)).blob()")
    assert whole(web, "/old")["response_body"] == "café"
    assert "over 5 MB" in whole(web, "/huge")["note"]
    assert "6 bytes that are not text" in whole(web, "/picture")["note"]
    assert web.network(id="r999")["code"] == "not_found"
    assert web.network(id="12")["code"] == web.network(cursor="5")["code"] == "bad_argument"
    first = id_of(web, "/picture")
    web.js(
        "(async () => { for (let i = 0; i < 70; i++) await fetch('/small', {method: 'POST', body: 'x'.repeat(6e4)}) })()"
    )
    assert "no longer held" in web.network(id=first)["error"]
