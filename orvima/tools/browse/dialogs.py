"""The tool that answers a script's dialog, an HTTP sign-in, or a request for a permission."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, PrivateAttr, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.gate import page_input
from orvima.gate.action import ProposedAction, Tier, always
from orvima.known_secrets import Reader
from orvima.page.actions.dialogs import AnswerPermission, AnswerScriptDialog, AnswerSignIn, Asked, DialogToAnswer
from orvima.page.reading.targets import Element
from orvima.page.state.permissions import PermissionRequest
from orvima.page.state.sign_ins import Credentials, SignIn
from orvima.redact import MASK, PLACEHOLDER
from orvima.tools.browse.arguments import SeldomShowingArgs, Text
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, PageArgs, tool
from orvima.tools.stored_secrets import filled_in, secrets_in

_GRANTS = "The site has that permission in all its tabs, yours too, until this tab leaves the site or is closed."


class DialogArgs(SeldomShowingArgs, PageArgs):
    accept: bool
    text: Text | None = None
    username: Annotated[str, Field(max_length=1000)] | None = None
    # What the gate judged. The answer goes to that, and never to a dialog that opens a moment later.
    _asked: Asked | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _username_accepts(cls, given: Any) -> Any:
        return {"accept": True} | given if isinstance(given, dict) and given.get("username") is not None else given

    async def find_asked(self, call: Call) -> Asked:
        asked = self._asked = await call.ask(DialogToAnswer())
        if self.accept and isinstance(asked, SignIn) and self.username is None:
            raise OrvimaError("bad_argument", "This is a sign-in. Give username, and the password as text.")
        if self.accept and not isinstance(asked, SignIn) and self.username is not None:
            raise OrvimaError(
                "bad_argument", "The open dialog is no sign-in, so it takes no username. Nothing was sent."
            )
        return asked

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        if not self.accept:
            return ()
        assert call.tab
        match asked := await self.find_asked(call):
            case SignIn():
                return [ProposedAction(site=asked.realm.site, what="sign in", judge=always(Tier.LOW, "It signs in."))]
            case PermissionRequest():
                what, sends = f"let the site use: {asked.wanted}", {"Permission": asked.wanted}
                return [ProposedAction(site=asked.site, what=what, sends=sends, judge=always(Tier.OUTWARD, _GRANTS))]
        answer = asked.get("default", "") if self.text is None else self.text
        shown = MASK if answer and page_input.asks_for_secret(asked["message"]) else answer
        return [page_input.accepting(call.tab.url, call.tab.title, asked["type"], asked["message"], shown)]

    def recorded(self, elements: Sequence[Element]) -> Reply:
        # A prompt does not say whether it asks for a password.
        is_plain = self.text and not (self.username is not None and PLACEHOLDER.fullmatch(self.text))
        return super().recorded(elements) | ({"text": MASK} if is_plain else {})


async def _credentials(call: Call, sign_in: SignIn, username: str, password: str) -> Credentials:
    secrets = await secrets_in(f"{username} {password}", call, sign_in.realm.site, "sign-in")
    hidden_from = Reader.CARD if PLACEHOLDER.search(password) else Reader.MODEL
    stored = [each.value for each in secrets.values()]
    return Credentials(filled_in(username, secrets), filled_in(password, secrets), hidden_from, stored)


@tool("browse_dialog", Effect.ACTS, "Answer an alert, confirm, prompt, HTTP sign-in or permission request.")
async def dialog(call: Call, args: DialogArgs) -> Reply:
    """`text` answers a prompt. For a sign-in it is the password of `username`, and may be `{{secret:NAME}}`."""
    match asked := args._asked or await args.find_asked(call):
        case SignIn():
            given = await _credentials(call, asked, args.username or "", args.text or "") if args.accept else None
            return await call.ask(AnswerSignIn(call=call, sign_in=asked, credentials=given))
        case PermissionRequest():
            return await call.ask(AnswerPermission(call=call, request=asked, accept=args.accept))
    return await call.ask(AnswerScriptDialog(call=call, dialog=asked, accept=args.accept, text=args.text))


TOOLS = (dialog,)
