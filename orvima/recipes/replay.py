"""Replays a recipe through ordinary gated calls, and stops at the first step that goes otherwise than it expects."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol
from urllib.parse import quote

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.recipes import finding
from orvima.recipes.addresses import absolute, is_at, origin_of
from orvima.recipes.file import element_words, quoted, step_words
from orvima.recipes.recipe import Identity, Step
from orvima.recipes.router import Route
from orvima.recipes.slots import SECRET, filled, slots_in

_OUTLINE_CHARS = 200_000
_MOST_OUTLINES = 5
_MOST_LOOKALIKES = 500
# A page that has not yet drawn an element, or moved on, gets this long to.
_GRACE_MS = (200, 600, 2000)
_TAKES_EXPECTATIONS = ("navigate", "click")


class Hands(Protocol):
    async def call(self, name: str, args: object = None) -> Reply: ...

    async def identify(self, ref: str) -> Reply: ...


@attrs.define
class Replay:
    hands: Hands
    route: Route
    # Told each step's tool, its words and its reply.
    report: Callable[[str, str, Reply], Awaitable[None]]
    _url: str = ""
    _read: list[str] = attrs.Factory(list)

    async def run(self) -> str:
        """Returns the answer. On drift, raises with the `step`, and with `acted` if that step may have taken effect."""
        recipe = self.route.recipe
        for number, template in enumerate(recipe.steps, 1):
            step = self._filled(template)
            # A slot's value is not shown, since it may be going into a password field.
            words = step_words(step.model_copy(update={"text": template.text}))
            tool, acted = _tool_of(step), False
            try:
                args = await self._arguments(step, template)
                reply, acted = await self.hands.call(tool, args), True
                await self._verify(step, reply)
            except OrvimaError as error:
                await self.report(tool, words, error.reply())
                message = (
                    f"The recipe {self.route.name} stopped at step {number} of {len(recipe.steps)} ({words}). {error}"
                )
                raise OrvimaError(error.code, message, step=number, acted=acted) from None
            await self.report(tool, words, reply)
        said = [filled(recipe.answer, self.route.values), *self._read]
        return "\n".join(filter(None, said)) or f"Done: {recipe.description or self.route.name}"

    def _filled(self, step: Step) -> Step:
        def fill(key: str, value: Any) -> Any:
            if isinstance(value, dict):
                return {inner: fill(inner, item) for inner, item in value.items()}
            if isinstance(value, tuple):
                return [fill(key, item) for item in value]
            if key in ("url", "href"):
                return filled(absolute(value, self.route.recipe.site), self.route.values, partial(quote, safe=""))
            return filled(value, self.route.values) if isinstance(value, str) else value

        return Step.model_validate(fill("", step.model_dump(exclude_unset=True)))

    async def _arguments(self, step: Step, template: Step) -> Reply:
        args = step.model_dump(mode="json", exclude_unset=True, exclude={"do", "on", "to", "expect"})
        if step.on:
            control = await self._find(step.on)
            if control.secret and template.text and self._holds_text(template.text):
                raise OrvimaError("blocked", "A recipe never holds a password. Write {{secret:NAME}} in its place.")
            args = {"ref": control.ref} | ({} if step.do == "read" else args)
        if step.to:
            args["to_ref"] = (await self._find(step.to)).ref
        if step.value and len(step.value) == 1:
            args["value"] = step.value[0]
        if step.do == "switch_tab":
            tabs = (await self._ok("browse_list_tabs", {})).get("tabs", [])
            if not (there := [tab["tab"] for tab in tabs if is_at(tab["url"], args["url"])]):
                raise OrvimaError("not_found", f"No tab is at {args['url']}.")
            args = {"tab": there[-1]}
        if step.expect.text and step.do in _TAKES_EXPECTATIONS:
            args["expect_text"] = step.expect.text
        return args

    def _holds_text(self, template: str) -> bool:
        """Whether the file itself spells out any of what would be typed."""
        defaults = {name: self.route.recipe.slots[name].default or "" for name in slots_in(template)}
        return bool(SECRET.sub("", filled(template, defaults)).strip())

    async def _ok(self, tool: str, args: Reply) -> Reply:
        return self._taken(await self.hands.call(tool, args))

    def _taken(self, reply: Reply) -> Reply:
        self._url = reply.get("url", self._url)
        if not reply["ok"]:
            raise OrvimaError(reply["code"], reply["error"])
        return reply

    async def _find(self, wanted: Identity) -> finding.Control:
        fits = await self._look(wanted)
        for ms in _GRACE_MS:
            if not fits:
                await self._ok("browse_wait", {"ms": ms})
                fits = await self._look(wanted)
        if len(fits) == 1:
            return fits[0]
        if fits:
            raise OrvimaError("ambiguous", f"{len(fits)} elements on {self._url} fit. Give the step a row or a scope.")
        raise OrvimaError("not_found", f"There is no {element_words(wanted)} on {self._url}.")

    async def _look(self, wanted: Identity) -> list[finding.Control]:
        alike: list[finding.Control] = []
        cursor = None
        for _ in range(_MOST_OUTLINES):
            seen = await self._ok(
                "browse_snapshot", {"max_chars": _OUTLINE_CHARS} | ({"cursor": cursor} if cursor else {})
            )
            alike += finding.named_like(wanted, finding.controls_in(seen.get("page", "")))
            if not (cursor := seen.get("cursor")):
                break
        self._check_site()
        # In a table, the outline's own line tells the row.
        alike = [each for each in alike if finding.in_row(wanted, each, wanted.partial)] or alike
        if len(alike) > _MOST_LOOKALIKES:
            return [] if wanted.row else alike
        known = []
        for control in alike:
            with suppress(OrvimaError):  # It went meanwhile.
                known.append(control.knowing(await self.hands.identify(control.ref)))
        return finding.best_fits(wanted, known)

    def _check_site(self) -> None:
        """A like-named field on a site that the reviewer never saw must not get the slots' values."""
        recipe = self.route.recipe
        named = [url for step in map(self._filled, recipe.steps) for url in (step.url, step.expect.url) if url]
        sites = {origin_of(url) for url in (recipe.site, *named) if url}
        if sites and origin_of(self._url) not in sites:
            raise OrvimaError("expectation", f"The page is {self._url}, on a site that the recipe does not name.")

    async def _verify(self, step: Step, reply: Reply) -> None:
        expect = step.expect
        self._taken(reply)
        if "status" in reply:
            raise OrvimaError("expectation", f"The site answered with HTTP status {reply['status']}.")
        if expect.verified and reply.get("verified") is False:
            why = " ".join(reply.get(field, "") for field in ("note", "invalid")).strip()
            raise OrvimaError("expectation", f"The page did not confirm it. {why}")
        if expect.text and (dialog := reply.get("dialog")):
            if finding.plain(expect.text) not in finding.plain(dialog["message"]):
                raise OrvimaError("expectation", f"A dialog says {quoted(dialog['message'])}.")
        elif expect.text and step.do not in _TAKES_EXPECTATIONS:
            await self._ok("browse_wait_for", {"text": expect.text, "timeout_ms": 5000})
        for ms in _GRACE_MS:
            if expect.url and not is_at(self._url, expect.url):
                await self._ok("browse_wait", {"ms": ms})
        if expect.url and not is_at(self._url, expect.url):
            raise OrvimaError("expectation", f"The page is {self._url}, not {expect.url}.")
        if step.do == "read":
            lines = reply.get("matches", "").split("\n")
            text = reply.get("markdown") or "\n".join(" | ".join(finding.phrases_in(line)) for line in lines)
            if not text.strip():
                raise OrvimaError("not_found", "There is nothing of that to read.")
            self._read.append(text + ("\n… The rest was left out." if "more" in reply else ""))
        self._read += [f"Downloaded {each['path']}" for each in reply.get("downloads", ()) if "path" in each]


def _tool_of(step: Step) -> str:
    if step.do == "read":
        return "browse_find" if step.text and not step.on else "browse_extract"
    return f"browse_{step.do}"
