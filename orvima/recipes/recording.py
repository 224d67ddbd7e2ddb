"""Turns the journal's steps into a recipe. Pure."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol
from urllib.parse import quote, quote_plus, unquote, urlsplit

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.masking import MASK, mask_credentials
from orvima.recipes import variables
from orvima.recipes.addresses import origin_of, relative
from orvima.recipes.file import validated
from orvima.recipes.finding import phrases_in, plain
from orvima.recipes.recipe import ACTIONS, FORMAT_VERSION, Recipe
from orvima.recipes.slots import slots_in, templated

_RENAMED = {"click_at": "click", "open_tab": "navigate", "extract": "read", "find": "read"}
_FIELD_ROLES = ("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")
_STAYS_PUT = ("fill", "hover", "scroll", "wait_for", "read", "set_files", "download", "close_tab", "ask_human")
_MOST_ROW_WORDS = 3


class Recorded(Protocol):
    """A step of the journal."""

    @property
    def tool(self) -> str: ...
    @property
    def args(self) -> Reply: ...
    @property
    def elements(self) -> Sequence[Reply]: ...
    @property
    def outcome(self) -> Reply | None: ...


def record(name: str, history: Sequence[Recorded], goal: str = "", slots: Mapping[str, str] | None = None) -> Recipe:
    """`slots` names values to make variable, besides what was typed or chosen."""
    steps = _worth_repeating(history)
    site = origin_of(steps[0].args["url"] if steps[0].args.get("url", "").startswith("http") else _url_after(steps[0]))
    found = variables.Variables(goal, slots or {})
    for step in steps:
        found.notice(_action(step), step.args, step.elements)
    writer = _Writer(site, found)
    written = [writer.step(step) for step in steps]
    description = templated(goal, found.values) if goal else ""
    table = {"format": FORMAT_VERSION, "description": description, "site": site, "goals": found.phrases(name)}
    return validated({key: value for key, value in table.items() if value} | {"slots": found.slots(), "steps": written})


def _action(step: Recorded) -> str:
    action = step.tool.removeprefix("browse_")
    return _RENAMED.get(action, action)


def _url_after(step: Recorded) -> str:
    return str((step.outcome or {}).get("url", ""))


def _worth_repeating(history: Sequence[Recorded]) -> list[Recorded]:
    """What took effect, from the first page on, and the reading that ended it."""
    kept: list[Recorded] = []
    worked_in = {step.args.get("tab") for step in history if step.elements}
    for step in history:
        outcome, action = step.outcome or {}, _action(step)
        if outcome.get("code") == "outcome_unknown" or (outcome.get("mutating") and outcome["ok"]):
            why = "ran a script" if outcome.get("mutating") else "had an unknown outcome"
            raise OrvimaError("unavailable", f"A {step.tool} step {why}, so this cannot become a recipe.")
        if not (outcome.get("ok") or outcome.get("code") in ("expectation", "value_mismatch")):
            continue
        needs = {"navigate": "url", "wait_for": "text"}.get(action)
        elsewhere = action != "switch_tab" and step.args.get("tab") not in {None, *worked_in}
        if action not in ACTIONS or (needs and needs not in step.args) or elsewhere:
            continue
        if kept and _action(kept[-1]) == "read":
            kept.pop()
        if kept or action == "navigate":
            kept.append(step)
        elif step.elements and action != "read":
            raise OrvimaError("unavailable", "The steps do not start by opening a page, so they cannot be replayed.")
    if not kept:
        raise OrvimaError("not_found", "There are no steps to save. Do the errand first, starting with a navigation.")
    if len(worked_in - {None}) > 1:
        raise OrvimaError("unavailable", "The steps ran in several tabs at once, and a recipe uses one at a time.")
    return kept


@attrs.define
class _Writer:
    site: str
    found: variables.Variables
    _url: str = ""
    # A slot has chosen what is shown, so addresses from here on may depend on it.
    _steered: bool = False

    def _text(self, text: str) -> str:
        return templated(text, self.found.values)

    def step(self, recorded: Recorded) -> Reply:
        action, args = _action(recorded), recorded.args
        self._url = _url_after(recorded) or self._url
        if action == "drag" and {"x", "to_x"} & set(args):
            raise OrvimaError("unavailable", "A drag by coordinates cannot become part of a recipe.")
        step: Reply = {"do": action}
        # Keys go to the focus again, as they did.
        named = {"ref", "selector", "x"} & set(args)
        for field, identity in zip(("on", "to"), recorded.elements if named else (), strict=False):
            if action != "read" or identity["name"]:
                step[field] = self._identity(identity)
                self._steered |= bool(slots_in(f"{step[field].get('name')} {step[field].get('row')}"))
        for field in ACTIONS[action]:
            if field in args:
                step[field] = self._argument(field, args[field], recorded)
        if action == "switch_tab":
            step["url"] = self._pattern(self._url)
        return step | {"expect": self._expectation(action, recorded)}

    def _argument(self, field: str, value: object, recorded: Recorded) -> object:
        if field == "key" and value == MASK:
            raise OrvimaError("unavailable", "A password was typed key by key. Use browse_fill, then save.")
        if isinstance(value, list):
            return [self._argument(field, item, recorded) for item in value]
        if not isinstance(value, str) or field in ("key", "button", "modifiers", "direction"):
            return value
        return self._address(value) if field == "url" else self.found.typed(value, recorded.elements)

    def _identity(self, identity: Reply) -> Reply:
        name, role = identity["name"], identity["role"]
        row = [self._text(word) for word in identity["row"] if MASK not in word and "…" not in word]
        telling = [word for word in row if re.search(r"[^\W\d]|\d{3}", word)]
        # After the first, words with figures are prices, dates and counts, which change.
        steady = [*telling[:1], *(word for word in telling[1:] if not re.search(r"\d", word))]
        row = [word for word in row if slots_in(word)] or steady[:_MOST_ROW_WORDS]
        if role in _FIELD_ROLES and any(plain(word) == plain(name) for word in identity["row"][:1]):
            row = []  # It is the field's own label.
        written = {"role": role, "name": name if role in _FIELD_ROLES else self._text(name), "row": row}
        written |= {"scope": self._text(identity["scope"])}
        if (href := identity.get("href", "")).startswith("http") and mask_credentials(href) == href:
            written["href"] = "" if slots_in(f"{written['name']} {row}") else templated(relative(href, self.site), {})
        return {key: value for key, value in written.items() if value}

    def _address(self, url: str) -> str:
        """Credentials in it become slots with no default."""
        url = mask_credentials(re.sub(r"(?<=://)[^/@]*@", "", url))
        url = relative(url if "://" in url else f"{self.site.partition(':')[0]}://{url}", self.site)
        head, tail = re.findall(r"^(\w+://[^/]*)?(.*)", url)[0]
        tail = templated(tail, {})
        for name, value in self.found.values.items():
            for spelling in (quote(value), quote_plus(value), value):
                tail = re.sub(rf"(?<=[/=]){re.escape(spelling)}(?=[/&#]|$)", f"{{{name}}}", tail)
        return str(head) + re.sub(
            rf"([\w-]*)=?{MASK}", lambda match: f"{match[1]}={self.found.withheld(match[1])}", tail
        )

    def _pattern(self, url: str) -> str:
        """The path alone, with `*` for ids and for what a slot led to."""
        parts = urlsplit(url).path.split("/")
        slugs = [slug for value in self.found.values.values() if (slug := _slug(value))]
        loose = ["*" if re.search(r"\d|[{…]", part) or _slug(part) in slugs else part for part in parts]
        if self._steered:
            loose = ["*" if any(slug in _slug(part) for slug in slugs) else part for part in loose]
        return relative(origin_of(url) + "/".join(loose), self.site)

    def _expectation(self, action: str, recorded: Recorded) -> Reply:
        outcome = recorded.outcome or {}
        expect: Reply = {"verified": bool(outcome.get("verified", outcome["ok"]))}
        if action in _STAYS_PUT:
            return expect
        if self._url.startswith("http") and (action in ("navigate", "click") or "url" in outcome):
            expect["url"] = self._pattern(self._url)
        added = [line[2:] for line in outcome.get("changes", "").split("\n") if line[:2] == "+ " and "…" not in line]
        phrases = [self._text(phrase) for line in added for phrase in phrases_in(line)]
        lasting = [each for each in phrases if 3 < len(each) < 100 and not re.search(rf"\d|{MASK}|:$", each)]
        if action in ("select", "type") or self._steered:  # What else appears may depend on the slot.
            lasting = [each for each in lasting if slots_in(each)]
        if outcome["ok"] and "expect_text" in recorded.args and MASK not in recorded.args["expect_text"]:
            lasting.insert(0, self._text(recorded.args["expect_text"]))
        return expect | ({"text": lasting[0]} if lasting else {})


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", unquote(text).casefold())
