"""Scores `browse_extract` on pages whose article text is known: `python -m bench.articles FOLDER`.

FOLDER has `NAME.html.gz` for each page, and `truth.json.gz`, which maps each name to its text. In a checkout of Zyte's
article-extraction-benchmark, `ground-truth.json` takes its place. Pages may load nothing, and run no scripts.
"""

import argparse
import gzip
import json
import re
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from bench.client import Server
from orvima.agent.research.report import words_of
from tests.support.hub import ORVIMA, Home
from tests.support.site import Site

POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
SHINGLE_WORDS = 4


def shingles(text):
    words = re.findall(r"\w+", text)
    starts = range(max(len(words) - SHINGLE_WORDS + 1, 1) if words else 0)
    return Counter(tuple(words[at : at + SHINGLE_WORDS]) for at in starts)


def precision_and_recall(text, truth):
    found, wanted = shingles(text), shingles(truth)
    shared = (found & wanted).total()
    return shared / max(found.total(), 1), shared / max(wanted.total(), 1)


def truths_in(folder):
    if (checkout := folder / "ground-truth.json").exists():
        return {name: each["articleBody"] for name, each in json.loads(checkout.read_bytes()).items()}
    return json.loads(gzip.decompress((folder / "truth.json.gz").read_bytes()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--format", choices=["markdown", "text"], default="markdown")
    parser.add_argument("--pages", choices=["all", "tuning", "held-out"], default="all", help="every third is held out")
    options = parser.parse_args()
    truths, scores = truths_in(options.folder), []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home, site = Home(folder / "home"), stack.enter_context(closing(Site()))
        stack.callback(home.stop_hub)
        server = stack.enter_context(closing(Server([*ORVIMA, "mcp", "--headless"], home.env, folder)))
        for number, file in enumerate(sorted(options.folder.rglob("*.html.gz")), 1):
            if options.pages not in ("all", "tuning" if number % 3 else "held-out"):
                continue
            name = file.name.removesuffix(".html.gz")
            server.call(
                "browse_navigate", url=site.route(f"/{name}", gzip.decompress(file.read_bytes()), headers=POLICY)
            )
            started = time.perf_counter()
            result = server.call("browse_extract", format=options.format, max_chars=200_000)
            ms = (time.perf_counter() - started) * 1000
            text = result["_meta"]["orvima/reply"].get(options.format, "")
            text = words_of(text) if options.format == "markdown" else text
            scores.append((*precision_and_recall(text, truths[name]), ms))
            print(f"{name[:12]}  precision {scores[-1][0]:.2f}  recall {scores[-1][1]:.2f}  {ms:.0f} ms", flush=True)
    precisions, recalls, times = zip(*scores, strict=True)
    precision, recall = statistics.mean(precisions), statistics.mean(recalls)
    print(
        f"{len(scores)} pages: F1 {statistics.harmonic_mean([precision, recall]):.3f}, precision {precision:.3f}, "
        f"recall {recall:.3f}; median {statistics.median(times):.0f} ms"
    )


if __name__ == "__main__":
    main()
