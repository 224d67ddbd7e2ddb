"""A worker's child process: it runs the jobs that come on stdin, and answers each on stdout."""

import importlib
import os
import pickle
import struct
import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from orvima import system
from orvima.errors import expected

LENGTH = struct.Struct(">Q")


def framed(value: object) -> bytes:
    data = pickle.dumps(value)
    return LENGTH.pack(len(data)) + data


class Remote:
    """The hub's proxy for a module that only the child imports. Each attribute is a picklable call to that function."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, function: str) -> Callable[..., object]:
        return partial(_call, self._module, function)


def _call(module: str, function: str, /, *args: object, **options: object) -> object:
    return getattr(importlib.import_module(module), function)(*args, **options)


def _outcome(job: Callable[[], object]) -> tuple[Any, ...]:
    try:
        return "done", job()
    except ImportError as error:
        return "unimportable", str(error)
    except MemoryError:
        return "failed", "bad_argument", "That takes too much memory. Try something smaller.", {}
    except Exception as error:
        if failure := expected(error):
            return "failed", failure.code, str(failure), failure.facts
        traceback.print_exc()
        return "failed", "internal", f"That hit a fault ({type(error).__name__}); hub.log has the details.", {}


def main(memory_limit: int) -> None:
    if memory_limit:
        system.limit_memory(memory_limit)
    # Move the pipes off stdin and stdout, so that libraries and their subprocesses cannot corrupt the protocol.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    while header := jobs.read(LENGTH.size):
        data = jobs.read(LENGTH.unpack(header)[0])
        answers.write(framed(_outcome(lambda: pickle.loads(data)())))  # noqa: B023 (called at once)
        answers.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
