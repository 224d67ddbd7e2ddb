"""Starting, limiting and ending processes."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import subprocess


def is_root() -> bool:
    if sys.platform == "win32":
        return False
    else:  # noqa: RET505 (mypy follows platform checks only through both branches)
        return os.geteuid() == 0


def spawn_detached(command: Sequence[str], cwd: Path, log: IO[bytes]) -> "subprocess.Popen[bytes]":
    """Start a process that outlives this one and its process group or job. Its stdout is a pipe."""
    import subprocess

    def start(words: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(words, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, **options)

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return start(command, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The client's job forbids leaving it.
            return start(command, creationflags=flags)
    else:
        # The shell leaves at once, so a client that ends its whole tree misses the process. A fork in Python would do
        # the same, but macOS does not support its Keychain in a process that was forked and has run no exec.
        return start(["/bin/sh", "-c", '"$0" "$@" &', *command], start_new_session=True)


def interrupt(process: "subprocess.Popen[bytes]", seconds: float) -> None:
    """Ask a program to finish, as Ctrl-C does, and wait. Windows can only kill one with a window, so it is left."""
    if sys.platform != "win32":
        import signal
        from subprocess import TimeoutExpired

        process.send_signal(signal.SIGINT)
        with suppress(TimeoutExpired):
            process.wait(seconds)


def end_with_us(pid: int) -> Callable[[], object]:
    """On Windows, have a process and its children die with this one, or when the result is called.

    Elsewhere a browser ends when its debugging pipe closes.
    """
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose LimitFlags follow two 64-bit times.
        limits = (wintypes.DWORD * (36 if sys.maxsize > 2**32 else 28))()
        limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        process = wintypes.HANDLE(kernel.OpenProcess(0x0101, False, pid))  # SET_QUOTA | TERMINATE
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)
        return lambda: kernel.CloseHandle(job)
    else:  # noqa: RET505
        return lambda: None


class ProcessGroup:
    """A child process and its descendants. They are killed by `end`, or when this process dies."""

    def __init__(self) -> None:
        import subprocess

        self._end_job: Callable[[], object] = lambda: None
        if sys.platform == "win32":
            self.options: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
        else:
            # The group's leader kills it when its input closes.
            guard = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
            self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0)
            self.options: dict[str, Any] = {"process_group": self._guard.pid}

    def adopt(self, pid: int) -> None:
        """Call this for the child that was started with `options`."""
        self._end_job = end_with_us(pid)

    def end(self) -> None:
        self._end_job()
        if sys.platform != "win32":
            self._guard.communicate()


def limit_memory(most: int) -> None:
    """Have this process get MemoryError past so many bytes. Only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (most if hard < 0 else min(most, hard), hard))
