"""OCR against plain Tesseract, and what the optional toolsets cost the browser: `python -m bench.ocr`."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from bench import pages
from bench.client import Server
from bench.ocr_pages import HELD_OUT, KINDS, TUNING, errors, rendered
from tests.support.driver import ref_in
from tests.support.hub import ORVIMA, Home
from tests.support.site import Site

CLEAN = ("light", "dark")
RUNAWAY = "(x + 1)^190 = (x + sqrt(2))^189 + sin x"


def controller(home, tools):
    return closing(Server([*ORVIMA, "mcp", "--headless", "--tools", tools], home.env, home.path.parent))


def timed(function, *args, **options):
    began = time.perf_counter()
    return function(*args, **options), time.perf_counter() - began


def plain_tesseract(path):
    """Run plain Tesseract on one thread, as Orvima does."""
    env = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(["tesseract", path, "-"], env=env, capture_output=True, encoding="utf-8", check=True).stdout


def reading(server, site, folder, material, count):
    def screenshot(markup):
        server.call("browse_navigate", url=site.page(markup))
        return next(
            each["data"] for each in server.call("browse_screenshot", format="png")["content"] if "data" in each
        )

    def ours(path):
        return server.call("vision_ocr", image_path=str(path))["_meta"]["orvima/reply"].get("text", "")

    files = []
    for kind in KINDS:
        for number in range(count):
            image, truth = rendered(material, kind, number, screenshot)
            image.save(path := folder / f"{kind}{number}.png")
            files.append((kind, path, truth))
    print(f"first OCR of a session: {timed(ours, files[0][1])[1]:.2f} s\n")
    tallies, ratios = defaultdict(list), []
    for kind, path, truth in files:
        (plain, plain_seconds), (read, seconds) = timed(plain_tesseract, path), timed(ours, path)
        for row in (kind, "all"):
            tallies[row].append((len(truth), errors(truth, plain), errors(truth, read)))
        ratios += [seconds / plain_seconds] if kind in CLEAN else []
    print(f"{'pages':<8}{'characters':>11}{'plain errors':>14}{'our errors':>12}{'ratio':>7}  target")
    for row in (*KINDS, "all"):
        size, plain, read = map(sum, zip(*tallies[row], strict=True))
        print(f"{row:<8}{size:>11}{plain:>14}{read:>12}{read / max(plain, 1):>7.2f}  0.50")
    print(f"\ntime on a clean screenshot, over plain Tesseract's: {statistics.median(ratios):.2f} (target 1.30)")
    return files[-1][1]


def steps_beside_work(server, other, site, image, seconds):
    """`other` is a second client of the same hub."""
    page = server.call("browse_navigate", url=pages.serve(site)["small"])["_meta"]["orvima/reply"]
    ref = ref_in(page, 'button "Count"')

    def median_click():
        deadline, times = time.monotonic() + seconds, []
        while time.monotonic() < deadline:
            times.append(timed(server.call, "browse_click", ref=ref)[1] * 1000)
        return statistics.median(times)

    def solve():
        with suppress(RuntimeError):  # It runs until it is stopped.
            other.call("math_solve", expression=RUNAWAY, timeout_ms=seconds * 1000 + 1000)

    def repeat(work, going):
        while going:
            work()

    median_click()
    idle = median_click()
    print(f"click, with nothing else running: {idle:.1f} ms")
    for name, work in {"a solve": solve, "OCR": lambda: other.call("vision_ocr", image_path=str(image))}.items():
        with ThreadPoolExecutor(1) as pool:
            background = pool.submit(repeat, work, going := [True])
            try:
                busy = median_click()
            finally:
                going.clear()
            background.result()
        print(f"click, beside {name}: {busy:.1f} ms, {busy / idle:.2f} times (target 1.00, given a free core)")


def starts(folder, repeats):
    times = defaultdict(list)
    for number in range(repeats):
        for tools in ("browse", "all"):
            home = Home(folder / f"{tools}{number}")
            started, seconds = timed(controller, home, tools)
            with started:
                times[tools].append(seconds * 1000)
            home.stop_hub()
    default, every = (statistics.median(times[tools]) for tools in ("browse", "all"))
    print(f"cold start to the tool list: {default:.0f} ms; with --tools all {every / default:.2f} times (target 1.00)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=8, help="of each kind")
    parser.add_argument("--repeats", type=int, default=5, help="cold starts, and seconds of clicks; 0 leaves them out")
    parser.add_argument("--tuning", action="store_true", help="use the pages that the OCR may be tuned to")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, closing(Site()) as site:
        folder = Path(name)
        home = Home(folder / "home")
        try:
            with controller(home, "all") as server, controller(home, "all") as other:
                image = reading(server, site, folder, TUNING if options.tuning else HELD_OUT, options.pages)
                if options.repeats:
                    steps_beside_work(server, other, site, image, options.repeats)
        finally:
            home.stop_hub()
        if options.repeats:
            starts(folder, options.repeats)


if __name__ == "__main__":
    main()
