"""Writes the journal's steps as a recipe: each step's element, arguments and expectations. Pure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus, urlsplit

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.naming import CONTROL_ROLES, controls_in, phrases_in, plain
from orvima.page.state.permissions import blocking_dialog
from orvima.recipes.english import is_question, may_be_question
from orvima.recipes.history import OPENS, History, HistoryStep, RecordedStep, signing_in
from orvima.recipes.patterns import NAME, SECRET, literal, origin_of, relative, slots_in
from orvima.recipes.phrases import QUOTED
from orvima.recipes.questions import Questions
from orvima.recipes.recipe import ACTIONS, FORMAT_VERSION, Recipe
from orvima.recipes.router import route
from orvima.recipes.store import Entry, validated
from orvima.recipes.variables import ValueSource, Variables, slot_name
from orvima.redact import MASK, mask_credentials
from orvima.urls import web_url

_ENTERS = ("fill", "type", "select", "dialog")
_FIELD_ROLES = ("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider")
_STAYS_PUT = ("fill", "hover", "scroll", "wait_for", "read", "set_files", "download", "close_tab", "ask_human")
_LEAVES_PAGE = (*OPENS, "go_back", "go_forward", "switch_tab", "close_tab")
_SEARCH_KEYS = ("q", "s", "k", "query", "search", "search_query", "keyword", "keywords", "term")
# A path's segment, or a query's value with its key.
_ADDRESS_PART = re.compile(r"(?<=[?&#;])(?P<key>[^=&#?/]*)=(?P<value>[^&#]*)|(?<=/)(?P<segment>[^/?#]+)")
_MOST_ROW_WORDS = 3
# More new lines than this are a list or a new view, not a message.
_MESSAGE_LINES = 2


@attrs.frozen
class Recording:
    recipe: Recipe
    # What the user should know of it, such as a step that was left out.
    notes: Sequence[str]


def record(
    name: str,
    recorded: Sequence[RecordedStep],
    goal: str = "",
    slots: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
) -> Recording:
    """Make a recipe from journal steps. `slots` names values to make variable, besides those typed or chosen.

    Raises `ambiguous` with its `questions` until `answers` has an answer to each.
    """
    if MASK in goal:
        raise OrvimaError("bad_argument", "The goal held a password. Give the recipe a goal without it (--goal).")
    named_goal = re.sub(r"[\W_]+", " ", name).strip()
    history = History(questions := Questions(answers or {}))
    steps = history.worth_repeating(recorded)
    site = origin_of(web_url(steps[0].args["url"]))
    variables = Variables(goal, slots or {}, questions, steps[0].day)
    writer = _Writer(site, steps, signing_in(steps), variables)
    written = writer.write(goal)
    asks = is_question(wording := variables.goal or named_goal)
    if asks and history.read_elsewhere:
        raise OrvimaError(
            "unavailable", "The answer may be on a page that was read in another tab, which a recipe cannot do."
        )
    # A model that changed nothing at the site was probably asked to find something out.
    writes = [at for at, each in enumerate(steps) if each.risky or "requests" in each.outcome]
    if may_be_question(wording) or (recorded[-1].run and all(at in writer.optional for at in writes)):
        written = _with_answer(written, questions, certain=asks)
    else:
        written = [each for at, each in enumerate(written, 1) if each["do"] != "read" or at == len(written)]
    questions.raise_if_open()
    tables = variables.slots()
    table = {"format": FORMAT_VERSION, "description": variables.goal, "site": site}
    table["goals"] = _phrases(variables.goal, named_goal, list(tables))
    recipe = validated({key: value for key, value in table.items() if value} | {"slots": tables, "steps": written})
    used = {name for step in recipe.steps for name in recipe.slots_of(step)}
    if unused := [name for name in dict.fromkeys([*map(str.lower, slots or {}), *tables]) if name not in used]:
        raise OrvimaError("bad_argument", f"No step uses the value given for the slot {unused[0][:40]!r}.")
    return Recording(recipe, [*history.notes, *(_misfit(name, recipe, goal) if goal else ())])


def _misfit(name: str, recipe: Recipe, goal: str) -> list[str]:
    """Say now, and not at the first run, that a goal worded like this one would be refused."""
    try:
        route(goal, [Entry(name, Path(), reviewed=True, recipe=recipe)])
    except OrvimaError as error:
        advice = " Edit its goals, or run it by name." if error.code == "not_found" else ""
        return [f"Its own goal would not run it. {error}{advice}"]
    return []


def _phrases(goal: str, named_goal: str, slots: Sequence[str]) -> list[str]:
    if goal:
        return [" ".join(re.sub(r"[()\[\]|]", " ", goal).split())]
    only = f" [[called] {{{slots[0]}}}]" if len(slots) == 1 else ""
    return [named_goal + only] if named_goal else []


def _with_answer(steps: list[Reply], questions: Questions, *, certain: bool) -> list[Reply]:
    """The steps of a question, ending in a read. The journal does not say where the model found its answer."""
    if steps[-1]["do"] == "read":
        return steps
    choices = {"page": "Answer with the text of the pages that it looks at."}
    choices |= {} if certain else {"none": "Give no answer. The goal is not a question."}
    answer = questions.ask(
        "answer",
        "No step read an answer, and a recipe has no model to work one out. What should it answer with?",
        choices,
        other="Answer with the lines of the last page that contain these words",
    )
    if answer == "none":
        return steps
    if answer != "page":
        return [*steps, {"do": "read", "text": literal(answer)}]
    read, reading = {"do": "read", "whole": True}, []
    for step, following in zip(steps, [*steps[1:], {"do": OPENS[0]}], strict=True):
        # A page that is left without being used was opened to be looked at.
        looked_at = following["do"] in _LEAVES_PAGE and step["do"] not in ("read", "go_back", "close_tab")
        reading += [step, *[read] * (looked_at and not step.get("optional"))]
    return reading if reading[-1]["do"] == "read" else [*reading, read]


@attrs.define
class _Writer:
    site: str
    steps: Sequence[HistoryStep]
    # The indexes of a sign-in form's steps.
    optional: range
    variables: Variables
    _entered: dict[ValueSource, str] = attrs.Factory(dict)
    _url: str = ""
    # A slot has chosen what is shown, so what the page says from here on may depend on it.
    _depends_on_slot: bool = False

    def write(self, goal: str) -> list[Reply]:
        entries = [each for at in range(len(self.steps)) for each in self._entries(at)]
        parts = [part for at, step in enumerate(self.steps) for _, part in _address_parts(at, self._url_of(step))]
        elements = [(at, each) for at, step in enumerate(self.steps) if step.action != "read" for each in step.elements]
        in_quotes = {each[1:-1].casefold() for each in re.findall(QUOTED, goal)}
        names = [ValueSource(at, text, "item") for at, each in elements for text in (each["name"], *each["row"])]
        pointed_out = [each for each in (*names, *parts) if each.text.casefold() in in_quotes]
        pointed_out += [each for each in parts if each.is_id or each.searches]
        shown = [*(each["name"] for _, each in elements), *(each.text for each in parts)]
        self.variables.collect(entries, pointed_out, shown)
        for source in sorted(entries, key=lambda each: len(each.text)):
            self._entered[source] = self.variables.entered(source)
        written = [self._step(at) for at in range(len(self.steps))]
        written[0]["do"] = "navigate"  # Or each replay would leave one more tab open.
        if self.optional:  # The step before may lead to the sign-in form, or past it.
            before = written[self.optional[0] - 1]
            before["expect"] = {key: value for key, value in before["expect"].items() if key not in ("url", "leaves")}
        return written

    def _url_of(self, step: HistoryStep) -> str:
        """The address that a step opens, without credentials."""
        if step.action not in OPENS and not (step.action == "download" and "url" in step.args):
            return ""
        if step.args["url"].endswith("…"):
            raise OrvimaError("unavailable", "An address was too long for the journal, so it cannot be replayed.")
        return mask_credentials(re.sub(r"(?<=://)[^/@]*@", "", web_url(step.args["url"])))

    def _source(self, at: int, text: str) -> ValueSource:
        [field] = self.steps[at].elements[:1] or [{"name": "", "role": "textbox"}]
        return ValueSource(at, text.rstrip("\n"), field["name"], field["role"] or "textbox")

    def _entries(self, at: int) -> Iterator[ValueSource]:
        step = self.steps[at]
        given = (step.action in _ENTERS and (step.args.get("text") or step.args.get("value"))) or []
        for text in [given] if isinstance(given, str) else given:
            if text.strip() and MASK not in text and not SECRET.search(text) and at not in self.optional:
                yield self._source(at, text)

    def _step(self, at: int) -> Reply:
        recorded = self.steps[at]
        action, args = recorded.action, recorded.args
        url_before, self._url = self._url, recorded.url or self._url
        if action == "drag" and {"x", "to_x"} & set(args):
            raise OrvimaError("unavailable", "A drag by coordinates cannot become part of a recipe.")
        if action == "read":
            return self._read(at)
        step: Reply = {"do": action}
        # Keys that went to the focus go there again.
        named = {"ref", "selector", "name", "role", "x"} & set(args)
        for field, identity in zip(("on", "to"), recorded.elements if named else (), strict=False):
            step[field] = self._identity(identity, at)
            self._depends_on_slot |= bool(slots_in(f"{step[field].get('name')} {step[field].get('row')}"))
            self._depends_on_slot |= identity["role"] == "searchbox" or "search" in identity["name"].lower()
        step |= {field: self._argument(field, args[field], at) for field in ACTIONS[action] if field in args}
        self._depends_on_slot |= bool(slots_in(step.get("url", "")))
        if action == "switch_tab":
            step["url"] = self._pattern(self._url)
        expect = self._expectation(at, url_before)
        return step | ({"optional": True} if at in self.optional else {}) | {"expect": expect}

    def _read(self, at: int) -> Reply:
        """The words of plain text are the very thing that is read, and will differ next time. So may a figure."""
        recorded = self.steps[at]
        if "path" in recorded.args:
            raise OrvimaError("unavailable", "Reading a downloaded file cannot become part of a recipe.")
        for identity in recorded.elements[:1]:
            if identity["name"] and identity["role"] in CONTROL_ROLES and not re.search(r"\d", identity["name"]):
                return {"do": "read", "on": self._identity(identity, at)}
        if text := recorded.args.get("text"):
            template = self.variables.placed(ValueSource(at, text, "item"), "element")
            if not re.search(r"\d", re.sub(rf"\{{{NAME}\}}", "", template)):
                return {"do": "read", "text": template}
        whole = recorded.elements or recorded.tool == "browse_find" or "cursor" in recorded.args
        return {"do": "read"} | ({"whole": True} if whole else {})

    def _argument(self, field: str, value: object, at: int) -> object:
        if field == "key" and value == MASK:
            raise OrvimaError("unavailable", "A password was typed key by key. Use browse_fill, then save.")
        if isinstance(value, list):
            return [self._argument(field, item, at) for item in value]
        if not isinstance(value, str) or field in ("key", "button", "modifiers", "direction"):
            return value
        if self.steps[at].action in _ENTERS:
            return self._entry(value, at)
        if field == "url":
            return self._address(at)
        if field == "paths":
            return self.variables.placed(ValueSource(at, value, "file"), "entry")
        parts = self.variables.expected(value, at)
        if len(parts) > 1 and (field == "message" or not any(parts)):
            return self.variables.placed(ValueSource(at, value, "text"), "element")
        return max(parts, key=len)

    def _entry(self, text: str, at: int) -> str:
        source = self._source(at, text)
        if MASK not in text:
            return self._entered.get(source, literal(source.text)) + text[len(source.text) :]
        if not self.steps[at].elements:
            return self.variables.withheld("answer")
        if source.text != MASK or self.steps[at].elements[0].get("code"):
            return self.variables.withheld(slot_name(source.label) or "code") + text[len(source.text) :]
        # A secret is bound to one site, so its name says which.
        host = slot_name((urlsplit(self.site).hostname or "").removeprefix("www."))
        secret = f"{host}_{slot_name(source.label) or 'password'}".lstrip("_")
        return f"{{{{secret:{secret}}}}}"

    def _identity(self, identity: Reply, at: int) -> Reply:
        def placed(text: str) -> str:
            return self.variables.placed(ValueSource(at, text, "item"), "element")

        name, role = identity["name"], identity["role"]
        cells = [word for word in identity["row"] if MASK not in word and "…" not in word]
        if role in _FIELD_ROLES and any(plain(word) == plain(name) for word in cells[:1]):
            # That is the field's own label. Words just before it tell it from another with the same, as "Date:" does.
            changed = self.steps[at].outcome.get("changes", "").split("\n")
            before = [phrases_in(line[2:])[:2] for line in changed if line[:2] == "~ "]
            cells = [pair[0] for pair in before if pair[1:] == [name] and pair[0] in cells[1:]][:1]
        # A field's name says what it is for, even where its value is the same word.
        is_label = role in _FIELD_ROLES and any(plain(each.text) == plain(name) for each in self._entered)
        name = literal(name) if is_label else placed(name)
        meant = [placed(word) for word in cells if self.variables.stands_in(word, at)]
        meant = [word for word in meant if slots_in(word)]
        if meant or slots_in(name):  # The rest of its row belongs to this one value, unless the goal spells it out.
            row = meant + [literal(word) for word in cells if self.variables.is_fixed_in_goal(word)]
        else:
            distinctive = [word for word in cells if re.search(r"[^\W\d]|\d{3}", word)]
            # After the first, words with figures are prices, dates and counts, which change.
            steady = [*distinctive[:1], *(word for word in distinctive[1:] if not re.search(r"\d", word))]
            row = [placed(word) for word in steady[:_MOST_ROW_WORDS]]
        scope = self.variables.expected(identity["scope"], at)
        written = {"role": role, "name": name, "row": row, "scope": scope[0] if len(scope) == 1 else ""}
        if len(scope) > 1:
            written["scope"] = placed(identity["scope"])
        href = identity.get("href", "")
        if href.startswith("http") and MASK not in href and not slots_in(f"{name} {row}"):
            written["href"] = literal(relative(href, self.site))
        return {key: value for key, value in written.items() if value}

    def _address(self, at: int) -> str:
        """The address as a template. Credentials in it become slots with no default."""
        url = self._url_of(self.steps[at])
        pieces, done = [], 0
        for span, part in _address_parts(at, url):
            if MASK in part.text:
                template = self.variables.withheld(slot_name(part.label))
            elif slots_in(template := self.variables.placed(part, "address")):
                template = re.sub(
                    rf"(\{{{NAME}\}})|[^{{]+|\{{", lambda each: each[1] or quote(each[0], safe=""), template
                )
            else:
                continue
            pieces += [literal(url[done : span[0]]), template]
            done = span[1]
        return relative("".join([*pieces, literal(url[done:])]), self.site)

    def _pattern(self, url: str) -> str:
        """The path alone, with `*` for ids and for what a slot led to."""
        slugs = [slug for each in self.variables.all if len(slug := _slug(each.value)) > 2]
        loose = [
            "*" if re.search(r"\d|[{…]", part) or any(slug in _slug(part) for slug in slugs) else part
            for part in urlsplit(url).path.split("/")
        ]
        return relative(origin_of(url) + "/".join(loose), self.site)

    def _expectation(self, at: int, url_before: str) -> Reply:
        recorded = self.steps[at]
        action, outcome = recorded.action, recorded.outcome
        expect: Reply = {"verified": bool(outcome.get("verified", outcome["ok"]))}
        if action in _STAYS_PUT or outcome.get("unseen"):
            return expect
        if self._url.startswith("http") and (action in ("navigate", "click") or "url" in outcome):
            expect["url"] = self._pattern(self._url)
            moved = urlsplit(self._url)[:3] != urlsplit(url_before)[:3]
            if moved and recorded.commits and not recorded.follows_link and "*" in expect["url"]:
                expect["leaves"] = True
        lines = [line for line in outcome.get("changes", "").split("\n") if "…" not in line]
        if action == "click" and recorded.elements[0]["role"] in ("checkbox", "switch", "radio"):
            now = controls_in("\n".join(line for line in lines if line[:2] in ("+ ", "~ ")))
            states = {each.checked for each in now if each.name == recorded.elements[0]["name"]}
            states = {outcome["checked"]} if "checked" in outcome else states
            expect |= {"checked": states.pop()} if len(states) == 1 else {}
        expected = partial(self.variables.expected, at=at)
        added = [line[2:] for line in lines if line[:2] == "+ "]
        phrases = [part for line in added for phrase in phrases_in(line) for part in _steady(expected(phrase))]
        stable = [each for each in phrases if 3 < len(each) < 100 and not each.endswith(":")]
        if self.variables.all and (action == "select" or self._depends_on_slot or len(added) > _MESSAGE_LINES):
            stable = [each for each in stable if re.fullmatch(r"\{\w+\}", each)]
        if outcome["ok"] and (text := recorded.args.get("expect_text")):
            stable[:0] = filter(None, [_longest_steady(expected(text))])
        if dialog := blocking_dialog(outcome):  # The next step answers this question, and must answer no other.
            stable = [_longest_steady(expected(dialog["message"][:200]))]
        return expect | ({"text": stable[0]} if stable and stable[0] else {})


# A word with a figure, or one that was masked or cut, differs next time.
_CHANGING = re.compile(rf"(?<!\S)(?!\S*\{{{NAME}\}})\S*(?:\d|{MASK}|…)\S*|\n")


def _steady(parts: Sequence[str]) -> Sequence[str]:
    return [] if any(map(_CHANGING.search, parts)) else parts


def _longest_steady(parts: Sequence[str]) -> str:
    return max((piece.strip() for part in parts for piece in _CHANGING.split(part)), key=len)


def _address_parts(at: int, url: str) -> Iterator[tuple[tuple[int, int], ValueSource]]:
    """The segments of an address's path and the values of its query, decoded, each with its place."""
    before = ""
    for part in _ADDRESS_PART.finditer(url, len(re.findall(r"^(?:\w+://[^/?#]*)?", url)[0])):
        if text := unquote(part["segment"] or ""):
            is_id = bool(re.search(r"\d", text)) and not re.fullmatch(r"v\d|[a-z]+\d?\.\w+", text)
            yield part.span("segment"), ValueSource(at, text, before.removesuffix("s") or "id", is_id=is_id)
            before = text
        elif text := unquote_plus(part["value"] or ""):
            key = unquote(part["key"])
            label = "search" if key.lower() in _SEARCH_KEYS else key
            yield part.span("value"), ValueSource(at, text, label, is_id=key.lower().endswith("id"))


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", unquote(text).casefold())
