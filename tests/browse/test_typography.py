"""Text means what it shows, in the outline, the Markdown, the names of controls and `browse_find` alike."""

import re

import pytest

STYLE = """<style>body{font:16px Liberation Sans} .sr{position:absolute;clip:rect(0,0,0,0)} .big{font-size:28px}
.up{font-size:13px;position:relative;top:-.75em} .top{font-size:12px;vertical-align:top} .gap{margin-left:12px}
.old{text-decoration:line-through} .minus::before{content:'\\2212'} .unit::after{content:attr(data-unit);margin-left:4px}
.fix::after{content:'.';display:block;height:0;visibility:hidden} .tip::after{content:'Tip';opacity:0}
.digit{display:inline-block} .page{display:inline-block;padding:0 6px} .icon::before{content:'\\f00c'}
.slash,.under{position:relative} .slash::after,.under::after{content:'';position:absolute;left:0;right:0;border-top:1px solid}
.slash::after{top:50%;rotate:-8deg} .under::after{bottom:0} .leader::after{content:'. . . . . . . . . .'}
.ruled{background:linear-gradient(transparent 47%,#000 47%,#000 53%,transparent 53%)}
[data-cents]::after{content:attr(data-cents);font-size:60%;vertical-align:top}
[data-was]::before{content:attr(data-was);text-decoration:line-through}
.marked{background:linear-gradient(transparent 50%,gold 50%)} code,kbd{padding:0 4px} .gold{color:orange} .grey{color:#ccc}</style>"""
TEXTS = {
    "$19<sup>99</sup>": "$19.99",
    "$1,299.<sup>00</sup>": "$1,299.00",
    "1.299<sup>95</sup> €": "1.299,95 €",
    "<sup>$</sup>5<small>49</small>": "$5.49",
    "USD 7 <sup>50</sup>": "USD 7.50",
    "<span class=big>$24<span class=up>97</span></span>": "$24.97",
    "<span class=big><span class=top>£</span>8<span class=top>05</span></span>": "£8.05",
    "<span style='display:inline-flex;align-items:start'><span>$</span><span class=big>31</span><span>25</span></span>": "$31.25",
    "$19.99<sup>12</sup>": "$19.99¹²",
    "2 × 10<sup>3</sup> mg": "2 × 10³ mg",
    "4 × 10<sup>−12</sup> m<span style='vertical-align:super;font-size:70%'>2</span>": "4 × 10⁻¹² m²",
    "1<sup>1</sup>/<sub>2</sub> cups": "1 1/2 cups",
    "H<sub>2</sub>O and x<sub>max</sub> and e<sup>i + x</sup>": "H₂O and x_max and e^(i + x)",
    "the 21<sup>st</sup> Acme<sup>®</sup> fair": "the 21st Acme® fair",
    "<del>$50</del>$30": "~~$50~~ $30",
    "<s>Tuesday</s> Wednesday": "~~Tuesday~~ Wednesday",
    "was <span class=old>$60<sup>10</sup> <b>each</b></span>": "was ~~$60.10 each~~",
    "pay in <del>30</del><ins>60</ins> days": "pay in ~~30~~ ++60++ days",
    "<span>2</span><span class=gap>15.00</span>": "2 15.00",
    "<b>Qty</b><span class=gap>4</span>": "Qty 4",
    "in<mark style='padding:2px'>voi</mark>ce 1<b>7</b>3": "invoice 173",
    "<span class=digit>4</span><span class=digit>0</span><span class=digit>6</span> visits": "406 visits",
    "pages <span class=page>6</span><span class=page>7</span>": "pages 6 7",
    "<span class=minus>$12.00</span>": "−$12.00",
    "<span class=unit data-unit=kg>75</span>": "75 kg",
    "<span class=fix>clear</span> <span class=tip>of</span> <span class=icon>noise</span>": "clear of noise",
    "<q>so</q>": '"so"',
    "<span style=display:inline-flex><span>R$</span><span class=big>1.899</span><span>90</span></span>": "R$1.899,90",
    "89<sup>99</sup> Lei or 129<sup>-</sup>": "89.99 Lei or 129-",
    "<span class=slash>$80</span> <span class=under>$61</span>": "~~$80~~ $61",
    "<span style='background:linear-gradient(transparent 46%,red 48%,red 52%,transparent 54%)'>£9</span> £7": "~~£9~~ £7",
    "<span class=ruled>£45</span> <span class=marked>£30</span>": "~~£45~~ £30",
    "2<span>3/4</span> tsp": "2 3/4 tsp",
    "Na<sup>+</sup> by M<sup>me</sup> Roy, n<sup>o</sup> 5, Acme<sup>TM</sup>": "Na⁺ by Mme Roy, nº 5, Acme™",
    "two <code>list</code>s and <kbd>Ctrl</kbd>+<kbd>C</kbd>": "two lists and Ctrl+C",
    "<span class=digit>H</span><span class=digit>i</span> there": "Hi there",
    "<span data-was=€20 data-cents=95>€14</span>": "~~€20~~ €14.95",
    "<span style=background:pink>30</span><span style=background:lime>60</span> or 1<mark>8</mark>0": "30 60 or 180",
    "<span class=leader>Soup</span>4.50": "Soup 4.50",
}


@pytest.mark.parametrize("wrapper", ["<p>{}</p>", "<p><a href=#>{}</a></p>"])
def test_each_reading_agrees_with_what_is_drawn(web, wrapper):
    page = web.open(STYLE + "".join(map(wrapper.format, TEXTS)))
    as_name = "href" in wrapper
    outlined = [re.sub(r'^link "(.*)" \[e\d+\]$', r"\1", line).replace('\\"', '"') for line in page.splitlines()]
    assert outlined == list(TEXTS.values())
    markdown = [re.sub(r"^\[(.*)\]\(.*\)$", r"\1", line) for line in web.extract()["markdown"].split("\n\n")]
    assert markdown == list(TEXTS.values())
    for text in TEXTS.values():
        assert text.replace('"', '\\"' if as_name else '"') in web.find(text=text).get("matches", ""), text
    assert web.find(text="$1999")["count"] == web.find(text="215.00")["count"] == 0
    assert web.find(text="Tuesday Wednesday")["count"] == 1


def test_raised_cents_read_once_beside_a_copy_for_screen_readers(web):
    price = """<span class=sr>$24.97</span><span aria-hidden=true><span class=up>$</span><span class=big>24<span
      style="position:absolute;opacity:0">.</span></span><span class=up>97</span></span>"""
    assert web.open(f"{STYLE}<p>{price}</p><a href=#>{price}</a>").splitlines() == ["$24.97", 'link "$24.97" [e1]']


WHEEL = (
    "<span class=digit style=height:20px;line-height:20px;overflow:hidden;vertical-align:top>"
    "<div style=margin-top:-{}px>0<br>1<br>2<br>3</div></span>"
)
LAID_OUT = {
    "<div style=display:flex><i>Now </i><span>$</span><span class=big>7</span><span>48</span></div>": "Now | $7.48",
    "<div style=display:flex;gap:20px><i>Pens</i><span class=big>2</span><span>$15</span></div>": "Pens | 2 | $15",
    "<span class=big style=float:left;margin-right:8px>T</span>he end<br clear=all>": "The end",
    "2<span class=digit><div>1</div><div style='border-top:1px solid'>2</div></span> cups": "2 1/2 cups",
    "<math><msup><mn>10</mn><mn>3</mn></msup><mo>=</mo><msqrt><mi>y</mi></msqrt><mphantom><mn>7</mn></mphantom></math>": "10³=√y",
    "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac></math>": "(a+1)/2",
    "<style>li::marker{content:'(' counter(list-item,lower-alpha) ') '}</style><ol start=3><li>rent</ol>": "(c) rent",
    "<span class=gold>★★</span><span class=grey>★</span><span class=grey>★★</span>": "★★☆☆☆",
    "<p class=grey>★★★ hotel</p>": "★★★ hotel",
    "<div class=digit><div style=overflow:hidden;width:70%>★★★★★</div></div>": "(3.5 of 5 filled)",
    "<div aria-label='Rated 2 of 5'><i class=icon></i><i class=icon></i></div>": 'image "Rated 2 of 5"',
    "<progress value=7 max=10></progress>": 'progressbar = "7" of 10',
    "<div style=background:#eee><div style=width:45%;height:8px;background:blue></div></div>": 'progressbar = "45%"',
    "<i class='icon fa-caret-down'></i> 1.1%": 'image "down" 1.1%',
    "<table><tr><td>API<td><svg class=lucide-check width=9 height=9></svg></table>": 'row: API | image "check"',
    "<i style='font-family:Material Icons'>remove</i>2<i style='font-family:Material Icons'>star_half</i>": 'image "remove" 2 image "star half"',
    "<p style=font-family:Lexicon>remove</p>": "remove",
    "<div style=display:flex;flex-direction:row-reverse><p>To: Ann</p><p>From: Bob</p></div>": "From: Bob | To: Ann",
    "<div style=display:flex;flex-direction:column-reverse><p>newer</p><p>older</p></div>": "older\nnewer",
    "<div style=display:flex;gap:20px><p style=order:2>3</p><p>Leeds</p><p style=order:1>1</p></div>": "Leeds | 1 | 3",
    "<p style=color:red><span class=sr>-</span>$12.00</p>": "-$12.00",
    "<p><span class=sr>Debit</span><b>£7.10</b></p>": "Debit £7.10",
    "<p><span class=sr>minus</span><span aria-hidden=true>−</span>$3.00</p>": "−$3.00",
    "<p><span hidden>-</span><span class=sr>Pay me</span>$4.00</p>": "$4.00",
    "<div class=big>R$ 89<span style=position:absolute;font-size:12px>90</span></div>": "R$ 89.90",
    "<div class=big>From £12<span style=position:absolute;font-size:12px>50</span></div>": "From £12.50",
    f"Total: ${WHEEL.format(60)}{WHEEL.format(20)}.50": "Total: $31.50",
    "<div style=display:flex><b class=big>$29</b><div class=top><div>99</div><div>a month</div></div></div>": "$29.99 | a month",
    "<div style=display:flex><b class=big>3</b><div class=top><div>€49</div><div>le kg</div></div></div>": "3€49 | le kg",
    "<span class=digit style=position:relative>$90<i style='position:absolute;inset:50% 0 auto;height:1px;background:red'></i></span>": "~~$90~~",
    "<i class='icon fa-inr'></i>499": 'image "inr" 499',
    "<p id=c hidden>Country</p><button aria-labelledby=c>France</button>": 'button "Country" [e1] shows "France"',
    "<a href=# class=disabled style=pointer-events:none>Next</a>": 'link "Next" [e2] disabled',
    "<input type=radio name=r id=r hidden checked><label for=r title='2 stars'>★</label>": 'radio "2 stars" [e3] checked',
}


def test_what_is_said_by_layout_or_by_a_drawing_is_read(web):
    page = web.open(STYLE + "".join(f"<section>{each}</section>" for each in LAID_OUT))
    assert page.splitlines() == "\n".join(LAID_OUT.values()).splitlines()
    assert [web.find(text=each)["count"] for each in ("$7.48", "2 1/2 cups", "(a+1)/2", "★★☆☆☆")] == [1] * 4


def test_a_price_that_is_restyled_from_outside_its_block_is_read_again(web):
    strike = "{text-decoration:line-through}"
    scripts = [
        f"document.styleSheets[0].insertRule('.p0{strike}')",
        f"sheet.textContent = '.p1{strike}'",
        f"adopted.replaceSync('.p2{strike}')",
        "flag.className = 'on'",
        "box.checked = true",
        "document.styleSheets[2].disabled = false",
    ]
    blocks = "".join(f"<div><p class=p{n}>${n}<p>a<p>b<p>c</div>" for n in range(len(scripts)))
    buttons = "".join(f'<button id=b{n} onclick="{script}">Go</button>' for n, script in enumerate(scripts))
    web.open(f"""<style>.on ~ div .p3, body:has(:checked) .p4{strike}</style><style id=sheet></style><style>.p5{strike}</style>
      <i id=flag></i><input id=box type=checkbox hidden>{blocks}<p>{buttons}<script>document.styleSheets[2].disabled = true;
      const adopted = new CSSStyleSheet(); adopted.replaceSync('x{{}}'); document.adoptedStyleSheets = [adopted]</script>""")
    for n in range(len(scripts)):
        assert web.click(selector=f"#b{n}").get("changes") == f"~ ~~${n}~~"


def test_a_control_that_is_struck_out_keeps_its_name_and_says_so(web):
    page = web.open(f"""{STYLE}<button class=old>S</button><button><s>M</s></button><button>L</button>
      <p><s><a href=#>Old plan</a></s></p><input type=radio id=r><label for=r class=old>XL</label>""")
    assert [re.sub(r" \[e\d+\]", "", line) for line in page.splitlines()] == [
        'button "S" struck out',
        'button "M" struck out',
        'button "L"',
        'link "Old plan" struck out',
        'radio "XL" struck out',
    ]


def test_list_markers_and_counters_are_read_and_follow_a_change(web):
    page = web.open("""<style>.terms{counter-reset:part 3} .terms h2{counter-increment:part;counter-reset:clause}
      .terms h2::before{content:counter(part, upper-roman) '. '} .terms p::before{counter-increment:clause;
      content:counter(part) '.' counter(clause) ' '} .ticks{list-style-type:'✓ '}</style>
      <ol id=steps start=9><li>Mix<li hidden>Never<li><p>Bake</p><ol type=a reversed><li>Top<li>Base</ol><li value=20>Serve</ol>
      <ul><li>Plain</ul><ul class=ticks><li>Included</ul>
      <div class=terms><h2>Fees</h2><p>Monthly</p><p>Yearly</p><h2>Exit</h2><p>Notice</p></div>
      <button onclick="steps.firstChild.remove()">Skip</button>""")
    assert page.splitlines()[:-1] == [
        *("9. Mix", "10. Bake", "b. Top", "a. Base", "20. Serve", "Plain", "✓ Included"),
        *('heading "IV. Fees"', "4.1 Monthly", "4.2 Yearly", 'heading "V. Exit"', "5.1 Notice"),
    ]
    assert "9. Mix\n10. Bake\n  - b. Top\n  - a. Base\n20. Serve\n- Plain" in web.extract()["markdown"]
    assert web.find(text="4.2 Yearly")["count"] == web.find(text="10. Bake")["count"] == 1
    assert "9. Bake" in web.click(selector="button")["changes"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_diff_has_its_signs_and_line_numbers_whoever_serves_the_style_sheet(web, site, host):
    sheet = """[data-n]::before{content:attr(data-n)} @media all {.code > [data-m]:before{content:attr(data-m)}}
      [data-text]::before{content:attr(data-text);display:block;height:0;visibility:hidden}"""
    url = site.route("/diff.css", sheet, host=host, headers={"Content-Type": "text/css"})
    page = web.open(f"""<link rel=stylesheet href={url}><a href=#c><span data-text=Code>Code</span></a><table>
      <tr><td data-n=7><td class=code><span data-m="-"></span><td>limit = 10<tr><td data-n=7><td class=code><span data-m="+"></span><td>limit = 99</table>""")
    assert page.splitlines() == ['link "Code" [e1]', "row: 7 | - | limit = 10", "row: 7 | + | limit = 99"]


def test_state_that_is_only_a_mark_is_read(web):
    page = web.open("""<style>.zE b,.zE td{font-weight:bold} i{display:inline-block;width:8px;height:8px;background:blue}</style>
      <table><tr class=unread><td><i title=Unread></i><td>Invoice<tr><td><td>Lunch<tr aria-selected=true><td><i class="fa fa-check"></i><td>Tea</table>
      <table><tr class=zE><td>New offer<tr class=zE><td>New bill<tr class=yO><td>Old bill</table>
      <ul><li>Basket<li aria-current=step>Address<li class="step active">Pay</ul>
      <ul><li><i class=unread-dot></i>Ann<li><i class=unread-dot style=background:none></i>Bob<li data-state=selected>Cy
      <li class="text-current notSelected" data-selected=false>Di<li class=List_rowCurrent__x1Yz2>Ed</ul>
      <div class=unread>Fay</div><p>Page <b>1</b> <b class=current>2</b></p><table><tr><td class=selected>4<td>5</table>
      <button data-state=off>Monthly</button><button data-state=on>Yearly</button>""")
    assert page.splitlines() == [
        *('row: image "Unread" | Invoice marked unread', "row:  | Lunch", 'row: image "check" | Tea marked selected'),
        *("row: New offer marked bold", "row: New bill marked bold", "row: Old bill"),
        *("Basket", "Address marked current", "Pay marked active"),
        *('image "unread" Ann', "Bob", "Cy marked selected", "Di", "Ed marked current"),
        *("Fay marked unread", "Page 1 2 marked current", "row: 4 marked selected | 5"),
        *('button "Monthly" [e1]', 'button "Yearly" [e2] selected'),
    ]
    assert "Invoice (unread)" in web.extract()["markdown"]


def test_merged_and_unseen_cells_leave_every_column_in_place(web):
    page = web.open("""<table><tr><th>Region<th colspan=2>Sales<th>Note
      <tr><td rowspan=2>North<td>1<td>2<td rowspan=3>Late<tr><td>3<td style=opacity:0>x<tr><td colspan=2>South<td>6
      <tr><td colspan=4>All figures in tonnes</table>""")
    rows = ["Region | Sales |  | Note", "North | 1 | 2 | Late", "North | 3 |  | Late", "South |  | 6 | Late"]
    assert page.splitlines() == [f"row: {row}" for row in [*rows, "All figures in tonnes"]]
    assert all(f"| {row} |" in web.extract()["markdown"] for row in rows)
    assert "row: North | 3 |  | Late" in web.find(text="3")["matches"]


def test_a_table_made_of_boxes_keeps_its_empty_cells_in_the_outline(web):
    rows = "<p><b>Item</b><b>Out</b><b>In</b><p><b>Pay</b><b>&nbsp;</b><b>900</b>"
    page = web.open(f"""<style>.a p{{display:flex}} .b p{{display:table-row}} b{{display:table-cell;width:90px}}</style>
      <div class=a>{rows}</div><div class=b>{rows}</div>""")
    assert page.splitlines() == ["Item | Out | In", "Pay |  | 900"] * 2


def test_a_grid_that_draws_no_empty_cells_keeps_its_columns(web):
    cell = "<div role={} aria-colindex={} style=grid-column:{}>{}</div>".format
    row = "<div role=row style='display:grid;grid-template-columns:repeat(3,90px)'>{}</div>".format
    # The second column is hidden.
    header = "".join(cell("columnheader", *each) for each in ((1, 1, "Item"), (3, 2, "Out"), (4, 3, "In")))
    values = cell("gridcell", 1, 1, "Pay") + cell("gridcell", 4, 3, 900)
    page = web.open(f"<div role=grid>{row(header)}{row(values)}</div>")
    assert page.splitlines() == ["row: Item | Out | In", "row: Pay |  | 900"]
    assert web.extract(format="csv")["csv"] == "Item,Out,In\nPay,,900"


def test_a_table_that_is_read_on_has_its_header_again_and_a_data_row_is_never_one(web):
    rows = "".join(f"<tr><td>{n}<td>name {n}" for n in range(99))
    for head, header in (("<tr><th>id<th>name", "| id | name |"), ("", "|  |  |")):
        web.open(f"<table>{head}{rows}</table>")
        read, reply = [], {}
        while not reply or "cursor" in reply:
            reply = web.extract(max_chars=500, cursor=reply.get("cursor"))
            first, rule, *body = reply["markdown"].splitlines()
            assert (first, rule) == (header, "| --- | --- |")
            read += body
        assert read == [f"| {n} | name {n} |" for n in range(99)]


def test_pickers_and_menus_have_a_ref_and_the_words_that_they_show(web):
    arrow = "<svg class=icon-gear width=12 height=12 aria-hidden=true><rect width=12 height=12 /></svg>"
    page = web.open(f"""<style>[role=menu] div{{display:none}} .on div{{display:block !important}}</style>
      <div role=combobox tabindex=0><span>merge into: main</span>{arrow}<div role=listbox hidden><div role=option>dev</div></div></div>
      <div><label>Owner</label><div><input type=hidden><input class=search role=combobox></div></div>
      <div role=menu tabindex=0 aria-label=Create aria-expanded=false>{arrow}<div><a role=menuitem href=#n>New</a></div></div>
      <div id=m role=menu tabindex=0 aria-expanded=false onclick="this.className = 'on'">Milestone<div><a role=menuitem href=#v>v1</a></div></div>""")
    for words in ('combobox [e1] = "merge into: main"', 'combobox "Owner" [e2]', 'button "Create" [e3] collapsed'):
        assert words in page
    assert 'menuitem "v1"' in web.click(ref=web.ref('button "Milestone"'))["changes"]


def test_a_picker_keeps_its_ref_when_its_choice_covers_its_search_box(web):
    page = web.open("""<label for=i>Country</label><div style=display:grid;width:200px><div style=grid-area:1/1>Peru</div>
      <input id=i role=combobox style=grid-area:1/1;opacity:0 onclick=did('opened')></div><input style=opacity:0>""")
    assert page.splitlines() == ["Peru", 'combobox "Country" [e1]']
    web.click(name="Country")
    assert web.log == ["opened"]


def test_a_clickable_row_is_named_by_its_own_words_and_keeps_its_columns(web):
    row = "<tr onclick=did({0})><td><input type=checkbox aria-label=Select><td>report {0}.txt<td>2 kB"
    page = web.open(f"<table>{row.format(1)}{row.format(2)}</table>")
    assert page.splitlines()[1] == 'row: checkbox "Select" [e3] | clickable "report 2.txt" [e4] | 2 kB'
    web.click(ref="e4")
    assert web.log == [2] and "| Select | report 2.txt | 2 kB |" in web.extract()["markdown"]


def test_the_rows_of_a_file_browser_have_refs_though_one_box_around_them_listens(web):
    files = "".join(f"<li><span tabindex=-1>{name}</span> <i>1m ago</i>" for name in ("notes.txt", "report.md"))
    page = web.open(f"""<div id=box><p><button>New</button> <button>Upload</button></p><ul>{files}</ul><ul><li>Help</ul></div>
      <script>box.addEventListener('click', (event) => did(event.target.closest('li').firstChild.textContent))</script>""")
    assert page.count("clickable") == 2
    web.click(ref=web.ref('clickable "report.md 1m ago"'))
    assert web.log == ["report.md"]
