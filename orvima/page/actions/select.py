"""Choosing an option, from a native select or from a list that the page draws itself."""

import attrs

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.actions.keyboard import replace_text
from orvima.page.actions.pointer import aim, click
from orvima.page.effects.tracker import EffectTracker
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

    async def _choose_native(self, tracker: EffectTracker, select: Element) -> None:
        await aim(tracker.page, select, typing=True)
        await tracker.watch(None, select)
        await tracker.before_input()
        await select.call("chooseNative", self.values)

    async def _choose_custom(self, tracker: EffectTracker, value: str) -> None:
        await tracker.watch(None, self.element)
        found = await self.element.call("findOption", value)
        if not found["option"] and not found["others"]:
            await click(tracker, self.element)
            found = await self._look_again(tracker, value)
        if not found["option"] and await self._search_box(tracker, value):
            offered = found["others"]
            found = await self._look_again(tracker, value)
            found["others"] = offered or found["others"]
        if not found["option"]:
            offered = f"It shows {', '.join(found['others'])}" if found["others"] else "No list opened"
            raise OrvimaError("not_found", f"{self.element.label} has no option {value!r}. {offered}.")
        option = Element.of(self.element.document, found["option"])
        if not found["chosen"]:
            tracker.keep_baseline = True
            await click(tracker, option)

    async def _search_box(self, tracker: EffectTracker, value: str) -> bool:
        """Type into the list's own search box, if opening it put the focus in one."""
        box = await Focused().handle(tracker.page)
        if box.document is not self.element.document or not await self.element.call("searchesBy", box.local):
            return False
        tracker.keep_baseline = True
        await replace_text(tracker, box, value)
        return True

    async def _look_again(self, tracker: EffectTracker, value: str) -> Json:
        found = await self.element.call("findOption", value)
        if not found["option"] and not found["others"] and await tracker.settling.await_late_effects(0.12):
            await tracker.settling.run()
            found = await self.element.call("findOption", value)
        return found

    async def confirm(self, tracker: EffectTracker) -> None:
        choice = tracker.seen.answer
        if choice and choice["kept"]:
            tracker.conclude(True)
        elif choice:
            raise OrvimaError(
                "value_mismatch", f"{self.element.label} did not keep the choice: it shows {choice['shows']}."
            )
