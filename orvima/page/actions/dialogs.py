"""Messages that find and answer what a tab asks: a script's dialog, an HTTP sign-in, or a request for a permission."""

from typing import ClassVar

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.page.actions.action import Action
from orvima.page.actions.navigation import raise_if_load_failed
from orvima.page.effects.settling import WORK_SECONDS
from orvima.page.effects.tracker import EffectTracker
from orvima.page.message import TabMessage
from orvima.page.state.page import Page
from orvima.page.state.permissions import PermissionRequest
from orvima.page.state.sign_ins import Credentials, SignIn

Asked = Reply | SignIn | PermissionRequest


@attrs.frozen
class OpenDialog(TabMessage):
    works_during_dialog = True

    async def handle(self, page: Page) -> Reply | None:
        return page.script_dialog


@attrs.frozen
class DialogToAnswer(TabMessage):
    works_during_dialog = True

    async def handle(self, page: Page) -> Asked:
        if page.dialog and not page.own_dialog:
            raise OrvimaError("not_found", f"The dialog is in tab {page.dialog['tab']}. Pass that as tab.")
        if asked := page.script_dialog or page.sign_ins.open or page.permissions.first:
            return asked
        raise OrvimaError(
            "not_found", "No dialog is open. One that the page draws itself is in the snapshot: click its buttons."
        )


@attrs.frozen(kw_only=True)
class AnswerScriptDialog(Action):
    works_during_dialog = True

    dialog: Reply
    accept: bool
    text: str | None

    async def perform(self, tracker: EffectTracker) -> None:
        page: Page = tracker.page
        if page.script_dialog is not self.dialog:
            raise OrvimaError("not_found", "That dialog has closed. Look at the page again.")
        await tracker.before_input()
        tracker.settling.watched, page.suspended = page.suspended, []
        text = page.prompt_default if self.text is None else self.text
        await page.session.send("Page.handleJavaScriptDialog", accept=self.accept, promptText=text)
        await page.until(lambda: page.script_dialog is not self.dialog, 2)
        if self.dialog["type"] == "beforeunload" and self.accept:
            await page.until(lambda: page.frames.main.navigating, 0.5)
        tracker.conclude(True)


@attrs.frozen(kw_only=True)
class AnswerSignIn(Action):
    works_during_dialog = True
    one_input: ClassVar[bool] = False

    sign_in: SignIn
    # None dismisses it.
    credentials: Credentials | None

    async def perform(self, tracker: EffectTracker) -> None:
        page = tracker.page
        challenged = page.sign_ins.requests
        await tracker.before_input()
        tracker.settling.watched, page.suspended = page.suspended, []
        page.sign_ins.answer(self.sign_in, self.credentials)
        # A wrong password shows only when the server has answered.
        await page.until(lambda: all(each.status or each.finished for each in challenged), WORK_SECONDS)
        tracker.conclude(True)

    async def confirm(self, tracker: EffectTracker) -> None:
        if self.credentials:
            raise_if_load_failed(tracker)
        elif tracker.page.frames.main.failed:
            tracker.seen.facts.clear()
            tracker.conclude(True, "The page was not opened, since it needs the sign-in.")


@attrs.frozen(kw_only=True)
class AnswerPermission(Action):
    request: PermissionRequest
    accept: bool

    async def perform(self, tracker: EffectTracker) -> None:
        page = tracker.page
        await tracker.watch()
        await tracker.before_input()
        orders = await page.permissions.answer(self.request, self.accept)
        await page.until(lambda: all(each.done for each in orders), WORK_SECONDS)
        if self.accept and page.browser.by_extension:
            tracker.conclude(False, "The extension cannot grant it, so the browser now asks your user. Tell them.")
        else:
            tracker.conclude(True)
