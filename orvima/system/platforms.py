"""Which operating system this is. Code that uses one system's own modules tests `sys.platform`, which mypy follows."""

import os
import sys

MAC = sys.platform == "darwin"
WINDOWS = sys.platform == "win32"


def is_intel_mac() -> bool:
    return sys.platform == "darwin" and os.uname().machine == "x86_64"
