"""Decides which values of a recording become slots, and where else each stands. Where it cannot tell, it asks. Pure."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.recipes.english import is_common, is_function_word
from orvima.recipes.patterns import SECRET, literal
from orvima.recipes.phrases import QUOTED
from orvima.recipes.questions import Questions
from orvima.recipes.recipe import Slot, is_private
from orvima.recipes.shapes import shape_of
from orvima.recipes.spellings import NUMBER, dates_in, number_in, spellings_of
from orvima.recipes.store import quoted
from orvima.redact import shorten

# The journal cuts a longer text.
_LONGEST = 2000
# A longer run of digits is a code, such as a telephone number, which another goal may write with other signs.
_MOST_DIGITS = 6
_CARD_NUMBER = re.compile(r"(?:\d[ -]?){13,19}")
_SAME_AGAIN = re.compile(r"confirm|repeat|again|re-?(?:type|enter)|verify", re.IGNORECASE)
# Part of an address, a path or a compound is not the value by itself.
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"(?:[\w/@]|\w[.-]|\d[,:])\Z"), re.compile(r"[\w/@]|[.-]\w|[,:]\d")
# Scripts that have no capitals join a name to the words or particles around it, so only other letters end a match.
_CASED_LETTER = r"[^\W\d_\u0590-\u1dff\u2e80-\uffff]"
_KEEP, _ASK = "Keep it as it is, whatever the goal says.", "Have each run give it."

Span = tuple[int, int]
# What a text is for: to be typed or chosen, to find an element, or to be part of an address.
Use = Literal["entry", "element", "address"]


def slot_name(label: str) -> str:
    letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
    return "_".join(re.findall(r"[a-z][a-z0-9]*", letters)[:3])[:30]


@attrs.frozen
class ValueSource:
    """A value that may become a slot: one that was typed or chosen, or that the goal or the user points out."""

    # The index of its step.
    at: int
    text: str
    label: str
    # The role of the field that took it, or "" if it only named an element or was part of an address.
    role: str = ""
    # It is a part of an address that looks like a record's id.
    is_id: bool = False

    @property
    def searches(self) -> bool:
        return self.role == "searchbox" or bool(re.search(r"search|filter", self.label, re.IGNORECASE))

    @property
    def words(self) -> str:
        return f"the field {quoted(self.label)}" if self.role and self.label else f"step {self.at + 1}"

    def is_same_value_as(self, other: "ValueSource") -> bool:
        """Whether two places with the same text surely mean one thing, and are not alike by chance."""
        if self.label == other.label and self.role and self.role == other.role:
            return not is_common(self.text)
        if _SAME_AGAIN.search(f"{self.label} {other.label}"):
            return True
        looks_up = self.searches or other.searches or not (self.role and other.role)
        return not is_common(self.text) and (looks_up or "@" in self.text)


@attrs.frozen
class Mention:
    """A place where the goal gives a value."""

    span: Span
    kind: str
    # As a slot of that kind holds it.
    value: str


@attrs.define(eq=False)
class Variable:
    name: str
    kind: str
    value: str
    first: ValueSource
    # Where the goal gives it. Such a slot has no default.
    span: Span | None = None
    # The user named it, or the goal quotes it.
    chosen: bool = False
    # The names of the spellings that steps use, with each one's placeholder.
    spellings: dict[str, str] = attrs.Factory(dict)


@attrs.frozen
class Occurrence:
    variable: Variable
    span: Span
    written: str
    # It is a word of its own, and not part of a longer one.
    apart: bool
    # Another slot has the same value.
    shared: bool = False


class Variables:
    def __init__(self, goal: str, named: Mapping[str, str], questions: Questions, today: date) -> None:
        self._goal, self._questions, self._today = goal, questions, today
        self._named = {name.lower(): value for name, value in named.items()}
        self.all: list[Variable] = []
        self._of: dict[ValueSource, Variable] = {}
        # The slots that stand for no recorded value.
        self._withheld: dict[str, Reply] = {}
        self._templates: dict[tuple[str, Use], str] = {}

    # Which values are slots.

    def collect(self, entries: Sequence[ValueSource], pointed_out: Sequence[ValueSource], shown: Sequence[str]) -> None:
        """`pointed_out` become slots only if the goal gives them. `shown` are all the names and addresses in use."""
        sources = {each.text.casefold(): [each] for each in reversed(pointed_out)}
        sources |= {value.casefold(): [] for value in self._named.values()}
        for name, value in self._named.items():
            sources[value.casefold()] += [ValueSource(-1, value, name)] * bool(value.strip())
        entered = {each.text.casefold() for each in entries}
        others = [each for text, group in sources.items() if text not in entered for each in group]
        self._check_names(entries)
        # A field that the user has named takes that name, whichever other field holds the same.
        every = sorted([*entries, *others], key=lambda each: (slot_name(each.label) not in self._named, each.at))
        mentions = self._mentions(every)
        for source in every:
            if (mention := self._meant(source, mentions, shown)) or self._named_as(source):
                self._bind(source, mention)

    def _mentions(self, sources: Sequence[ValueSource]) -> dict[ValueSource, list[Mention]]:
        """A word that is part of a longer value in the goal belongs to that value alone."""
        found = {source: list(self._mentions_of(source)) for source in sources}
        taken: list[Span] = []
        for span in sorted({each.span for group in found.values() for each in group}, key=lambda s: (s[0] - s[1], s)):
            if not any(span[0] < end and start < span[1] for start, end in taken):
                taken.append(span)
        return {source: [each for each in group if each.span in taken] for source, group in found.items()}

    def _mentions_of(self, source: ValueSource) -> Iterator[Mention]:
        goal, text = self._goal, source.text
        found: dict[Span, Mention] = {}
        pattern = r"[\s-]+".join(map(re.escape, re.split(r"(?<=\w)-(?=\w)|\s+", text.strip())))
        for each in re.finditer(f"(?=({pattern}))", goal, re.IGNORECASE):
            alike = each[1].casefold().split() == text.casefold().split() or _spellings(each[1], "text", text)
            if alike and _is_apart(goal, each.span(1)):
                found[each.span(1)] = Mention(each.span(1), _kind_of(each[1], source), each[1])
        # In "add a group called Group", the value is the word that is spelled as it was typed.
        found = {span: each for span, each in found.items() if each.value == text} or found
        for each in NUMBER.finditer(goal):
            if (value := number_in(each[0])) and each[0] != text and _spellings(value, "number", text):
                found[each.span()] = Mention(each.span(), "number", value)
        for each, days in dates_in(goal, self._today):
            for day in (day.isoformat() for day in days):
                if len(days) == 1 and (text == day or (each[0] != text and _spellings(day, "date", text))):
                    found[each.span()] = Mention(each.span(), "date", day)
        return (found[span] for span in sorted(found))

    def _meant(
        self, source: ValueSource, mentions: Mapping[ValueSource, list[Mention]], shown: Sequence[str]
    ) -> Mention | None:
        if not (own := mentions[source]):
            return None
        spans = {each.span for each in own}
        rivals = [
            other
            for other, theirs in mentions.items()
            if other != source and spans & {each.span for each in theirs} and not source.is_same_value_as(other)
        ]
        if len(own) == 1 and not rivals and not self._may_be_chance(source, own[0], shown):
            return own[0]
        choices = {str(number): self._marked(each.span) for number, each in enumerate(own[:20], 1)}
        answer = self._questions.ask(
            slot_name(source.label) or "value",
            f"Which part of the goal is the {_brief(source.text)} in {source.words}?",
            choices | {"none": "None. It does not come from the goal."},
        )
        return None if answer == "none" else own[int(answer) - 1]

    def _may_be_chance(self, source: ValueSource, mention: Mention, shown: Sequence[str]) -> bool:
        """In "order bolts for floor 2", a quantity of 2 is not the goal's 2 if a link "Floor 2" was clicked."""
        if is_function_word(mention.value) and source.at >= 0:
            return True
        labelled = re.search(rf"(?i)\b{re.escape(source.label)} #?\Z", self._goal[: mention.span[0]])
        if mention.kind != "number" or not is_common(mention.value) or source.at < 0 or labelled:
            return False
        numbers = {number_in(each[0]) for text in shown for each in NUMBER.finditer(text)}
        return mention.value in numbers if source.role else not self._is_quoted(mention.span)

    def _is_quoted(self, span: Span) -> bool:
        return any((each.start() + 1, each.end() - 1) == span for each in re.finditer(QUOTED, self._goal))

    def _marked(self, span: Span) -> str:
        before, value, after = self._goal[: span[0]], self._goal[slice(*span)], self._goal[span[1] :]
        return f"{'…' * (len(before) > 40)}{before[-40:]}[{shorten(value, 60)}]{shorten(after, 40)}"

    def _bind(self, source: ValueSource, mention: Mention | None) -> Variable:
        variable = next((each for each in self.all if mention and each.span == mention.span), None)
        if not variable:
            kind = "number" if source.role == "spinbutton" and number_in(source.text) == source.text else "text"
            kind, value = (mention.kind, mention.value) if mention else (kind, source.text)
            name = self._named_as(source) or self._unused(source.label)
            chosen = name in self._named or bool(mention and self._is_quoted(mention.span))
            span = mention.span if mention else None
            self.all.append(variable := Variable(name, kind, value, source, span, chosen))
        elif mention and variable.kind == "text":
            variable.kind, variable.value = mention.kind, mention.value
        self._of[source] = variable
        return variable

    def _named_as(self, source: ValueSource) -> str | None:
        taken = {each.name for each in self.all}
        names = [name for name, value in self._named.items() if value.casefold() == source.text.casefold()]
        if (own := slot_name(source.label) if source.at >= 0 else source.label) in names:
            return None if own in taken else own
        return next((name for name in names if name not in taken and len(names) == 1), None)

    def _check_names(self, entries: Sequence[ValueSource]) -> None:
        for name, value in self._named.items():
            alike = [each for each in entries if each.text.casefold() == value.casefold()]
            fields = dict.fromkeys(slot_name(each.label) or "text" for each in alike)
            if name not in fields and not all(each.is_same_value_as(alike[0]) for each in alike[1:]):
                message = f"Several fields hold the value given for {name}. Name it {' or '.join(fields)}."
                raise OrvimaError("ambiguous", message)

    def _unused(self, label: str) -> str:
        stem = slot_name(label) or "text"
        taken = {*self._named, *self._withheld}
        taken.update(name for each in self.all for name in (each.name, *each.spellings.values()))
        names = (stem if number == 1 else f"{stem}_{number}" for number in itertools.count(1))
        return next(name for name in names if name not in taken)

    def withheld(self, label: str) -> str:
        """The placeholder of a slot whose value the recipe does not keep. The user may have named it."""
        named = ValueSource(-1, self._named.get(label, ""), label) in self._of and label not in self._withheld
        self._withheld[name := label if named else self._unused(label)] = {}
        return f"{{{name}}}"

    # Where else they stand.

    def entered(self, source: ValueSource) -> str:
        """The template for what was typed or chosen. Call it for shorter values first, which longer ones may hold."""
        variable = self._of.get(source)
        same = (each for each in self.all if each.value == source.text and source.is_same_value_as(each.first))
        if not variable and not (variable := next((each for each in same if not each.span), None)):
            # A text that is all of one of the goal's values has been asked about already.
            others = [e for e in self.all if not e.span or not _spellings(e.value, e.kind, source.text)]
            template = self._template(source, "entry", others)
            if template != literal(source.text):
                return template
        return self._placeholder(variable or self._bind(source, None), source.text, source.words)

    def placed(self, source: ValueSource, use: Use) -> str:
        """The template for an element's words or a part of an address."""
        if (key := (source.text, use)) not in self._templates or self._templates[key] == literal(source.text):
            template = self._template(source, use, self._in_force(source.at), ask=key not in self._templates)
            self._templates[key] = template
        return self._templates[key]

    def _in_force(self, at: int) -> list[Variable]:
        """A value that is not the goal's stands for its slot only once it has been typed."""
        return [each for each in self.all if each.span or each.first.at < at]

    def _template(self, source: ValueSource, use: Use, variables: Sequence[Variable], ask: bool = True) -> str:
        text, following = source.text, []
        found = _occurrences(text, variables)
        for each in found:
            if _is_sure(each, source, use):
                following.append(each)
            elif ask and _is_worth_asking(each, use):
                shown = f"{text[: each.span[0]][-40:]}[{each.written}]{shorten(text[each.span[1] :], 40)}"
                name = each.variable.name
                answer = self._questions.ask(
                    _topic(source),
                    f"In {source.words}, is the marked part of {quoted(shown)} the value of {name}?",
                    {"yes": f"Yes. It changes with {name}.", "no": f"No. {_KEEP}", "ask": f"No. {_ASK}"},
                )
                if answer == "ask":
                    return self.withheld(source.label or "item")
                following += [each] * (answer == "yes")
        rest = _rewritten(text, {each.span: " " for each in found}, str)
        if ask and (doubt := self._doubt(rest, source, use, variables)):
            today = {"today": "Use the day of each run."} if use == "entry" and self._is_today(text) else {}
            answer = self._questions.ask(
                _topic(source),
                f"In {source.words}, {_brief(text)} {doubt}. What should the recipe use?",
                today | {"ask": _ASK, "keep": _KEEP},
            )
            if answer == "today":
                self.all.append(variable := Variable(self._unused(source.label), "date", str(self._today), source))
                self._withheld[variable.name] = {"default": "today"}
                return self._placeholder(variable, text, source.words)
            if answer == "ask":
                return self.withheld(source.label or "item")
        return _rewritten(text, {e.span: self._placeholder(e.variable, e.written, source.words) for e in following})

    def _is_today(self, text: str) -> bool:
        return bool(_spellings(str(self._today), "date", text))

    def _doubt(self, text: str, source: ValueSource, use: Use, variables: Sequence[Variable]) -> str:
        """Why a text that holds no slot's value may still be wrong for another goal, or on another day."""
        given = [each for each in variables if each.span or each.chosen]
        fixed = set(_words(self.goal_with({})))
        for variable in (each for each in given if each.kind in ("text", "email")):
            own, there = {*_words(variable.value.partition("@")[0])} - fixed, _words(text)
            # A word may be made from the value, as "FionaSmith" is, or inflect it. "Annual" is not made from "Ann".
            starts = {word[: max(4, len(word) - 1)] for word in own if use == "entry" and len(word) > 3}
            shared = own & {*there} | {word for word in starts if any(each.startswith(word) for each in there)}
            # A page's own words are like a value's only by chance, unless they are spelled as a name.
            if any(use == "entry" or (word.title() in text and word.title() in variable.value) for word in shared):
                return f"has words of {variable.name}, and cannot change with it"
        dates = dates_in(self.goal_with({}), self._today)
        named = {day for found, days in dates if not found["near"] for day in days}
        for found, days in dates_in(text, self._today) if self._goal else ():
            if found["near"]:  # "tomorrow" stays true.
                continue
            near = any(abs((day - self._today).days) < 366 for day in days)
            if near and not days & named and found[0] not in self._goal and (use != "element" or found[0] == text):
                return "has a date that the goal does not spell out"
        looked_up = [each for each in given if 0 <= each.first.at < source.at]
        if use == "address" and looked_up and source.is_id and text.strip() and text not in self._goal:
            return f"may be the id of what {looked_up[0].name} led to"
        return ""

    def _placeholder(self, variable: Variable, written: str, where: str) -> str:
        spellings = _spellings(variable.value, variable.kind, written) or [""]
        spelling = spellings[0]
        by_order = {each[0]: each for each in reversed(spellings) if variable.kind == "date" and spelling}
        if known := next((each for each in spellings if each in variable.spellings), None):
            spelling = known
        elif {"D", "M"} <= by_order.keys():
            text = f"In {where}, which comes first in {quoted(written)}?"
            first = self._questions.ask("order", text, {"day": "The day.", "month": "The month."})
            spelling = by_order[first[0].upper()]
        if spelling and spelling not in variable.spellings:
            suffix = spelling if spelling.islower() else "spelled"
            variable.spellings[spelling] = self._unused(f"{variable.name.split('_')[0]} {suffix}")
        return f"{{{variable.spellings[spelling] if spelling else variable.name}}}"

    def expected(self, text: str, at: int) -> list[str]:
        """The parts of a page's text that hold for any values. A part that may or may not be a slot is left out."""
        source = ValueSource(at, text, "")
        parts = {
            each.span: f"{{{each.variable.name}}}"
            if _is_sure(each, source, "element") and each.written.casefold() == each.variable.value.casefold()
            else "\0"
            for each in _occurrences(text, self._in_force(at + 1))
        }
        return [part.strip() for part in _rewritten(text, parts).split("\0")]

    def stands_in(self, text: str, at: int) -> bool:
        """Whether a slot's value is all of the text, or a distinctive part of it."""
        whole = text.strip("# ")
        found = _occurrences(text, self._in_force(at))
        return any(each.written == whole or (each.apart and not is_common(each.written)) for each in found)

    def is_fixed_in_goal(self, text: str) -> bool:
        found = re.search(rf"(?<!\w){re.escape(text)}(?!\w)", self.goal_with({}), re.IGNORECASE)
        return bool(found) and not is_common(text)

    # The result.

    def goal_with(self, placeholders: Mapping[str, str]) -> str:
        """The goal as a template, with a gap for each slot that has no placeholder here."""
        return _rewritten(self._goal, {each.span: placeholders.get(each.name, " ") for each in self.all if each.span})

    @property
    def goal(self) -> str:
        return self.goal_with({each.name: f"{{{each.name}}}" for each in self.all})

    def slots(self) -> Reply:
        """The slots' tables. A value from the goal is required; the others default to the recorded value."""
        slots = {}
        for each in sorted(self.all, key=lambda each: each.first.at):
            private = is_private(each.first.label) or _CARD_NUMBER.search(each.value) or len(each.value) > _LONGEST
            slot: Reply = {"kind": each.kind} if each.kind != "text" else {}
            slot |= self._withheld.get(each.name, {} if each.span or private else {"default": each.value})
            slot |= {"like": shape_of(each.value[:_LONGEST])} if each.span and each.kind == "text" else {}
            spellings = {name: spelling for spelling, name in each.spellings.items()}
            slots[each.name] = slot | ({"spellings": spellings} if spellings else {})
        return slots | {name: slot for name, slot in self._withheld.items() if name not in slots}


def _topic(source: ValueSource) -> str:
    return (source.role and slot_name(source.label)) or f"step{source.at + 1}"


def _brief(text: str) -> str:
    return quoted(shorten(text, 80))


def _words(text: str) -> list[str]:
    """Its distinctive words, without case or accents."""
    bare = "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    return [word for word in re.findall(r"[^\W_]+", bare) if not is_common(word)]


def _spellings(value: str, kind: str, written: str) -> list[str]:
    return [name for name, spelled in spellings_of(kind, value).items() if spelled == written]


def _kind_of(value: str, source: ValueSource) -> str:
    if source.searches:
        return "text"
    counts = source.role == "spinbutton" or (len(value.partition(".")[0]) <= _MOST_DIGITS and value[:2] != "00")
    if counts and number_in(value) == value:
        return "number"
    return "email" if Slot(kind="email").accepted(value) else "text"


def _is_apart(text: str, span: Span) -> bool:
    before = text[max(span[0] - 2, 0) : span[0]]
    return not (_JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, span[1]))


def _occurrences(text: str, variables: Sequence[Variable]) -> list[Occurrence]:
    """Where the slots' values stand in a text, in any spelling. Of two that overlap, the longer counts."""
    found = []
    for variable in variables:
        for spelled in {each.lower() for each in spellings_of(variable.kind, variable.value).values() if each.strip()}:
            # A number is not in a longer number, and a name is not in a longer word, unless that is a user name.
            edge = r"\d" if spelled[0].isdigit() else _CASED_LETTER
            edge = "(?!)" if edge != r"\d" and len(spelled) > 3 and re.fullmatch(r"[a-z\d@._-]+", text) else edge
            for each in re.finditer(rf"(?<!{edge}){re.escape(spelled)}(?!{edge})", text, re.IGNORECASE):
                apart = _is_apart(text, each.span())
                # A short name is in "al@example.com", but a short number is in any date or address by chance.
                is_telling = len(spelled) > (1 if spelled.isalpha() else 2)
                # In braces, a placeholder would be read as literal text.
                if (apart or is_telling) and text[each.start() - 1 : each.end() + 1] != f"{{{each[0]}}}":
                    found.append(Occurrence(variable, each.span(), each[0], apart))
    taken = [each.span() for each in SECRET.finditer(text)]
    kept = []
    for one in sorted(found, key=lambda each: (each.span[0] - each.span[1], each.span)):
        if not any(one.span[0] < end and start < one.span[1] and (start, end) != one.span for start, end in taken):
            taken.append(one.span)
            kept.append(one)
    kept = [attrs.evolve(each, shared=taken.count(each.span) > 1) for each in kept]
    return sorted(kept, key=lambda each: each.span)


def _is_sure(found: Occurrence, source: ValueSource, use: Use) -> bool:
    variable, whole = found.variable, found.written == source.text
    if found.shared or not found.apart:
        return False
    if variable.first.at in (source.at, -1) and not variable.first.role and found.written == source.text.strip("# "):
        return True
    if is_common(variable.value) or (use == "entry" and (whole or source.role in ("combobox", "listbox"))):
        return False
    if use == "address":  # A site's own path may be like a value that is typed later.
        return variable.chosen or source.searches or variable.first.at <= source.at
    return variable.kind == "date" or found.written == variable.value or (whole and use == "element")


def _is_worth_asking(found: Occurrence, use: Use) -> bool:
    """A short value that the goal did not give is not asked about, or every "1" would be."""
    variable = found.variable
    short = len(variable.value) < 3 or (number_in(variable.value) and is_common(variable.value))
    return bool(variable.span or variable.chosen) or (use == "entry" and not short)


def _rewritten(text: str, parts: Mapping[Span, str], rest: Callable[[str], str] = literal) -> str:
    pieces, at = [], 0
    for (start, end), part in sorted(parts.items()):
        pieces += [rest(text[at:start]), part]
        at = end
    return "".join([*pieces, rest(text[at:])])
