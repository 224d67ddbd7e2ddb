"""Tools that send input to a page."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, ClassVar

import attrs
from pydantic import Field

from orvima.errors import OrvimaError, Reply
from orvima.gate import page_input
from orvima.gate.action import ProposedAction
from orvima.page.actions.files import SetFiles
from orvima.page.actions.fill import Fill
from orvima.page.actions.keyboard import Press, Type
from orvima.page.actions.pasting import may_paste
from orvima.page.actions.pointer import Button, Click, Drag, Hover
from orvima.page.actions.select import Select
from orvima.page.actions.text_entry import IN_REACH
from orvima.page.keys import modifier_bits, parse_chord
from orvima.page.reading.by_name import ByName, Use
from orvima.page.reading.element_context import CLICK_CONTEXT, choice_context, key_context
from orvima.page.reading.targets import AtPoint, ByRef, BySelector, Element, Focused, Target
from orvima.page.state.frames import ScriptCall
from orvima.redact import MASK, PLACEHOLDER
from orvima.tools.browse import proposing
from orvima.tools.browse.arguments import (
    ExpectArgs,
    MaybeTargetArgs,
    PointableArgs,
    SeldomShowingArgs,
    Short,
    ShowingArgs,
    ShowingPageArgs,
    TargetArgs,
    Text,
    by_name,
    target_of,
)
from orvima.tools.browse.own_pastes import without_users_clipboard
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, tool
from orvima.tools.paths import readable

_CAN_ASK = (ByRef, ByName, BySelector, Focused)


def _with_query(targets: Sequence[Target], asks: ScriptCall) -> list[Target]:
    return [attrs.evolve(each, asks=asks) if isinstance(each, _CAN_ASK) else each for each in targets]


class ButtonArgs(ShowingPageArgs):
    button: Button = "left"
    count: Annotated[int, Field(ge=1, le=3)] = 1
    modifiers: Annotated[list[Short], Field(max_length=4, default_factory=list)]

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        if self.button == "right":
            return proposing.harmless(call, "right-click", "It opens a menu.")
        return await proposing.of_click(call, self.count, modifier_bits(self.modifiers))

    def message(self, call: Call) -> Click:
        bits = modifier_bits(self.modifiers)
        return Click(call=call, element=call.elements[0], button=self.button, count=self.count, modifiers=bits)


async def _click(call: Call, action: Click) -> Reply:
    # On Linux the middle button pastes the text that the user last selected, in any program.
    pastes = action.button == "middle" and action.element.role != "link"
    return await (without_users_clipboard(call, action) if pastes else call.ask(action))


class ClickArgs(ButtonArgs, ExpectArgs, TargetArgs):
    checked: bool | None = None

    def targets(self) -> Sequence[Target]:
        return _with_query(super().targets(), CLICK_CONTEXT)

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        if self.message(call).is_needless:
            return proposing.harmless(call, "click", "It is in that state already.")
        return await super().proposed_actions(call)

    def message(self, call: Call) -> Click:
        element = call.elements[0]
        if self.checked is not None and element.checked is None:
            raise OrvimaError("bad_argument", f"{element.label} is no checkbox, so leave out checked.")
        if self.checked is False and element.role == "radio":
            raise OrvimaError("bad_argument", f"A click cannot uncheck {element.label}. Choose another of its group.")
        # A step that was written without sight of the page nearly always means to check a box.
        if self.checked is None and call.in_batch.unseen and element.checked == "true" and element.role != "radio":
            raise OrvimaError(
                "ambiguous", f"{element.label} is checked, so a click would uncheck it. Give checked: true or false."
            )
        return attrs.evolve(super().message(call), checked=self.checked, expect=self.expect())


@tool("browse_click", Effect.ACTS, "Click. expect_* waits for an outcome; expect_for is CSS.")
async def click(call: Call, args: ClickArgs) -> Reply:
    """The call fails without that outcome. With `checked`, a checkbox is clicked only if it is not in that state."""
    return await _click(call, args.message(call))


class ClickAtArgs(ButtonArgs):
    x: float
    y: float

    def targets(self) -> Sequence[Target]:
        return [AtPoint(self.x, self.y)]


@tool("browse_click_at", Effect.ACTS, "Click a point, in CSS pixels.")
async def click_at(call: Call, args: ClickAtArgs) -> Reply:
    """It is for what has no ref."""
    return await _click(call, args.message(call))


@tool("browse_hover", Effect.MOVES, "Hover.")
async def hover(call: Call, args: PointableArgs) -> Reply:
    """It moves the pointer over an element or a point, and reports what that shows."""
    return await call.ask(Hover(call=call, element=call.elements[0]))


# Bounded, because waypoints are not hit-tested and the browser never answers a move to a huge coordinate.
_Waypoint = Annotated[list[Annotated[float, Field(ge=-100_000, le=100_000)]], Field(min_length=2, max_length=2)]


class DragArgs(PointableArgs):
    required: ClassVar[int] = 2
    to_ref: Short | None = None
    to_name: Short | None = None
    to_near: Short | None = None
    to_selector: Short | None = None
    to_x: float | None = None
    to_y: float | None = None
    via: list[_Waypoint] = Field(max_length=200, default_factory=list)

    def targets(self) -> Sequence[Target]:
        named = by_name(self.to_name, None, self.to_near, "read")
        return [*super().targets(), *target_of(self.to_ref, self.to_selector, named, self.to_x, self.to_y)]

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        return await proposing.of_drag(call)


@tool("browse_drag", Effect.ACTS, "Drag, via [x, y] points if given.")
async def drag(call: Call, args: DragArgs) -> Reply:
    """Each end is an element or a point."""
    via = [(x, y) for x, y in args.via]
    return await call.ask(Drag(call=call, element=call.elements[0], destination=call.elements[1], via=via))


def _may_be_secret(elements: Sequence[Element]) -> bool:
    return not elements or elements[0].secret or elements[0].code


class TextArgs(SeldomShowingArgs, TargetArgs):
    use: ClassVar[Use] = "type"
    text: Text

    def targets(self) -> Sequence[Target]:
        return _with_query(super().targets(), IN_REACH)

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        return await proposing.of_fill(call, self.text)

    def secrets(self, elements: Sequence[Element]) -> Sequence[str]:
        return [self.text.strip("\r\n")] if _may_be_secret(elements) and not self._is_placeholder else []

    @property
    def _is_placeholder(self) -> bool:
        return bool(PLACEHOLDER.fullmatch(self.text.strip("\r\n")))

    def recorded(self, elements: Sequence[Element]) -> Reply:
        masked = _may_be_secret(elements) and not self._is_placeholder
        return super().recorded(elements) | ({"text": MASK} if masked else {})


class FillArgs(TextArgs):
    replace: Annotated[Text, Field(min_length=1)] | None = None

    def recorded(self, elements: Sequence[Element]) -> Reply:
        return super().recorded(elements) | ({"replace": MASK} if self.replace and _may_be_secret(elements) else {})


@tool("browse_fill", Effect.ACTS, "Set a field's or editor's text, or only the part in replace. Dates are ISO.")
async def fill(call: Call, args: FillArgs) -> Reply:
    """The value is read back, and the old one is put back if the field does not keep it. `replace` must occur once.
    A code editor gets the text exactly. In a terminal a line break runs the command, and the reply shows its output.
    """
    return await call.ask(Fill(call=call, element=call.elements[0], text=args.text, part=args.replace))


class TypeArgs(TextArgs):
    unlisted: ClassVar[tuple[str, ...]] = ()
    required: ClassVar[int] = 0

    def targets(self) -> Sequence[Target]:
        return super().targets() or [Focused()]

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        return await proposing.of_typing(call, self.text, named=self.names_element)


@tool("browse_type", Effect.ACTS, "Type keys; \\n is Enter. Prefer browse_fill.")
async def type_text(call: Call, args: TypeArgs) -> Reply:
    """They go after what a field holds, or to the focus."""
    delay, named = call.dispatcher.settings.type_delay_ms, args.names_element
    return await call.ask(Type(call=call, element=call.elements[0], text=args.text, delay_ms=delay, named=named))


class SelectArgs(SeldomShowingArgs, TargetArgs):
    use: ClassVar[Use] = "choose"
    value: Annotated[str, Field(max_length=2000)] | Annotated[list[Short], Field(min_length=1, max_length=200)]

    @property
    def values(self) -> list[str]:
        return [self.value] if isinstance(self.value, str) else self.value

    def targets(self) -> Sequence[Target]:
        return _with_query(super().targets(), choice_context(self.values))

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        return await proposing.of_choice(call, self.values)


@tool("browse_select", Effect.ACTS, "Choose an option in any list.")
async def select(call: Call, args: SelectArgs) -> Reply:
    """Give its label or its value."""
    return await call.ask(Select(call=call, element=call.elements[0], values=args.values))


class PressArgs(ShowingArgs, MaybeTargetArgs):
    key: Annotated[str, Field(min_length=1, max_length=60)]

    def targets(self) -> Sequence[Target]:
        targets = super().targets() or [Focused()]
        with suppress(OrvimaError):  # An invalid key is refused later, where the refusal is journalled.
            return _with_query(targets, key_context(parse_chord(self.key)))
        return targets

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        return await proposing.of_key(call, parse_chord(self.key))

    def recorded(self, elements: Sequence[Element]) -> Reply:
        # A password can be spelled out key by key, or given here by mistake.
        try:
            spells = parse_chord(self.key).key.text not in ("", "\r")
        except OrvimaError:
            spells = True
        return super().recorded(elements) | ({"key": MASK} if spells and _may_be_secret(elements) else {})


@tool("browse_press", Effect.ACTS, "Press a key or chord: Enter, Mod+A.")
async def press(call: Call, args: PressArgs) -> Reply:
    """Mod is Control, or Meta on macOS. The key goes to an element or to the focus."""
    chord, named = parse_chord(args.key), args.names_element
    action = Press(call=call, element=call.elements[0], chord=chord, focus_first=named)
    return await (without_users_clipboard(call, action) if may_paste(chord) else call.ask(action))


class FilesArgs(SeldomShowingArgs, TargetArgs):
    paths: Annotated[list[Short], Field(min_length=1, max_length=100)]

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        paths = [readable(path, call.dispatcher.settings) for path in self.paths]
        context = await proposing.context_of(call, call.elements[0])
        return [page_input.attaching(context, paths), page_input.clicking(context)]


@tool("browse_set_files", Effect.ACTS, "Attach local files.")
async def set_files(call: Call, args: FilesArgs) -> Reply:
    """Name a file input, or a button that opens a chooser."""
    paths = [readable(path, call.dispatcher.settings) for path in args.paths]
    return await call.ask(SetFiles(call=call, element=call.elements[0], paths=paths))


TOOLS = (click, click_at, hover, drag, fill, type_text, select, press, set_files)
