"""Recipes as TOML files: parsing, writing and describing them, their folder, and which ones are reviewed. Blocking."""

import hashlib
import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import pydantic

from orvima import system
from orvima.errors import OrvimaError, Reply
from orvima.recipes.recipe import ACTIONS, FORMAT_VERSION, Identity, Recipe, RecipeStep
from orvima.settings import Settings

MAX_BYTES = 1_000_000
# A Markdown code fence, from pasting. Removing it keeps the line numbers.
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
        # No-break spaces come from pasting. An intended one is written as an escape.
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
    """`text` as a TOML string, with invisible and control characters escaped."""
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
    """Describe everything that the recipe would do, in lines for a reviewer."""
    lines = [f"site: {quoted(recipe.site)}"] if recipe.site else []
    lines += [f"goal: {quoted(phrase)}" for phrase in recipe.goals]
    for name, slot in recipe.slots.items():
        default = "required" if slot.default is None else f"by default {quoted(slot.default)}"
        lines.append(f"slot {name}: {_toml(slot.choices) if slot.choices else slot.kind}, {default}")
        lines += [f"  {{{each}}} is {name}, spelled {quoted(spelling)}" for each, spelling in slot.spellings.items()]
    for number, step in enumerate(recipe.steps, 1):
        expected = [f"{key} {quoted(text)}" for key in ("url", "text") if (text := getattr(step.expect, key))]
        expected += [] if step.expect.checked is None else ["it checked" if step.expect.checked else "it unchecked"]
        expected += ["a new address"] * step.expect.leaves
        lines.append(
            f"{number}. {'if shown, ' * step.optional}{step_words(step)}"
            + (f", and expect {' and '.join(expected)}" if expected else "")
        )
    return lines + ([f"answer: {quoted(recipe.answer)}"] if recipe.answer else [])


SUFFIX = ".toml"
_NAME = re.compile(r"\w[\w-]{0,79}")
_DEMO_RECIPES = Path(__file__).parents[1] / "demo" / "recipes"


@attrs.frozen
class Entry:
    """A recipe's file, as it was at one moment."""

    name: str
    path: Path
    text: str = ""
    # SHA-256 of the file's bytes. A review records it.
    digest: str = ""
    reviewed: bool = False
    recipe: Recipe | None = None
    # Why the file could not be parsed.
    problem: str = ""
    # It came with Orvima.
    shipped: bool = False

    @classmethod
    def read(cls, path: Path) -> "Entry":
        entry = cls(_tidy(path.stem), path)
        try:
            with path.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)
            entry = attrs.evolve(entry, digest=hashlib.sha256(data).hexdigest(), text=text_of(data))
            return attrs.evolve(entry, recipe=parse(data))
        except OSError as error:
            return attrs.evolve(entry, problem=f"It cannot be read: {error.strerror}.")
        except OrvimaError as error:
            return attrs.evolve(entry, problem=str(error))

    def usable(self) -> Recipe:
        if not self.recipe:
            raise OrvimaError("unavailable", f"{self.path} is not a recipe. {self.problem}")
        return self.recipe

    def check_unchanged(self, digest: str | None) -> None:
        if digest not in (None, self.digest):
            raise OrvimaError("blocked", f"{self.path} has changed since it was shown. Read it again.")

    def facts(self) -> Reply:
        facts: Reply = {"name": self.name, "reviewed": self.reviewed}
        if not (recipe := self.recipe):
            return facts | {"problem": self.problem}
        slots = {name: slot.model_dump(mode="json", exclude_defaults=True) for name, slot in recipe.slots.items()}
        return facts | {"description": recipe.description, "goals": list(recipe.goals), "slots": slots}


@attrs.frozen
class RecipeStore:
    home: Path
    # A further folder, whose recipes came with Orvima and count as reviewed.
    shipped: Path | None = None
    # Where the shipped recipes' site is served, if not where they say.
    site: str | None = None

    @classmethod
    def of(cls, settings: Settings) -> "RecipeStore":
        return cls(settings.home, _DEMO_RECIPES if settings.demo else None)

    @property
    def folder(self) -> Path:
        return self.home / "recipes"

    def _review_path(self, name: str) -> Path:
        # Apart from the recipes, so that a folder of them from someone else brings no reviews with it.
        return self.home / "reviews" / f"{name}.sha256"

    def entries(self) -> list[Entry]:
        """All recipes, sorted by name. The user's own recipe hides a shipped one of the same name."""
        shipped = [self._as_shipped(Entry.read(path)) for path in _files(self.shipped)] if self.shipped else []
        by_name = {each.name: each for each in [*shipped, *(self._own(path) for path in _files(self.folder))]}
        return [by_name[name] for name in sorted(by_name)]

    def _as_shipped(self, entry: Entry) -> Entry:
        if entry.recipe and self.site:
            entry = attrs.evolve(entry, recipe=entry.recipe.model_copy(update={"site": self.site.rstrip("/")}))
        return attrs.evolve(entry, reviewed=entry.recipe is not None, shipped=True)

    def _own(self, path: Path) -> Entry:
        entry = Entry.read(path)
        with suppress(OSError):
            reviewed = self._review_path(entry.name).read_bytes() == entry.digest.encode()
            return attrs.evolve(entry, reviewed=reviewed and entry.recipe is not None)
        return entry

    def entry(self, name: str) -> Entry:
        entries = {each.name: each for each in self.entries()}
        if (wanted := _tidy(name).removesuffix(SUFFIX)) not in entries:
            have = f"There are: {', '.join(entries)}" if entries else f"{self.folder} has none"
            raise OrvimaError("not_found", f"There is no recipe {name[:80]!r}. {have}.")
        return entries[wanted]

    def save(self, name: str, recipe: Recipe) -> Entry:
        """Save a new recipe. An existing file, which may hold the user's edits, is never replaced."""
        if not _NAME.fullmatch(name := _tidy(name)):
            raise OrvimaError("bad_argument", "A recipe's name is up to 80 letters, digits, - and _.")
        path = self.folder / f"{name}{SUFFIX}"
        try:
            system.private_folder(self.folder)
            if name in (_tidy(each.stem) for each in _files(self.folder)):
                raise OrvimaError("bad_argument", f"There is already a recipe {name}. Choose another name.")
            self._review_path(name).unlink(missing_ok=True)
            with path.open("x", encoding="utf-8") as stream:
                stream.write(written(recipe))
        except OSError as error:
            raise OrvimaError("unavailable", f"The recipe could not be saved: {error}.") from None
        return self._own(path)

    def review(self, name: str, digest: str) -> Entry:
        """Record that a human has read the content with this digest. No tool may call this."""
        entry = self.entry(name)
        entry.usable()
        entry.check_unchanged(digest)
        path = self._review_path(entry.name)
        try:
            system.private_folder(path.parent)
            path.write_bytes(digest.encode())
        except OSError as error:
            raise OrvimaError("unavailable", f"The review could not be saved: {error}.") from None
        return attrs.evolve(entry, reviewed=True)

    def withdraw_review(self, name: str) -> Entry:
        entry = self._removable(name)
        _remove(self._review_path(entry.name))
        return attrs.evolve(entry, reviewed=False)

    def delete(self, name: str, digest: str | None = None) -> Entry:
        """Delete a recipe and its review. With a `digest`, only if the file is still the one that was shown."""
        entry = self._removable(name)
        entry.check_unchanged(digest)
        _remove(self._review_path(entry.name))
        _remove(entry.path)
        return entry

    def _removable(self, name: str) -> Entry:
        if (entry := self.entry(name)).shipped:
            raise OrvimaError("blocked", f"The recipe {entry.name} is part of the demo, and cannot be changed.")
        return entry


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise OrvimaError("unavailable", f"{path} could not be deleted: {error.strerror}.") from None


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == SUFFIX and path.is_file())


def _tidy(name: str) -> str:
    return "-".join(name.lower().split())
