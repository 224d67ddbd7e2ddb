"""Concurrent sessions under random cancels, pauses, closed tabs and kills: `python -m bench.chaos`.

Each click posts a word of its own, and the site's count of that word is compared with the click's reply.
"""

import argparse
import itertools
import json
import random
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import psutil
import trio

from tests.support.hub import Home, await_end
from tests.support.site import Site, free_port

PAGE = """<label>Word <input id=word></label><p id=done></p><button onclick="const sent = word.value;
  fetch('/cart', {method: 'POST', body: sent}).then(() => (done.textContent = 'Added ' + sent))">Add to cart</button>"""
HANG_SECONDS = 60
# After these errors a click may or may not have landed. Any other failure promises that it did not.
UNSURE = ("outcome_unknown", "cancelled", "abandoned", "expectation")


class Chaos:
    def __init__(self, home, url, calls, seed):
        self.home, self.url, self.most, self.seed = home, url, calls, seed
        self.calls = 0
        self.codes, self.faults = Counter(), Counter()
        self.clicks = {}
        self.hangs = []
        self.processes = set()
        self.debugging_port = free_port()
        home.env["ORVIMA_BROWSER_ARGS"] += f" --remote-debugging-port={self.debugging_port}"

    async def call(self, client, tool, patience=HANG_SECONDS, **args):
        self.calls += 1
        reply = {"ok": False, "code": "abandoned"}
        with trio.move_on_after(patience) as wait:
            reply = (await client.call_tool(f"browse_{tool}", args)).meta["orvima/reply"]
        if wait.cancelled_caught and patience == HANG_SECONDS:
            self.hangs.append(f"{tool} {args}")
        self.codes[reply.get("code", "ok")] += 1
        return reply

    async def meddle(self, client, dice, url):
        """Something that a client or its user does while a call is under way."""
        await trio.sleep(dice.uniform(0, 0.06))
        fault = dice.choice(["cancel", "pause", "tab closed by its client", "tab closed by its user"])
        self.faults[fault] += 1
        if fault == "tab closed by its client":
            await self.call(client, "close_tab")
        elif fault == "tab closed by its user":
            await trio.to_thread.run_sync(self.close_as_user, url)
        else:
            await self.call(client, "control", action=fault)
        if fault == "pause":
            await trio.sleep(dice.uniform(0, 0.1))
            await self.call(client, "control", action="resume")

    def close_as_user(self, url):
        """Close the tab behind Orvima's back, through the debugging port of the browser that this run started."""
        with suppress(OSError, HTTPException):  # The browser has been killed.
            endpoint = f"http://127.0.0.1:{self.debugging_port}/json"
            with urlopen(f"{endpoint}/list", timeout=5) as tabs:
                for tab in json.load(tabs):
                    if tab["url"] == url:
                        urlopen(f"{endpoint}/close/{tab['id']}", timeout=5).close()

    async def play_round(self, client, dice, url, word):
        """Make one round of calls. Returns False if the page has to be opened again."""

        async def call(tool, chance, *patience, **args):
            async with trio.open_nursery() as nursery:
                if dice.random() < chance:
                    nursery.start_soon(self.meddle, client, random.Random(dice.random()), url)
                return await self.call(client, tool, *patience, **args)

        if dice.random() < 0.3 and not (await call(dice.choice(["snapshot", "extract", "reload"]), 0.05))["ok"]:
            return False
        if not (await call("fill", 0.02, selector="input", text=word)).get("verified"):
            return False
        patience = dice.uniform(0, 0.06) if dice.random() < 0.05 else HANG_SECONDS
        self.faults["request cancelled"] += patience < HANG_SECONDS
        reply = self.clicks[word] = await call("click", 0.15, patience, selector="button")
        # A click that may still be under way would post the next word too.
        return bool(reply.get("verified"))

    async def session(self, number):
        dice, words = random.Random(f"{self.seed} {number}"), (f"w{number}x{n}." for n in itertools.count())
        url = f"{self.url}?session={number}"
        while self.calls < self.most:
            async with self.home.client("--headless", mode=dice.choice(["legacy", "auto"])) as client:
                while self.calls < self.most and dice.random() < 0.95:
                    going = (await self.call(client, "navigate", url=url))["ok"]
                    while going and self.calls < self.most:
                        going = await self.play_round(client, dice, url, next(words))
            self.faults["client left"] += 1

    async def kill_now_and_then(self):
        dice = random.Random(self.seed)
        while True:
            due = self.calls + dice.randint(100, 400)
            while self.calls < due:  # noqa: ASYNC110
                await trio.sleep(0.02)
            with suppress(
                psutil.Error, AttributeError, IndexError
            ):  # The process has not restarted since the last kill.
                hub = self.home.hub
                family = hub.children(recursive=True)
                self.processes.update([hub, *family])
                renderers = [each for each in family if "--type=renderer" in " ".join(each.cmdline())]
                kind = dice.choice(["renderer", "renderer", "browser", "hub"])
                {"renderer": dice.choice(renderers), "browser": family[0], "hub": hub}[kind].kill()
                self.faults[f"{kind} killed"] += 1

    async def run(self, sessions):
        async with trio.open_nursery() as killer:
            killer.start_soon(self.kill_now_and_then)
            async with trio.open_nursery() as nursery:
                for number in range(sessions):
                    nursery.start_soon(self.session, number)
            killer.cancel_scope.cancel()


def findings(chaos, posts):
    verified = [word for word, reply in chaos.clicks.items() if reply.get("verified")]
    refused = [word for word, reply in chaos.clicks.items() if not reply["ok"] and not _unsure(reply)]
    with closing(sqlite3.connect(chaos.home.path / "journal.sqlite3")) as db:
        recorded = " ".join(row[0] for row in db.execute("SELECT outcome FROM steps WHERE outcome LIKE '%Added%'"))
    return {
        "hangs": chaos.hangs,
        "false successes": [word for word in verified if not posts[word]],
        "false refusals": [f"{word} {chaos.clicks[word]}" for word in refused if posts[word]],
        "duplicated actions": [word for word, count in posts.items() if count > 1 or word not in chaos.clicks],
        "acknowledged steps missing from the journal": [word for word in verified if word not in recorded],
        "faults in Orvima": ["see hub.log"] * chaos.codes["internal"],
    }


def _unsure(reply):
    return reply["code"] in UNSURE and (reply["code"] != "cancelled" or reply.get("outcome_unknown"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--sessions", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, closing(Site()) as site:
        site.route("/cart", delay=0.005)
        chaos = Chaos(Home(Path(scratch) / "home"), site.page(PAGE), options.calls, options.seed)
        try:
            trio.run(chaos.run, options.sessions)
        finally:
            chaos.home.stop_hub()
        await_end(chaos.processes)
        found = findings(chaos, Counter(each[2].decode() for each in site.requests("POST", "/cart")))
        log = (chaos.home.path / "hub.log").read_text()
    print(f"{chaos.calls:,} calls, {len(chaos.clicks):,} of them clicks; seed {options.seed}; no process left behind")
    print(f"faults: {dict(chaos.faults)}\nreplies: {dict(chaos.codes)}")
    for name, cases in found.items():
        print(f"{name}: {len(cases)}", *cases[:5], sep="\n  ")
    print(log[-3000:], end="")
    return any(found.values())


if __name__ == "__main__":
    raise SystemExit(main())
