"""A navigation's reply comes after the app has drawn, however the app loads itself."""

import pytest

DRAW = "document.body.append('Ready')"
ADD = "const add = (src) => document.head.appendChild(Object.assign(document.createElement('script'), {src}));"
SCRIPT = {"Content-Type": "text/javascript"}
LOADERS = {
    "tasks": f"let n = 20; (function step() {{ n-- ? setTimeout(step) : {DRAW} }})()",
    "data": f"""let n = 12; (function step() {{ n-- ? (add('data:,' + n).onload = () => requestAnimationFrame(step)) : {DRAW} }})()""",
    "polling": f"""const poll = setInterval(() => request.readyState === 4 && (clearInterval(poll), {DRAW}), 50);
        const request = new XMLHttpRequest(); request.open('GET', '/slow'); request.send()""",
    "large": "add('/large.js')",
    "spinner": "(function spin() { requestAnimationFrame(spin) })(); setTimeout(add, 200, '/large.js')",
    "import": "import('/large.js')",
}


@pytest.mark.parametrize("loader", LOADERS)
def test_an_app_that_starts_after_the_load_event_has_drawn(web, site, loader):
    site.route("/slow", delay=0.3)
    functions = "".join(f"(function f{n}() {{ return {n} }})();" for n in range(3000))
    site.route("/large.js", f"{functions} setTimeout(() => {DRAW}, 4)", headers=SCRIPT)
    assert "Ready" in web.open(f"<p>Loading</p><script>{ADD} onload = () => {{ {LOADERS[loader]} }}</script>")


@pytest.mark.slow
def test_a_long_chain_of_modules_is_waited_for(web, site):
    for n in range(12):
        site.route(f"/{n}.js", f"add('/{n + 1}.js')" if n < 11 else DRAW, headers=SCRIPT, delay=0.3)
    assert "Ready" in web.open(f"<p>Loading</p><script>{ADD} onload = () => add('/0.js')</script>")
    assert "pending" not in web.opened


@pytest.mark.parametrize("clock", ["setInterval(() => {}, 10)", "(function tick() { setTimeout(tick) })()"])
def test_a_clock_is_not_taken_for_a_loader(web, clock):
    web.open(f"<p>Ready</p><script>{clock}</script>")
    assert "pending" not in web.opened
