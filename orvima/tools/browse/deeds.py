"""What each kind of input would do on the page as it stands, for the gate."""

import attrs

from orvima.cdp.connection import Json
from orvima.gate import acts
from orvima.gate.deed import Deed
from orvima.gate.judge import Scene
from orvima.page.actions.navigation import OpenDialog
from orvima.page.keys import Chord, character_key
from orvima.page.reading.element_context import CLICK_SCENE, choice_scene, key_scene, modifier_names
from orvima.page.reading.targets import Element, Question
from orvima.page.state.document import ScriptCall
from orvima.redact import MASK
from orvima.tools.call import Call

_MOST_SHORTCUTS = 40


async def _answer(call: Call, element: Element, asks: ScriptCall) -> Json:
    return dict(element.answer) if element.asked == asks else await call.ask(Question(element, asks))


async def scene_of(call: Call, element: Element) -> Scene:
    return Scene.of(await _answer(call, element, CLICK_SCENE))


def harmless(call: Call, verb: str, reason: str) -> list[Deed]:
    assert call.tab
    element = call.elements[0]
    return [acts.harmless(call.tab.url, f"{verb} {element.label.rpartition(' [')[0]}", reason)]


async def of_click(call: Call, count: int = 1, modifiers: int = 0) -> list[Deed]:
    times = f" {count} times" if count > 1 else ""
    keys = f" with {'+'.join(modifier_names(modifiers))}" if modifiers else ""
    return [acts.clicking(await scene_of(call, call.elements[0]), times + keys)]


async def of_drag(call: Call) -> list[Deed]:
    return [acts.dragging(await scene_of(call, call.elements[0]), await scene_of(call, call.elements[-1]))]


async def of_fill(call: Call) -> list[Deed]:
    if call.elements[0].role == "slider":
        return await of_drag(call)
    return harmless(call, "fill", "It fills a field, and submits nothing.")


async def of_key(call: Call, chord: Chord, typed: str = "", element: Element | None = None) -> list[Deed]:
    read = await _answer(call, element or call.elements[0], key_scene(chord))
    scene = Scene.of(read["scene"])
    deeds = [acts.pressing(scene, chord, typed)]
    if not (scene.takes_text and chord.key.text and not chord.modifiers):
        deeds += (acts.clicking(Scene.of(each)) for each in read["claimed"] or ())
    return deeds + [acts.choosing(scene, label) for label in read.get("labels", ())]


async def of_typing(call: Call, text: str, named: bool) -> list[Deed]:
    """In a field only a line break can submit. Anywhere else, each character is a key."""
    element = call.elements[0]
    keys = dict.fromkeys(text.replace("\r", "\n"))
    in_field = element.role in ("textbox", "searchbox", "spinbutton")
    telling = [key for key in keys if key == "\n" or (not in_field and key.isascii() and key.isprintable())]
    deeds = harmless(call, "type into", "It types, and submits nothing.")
    typed = MASK if element.secret else text.strip("\r\n")
    for key in sorted(telling, key=str.isalnum)[:_MOST_SHORTCUTS]:
        deeds += await of_key(call, Chord(character_key(key)), typed, element.as_field() if named else element)
    return deeds


async def of_choice(call: Call, values: list[str]) -> list[Deed]:
    read = await _answer(call, call.elements[0], choice_scene(values))
    scene = Scene.of(read["scene"])
    # A list that the page draws is opened by a click, and what was named may be no list at all.
    opening = acts.clicking(attrs.evolve(scene, discloses=True))
    return [*(acts.choosing(scene, label) for label in read["labels"]), opening]


async def of_dialog(call: Call, text: str | None) -> list[Deed]:
    assert call.tab
    # With none open the call must end here, or it could accept one that opens a moment later, unjudged.
    dialog = await call.ask(OpenDialog(required=True))
    assert dialog
    answer = dialog.get("default", "") if text is None else text
    shown = MASK if answer and acts.asks_for_secret(dialog["message"]) else answer
    return [acts.accepting(call.tab.url, call.tab.title, dialog["type"], dialog["message"], shown)]
