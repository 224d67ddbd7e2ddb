"""Times the same steps on Orvima and its peers, in one run: `python -m bench.steps`.

A step runs from sending an action until a reply holds the page's true new state.
"""

import argparse
import gzip
import json
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench import apps, contenders, pages
from bench.articles import POLICY
from bench.bare_cdp import BareCdp
from bench.client import size_of, text_of
from bench.contenders import Orvima, Playwright
from tests.support.django_admin import running_admin
from tests.support.packages import running_todomvc
from tests.support.site import Site

# The share of the best peer's figure that Orvima may take, and the page's own delay that is taken off first.
TARGETS = {
    "click": (1 / 3, 0),
    "click, with a clock and polling": (1 / 3, 0),
    "fill": (1 / 2, 0),
    "click that fetches": (1 / 2, pages.FETCH_MS),
    "debounced fill": (1 / 2, pages.DEBOUNCE_MS),
    "open and read a 750 kB page": (1 / 3, 0),
    "open and read a small page": (1, 0),
    "screenshot": (1, 0),
    "characters for a click": (1 / 2, 0),
    "characters for a fill": (1 / 2, 0),
}
COLD, WARM = "start to first page, cold", "start to first page, hub and browser up"
# Steps that only Orvima answers, and the most that each may take.
REFUSALS = {"click that does nothing, with a clock": 250, "refusal: disabled": 1000, "refusal: covered": 1000}
CARDS = {"held click, with its card": 300, "held click in the 750 kB page": 1000}
CAPS = REFUSALS | CARDS
FIND, WALK, TOOLS = "find in the 750 kB page", "bare walk of the 750 kB page", "characters of the tool list"
FIRST, LATER = "first click in the 750 kB page, a turn after it opened", "later click in the 750 kB page"
ARTICLE = "open and read a real article page"
# Every sixth page is enough for a median.
ARTICLE_STRIDE = 6
# The server and the browser take most of these, so only the time above bare CDP's is compared.
ABOVE_BARE = ("Django admin: open a form", "Django admin: save")
# A quick model's turn.
TURN_SECONDS = 2


class Bench:
    def __init__(self, urls, repeats):
        self.urls = urls
        self.repeats = repeats
        self.samples = defaultdict(lambda: defaultdict(list))

    def time(self, row, who, act, *args, wanted):
        began = time.perf_counter()
        replies = who.until(act(*args), wanted)
        self.samples[row][who.name].append((time.perf_counter() - began) * 1000)
        assert len(replies) == 1 or not isinstance(who, Orvima), f"{row}: the outcome was not in Orvima's own reply"
        return replies

    def act(self, row, page, role, name, result, who):
        who.open(self.urls[page])
        ref = who.ref(text_of(who.read()), role, name)
        for number in range(1, self.repeats + 1):
            word = f"#{number}."
            act = (who.click, ref) if role == "button" else (who.fill, ref, word)
            replies = self.time(row, who, *act, wanted=f"{result} {word}")
            if row in ("click", "fill"):
                self.samples[f"characters for a {row}"][who.name].append(sum(map(size_of, replies)))

    def open(self, row, page, repeats, who):
        for _ in range(repeats):
            who.open(self.urls["blank"])
            self.time(row, who, who.open, self.urls[page], wanted="Part 7")

    def article(self, url, who):
        def open_and_read():
            reply = who.open(url)
            return reply if who.has_refs(text_of(reply)) else who.read()

        self.time(ARTICLE, who, open_and_read, wanted="")

    def screenshots(self, who):
        who.open(self.urls["small"])
        for number in range(3 * self.repeats):
            # Back to back, every contender locks to two frames of the display. So start all through a frame.
            time.sleep(number % 17 / 1000)
            self.time("screenshot", who, who.screenshot, wanted="")

    def tool_list(self, who):
        listed = [{key: tool.get(key) for key in ("name", "description", "inputSchema")} for tool in who.server.tools]
        self.samples[TOOLS][who.name].append(len(json.dumps(listed)))

    def rounds(self):
        return [
            partial(self.act, "click", "small", "button", "Count", "Counted"),
            partial(self.act, "click, with a clock and polling", "busy", "button", "Count", "Counted"),
            partial(self.act, "fill", "small", "textbox", "Note", "Noted"),
            partial(self.act, "click that fetches", "small", "button", "Load", "Loaded"),
            partial(self.act, "debounced fill", "small", "textbox", "Search", "Found"),
            self.screenshots,
            partial(self.open, "open and read a small page", "small", self.repeats),
            partial(self.open, "open and read a 750 kB page", "large", max(self.repeats // 3, 1)),
            self.tool_list,
        ]

    def in_turn(self, field, play):
        """Interleave the contenders round by round, so that a busy minute on the machine slows them alike."""
        for who in field:
            play(who)
            who.open(self.urls["blank"])
            time.sleep(0.3)  # Let the contender's browser become idle.

    def find(self, who):
        walk = Path(__file__).with_name("bare_walk.js").read_text()
        who.open(self.urls["large"])
        for number in range(self.repeats):
            text = f"Part {5399 - number}"
            self.time(FIND, who, partial(who.server.call, "browse_find", text=text), wanted=f'"{text}"')
        # The gate would hold the walk's script.
        walker = Orvima(who.browser, who.folder)
        walker.gate = "off"
        walker.start()
        walker.open(self.urls["large"])
        for _ in range(self.repeats):
            reply = walker.server.call("browse_eval", expression=walk)
            self.samples[WALK][who.name].append(reply["_meta"]["orvima/reply"]["result"])
        walker.server.close()

    def first_click(self, who):
        for _ in range(max(self.repeats // 3, 1)):
            ref = who.ref(text_of(who.open(self.urls["large"])), "button", "Count")
            for number, row in enumerate((FIRST, LATER), 1):
                time.sleep(TURN_SECONDS)
                self.time(row, who, who.click, ref, wanted=f"Counted #{number}.")

    def refusals(self, who):
        page = text_of(who.open(self.urls["busy"]))
        cases = [("Dead", "ok, not verified"), ("Locked", "error disabled"), ("Hidden away", "error covered")]
        for row, (name, wanted) in zip(REFUSALS, cases, strict=True):
            call = {"name": "browse_click", "arguments": {"ref": who.ref(page, "button", name)}}
            for _ in range(self.repeats):
                self.time(row, who, who.server.request, "tools/call", call, wanted=wanted)

    def cards(self, who):
        call = {"name": "browse_click", "arguments": {"selector": "#buy"}}
        for row, page in zip(CARDS, ("order", "large order"), strict=True):
            for _ in range(self.repeats):
                who.open(self.urls[page])
                self.time(row, who, who.server.request, "tools/call", call, wanted="error held")

    def start(self, row, who):
        self.time(row, who, lambda: who.start() or who.open(self.urls["small"]), wanted="Part 7")

    def rejoin(self, who):
        for _ in range(self.repeats):
            other = Orvima(who.browser, who.folder)
            self.start(WARM, other)
            other.server.close()

    def median(self, row, name):
        return statistics.median(self.samples[row][name])

    def verdict(self, row):
        """Orvima's figure as a ratio, the most that it may be, and what it is a ratio of."""
        ours = self.median(row, Orvima.name)
        # Every other row, the real apps' among them, may take half.
        share, delay = TARGETS.get(row, (1 / 2, 0))
        if row == FIND:
            return ours / self.median(WALK, Orvima.name), 2, "the bare walk"
        if row == FIRST:
            return ours / self.median(LATER, Orvima.name), 2, "a later click"
        if row in CAPS:
            return ours / CAPS[row], 1, f"{CAPS[row]:,} ms"
        if row == TOOLS:
            return ours / 12_000, 1, "12,000"
        if row == COLD:
            return ours / self.median(row, Playwright.name), 1, "Playwright MCP"
        against = COLD if row == WARM else row
        best = min(
            self.median(against, name) for name in self.samples[against] if name not in (Orvima.name, BareCdp.name)
        )
        if row in ABOVE_BARE:
            bare = self.median(row, BareCdp.name)
            return (ours - bare) / (best - bare), share, "the best peer, above bare CDP"
        return (ours - delay) / (best - delay), share, f"the best peer{f', above {delay} ms' if delay else ''}"

    def report(self, names):
        compared = len(names) > len(contenders.ALL)
        print(f"| Step (ms) | {' | '.join(names)} | Ratio | Target |\n|{'---|' * (len(names) + 3)}")
        met = True
        for row, by_name in self.samples.items():
            cells = [f"{self.median(row, name):,.0f}" if name in by_name else "" for name in names]
            ratio = target = ""
            if compared and row not in (WALK, LATER):
                value, most, basis = self.verdict(row)
                met &= value <= most
                ratio, target = f"{value:.2f}", f"{most:.2g} of {basis}{'' if value <= most else ' (missed)'}"
            print(f"| {row} | {' | '.join(cells)} | {ratio} | {target} |")
        return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--alone", action="store_true", help="time Orvima only")
    parser.add_argument("--articles", type=Path, help="a folder of real pages, as for bench.articles")
    options = parser.parse_args()
    kinds = (Orvima,) if options.alone else contenders.ALL
    if not options.alone:
        contenders.install_peers()
    site = Site()
    bench = Bench(pages.serve(site), options.repeats)
    with tempfile.TemporaryDirectory() as scratch, running_admin(scratch) as admin, running_todomvc() as todos:
        browser = contenders.browser_wrapper(Path(scratch))
        field = [kind(browser, Path(tempfile.mkdtemp(dir=scratch))) for kind in kinds]
        ours, floor = field[0], BareCdp(browser, Path(tempfile.mkdtemp(dir=scratch)))
        with ExitStack() as running:
            for who in [*field, floor]:
                who.start()
                running.callback(who.stop)
                who.open(bench.urls["blank"])
            bench.in_turn([floor, *field], partial(apps.django_admin, bench, url=admin.url))
            bench.in_turn([floor, *field], partial(apps.todomvc, bench, url=todos))
            for play in bench.rounds():
                bench.in_turn(field, play)
            for file in sorted(options.articles.rglob("*.html.gz"))[::ARTICLE_STRIDE] if options.articles else ():
                url = site.route(f"/{file.stem}", gzip.decompress(file.read_bytes()), headers=POLICY)
                bench.in_turn(field, partial(bench.article, url))
            for play in (bench.find, bench.first_click, bench.refusals, bench.cards, bench.rejoin):
                bench.in_turn([ours], play)
        for _ in range(max(options.repeats // 3, 1)):
            for who in field:
                bench.start(COLD, who)
                who.stop()
    site.close()
    return 0 if bench.report([kind.name for kind in (*kinds, BareCdp)]) else 1


if __name__ == "__main__":
    raise SystemExit(main())
