"""Times the live view and the controls, against a real hub and MCP client: `python -m bench.dashboard`."""

import argparse
import base64
import io
import json
import socket
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from PIL import Image

from bench import pages
from bench.client import Server
from tests.support.hub import ORVIMA, Home
from tests.support.site import Site
from tests.web.support import serving

# Each change paints a distinct grey, so a frame shows which change it has.
CHANGING = """<script>let n = 0; setInterval(() => {
  const grey = (++n % 25) * 10; document.documentElement.style.background = `rgb(${grey} ${grey} ${grey})`; did([n % 25, Date.now()])
}, 333)</script>"""
ANIMATED = """<style>@keyframes slide { to { left: 900px } }</style><h1>Inventory</h1>
<div style="position:absolute;left:0;width:200px;height:200px;background:teal;animation:slide 2s linear infinite alternate"></div>"""
TYPING = '<input onkeydown="did(Date.now())">'
VIEWERS = 20


class Bench:
    def __init__(self, served, client, site, scale):
        self.served, self.client, self.site, self.scale = served, client, site, scale
        self.api = served.human
        self.session = self.api.get("/sessions").json()["sessions"][0]["id"]
        self.repeats = max(int(20 * scale), 3)

    def open(self, html):
        self.client.call("browse_navigate", url=self.site.page(html))

    def page_log(self):
        return self.client.call("browse_eval", expression="log")["_meta"]["orvima/reply"]["result"]

    def frames_for(self, seconds):
        """When each frame came, by the clock that the page reads too, and its picture."""
        with self.api.events(f"/sessions/{self.session}/events") as events:
            events.next("frame")
            frames, end = [], time.time() + seconds
            while time.time() < end:
                data = events.next("frame")["data"]
                frames.append((time.time() * 1000, data))
        return frames

    @contextmanager
    def viewer(self, reads=True):
        """A viewer that makes the dashboard's requests, and draws nothing."""
        with socket.create_connection(("127.0.0.1", self.served.port)) as connection:
            head = f"Host: 127.0.0.1:{self.served.port}\r\nAuthorization: Bearer {self.served.token}"
            connection.sendall(f"GET /api/events?session={self.session} HTTP/1.1\r\n{head}\r\n\r\n".encode())
            seen = b""
            while b"event: frame" not in seen:
                seen += connection.recv(1 << 20)

            def drain():
                with suppress(OSError):
                    while connection.recv(1 << 20):
                        pass

            if reads:
                threading.Thread(target=drain, daemon=True).start()
            yield
            connection.shutdown(socket.SHUT_RDWR)

    def latency(self):
        self.open(CHANGING)
        arrivals = {}
        for at, data in self.frames_for(min(self.repeats / 3, 7)):
            grey = Image.open(io.BytesIO(base64.b64decode(data))).getpixel((50, 50))[0]
            arrivals.setdefault(round(grey / 10), at)
        changes = self.page_log()
        delays = [
            [at - when for shade, when in changes if shade == grey and when <= at] for grey, at in arrivals.items()
        ]
        return statistics.median(min(each) for each in delays if each)

    def frame_rate(self):
        self.open(ANIMATED)
        frames = self.frames_for(5 * self.scale)
        return (len(frames) - 1) * 1000 / (frames[-1][0] - frames[0][0])

    def _interrupted(self, action, tool, **args):
        """When `action` was sent and answered, and when the call that it cut into ended."""

        def call():
            reply = self.client.request("tools/call", {"name": tool, "arguments": args})["_meta"]["orvima/reply"]
            assert reply["code"] == "cancelled", json.dumps(reply)
            return time.time() * 1000

        with ThreadPoolExecutor() as pool:
            running = pool.submit(call)
            time.sleep(0.3)
            sent = time.time() * 1000
            self.api.steer(self.session, action)
            answered = time.time() * 1000
            if action == "pause":
                time.sleep(0.2)
                self.api.steer(self.session, "cancel")
                self.api.steer(self.session, "resume")
            return sent, answered, running.result()

    def pause(self):
        """Time a pause during typing, until it is acknowledged and the page has had its last key."""
        self.open(TYPING)
        sent, answered, _ = self._interrupted("pause", "browse_type", selector="input", text="a" * 2000)
        return max([answered, *self.page_log()]) - sent

    def cancel(self):
        sent, _, ended = self._interrupted("cancel", "browse_wait", ms=30_000)
        return ended - sent

    def slowdown(self):
        self.client.call("browse_navigate", url=pages.serve(self.site)["small"])
        times = {False: [], True: []}
        for watched in (False, True) * 3:
            with ExitStack() as stack:
                if watched:
                    stack.enter_context(self.viewer())
                for _ in range(self.repeats):
                    began = time.perf_counter()
                    self.client.call("browse_click", selector="button[onclick*=Counted]")
                    times[watched].append(time.perf_counter() - began)
        return statistics.median(times[True]) / statistics.median(times[False])

    def growth(self):
        self.open(ANIMATED)
        with ExitStack() as stack:
            for number in range(VIEWERS):
                stack.enter_context(self.viewer(reads=number > 0))
            time.sleep(10 * self.scale)
            before = self.served.home.hub.memory_info().rss
            time.sleep(40 * self.scale)
            return (self.served.home.hub.memory_info().rss - before) / 1e6

    def report(self):
        def median(measure):
            return lambda: statistics.median(measure() for _ in range(self.repeats))

        rows = [
            ("page change to viewer, median ms", self.latency, "at most", 100),
            ("frames a second of an animated page", self.frame_rate, "at least", 20),
            ("pause takes hold, median ms", median(self.pause), "at most", 50),
            ("cancel ends a wait, median ms", median(self.cancel), "at most", 50),
            ("watched click over unwatched, medians", self.slowdown, "at most", 1.5),
            (
                f"hub's growth in {40 * self.scale:g} s with {VIEWERS} viewers, one stalled, MB",
                self.growth,
                "at most",
                3,
            ),
        ]
        print("| Measure | Figure | Target |\n|---|---|---|")
        all_met = True
        for name, measure, bound, target in rows:
            figure = measure()
            met = figure <= target if bound == "at most" else figure >= target
            print(f"| {name} | {figure:.2f} | {bound} {target}{'' if met else ', MISSED'} |", flush=True)
            all_met &= met
        return all_met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="below 1 for a quick look")
    scale = parser.parse_args().scale
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        home, site = Home(Path(scratch) / "home"), Site()
        stack.callback(site.close)
        stack.callback(home.stop_hub)
        served = stack.enter_context(serving(home))
        client = Server([*ORVIMA, "mcp", "--headless"], home.env | {"ORVIMA_TYPE_DELAY_MS": "2"}, None)
        stack.callback(client.close)
        return 0 if Bench(served, client, site, scale).report() else 1


if __name__ == "__main__":
    raise SystemExit(main())
