"""Chooses the one reviewed recipe that a goal asks for, and fills its slots; or refuses."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

import attrs

from orvima.errors import OrvimaError
from orvima.recipes.english import is_english
from orvima.recipes.patterns import NAME
from orvima.recipes.phrases import QUOTED, Goal, PhraseMatch, without_site
from orvima.recipes.recipe import Recipe
from orvima.recipes.spellings import ambiguous_numbers_in, number_in
from orvima.recipes.store import Entry, quoted
from orvima.redact import shorten

MAX_GOAL = 10_000
_ASSIGNMENT = re.compile(rf"{QUOTED}|(?<!\S)(?P<slot>{NAME})=(?:(?P<quoted>{QUOTED})|(?P<bare>\S+))")


@attrs.frozen
class Route:
    name: str
    recipe: Recipe
    # A value for every slot.
    values: Mapping[str, str]

    @classmethod
    def to(cls, entry: Entry, given: Mapping[str, str]) -> "Route":
        recipe = entry.usable()
        if not entry.reviewed:
            raise OrvimaError(
                "blocked",
                f"The recipe {entry.name} is new or has been edited, so a person must review it first: "
                f"`orvima recipe review {entry.name}` on a terminal, or in the dashboard.",
            )
        return cls(entry.name, recipe, recipe.values(given))


def route(goal: str, entries: Sequence[Entry], given: Mapping[str, str] | None = None) -> Route:
    """Find the recipe for a goal. Raises `not_found` if none fits, and another code if one nearly does."""
    if len(goal) > MAX_GOAL:
        raise OrvimaError("bad_argument", f"A goal can have {MAX_GOAL:,} characters.")
    found = [(entry, each) for entry in entries if entry.recipe for each in _readings(goal, entry.name, entry.recipe)]
    if not found:
        raise OrvimaError("not_found", "No reviewed recipe matches the goal.")
    # A closer recipe that awaits review is still the one that was meant.
    best = max((reading.closeness, entry.reviewed) for entry, reading in found)
    closest = {
        (entry.name, frozenset(each.values) - _defaults(entry.usable())): (entry, each)
        # Of two phrases that give the same values, the one that is sure of them comes last, and counts.
        for entry, each in sorted(found, key=lambda pair: not pair[1].doubtful)
        if (each.closeness, entry.reviewed) == best
    }
    if len(names := sorted({name for name, _ in closest})) > 1:
        raise OrvimaError("ambiguous", f"The goal fits several recipes: {', '.join(names)}. Start it with one's name.")
    if len(closest) > 1:
        raise OrvimaError("ambiguous", f"The goal fits {names[0]} in more than one way. Put its values in quotes.")
    [(entry, reading)] = closest.values()
    values = {*reading.values, *(given or {}).items()}
    slots = entry.usable().slots
    if len({(name, slots[name].accepted(value) if name in slots else "") for name, value in values}) > len(
        dict(values)
    ):
        raise OrvimaError("ambiguous", f"The goal gives a slot of {entry.name} two values.")
    found_route = Route.to(entry, dict(values))
    _check_certain(found_route, reading)
    _check_numbers(found_route, _ASSIGNMENT.sub("", goal))
    return found_route


def _defaults(recipe: Recipe) -> set[tuple[str, str | None]]:
    return {(name, slot.default) for name, slot in recipe.slots.items()}


def _check_certain(found: Route, reading: PhraseMatch) -> None:
    for slot in reading.doubtful:
        raise OrvimaError(
            "ambiguous",
            f"The goal may ask for more than the recipe {found.name} does: {slot} would be "
            f"{quoted(shorten(found.values[slot], 200))}. If all of that is the {slot}, put it in quotes.",
        )
    # Format 1 wrote one slot for both numbers of "order 2 bolts for floor 2", and left the other at its default.
    unsaid = [name for name in found.values if name not in dict(reading.values)]
    if reading.repeated and unsaid and found.values[reading.repeated] not in (found.values[name] for name in unsaid):
        raise OrvimaError(
            "ambiguous",
            f"The recipe {found.name} reads {reading.repeated} twice from the goal, and one may be meant for "
            f"{unsaid[0]}. Run it by name with each value, or save it again.",
        )


def _check_numbers(found: Route, goal: str) -> None:
    """Only an English goal shows whether "1.200" is about one or about a thousand."""
    numbers = {value for name, value in found.values.items() if found.recipe.slots[name].kind == "number"}
    for written in () if is_english(goal.casefold().split()) else ambiguous_numbers_in(goal):
        if number_in(written) in numbers:
            whole, decimal = re.sub("[.,]", "", written), written.replace(",", ".") + "0"
            raise OrvimaError(
                "ambiguous",
                f"{written} means one thing in English and another in many languages. Write {whole} or {decimal}.",
            )


def _readings(goal: str, name: str, recipe: Recipe) -> list[PhraseMatch]:
    assigned: list[tuple[str, str]] = []

    def take(match: re.Match[str]) -> str:
        if match["slot"] not in recipe.slots:
            return match[0]
        assigned.append((match["slot"], match["bare"] or match["quoted"][1:-1]))
        return ""

    words = _ASSIGNMENT.sub(take, goal).strip()
    if words.lower() == name:
        return [PhraseMatch((MAX_GOAL, 0), tuple(assigned))]
    host = urlsplit(recipe.site).hostname or ""

    def accept(slot: str, value: str) -> str | None:
        only_says_where = without_site(f"x {value}", host)[-1] == "x"
        return None if value and only_says_where else recipe.slots[slot].accepted(value)

    def is_doubtful(slot: str, reading: PhraseMatch) -> bool:
        """Only free text can swallow a clause, or lose words that read as `slot=value`."""
        if recipe.slots[slot].choices or recipe.slots[slot].kind != "text":
            return False
        return slot in reading.doubtful or dict(reading.values)[slot] not in goal

    examples = {name: slot.like or slot.default for name, slot in recipe.slots.items()}
    doubtful: list[PhraseMatch] = []
    # The whole goal comes first, since a value may end in the site's name.
    for text in dict.fromkeys([words, *without_site(words, host)]):
        said, dropped = Goal(text, examples), len(words.split()) - len(text.split())
        readings = [
            attrs.evolve(
                each,
                closeness=(each.closeness[0] + dropped, each.closeness[1]),
                values=(*each.values, *assigned),
                doubtful=tuple(slot for slot, _ in each.values if is_doubtful(slot, each)),
            )
            for phrase in recipe.goals
            for each in said.readings(phrase, accept)
        ]
        if not all(each.doubtful for each in readings):
            return readings
        doubtful = readings or doubtful
    return doubtful
