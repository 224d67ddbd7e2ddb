"""Times `orvima research` on one tab and on eight: `python -m bench.research`.

Pages take 1 s and a scripted model takes 0.5 s. The whole command is timed, with the hub and the browser started
beforehand by a session that stays open, and after a run on one page.
"""

import argparse
import json
import re
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from tests.support.endpoint import Endpoint, call, finish
from tests.support.hub import Home
from tests.support.site import Site

PAGE_SECONDS, MODEL_SECONDS, TARGET = 1.0, 0.5, 6


def model(request):
    time.sleep(MODEL_SECONDS)
    if request.tools == ["finish"]:
        return finish("The parts differ in weight [1].")
    return [call("cite", quote=re.search(r"Part \d+ weighs \d+ kg", request.text)[0], claim="A weight."), finish()]


def timed(home, urls, tabs):
    started = time.perf_counter()
    done = home.run(
        "research", "--headless", "--json", "How heavy?", f"--tabs={tabs}", *(f"--url={url}" for url in urls)
    )
    seconds = time.perf_counter() - started
    quoted = json.loads(done.stdout)["answer"].count("\n  > Part ")
    if quoted != len(urls):
        raise SystemExit(f"Only {quoted} of {len(urls)} pages were quoted:\n{done.stdout}")
    print(f"--tabs {tabs}: {seconds:.1f} s, {quoted} pages quoted")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=32)
    parser.add_argument("--origins", type=int, default=8)
    parser.add_argument("--tabs", type=int, default=8)
    options = parser.parse_args()
    with ExitStack() as stack:
        home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "home")
        stack.callback(home.stop_hub)
        home.env["ORVIMA_LLM_BASE"] = stack.enter_context(closing(Endpoint(model))).url
        sites = [stack.enter_context(closing(Site())) for _ in range(options.origins)]
        urls = [
            sites[i * len(sites) // options.pages].page(f"<p>Part {i} weighs {i + 3} kg.", delay=PAGE_SECONDS)
            for i in range(options.pages)
        ]
        home.call("browse_open_tab")
        timed(home, urls[:1], 1)  # The hub loads its planner at the first use, which neither figure should hold.
        many, one = timed(home, urls, options.tabs), timed(home, urls, 1)
    print(f"{one / many:.1f} times as fast (target: {TARGET}, for 32 pages over 8 origins on 8 tabs)")


if __name__ == "__main__":
    main()
