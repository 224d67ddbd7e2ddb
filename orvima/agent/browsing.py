"""The desk of a planner that works a goal: every tool of its session, with caution around those that act."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from orvima.agent.environment import StepResult
from orvima.agent.memory import Memory
from orvima.agent.model import open_model
from orvima.agent.planner import Planner
from orvima.agent.preapproval import GoalPreapproval
from orvima.agent.repeat_guard import RepeatGuard, SentInput
from orvima.agent.run import Ending, Run
from orvima.errors import OrvimaError, Reply
from orvima.redact import MASK, shorten
from orvima.session.dispatcher import CallResult
from orvima.tools.declaration import Effect, Tool
from orvima.tools.render import as_text

PAGE_CHARS = 6500
_PAGE_FIELDS = ("url", "title", "more", "page")


async def browse_for(run: Run, handover: str) -> Ending:
    memory = Memory(Path(__file__).with_name("planner.md").read_text(encoding="utf-8"), run.goal)
    for step in run.steps:
        memory.step(f"{step['what']}: {step.get('error', 'ok')}")
    if handover:
        memory.note(shorten(handover, 600))
    max_steps = run.dispatcher.settings.max_steps - len(run.steps)
    async with open_model(run) as model:
        return await Planner(model, _BrowsingEnvironment(run), memory, max_steps).work()


def page_text(reply: Reply, fields: tuple[str, ...] = _PAGE_FIELDS) -> str:
    return as_text({"ok": True} | {key: reply[key] for key in fields if key in reply}).removeprefix("ok\n")


@attrs.define
class _BrowsingEnvironment:
    run: Run
    _repeat_guard: RepeatGuard = attrs.Factory(RepeatGuard)
    _url: str = ""
    # The page as the last reply gave it, if that is still how it is.
    _page: str = ""
    _touches: int = 0
    _doubt: str = ""

    @property
    def tools(self) -> Mapping[str, Tool[Any]]:
        return self.run.dispatcher.tools

    async def look(self) -> str:
        dispatcher = self.run.dispatcher
        touches, self._touches = self._touches, dispatcher.session.control.touches
        if self._page and touches == self._touches:
            return self._page
        # A goal that needs no page starts no browser, unless it is to work in one that is already open.
        settings = dispatcher.settings
        if not (dispatcher.session.open_tabs()[1] or settings.launch.attach_tab or settings.demo):
            return ""
        reply = await self.run.call("browse_snapshot", {"max_chars": PAGE_CHARS})
        self._arrive(reply)
        return page_text(reply) if reply["ok"] else as_text(reply)

    def _arrive(self, reply: Reply, asked: str = "") -> None:
        preapproval = self.run.dispatcher.caller.preapproves
        if isinstance(preapproval, GoalPreapproval) and not self._url and reply.get("url", "").startswith("http"):
            preapproval.trust(asked or reply["url"])
        if reply.get("url", "").startswith("http"):
            self._url = reply["url"]

    async def do(self, tool: str, args: Reply) -> StepResult:
        declared = self.tools[tool]
        element = None
        if isinstance(args.get("ref"), str) and "tab" not in args:
            with suppress(OrvimaError):  # The call itself will say what is wrong with it.
                element = await self.run.identify(args["ref"])
        what, sent = _in_words(tool, args, element), SentInput(tool, args, element, self._url)
        if tool == "browse_control" and args.get("action", "status") != "status":
            refusal = "Only your user pauses, resumes or cancels a run. Use browse_ask_human to wait, or finish."
            return StepResult(what, OrvimaError("blocked", refusal).reply())
        acts = declared.effect is Effect.ACTS
        if acts and (objection := self._repeat_guard.objection(sent)):
            return StepResult(what, OrvimaError("blocked", objection).reply())
        if "max_chars" in declared.schema["properties"] and tool != "browse_read_many":
            args = args | {"max_chars": min(declared.parse(args).max_chars or PAGE_CHARS, PAGE_CHARS)}
        await self.run.progress({"doing": what})
        result = await self.run.perform(tool, args)
        reply = result.reply
        no_browser = reply.get("code") == "unavailable" and tool in ("browse_navigate", "browse_open_tab")
        if reply.get("code") in ("denied", "held", "cancelled") or no_browser:
            await self.run.report(tool, what, reply)
            raise OrvimaError(reply["code"], f"It stopped at {what}. {reply['error']}")
        lasting = acts and self._repeat_guard.record(sent, reply, result.writes, self._was_risky(result))
        self._arrive(reply, args["url"] if "://" in str(args.get("url")) else "")
        fits = 0 < len(reply.get("page", "")) <= PAGE_CHARS or ("page" in reply and "max_chars" in args)
        self._page = page_text(reply) if fits else ""
        if acts or reply["ok"]:
            self._doubt = f"Your last action ({what}) failed or was not confirmed." if _failed(reply, acts) else ""
        # The current page, which follows the replies, says for itself how to read on.
        told = {key: value for key, value in reply.items() if "page" not in reply or key not in ("more", "cursor")}
        return StepResult(what, told, lasting)

    def _was_risky(self, result: CallResult) -> bool:
        if not self.run.dispatcher.settings.sentinel:  # Nothing has judged it, so any form that was sent counts.
            return "page" in result.reply and "requests" in result.reply
        return result.tier is not None and result.tier.held

    def judge(self, ending: Ending) -> Ending | str:
        doubt, self._doubt = self._doubt, ""
        if ending.ok and doubt:
            return f"{doubt} Check the page, then finish with what is true."
        if not self._repeat_guard.unknown:
            return ending
        caveat = "An action may or may not have taken effect, and was not repeated. Check it before you try again."
        return Ending(ending.ok and self._looked_since_unknown(), f"{ending.answer}\n{caveat}")

    def _looked_since_unknown(self) -> bool:
        last = self.run.steps[-1]
        return bool(last["ok"]) and last.get("verified") is not False


def _failed(reply: Reply, acts: bool) -> bool:
    return acts and (not reply["ok"] or reply.get("verified") is False)


def _in_words(tool: str, args: Reply, element: Reply | None) -> str:
    words = [tool.removeprefix("browse_")]
    if element:
        words.append(f"{element['role']} {json.dumps(shorten(element['name'], 60), ensure_ascii=False)}")
        words += [f"in {shorten(word, 30)}" for word in element["row"][:1] if word != element["name"]]
    for key, value in args.items():
        # Without the element, it is not known whether the text is a password.
        hidden = (
            key in ("text", "key") and tool in ("browse_fill", "browse_type") and (not element or element["secret"])
        )
        if not (element and key == "ref") and not key.startswith("expect_"):
            text = shorten(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 100)
            words.append(MASK if hidden else text if key == "url" else f"{key}={json.dumps(text, ensure_ascii=False)}")
    return " ".join(words)
