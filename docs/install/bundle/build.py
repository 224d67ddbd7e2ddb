"""Builds the bundle for Claude Desktop: `python3 docs/install/bundle/build.py [FILE]`.

It holds Orvima's source and the names of its dependencies, which the app installs with uv. One file fits all systems.
"""

import argparse
import json
import runpy
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
VERSION = runpy.run_path(str(ROOT / "orvima/__init__.py"))["__version__"]


def pyproject():
    """Orvima's own, with no extras: uv would resolve them all before the first start."""
    whole = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = {key: whole["project"][key] for key in ("name", "requires-python", "dependencies")}
    tables = {
        "build-system": whole["build-system"],
        "project": project | {"version": VERSION},
        "project.scripts": whole["project"]["scripts"],
        "tool.uv": {"compile-bytecode": True},
    }
    # These values are written alike in JSON and TOML.
    return "".join(
        f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        for name, table in tables.items()
    )


def build(file):
    manifest = json.loads((HERE / "manifest.json").read_bytes()) | {"version": VERSION}
    source = [each for each in (ROOT / "orvima").rglob("*") if each.is_file() and "__pycache__" not in each.parts]
    file.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as bundle:
        bundle.writestr("manifest.json", json.dumps(manifest, indent=2))
        bundle.writestr("pyproject.toml", pyproject())
        for path in (HERE / "server.py", HERE / "icon.png", ROOT / "LICENSE"):
            bundle.write(path, path.name)
        for path in sorted(source):
            bundle.write(path, path.relative_to(ROOT))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=ROOT / f"dist/orvima-{VERSION}.mcpb")
    build(file := parser.parse_args().file)
    print(f"Open {file} with Claude Desktop.")
