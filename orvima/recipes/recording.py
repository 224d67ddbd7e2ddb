"""Turns the journal's steps into a recipe. Pure."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote, quote_plus, unquote, urlsplit

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.recipes.addresses import origin_of, relative
from orvima.recipes.file import validated
from orvima.recipes.finding import CONTROL_ROLES, controls_in, phrases_in, plain
from orvima.recipes.history import Recorded, action_of, signing_in, url_after, worth_repeating
from orvima.recipes.recipe import ACTIONS, FORMAT_VERSION, Recipe
from orvima.recipes.slots import slots_in, templated
from orvima.recipes.variables import Variables
from orvima.redact import MASK, mask_credentials
from orvima.urls import web_url

_FIELD_ROLES = ("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")
_STAYS_PUT = ("fill", "hover", "scroll", "wait_for", "read", "set_files", "download", "close_tab", "ask_human")
_MOST_ROW_WORDS = 3
# More new lines than this are a list or a new view, not a message.
_MESSAGE_LINES = 2


def record(name: str, history: Sequence[Recorded], goal: str = "", slots: Mapping[str, str] | None = None) -> Recipe:
    """`slots` names values to make variable, besides what was typed or chosen."""
    steps = worth_repeating(history)
    site = origin_of(web_url(steps[0].args["url"]))
    found = Variables(goal, slots or {}, site)
    writer = _Writer(site, found)
    optional = signing_in(steps)
    written = [writer.step(step, at in optional) for at, step in enumerate(steps)]
    written[0]["do"] = "navigate"  # Or each replay would leave one more tab open.
    if optional:  # It may lead to the sign-in form, or past it.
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
    _steered: bool = False

    def _text(self, text: str) -> str:
        return templated(text, self.found.telling)

    def step(self, recorded: Recorded, optional: bool) -> Reply:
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
                self._steered |= bool(slots_in(f"{step[field].get('name')} {step[field].get('row')}"))
                self._steered |= identity["role"] == "searchbox" or "search" in identity["name"].lower()
        for field in ACTIONS[action]:
            if field in args:
                step[field] = self._argument(field, args[field], recorded, optional)
        if action == "switch_tab":
            step["url"] = self._pattern(self._url)
        return step | ({"optional": True} if optional else {}) | {"expect": self._expectation(action, recorded)}

    def _argument(self, field: str, value: object, recorded: Recorded, optional: bool) -> object:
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
        telling = [word for word in row if re.search(r"[^\W\d]|\d{3}", word)]
        # After the first, words with figures are prices, dates and counts, which change.
        steady = [*telling[:1], *(word for word in telling[1:] if not re.search(r"\d", word))]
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
        """Credentials in it become slots with no default."""
        if url.endswith("…"):
            raise OrvimaError("unavailable", "An address was too long for the journal, so it cannot be replayed.")
        url = relative(mask_credentials(re.sub(r"(?<=://)[^/@]*@", "", web_url(url))), self.site)
        head, tail = re.findall(r"^(\w+://[^/]*)?(.*)", url)[0]
        tail = templated(tail, {})
        for name, value in self.found.telling.items():
            before = "[/=]" if name in self.found.named else "="
            for spelling in (quote(value), quote_plus(value), value):
                tail = re.sub(rf"(?<={before}){re.escape(spelling)}(?=[/?&#]|$)", f"{{{name}}}", tail)
        withheld = re.sub(rf"([\w-]*)=?{MASK}", lambda match: f"{match[1]}={self.found.withheld(match[1])}", tail)
        return f"{head}{withheld}"

    def _pattern(self, url: str) -> str:
        """The path alone, with `*` for ids and for what a slot led to."""
        slugs = [slug for value in self.found.telling.values() if (slug := _slug(value))]
        loose = [
            "*" if re.search(r"\d|[{…]", part) or any(slug in _slug(part) for slug in slugs) else part
            for part in urlsplit(url).path.split("/")
        ]
        return relative(origin_of(url) + "/".join(loose), self.site)

    def _expectation(self, action: str, recorded: Recorded) -> Reply:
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
        lasting = [each for each in phrases if 3 < len(each) < 100 and not re.search(rf"\d|{MASK}|:$", each)]
        if self.found.telling and (action == "select" or self._steered or len(added) > _MESSAGE_LINES):
            lasting = [each for each in lasting if re.fullmatch(r"\{\w+\}", each)]
        if outcome["ok"] and "expect_text" in recorded.args and MASK not in recorded.args["expect_text"]:
            lasting.insert(0, self._text(recorded.args["expect_text"]))
        if dialog := outcome.get("dialog"):  # The next step answers this question, and must answer no other.
            pieces = re.split(rf"(?<![\w{{])\S*(?:\d|{MASK}|…)\S*|\n", dialog["message"])
            lasting = [self._text(max(pieces, key=len).strip()[:200])]
        return expect | ({"text": lasting[0]} if lasting else {})


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", unquote(text).casefold())
