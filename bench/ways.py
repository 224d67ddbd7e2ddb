"""Times the ways into the user's browser, with a real window and a real MCP client: `python -m bench.ways`."""

import argparse
import os
import socket
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from anyio.from_thread import start_blocking_portal

from bench import pages
from bench.client import Server, text_of
from tests.support.hub import ORVIMA, Home, display
from tests.support.site import Site
from tests.support.ways import way_in

SILENT_SECONDS = 2


def timed(server, tool, wanted, **arguments):
    began = time.perf_counter()
    reply = text_of(server.call(tool, **arguments))
    spent = (time.perf_counter() - began) * 1000
    assert wanted in reply, reply
    return spent


def compare_steps(client, user, site, repeats):
    """Time the two connections alternately, in one browser, each in a background tab."""
    url = pages.serve(site)["small"]
    samples = defaultdict(lambda: defaultdict(list))
    with closing(client("--attach", user.http_url)) as direct, closing(client("--extension")) as relayed:
        ways = {"direct": direct, "extension": relayed}
        for server in ways.values():
            server.call("browse_navigate", url=url)
        for number in range(1, repeats + 1):
            for way, server in ways.items():
                word = f"#{number}."
                samples["click"][way].append(timed(server, "browse_click", word, selector="button[onclick*=Counted]"))
                samples["fill"][way].append(timed(server, "browse_fill", word, selector="[oninput*=Noted]", text=word))
                samples["snapshot"][way].append(timed(server, "browse_snapshot", "Part 7"))
                samples["screenshot"][way].append(timed(server, "browse_screenshot", "width"))
        for _ in range(repeats):
            for way, server in ways.items():
                samples["navigate"][way].append(timed(server, "browse_navigate", "Part 7", url=url))
    for step, by_way in samples.items():
        near, far = (statistics.median(by_way[way]) for way in ways)
        report(f"{step}, extension over direct ({far:.1f} ms, {near:.1f} ms)", far / near, 2)


def attach_in_a_crowd(client, user, site, tabs, repeats):
    pages.serve(site)
    small = site.routes["/small"].body
    for number in range(tabs - 3 - len(user.targets())):
        user.open(site.page(f"<title>Other {number}</title>{small}"), background=True)
    user.open(site.page("<title>Asleep</title>"), background=True)
    user.open(site.page(f"<title>Wanted</title>{small}"), background=True)
    user.discard("Asleep")
    user.hang(user.open(site.page("<title>Hung</title>", host="localhost"), background=True), site)
    samples = []
    for _ in range(repeats):  # Each connects afresh, since the last client's connection ended with it.
        with closing(client("--attach", user.http_url, "--attach-tab", "wanted")) as server:
            samples.append(timed(server, "browse_snapshot", "Part 7"))
    row = f"first snapshot among {len(user.targets())} tabs, ms"
    report(f"{row}, the hub's first attach", samples[0], 500)
    report(f"{row}, median", statistics.median(samples), 500)


def never_answered(client):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with closing(client("--attach", url, ORVIMA_ATTACH_TIMEOUT=str(SILENT_SECONDS))) as server:
            began = time.perf_counter()
            result = server.request("tools/call", {"name": "browse_snapshot", "arguments": {}})
            assert result["_meta"]["orvima/reply"]["code"] == "timeout", result
            report(
                f"a silent endpoint fails, s (time-out {SILENT_SECONDS})",
                time.perf_counter() - began,
                SILENT_SECONDS + 0.25,
            )


def report(row, figure, most):
    print(f"{row:<66} {figure:8.2f}   target {most:<5g} {'ok' if figure <= most else 'MISSED'}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--tabs", type=int, default=30)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        home, site = Home(folder / "home"), stack.enter_context(closing(Site()))
        portal, screen = stack.enter_context(start_blocking_portal("trio")), stack.enter_context(display())
        _, user = stack.enter_context(way_in("extension", portal, home.path, folder / "profile", screen))

        def client(*flags, **env):
            return Server([*ORVIMA, "mcp", *flags], home.env | env, os.curdir)

        stack.callback(home.stop_hub)
        stack.enter_context(closing(client()))  # Keeps the hub running.
        attach_in_a_crowd(client, user, site, options.tabs, min(options.repeats, 7))
        compare_steps(client, user, site, options.repeats)
        never_answered(client)


if __name__ == "__main__":
    main()
