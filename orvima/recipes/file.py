"""A recipe as a TOML file, and as the plain words that a reviewer reads."""

import json
import re
import tomllib
from typing import Any

import pydantic

from orvima.errors import OrvimaError
from orvima.recipes.recipe import ACTIONS, FORMAT_VERSION, Identity, Recipe, RecipeStep

MAX_BYTES = 1_000_000
# As copied from a chat or a manual. Its lines keep their numbers.
_FENCED = re.compile(r"\A(\s*)```\w*+(.*\n)```\s*\Z", re.DOTALL)


def text_of(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise OrvimaError("bad_argument", "It is not Unicode text. Save it as UTF-8.") from None


def parse(data: bytes) -> Recipe:
    if len(data) > MAX_BYTES:
        raise OrvimaError("bad_argument", f"It is larger than {MAX_BYTES:,} bytes.")
    try:
        # A no-break space comes from pasting. One that is meant is written as an escape.
        text = re.sub(r"\r\n?", "\n", text_of(data)).replace("\xa0", " ")
        table = tomllib.loads(_FENCED.sub(r"\1\2", text))
    except (ValueError, RecursionError) as error:
        raise OrvimaError("bad_argument", f"It is not valid TOML: {error}.") from None
    if not table:
        raise OrvimaError("bad_argument", "It is empty.")
    if isinstance(version := table.get("format"), int) and version > FORMAT_VERSION:
        raise OrvimaError(
            "bad_argument", f"It has format {version}, and this Orvima reads up to {FORMAT_VERSION}. Upgrade Orvima."
        )
    return validated(table)


def validated(table: dict[str, Any]) -> Recipe:
    try:
        return Recipe.model_validate(table)
    except pydantic.ValidationError as error:
        raise OrvimaError("bad_argument", f"{_problem(error.errors(include_input=False)[0])}.") from None


def _problem(error: Any) -> str:
    where = " ".join(str(part + 1 if isinstance(part, int) else part)[:40] for part in error["loc"])
    message = "no such key" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
    return f"In {where.replace('steps ', 'step ')}: {message}" if where else message[0].upper() + message[1:]


def written(recipe: Recipe) -> str:
    table = recipe.model_dump(exclude_unset=True)
    slots, steps = table.pop("slots", {}), table.pop("steps")
    blocks = [("", table), *((f"[slots.{name}]\n", slot) for name, slot in slots.items())]
    blocks += [("[[steps]]\n", step) for step in steps]
    return "\n".join(head + "".join(f"{key} = {_toml(item)}\n" for key, item in body.items()) for head, body in blocks)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(item)}' for key, item in value.items())} }}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return quoted(value) if isinstance(value, str) else json.dumps(value)


def quoted(text: str) -> str:
    """As a TOML string, in which nothing is hidden from the eye or acts on a terminal."""
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}".replace("U0000", "u") for each in escaped)


def element_words(identity: Identity) -> str:
    words = [identity.role, quoted(identity.name) if identity.name else ""]
    if identity.row:
        words.append(f"in the row of {', '.join(map(quoted, identity.row))}")
    if identity.scope:
        words.append(f"under {quoted(identity.scope)}")
    return " ".join(filter(None, words))


def step_words(step: RecipeStep) -> str:
    words = [step.do]
    for field in ACTIONS[step.do]:
        if isinstance(value := getattr(step, field), Identity):
            words.append(("to " if field == "to" else "") + element_words(value))
        elif value is not None:
            value = value[0] if isinstance(value, tuple) and len(value) == 1 else value
            words.append(_toml(value) if len(words) == 1 and isinstance(value, str) else f"{field}={_toml(value)}")
    return " ".join(words)


def in_words(recipe: Recipe) -> list[str]:
    """All that the recipe would do, a line at a time."""
    lines = [f"site: {quoted(recipe.site)}"] if recipe.site else []
    lines += [f"goal: {quoted(phrase)}" for phrase in recipe.goals]
    for name, slot in recipe.slots.items():
        default = "required" if slot.default is None else f"by default {quoted(slot.default)}"
        lines.append(f"slot {name}: {_toml(slot.choices) if slot.choices else slot.kind}, {default}")
    for number, step in enumerate(recipe.steps, 1):
        expected = [f"{key} {quoted(text)}" for key in ("url", "text") if (text := getattr(step.expect, key))]
        expected += [] if step.expect.checked is None else ["it checked" if step.expect.checked else "it unchecked"]
        lines.append(
            f"{number}. {'if shown, ' * step.optional}{step_words(step)}"
            + (f", and expect {' and '.join(expected)}" if expected else "")
        )
    return lines
