"""What a session's pages last copied, as they report it. The system's clipboard is never read."""

import json

import attrs

from orvima.cdp.connection import CdpSession, Json
from orvima.page.attribution import Attribution
from orvima.page.state.frames import WORLD
from orvima.page.state.secrets import TabSecrets
from orvima.redact import mask_cards

_BINDING = "orvimaCopied"


@attrs.frozen(eq=False)
class Copied:
    # Empty for what is not text, such as a picture.
    text: str = attrs.field(default="", repr=False)
    # The same, with secrets masked.
    shown: str = ""
    # A person made the copy, so nothing of it is kept.
    by_person: bool = False


@attrs.define
class SessionClipboard:
    last: Copied | None = None


@attrs.define
class TabCopies:
    _clipboard: SessionClipboard
    _secrets: TabSecrets
    _attribution: Attribution
    # The last that the agent's input made here.
    last: Copied | None = None

    def follow(self, session: CdpSession) -> None:
        session.on("Runtime.bindingCalled", self._binding_called)
        session.post("Runtime.addBinding", name=_BINDING, executionContextName=WORLD)

    def _binding_called(self, event: Json) -> None:
        if event["name"] != _BINDING:
            return
        if self._attribution.last:
            copy = json.loads(event["payload"])
            self.last = self._clipboard.last = Copied(copy["text"], mask_cards(self._secrets.mask(copy["shown"])))
        else:
            self._clipboard.last = Copied(by_person=True)
