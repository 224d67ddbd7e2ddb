"""Which operating system this is. Code that uses one system's own modules tests `sys.platform`, which mypy follows."""

import sys

MAC = sys.platform == "darwin"
WINDOWS = sys.platform == "win32"
