"""The folder of recipes, and which of them a human has reviewed. Blocking."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

import attrs

from orvima import system
from orvima.errors import OrvimaError, Reply
from orvima.recipes import file
from orvima.recipes.recipe import Recipe
from orvima.settings import Settings

SUFFIX = ".toml"
_NAME = re.compile(r"\w[\w-]{0,79}")
_DEMO_RECIPES = Path(__file__).parents[1] / "demo" / "recipes"


@attrs.frozen
class Entry:
    """A recipe's file, as it was at one moment."""

    name: str
    path: Path
    text: str = ""
    # Of the bytes that `text` and `recipe` came from. A review names it.
    digest: str = ""
    reviewed: bool = False
    recipe: Recipe | None = None
    # Why there is no recipe.
    problem: str = ""

    @classmethod
    def read(cls, path: Path) -> "Entry":
        entry = cls(_name_of(path), path)
        try:
            with path.open("rb") as stream:
                data = stream.read(file.MAX_BYTES + 1)
            entry = attrs.evolve(entry, digest=hashlib.sha256(data).hexdigest(), text=file.text_of(data))
            return attrs.evolve(entry, recipe=file.parse(data))
        except OSError as error:
            return attrs.evolve(entry, problem=f"It cannot be read: {error.strerror}.")
        except OrvimaError as error:
            return attrs.evolve(entry, problem=str(error))

    def usable(self) -> Recipe:
        if not self.recipe:
            raise OrvimaError("unavailable", f"{self.path} is not a recipe. {self.problem}")
        return self.recipe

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
        """By name. The user's own recipe hides a shipped one of the same name."""
        shipped = [self._as_shipped(Entry.read(path)) for path in _files(self.shipped)] if self.shipped else []
        by_name = {each.name: each for each in [*shipped, *(self._own(path) for path in _files(self.folder))]}
        return [by_name[name] for name in sorted(by_name)]

    def _as_shipped(self, entry: Entry) -> Entry:
        if entry.recipe and self.site:
            entry = attrs.evolve(entry, recipe=entry.recipe.model_copy(update={"site": self.site.rstrip("/")}))
        return attrs.evolve(entry, reviewed=entry.recipe is not None)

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
        """Never replaces a file, which may hold the user's edits."""
        if not _NAME.fullmatch(name := _tidy(name)):
            raise OrvimaError("bad_argument", "A recipe's name is up to 80 letters, digits, - and _.")
        path = self.folder / f"{name}{SUFFIX}"
        try:
            system.private_folder(self.folder)
            if name in map(_name_of, _files(self.folder)):
                raise OrvimaError("bad_argument", f"There is already a recipe {name}. Choose another name.")
            self._review_path(name).unlink(missing_ok=True)
            with path.open("x", encoding="utf-8") as stream:
                stream.write(file.written(recipe))
        except OSError as error:
            raise OrvimaError("unavailable", f"The recipe could not be saved: {error}.") from None
        return self._own(path)

    def review(self, name: str, digest: str) -> Entry:
        """Record that a human has read the content with this digest. No tool may call this."""
        entry = self.entry(name)
        entry.usable()
        if entry.digest != digest:
            raise OrvimaError("blocked", f"{entry.path} changed while it was being reviewed. Read it again.")
        path = self._review_path(entry.name)
        try:
            system.private_folder(path.parent)
            path.write_bytes(digest.encode())
        except OSError as error:
            raise OrvimaError("unavailable", f"The review could not be saved: {error}.") from None
        return attrs.evolve(entry, reviewed=True)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == SUFFIX and path.is_file())


def _name_of(path: Path) -> str:
    return _tidy(path.stem)


def _tidy(name: str) -> str:
    return "-".join(name.lower().split())
