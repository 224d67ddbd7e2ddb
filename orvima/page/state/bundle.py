"""Joins the modules under `script/` into one script, so that the package needs no build step.

They share one scope, so each top-level name must be unique.
"""

import json
import re
from functools import cache
from pathlib import Path

from orvima.cdp.connection import Command

_FOLDER = Path(__file__).parents[1] / "script"
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
# Every frame is sent the script, so comments and indentation stay behind.
_UNNEEDED = re.compile(r"^ *(?://.*\n|/\*\*(?s:.*?)\*/)|^ +", re.MULTILINE)
# One such character makes the browser carry and parse the whole script at two bytes a character.
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")


@cache
def isolated_script() -> str:
    # In a block, a second function of the same name is an error. In a function's body it would replace the first.
    return '(() => {"use strict";{' + joined(_FOLDER / "main.js") + "}})();"


@cache
def joined(entry: Path) -> str:
    bodies: dict[Path, str] = {}
    seen: set[Path] = set()

    def add(path: Path) -> None:
        if path in seen:
            return
        seen.add(path)
        source = path.read_text(encoding="utf-8")
        for name in _IMPORT.findall(source):
            add((path.parent / name).resolve())
        bodies[path] = _UNNEEDED.sub("", _EXPORT.sub("", _IMPORT.sub("", source)))

    add(entry)
    return _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], "".join(bodies.values()))


@cache
def hook_script() -> str:
    # Not in strict mode, where a function that the page has frozen would stop the rest from being wrapped.
    hook = f"(() => {{{joined(_FOLDER / 'hook/main.js')}}})();"
    return joined(_FOLDER / "model_context.js") + hook + joined(_FOLDER / "editor_models.js")


def outgoing_script(binding: str, options: dict[str, bool]) -> str:
    arguments = json.dumps([binding, options])
    return f'(() => {{"use strict";{joined(_FOLDER / "outgoing/main.js")}install(...{arguments})}})();'


def page_function(name: str) -> str:
    """The one function of a module that runs in the page's own world, as an expression."""
    return joined(_FOLDER / f"{name}.js")


def undo_install(install: Command) -> None:
    """Call the function that a page function has returned, or will return, to take itself out of the page."""
    if not install.done:
        install.on_done(lambda: undo_install(install))
    elif undo := install.peek().get("result", {}).get("objectId"):
        install.session.post("Runtime.callFunctionOn", objectId=undo, functionDeclaration="Function.prototype.call")
        install.session.post("Runtime.releaseObject", objectId=undo)
