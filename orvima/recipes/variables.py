"""Which values of a recording become slots, and which must not be written down at all. Pure."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from orvima.errors import OrvimaError, Reply
from orvima.page.masking import MASK
from orvima.recipes.phrases import QUOTED
from orvima.recipes.slots import SECRET, slots_in, templated

# The journal cuts a longer text.
_LONGEST = 2000
_PRIVATE_FIELD = re.compile(
    r"card|cv[cv]|security|token|secret|api.?key|\b(?:iban|pin|otp|ssn|2fa)\b|(?:one.time|verification) code",
    re.IGNORECASE,
)
_CARD_NUMBER = re.compile(r"(?:\d[ -]?){13,19}")


class Variables:
    def __init__(self, goal: str, named: Mapping[str, str]) -> None:
        self._goal = goal
        # Each slot's value in the recording.
        self.values = {name.lower(): value for name, value in named.items()}
        self._no_default: set[str] = set()

    def notice(self, action: str, args: Reply, elements: Sequence[Reply]) -> None:
        """What was typed or chosen is variable, and so is an element that the goal names in quotes."""
        label = elements[0]["name"] if elements else ""
        value = args.get("text" if action in ("fill", "type") else "value")
        if isinstance(value, str) and value.strip() and MASK not in value and not SECRET.search(value):
            name = self._add(label, value.rstrip("\n") if action == "type" else value)
            if _PRIVATE_FIELD.search(label) or _CARD_NUMBER.search(value) or len(value) > _LONGEST:
                self._no_default.add(name)
        shown = {word.casefold() for each in elements for word in (each["name"], *each["row"])}
        for quoted in re.findall(QUOTED, self._goal):
            if quoted[1:-1].casefold() in shown:
                self._add("item", quoted[1:-1])

    def _add(self, label: str, value: str) -> str:
        name = next((name for name, known in self.values.items() if known == value), None) or self._unused(label)
        self.values[name] = value
        return name

    def _unused(self, label: str) -> str:
        stem = _word(label) or "text"
        names = (
            stem if number == 1 else f"{stem}_{number}"
            for number in range(1, len(self.values) + len(self._no_default) + 2)
        )
        return next(name for name in names if name not in self.values and name not in self._no_default)

    def withheld(self, label: str) -> str:
        """The placeholder of a new slot, for a value that the journal does not have."""
        name = self._unused(label)
        self._no_default.add(name)
        return f"{{{name}}}"

    def typed(self, text: str, elements: Sequence[Reply]) -> str:
        if MASK in text:
            return f"{{{{secret:{_word(elements[0]['name']) or 'password'}}}}}" if elements else self.withheld("answer")
        # Two slots may differ in letter case alone.
        exact = {name: value for name, value in self.values.items() if value == text}
        return templated(text, exact or self.values)

    def slots(self) -> Reply:
        """A value that the goal gave is asked of every later goal; the others stay as they were."""
        required = self._no_default | set(slots_in(templated(self._goal, self.values)))
        names = [*self.values, *sorted(self._no_default - set(self.values))]
        return {name: {} if name in required else {"default": self.values[name]} for name in names}

    def phrases(self, name: str) -> list[str]:
        if MASK in self._goal:
            raise OrvimaError("bad_argument", "The goal held a password. Give the recipe a goal without it.")
        if self._goal:
            return [" ".join(re.sub(r"[()\[\]|]", " ", templated(self._goal, self.values)).split())]
        words = re.sub(r"[\W_]+", " ", name).strip()
        only = f" [[called] {{{next(iter(self.values))}}}]" if len(self.values) == 1 else ""
        return [words + only] if words else []


def _word(label: str) -> str:
    letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    return "_".join(re.findall(r"[a-z][a-z0-9]*", letters)[:3])[:30]
