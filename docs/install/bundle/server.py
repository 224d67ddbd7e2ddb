"""The bundle's entry point: `orvima mcp`, with the flags that the user chose in Claude Desktop's settings."""

import os
import sys

from orvima.cli.main import main

flags = []
if os.environ.get("BUNDLE_ATTACH") == "true":
    flags.append("--attach=auto")
if os.environ.get("BUNDLE_READ_ONLY") == "true":
    flags.append("--read-only")
sites = os.environ.get("BUNDLE_ALLOWED_SITES", "").replace(",", " ").split()
sys.exit(main(["mcp", *flags, *(f"--allow-site={each}" for each in sites)]))
