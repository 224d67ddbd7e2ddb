"""The pages that the step benchmark acts on. Each action writes a numbered result that no other step has."""

FETCH_MS = 150
DEBOUNCE_MS = 250

_CONTROLS = f"""
<h1>Inventory</h1>
<p id=clock></p>
<div><label>Note <input oninput="say('Noted ' + value)"></label></div>
<div><label>Search <input oninput="clearTimeout(window.wait); wait = setTimeout(() => say('Found ' + value), {DEBOUNCE_MS})"></label></div>
<div><button onclick="say('Counted ' + next())">Count</button></div>
<div><button onclick="fetch('/slow').then((r) => r.text()).then((t) => say(t + next()))">Load</button></div>
<p id=out>Ready</p>
<script>let n = 0; next = () => `#${{++n}}.`; say = (text) => (out.textContent = text)</script>
"""
_BUSY = """<button>Dead</button><button disabled>Locked</button>
<div style="position:relative"><button>Hidden away</button><div style="position:absolute;inset:0"></div></div><script>
setInterval(() => (clock.textContent = new Date().toISOString()), 100);
setInterval(() => fetch('/poll'), 200);
</script>"""
_ORDER = "<aside>Total $90.00</aside><button id=buy>Place order</button>"


def _table(rows):
    row = "<tr><td><a href='/parts/{0}'>Part {0}</a></td><td>Warehouse {1}</td><td>{2} in stock</td>"
    row += "<td><button type=button>Details</button></td></tr>\n"
    return f"<table>{''.join(row.format(i, i % 7, i * 13 % 100) for i in range(rows))}</table>"


def serve(site):
    """The URL of each page."""
    site.route("/slow", "Loaded ", delay=FETCH_MS / 1000)
    site.route("/poll", "{}")
    site.route("/favicon.ico", status=204)
    head = "<!doctype html><title>Inventory</title>"
    large = head + _CONTROLS + _table(5400)
    assert 730_000 < len(large) < 770_000, len(large)
    return {
        "blank": site.route("/blank", f"{head}<p>Parked</p>"),
        "small": site.route("/small", head + _CONTROLS + _table(40)),
        "busy": site.route("/busy", head + _CONTROLS + _table(40) + _BUSY),
        "large": site.route("/large", large),
        "order": site.route("/order", head + _CONTROLS + _table(40) + _ORDER),
        "large order": site.route("/large-order", large + _ORDER),
    }
