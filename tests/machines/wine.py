"""Python for Windows under Wine, with Orvima's dependencies, built into `.cache/` on first use."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.support.packages import built_by

ROOT = Path(__file__).parents[2]
DEBIAN_PACKAGES = {"wine": "wine", "wine64": "wineserver", "gcc-mingw-w64-x86-64-win32": "x86_64-w64-mingw32-gcc"}
# Wine 8 lacks three things. Extensions that are written in Rust get their random numbers from this library.
RANDOM_DLL = """
int __stdcall SystemFunction036(void *, unsigned long);
__declspec(dllexport) int __stdcall ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count) & 1; }
"""
NO_WMI = "import sys; sys.modules['_wmi'] = None\n"
ONE_KIND_OF_SOCKET = """
_base_socket = _get_underlying_socket
_get_underlying_socket = lambda sock, which=None: _base_socket(sock)
"""


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def build(folder, requirements):
    python, packages = folder / "python", folder / "python/Lib/site-packages"
    run("micromamba", "create", "-qy", "-p", python, "--platform=win-64", "-c", "conda-forge", "python=3.12")
    run(
        *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--target", packages, *requirements),
        *("--python-platform=x86_64-pc-windows-msvc", "--python-version=3.12", "--only-binary=:all:"),
        "--link-mode=copy",  # A file is changed below, and a link would change it in uv's cache too.
    )
    library = python / "bcryptprimitives.dll"
    run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, "-xc", "-", "-ladvapi32", input=RANDOM_DLL.encode())
    (packages / "no_wmi.pth").write_text(NO_WMI)
    with (packages / "trio/_core/_io_windows.py").open("a") as module:
        module.write(ONE_KIND_OF_SOCKET)


def windows_python():
    if missing := [package for package, program in DEBIAN_PACKAGES.items() if not shutil.which(program)]:
        run("apt-get", "install", "-qq", "--no-install-recommends", *missing)
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return built_by(__name__, dependencies) / "python/python.exe"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows:
    """A Windows machine of its own. Its programs get this checkout's Orvima."""

    def __init__(self, folder):
        self.folder = folder
        self.python = windows_python()
        self.env = {name: os.environ[name] for name in ("PATH", "HOME", "USER") if name in os.environ} | {
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=",
            "LANG": "C.UTF-8",
            "PYTHONPATH": windows_path(ROOT),
            "PYTHONPYCACHEPREFIX": windows_path(self.python.parents[1] / "bytecode"),
            "ORVIMA_PORT": "0",
        }
        # It stays between commands, as the system does.
        (folder / "wine").mkdir()
        run("wineserver", "--persistent", env=self.env)
        run("wine", "wineboot", "--init", env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        (self.user_folder,) = (each for each in (folder / "wine/drive_c/users").iterdir() if each.name != "Public")

    def command(self, *words):
        return ["wine", str(self.python), *words]

    def start(self, *words, **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(self.command(*words), env=self.env | env, cwd=self.folder, **pipes)

    def orvima(self, *words, **env):
        return finished(self.start("-m", "orvima", *words, **env))

    def shut_down(self):
        subprocess.run(["wineserver", "--kill"], env=self.env, check=False)


def finished(process):
    """Its status, output and errors. The pipes may never end, since under Wine a hub inherits them."""
    with process:
        process.stdin.close()
        status = process.wait(180)
        for pipe in (process.stdout, process.stderr):
            os.set_blocking(pipe.fileno(), False)
        return status, *((pipe.read() or b"").decode(errors="replace") for pipe in (process.stdout, process.stderr))


if __name__ == "__main__":
    build(Path(sys.argv[1]), sys.argv[2:])
