"""Putting Orvima's entry into a client's file. Nothing is written unless it reads back as the old plus the entry."""

import copy
import json
import os
import shutil
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from orvima import system
from orvima.cli.configs import jsonc
from orvima.cli.configs.clients import Client
from orvima.errors import OrvimaError

Entry = dict[str, Any]


def with_entry(client: Client, name: str, text: str, entry: Entry, additions: Entry) -> tuple[str, Entry]:
    """Return the text with `entry` merged in, and the previous entry, whose other keys and variables are kept.

    `additions` replace nothing: a value that is there stays, and a list grows.
    """
    loads, with_value = (tomllib.loads, _toml_with_value) if client.toml else (jsonc.loads, jsonc.with_value)
    wanted = loads(text)
    old = copy.deepcopy(_table(wanted, [client.servers, name]))
    if remote := old.keys() & {"url", "httpUrl"}:
        raise ValueError(f"its {name} entry has a {remote.pop()}; remove or rename that entry")
    for fields in (entry, additions):
        for path, value in _leaves([client.servers, name], fields):
            table = _table(wanted, path[:-1])
            if fields is additions and (kept := table.get(path[-1])) is not None:
                value = [*kept, *(each for each in value if each not in kept)] if isinstance(kept, list) else kept
            if table.get(path[-1]) != value:
                table[path[-1]] = value
                text = with_value(text, path, value)
    if _canonical(loads(text)) != _canonical(wanted):
        raise ValueError("its layout is one that Orvima cannot safely add to")
    return text, old


def _canonical(data: Any) -> str:
    return json.dumps(data, sort_keys=True, default=str)  # As text, since NaN does not equal itself.


def _table(data: Any, path: Sequence[str]) -> Entry:
    for depth in range(len(path) + 1):
        if not isinstance(data, dict):
            raise ValueError(f"{'.'.join(path[:depth]) or 'its content'} is not an object")
        data = data.setdefault(path[depth], {}) if depth < len(path) else data
    table: Entry = data
    return table


def _leaves(path: list[str], entry: Entry) -> Iterator[tuple[list[str], Any]]:
    for key, value in entry.items():
        yield from _leaves([*path, key], value) if isinstance(value, dict) else [([*path, key], value)]


def _toml_with_value(text: str, path: Sequence[str], value: Any) -> str:
    document = tomlkit.parse(text)
    table: Any = document
    keys = list(path)
    while len(keys) > 1 and keys[0] in table:
        table = table[keys.pop(0)]
    for key in reversed(keys[1:]):
        value = {key: value}
    table[keys[0]] = value
    return document.as_string()


def install(client: Client, name: str, file: Path, entry: Entry, additions: Entry) -> Entry:
    """Write `entry` into the client's file, and return the previous entry."""
    try:
        real = Path(os.path.realpath(file))  # Edit a symlink's target, and keep the link.
        raw = real.read_bytes() if real.exists() else b""
        encoding = json.detect_encoding(raw)
        text = raw.decode(encoding, "surrogateescape")
        line_end = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        edited, old = with_entry(client, name, text.replace(line_end, "\n"), entry, additions)
        if (content := edited.replace("\n", line_end).encode(encoding, "surrogateescape")) != raw:
            replace(real, content)
    except (OSError, ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        raise OrvimaError(
            "unavailable", f"{file} was left as it is: {error}. Fix that, or add by hand what --print shows."
        ) from None
    return old


def replace(file: Path, content: bytes) -> None:
    """Write atomically. A new file is readable by its owner alone, since such files come to hold API keys."""
    if file.exists() and not os.access(file, os.W_OK):
        raise PermissionError("it is read-only")
    if (hidden := system.hides_writes(file)) and not file.exists():
        raise PermissionError("the Microsoft Store's Python hides new files there from other apps, so create it empty")
    # Replacing the file would hide it too, or break its hard links.
    if file.exists() and (hidden or file.stat().st_nlink > 1):
        file.write_bytes(content)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
    try:
        with os.fdopen(handle, "wb") as draft:
            draft.write(content)
            draft.flush()
            os.fsync(handle)
        if file.exists():
            shutil.copymode(file, name)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)
