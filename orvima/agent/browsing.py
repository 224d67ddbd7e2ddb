"""The environment of a planner that works on a goal: every tool of its session, behind a repeat guard."""

import json
import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from orvima.agent.memory import Memory
from orvima.agent.model.client import open_model
from orvima.agent.model.context import Window
from orvima.agent.planner import Planner, StepResult
from orvima.agent.preapproval import GoalPreapproval
from orvima.agent.run import Ending, Run
from orvima.errors import OrvimaError, Reply
from orvima.page.message import Write
from orvima.page.reading.outline import DEFAULT_BUDGET
from orvima.redact import MASK, shorten
from orvima.session.dispatcher import CallResult
from orvima.tools.declaration import Effect, Tool
from orvima.tools.render import as_text

_ENTERS_VALUES = ("browse_fill", "browse_select", "browse_set_files")
_HARMLESS_KEYS = re.compile(r"(?:Shift\+)?Tab|Escape|Arrow\w+|Page\w+|Home|End", re.IGNORECASE)


@attrs.frozen
class SentInput:
    """A call that sends input, identified without its ref."""

    tool: str
    args: Reply
    element: Reply | None
    url: str

    @property
    def commits(self) -> bool:
        """Whether the input could trigger something, rather than only enter a value or move the focus."""
        if self.tool == "browse_type":
            return "\n" in self.args.get("text", "") or "\r" in self.args.get("text", "")
        if self.tool == "browse_press":
            return not _HARMLESS_KEYS.fullmatch(self.args.get("key", ""))
        return self.tool not in (*_ENTERS_VALUES, "browse_close_tab")

    @property
    def subject(self) -> str:
        if self.element:
            return repr([self.element.get(key) for key in ("role", "name", "row", "scope", "href")])
        return repr((self.tool, sorted((key, value) for key, value in self.args.items() if key != "reason")))

    @property
    def place(self) -> str:
        return re.split(r"[?#]", self.url)[0] if self.tool.startswith("browse_") else self.tool

    @property
    def follows_link(self) -> bool:
        return self.tool == "browse_click" and self.element is not None and self.element["role"] == "link"


@attrs.define
class RepeatGuard:
    # Calls that may or may not have taken effect.
    unknown: list[SentInput] = attrs.Factory(list)
    _done: set[Hashable] = attrs.Factory(set)
    _entered: dict[str, str] = attrs.Factory(dict)
    # The last two distinct controls that were triggered. A dialog's OK is identified by what opened the dialog.
    _recent: tuple[str, str] = ("", "")

    def _key(self, sent: SentInput) -> Hashable:
        confirms = sent.tool == "browse_dialog" or (sent.element or {}).get("scope")
        opener = self._recent[0 if self._recent[1] == sent.subject else 1] if confirms else ""
        return (sent.url, sent.subject, frozenset(self._entered.items()), opener)

    def objection(self, sent: SentInput) -> str | None:
        if not sent.commits:
            return None
        for earlier in self.unknown:
            # On that page, Enter or another button could send the same form.
            if earlier.subject == sent.subject or (earlier.place == sent.place and not sent.follows_link):
                return (
                    "Not done: an earlier action here may have taken effect, and this could repeat it. "
                    "Look for signs of it, then finish and say what you know."
                )
        if self._key(sent) in self._done:
            return "Not done: you have already done this, and it cannot be undone. Check the result, or finish."
        return None

    def record(self, sent: SentInput, reply: Reply, writes: Sequence[Write], risky: bool) -> bool:
        """Record a call, and return whether it is irreversible. `risky`: the gate rated it outward or destructive."""
        if not sent.commits:
            if reply["ok"] and (value := sent.args.get("text") or sent.args.get("value")):
                self._entered[(sent.element or {}).get("name", "")] = str(value)
            return False
        own = [each for each in writes if risky or each.same_origin]  # Other writes go to analytics services.
        # With a server error or no answer, it is not known what the server did.
        unsettled = reply.get("verified") is not True and any(not each.status or each.status >= 500 for each in own)
        unknown = reply.get("code") == "outcome_unknown" or bool(reply.get("outcome_unknown")) or unsettled
        landed = (reply["ok"] or reply.get("code") == "expectation") and "invalid" not in reply
        irreversible = landed and (risky or (bool(writes) and reply.get("verified") is not True))
        if unknown:
            self.unknown.append(sent)
        elif irreversible:
            self._done.add(self._key(sent))
        if landed and sent.subject != self._recent[1] and not sent.follows_link:
            self._recent = (self._recent[1], sent.subject)
        return unknown or irreversible


INSTRUCTIONS = Path(__file__).with_name("planner.md").read_text(encoding="utf-8")
# Of the prompt, for the reply to one reading.
_READING_SHARE = 0.25
_PAGE_FIELDS = ("url", "title", "more", "page")


async def browse_for(run: Run, handover: str) -> Ending:
    settings = run.dispatcher.settings
    async with open_model(settings, run) as model:
        memory = Memory(INSTRUCTIONS, run.goal, model.window)
        for step in run.steps:
            memory.step(f"{step['what']}: {step.get('error', 'ok')}")
        if handover:
            memory.notes.append(shorten(" ".join(handover.split()), 600))
        environment = _BrowsingEnvironment(run, model.window)
        return await Planner(model, run, environment, memory, settings.max_steps - len(run.steps)).work()


def page_text(reply: Reply, fields: tuple[str, ...] = _PAGE_FIELDS) -> str:
    return as_text({"ok": True} | {key: reply[key] for key in fields if key in reply}).removeprefix("ok\n")


@attrs.define
class _BrowsingEnvironment:
    run: Run
    window: Window
    _repeat_guard: RepeatGuard = attrs.Factory(RepeatGuard)
    _url: str = ""
    # The outline from the last reply, while it is still current.
    _page: str = ""
    # The arguments of `browse_snapshot` that give that part of the page.
    _view: Reply = attrs.Factory(dict)
    _touches: int = 0
    _unconfirmed: str = ""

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
        self._view = {}
        return await self.look_at_less(self.window.page_chars)

    async def look_at_less(self, chars: int) -> str:
        reply = await self.run.call("browse_snapshot", self._view | {"max_chars": chars})
        self._track_url(reply)
        return page_text(reply) if reply["ok"] else as_text(reply)

    def _track_url(self, reply: Reply, asked: str = "") -> None:
        preapproval = self.run.dispatcher.caller.preapproves
        if isinstance(preapproval, GoalPreapproval) and not self._url and reply.get("url", "").startswith("http"):
            preapproval.trust(asked or reply["url"])
        if reply.get("url", "").startswith("http"):
            self._url = reply["url"]

    async def do(self, tool: str, args: Reply) -> StepResult:
        declared = self.tools[tool]
        element = None
        with suppress(OrvimaError):  # The call itself will report that its element is not there.
            element = await self.run.dispatcher.element_of(tool, args)
        what, sent = _in_words(tool, args, element), SentInput(tool, args, element, self._url)
        if tool == "browse_control" and args.get("action", "status") != "status":
            refusal = "Only your user pauses, resumes or cancels a run. Use browse_ask_human to wait, or finish."
            return StepResult(what, OrvimaError("blocked", refusal).reply())
        with suppress(OrvimaError):  # The call itself will report bad arguments.
            declared = declared.for_call(declared.parse(args))
        acts = declared.effect is Effect.ACTS
        if acts and (objection := self._repeat_guard.objection(sent)):
            return StepResult(what, OrvimaError("blocked", objection).reply())
        await self.run.progress({"doing": what})
        result = await self._perform(declared, args)
        reply = result.reply
        no_browser = reply.get("code") == "unavailable" and tool in ("browse_navigate", "browse_open_tab")
        if reply.get("code") in ("denied", "held", "cancelled") or no_browser:
            await self.run.report(tool, what, reply)
            raise OrvimaError(reply["code"], f"It stopped at {what}. {reply['error']}")
        irreversible = acts and self._repeat_guard.record(sent, reply, result.writes, self._was_risky(result))
        self._track_url(reply, args["url"] if "://" in str(args.get("url")) else "")
        self._keep_page(declared, args, reply)
        if acts or reply["ok"]:
            failed = acts and (not reply["ok"] or reply.get("verified") is False)
            self._unconfirmed = f"Your last action ({what}) failed or was not confirmed." if failed else ""
        # The "Current page" section of the prompt carries its own cursor.
        told = {key: value for key, value in reply.items() if "page" not in reply or key not in ("more", "cursor")}
        return StepResult(what, told, irreversible)

    async def _perform(self, tool: Tool[Any], args: Reply) -> CallResult:
        """Make the call, asking for as much text as the model's context has room for."""
        if "max_chars" not in tool.schema["properties"]:
            return await self.run.perform(tool.name, args)
        parsed, window = tool.parse(args), self.window
        most = max(window.page_chars // len(getattr(parsed, "urls", [""])), 300)
        chars = most if args.get("max_chars") is None else min(parsed.max_chars, most)
        result = await self.run.perform(tool.name, args | {"max_chars": chars})
        text, share = result.reply.get("markdown", ""), window.room * _READING_SHARE
        # Read less instead of cutting the reply, whose cursor would then skip what was cut.
        if tool.effect is Effect.READS and (tokens := window.tokens(text)) > share:
            return await self.run.perform(tool.name, args | {"max_chars": max(int(len(text) * share / tokens), 100)})
        return result

    def _keep_page(self, tool: Tool[Any], args: Reply, reply: Reply) -> None:
        """Keep a reply's outline as the current page, unless the model has room for less of it, or for more."""
        most = self.window.page_chars
        sized = "max_chars" in tool.schema["properties"] and "page" in reply
        suits = 0 < len(reply.get("page", "")) <= most and not ("cursor" in reply and most > DEFAULT_BUDGET)
        self._page = page_text(reply) if sized or suits else ""
        tab = None if tool.name == "browse_close_tab" else args.get("tab")
        self._view = args if tool.name == "browse_snapshot" else {"tab": tab}

    def _was_risky(self, result: CallResult) -> bool:
        if not self.run.dispatcher.settings.sentinel:  # With the gate off, any submitted form counts.
            return "page" in result.reply and "requests" in result.reply
        return result.tier is not None and result.tier.held

    def check_ending(self, ending: Ending) -> Ending | str:
        unconfirmed, self._unconfirmed = self._unconfirmed, ""
        if ending.ok and unconfirmed:
            return f"{unconfirmed} Check the page, then finish with what is true."
        if not self._repeat_guard.unknown:
            return ending
        caveat = "An action may or may not have taken effect, and was not repeated. Check it before you try again."
        last = self.run.steps[-1]
        looked_since = bool(last["ok"]) and last.get("verified") is not False
        return Ending(ending.ok and looked_since, f"{ending.answer}\n{caveat}")


def _in_words(tool: str, args: Reply, element: Reply | None) -> str:
    words = [tool.removeprefix("browse_")]
    if element:
        words.append(f"{element['role']} {json.dumps(shorten(element['name'], 60), ensure_ascii=False)}")
        words += [f"in {shorten(word, 30)}" for word in element["row"][:1] if word != element["name"]]
    for key, value in args.items():
        # Without the element, it is not known whether the text is a password.
        private = not element or element["secret"] or element.get("code")
        hidden = key in ("text", "key") and tool in ("browse_fill", "browse_type") and private
        if not (element and key in ("ref", "selector", "name", "role", "near")) and not key.startswith("expect_"):
            text = shorten(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 100)
            words.append(MASK if hidden else text if key == "url" else f"{key}={json.dumps(text, ensure_ascii=False)}")
    return " ".join(words)
