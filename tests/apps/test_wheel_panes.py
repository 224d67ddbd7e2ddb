"""Real panes that move by the wheel. Each says through its own interface where it is."""

import pytest

from tests.apps.editors import HEAVY, LIGHT
from tests.support.packages import npm_packages, serving

TEXT = "Array.from({length: 60}, (_, n) => `line ${n}`).join('\\r\\n')"
MONACO = f"""<script src="/npm/monaco-textarea/min/vs/loader.js"></script><script>
  require.config({{paths: {{vs: "/npm/monaco-textarea/min/vs"}}}});
  require(["vs/editor/editor.main"], () => {{
    const editor = monaco.editor.create(box, {{value: {TEXT}}});
    window.ends = () => [!editor.getScrollTop(), editor.getScrollTop() + box.clientHeight >= editor.getScrollHeight()];
    document.body.append("Ready");
  }})</script>"""
XTERM = f"""<link rel=stylesheet href="/npm/@xterm/xterm/css/xterm.css"><script src="/npm/@xterm/xterm/lib/xterm.js"></script>
  <script>const terminal = new Terminal({{rows: 16}}); terminal.open(box);
  terminal.write({TEXT}, () => (terminal.scrollToTop(), document.body.append("Ready")));
  const ends = (at = terminal.buffer.active) => [!at.viewportY, at.viewportY === at.baseY]</script>"""


@pytest.mark.slow
@pytest.mark.parametrize(("pins", "html"), [(HEAVY, MONACO), (LIGHT, XTERM)], ids=["monaco", "xterm"])
def test_a_pane_is_scrolled_to_each_end(web, pins, html):
    with serving(npm_packages(pins)) as url:
        web.open("<div id=box style='height:300px'></div>" + html.replace("/npm/", f"{url}/"))
        assert web.wait_for(text="Ready")["ok"]
        for direction, end in (("down", 1), ("up", 0)):
            while not web.js("ends()")[end]:
                reply = web.scroll(selector="#box", direction=direction)
                assert (reply["verified"], reply["at_end"]) == (True, web.js("ends()")[end]), reply
            assert not web.scroll(selector="#box", direction=direction)["verified"]
