"""Installs apps into the cache folder on first use. The programs and libraries that they need come from apt."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from bench.effects.apps.processes import IS_ROOT, run
from tests.support.packages import CACHE

# php-cgi satisfies the packages that would otherwise bring Apache, and start it.
PHP = ("php-cgi", "php-cli", "php-intl", "php-mbstring", "php-xml")


def system_packages(*names):
    listed = subprocess.run(["dpkg-query", "-Wf", "${Package} ${db:Status-Status}\n", *names], capture_output=True)
    missing = [name for name in names if f"{name} installed" not in listed.stdout.decode().splitlines()]
    if not missing:
        return
    if not IS_ROOT:
        raise RuntimeError(f"Install these with apt, then run again: {' '.join(missing)}")
    apt = ("apt-get", "-qy", "-o", "DPkg::Lock::Timeout=300")
    run(*apt, "update")
    run(*apt, "install", "--no-install-recommends", *missing, env={"DEBIAN_FRONTEND": "noninteractive"})


def dependencies_of(name, *prefixes):
    """The Debian packages that one needs, and whose names start with one of the prefixes."""
    listed = re.findall(r"Depends: (\w\S*)", run("apt-cache", "depends", name, env={"LC_ALL": "C"}))
    return [each for each in listed if each.startswith(prefixes)]


def conda_package(name, version):
    """The folder that holds its `bin`."""

    def install(folder):
        if not shutil.which("micromamba"):
            raise RuntimeError(f"Install micromamba, which fetches {name} from conda-forge, then run again.")
        run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"{name}={version}")

    return _once(f"{name}-{version}", install)


def unpacked_debs(*names):
    """The folder that stands for `/` to these packages. Installing them would set up a web server."""

    def install(folder):
        folder.mkdir()
        run("apt-get", "download", *names, cwd=folder)
        for package in list(folder.glob("*.deb")):
            run("dpkg-deb", "--extract", package, folder)
            package.unlink()
        _mend_links(folder)

    return _once(names[0], install)


def copy_site(source, target):
    """For an app that keeps its settings beside its own files. Links that lead nowhere are left out."""
    shutil.copytree(source, target, ignore=lambda folder, names: [n for n in names if not Path(folder, n).exists()])


def _mend_links(root):
    """Point each link at the unpacked file if there is one, and otherwise at the system's."""
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        target = Path(os.path.normpath("/" / link.parent.relative_to(root) / link.readlink()))
        unpacked = root / target.relative_to("/")
        link.unlink()
        link.symlink_to(os.path.relpath(unpacked, link.parent) if os.path.lexists(unpacked) else target)


def _once(name, install):
    folder = CACHE / name
    done = folder / ".installed"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            done.touch()
    return folder
