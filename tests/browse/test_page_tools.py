"""WebMCP: a page's own tools, in a browser that has no flag set for them."""

import pytest

from orvima.tools.render import as_text

SHOP = """<h1>Shop</h1><p id=out></p><script>
const gone = new AbortController();
document.modelContext.registerTool({
  name: 'search', description: 'Find products by name.',
  inputSchema: {type: 'object', properties: {q: {type: 'string'}, limit: {type: 'number'}}, required: ['q']},
  async execute({q}) {
    const found = await (await fetch('/search?q=' + q)).text();
    out.textContent = 'Showing ' + q;
    return {content: [{type: 'text', text: found}]};
  },
});
document.modelContext.registerTool({name: 'once', description: 'Goes away.', execute: () => gone.abort()}, {signal: gone.signal});
document.modelContext.registerTool({name: 'broken', description: 'Fails.', execute() { throw Error('out of stock') }});
</script>"""
BOOKING = """<form toolname=book tooldescription="Look for a table" action=/tables {}>
<label>Guests <input name=guests type=number required></label><input name=day type=date>
<select name=room><option value=1>Hall<option value=2>Garden</select><input type=checkbox name=dog>
<input type=radio name=meal value=lunch><input type=radio name=meal value=dinner><button>Look</button></form>"""
ARGS = {"guests": 2, "day": "2027-03-01", "room": "Garden", "dog": True, "meal": "dinner"}


def test_the_outline_names_a_pages_tools_and_one_is_called(web, site):
    site.route("/search", '{"found": ["anvil"]}')
    line, *rest = web.open(SHOP).splitlines()
    assert line.startswith('tools for browse_page_tool: search(q, limit?) "Find products by name."; once()')
    assert rest == ['heading "Shop"']
    listed = web.page_tool()
    assert listed["count"] == 3 and 'text (untrusted):\n search(q, limit?): Find products by name. {"q":' in as_text(
        listed
    )
    reply = web.page_tool(tool="search", args={"q": "anvil"})
    assert reply["verified"] and reply["result"] == {"found": ["anvil"]} and "Showing anvil" in reply["changes"]
    assert "result (untrusted):" in as_text(reply)
    assert [each[1] for each in site.requests("GET", "/search")] == ["/search?q=anvil"]


def test_a_call_that_cannot_work_says_why(web, site):
    assert "browse_page_tool" not in web.open("<p>Plain") and web.page_tool(tool="search")["code"] == "not_found"
    web.open(SHOP)
    assert "“q”" in web.page_tool(tool="search")["error"] and not site.requests("GET", "/search")
    assert "out of stock" in web.page_tool(tool="broken")["error"]
    assert web.page_tool(tool="once")["verified"]
    withdrawn = web.page_tool(tool="once")
    assert withdrawn["code"] == "not_found" and "search" in withdrawn["tools"]


@pytest.mark.slow
def test_the_earlier_api_frames_and_many_tools(web, site):
    script = """<script>navigator.modelContext?.provideContext({{tools: Array.from({{length: {1}}}, (_, i) =>
      ({{name: '{0}_' + i, description: 'Counts.', execute: (_, agent) => agent.requestUserInteraction(() => i)}}))}})</script>"""
    own, other = site.page(script.format("own", 1)), site.page(script.format("advert", 1), host="localhost")
    page = web.open(f"{script.format('count', 150)}<iframe src={own}></iframe><iframe src={other}></iframe>")
    assert "(150 in all)" in page and "own_0" in page and "advert" not in page and len(page) < 700
    assert web.page_tool(tool="count_149")["result"] == "149" and web.page_tool(tool="own_0")["result"] == "0"
    assert web.page_tool(tool="advert_0")["code"] == "not_found"


def test_a_form_refuses_what_a_person_could_not_enter_or_submit(web):
    web.open("""<form toolname=paint toolautosubmit onsubmit="did('sent'); return false">
      <input name=colour type=color><input name=code maxlength=3><input name=line><button disabled>Go</button></form>""")
    for wrong in ({"colour": "nonsense"}, {"code": "abcd"}, {"line": "a\nb"}):
        assert web.page_tool(tool="paint", args=wrong).get("code") == "bad_argument"
    reply = web.page_tool(tool="paint", args={"colour": "#FF0000", "code": "abc"})
    assert not reply["verified"] and "not submitted" in reply["note"] and web.log == []


def test_a_tool_whose_result_is_not_json_has_not_failed(web):
    tool = "{name: 'save', description: 'Saves.', execute() { const row = {}; return (row.self = row) }}"
    web.open(f"<script>document.modelContext.registerTool({tool})</script>")
    assert web.page_tool(tool="save").get("verified")


def test_a_form_is_a_tool(web, site):
    site.page("<h1>Two tables</h1>", path="/tables")
    assert "book(guests, day?, room?, dog?, meal?)" in web.open(BOOKING.format(""))
    for wrong in ({"room": "Roof"}, {"day": "Monday"}, {"colour": "red"}, {"dog": "yes"}):
        assert web.page_tool(tool="book", args=ARGS | wrong)["code"] == "bad_argument"
    assert web.js("document.forms[0].guests.value") == ""
    assert "not submitted" in web.page_tool(tool="book", args=ARGS)["note"] and not site.requests("GET", "/tables")
    web.open(BOOKING.format("toolautosubmit"))
    assert "Two tables" in web.page_tool(tool="book", args=ARGS)["page"]
    assert site.requests("GET", "/tables")[0][1] == "/tables?guests=2&day=2027-03-01&room=2&dog=on&meal=dinner"
    answers = "event.preventDefault(); event.agentInvoked && event.respondWith(Promise.resolve({free: guests.value}))"
    web.open(BOOKING.format(f'toolautosubmit onsubmit="{answers}"'))
    assert web.page_tool(tool="book", args='{"guests": 4}')["result"] == {"free": "4"}


def test_a_cancel_tells_the_tool_to_stop(web, site):
    web.open("""<script>document.modelContext.registerTool({name: 'slow', description: 'Never ends.',
      execute: (_, {signal}) => new Promise(() => (signal.onabort = () => fetch('/stopped'), fetch('/began')))})</script>""")
    call = web.start("page_tool", tool="slow")
    site.wait_for("GET", "/began")
    web.control(action="cancel")
    assert call.result()["code"] == "cancelled"
    site.wait_for("GET", "/stopped")
