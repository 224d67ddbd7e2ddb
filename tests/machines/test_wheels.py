"""Orvima and each extra install with no compiler, on each system and each Python."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"
EXTRAS = [name for name in tomllib.loads(PYPROJECT.read_text())["project"]["optional-dependencies"] if name != "dev"]
SYSTEMS = {
    "Windows": "x86_64-pc-windows-msvc",
    "Intel Mac": "x86_64-apple-darwin",
    "Arm Mac": "aarch64-apple-darwin",
    "Linux": "x86_64-manylinux_2_28",
    "Arm Linux": "aarch64-manylinux_2_28",
}


def resolved(source, system, python, *flags, macos="14.0", pins=None):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate", source, *flags]
    command += [f"--python-platform={SYSTEMS[system]}", f"--python-version={python}"]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    done = subprocess.run(command, env=env, input=pins, capture_output=True, text=True)
    assert done.returncode == 0, f"{' '.join(flags)}: {done.stderr}"
    return done.stdout


def check_wheels(system, python, extras):
    checked = set()
    for extra in extras:
        # Told to take wheels only, a resolver would step back to an old release. An ordinary install takes the newest.
        pins = set(resolved(PYPROJECT, system, python, *[f"--extra={extra}"] * bool(extra)).split())
        assert any(pin.startswith("trio==") for pin in pins)
        if pins - checked:
            resolved("-", system, python, "--only-binary=:all:", "--no-deps", pins="\n".join(pins - checked))
        checked |= pins


def test_everything_together_has_wheels_for_the_system_with_the_fewest():
    check_wheels("Intel Mac", "3.14", ["all"])


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.11", "3.15"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_base_and_each_extra_have_wheels(system, python):
    check_wheels(system, python, [*reversed(EXTRAS), None])


@pytest.mark.slow
@pytest.mark.parametrize("system", SYSTEMS)
def test_everything_together_has_wheels_for_the_pythons_between(system):
    for python in ("3.12", "3.13", "3.14"):
        check_wheels(system, python, ["all"])


@pytest.mark.slow
@pytest.mark.parametrize("system", ["Intel Mac", "Arm Mac"])
def test_macos_13_has_wheels_of_earlier_releases(system):
    assert "faster-whisper" in resolved(PYPROJECT, system, "3.13", "--extra=all", "--only-binary=:all:", macos="13.0")
