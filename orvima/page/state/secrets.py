"""Learns the secrets that are typed into a tab, by whatever means, and tells each document which ones to mask."""

import json
from contextlib import suppress
from functools import partial

from orvima.cdp.connection import CdpSession, Command, Json
from orvima.known_secrets import KnownSecret, KnownSecrets, Reader, Surroundings
from orvima.page.state.frames import WORLD, Document, DocumentGone, Frame, FrameTree, Unresponsive
from orvima.redact import asks_for_password
from orvima.urls import origin_of

_TYPED_BINDING = "orvimaSecretTyped"
_FOCUS_BINDING = "orvimaFocusHidden"


class TabSecrets:
    def __init__(self, frames: FrameTree, known: KnownSecrets, opener: "TabSecrets | None") -> None:
        self.known = known
        self._frames = frames
        self._opener = opener
        # By frame id: the URL of a page that took a secret, while the navigation that it asked for is under way.
        self._leaving: dict[str, str] = {}
        self._prompt: Json = {}
        frames.before_call = self._share

    def follow(self, session: CdpSession) -> None:
        session.on("Runtime.bindingCalled", partial(self._binding_called, session))
        session.on("Page.frameRequestedNavigation", self._navigation_requested)
        session.on("Page.frameNavigated", self._navigated)
        session.on("Page.javascriptDialogOpening", partial(setattr, self, "_prompt"))
        session.on("Page.javascriptDialogClosed", self._dialog_closed)
        for name in (_TYPED_BINDING, _FOCUS_BINDING):
            session.post("Runtime.addBinding", name=name, executionContextName=WORLD)

    def mask(self, text: str, reader: Reader = Reader.MODEL) -> str:
        return self.known.mask(text, reader, self._frames.main.url) if self.known else text

    def hidden_here(self, reader: Reader) -> list[KnownSecret]:
        return self.known.hidden_on(self._frames.main.url, reader)

    def given_here(self) -> list[KnownSecret]:
        """The secrets that the agent does not know, and the site on show does."""
        return [each for each in self.known.hidden_from(Reader.CARD) if each.was_given_to(self._frames.main.url)]

    def add(self, document: Document, value: str, hidden_from: Reader, around: Json, entry: int | None = None) -> None:
        document.took_secret |= hidden_from is not Reader.JOURNAL
        document.took_users_secret |= hidden_from is Reader.CARD
        self.known.add(
            value,
            hidden_from,
            (self._site_of(document.frame), *self._top_urls()),
            Surroundings(tuple(around["texts"]), tuple(around["aloneIn"]), around["isName"]),
            entry and (document.unique_id, entry),
        )

    async def look_for_others(self, document: Document, in_source: bool) -> None:
        """Find the secrets of other sites that `document` holds. It is told of no others, as it may be hostile."""
        site = self._site_of(document.frame)
        others = [
            each for each in self.known.hidden_from(Reader.CARD) if each.distinctive and not each.was_given_to(site)
        ]
        if others:
            with suppress(DocumentGone, Unresponsive):
                text = await document.call("allText", in_source)
                for secret in (each for each in others if each.is_plainly_in(text)):
                    secret.sites.add(origin_of(site))

    def patterns_for_journal(self, document: Document) -> list[str]:
        """For all the secrets that the document's site was given, also those that the agent typed."""
        site = self._site_of(document.frame)
        return [each.pattern() for each in self.known.hidden_from(Reader.JOURNAL) if each.was_given_to(site)]

    def _top_urls(self) -> list[str]:
        """A frame or a pop-up may pass what it is given to the page that opened it."""
        return [self._frames.main.url, *(self._opener._top_urls() if self._opener else ())]

    def _site_of(self, frame: Frame) -> str:
        """A blank frame belongs to its parent's site."""
        while not frame.url.startswith("http") and (parent := self._frames.by_id.get(frame.parent_id or "")):
            frame = parent
        return frame.url

    def _share(self, document: Document) -> None:
        if not self.known and not document.secret_rules:
            return
        site = self._site_of(document.frame)
        reader = Reader.MODEL if document.took_secret else Reader.CARD
        rules = [_rule(each) for each in self.known.hidden_from(reader) if each.was_given_to(site)]
        if rules != document.secret_rules:
            document.secret_rules = rules
            document.post("knowSecrets", rules)

    def _binding_called(self, session: CdpSession, event: Json) -> None:
        if event["name"] not in (_TYPED_BINDING, _FOCUS_BINDING):
            return
        for document in (each.document for each in self._frames.by_id.values()):
            if not document or (document.session, document.context_id) != (session, event["executionContextId"]):
                continue
            if event["name"] == _FOCUS_BINDING:
                _open_closed_root(document)
            else:
                typed = json.loads(event["payload"])
                self.add(document, typed["value"], Reader[typed["hiddenFrom"]], typed["around"], typed["entry"])
                self._share(document)

    def _navigation_requested(self, event: Json) -> None:
        documents = [each.document for each in self._frames.by_id.values() if each.document]
        if event["reason"] != "anchorClick" and any(each.took_secret for each in documents):
            self._leaving[event["frameId"]] = source = self._frames.main.url
            self.known.passed_on(source, event["url"])

    def _navigated(self, event: Json) -> None:
        if source := self._leaving.pop(event["frame"]["id"], None):  # It may have been redirected.
            self.known.passed_on(source, event["frame"]["url"])

    def _dialog_closed(self, event: Json) -> None:
        prompt, self._prompt = self._prompt, {}
        answer = event.get("userInput", "")
        if answer and answer != prompt.get("defaultPrompt") and asks_for_password(prompt.get("message", "")):
            self.known.add(answer, Reader.CARD, (prompt["url"], *self._top_urls()))
            if document := self._frames.main.document:
                document.took_secret = document.took_users_secret = True


def _rule(secret: KnownSecret) -> Json:
    return {"pattern": secret.pattern(), "aloneIn": secret.alone_in, "unseen": secret.hidden_from is Reader.CARD}


def _open_closed_root(document: Document) -> None:
    """Hand the page script the closed shadow root that has the focus, so that it can see a password field there.

    This runs inside the connection's reader, which cannot wait, so each command starts from the answer to the last.
    """

    def resolve(host: Command) -> None:
        root = host.peek().get("result", {}).get("deepSerializedValue", {}).get("value", {}).get("shadowRoot")
        if root:
            node = root["value"]["backendNodeId"]
            found = document.session.post("DOM.resolveNode", backendNodeId=node, executionContextId=document.context_id)
            found.on_done(lambda: adopt(found))

    def adopt(root: Command) -> None:
        if handle := root.peek().get("object", {}).get("objectId"):
            document.invoke("adopt", [{"objectId": handle}])
            document.post("noteFocus")

    host = document.invoke("focused", [], serializationOptions={"serialization": "deep", "maxDepth": 0})
    host.on_done(lambda: resolve(host))
