"""`browse_extract` gives tables and lists as data, over as many pages as they have."""

import csv
import io
import json
from pathlib import Path

import pytest

from orvima.mcp.listing import listed
from orvima.tools.catalog import tools_of
from orvima.tools.render import as_text
from tests.support.human import Queue

HEADER = ["Order", "Customer", "Total"]
ORDERS = [[f"A-{1000 + i}", f"Customer number {i % 17} of Springfield", f"-{i}.50"] for i in range(200)]
# Alike within a page, and across the end of one.
ORDERS[11] = ORDERS[10]
ORDERS[50] = ORDERS[49]
DRAW = f"""<script>const orders = {json.dumps(ORDERS)};
    const tr = (row) => `<tr>${{row.map((cell) => `<td>${{cell}}`).join('')}}`;</script>"""
EMPTY_TABLE = "<table><thead><tr><th>Order<th>Customer<th>Total<tbody id=rows></tbody></table>"


def table(rows, header=HEADER):
    head = f"<tr>{''.join(f'<th>{name}' for name in header)}" if header else ""
    return f"<table>{head}{''.join('<tr>' + ''.join(f'<td>{cell}' for cell in row) for row in rows)}</table>"


def rows_of(reply):
    assert "csv" in reply, as_text(reply)
    return list(csv.reader(io.StringIO(reply["csv"])))


def paged(web, pages, last="", link="Next »"):
    """Serves each page with a link to the next, and opens the first."""
    for number, html in enumerate(pages):
        turn = f"<a href=/list{number + 1}>{link}</a>" if number + 1 < len(pages) else last
        web.site.page(f"<nav><a href=/>Home</a></nav><main><h1>List</h1>{html}<p>{turn}</main>", path=f"/list{number}")
    assert web.navigate(url=f"http://127.0.0.1:{web.site.port}/list0")["ok"]


def order_pages():
    return [table(ORDERS[at : at + 50]) for at in range(0, 200, 50)]


def test_four_pages_come_in_one_call_at_little_over_the_size_of_the_data(web):
    paged(web, order_pages())
    reply = web.extract(format="csv", next="Next", pages=4)
    assert rows_of(reply) == [HEADER, *ORDERS]
    assert (reply["rows"], reply["pages_read"]) == (200, 4) and "last page" in reply["note"] and "cursor" not in reply
    assert len(as_text(reply)) <= 1.2 * len("\n".join(map(",".join, ORDERS)))
    steps = web.portal.call(web.dispatcher.history, "browse_click")
    assert len(steps) == 3


@pytest.mark.parametrize("limit", [{"pages": 1}, {"max_chars": 1500}])
def test_a_cursor_goes_on_with_no_row_lost_or_repeated(web, limit):
    paged(web, order_pages())
    rows, cursor = [], None
    while True:
        reply = web.extract(format="json", next="next", cursor=cursor, selector="table", **limit)
        assert len(reply["json"]) <= limit.get("max_chars", 8000)
        rows += json.loads(reply["json"])
        if not (cursor := reply.get("cursor")):
            break
    assert rows == [dict(zip(HEADER, row, strict=True)) for row in ORDERS]


@pytest.mark.parametrize(
    ("last", "why"),
    [
        ("<span class='item disabled'><a href=/gone>Next</a></span>", "disabled"),
        ("<button disabled>Next</button>", "disabled"),
        ("Next <a href=/gone>Next steps</a>", "no control"),
        pytest.param("<a href=/list1?again>Next</a>", "no new rows", marks=pytest.mark.slow),
        pytest.param("<a href=/list0>Next</a>", "no new rows", marks=pytest.mark.slow),
    ],
)
def test_it_stops_at_the_last_page_and_says_why(web, site, last, why):
    paged(web, [table(ORDERS[:3]), table([*ORDERS[3:5], ["<a href=/gone>Next</a>", "b", "c"]])], last)
    reply = web.extract(format="csv", next="Next")
    assert rows_of(reply) == [HEADER, *ORDERS[:5], ["Next", "b", "c"]]
    assert why in reply["note"] and "cursor" not in reply and not site.requests("GET", "/gone")


def test_a_sort_arrow_is_no_part_of_a_name(web):
    web.open("""<table id=a><tr><th>Name ▲<th><button>Qty ⇅</button><tr><td>Ann<td>3</table>
      <table id=b><tr><th>Votes ↑<th>Votes ↓<tr><td>5<td>2</table>""")
    headers = [rows_of(web.extract(format="csv", selector=each))[0] for each in ("#a", "#b")]
    assert headers == [["Name", "Qty"], ["Votes ↑", "Votes ↓"]]


def test_a_wrong_name_is_not_taken_for_the_last_page(web):
    paged(web, order_pages(), link="Older")
    assert "another name" in web.extract(format="csv", next="Next")["note"]


def test_a_page_that_redraws_in_place_keeps_a_row_that_reads_as_before(web):
    web.open(f"""{table([["", "", ""]] * 2)}<span id=turn style=cursor:pointer onclick=draw()>Next</span>{DRAW}<script>
        const pages = [[0, 1], [2, 1], [1, 3]];
        function draw() {{
          const cells = pages.shift().flatMap((at) => orders[at]);
          setTimeout(() => document.querySelectorAll('td').forEach((cell, i) => cell.textContent = cells[i]), 50);
          if (!pages.length) turn.ariaDisabled = true;
        }}
        draw()</script>""")
    web.wait_for(text="A-1001")
    assert rows_of(web.extract(format="csv", next="Next"))[1:] == [ORDERS[at] for at in (0, 1, 2, 1, 1, 3)]


@pytest.mark.parametrize("keeps", ["all", "redrawn", "the latest"])
def test_a_button_that_loads_more(web, keeps):
    web.open(f"""{EMPTY_TABLE}<button id=more onclick=load()></button>{DRAW}<script>let shown = 0;
        function load() {{
          if ('{keeps}' == 'redrawn') rows.innerHTML = orders.slice(0, shown).map(tr).join('');
          rows.insertAdjacentHTML('beforeend', orders.slice(shown, shown += 50).map(tr).join(''));
          while ('{keeps}' == 'the latest' && rows.rows.length > 70) rows.rows[0].remove();
          more.textContent = `Load more (${{200 - shown}} left)`;
          more.hidden = shown == 200;
        }}
        load()</script>""")
    assert rows_of(web.extract(format="csv", next="Load more")) == [HEADER, *ORDERS]


def test_a_list_that_grows_as_it_is_scrolled(web, site):
    site.route("/more", "{}", delay=0.1)
    web.open(f"""{EMPTY_TABLE}<p id=end>Loading</p><footer style=height:2000px>About us</footer>{DRAW}<script>let shown = 0;
        const load = () => rows.insertAdjacentHTML('beforeend', orders.slice(shown, shown += 50).map(tr).join(''));
        new IntersectionObserver(([seen]) => seen.isIntersecting && fetch('/more').then(load)).observe(end);
        load()</script>""")
    reply = web.extract(format="csv", pages=3)
    assert rows_of(reply) == [HEADER, *ORDERS[:150]]
    del site.routes["/more"]
    assert (reply := web.extract(format="csv", pages=3, cursor=reply["cursor"]))["code"] == "navigation_failed"


def virtual_list(role, extra=""):
    """Draws only the rows in view, in elements that it uses again and so in no order. Thirty rows are alike."""
    rows = [*ORDERS[:20], *[ORDERS[20]] * 30, *ORDERS[60:90]]
    grid, row, cell = (f"role={each}" if role else "" for each in ("grid", "row", "gridcell"))
    return rows, f"""<div {grid} id=pane style="height:300px;overflow:auto" onscroll=draw()>
        <div id=inner style="height:{len(rows) * 30}px;position:relative"></div></div>{extra}<script>
        let data = {json.dumps(rows)};
        inner.innerHTML = '<div {row} style="position:absolute;height:30px"></div>'.repeat(12);
        function draw() {{
          const first = Math.min(Math.floor(pane.scrollTop / 30), data.length - 12);
          for (let i = first; i < first + 12; i++) {{
            inner.children[i % 12].style.top = `${{i * 30}}px`;
            inner.children[i % 12].innerHTML = data[i].map((text) => `<span {cell}>${{text}}</span> `).join('');
          }}
        }}
        pane.scrollTop = 900; draw()</script>"""  # fmt: skip


def test_a_virtual_list_is_read_from_its_top_to_its_end(web):
    rows, html = virtual_list(role=False)
    web.open(html)
    assert "only the rows in view" in web.extract(format="csv")["note"]
    reply = web.extract(format="csv", pages=50)
    assert rows_of(reply)[1:] == rows and "at the end" in reply["note"]


def test_each_page_of_a_virtual_grid_is_scrolled_through(web):
    turn = (
        "<button onclick='data = data.map(([a, ...rest]) => [a + 2, ...rest]); draw(); disabled = true'>Next</button>"
    )
    rows, html = virtual_list(role=True, extra=turn)
    web.open(html)
    reply = web.extract(format="csv", next="Next")
    assert rows_of(reply) == [*rows, *([f"{a}2", *rest] for a, *rest in rows)] and reply["pages_read"] == 2


def test_cells_read_as_they_are_shown(web):
    long = "word " * 300
    web.open(f"""<ul>{"<li><a href=/>A link in a long menu</a>" * 9}</ul><table><thead>
        <tr><th colspan=4>Stock<tr><th rowspan=2><input type=checkbox aria-label="All"><th rowspan=2 aria-sort=ascending>Item
        <th colspan=2>Price<tr><th>Old<th>New<tbody>
        <tr class=selected><td><input type=checkbox aria-label=Pick><td rowspan=2><a href=/a aria-label="Open it">Anvil, "big"</a>
        <td><s>$50</s><td>$19<sup>99</sup>
        <tr><td><td hidden>Secret<td><td><input value=7 aria-label=Price><input type=password value=hunter22>
        <tr><th><th>Item<th>Price Old<th>Price New
        <tr><td><td><p>{long}<p>end<td colspan=2>Ask
        <tfoot><tr><td><td>Total<td><td>27</table>""")
    assert rows_of(web.extract(format="csv")) == [
        ["Item", "Price Old", "Price New"],
        ['Anvil, "big"', "~~$50~~", "$19.99"],
        ['Anvil, "big"', "", "7"],
        [f"{long}end", "Ask", ""],
        ["Total", "", "27"],
    ]


def test_a_grid_in_pieces(web):
    def row(index, *cells, role="gridcell"):
        return (
            f"<div role=row aria-rowindex={index}>{''.join(f'<div role={role}>{cell}</div>' for cell in cells)}</div>"
        )

    web.open(f"""<div role=grid><div>{row(1, "Id", role="columnheader")}{row(3, "2")}{row(2, "1")}</div>
        <div>{row(1, "A", "B", role="columnheader")}{row(2, "a", "b")}{row(3, "c", "d")}</div></div>""")
    assert rows_of(web.extract(format="csv")) == [["Id", "A", "B"], ["1", "a", "b"], ["2", "c", "d"]]
    frame = web.site.page(f"<div>{table([])}</div><div>{table(ORDERS[:2], header=None)}</div>")
    web.open(f"<iframe src={frame}></iframe>")
    assert rows_of(web.extract(format="csv")) == [HEADER, *ORDERS[:2]]


def test_a_header_of_plain_cells_is_known_by_its_repeating(web):
    paged(web, [table([HEADER, *ORDERS[at : at + 2]], header=None) for at in (0, 2)])
    assert rows_of(web.extract(format="csv", next="Next")) == [HEADER, *ORDERS[:4]]


def test_the_named_table_is_followed_with_its_own_control(web, site):
    other = f"<section>{table(ORDERS[:20])}<a href=/gone>Next</a></section>"
    for number, turn in enumerate(["<a href=/list1>Next</a>", ""]):
        mine = f"<section id=mine>{table(ORDERS[100 + number : 101 + number])}{turn}</section>"
        url = site.page(other + mine, path=f"/list{number}")
    web.navigate(url=url.replace("list1", "list0"))
    assert "other tables" in web.extract(format="csv")["note"]
    assert rows_of(web.extract(format="csv", selector="#mine", next="Next")) == [HEADER, *ORDERS[100:102]]
    assert not site.requests("GET", "/gone")


def test_cards_keep_their_fields_in_columns(web):
    def card(name, price, badge="", kind="card", price_class="price"):
        badge = badge and f"<span class=badge>{badge}</span>"
        return f"""<div class="{kind}"><a href=/{name}><h3>{name}</h3>{badge}
            <div class="{price_class}"><span>$</span><span>{price}</span></div></a><p class=stock>Only <b>2</b> left</div>"""

    first = card("Anvil", 5, kind="featured card") + card("Rope", 6, "New") + card("Glue", 7, price_class="price sale")
    paged(
        web,
        [
            f"<div class=row>{first}</div><div class=row>{card('Fan', 8) * 2}</div>",
            f"<div class=row>{card('Saw', 9)}</div>",
        ],
    )
    assert json.loads(web.extract(format="json", next="Next")["json"]) == [
        {"title": name, "badge": "New" if name == "Rope" else "", "price": f"${price}", "stock": "Only 2 left"}
        for name, price in [("Anvil", 5), ("Rope", 6), ("Glue", 7), ("Fan", 8), ("Fan", 8), ("Saw", 9)]
    ]


@pytest.mark.parametrize("row", ["<div class=row style=display:flex>{}</div>", "{}"], ids=["rows", "a grid of cells"])
def test_a_table_made_of_boxes_keeps_an_empty_cell(web, row):
    rows = [HEADER, ORDERS[0], ["A-2", "", "7"], ORDERS[1]]
    boxes = [row.format("".join(f"<div class=cell>{cell}</div>" for cell in cells)) for cells in rows]
    grid = "display:grid;grid-template-columns:1fr 1fr 1fr" * (row == "{}")
    web.open(f'<div style="{grid}">{boxes[0].replace("cell", "cell style=font-weight:bold")}{"".join(boxes[1:])}</div>')
    assert rows_of(web.extract(format="csv")) == rows


def test_a_button_at_the_end_of_a_list_is_no_item(web):
    web.open("""<ul><li id=end><button onclick=load()>Show more</button></ul><script>let n = 0;
        function load() { end.insertAdjacentHTML('beforebegin', `<li>Item ${n++}<li>Item ${n++}`); end.hidden = n == 4 }
        load()</script>""")
    assert rows_of(web.extract(format="csv", next="Show more"))[1:] == [[f"Item {n}"] for n in range(4)]


@pytest.mark.parametrize("mend", ["reload", "go_back"])
def test_pages_with_only_numbers_and_one_that_fails_at_first(web, site, mend):
    pager = "".join(f"<a href=/list{n}>{n + 1}</a> " for n in range(3))
    paged(web, [table(ORDERS[n : n + 1]) + pager for n in range(3)], link="")
    second = site.routes["/list1"]
    site.route("/list1", "Try later", status=503)
    reply = web.extract(format="csv", next="2")
    assert reply["code"] == "navigation_failed" and "503" in reply["error"] and rows_of(reply)[1:] == ORDERS[:1]
    site.routes["/list1"] = second
    getattr(web, mend)()
    assert rows_of(web.extract(format="csv", next="2", cursor=reply["cursor"]))[1:] == ORDERS[1:3]


def test_pages_are_turned_in_markdown_too(web, site):
    paged(web, [table([[f"<a href=/{n}>Part {n}</a>", "a|b", "A description of this part"]]) for n in (1, 2)])
    assert web.extract(next="Next")["markdown"].splitlines() == [
        "| Order | Customer | Total |",
        "| --- | --- | --- |",
        *(f"| [Part {n}](http://127.0.0.1:{site.port}/{n}) | a\\|b | A description of this part |" for n in (1, 2)),
    ]
    paged(web, ["<p>Once upon a time.<p>A fox came.", "<p>It left.<p>The end."])
    text = web.extract(format="text", next="Next")["text"]
    assert text == "List\n\nOnce upon a time.\n\nA fox came.\n\nNext »\n\nIt left.\n\nThe end."


@pytest.mark.parametrize("control", ["Delete and continue", "Next"])
def test_a_held_turn_keeps_the_rows_and_goes_on_once_approved(gated, site, control):
    site.route("/orders/delete", "{}")
    gated.open(f"""{EMPTY_TABLE}<button id=turn onclick="fetch('/orders/delete', {{method: 'DELETE'}}).then(draw)">{control}</button>
        {DRAW}<script>let at = 0;
        function draw() {{ rows.innerHTML = orders.slice(at, at += 2).map(tr).join(''); turn.disabled = at == 4 }}
        draw()</script>""")
    reply = gated.extract(format="csv", next=control)
    assert reply["code"] == "held" and rows_of(reply) == [HEADER, *ORDERS[:2]] and reply["cursor"] in reply["more"]
    assert not site.requests("DELETE", "/orders/delete")
    gated.answering(approve=True)
    assert rows_of(gated.extract(format="csv", next=control, cursor=reply["cursor"])) == [HEADER, *ORDERS[2:4]]
    assert len(site.requests("DELETE", "/orders/delete")) == 1


@pytest.mark.slow
def test_a_page_that_turned_on_an_approval_between_two_calls_is_read(gated, site):
    site.route("/orders/delete", "{}")
    gated.open(f"""{EMPTY_TABLE}<button id=turn>Next</button>{DRAW}<script>let at = 0;
        turn.onclick = () => at == 2 ? fetch('/orders/delete', {{method: 'DELETE'}}).then(draw) : draw();
        function draw() {{ rows.innerHTML = orders.slice(at, at += 2).map(tr).join(''); turn.disabled = at == 8 }}
        draw()</script>""")
    cursor = gated.extract(format="csv", next="Next")["cursor"]
    Queue(gated).answer()
    gated.wait_for(text=ORDERS[2][0])
    assert rows_of(gated.extract(format="csv", next="Next", cursor=cursor))[1:] == ORDERS[2:8]


def test_a_cancelled_call_can_be_gone_on_with(web):
    paged(web, [table(ORDERS[n : n + 1]) for n in range(3)])

    async def cancel_on_second_page(message):
        if "2" in message:
            web.dispatcher.steer("cancel")

    args = {"format": "csv", "next": "Next"}
    reply = web.portal.call(web.dispatcher.call, "browse_extract", args, cancel_on_second_page)
    assert reply["code"] == "cancelled"
    assert rows_of(web.extract(**args, cursor=reply["cursor"]))[1:] == ORDERS[:3]


def test_a_typed_password_is_in_no_saved_file(web):
    web.open(f"<input type=password oninput=\"document.querySelector('td').textContent = value\">{table(ORDERS[:2])}")
    web.fill(selector="input", text="Wombat-7-tango")
    for name in ("rows.csv", "page.md"):
        saved = Path(web.extract(save_as=name)["path"]).read_text("utf-8")
        assert ORDERS[1][0] in saved and "Wombat" not in saved


def test_a_pause_stops_the_turning_and_not_a_plain_read(web, monkeypatch):
    monkeypatch.setattr("orvima.session.control.PAUSE_WAIT_SECONDS", 0.05)
    paged(web, order_pages())

    async def pause_on_second_page(message):
        if "100" in message:
            web.dispatcher.steer("pause")

    args = {"format": "csv", "next": "Next"}
    reply = web.portal.call(web.dispatcher.call, "browse_extract", args, pause_on_second_page)
    assert reply["code"] == "paused" and rows_of(reply)[1:] == ORDERS[:100]
    assert rows_of(web.extract(format="csv"))[1:] == ORDERS[50:100]
    web.control(action="resume")
    assert rows_of(web.extract(**args, cursor=reply["cursor"]))[1:] == ORDERS[100:]


def test_a_saved_file_is_new_whole_and_safe_in_a_spreadsheet(web, tmp_path):
    paged(web, [table([["=1+1", "@cmd", "-5.25"]]), table(ORDERS)])
    first = web.extract(next="Next", pages=1, save_as="orders.csv")
    second = web.extract(next="Next", save_as="orders.csv", cursor=first["cursor"], max_chars=100)
    assert [first["path"], second["path"]] == [
        str(tmp_path / "downloads" / n) for n in ("orders.csv", "orders (1).csv")
    ]
    start = "Order,Customer,Total\n'=1+1,'@cmd,-5.25\n"
    assert Path(first["path"]).read_text() == start and "csv" not in second
    assert Path(second["path"]).read_text() == start + "".join(f"{','.join(row)}\n" for row in ORDERS)
    page = Path(web.extract(save_as="run.bat", max_chars=100)["path"])
    assert page.name == "run.bat.md" and "| A-1199 |" in page.read_text()


def test_bad_requests_say_what_is_wrong(web, tmp_path):
    web.open("<p>No rows here")
    assert web.extract(format="csv", save_as="a.csv")["code"] == "not_found"
    for args in (
        *({"save_as": name} for name in ("../a.csv", str(tmp_path / "a.csv"), "a\\b.csv", "..")),
        {"format": "csv", "cursor": "3"},
        {"format": "csv", "cursor": "r99.0"},
        {"pages": 0},
        {"next": " "},
        {"path": "a.csv", "next": "Next"},
    ):
        assert web.extract(**args)["code"] == "bad_argument", args
    assert not list(tmp_path.rglob("*.csv"))


def test_clients_are_told_that_it_can_click_and_write():
    [listing] = listed([tools_of(["browse"])["browse_extract"]])
    assert not listing["annotations"]["readOnlyHint"] and listing["annotations"]["destructiveHint"]


def test_one_page_of_rows_says_that_there_may_be_more(web):
    web.open(
        "<table><tr><th>Post<th>Replies<tr><td>Walk<td><a href=/a>1 new</a><a href=/b>2 old</a></table><a href=/2>Next page</a>"
    )
    reply = web.extract(format="csv")
    assert "Walk,1 new 2 old" in reply["csv"]
    assert "give “Next page” as next" in reply["note"]
