"""Turns the journal's steps into a recipe: picks the steps, and decides which values become slots. Pure."""

import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Protocol
from urllib.parse import quote, quote_plus, unquote, urlsplit

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.recipes.elements import CONTROL_ROLES, controls_in, phrases_in, plain
from orvima.recipes.patterns import SECRET, origin_of, relative, slots_in, templated
from orvima.recipes.phrases import QUOTED
from orvima.recipes.recipe import ACTIONS, FORMAT_VERSION, Recipe, Slot
from orvima.recipes.store import validated
from orvima.redact import MASK, mask_credentials
from orvima.urls import web_url

_RENAMED = {"click_at": "click", "extract": "read", "find": "read"}
_SIGN_IN = re.compile(r"(?:log|sign)[ _-]?(?:in|on)|anmeld|connexion|iniciar|entrar|войти|ログイン|登录", re.IGNORECASE)


class RecordedStep(Protocol):
    """A step of the journal."""

    @property
    def tool(self) -> str: ...
    @property
    def args(self) -> Reply: ...
    @property
    def elements(self) -> Sequence[Reply]: ...
    @property
    def outcome(self) -> Reply | None: ...


def action_of(step: RecordedStep) -> str:
    action = step.tool.removeprefix("browse_")
    return _RENAMED.get(action, action)


def url_after(step: RecordedStep) -> str:
    return str((step.outcome or {}).get("url", ""))


def worth_repeating(history: Sequence[RecordedStep]) -> list[RecordedStep]:
    """The steps that took effect, from the first navigation on, and a final read if there is one."""
    kept: list[RecordedStep] = []
    worked_in = {step.args.get("tab") for step in history if step.elements}
    for step in history:
        outcome, action = step.outcome or {}, action_of(step)
        if outcome.get("code") == "outcome_unknown" or (outcome.get("mutating") and outcome["ok"]):
            why = "ran a script" if outcome.get("mutating") else "had an unknown outcome"
            raise OrvimaError("unavailable", f"A {step.tool} step {why}, so this cannot become a recipe.")
        landed = outcome.get("ok") or outcome.get("code") in ("expectation", "value_mismatch")
        # With other values, a form that the browser refused might go through too early.
        if not landed or "refused to submit" in outcome.get("note", ""):
            continue
        needs = {"navigate": "url", "open_tab": "url", "wait_for": "text"}.get(action)
        elsewhere = action != "switch_tab" and step.args.get("tab") not in {None, *worked_in}
        if action == "close_tab":
            elsewhere = not _closes_current(step, kept)
        if action not in ACTIONS or (needs and needs not in step.args) or elsewhere:
            continue
        if kept and (action_of(kept[-1]) == "read" or _corrects(step, kept[-1])):
            kept.pop()
        if kept or action in ("navigate", "open_tab"):
            kept.append(step)
        elif step.elements and action != "read":
            raise OrvimaError("unavailable", "The steps do not start by opening a page, so they cannot be replayed.")
    if not kept:
        raise OrvimaError("not_found", "There are no steps to save. Do the errand first, starting with a navigation.")
    if len(worked_in - {None}) > 1:
        raise OrvimaError("unavailable", "The steps ran in several tabs at once, and a recipe uses one at a time.")
    return kept


def _closes_current(step: RecordedStep, before: Sequence[RecordedStep]) -> bool:
    """Whether the step surely closed the current tab, which is the only one that a replay can close."""
    if not step.args:
        return True
    latest = next((each for each in reversed(before) if "tab" in each.args or action_of(each).endswith("_tab")), None)
    return bool(latest and action_of(latest) != "close_tab" and step.args.items() <= latest.args.items())


def _corrects(step: RecordedStep, before: RecordedStep) -> bool:
    same_target = all(step.args.get(key) == before.args.get(key) for key in ("ref", "selector"))
    return step.tool == before.tool == "browse_fill" and same_target


def signing_in(steps: Sequence[RecordedStep]) -> range:
    """The indexes of the steps that fill a sign-in form, which a later replay may not be shown."""
    start, url = 0, ""
    for at, step in enumerate(steps[:-1]):
        if not url_after(step):
            continue
        form = steps[start : at + 1]
        typed = [each.args["text"] for each in form if action_of(each) in ("fill", "type")]
        passwords = [text for text in typed if MASK in text or SECRET.search(text)]
        named = _SIGN_IN.search(" ".join([url, *(each["name"] for each in step.elements)]))
        if len(passwords) == 1 and len(typed) <= 2 and named and all(each.elements for each in form):
            return range(start, at + 1)
        start, url = at + 1, url_after(step)
    return range(0)


# The journal cuts a longer text.
_LONGEST = 2000
# A shorter value turns up elsewhere by chance.
_DISTINCTIVE_CHARS = 3
_PRIVATE_FIELD = re.compile(
    r"card|cv[cv]|security|token|secret|api.?key|\b(?:iban|pin|otp|ssn|2fa)\b|(?:one.time|verification) code",
    re.IGNORECASE,
)
_CARD_NUMBER = re.compile(r"(?:\d[ -]?){13,19}")


class Variables:
    """Decides which values become slots. It gets the steps in order: a typed value is a slot from then on."""

    def __init__(self, goal: str, named: Mapping[str, str], site: str) -> None:
        # A secret is bound to one site, so its name says which.
        self._host = _word((urlsplit(site).hostname or "").removeprefix("www."))
        self._goal = goal
        # The slots that the user named.
        self.named = {name.lower(): value for name, value in named.items()}
        # Each slot's value in the recording.
        self._values = dict(self.named)
        self._entered: set[str] = set()
        self._no_default: set[str] = set()
        self._numbers: set[str] = set()

    @property
    def distinctive(self) -> dict[str, str]:
        """The values that are distinctive enough to stand for their slot wherever a page shows them."""
        return {name: value for name, value in self._values.items() if len(value) >= _DISTINCTIVE_CHARS} | self.named

    def notice(self, element: Reply) -> None:
        """Make a slot of an element's name or row text that the goal quotes."""
        shown = {word.casefold() for word in (element["name"], *element["row"])}
        for value in (each[1:-1] for each in re.findall(QUOTED, self._goal)):
            if value.casefold() in shown and value not in self._values.values():
                name = self._unused("item")
                self.named[name] = self._values[name] = value

    def entered(self, text: str, elements: Sequence[Reply], *, varies: bool = True) -> str:
        """The template for what was typed or chosen."""
        label = elements[0]["name"] if elements else ""
        if MASK in text and elements and elements[0].get("code"):
            return self.withheld(_word(label) or "code") + text[len(text.rstrip("\n")) :]
        if MASK in text:
            secret = f"{self._host}_{_word(label) or 'password'}".lstrip("_")
            return f"{{{{secret:{secret}}}}}" if elements else self.withheld("answer")
        value = text.rstrip("\n")
        if not varies or not value.strip() or SECRET.search(value):
            return templated(text, {})
        same = (name for name, known in self._values.items() if known == value)
        name = next((each for each in same if len(value) >= _DISTINCTIVE_CHARS or each not in self._entered), None)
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
        """The slots' tables. A value from the goal is required; the others default to the recorded value."""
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


_FIELD_ROLES = ("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")
_STAYS_PUT = ("fill", "hover", "scroll", "wait_for", "read", "set_files", "download", "close_tab", "ask_human")
_MOST_ROW_WORDS = 3
# More new lines than this are a list or a new view, not a message.
_MESSAGE_LINES = 2


def record(
    name: str, history: Sequence[RecordedStep], goal: str = "", slots: Mapping[str, str] | None = None
) -> Recipe:
    """Make a recipe from journal steps. `slots` names values to make variable, besides those typed or chosen."""
    steps = worth_repeating(history)
    site = origin_of(web_url(steps[0].args["url"]))
    found = Variables(goal, slots or {}, site)
    writer = _Writer(site, found)
    optional = signing_in(steps)
    written = [writer.step(step, at in optional) for at, step in enumerate(steps)]
    written[0]["do"] = "navigate"  # Or each replay would leave one more tab open.
    if optional:  # The step before may lead to the sign-in form, or past it.
        written[optional[0] - 1]["expect"].pop("url", None)
    if unused := [slot for slot in found.named if slot not in slots_in(repr(written))]:
        raise OrvimaError("bad_argument", f"No step uses the value given for the slot {unused[0][:40]!r}.")
    table = {"format": FORMAT_VERSION, "description": found.goal, "site": site, "goals": found.phrases(name)}
    return validated({key: value for key, value in table.items() if value} | {"slots": found.slots(), "steps": written})


@attrs.define
class _Writer:
    site: str
    found: Variables
    _url: str = ""
    # A slot has chosen what is shown, so what the page says from here on may depend on it.
    _depends_on_slot: bool = False

    def _text(self, text: str) -> str:
        return templated(text, self.found.distinctive)

    def step(self, recorded: RecordedStep, optional: bool) -> Reply:
        action, args = action_of(recorded), recorded.args
        self._url = url_after(recorded) or self._url
        if action == "drag" and {"x", "to_x"} & set(args):
            raise OrvimaError("unavailable", "A drag by coordinates cannot become part of a recipe.")
        step: Reply = {"do": action}
        # Keys that went to the focus go there again.
        named = {"ref", "selector", "x"} & set(args)
        for field, identity in zip(("on", "to"), recorded.elements if named else (), strict=False):
            # The name of plain text is the very thing that is read, and will differ next time.
            if action != "read" or (identity["name"] and identity["role"] in CONTROL_ROLES):
                self.found.notice(identity)
                step[field] = self._identity(identity)
                self._depends_on_slot |= bool(slots_in(f"{step[field].get('name')} {step[field].get('row')}"))
                self._depends_on_slot |= identity["role"] == "searchbox" or "search" in identity["name"].lower()
        for field in ACTIONS[action]:
            if field in args:
                step[field] = self._argument(field, args[field], recorded, optional)
        if action == "switch_tab":
            step["url"] = self._pattern(self._url)
        return step | ({"optional": True} if optional else {}) | {"expect": self._expectation(action, recorded)}

    def _argument(self, field: str, value: object, recorded: RecordedStep, optional: bool) -> object:
        if field == "key" and value == MASK:
            raise OrvimaError("unavailable", "A password was typed key by key. Use browse_fill, then save.")
        if isinstance(value, list):
            return [self._argument(field, item, recorded, optional) for item in value]
        if not isinstance(value, str) or field in ("key", "button", "modifiers", "direction"):
            return value
        if action_of(recorded) in ("fill", "type", "select", "dialog"):
            return self.found.entered(value, recorded.elements, varies=not optional)
        return self._address(value) if field == "url" else self._text(value)

    def _identity(self, identity: Reply) -> Reply:
        name, role = identity["name"], identity["role"]
        row = [self._text(word) for word in identity["row"] if MASK not in word and "…" not in word]
        distinctive = [word for word in row if re.search(r"[^\W\d]|\d{3}", word)]
        # After the first, words with figures are prices, dates and counts, which change.
        steady = [*distinctive[:1], *(word for word in distinctive[1:] if not re.search(r"\d", word))]
        row = [word for word in row if slots_in(word)] or steady[:_MOST_ROW_WORDS]
        if role in _FIELD_ROLES and any(plain(word) == plain(name) for word in identity["row"][:1]):
            row = []  # It is the field's own label.
        name = templated(name, {}) if role in _FIELD_ROLES else self._text(name)
        if slots_in(name):
            row = [word for word in row if slots_in(word)]  # The rest of its row belongs to this one value.
        written = {"role": role, "name": name, "row": row, "scope": self._text(identity["scope"])}
        href = identity.get("href", "")
        if href.startswith("http") and MASK not in href and not slots_in(f"{name} {row}"):
            written["href"] = templated(relative(href, self.site), {})
        return {key: value for key, value in written.items() if value}

    def _address(self, url: str) -> str:
        """`url` as a template. Credentials in it become slots with no default."""
        if url.endswith("…"):
            raise OrvimaError("unavailable", "An address was too long for the journal, so it cannot be replayed.")
        url = relative(mask_credentials(re.sub(r"(?<=://)[^/@]*@", "", web_url(url))), self.site)
        head, tail = re.findall(r"^(\w+://[^/]*)?(.*)", url)[0]
        tail = templated(tail, {})
        for name, value in self.found.distinctive.items():
            before = "[/=]" if name in self.found.named else "="
            for spelling in (quote(value), quote_plus(value), value):
                tail = re.sub(rf"(?<={before}){re.escape(spelling)}(?=[/?&#]|$)", f"{{{name}}}", tail)
        withheld = re.sub(rf"([\w-]*)=?{MASK}", lambda match: f"{match[1]}={self.found.withheld(match[1])}", tail)
        return f"{head}{withheld}"

    def _pattern(self, url: str) -> str:
        """The path alone, with `*` for ids and for what a slot led to."""
        slugs = [slug for value in self.found.distinctive.values() if (slug := _slug(value))]
        loose = [
            "*" if re.search(r"\d|[{…]", part) or any(slug in _slug(part) for slug in slugs) else part
            for part in urlsplit(url).path.split("/")
        ]
        return relative(origin_of(url) + "/".join(loose), self.site)

    def _expectation(self, action: str, recorded: RecordedStep) -> Reply:
        outcome = recorded.outcome or {}
        expect: Reply = {"verified": bool(outcome.get("verified", outcome["ok"]))}
        if action in _STAYS_PUT:
            return expect
        if self._url.startswith("http") and (action in ("navigate", "click") or "url" in outcome):
            expect["url"] = self._pattern(self._url)
        lines = [line for line in outcome.get("changes", "").split("\n") if "…" not in line]
        if action == "click" and recorded.elements[0]["role"] in ("checkbox", "switch", "radio"):
            now = controls_in("\n".join(line for line in lines if line[:2] in ("+ ", "~ ")))
            states = {each.checked for each in now if each.name == recorded.elements[0]["name"]}
            expect |= {"checked": states.pop()} if len(states) == 1 else {}
        added = [line[2:] for line in lines if line[:2] == "+ "]
        phrases = [self._text(phrase) for line in added for phrase in phrases_in(line)]
        stable = [each for each in phrases if 3 < len(each) < 100 and not re.search(rf"\d|{MASK}|:$", each)]
        if self.found.distinctive and (action == "select" or self._depends_on_slot or len(added) > _MESSAGE_LINES):
            stable = [each for each in stable if re.fullmatch(r"\{\w+\}", each)]
        if outcome["ok"] and "expect_text" in recorded.args and MASK not in recorded.args["expect_text"]:
            stable.insert(0, self._text(recorded.args["expect_text"]))
        if dialog := outcome.get("dialog"):  # The next step answers this question, and must answer no other.
            pieces = re.split(rf"(?<![\w{{])\S*(?:\d|{MASK}|…)\S*|\n", dialog["message"])
            stable = [self._text(max(pieces, key=len).strip()[:200])]
        return expect | ({"text": stable[0]} if stable else {})


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", unquote(text).casefold())
