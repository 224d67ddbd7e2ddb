"""Compares each number in Orvima's reading of real pages with Tesseract's: `python -m bench.numbers [--articles FOLDER]`.

It prints every difference, with the line that Tesseract read, for a person to look into.
"""

import argparse
import base64
import gzip
import importlib
import io
import os
import re
import subprocess
import tempfile
import unicodedata
from contextlib import closing
from itertools import groupby
from pathlib import Path

import trio
from PIL import Image

from orvima.hub.runtime import open_runtime
from orvima.settings import Inputs
from tests.support.site import LOOPBACK_ARGS, Site

PAGES = 6
SURE = 85
NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
NOT_SHOWN = re.compile(r'\[(?:f\d+:)?e\d+\]|(?:image|frame) "(?:[^"\\]|\\.)*"|options: .*')
NO_OTHER_SOURCES = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
APPS = ("gitea", "roundcube", "jupyter", "django_admin", "oscar", "wordpress")


def read_by_tesseract(png):
    """Each number that plain Tesseract is sure of, with its line."""
    picture = Image.open(io.BytesIO(png)).convert("L")
    picture.resize((picture.width * 2, picture.height * 2), Image.Resampling.LANCZOS).save(large := io.BytesIO(), "BMP")
    command, env = ["tesseract", "stdin", "stdout", "--psm", "11", "tsv"], os.environ | {"OMP_THREAD_LIMIT": "1"}
    table = subprocess.run(command, input=large.getvalue(), env=env, capture_output=True, check=True).stdout.decode()
    words = [row for line in table.splitlines()[1:] if (row := line.split("\t"))[11].strip()]
    lines = [list(line) for _, line in groupby(words, lambda row: row[2:5])]
    return [
        (number, " ".join(row[11] for row in line))
        for line in lines
        for word in line
        if float(word[10]) >= SURE
        for number in NUMBER.findall(word[11])
    ]


async def compare(session, url, name, keep):
    """How many numbers Tesseract read in the window, and how many of them the outline lacks."""
    await session.call("browse_navigate", {"url": url})
    await session.call("browse_wait_for", {"network_idle": True, "timeout_ms": 5000})
    outline = None
    # An app may still be drawing, so the picture counts only if the outline is the same before and after it.
    for _ in range(10):
        png = base64.b64decode((await session.call("browse_screenshot", {"format": "png"}))["image"]["data"])
        before, outline = outline, (await session.call("browse_snapshot", {"max_chars": 200_000})).get("page", "")
        if outline == before:
            break
    shown = NOT_SHOWN.sub(" ", outline)
    ours = {*NUMBER.findall(shown), *NUMBER.findall(unicodedata.normalize("NFKC", shown))}
    theirs = await trio.to_thread.run_sync(read_by_tesseract, png)
    lacking = [(number, line) for number, line in theirs if number not in ours]
    for number, line in lacking:
        print(f"{name}: {number} in {line!r}", flush=True)
    if keep:
        stem = keep / re.sub(r"\W+", "-", name)
        stem.with_suffix(".png").write_bytes(png)
        stem.with_suffix(".txt").write_text(outline)
    return len(theirs), len(lacking)


async def compare_all(options, home):
    browser_args = f"{LOOPBACK_ARGS} --window-size=1280,1400"
    env = {"PATH": os.environ["PATH"], "ORVIMA_HOME": home, "ORVIMA_BROWSER_ARGS": browser_args}
    settings, counts = Inputs({"headless": True}, env | {"ORVIMA_SENTINEL": "off"}, home).settings(), []
    async with open_runtime(Path(home)) as runtime, runtime.session(settings) as session:
        for name in options.apps:
            errands = importlib.import_module(f"bench.effects.errands.{name}").ERRANDS
            with importlib.import_module(f"bench.effects.apps.{name}").running() as app:
                await app.sign_in(session)
                starts = list(dict.fromkeys(each.start.args["url"] for each in errands))
                for start in starts[:: max(len(starts) // PAGES, 1)]:
                    counts.append(await compare(session, app.url + start, f"{name} {start}", options.keep))
        with closing(Site()) as site:
            for path in sorted(options.articles.glob("*.html.gz"))[::4] if options.articles else ():
                url = site.route(f"/{path.name}", gzip.decompress(path.read_bytes()), headers=NO_OTHER_SOURCES)
                counts.append(await compare(session, url, path.name, options.keep))
    read, lacking = map(sum, zip(*counts, strict=True))
    print(f"On {len(counts)} pages Tesseract read {read} numbers, and the outline lacks {lacking} of them.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=APPS, help=f"any of {', '.join(APPS)}")
    parser.add_argument("--articles", type=Path, help="a folder of gzipped pages, of which every fourth is read")
    parser.add_argument("--keep", type=Path, help="a folder for each page's picture and outline")
    with tempfile.TemporaryDirectory() as home:
        trio.run(compare_all, parser.parse_args(), home)


if __name__ == "__main__":
    main()
