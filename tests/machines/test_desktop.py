"""Finding the display and the D-Bus that a client has stripped."""

import json
import subprocess
import sys

import pytest

from tests.machines.conftest import PRIVATE_MACHINE, needs_namespaces

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux names its desktop in variables")
REPORT = "import json; from orvima.settings import Inputs; print(json.dumps(Inputs.here().settings().launch.desktop))"
BUS = "DBUS_SESSION_BUS_ADDRESS"
CLIENT = {"DISPLAY": ":7", "XAUTHORITY": "/keys/7", BUS: "unix:path=/buses/7", "OPENAI_API_KEY": "secret"}
# Binds the sockets that are named, leaves those after a "-" as a crashed server does, and runs the rest.
WITH_SOCKETS = """
import os, socket, subprocess, sys
*paths, report = sys.argv[1:]
bound = {path: socket.socket(socket.AF_UNIX) for path in paths}
for path, each in bound.items():
    os.makedirs(os.path.dirname(path.lstrip("-")), exist_ok=True)
    each.bind(path.lstrip("-"))
    if path.startswith("-"):
        each.close()
subprocess.run([sys.executable, "-c", report])
"""


@pytest.mark.parametrize(
    ("passed", "found"),
    [
        ({}, {"DISPLAY": ":7", "XAUTHORITY": "/keys/7", BUS: "unix:path=/buses/7"}),
        ({"DISPLAY": ":7"}, {"DISPLAY": ":7", "XAUTHORITY": "/keys/7", BUS: "unix:path=/buses/7"}),
        ({"DISPLAY": ":8"}, {"DISPLAY": ":8", BUS: "unix:path=/buses/7"}),
        ({"DISPLAY": "", BUS: ""}, {}),
    ],
    ids=["stripped", "no key", "another display", "none wanted"],
)
def test_the_clients_own_desktop_is_found_and_what_it_passed_is_kept(tmp_path, passed, found):
    server = ["env", "-i", *map("=".join, passed.items()), sys.executable, "-c", REPORT]
    client = CLIENT | {"XDG_RUNTIME_DIR": str(tmp_path)}
    desktop = json.loads(subprocess.check_output(["/bin/sh", "-c", '"$@"; exit', "client", *server], env=client))
    assert {name: desktop[name] for name in (*CLIENT, "WAYLAND_DISPLAY") if name in desktop} == found


@needs_namespaces
def test_with_no_client_to_ask_the_users_live_sockets_are_found():
    sockets = ["-/tmp/.X11-unix/X0", "/tmp/.X11-unix/X10", "/tmp/.X11-unix/X2"]
    sockets += [f"/run/user/0/{name}" for name in ("bus", "wayland-0", ".mutter-Xwaylandauth.Q7")]
    script = 'mkdir -p /tmp/.X11-unix; mount -t tmpfs x /tmp/.X11-unix && mount -t tmpfs x /run && exec "$@"'
    command = [*PRIVATE_MACHINE, "--net", "--pid", "--fork", "--mount-proc", "sh", "-c", script, "sh", sys.executable]
    desktop = json.loads(
        subprocess.check_output([*command, "-c", WITH_SOCKETS, *sockets, REPORT], env={"PATH": "/usr/bin:/bin"})
    )
    assert {name: value for name, value in desktop.items() if name not in ("PATH", "LANG")} == {
        "DISPLAY": ":2",
        "WAYLAND_DISPLAY": "wayland-0",
        "XAUTHORITY": "/run/user/0/.mutter-Xwaylandauth.Q7",
        "XDG_RUNTIME_DIR": "/run/user/0",
        BUS: "unix:path=/run/user/0/bus",
    }
