"""Choosing an option, from a native select or from a list that the page draws itself."""

import attrs

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.actions.fill import replace_text
from orvima.page.actions.pointer import aim, click
from orvima.page.actions.text_entry import press
from orvima.page.effects.tracker import EffectTracker
from orvima.page.keys import parse_chord
from orvima.page.reading.naming import controls_in
from orvima.page.reading.targets import Element, Focused


@attrs.frozen(kw_only=True)
class Select(Action):
    one_input = False

    element: Element
    values: list[str]

    async def perform(self, tracker: EffectTracker) -> None:
        tracker.read_back(self.element, "choiceKept")
        native = await self.element.call("nativeList", self.values)
        if native:
            await self._choose_native(tracker, Element.of(self.element.document, native))
        else:
            for value in self.values:
                await self._choose_custom(tracker, value)
            await self._close(tracker)

    async def _choose_native(self, tracker: EffectTracker, select: Element) -> None:
        await aim(tracker.page, select, typing=True)
        await tracker.watch(None, select)
        await tracker.before_input()
        await select.call("chooseNative", self.values)

    async def _choose_custom(self, tracker: EffectTracker, value: str) -> None:
        await tracker.watch(None, self.element)
        found = await self.element.call("findOption", value, False)
        if not found["option"] and not found["others"]:
            await click(tracker, self.element)
            found = await self._look_again(tracker, value, typed=False)
        tracker.keep_baseline = True
        if not found["option"] and (box := await self._search_box(tracker)):
            offered = found["others"]
            await replace_text(tracker, box, value)
            found = await self._look_again(tracker, value, typed=True)
            if not found["option"]:
                if await self._keep_typed(tracker, box, value):
                    return
                await tracker.before_input()
                await box.call("putBack")
                await tracker.settle()
            found["others"] = offered or found["others"]
        if not found["option"]:
            offered = f"It shows {', '.join(found['others'])}" if found["others"] else "No list opened"
            earlier = self.values[: self.values.index(value)]
            done = f" {', '.join(map(repr, earlier))} had been chosen by then." if earlier else ""
            await self._close(tracker)
            raise OrvimaError("not_found", f"{self.element.label} has no option {value!r}. {offered}.{done}")
        option = Element.of(self.element.document, found["option"])
        if not found["chosen"]:
            await click(tracker, option)
            # An option that only its styling showed as chosen has now been taken off.
            if self._is_there(tracker) and await self.element.call("tookOff"):
                await click(tracker, option)
                await self.element.call("tookOff")

    async def _keep_typed(self, tracker: EffectTracker, box: Element, value: str) -> bool:
        """Whether the field took the value as a new one of its own, such as a tag."""
        await tracker.before_input()
        if not await box.call("keepTyped", value):
            return False
        await tracker.settle()
        choice = await self.element.call("choiceKept")
        return not choice or bool(choice["kept"])

    def _is_there(self, tracker: EffectTracker) -> bool:
        return self.element.document.alive and not tracker.page.frames.main.navigating

    async def _search_box(self, tracker: EffectTracker) -> Element | None:
        """The list's own search box, if opening the list put the focus in one."""
        box = await Focused().handle(tracker.page)
        is_own = box.document is self.element.document and await self.element.call("searchesBy", box.local)
        return box if is_own else None

    async def _look_again(self, tracker: EffectTracker, value: str, typed: bool) -> Json:
        found = await self.element.call("findOption", value, typed)
        if not found["option"] and not found["others"] and await tracker.settling.await_late_effects(0.12):
            await tracker.settling.run()
            found = await self.element.call("findOption", value, typed)
        return found

    async def _close(self, tracker: EffectTracker) -> None:
        """A list that stays open covers the next field, and may save its choices only as it closes."""
        if (state := await self._open_state(tracker)) and state["mayEscape"]:
            await tracker.watch("keys", await Focused().handle(tracker.page))
            await tracker.before_input()
            await press(tracker.page, parse_chord("Escape"))
            await tracker.settle()
            state = await self._open_state(tracker)
        if state:
            await tracker.before_input()
            await self.element.call("leaveList")

    async def _open_state(self, tracker: EffectTracker) -> Json | None:
        return await self.element.call("openState") if self._is_there(tracker) else None

    async def confirm(self, tracker: EffectTracker) -> None:
        choice = tracker.seen.answer
        if choice and choice["kept"]:
            tracker.conclude(True)
        elif choice and choice.get("isBlank") and _was_used(tracker):
            tracker.conclude(True, "The list acted on the choice, and went back to its start.")
        elif choice:
            raise OrvimaError(
                "value_mismatch", f"{self.element.label} did not keep the choice: it shows {choice['shows']}."
            )


def _was_used(tracker: EffectTracker) -> bool:
    """A list of things to add or do brings up controls or writes. One that refuses a choice at most says so."""
    added = "\n".join(line for line in tracker.seen.lines["changes"] if line.startswith("+ "))
    return "alert: " not in added and bool(next(controls_in(added), None) or tracker.evidence.writes())
