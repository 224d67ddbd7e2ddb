"""The hub's memory over a long, steady run on 20 tabs, and its work when idle: `python -m bench.soak`."""

import argparse
import itertools
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bench import contenders, pages
from bench.contenders import Orvima
from tests.support.hub import Home
from tests.support.site import Site

TABS = 20
IDLE_SECONDS = 20


def calls(url):
    """Rounds of work, each in the next tab, with words that never come twice."""
    for number in itertools.count():
        tab = {"tab": f"t{number % TABS + 1}"}
        yield "browse_navigate", tab | {"url": f"{url}?round={number}"}
        for step in range(3):
            yield "browse_fill", tab | {"selector": "input[oninput*=Noted]", "text": f"Note {number}.{step}"}
            yield "browse_find", tab | {"text": f"Part {step}"}
        yield "browse_click", tab | {"selector": "button[onclick*=Counted]"}
        yield "browse_snapshot", tab
        yield ("browse_extract" if number % 10 else "browse_screenshot"), tab


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    total = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as scratch, closing(Site()) as site:
        url = pages.serve(site)["small"]
        who = Orvima(contenders.browser_wrapper(Path(scratch)), Path(scratch))
        who.start()
        try:
            hub, megabytes = Home(Path(scratch) / "home").hub, {}
            for _ in range(TABS):
                who.server.call("browse_open_tab", url=url)
            for number, (tool, args) in enumerate(itertools.islice(calls(url), total), 1):
                who.server.call(tool, **args)
                if number in (total // 10, total):
                    megabytes[number] = hub.memory_info().rss / 1e6
            before = sum(hub.cpu_times()[:2])
            time.sleep(IDLE_SECONDS)
            idle = (sum(hub.cpu_times()[:2]) - before) / IDLE_SECONDS * 100
        finally:
            who.stop()
    early, late = megabytes.values()
    rows = [
        (f"memory with {TABS} tabs at call {total:,}, MB", late, 150),
        (f"growth since call {total // 10:,}, %", (late / early - 1) * 100, 10),
        ("share of a core when idle, %", idle, 1),
    ]
    for name, value, most in rows:
        print(f"{name}: {value:.1f} (target: under {most}{'' if value < most else '; missed'})")
    return any(value >= most for _, value, most in rows)


if __name__ == "__main__":
    raise SystemExit(main())
