"""Times reading and searching documents, and again at ten times the size: `python -m bench.documents`."""

import csv
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import openpyxl
import psutil
import pypdfium2

from bench.tools import Mcp, door_of
from orvima import system
from orvima.cdp.discovery import find_browser
from orvima.settings import Launch
from tests.support.site import Site

REPEATS = 3
FILE = {"Content-Type": "application/octet-stream"}
PAGES, ROWS = 500, 5000
PROSE = "<p>" + "The tenant shall keep every room in good repair, and pay for water, heat and light when due. " * 8


def rows(count):
    return [["Day", "Payee", "Amount"], *([f"2027-03-{n % 28 + 1:02}", f"Shop {n}", n + 0.5] for n in range(count))]


def make_files(folder):
    table = "<table cellpadding=4>" + "".join(f"<tr><td>{a}<td>{b}<td>{c}" for a, b, c in rows(12)) + "</table>"
    pages = (f"<h2 style='break-before: page'>Part {n}</h2>{PROSE * 3}{table}" for n in range(PAGES))
    (html := folder / "book.html").write_text("".join(pages))
    flags = ["--headless", f"--user-data-dir={folder / 'printer'}", f"--print-to-pdf={folder / '1.pdf'}"]
    flags += ["--disable-background-networking", *["--no-sandbox"] * system.is_root()]
    subprocess.run([find_browser(Launch()).path, *flags, html.as_uri()], check=True, capture_output=True)
    large = pypdfium2.PdfDocument.new()
    for _ in range(10):
        large.import_pages(pypdfium2.PdfDocument(folder / "1.pdf"))
    large.save(folder / "10.pdf")
    for scale in (1, 10):
        with (folder / f"{scale}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows(ROWS * scale))
        book = openpyxl.Workbook()
        for row in rows(ROWS * scale):
            book.active.append(row)
        book.save(folder / f"{scale}.xlsx")


def timed(door, tool, **args):
    began = time.perf_counter()
    reply = door.call(f"browse_{tool}", args)
    assert reply["ok"], reply
    return (time.perf_counter() - began) * 1000, reply


def workers():
    return {each for each in psutil.process_iter(["cmdline"]) if "orvima.tools.child" in (each.info["cmdline"] or ())}


def measure(file, site, folder):
    """Milliseconds for the first reply, with the worker's start, and for a search of it all; then the worker's MB."""
    others = workers()
    with door_of(Mcp, folder) as door:
        timed(door, "navigate", url=site.page("<p>Start"))
        if file.suffix == ".pdf":
            url = site.route(f"/{file.name}", file.read_bytes(), headers={"Content-Type": "application/pdf"})
            where, (first, reply) = {}, timed(door, "navigate", url=url)
            assert "[Page 1 of" in reply["page"] and "The tenant" in reply["page"], reply
        else:
            saved = timed(door, "download", url=site.route(f"/{file.name}", file.read_bytes(), headers=FILE))[1]
            where = {"path": saved["downloads"][0]["path"]}
            first, _ = timed(door, "extract", **where)
        search, reply = timed(door, "find", text="mortgage", **where)
        while "Time ran out" in reply.get("more", ""):
            further, reply = timed(door, "find", text="mortgage", **where)
            search += further
        return first, search, max(each.memory_info().rss for each in workers() - others) / 1e6


def main():
    missed = False
    with tempfile.TemporaryDirectory() as scratch, closing(Site()) as site:
        make_files(folder := Path(scratch))
        print("| File | First reply (ms) | Search of all (ms) | Worker (MB) |\n|---|---|---|---|")
        for kind, count, unit in (("pdf", PAGES, "pages"), ("csv", ROWS, "rows"), ("xlsx", ROWS, "rows")):
            figures = []
            for scale in (1, 10):
                runs = [measure(folder / f"{scale}.{kind}", site, folder) for _ in range(REPEATS)]
                figures.append([statistics.median(each) for each in zip(*runs, strict=True)])
                print(f"| {kind}, {count * scale:,} {unit} | {' | '.join(f'{each:,.0f}' for each in figures[-1])} |")
            # A fifth is allowed for noise.
            missed |= any(large > 12 * small for small, large in zip(*figures, strict=True))
            missed |= kind == "pdf" and figures[0][0] >= 1000
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
