"""Chooses the one reviewed recipe that a goal asks for, and fills its slots; or refuses."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

import attrs

from orvima.errors import OrvimaError
from orvima.recipes.patterns import NAME
from orvima.recipes.phrases import QUOTED, Goal, PhraseMatch, without_site
from orvima.recipes.recipe import Recipe
from orvima.recipes.store import Entry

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
        (entry.name, frozenset(each.values)): entry for entry, each in found if (each.closeness, entry.reviewed) == best
    }
    if len(names := sorted({name for name, _ in closest})) > 1:
        raise OrvimaError("ambiguous", f"The goal fits several recipes: {', '.join(names)}. Start it with one's name.")
    if len(closest) > 1:
        raise OrvimaError("ambiguous", f"The goal fits {names[0]} in more than one way. Put its values in quotes.")
    [((_, values), entry)] = closest.items()
    if len(dict(values)) < len(values):
        raise OrvimaError("ambiguous", f"The goal gives a slot of {entry.name} two values.")
    return Route.to(entry, dict(values) | dict(given or {}))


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
    defaults = {(name, slot.default) for name, slot in recipe.slots.items()}

    def accept(slot: str, value: str) -> str | None:
        only_says_where = without_site(f"x {value}", host)[-1] == "x"
        return None if value and only_says_where else recipe.slots[slot].accepted(value)

    # The whole goal comes first, since a value may end in the site's name.
    for text in dict.fromkeys([words, *without_site(words, host)]):
        said, dropped = Goal(text), len(words.split()) - len(text.split())
        if readings := [each for phrase in recipe.goals for each in said.readings(phrase, accept)]:
            return [
                PhraseMatch(
                    (reading.closeness[0] + dropped, reading.closeness[1]),
                    (*(each for each in reading.values if each not in defaults), *assigned),
                )
                for reading in readings
            ]
    return []
