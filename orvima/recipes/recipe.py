"""The recipe's schema. Everything that can be checked without a page is checked here."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import pydantic
from pydantic import BeforeValidator, Field, field_validator, model_validator

from orvima.errors import OrvimaError
from orvima.recipes.patterns import NAME, slots_in
from orvima.recipes.phrases import wordings
from orvima.recipes.spellings import SPELLINGS, date_in, number_in

# Each format only adds keys and kinds, so an earlier one's file is read as it is.
FORMAT_VERSION = 3
MAX_STEPS = 500
# Each action's fields: those it needs, then those it may have.
_FIELDS = {
    "navigate": ("url", ""),
    "go_back": ("", ""),
    "go_forward": ("", ""),
    "reload": ("", ""),
    "open_tab": ("url", ""),
    "switch_tab": ("url", ""),
    "close_tab": ("", ""),
    "click": ("on", "button count modifiers"),
    "hover": ("on", ""),
    "drag": ("on to", ""),
    "fill": ("on text", ""),
    "type": ("text", "on"),
    "select": ("on value", ""),
    "press": ("key", "on"),
    "scroll": ("", "on direction pixels"),
    "dialog": ("accept", "text username"),
    "download": ("", "on url"),
    "set_files": ("on paths", ""),
    "wait_for": ("text", "gone timeout_ms"),
    "ask_human": ("message", ""),
    "read": ("", "on text whole"),
}
ACTIONS = {action: (*needs.split(), *may.split()) for action, (needs, may) in _FIELDS.items()}
_EMAIL = re.compile(r"[^\s@()<>,;]+@[^\s@()<>,;]+\.[^\s@()<>,;]+")
_PRIVATE = re.compile(
    r"card|cv[cv]|security|token|secret|api.?key|passw|passphrase|passcode|\b(?:iban|pin|otp|ssn|2fa|pwd?)\b"
    r"|(?:one.time|verification) code",
    re.IGNORECASE,
)

Word = Annotated[str, BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])]


def is_private(label: str) -> bool:
    """Whether a field or a slot of this name holds what no file or result should repeat."""
    return bool(_PRIVATE.search(label.replace("_", " ")))


class _Table(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        lowered = {key.lower(): value for key, value in given.items()}
        if len(lowered) < len(given):
            raise ValueError("a key is given twice, in different letter case")
        return lowered


class Slot(_Table):
    kind: Word = "text"
    default: str | None = None
    # An example of its values. In a goal, one of another shape needs quotes.
    like: str | None = None
    choices: Texts = ()
    # Further placeholders, each for the same value in another spelling.
    spellings: dict[Word, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.kind not in SPELLINGS:
            raise ValueError(f"kind is one of {', '.join(SPELLINGS)}, not {self.kind[:40]!r}")
        if not set(self.spellings.values()) <= SPELLINGS[self.kind].keys():
            raise ValueError(f"a spelling of a {self.kind} is one of {'; '.join(SPELLINGS[self.kind])}")
        if self.spellings and self.choices and self.kind != "text":
            raise ValueError("a slot with choices and spellings must be of the kind text")
        if self.default is not None and self.accepted(self.default) is None:
            raise ValueError(f"the default is not {self.wants}")
        return self

    @property
    def wants(self) -> str:
        example = ", such as 2030-12-31 or 31 December 2030" if self.kind == "date" else ""
        return f"one of {', '.join(self.choices)}" if self.choices else f"of the kind {self.kind}{example}"

    def accepted(self, value: str) -> str | None:
        """`value` as the recipe spells it, or None if the slot cannot hold it."""
        if self.choices:
            by_spelling = {each.casefold() + end: each for end in ("'s", "es", "s", "") for each in self.choices}
            return by_spelling.get(value.casefold())
        if self.kind == "number":
            return "1" if value.lower() in ("a", "an") else number_in(value)
        if self.kind == "date":
            return date_in(value, date.today())
        return value if self.kind == "text" or _EMAIL.fullmatch(value) else None

    @field_validator("default", mode="before")
    @classmethod
    def _takes_a_toml_date(cls, given: Any) -> Any:
        return given.isoformat() if isinstance(given, date) else given


class Identity(_Table):
    """Identifies an element independently of its ref and its styling."""

    role: Word
    name: str = ""
    row: Texts = ()
    scope: str = ""
    # Where a link leads. It only chooses among links that are otherwise alike.
    href: str = ""
    # The name and the row need only contain these words.
    partial: bool = False


class Expectation(_Table):
    verified: bool = True
    url: str = ""
    text: str = ""
    # A checkbox that is already in this state is not clicked.
    checked: bool | None = None
    # The page leaves its address. A form that is refused comes back at an address that `url` may fit too.
    leaves: bool = False


class RecipeStep(_Table):
    do: Word
    on: Identity | None = None
    to: Identity | None = None
    url: str | None = None
    text: str | None = None
    value: Texts | None = None
    key: str | None = None
    paths: Texts | None = None
    message: str | None = None
    accept: bool | None = None
    username: str | None = None
    button: Word | None = None
    count: int | None = None
    modifiers: Texts | None = None
    direction: Word | None = None
    pixels: int | None = None
    gone: bool | None = None
    timeout_ms: int | None = None
    whole: bool | None = None
    # Optional steps that follow one another are skipped together, unless the page shows all their elements.
    optional: bool = False
    expect: Expectation = Field(default_factory=Expectation)

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        if self.do not in ACTIONS:
            raise ValueError(f"do is one of {', '.join(ACTIONS)}")
        given = self.model_fields_set - {"do", "optional", "expect"}
        if missing := set(_FIELDS[self.do][0].split()) - given:
            raise ValueError(f"{self.do} needs {' and '.join(sorted(missing))}")
        if extra := given - set(ACTIONS[self.do]):
            raise ValueError(f"{self.do} takes no {' or '.join(sorted(extra))}")
        if self.expect.checked is not None and self.do != "click":
            raise ValueError("only a click can expect checked")
        return self


class Recipe(_Table):
    format: Annotated[int, Field(ge=1, le=FORMAT_VERSION)]
    description: str = ""
    site: str = ""
    goals: Annotated[Texts, Field(max_length=100)] = ()
    answer: str = ""
    slots: Annotated[dict[Word, Slot], Field(max_length=200, default_factory=dict)]
    steps: Annotated[tuple[RecipeStep, ...], Field(min_length=1, max_length=MAX_STEPS)]

    @field_validator("site")
    @classmethod
    def _is_an_origin(cls, site: str) -> str:
        parts = urlsplit(site.strip().lower())
        if site and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/")):
            raise ValueError("give an address with no path, such as https://example.com")
        if parts.username:
            raise ValueError("a recipe holds no credentials")
        return site and f"{parts.scheme}://{parts.netloc}"

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        names = [each for name, slot in self.slots.items() for each in (name, *slot.spellings)]
        if len(set(names)) < len(names):
            raise ValueError("a spelling has the name of a slot, or of another spelling")
        if bad := [name for name in names if not re.fullmatch(NAME, name)]:
            raise ValueError(f"the slot name {bad[0]!r} must be a letter, then letters, digits or _")
        used = _placeholders(self.model_dump(exclude={"slots", "description", "goals"})) - set(names)
        if unknown := sorted(used | (_placeholders(self.goals) - set(self.slots))):
            raise ValueError(f"{{{unknown[0]}}} is used, but there is no [slots.{unknown[0]}]")
        if not self.site and any(
            url.startswith("/") for step in self.steps for url in (step.url or "", step.expect.url)
        ):
            raise ValueError("an address starts with /, so site must be given")
        for phrase in self.goals:
            wordings(phrase)
        return self

    def values(self, given: Mapping[str, str]) -> dict[str, str]:
        """A value for every slot, from those given and the defaults."""
        if unknown := [name for name in given if name not in self.slots]:
            has = ", ".join(self.slots) or "none"
            raise OrvimaError("bad_argument", f"The recipe has no slot {unknown[0][:40]!r}. Its slots: {has}.")
        values = {}
        for name, slot in self.slots.items():
            value = given.get(name, slot.default)
            if value is None:
                raise OrvimaError("bad_argument", f"The slot {name} needs a value. Add {name}=VALUE.")
            if (accepted := slot.accepted(value)) is None:
                raise OrvimaError("bad_argument", f"The slot {name} must be {slot.wants}.")
            values[name] = accepted
        return values

    def spelled(self, values: Mapping[str, str]) -> dict[str, str]:
        """The text of every placeholder: each slot's value, and its other spellings."""
        return dict(values) | {
            placeholder: SPELLINGS[slot.kind][spelling](values[name])
            for name, slot in self.slots.items()
            for placeholder, spelling in slot.spellings.items()
        }

    def slots_of(self, step: RecipeStep) -> set[str]:
        """The slots that a step uses, in any spelling."""
        used = _placeholders(step.model_dump())
        return {name for name, slot in self.slots.items() if used & {name, *slot.spellings}}


def _placeholders(value: Any) -> set[str]:
    return {name for text in _texts(value) for name in slots_in(text)}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
