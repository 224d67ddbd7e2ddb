"""What a tool is: a name, typed arguments, an effect and a handler."""

import enum
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar, get_type_hints

import attrs
import pydantic

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction
from orvima.page.reading.targets import Element, Target
from orvima.tools.call import Call
from orvima.tools.decoding import check_shape, decoded


class Effect(enum.Enum):
    READS = enum.auto()
    # Changes what is shown, and nothing that a site stores.
    MOVES = enum.auto()
    ACTS = enum.auto()
    # Controls the session itself, so a pause or a cancel does not apply to the call.
    STEERS = enum.auto()


class Args(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    # Arguments that work, but that a model is not offered.
    unlisted: ClassVar[tuple[str, ...]] = ()

    @pydantic.model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given

    def targets(self) -> Sequence[Target]:
        """The elements that the dispatcher resolves before the gate and the handler see the call."""
        return ()

    def most_chars(self) -> int | None:
        """How much of the page's state the reply may have, if the caller has said."""
        return None

    def addresses(self) -> Sequence[str]:
        """The URLs that the call would fetch. The dispatcher checks that each is allowed, and judges it as a link."""
        return ()

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        """What the call would do, for the gate. It may read the page, and must change nothing."""
        return ()

    def effect(self, declared: Effect) -> Effect:
        """A tool declares the most that it can do. These arguments may ask for less."""
        return declared

    def secrets(self, elements: Sequence[Element]) -> Sequence[str]:
        """What this call types into a field for a password, a code or a key."""
        return ()

    def recorded(self, elements: Sequence[Element]) -> Reply:
        """The arguments as the journal may store them. `elements` is empty if the targets could not be resolved."""
        return self.model_dump(mode="json", exclude_unset=True)


class PageArgs(Args):
    """Arguments of a tool that works on a tab."""

    tab: str | None = None

    def needs_tab(self) -> bool:
        return True


A = TypeVar("A", bound=Args)
Handler = Callable[[Call, A], Awaitable[Reply]]


@attrs.frozen(slots=False)
class Tool(Generic[A]):
    name: str
    description: str
    effect: Effect
    args: type[A]
    handler: Handler[A]

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of the arguments, without the keywords that cost a model tokens and tell it nothing."""
        full = self.args.model_json_schema()
        return _compact({"properties": {}} | full, full.get("$defs", {}), top=True)

    @cached_property
    def offered_schema(self) -> dict[str, Any]:
        """The schema as a model is shown it. Each argument keeps its type: some providers refuse one that has none."""
        if not self.name.startswith("browse_"):
            return self.schema
        # A model leaves out what it has no reason to set, so it need not pay for these defaults.
        properties = {
            name: {key: value for key, value in each.items() if key != "default"}
            for name, each in self.schema["properties"].items()
            if name not in self.args.unlisted
        }
        return self.schema | {"properties": properties}

    def parse(self, given: object) -> A:
        check_shape(given)
        try:
            return self.args.model_validate(given)
        except pydantic.ValidationError as error:
            problems = "; ".join(dict.fromkeys(map(_problem, error.errors(include_input=False)[:5])))
            takes = ", ".join(self.schema["properties"]) or "no arguments"
            raise OrvimaError("bad_argument", f"{problems}. {self.name} takes: {takes}.") from None

    def for_call(self, args: A) -> "Tool[A]":
        """The tool with the effect that these arguments give it."""
        effect = args.effect(self.effect)
        return self if effect is self.effect else attrs.evolve(self, effect=effect)

    def from_words(self, words: Mapping[str, str]) -> Reply:
        """Convert shell arguments. Lists and objects are given as JSON; validation converts numbers and booleans."""
        return {name: _from_word(name, word, self.schema["properties"].get(name, {})) for name, word in words.items()}


def _from_word(name: str, word: str, schema: dict[str, Any]) -> object:
    kinds = {each.get("type") for each in schema.get("anyOf", [schema])}
    if kinds.isdisjoint(("array", "object")):
        return word
    data = word.encode(errors="surrogatepass")
    if kinds == {"object"} or schema.get("items", {}).get("type") in ("array", "object"):
        return decoded(data, name)
    # A single string counts as a one-item list, and may itself start with a bracket.
    with suppress(OrvimaError):
        if isinstance(parsed := decoded(data, name), list):
            return parsed
    return word if "string" in kinds else [word]


def tool(name: str, effect: Effect, description: str) -> Callable[[Handler[A]], Tool[A]]:
    """Declare a tool. The annotation of its handler's `args` gives the arguments.

    A model pays for `description` at every turn. The handler's docstring adds to it in the tool reference alone.
    """
    return lambda handler: Tool(name, description, effect, get_type_hints(handler)["args"], handler)


def _problem(error: Any) -> str:
    where = ".".join(str(step)[:40] for step in error["loc"])
    message: str = error["msg"].removeprefix("Value error, ").replace(" after validation", "")
    if error["type"] == "extra_forbidden":
        message = "no such argument"
    elif error["type"] == "string_unicode":
        message = "the text is not valid Unicode"
    return f"{where}: {message}" if where else message


_KEPT = ("type", "enum", "required", "description", "default")


def _compact(schema: dict[str, Any], definitions: dict[str, Any], top: bool = False) -> dict[str, Any]:
    if "$ref" in schema:
        return _compact(definitions[schema["$ref"].rpartition("/")[2]], definitions, top=True)
    compact = {key: schema[key] for key in _KEPT if schema.get(key) not in (None, False, [], {})}
    if top:
        compact.pop("description", None)
    options = [_compact(each, definitions) for each in schema.get("anyOf", ()) if each.get("type") != "null"]
    if options:
        compact |= options[0] if len(options) == 1 else {"anyOf": options}
    if "items" in schema:
        compact["items"] = _compact(schema["items"], definitions)
    if "properties" in schema:
        compact["properties"] = {name: _compact(each, definitions) for name, each in schema["properties"].items()}
    return compact
