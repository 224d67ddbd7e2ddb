"""Tools that say what the gate would make of a call, without making it."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import pydantic
from pydantic import Field

from orvima.errors import OrvimaError, Reply
from orvima.gate import page_input
from orvima.gate.action import ProposedAction, Tier, always
from orvima.gate.judge import ElementContext, concepts
from orvima.gate.judge.lexicon import spaced
from orvima.page.keys import Chord, character_key, parse_chord
from orvima.tools.browse.arguments import Short
from orvima.tools.browse.batch import BatchArgs
from orvima.tools.call import Call
from orvima.tools.declaration import Args, Effect, tool
from orvima.tools.decoding import object_or_its_text

Words = Annotated[str, Field(max_length=2000)]
_CLICKS = ("browse_click", "browse_click_at", "browse_download")
_DESCRIBABLE = _CLICKS + tuple(f"browse_{each}" for each in ("fill", "type", "press", "select", "dialog", "set_files"))
# Parts of a selector that say nothing about the element.
_SYNTAX = re.compile(
    r"\b(a|nav|button|btn|input|div|span|form|type|name|id|class|aria|label|data|testid|value|href|role|has|text|js)\b"
)
_NOTHING = always(Tier.SAFE, "It sends, pays, deletes and grants nothing by itself.")


class Described(pydantic.BaseModel):
    """An element that is on no open page, in plain words."""

    model_config = pydantic.ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    label: Words = Field("", validation_alias=pydantic.AliasChoices("label", "name"))
    role: Words = ""
    context: Words = ""
    page_title: Words = ""
    form_method: Literal["get", "post", "GET", "POST", None] = None
    url: Words = ""
    href: Words = ""
    selector: Words = ""
    text: str = ""
    key: Words = "Enter"
    value: Words = ""
    accept: bool = True

    def element_context(self, tool: str, page_url: str) -> ElementContext:
        clicked = tool in _CLICKS
        words = " ".join(_SYNTAX.sub("", spaced(self.selector).lower()).split())
        role = self.role or ("button" if clicked else "textbox")
        method = (self.form_method or "").lower()
        takes_text = role in ("textbox", "searchbox")
        return ElementContext(
            role=role,
            name=self.label or (self.text[:200] if clicked else "") or words,
            hints=words,
            tip=words,
            href=self.href,
            around=self.context,
            title=self.page_title,
            url=page_url or self.url,
            method=method if role == "button" else "",
            deferred=bool(method),
            takes_text=takes_text,
            partner=ElementContext(around=self.context, url=page_url, method=method) if takes_text and method else None,
        )

    def action(self, tool: str, page_url: str) -> ProposedAction:
        context = self.element_context(tool, page_url)
        if tool in _CLICKS:
            return page_input.clicking(context)
        if tool == "browse_set_files":
            return page_input.attaching(context, [])
        if tool == "browse_select":
            return page_input.choosing(context, self.value)
        if tool == "browse_dialog" and self.accept:
            return page_input.accepting(context.url, context.title, "confirm", self.context or self.label)
        if tool == "browse_press":
            return page_input.pressing(context, parse_chord(self.key))
        if tool == "browse_type" and not {"\n", "\r"}.isdisjoint(self.text):
            return page_input.pressing(context, Chord(character_key("\n")))
        return page_input.harmless(context.url, tool.removeprefix("browse_"), "It submits nothing.")


class ActionArgs(Args):
    tool: Short
    args: Annotated[dict[str, Any], pydantic.BeforeValidator(object_or_its_text)] = Field(default_factory=dict)
    page_url: Words = ""


async def _actions(call: Call, tool: str, args: Reply, page_url: str) -> tuple[Sequence[ProposedAction], bool]:
    """The call's proposed actions, and whether they were read from an open page."""
    if tool == "browse_batch":
        call.dispatcher.browsing().check(tool, args)
        steps = [step.among(list(call.dispatcher.browsing().tools)) for step in BatchArgs(**args).steps]
        each = [await _actions(call, step.tool, step.args, page_url) for step in steps if step.tool != tool]
        return [action for actions, _ in each for action in actions], all(live for _, live in each)
    if tool not in _DESCRIBABLE:
        return await call.dispatcher.dry_run(tool, args), True
    described = not args.keys().isdisjoint(("label", "context")) or (tool in _CLICKS and "text" in args)
    if not described and (args.get("ref") or await call.dispatcher.tabs.list_tabs()):
        try:
            return await call.dispatcher.dry_run(tool, args), True
        except OrvimaError as error:
            # A name and a role also describe a control that is on no open page.
            if args.keys().isdisjoint(("name", "role")) and (error.code != "not_found" or not args.get("selector")):
                raise
    try:
        return [Described.model_validate(args).action(tool, page_url)], False
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        raise OrvimaError("bad_argument", f"args.{problem['loc'][0]}: {problem['msg']}.") from None


async def _riskiest(call: Call, args: ActionArgs) -> tuple[ProposedAction, Reply]:
    actions, live = await _actions(call, args.tool, args.args, args.page_url)
    nothing = ProposedAction(site="", what=args.tool, judge=_NOTHING)
    action, verdict = max(((each, each.judge()) for each in actions or [nothing]), key=lambda pair: pair[1].rank)
    note = None if live else "Judged from the arguments alone. On a page, the element's context counts too."
    return action, {"tier": verdict.tier.word, "held": verdict.tier.held, "reason": verdict.reason, "note": note}


@tool(
    "gate_classify",
    Effect.READS,
    "Say whether a call would be held for approval, without making it. args are that tool's own; for an element "
    "on no open page, give label, role, context and form_method instead.",
)
async def classify(call: Call, args: ActionArgs) -> Reply:
    return (await _riskiest(call, args))[1]


@tool("gate_describe_action", Effect.READS, "Show what your user would be asked about a call, without making it.")
async def describe_action(call: Call, args: ActionArgs) -> Reply:
    action, verdict = await _riskiest(call, args)
    return {
        "site": action.site,
        "what": action.what,
        "setting": action.nearby_text,
        "sends": dict(action.sends),
    } | verdict


class ConceptArgs(Args):
    text: Annotated[str, Field(max_length=20_000)]


@tool("gate_risk_concepts", Effect.READS, "List the concepts of risk that a text touches, with the words for each.")
async def risk_concepts(call: Call, args: ConceptArgs) -> Reply:
    found = concepts(args.text)
    return {"concepts": found, "note": None if found else "The text has no word of risk that the gate knows."}


TOOLS = (classify, describe_action, risk_concepts)
