"""Snap and Flatpak browsers, which see few of the user's folders; and folders that the system hides from Orvima."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orvima import system
from orvima.cdp.attachment import find_allowing
from orvima.cdp.discovery import find_browser, profile_of
from orvima.errors import OrvimaError
from orvima.settings import Launch
from tests.machines.conftest import PRIVATE_MACHINE, needs_namespaces
from tests.support.driver import ref_in
from tests.support.hub import Home

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="snap and Flatpak are Linux's")
FILES = """
<input type=file aria-label=File onchange="files[0].text().then((text) => this.after(text), (error) => this.after(error))">
<a href=/report.txt download>Report</a><script>document.body.append(document.cookie)</script>
"""
# As snap does, it shows a program its own folder and no hidden one of the user's.
SNAP = """#!/bin/sh
exec {} sh -c 'mount -t tmpfs x "$HOME/.secret" && mount -t tmpfs -o ro x "$HOME/.orvima" && exec "$@"' sh {} --no-sandbox "$@"
"""


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def works_and_keeps_its_sign_in(user, site, **env):
    home = Home(user / ".orvima")
    home.env |= {"HOME": str(user), "ORVIMA_SENTINEL": "off"} | env
    (user / ".secret").mkdir()
    (user / ".secret/letter.txt").write_text("Dear Ann")
    site.route("/report.txt", "All is well")
    try:
        page = home.call("browse_navigate", f"url={site.page(FILES, headers={'Set-Cookie': 'who=ann; Max-Age=999'})}")
        assert page["ok"], page
        assert home.call("browse_set_files", "ref=e1", f"paths={user / '.secret/letter.txt'}")["files"] == [
            "letter.txt"
        ]
        assert home.call("browse_wait_for", "text=Dear Ann")["ok"]
        link = ref_in(page, 'link "Report"')
        assert home.call("browse_download", f"ref={link}")["verified"]
        assert (home.path / "downloads/report.txt").read_text() == "All is well"
        home.stop_hub()
        assert "who=ann" in home.call("browse_navigate", f"url={site.page(FILES)}")["page"]
    finally:
        home.stop_hub()
    assert len(list(user.glob("**/letter.txt"))) == 1


@needs_namespaces
@pytest.mark.slow
def test_a_snap_has_a_profile_and_can_upload_and_download(tmp_path, site):
    snap = program(tmp_path / "usr/bin/snap", SNAP.format(" ".join(PRIVATE_MACHINE), find_browser(Launch()).path))
    (tmp_path / "snap/bin").mkdir(parents=True)
    (tmp_path / "snap/bin/chromium").symlink_to(snap)
    wrapper = program(tmp_path / "usr/bin/chromium-browser", f'#!/bin/sh\nexec {tmp_path}/snap/bin/chromium "$@"\n')
    (user := tmp_path / "ann").mkdir()
    works_and_keeps_its_sign_in(user, site, ORVIMA_BROWSER_PATH=str(wrapper))
    assert any(user.glob("snap/chromium/common/orvima/*/Default"))


def install_flatpak(folder, app, env):
    """A real Flatpak of this machine's Chromium, whose runtime is links to this machine's own libraries."""
    if not shutil.which("flatpak"):
        subprocess.run(["apt-get", "install", "-qq", "--no-install-recommends", "flatpak"], check=True)
    runtime = f"test.orvima.Host/{os.uname().machine}/master"
    (folder / "runtime/files").mkdir(parents=True)
    (folder / "runtime/usr").mkdir()
    for name in ("bin", "lib", "lib64", "share"):
        (folder / "runtime/usr" / name).symlink_to(f"/run/host/usr/{name}")
    (folder / "runtime/metadata").write_text("[Runtime]\nname=test.orvima.Host\n")
    program(folder / "app/files/bin/browser", '#!/bin/sh\nexec /usr/lib/chromium/chromium --no-sandbox "$@"\n')
    (folder / "app/export").mkdir()
    (folder / "app/metadata").write_text(
        f"[Application]\nname={app}\nruntime={runtime}\ncommand=browser\n[Context]\nshared=network;\nfilesystems=host-os:ro;\n"
    )
    for words in (
        ("build-export", "--runtime", "repo", "runtime"),
        ("build-export", "repo", "app"),
        ("remote-add", "--user", "--no-gpg-verify", "local", "repo"),
        ("install", "--user", "--noninteractive", "local", app),
    ):
        subprocess.run(["flatpak", *words], cwd=folder, env=os.environ | env, check=True)


@needs_namespaces
@pytest.mark.slow
def test_a_flatpak_has_a_profile_and_can_upload_and_download(tmp_path, site, monkeypatch):
    (user := tmp_path / "ann").mkdir()
    env = {"HOME": str(user), "XDG_DATA_HOME": str(user / ".local/share"), "XDG_RUNTIME_DIR": str(tmp_path)}
    install_flatpak(tmp_path, "org.chromium.Chromium", env)
    launcher = user / ".local/share/flatpak/exports/bin/org.chromium.Chromium"
    works_and_keeps_its_sign_in(user, site, ORVIMA_BROWSER_PATH=str(launcher), **env)
    assert any(user.glob(".var/app/org.chromium.Chromium/data/orvima/*/Default"))

    # A profile that the user has made it reach stays in use.
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    earlier = program(user / ".earlier/profile/chromium/Local State", "{}").parent
    installed = find_browser(Launch(path=str(launcher)))
    assert profile_of(user / ".earlier", installed, Launch()) != earlier
    subprocess.run(["flatpak", "override", "--user", "--filesystem=home", "org.chromium.Chromium"], check=True)
    assert profile_of(user / ".earlier", installed, Launch()) == earlier


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        ('if ! [ -x /snap/bin/chromium ]; then exit 1; fi\nexec /snap/bin/chromium "$@"', "snap/chromium/common"),
        ('exec snap run brave "$@"', "snap/brave/common"),
        ('exec /usr/bin/flatpak run --branch=stable --arch=x86_64 com.google.Chrome "$@"', ".var/app/com.google.Chrome/data"),
        ('# Not /snap/bin/chromium, nor flatpak run org.chromium.Chromium\nexec /opt/chrome "$@"', None),
    ],
)  # fmt: skip
def test_a_launcher_shows_where_the_profile_must_be(tmp_path, monkeypatch, script, folder):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link").symlink_to(program(tmp_path / "launcher", f"#!/bin/sh\n{script}\n"))
    installed = find_browser(Launch(path=str(tmp_path / "link")))
    one, other = (profile_of(tmp_path / home, installed, Launch()) for home in (".orvima", "work"))
    assert one != other and one.is_relative_to(tmp_path / (folder or ".orvima"))
    program(tmp_path / "work/profile/chromium/Local State", "{}")
    if not installed.sandbox or "snap" in folder:
        assert profile_of(tmp_path / "work", installed, Launch()) == tmp_path / "work/profile/chromium"


def test_a_flatpak_is_found_but_never_in_place_of_a_browser_that_has_a_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    flatpak = program(
        tmp_path / "flatpak/exports/bin/com.google.Chrome", "#!/bin/sh\nexec flatpak run com.google.Chrome\n"
    )
    assert find_browser(Launch()).path != str(flatpak)
    monkeypatch.setattr(system, "browser_places", lambda brand: [])
    assert find_browser(Launch())[:2] == ("chrome", str(flatpak))


async def test_a_mac_that_hides_the_browsers_folder_is_told_of_full_disk_access(monkeypatch):
    def refuse(path, *args, **options):
        raise PermissionError(errno.EPERM, "Operation not permitted", str(path))

    monkeypatch.setattr(system.browsers, "MAC", True)
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(OrvimaError, match=r"Google/Chrome.*Full Disk Access.*--extension"):
        await find_allowing(None)
