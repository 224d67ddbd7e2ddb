"""Sets up and runs every check with nothing but Python: `python3 tests/run.py [PYTEST ARGUMENTS]`."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT / "docs/install")

from start import PYTHON, SCRIPTS, apt_install, ensure_browser, install_orvima  # noqa: E402

# Each with a program, or a pattern under /usr, that shows it to be there.
LINUX_PACKAGES = {
    "git": "git",
    "xvfb": "Xvfb",
    "dbus-daemon": "dbus-daemon",
    "gnome-keyring": "gnome-keyring-daemon",
    "xdotool": "xdotool",
    "tesseract-ocr": "tesseract",
    "ffmpeg": "ffmpeg",
    "espeak-ng": "espeak-ng",
    "dovecot-imapd": "lib*/dovecot/imap",
    "libportaudio2": "lib*/*/libportaudio.so.2",
    "fonts-dejavu-core": "share/fonts/**/DejaVuSans.ttf",
    "fonts-liberation": "share/fonts/**/LiberationSans-Regular.ttf",
}


def present(sign):
    return any(Path("/usr").glob(sign)) if "/" in sign else shutil.which(sign)


def set_up():
    install_orvima("[dev]")
    missing = [ensure_browser()]
    if not shutil.which("npm") and not apt_install("nodejs", "npm"):
        missing.append("Install Node.js 18 or later, with npm.")
    lacking = (
        [package for package, sign in LINUX_PACKAGES.items() if not present(sign)] if sys.platform == "linux" else []
    )
    if lacking and not apt_install(*lacking):
        missing.append(f"Install these, by their Debian names: {', '.join(lacking)}.")
    if any(missing):
        sys.exit("\n".join(filter(None, missing)))
    npm = [shutil.which("npm"), "install", "--silent", "--ignore-scripts", "--no-package-lock"]
    subprocess.run(npm, cwd=ROOT / "tests/js", check=True)
    # Tests start hundreds of processes, each of which would compile it again where Python may write no bytecode.
    subprocess.run([PYTHON, "-m", "compileall", "-q", "orvima"], cwd=ROOT, check=True)


def failure(check):
    return check if subprocess.call(check, cwd=ROOT) else None


def main():
    set_up()
    modules = "tests/js/node_modules"
    checks = [
        [PYTHON, "-m", "ruff", "check", "."],
        [PYTHON, "-m", "ruff", "format", "--check", "."],
        *(
            [PYTHON, "-m", "mypy", "--platform", platform, f"--cache-dir=.mypy_cache/{platform}"]
            for platform in ("linux", "darwin", "win32")
        ),
        [str(SCRIPTS / "lint-imports")],
        ["node", f"{modules}/eslint/bin/eslint.js", "-c", "tests/js/eslint.config.js", "orvima", "tests", "bench"],
        [
            "node",
            f"{modules}/prettier/bin/prettier.cjs",
            "--print-width=120",
            "--check",
            "{orvima,tests,bench}/**/*.js",
        ],
        ["node", f"{modules}/typescript/bin/tsc", "-p", "tests/js"],
        ["node", f"{modules}/typescript/bin/tsc", "-p", "tests/js/tsconfig.dashboard.json"],
    ]
    with ThreadPoolExecutor(2) as pool:
        failed = list(filter(None, pool.map(failure, checks)))
    # Three workers suit two cores, since a test spends much of its time waiting for a browser.
    failed += filter(None, [failure([PYTHON, "-m", "pytest", "-q", "-n", "3", *sys.argv[1:]])])
    for check in failed:
        print("Failed:", *check, file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
