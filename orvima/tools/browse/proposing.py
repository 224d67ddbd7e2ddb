"""Builds the proposed actions of each kind of input, by asking the page about the element and its context."""

import attrs

from orvima.cdp.connection import Json
from orvima.gate import page_input
from orvima.gate.action import ProposedAction
from orvima.gate.judge import ElementContext
from orvima.gate.judge.code import may_run_code, runs_several
from orvima.gate.judge.fields import FILLS, matters, may_matter
from orvima.page.keys import Chord, character_key
from orvima.page.reading.element_context import CLICK_CONTEXT, choice_context, code_context, key_context, modifier_names
from orvima.page.reading.targets import AskElement, Element
from orvima.page.state.frames import ScriptCall
from orvima.redact import MASK
from orvima.tools.call import Call

_MOST_SHORTCUTS = 40


async def _answer(call: Call, element: Element, asks: ScriptCall) -> Json:
    return dict(element.answer) if element.asked == asks else await call.ask(AskElement(element, asks))


async def context_of(call: Call, element: Element) -> ElementContext:
    return ElementContext.of(await _answer(call, element, CLICK_CONTEXT))


def harmless(call: Call, verb: str, reason: str) -> list[ProposedAction]:
    assert call.tab
    element = call.elements[0]
    return [page_input.harmless(call.tab.url, f"{verb} {element.label.rpartition(' [')[0]}", reason)]


async def of_click(call: Call, count: int = 1, modifiers: int = 0) -> list[ProposedAction]:
    times = f" {count} times" if count > 1 else ""
    keys = f" with {'+'.join(modifier_names(modifiers))}" if modifiers else ""
    element = call.elements[0]
    context = await context_of(call, element)
    # A button that follows a field is what the field was filled for, and is judged with it.
    left = [] if context.role == "button" else _leaving(call)
    return [*await _running(call, element, context), page_input.clicking(context, times + keys), *left]


async def _running(call: Call, element: Element, context: ElementContext) -> list[ProposedAction]:
    """What a button named Run would run. It comes first among a call's actions, so that it wins a tie."""
    if not may_run_code(context):
        return []
    code = await call.ask(AskElement(element, code_context(runs_several(context))))
    return [page_input.clicking_to_run(context, str(code))] if code else []


def _leaving(call: Call) -> list[ProposedAction]:
    """A field may save itself when it loses the focus, which it does to the next input."""
    assert call.tab
    field = call.elements[0].leaves
    return [page_input.leaving(call.tab.url, field)] if field and matters(field) else []


async def _entering(call: Call, verb: str, text: str) -> list[ProposedAction]:
    """Text for a field. Its context is read only if it may matter, so an ordinary field costs no round trip."""
    element = call.elements[0]
    if not (may_matter(element.name, element.scope, text) or (element.terminal and verb == "fill")):
        return harmless(call, verb, FILLS.reason) + _leaving(call)
    read = await _answer(call, element.as_field(), key_context(Chord(character_key("a"))))
    shown = MASK if element.secret else text
    return [page_input.filling(ElementContext.of(read["context"]), text, shown), *_leaving(call)]


async def of_drag(call: Call) -> list[ProposedAction]:
    return [page_input.dragging(await context_of(call, call.elements[0]), await context_of(call, call.elements[-1]))]


async def of_fill(call: Call, text: str) -> list[ProposedAction]:
    if call.elements[0].role == "slider":
        return await of_drag(call)
    return await _entering(call, "fill", text)


async def of_key(call: Call, chord: Chord, typed: str = "", element: Element | None = None) -> list[ProposedAction]:
    read = await _answer(call, element or call.elements[0], key_context(chord))
    context = ElementContext.of(read["context"])
    actions = [page_input.pressing(context, chord, typed)]
    if chord.key.key in ("Enter", " "):
        actions[:0] = await _running(call, element or call.elements[0], context)
    if not (context.takes_text and chord.key.text and not chord.modifiers):
        actions += (page_input.clicking(ElementContext.of(each)) for each in read["claimed"] or ())
    return actions + [page_input.choosing(context, label) for label in read.get("labels", ())]


async def of_typing(call: Call, text: str, named: bool) -> list[ProposedAction]:
    """In a field only a line break can submit. Anywhere else, each character is a key."""
    element = call.elements[0]
    keys = dict.fromkeys(text.replace("\r", "\n"))
    in_field = element.role in ("textbox", "searchbox", "spinbutton")
    telling = [key for key in keys if key == "\n" or (not in_field and key.isascii() and key.isprintable())]
    actions = await _entering(call, "type into", text.replace("\r", "").replace("\n", ""))
    typed = MASK if element.secret else text.strip("\r\n")
    for key in sorted(telling, key=str.isalnum)[:_MOST_SHORTCUTS]:
        actions += await of_key(call, Chord(character_key(key)), typed, element.as_field() if named else element)
    return actions


async def of_choice(call: Call, values: list[str]) -> list[ProposedAction]:
    read = await _answer(call, call.elements[0], choice_context(values))
    context = ElementContext.of(read["context"])
    # A list that the page draws is opened by a click, and what was named may be no list at all.
    opening = page_input.clicking(attrs.evolve(context, discloses=True))
    return [*(page_input.choosing(context, label) for label in read["labels"]), opening, *_leaving(call)]
