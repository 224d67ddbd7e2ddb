"""Checks the planner's wire format against a real server: `python -m bench.wire_format http://127.0.0.1:8080/v1`.

It passes if the server's model makes a tool call that Orvima runs, and the server then accepts that call and its
result in the next request. The model need not reach the goal.
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

import trio

from orvima.agent.goals import pursue
from orvima.hub.runtime import open_runtime
from tests.conftest import headless
from tests.support.site import Site


async def check(home, base, model, url):
    events = []

    async def progress(event):
        events.append(event)
        print(event)

    settings = headless(home, ORVIMA_LLM_BASE=base, ORVIMA_LLM_MODEL=model)._replace(max_steps=2)
    async with open_runtime(home) as runtime, runtime.session(settings) as dispatcher:
        outcome = await pursue(dispatcher, f"Navigate to the url {url}", trusted=False, progress=progress)
    print(outcome)
    first = next((at for at, event in enumerate(events) if "step" in event), len(events))
    checks = {
        "a native tool call was run": bool(outcome.steps),
        "its result was accepted": {"doing": "Thinking"} in events[first:] and outcome.code is None,
        "tokens were counted": outcome.tokens_in > 0 and outcome.tokens_out > 0,
    }
    for name, passed in checks.items():
        print(f"{'yes' if passed else 'NO '} {name}")
    return all(checks.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", help="the server's address")
    parser.add_argument("--model", default="local")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, closing(Site()) as site:
        url = site.page("<h1>Hours</h1><p>The shop opens at nine.", path="/hours")
        raise SystemExit(not trio.run(check, Path(home), options.base, options.model, url))


if __name__ == "__main__":
    main()
