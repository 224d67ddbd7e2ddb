"""Replays a recipe through ordinary gated calls, and stops at the first step that does not go as expected."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import takewhile
from typing import Any
from urllib.parse import quote, urlsplit

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.naming import OutlineControl, phrases_in, plain
from orvima.page.state.permissions import blocking_dialog
from orvima.recipes.elements import GRACE_MS, ElementFinder, ToolCaller
from orvima.recipes.english import may_be_question
from orvima.recipes.history import shows_failure
from orvima.recipes.patterns import SECRET, absolute, filled, is_at, origin_of
from orvima.recipes.recipe import RecipeStep, is_private
from orvima.recipes.router import Route
from orvima.recipes.store import quoted, step_words
from orvima.redact import MASK, mask_cards, shorten

_TAKES_EXPECTATIONS = ("navigate", "click")
_TYPES = ("fill", "type")
_ANSWER_CHARS = 20_000


@attrs.define
class Replay:
    tools: ToolCaller
    route: Route
    # Called with each step's tool, description and reply.
    report: Callable[[str, str, Reply], Awaitable[None]]
    # How many steps are finished. After a held step, `run` resumes from here.
    done: int = 0
    _finder: ElementFinder = attrs.field(init=False)
    _read: list[str] = attrs.Factory(list)
    _skipped: int = 0
    # For each step whose element this replay has found, whether that takes a password or a code.
    _is_private: dict[int, bool] = attrs.Factory(dict)

    @property
    def values(self) -> dict[str, str]:
        """The values in use, for the result. One that is yet to be typed is left out, since it may be a password."""
        recipe, shown = self.route.recipe, {name: mask_cards(value) for name, value in self.route.values.items()}
        for at, step in enumerate(recipe.steps):
            for name in recipe.slots_of(step) & shown.keys() if step.do in _TYPES and step.text else ():
                if self._is_private.get(at):
                    shown[name] = MASK
                elif at >= self.done and at not in self._is_private:
                    del shown[name]
        return {name: MASK if is_private(name) else value for name, value in shown.items()}

    async def run(self) -> str:
        """Replay, and return the answer. An error's `acted` says whether the failed step may have taken effect."""
        recipe = self.route.recipe
        named = [url for step in map(self._filled, recipe.steps) for url in (step.url, step.expect.url)]
        self._finder = ElementFinder(self.tools, {origin_of(url) for url in (recipe.site, *named) if url})
        self._check_values()
        reply: Reply = {}
        while self.done < len(recipe.steps):
            template = recipe.steps[self.done]
            step = self._filled(template)
            # A slot's value is not shown until it is known not to go into a password field.
            words = step_words(step.model_copy(update={"text": template.text}))
            tool, acted = _tool_of(step), False
            try:
                if await self._skips_optional_steps():
                    continue
                reply = {"ok": True, "verified": True}
                control = await self._finder.find(step.on) if step.on else None
                if control:
                    self._is_private[self.done] = control.secret or control.code
                if (control and control.secret) or step.username is not None:
                    self._check_password(template.text or "")
                elif control and not control.code:
                    words = step_words(step)
                if not control or control.checked != step.expect.checked:
                    args, url_before = await self._arguments(step, control), self._finder.url
                    reply, acted = await self.tools.call(tool, args), True
                    await self._verify(step, reply, url_before)
            except OrvimaError as error:
                await self.report(tool, words, error.reply())
                where = f"step {self.done + 1} of {len(recipe.steps)} ({words})"
                where += f", having skipped {self._skipped} as optional" if self._skipped else ""
                message = f"The recipe {self.route.name} stopped at {where}. {error}{_page_says(reply, 'alert')}"
                # A value that the field will not take is no misuse of the command.
                refused = acted and error.code == "bad_argument"
                code = "value_mismatch" if refused else error.code
                raise OrvimaError(code, message, acted=acted, nothing_sent=error.facts.get("nothing_sent")) from None
            self.done += 1
            await self.report(tool, words, reply)
        if recipe.format == 1 and not (recipe.answer or self._read) and any(map(may_be_question, recipe.goals)):
            # Format 1 saved a question with nothing to read.
            read = RecipeStep(do="read", whole=True)
            await self._verify(read, await self.tools.call(_tool_of(read), await self._arguments(read, None)), "")
        said = [filled(recipe.answer, recipe.spelled(self.route.values)), *self._read]
        shown = _page_says(reply, "alert") or _page_says(reply, "heading")
        return "\n".join(filter(None, said)) or f"The recipe {self.route.name} ran to its end.{shown}"

    def _check_values(self) -> None:
        """Refuse, before any step, a value that would do more than stand as text."""
        recipe = self.route.recipe
        for step in recipe.steps:
            for name in recipe.slots_of(step):
                if step.do == "type" and re.search(r"[\r\n\t]", self.route.values[name]):
                    raise OrvimaError("bad_argument", f"The {name} has a line break or a tab, which would press a key.")
                if step.url and self.route.values[name] in (".", ".."):
                    raise OrvimaError("bad_argument", f"The {name} would lead to another address.")

    async def _skips_optional_steps(self) -> bool:
        steps = self.route.recipe.steps
        if self.done and steps[self.done - 1].optional:
            return False
        block = [self._filled(each) for each in takewhile(lambda step: step.optional, steps[self.done :])]
        for step in block:
            if step.on and not await self._finder.look(step.on):
                self.done += len(block)
                self._skipped += len(block)
                return True
        return False

    def _filled(self, step: RecipeStep) -> RecipeStep:
        values = self.route.recipe.spelled(self.route.values)

        def fill(key: str, value: Any) -> Any:
            if isinstance(value, dict):
                return {inner: fill(inner, item) for inner, item in value.items()}
            if isinstance(value, tuple):
                return [fill(key, item) for item in value]
            if key in ("url", "href"):
                return filled(absolute(value, self.route.recipe.site), values, partial(quote, safe=""))
            return filled(value, values) if isinstance(value, str) else value

        return RecipeStep.model_validate(fill("", step.model_dump(exclude_unset=True)))

    async def _arguments(self, step: RecipeStep, control: OutlineControl | None) -> Reply:
        args = step.model_dump(mode="json", exclude_unset=True, exclude={"do", "on", "to", "optional", "expect"})
        if args.pop("whole", False):
            args = {"selector": "body", "max_chars": _ANSWER_CHARS}
        if control:
            args = {"ref": control.ref} | ({} if step.do == "read" else args)
        if step.to:
            args["to_ref"] = (await self._finder.find(step.to, box=True)).ref
        if step.value and len(step.value) == 1:
            args["value"] = step.value[0]
        if step.do == "switch_tab":
            tabs = (await self._finder.ok("browse_list_tabs", {})).get("tabs", [])
            if not (there := [tab["tab"] for tab in tabs if is_at(tab["url"], args["url"])]):
                raise OrvimaError("not_found", f"No tab is at {args['url']}.")
            args = {"tab": there[-1]}
        # Behind a dialog the page cannot be read, and the text is the dialog's.
        asks = any(each.do == "dialog" for each in self.route.recipe.steps[self.done + 1 :][:1])
        if step.expect.text and step.do in _TAKES_EXPECTATIONS and not asks:
            args["expect_text"] = step.expect.text
        return args

    def _check_password(self, template: str) -> None:
        """Refuse a password that is written in the recipe's file, even in part."""
        slots = self.route.recipe.slots.items()
        defaults = {each: slot.default or "" for name, slot in slots for each in (name, *slot.spellings)}
        if SECRET.sub("", filled(template, defaults)).strip():
            raise OrvimaError("blocked", "A recipe never holds a password. Write {{secret:NAME}} in its place.")

    async def _verify(self, step: RecipeStep, reply: Reply, url_before: str) -> None:
        expect = step.expect
        self._finder.taken(reply)
        if "status" in reply:
            raise OrvimaError("expectation", f"The site answered with HTTP status {reply['status']}.")
        if (expect.verified and reply.get("verified") is False) or shows_failure(reply):
            why = " ".join(reply.get(field, "") for field in ("note", "invalid")).strip()
            raise OrvimaError(
                "expectation", f"The page did not confirm it: “{why}”" if why else "The page did not confirm it."
            )
        if expect.text and (dialog := blocking_dialog(reply)):
            if plain(expect.text) not in plain(dialog["message"]):
                raise OrvimaError("expectation", f"A dialog says {quoted(dialog['message'])}.")
        elif expect.text and step.do not in _TAKES_EXPECTATIONS:
            await self._finder.ok("browse_wait_for", {"text": expect.text, "timeout_ms": 5000})
        for ms in GRACE_MS:
            if self._wrong_address(step, url_before):
                await self._finder.ok("browse_wait", {"ms": ms})
        if problem := self._wrong_address(step, url_before):
            raise OrvimaError("expectation", problem)
        if step.do in ("click", "press") and (field := self._refused_field(reply)):
            raise OrvimaError("expectation", f"The page marks the value of {quoted(field)} as invalid.")
        if step.do == "read":
            lines = reply.get("matches", "").split("\n")
            text = reply.get("markdown") or "\n".join(" | ".join(phrases_in(line)) for line in lines)
            if not text.strip():
                raise OrvimaError("not_found", "There is nothing of that to read.")
            self._read.append(text + ("\n… The rest was left out." if "more" in reply else ""))
        self._read += [f"Downloaded {each['path']}" for each in reply.get("downloads", ()) if "path" in each]

    def _wrong_address(self, step: RecipeStep, url_before: str) -> str:
        url = self._finder.url
        if step.expect.url and not is_at(url, step.expect.url):
            return f"The page is {url}, not {step.expect.url}."
        if step.expect.leaves and urlsplit(url)[:3] == urlsplit(url_before)[:3]:
            return f"The page is still {url}."
        return ""

    def _refused_field(self, reply: Reply) -> str:
        """A field that came back marked as invalid after the last input, with the value that was typed into it."""
        steps = self.route.recipe.steps
        if any(each.on and each.do != "read" for each in steps[self.done + 1 :]):
            return ""
        lines = [line for line in (reply.get("page") or reply.get("changes", "")).split("\n") if line[:2] != "- "]
        for step in map(self._filled, steps[: self.done]):
            if step.do in _TYPES and step.on and step.text:
                name, value = (re.escape(quoted(each)[:-1][:30]) for each in (step.on.name, step.text))
                if any(
                    re.search(rf'{name}[^\[]*\[[\w:]+\][^\[]*{value}[^\[]*" [a-z ]*invalid', each) for each in lines
                ):
                    return step.on.name
        return ""


def _page_says(reply: Reply, kind: str) -> str:
    """A sentence that quotes the reply's first lines of that kind (alert or heading), or "" if it has none."""
    lines = re.findall(
        rf"^(?:[+~] )? *({kind}(?::| \").*)", reply.get("page") or reply.get("changes", ""), re.MULTILINE
    )
    words = " ".join(phrase for line in lines[:2] for phrase in phrases_in(line))
    return f" The page says {quoted(shorten(words, 300))}." if words else ""


def _tool_of(step: RecipeStep) -> str:
    if step.do == "read":
        return "browse_find" if step.text and not (step.on or step.whole) else "browse_extract"
    return f"browse_{step.do}"
