"""Real apps and widgets, installed into `.cache/` on first use and served on loopback."""

import hashlib
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from filelock import FileLock

CACHE = Path(__file__).parents[2] / ".cache" / "apps"
TODOMVC = ("todomvc@0.1.1",)
WIDGETS = (
    "@shoelace-style/shoelace@2.20.1",
    "ag-grid-community@36.3.0",
    "flatpickr@4.6.13",
    "jquery@3.7.1",
    "quill@2.0.3",
    "react@18.3.1",
    "react-dom@18.3.1",
    "select2@4.1.0",
    "sortablejs@1.15.7",
)


def _installed(name, pins, command):
    """The folder that `command(folder)` has filled. Parallel test workers wait for the one that installs."""
    folder = CACHE / f"{name}-{hashlib.sha256(' '.join(pins).encode()).hexdigest()[:8]}"
    done = folder / ".installed"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)  # What an interrupted install left.
            folder.mkdir()
            result = subprocess.run([*command(folder), *pins], capture_output=True, text=True)
            if result.returncode:
                raise RuntimeError(f"could not install {' '.join(pins)}:\n{result.stderr[-2000:]}")
            done.touch()
    return folder


def npm_packages(pins):
    """The `node_modules` folder that holds them."""
    npm = shutil.which("npm") or "npm"
    flags = ("--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund")
    return _installed("npm", pins, lambda folder: [npm, "install", "--prefix", folder, *flags]) / "node_modules"


def python_packages(pins):
    """A folder for `PYTHONPATH`. Compiled wheels fit one interpreter, so each has its own."""
    pip = (sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable)
    return _installed(sys.implementation.cache_tag, pins, lambda folder: [*pip, "--target", folder])


def conda_packages(pins):
    """The `bin` folder that holds their programs. It needs micromamba."""
    create = ("micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix")
    return _installed("conda", pins, lambda folder: [*create, folder / "env"]) / "env" / "bin"


def written_by(script, pins):
    """The file that a script writes to the path that it is given. `pins` are the Python packages that it imports."""
    python = ("env", f"PYTHONPATH={python_packages(pins)}", sys.executable, "-P")
    return _installed(script.stem, (), lambda folder: [*python, script, folder / script.stem]) / script.stem


def built_by(module, pins):
    """The folder that `python -m MODULE FOLDER PINS...` has filled."""
    python = ("env", f"PYTHONPATH={CACHE.parents[1]}", sys.executable, "-m", module)
    return _installed(module.rpartition(".")[2], pins, lambda folder: [*python, folder])


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path not in self.server.pages:
            super().do_GET()
            return
        content = self.server.pages[self.path].encode()
        self.send_response(200)
        self.send_header("Content-Type", f"text/{'css' if self.path.endswith('.css') else 'html'}; charset=utf-8")
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    def end_headers(self):
        # Test pages come from another port, and modules load only with this.
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def log_message(self, *args):
        pass


@contextmanager
def serving(folder, pages=None):
    """The URL of a folder, with no slash at its end. `pages` adds HTML by path to the same origin."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.pages = pages or {}
        server.handle_error = lambda *args: None  # Browsers hang up when they like.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def running_todomvc(framework="react", pages=None):
    """The URL of one TodoMVC. Its port is new, so its stored list starts empty."""
    with serving(npm_packages(TODOMVC) / "todomvc", pages) as url:
        yield f"{url}/examples/{framework}/index.html"
