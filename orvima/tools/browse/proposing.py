"""Builds the proposed actions of each kind of input, by asking the page about the element and its context."""

import attrs

from orvima.cdp.connection import Json
from orvima.gate import page_input
from orvima.gate.action import ProposedAction
from orvima.gate.judge import ElementContext
from orvima.page.actions.navigation import OpenDialog
from orvima.page.keys import Chord, character_key
from orvima.page.reading.element_context import CLICK_CONTEXT, choice_context, key_context, modifier_names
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
    return [page_input.clicking(await context_of(call, call.elements[0]), times + keys)]


async def of_drag(call: Call) -> list[ProposedAction]:
    return [page_input.dragging(await context_of(call, call.elements[0]), await context_of(call, call.elements[-1]))]


async def of_fill(call: Call) -> list[ProposedAction]:
    if call.elements[0].role == "slider":
        return await of_drag(call)
    return harmless(call, "fill", "It fills a field, and submits nothing.")


async def of_key(call: Call, chord: Chord, typed: str = "", element: Element | None = None) -> list[ProposedAction]:
    read = await _answer(call, element or call.elements[0], key_context(chord))
    context = ElementContext.of(read["context"])
    actions = [page_input.pressing(context, chord, typed)]
    if not (context.takes_text and chord.key.text and not chord.modifiers):
        actions += (page_input.clicking(ElementContext.of(each)) for each in read["claimed"] or ())
    return actions + [page_input.choosing(context, label) for label in read.get("labels", ())]


async def of_typing(call: Call, text: str, named: bool) -> list[ProposedAction]:
    """In a field only a line break can submit. Anywhere else, each character is a key."""
    element = call.elements[0]
    keys = dict.fromkeys(text.replace("\r", "\n"))
    in_field = element.role in ("textbox", "searchbox", "spinbutton")
    telling = [key for key in keys if key == "\n" or (not in_field and key.isascii() and key.isprintable())]
    actions = harmless(call, "type into", "It types, and submits nothing.")
    typed = MASK if element.secret else text.strip("\r\n")
    for key in sorted(telling, key=str.isalnum)[:_MOST_SHORTCUTS]:
        actions += await of_key(call, Chord(character_key(key)), typed, element.as_field() if named else element)
    return actions


async def of_choice(call: Call, values: list[str]) -> list[ProposedAction]:
    read = await _answer(call, call.elements[0], choice_context(values))
    context = ElementContext.of(read["context"])
    # A list that the page draws is opened by a click, and what was named may be no list at all.
    opening = page_input.clicking(attrs.evolve(context, discloses=True))
    return [*(page_input.choosing(context, label) for label in read["labels"]), opening]


async def of_dialog(call: Call, text: str | None) -> list[ProposedAction]:
    assert call.tab
    # With none open the call must end here, or it could accept one that opens a moment later, unjudged.
    dialog = await call.ask(OpenDialog(required=True))
    assert dialog
    answer = dialog.get("default", "") if text is None else text
    shown = MASK if answer and page_input.asks_for_secret(dialog["message"]) else answer
    return [page_input.accepting(call.tab.url, call.tab.title, dialog["type"], dialog["message"], shown)]
