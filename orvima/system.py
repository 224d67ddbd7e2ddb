"""Everything that differs between Linux, macOS and Windows."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import subprocess

MAC = sys.platform == "darwin"
WINDOWS = sys.platform == "win32"
# Windows cannot hand a child descriptors 3 and 4, so there the browser listens on a loopback port.
DEBUG_PIPE = not WINDOWS

_LINUX_NAMES = {
    "chrome": ("google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome"),
    "msedge": ("microsoft-edge", "microsoft-edge-stable", "/opt/microsoft/msedge/msedge"),
    "brave": ("brave-browser", "brave", "/opt/brave.com/brave/brave"),
    "chromium": ("chromium", "chromium-browser", "/usr/bin/chromium", "/snap/bin/chromium"),
}
_MAC_APPS = {"chrome": "Google Chrome", "msedge": "Microsoft Edge", "brave": "Brave Browser", "chromium": "Chromium"}
_WINDOWS_FILES = {
    "chrome": "Google/Chrome/Application/chrome.exe",
    "msedge": "Microsoft/Edge/Application/msedge.exe",
    "brave": "BraveSoftware/Brave-Browser/Application/brave.exe",
    "chromium": "Chromium/Application/chrome.exe",
}
# On Linux, on macOS, and the name of its Flatpak.
_USER_DATA = {
    "chrome": ("google-chrome", "Google/Chrome", "com.google.Chrome"),
    "msedge": ("microsoft-edge", "Microsoft Edge", "com.microsoft.Edge"),
    "brave": ("BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "com.brave.Browser"),
    "chromium": ("chromium", "Chromium", "org.chromium.Chromium"),
}


def browser_places(brand: str) -> list[str]:
    """Where a brand's executable may be: full paths, or names to look up on PATH."""
    if MAC:
        app = _MAC_APPS[brand]
        roots = (Path("/Applications"), Path.home() / "Applications")
        return [str(root / f"{app}.app/Contents/MacOS/{app}") for root in roots]
    if WINDOWS:
        # MCP clients pass on few variables, so the usual folders stand in for missing ones.
        drive = os.environ.get("SYSTEMDRIVE", "C:")
        folders = (
            os.environ.get("PROGRAMFILES", f"{drive}/Program Files"),
            os.environ.get("PROGRAMFILES(X86)", f"{drive}/Program Files (x86)"),
            str(_local_app_data()),
        )
        return [str(Path(folder) / _WINDOWS_FILES[brand]) for folder in folders]
    return list(_LINUX_NAMES[brand])


def config_folder() -> Path:
    """Where desktop apps keep a user's settings."""
    if MAC:
        return Path.home() / "Library/Application Support"
    variable, usual = ("APPDATA", "AppData/Roaming") if WINDOWS else ("XDG_CONFIG_HOME", ".config")
    return Path(os.environ.get(variable) or Path.home() / usual)


def _local_app_data() -> Path:
    return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")


def packaged_config_folders(app: str) -> list[Path]:
    """An app that Windows installed as a package has a config folder of its own, which hides the usual one."""
    return sorted(_local_app_data().glob(f"Packages/{app}_*/LocalCache/Roaming")) if WINDOWS else []


def user_data_folders(brand: str) -> list[Path]:
    """Where a brand keeps the user's everyday profiles."""
    linux, mac, flatpak = _USER_DATA[brand]
    if WINDOWS:
        return [_local_app_data() / Path(_WINDOWS_FILES[brand]).parents[1] / "User Data"]
    if MAC:
        return [config_folder() / mac]
    snap = [Path.home() / "snap/chromium/common/chromium"] if brand == "chromium" else []
    return [config_folder() / linux, Path.home() / ".var/app" / flatpak / "config" / linux, *snap]


def browser_install_hint() -> str:
    return install_hint(brew="--cask google-chrome", winget="Google.Chrome", apt="chromium")


def program_folders(windows_folder: str) -> list[str]:
    """Where installers put a program, since an app started from the desktop gets a short PATH."""
    if not WINDOWS:
        return ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin", "/snap/bin"]
    drive, home = os.environ.get("SYSTEMDRIVE", "C:"), Path.home()
    local = os.environ.get("LOCALAPPDATA", home / "AppData/Local")
    roots = (f"{drive}/Program Files", f"{drive}/Program Files (x86)", local, f"{local}/Programs")
    shims = (f"{local}/Microsoft/WinGet/Links", f"{home}/scoop/shims", f"{drive}/ProgramData/chocolatey/bin")
    return [*(f"{root}/{windows_folder}" for root in roots), *shims]


def install_hint(*, brew: str, winget: str, apt: str) -> str:
    return f"brew install {brew}" if MAC else f"winget install {winget}" if WINDOWS else f"sudo apt install {apt}"


def speech_command(text: Path, wav: Path, voice: str | None) -> tuple[list[str], dict[str, str]]:
    """A command, and variables for it, that has the system's own voice read a UTF-8 file into a WAV file."""
    if WINDOWS:
        script = (
            "$ErrorActionPreference = 'Stop'; Add-Type -AssemblyName System.Speech; "
            "$s = New-Object System.Speech.Synthesis.SpeechSynthesizer; "
            "if ($env:SAY_VOICE) { $s.SelectVoice($env:SAY_VOICE) }; $s.SetOutputToWaveFile($env:SAY_WAV); "
            "$s.Speak([IO.File]::ReadAllText($env:SAY_TEXT)); $s.Dispose()"
        )
        shell = Path(os.environ.get("SYSTEMROOT", "C:/Windows")) / "System32/WindowsPowerShell/v1.0/powershell.exe"
        variables = {"SAY_TEXT": str(text), "SAY_WAV": str(wav), "SAY_VOICE": voice or ""}
        return [str(shell), "-NoProfile", "-NonInteractive", "-Command", script], variables
    program = ["/usr/bin/say", "--data-format=LEI16@22050", "-o"] if MAC else ["espeak-ng", "-w"]
    return [*program, str(wav), "-f", str(text), *(["-v", voice] if voice else [])], {}


def has_display(desktop: Mapping[str, str]) -> bool:
    return MAC or WINDOWS or "DISPLAY" in desktop or "WAYLAND_DISPLAY" in desktop


def discard_typeahead() -> None:
    """Drop what has been typed at the terminal and not yet read."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def is_root() -> bool:
    if sys.platform == "win32":
        return False
    else:  # noqa: RET505 (mypy follows platform checks only through both branches)
        return os.geteuid() == 0


def with_debug_pipe(command: Sequence[str]) -> list[str]:
    """Wrap a command so that our pipes to its stdin and stdout become its descriptors 3 and 4."""
    return ["/bin/sh", "-c", 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null', *command]


def private_folder(path: Path) -> Path:
    """Create a folder that only its owner can enter. Windows honours the mode from Python 3.11.10."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not WINDOWS and path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def spawn_detached(command: Sequence[str], cwd: Path, log: IO[bytes]) -> "subprocess.Popen[bytes]":
    """Start a process that outlives this one and its process group or job. Its stdout is a pipe."""
    import subprocess

    def start(**options: Any) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, **options
        )

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return start(creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The client's job forbids leaving it.
            return start(creationflags=flags)
    else:
        return start(start_new_session=True)


def leave_parent() -> None:
    """Stop being a child of the starting process, whose client may end its whole tree."""
    if sys.platform != "win32" and os.fork():
        os._exit(0)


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
