"""Which values of a recording become slots, and which must not be written down at all. Pure."""

import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from orvima.errors import OrvimaError, Reply
from orvima.recipes.phrases import QUOTED
from orvima.recipes.recipe import Slot
from orvima.recipes.slots import SECRET, slots_in, templated
from orvima.redact import MASK

# The journal cuts a longer text.
_LONGEST = 2000
# A shorter value turns up elsewhere by chance.
_TELLING = 3
_PRIVATE_FIELD = re.compile(
    r"card|cv[cv]|security|token|secret|api.?key|\b(?:iban|pin|otp|ssn|2fa)\b|(?:one.time|verification) code",
    re.IGNORECASE,
)
_CARD_NUMBER = re.compile(r"(?:\d[ -]?){13,19}")


class Variables:
    """Told the steps in order, so that a typed value stands for its slot only from then on."""

    def __init__(self, goal: str, named: Mapping[str, str], site: str) -> None:
        # A secret is bound to one site, so its name says which.
        self._host = _word((urlsplit(site).hostname or "").removeprefix("www."))
        self._goal = goal
        # What the user said varies.
        self.named = {name.lower(): value for name, value in named.items()}
        # Each slot's value in the recording.
        self._values = dict(self.named)
        self._entered: set[str] = set()
        self._no_default: set[str] = set()
        self._numbers: set[str] = set()

    @property
    def telling(self) -> dict[str, str]:
        """The values that mean their slot wherever a page shows them."""
        return {name: value for name, value in self._values.items() if len(value) >= _TELLING} | self.named

    def notice(self, element: Reply) -> None:
        """An element that the goal names in quotes is variable."""
        shown = {word.casefold() for word in (element["name"], *element["row"])}
        for value in (each[1:-1] for each in re.findall(QUOTED, self._goal)):
            if value.casefold() in shown and value not in self._values.values():
                name = self._unused("item")
                self.named[name] = self._values[name] = value

    def entered(self, text: str, elements: Sequence[Reply], *, varies: bool = True) -> str:
        """The template for what was typed or chosen."""
        label = elements[0]["name"] if elements else ""
        if MASK in text:
            secret = f"{self._host}_{_word(label) or 'password'}".lstrip("_")
            return f"{{{{secret:{secret}}}}}" if elements else self.withheld("answer")
        value = text.rstrip("\n")
        if not varies or not value.strip() or SECRET.search(value):
            return templated(text, {})
        same = (name for name, known in self._values.items() if known == value)
        name = next((each for each in same if len(value) >= _TELLING or each not in self._entered), None)
        if not name and slots_in(template := templated(text, self.named)):
            return template
        name = name or self._unused(label)
        self._values[name] = value
        self._entered.add(name)
        if elements and elements[0]["role"] == "spinbutton" and Slot(kind="number").accepted(value) == value:
            self._numbers.add(name)
        if _PRIVATE_FIELD.search(label) or _CARD_NUMBER.search(value) or len(value) > _LONGEST:
            self._no_default.add(name)
        return f"{{{name}}}{text[len(value) :]}"

    def _unused(self, label: str) -> str:
        stem = _word(label) or "text"
        names = (stem if number == 1 else f"{stem}_{number}" for number in itertools.count(1))
        return next(name for name in names if name not in self._values and name not in self._no_default)

    def withheld(self, label: str) -> str:
        """The placeholder of a slot for a value that the journal does not have. The user may have named it."""
        name = label if label in self.named and label not in self._no_default else self._unused(label)
        self._no_default.add(name)
        return f"{{{name}}}"

    @property
    def goal(self) -> str:
        if MASK in self._goal:
            raise OrvimaError("bad_argument", "The goal held a password. Give the recipe a goal without it (--goal).")
        return templated(self._goal, self._values)

    def slots(self) -> Reply:
        """A value that the goal gave is asked of every later goal; the others stay as they were."""
        required = self._no_default | set(slots_in(self.goal))
        names = [*self._values, *sorted(self._no_default - set(self._values))]
        slots: Reply = {name: {} if name in required else {"default": self._values[name]} for name in names}
        return slots | {name: {"kind": "number"} | slots[name] for name in self._numbers}

    def phrases(self, name: str) -> list[str]:
        if self._goal:
            return [" ".join(re.sub(r"[()\[\]|]", " ", self.goal).split())]
        words = re.sub(r"[\W_]+", " ", name).strip()
        only = f" [[called] {{{next(iter(self._values))}}}]" if len(self._values) == 1 else ""
        return [words + only] if words else []


def _word(label: str) -> str:
    letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    return "_".join(re.findall(r"[a-z][a-z0-9]*", letters)[:3])[:30]
