"""`orvima run`, `research` and `recipe`, as real processes."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from orvima.journal import reading
from orvima.journal.store import Store
from tests.agent.test_planner import write_and_send
from tests.agent.test_research import articles, reader
from tests.support.endpoint import call, finish
from tests.support.hub import ORVIMA

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal or SIGINT")


def on_terminal(home, *args, prompt=None, typed=b"y\n"):
    """Returns the exit status and all that was shown."""
    ours, theirs = os.openpty()
    shown = b""
    with subprocess.Popen([*ORVIMA, *args], env=home.env, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
                if prompt and prompt in shown:
                    prompt = None
                    os.write(ours, typed)
        except OSError:  # How Linux says that the other end has closed.
            pass
    os.close(ours)
    return process.returncode, shown.decode()


@posix
def test_a_run_is_saved_reviewed_and_replayed_with_no_model(home, endpoint, contact, site):
    home.env |= {"ORVIMA_LLM_BASE": endpoint.url, "ORVIMA_APPROVAL_WAIT": "1"}
    script = (call("browse_navigate", url=contact), write_and_send, finish("Sent."))
    endpoint.script(*script)
    piped = home.run("run", "--headless", "--json", "tell support My lamp is broken")
    assert (piped.returncode, json.loads(piped.stdout)["code"], site.requests("POST", "/sent")) == (1, "held", [])
    why = json.loads(piped.stdout)["answer"]
    assert all(each in why for each in ("held as outward", "stdin is a terminal", "orvima dashboard")), why
    assert "no terminal to ask on, so it waits 1 s" in piped.stderr
    assert "cannot become a recipe" in home.run("recipe", "save", "tell").stderr

    endpoint.script(*script)
    status, shown = on_terminal(home, "run", "--headless", "tell support My lamp is broken")
    assert status == 0
    assert all(each in shown for each in ('click button "Send message"', "300 tokens in", "Sent."))

    del home.env["ORVIMA_LLM_BASE"]
    assert 'goal: "tell support {your_message}"' in home.run("recipe", "save", "tell").stdout
    assert home.run("recipe", "review", "tell", input="y\n").returncode == 1
    assert on_terminal(home, "recipe", "review", "tell", prompt=b"[N]o", typed=b"\n")[0] == 1
    assert "orvima recipe review tell" in home.run("run", "--headless", "tell support hi").stdout
    assert on_terminal(home, "recipe", "review", "tell", prompt=b"[N]o")[0] == 0
    assert home.run("recipe", "list").stdout.split()[:2] == ["tell", "reviewed"]
    assert on_terminal(home, "recipe", "run", "--headless", "tell", "your_message=Again", prompt=b"Allow?")[0] == 0
    assert [body for _, _, body, _ in site.requests("POST", "/sent")] == [
        b"message=My+lamp+is+broken",
        b"message=Again",
    ]


@posix
def test_ctrl_c_ends_the_run_cleanly(home, endpoint):
    over = threading.Event()
    endpoint.script(lambda request: over.wait(60) and finish())
    env = home.env | {"ORVIMA_LLM_BASE": endpoint.url}
    with subprocess.Popen([*ORVIMA, "run", "--json", "think"], env=env, stdout=-1, stderr=-1, text=True) as process:
        assert endpoint.asked.acquire(timeout=100)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["ok"], "Traceback" in err) == (130, False, False)
    home.stop_hub()
    over.set()
    with closing(Store(home.path / "journal.sqlite3")) as store:
        assert reading.runs(None, None, 1, store)[0]["answer"] == "It was cancelled."


def test_research_prints_its_report_and_bad_usage_is_named(home, endpoint, site):
    [url] = articles(site, 1)
    refused = home.run("research", "How heavy?", "--url", url)
    assert (refused.returncode, "ORVIMA_LLM_BASE" in refused.stderr) == (1, True)
    assert [home.run(*args).returncode for args in (("research", "Why?", "--tabs", "0"), ("run", " "))] == [2, 2]
    endpoint.answer = reader
    done = home.run("research", "--headless", "How heavy?", "--url", url, ORVIMA_LLM_BASE=endpoint.url)
    assert done.returncode == 0
    assert done.stdout.startswith("# How heavy?\n\nThey differ [1].")


@posix
@pytest.mark.slow
def test_saving_asks_on_a_terminal_and_lists_its_questions_elsewhere(home):
    for words in (("navigate", "url=acme.test/products/anvil"), ("fill", "selector=[type=number]", "text=2")):
        assert home.run("call", "--mode", "demo", "--session", "s", f"browse_{words[0]}", *words[1:]).returncode == 0
    save = ("recipe", "save", "pack", "--session", "s", "--goal", "pack 2 for floor 2")
    piped = home.run(*save)
    assert (piped.returncode, "pack 2 for floor [2]" in piped.stderr, "--answer" in piped.stderr) == (1, True, True)
    assert json.loads(home.run(*save, "--json").stdout)["questions"][0]["id"] == "quantity"
    status, shown = on_terminal(home, *save, prompt=b"Your answer", typed=b"7\n1\n")
    assert (status, 'goal: "pack {quantity} for floor 2"' in shown) == (0, True)
    assert on_terminal(home, "recipe", "review", "pack", prompt=b"[N]o")[0] == 0
    assert home.run("run", "--mode", "demo", "pack five for floor 2").stdout.endswith('Values used: quantity = "5"\n')
    assert home.run("recipe", "withdraw", "pack").returncode == 0
    assert home.run("recipe", "list").stdout.split()[:2] == ["pack", "unreviewed"]
    assert "part of the demo" in home.run("recipe", "delete", "buy", "--mode", "demo").stderr
    assert home.run("recipe", "delete", "pack").returncode == 0
    assert 'goal: "pack 2 for floor {quantity}"' in home.run(*save, "--answer", "quantity=2").stdout


def test_a_shell_session_is_saved_by_its_name(home):
    for name, page in (("help desk", "help"), ("other", "cart")):
        home.run("call", "--mode", "demo", "--session", name, "browse_navigate", f"url=acme.test/{page}")
    assert 'navigate "/help"' in home.run("recipe", "save", "one", "--session", "help desk").stdout
    assert "no session with the id or name 'bank'" in home.run("recipe", "save", "two", "--session", "bank").stderr
