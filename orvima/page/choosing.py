"""Choosing an option, from a native select or from a list that the page draws itself."""

import attrs

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.act import Act
from orvima.page.action import Action
from orvima.page.keyboard import replace_text
from orvima.page.pointer import aim, click
from orvima.page.targets import Element, Focused


@attrs.frozen(kw_only=True)
class Select(Act):
    one_input = False

    element: Element
    values: list[str]

    async def perform(self, action: Action) -> None:
        action.read_back(self.element, "choiceHeld")
        native = await self.element.call("nativeList", self.values)
        if native:
            await self._choose_native(action, Element.of(self.element.document, native))
        else:
            for value in self.values:
                await self._choose_custom(action, value)

    async def _choose_native(self, action: Action, select: Element) -> None:
        await aim(action.page, select, typing=True)
        await action.watch(None, select)
        await action.before_input()
        await select.call("chooseNative", self.values)

    async def _choose_custom(self, action: Action, value: str) -> None:
        await action.watch(None, self.element)
        found = await self.element.call("findOption", value)
        if not found["option"] and not found["others"]:
            await click(action, self.element)
            found = await self._look_again(action, value)
        if not found["option"] and await self._search_box(action, value):
            offered = found["others"]
            found = await self._look_again(action, value)
            found["others"] = offered or found["others"]
        if not found["option"]:
            offered = f"It shows {', '.join(found['others'])}" if found["others"] else "No list opened"
            raise OrvimaError("not_found", f"{self.element.label} has no option {value!r}. {offered}.")
        option = Element.of(self.element.document, found["option"])
        if not found["chosen"]:
            action.keep_baseline = True
            await click(action, option)

    async def _search_box(self, action: Action, value: str) -> bool:
        """Type into the list's own search box, if opening it put the focus in one."""
        box = await Focused().handle(action.page)
        if box.document is not self.element.document or not await self.element.call("searchesBy", box.local):
            return False
        action.keep_baseline = True
        await replace_text(action, box, value)
        return True

    async def _look_again(self, action: Action, value: str) -> Json:
        found = await self.element.call("findOption", value)
        if not found["option"] and not found["others"] and await action.settling.linger(0.12):
            await action.settling.run()
            found = await self.element.call("findOption", value)
        return found

    async def confirm(self, action: Action) -> None:
        choice = action.seen.answer
        if choice and choice["held"]:
            action.rule(True)
        elif choice:
            raise OrvimaError(
                "value_mismatch", f"{self.element.label} did not keep the choice: it shows {choice['shows']}."
            )
