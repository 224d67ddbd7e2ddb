"""What the optional toolsets share: the worker process, missing extras, and local paths."""

import os
import subprocess
import sys
import tempfile
import time
import tomllib
from functools import partial
from pathlib import Path

import psutil
import pytest
import trio

from orvima.actors import open_supervisor
from orvima.errors import OrvimaError
from orvima.tools.extras import EXTRAS, Extra, Program
from orvima.tools.paths import fresh, readable
from orvima.tools.worker import Worker
from tests.conftest import headless

ABSENT = Extra("spare", {"json": "json>=1", "no_such_module": "no-such-library<2"}, (Program("nosuch", "get it", ""),))
# Starts a program, says so in a file, then holds the interpreter's lock for hours.
RUNAWAY = """
import os, pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
pathlib.Path(note + "~").write_text(f"{os.getpid()} {child.pid}")
os.rename(note + "~", note)
9 ** 9 ** 9
"""
HUB = """
import sys, trio
from pathlib import Path
from tests.test_worker import Spare, headless, open_supervisor, runaway
async def main(note):
    async with open_supervisor() as supervisor:
        await supervisor.start(Spare(headless(note.parent))).run(runaway(note), 600)
trio.run(main, Path(sys.argv[1]))
"""


class Spare(Worker):
    extra = ABSENT


def runaway(note):
    return partial(exec, RUNAWAY, {"note": str(note)})


async def until(condition):
    with trio.fail_after(120):
        while not condition():  # noqa: ASYNC110 (other processes give no signal)
            await trio.sleep(0.02)


def ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def failure(awaitable):
    with pytest.raises(OrvimaError) as caught:
        await awaitable
    return caught.value


@pytest.fixture
async def worker(tmp_path):
    async with open_supervisor() as supervisor:
        yield supervisor.start(Spare(headless(tmp_path)))


async def test_one_warm_process_serves_calls_and_survives_their_errors(worker):
    pid = await worker.run(os.getpid, 60)
    assert pid != os.getpid()
    await worker.run(partial(print, "a library's chatter", flush=True), 60)
    assert await worker.run(partial(bytes.upper, b"a" * 3_000_000), 60) == b"A" * 3_000_000
    refusal = "from orvima.errors import OrvimaError; raise OrvimaError('not_found', 'No.', tried=2)"
    refused = await failure(worker.run(partial(exec, refusal), 60))
    assert refused.reply() == {"ok": False, "code": "not_found", "error": "No.", "tried": 2}
    assert (await failure(worker.run(partial(int, "x"), 60))).code == "internal"
    assert await worker.run(os.getpid, 60) == pid


async def test_a_time_out_or_crash_costs_one_call_and_leaves_nothing(worker):
    pid, scratch = await worker.run(os.getpid, 60), await worker.run(tempfile.mkdtemp, 60)
    late = await failure(worker.run(partial(time.sleep, 600), 0.05, "Try less."))
    assert (late.code, str(late)) == ("timeout", "That took over 0.05 s and was stopped. Try less.")
    assert ended(pid) and not await trio.Path(scratch).exists()
    for _ in range(5):  # More than a supervisor's budget of restarts.
        assert (await failure(worker.run(partial(os._exit, 1), 60))).code == "crashed"
    assert await worker.run(partial(abs, -2), 60) == 2


async def test_cancelling_kills_the_job_and_what_it_started(worker, tmp_path):
    note = tmp_path / "pids"
    async with trio.open_nursery() as nursery:
        nursery.start_soon(worker.run, runaway(note), 600)
        await until(note.exists)
        nursery.cancel_scope.cancel()
    await until(lambda: all(map(ended, note.read_text().split())))
    assert await worker.run(partial(abs, -2), 60) == 2


async def test_a_busy_worker_dies_with_a_killed_hub(tmp_path):
    note = tmp_path / "pids"
    command = [sys.executable, "-c", HUB, str(note)]
    hub = await trio.lowlevel.open_process(command, cwd=Path(__file__).parents[1], stdin=subprocess.DEVNULL)
    try:
        await until(note.exists)
    finally:
        hub.kill()
        await hub.wait()
    await until(lambda: all(map(ended, note.read_text().split())))


async def test_an_idle_process_ends_and_the_next_call_starts_another(worker):
    worker.idle_seconds = 0.01
    pid = await worker.run(os.getpid, 60)
    await until(lambda: ended(pid))
    assert await worker.run(os.getpid, 60) != pid


async def test_a_library_that_does_not_load_is_unavailable(worker):
    error = await failure(worker.run(partial(exec, "import no_such_module"), 60))
    assert error.code == "unavailable" and "no-such-library<2" in str(error)


def test_a_missing_extra_names_the_commands_that_install_it(tmp_path):
    settings = headless(tmp_path)
    with pytest.raises(OrvimaError) as caught:
        ABSENT.require(settings)
    assert caught.value.code == "unavailable"
    assert all(part in str(caught.value) for part in (sys.executable, '"no-such-library<2"', "get it"))
    assert ABSENT.advice(settings, "json") is None
    assert "get it" not in ABSENT.advice(settings, "no_such_module")
    assert ABSENT.advice(headless(tmp_path, ORVIMA_NOSUCH_PATH=sys.executable), "nosuch") is None


def test_a_library_with_no_build_for_this_python_is_explained_and_not_offered(tmp_path):
    extra = Extra("odd", {"no_such_a": "aaa", "no_such_b": "bbb"}, unbuilt={"no_such_b": "Use another Python."})
    assert extra.advice(headless(tmp_path), "no_such_b") == "Use another Python."
    advice = extra.advice(headless(tmp_path))
    assert "Use another Python." in advice and advice.endswith('"aaa"')


def test_install_commands_name_what_the_extras_require():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for extra in EXTRAS:
        required = (each.partition(";")[0] for each in project["optional-dependencies"][extra.name])
        assert sorted(extra.packages.values()) == sorted(required)


def test_paths_keep_orvimas_own_files_private_and_overwrite_nothing(tmp_path):
    settings = headless(tmp_path)
    (tmp_path / "hub.json").touch()
    first, second = fresh("../plot.png", settings), fresh("../plot.png", settings)
    assert first != second and first.parent == second.parent == settings.download_dir
    assert readable(str(first), settings) == first.resolve()
    for text, code in [("downloads/../hub.json", "blocked"), ("downloads", "not_found"), ("a\0", "bad_argument")]:
        with pytest.raises(OrvimaError) as caught:
            readable(text, settings)
        assert caught.value.code == code
