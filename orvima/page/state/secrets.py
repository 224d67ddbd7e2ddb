"""Learns the secrets that are typed into a tab, by whatever means, and tells each document which ones to mask."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from orvima.cdp.connection import CdpSession, Command, Json
from orvima.known_secrets import KnownSecret, KnownSecrets, Place, Reader, SecretRule, Surroundings
from orvima.page.state.frames import WORLD, Document, DocumentGone, Frame, FrameTree, Unresponsive
from orvima.redact import asks_for_password
from orvima.urls import origin_of

_BINDING = "orvimaSecretNews"


class TabSecrets:
    def __init__(self, frames: FrameTree, known: KnownSecrets, opener: "TabSecrets | None") -> None:
        self.known = known
        self._frames = frames
        self._opener = opener
        # By frame id: the URL of a page that took a secret, while the navigation that it asked for is under way.
        self._leaving: dict[str, str] = {}
        self._prompt: Json = {}
        # The last press was made with no typed password on show, so the page that it leads to is a later one.
        self._moved_on = False
        # Whether the tab's next page answers this one.
        self._answer_due = False
        frames.before_call = self._share
        if opener and not opener._moved_on:  # A form may be answered in a new tab.
            self._expose(opener._exposed())
            self._answer_due = True

    def follow(self, session: CdpSession) -> None:
        session.on("Runtime.bindingCalled", partial(self._binding_called, session))
        session.on("Page.frameRequestedNavigation", self._navigation_requested)
        session.on("Page.frameNavigated", self._navigated)
        session.on("Page.navigatedWithinDocument", self._moved_within)
        session.on("Runtime.executionContextCreated", self._document_created)
        session.on("Page.javascriptDialogOpening", partial(setattr, self, "_prompt"))
        session.on("Page.javascriptDialogClosed", self._dialog_closed)
        session.post("Runtime.addBinding", name=_BINDING, executionContextName=WORLD)

    def mask(self, text: str, reader: Reader = Reader.MODEL, at_least: Place = Place.PAGE) -> str:
        for each in self.hidden_here(reader) if self.known else ():
            text = each.rule(max(self._place_of(each), at_least)).mask(text)
        return text

    def mask_source(self, text: str) -> str:
        return self.mask(text, at_least=Place.SOURCE)

    def mask_agents_own(self, text: str) -> str:
        for each in self.hidden_here(Reader.MODEL):
            text = each.rule(Place.PAGE).mask(text) if each.hidden_from is Reader.MODEL else text
        return text

    def rules_for_request(self, is_next_page: bool) -> list[SecretRule]:
        """Those for a request that is being sent, and for its response."""
        is_later = is_next_page and not self._answer_due
        return [
            each.rule(Place.SOURCE if is_later else max(self._place_of(each), Place.SOURCE))
            for each in (self.hidden_here(Reader.JOURNAL) if self.known else ())
        ]

    def hidden_here(self, reader: Reader) -> list[KnownSecret]:
        return self.known.hidden_on(self._frames.main.url, reader)

    def given_here(self) -> list[KnownSecret]:
        """The secrets that the agent does not know, and the site on show does."""
        return [each for each in self.known.hidden_from(Reader.CARD) if each.was_given_to(self._frames.main.url)]

    def add(self, document: Document, value: str, hidden_from: Reader, around: Json, entry: int | None = None) -> None:
        document.took_secret |= hidden_from is not Reader.JOURNAL
        document.took_users_secret |= hidden_from is Reader.CARD
        secret = self.known.add(
            value,
            hidden_from,
            (self._site_of(document.frame), *self._top_urls()),
            Surroundings(tuple(around["texts"]), tuple(around["aloneIn"]), around["isName"]),
            entry and (document.unique_id, entry),
        )
        self._expose([secret])
        if self._opener:
            self._opener._expose([secret])

    def add_sent(self, value: str, hidden_from: Reader, site: str) -> None:
        """Learn a secret that goes with the request for the tab's next page, as in an HTTP sign-in."""
        self._expose([self.known.add(value, hidden_from, [site])])
        self._answer_due = self._frames.main.navigating

    def _expose(self, secrets: Iterable[KnownSecret | None]) -> None:
        for each in secrets:
            if each and each.goes_by_place:
                each.exposed[self._frames.main.id] = self._frames.main.url
                self._moved_on = False

    def _exposed(self) -> list[KnownSecret]:
        return [each for each in self.known.hidden_from(Reader.CARD) if self._place_of(each) is Place.EXPOSED]

    def _place_of(self, secret: KnownSecret) -> Place:
        return Place.EXPOSED if self._frames.main.id in secret.exposed else Place.PAGE

    def end_exposure(self) -> None:
        for each in self._exposed():
            del each.exposed[self._frames.main.id]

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
        """For the secrets that the document's site was given, also by the agent. Its own rules cover the weak ones."""
        site = self._site_of(document.frame)
        known = (each for each in self.known.hidden_from(Reader.JOURNAL) if not each.goes_by_place)
        return [each.pattern(Place.EXPOSED) for each in known if each.was_given_to(site)]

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
        rules = [
            _rule(each, self._place_of(each)) for each in self.known.hidden_from(reader) if each.was_given_to(site)
        ]
        if rules != document.secret_rules:
            document.secret_rules = rules
            document.post("knowSecrets", rules)

    def _documents(self) -> list[Document]:
        return [each.document for each in self._frames.by_id.values() if each.document]

    def _document_created(self, event: Json) -> None:
        """An answer is told at once, so that its repeats are learnt even if a person leaves it unread."""
        for document in self._documents() if self.known and self._exposed() else ():
            self._share(document)

    def _binding_called(self, session: CdpSession, event: Json) -> None:
        if event["name"] != _BINDING:
            return
        news, source = json.loads(event["payload"]), (session, event["executionContextId"])
        document = next((each for each in self._documents() if (each.session, each.context_id) == source), None)
        match news["kind"]:
            case "repeat":
                for each in self.known.hidden_from(Reader.CARD):
                    if each.id == news["id"]:
                        each.note_repeat(news["before"], news["after"])
            case "written":
                self.known.agent_wrote(news["text"])
            case "press" if document:
                elsewhere = any(each.took_secret for each in self._documents() if each is not document)
                self._moved_on = not (news["maySend"] or elsewhere)
                # The browser may not say that a frame of another site asked for the tab's next page.
                self._answer_due = news["maySend"] and document.session is not self._documents()[0].session
            case "focus" if document:
                _open_closed_root(document)
            case "typed" if document:
                self.add(document, news["value"], Reader[news["hiddenFrom"]], news["around"], news["entry"])
                self._share(document)

    def _navigation_requested(self, event: Json) -> None:
        is_link = event["reason"] == "anchorClick"
        if event["frameId"] == self._frames.main.id and event["disposition"] == "currentTab":
            self._answer_due = not (is_link or self._moved_on)
        if not is_link and any(each.took_secret for each in self._documents()):
            self._leaving[event["frameId"]] = source = self._frames.main.url
            self.known.passed_on(source, event["url"])

    def _navigated(self, event: Json) -> None:
        if source := self._leaving.pop(event["frame"]["id"], None):  # It may have been redirected.
            self.known.passed_on(source, event["frame"]["url"])
        if event["frame"]["id"] == self._frames.main.id:
            self._arrived(is_answer=self._answer_due)
            self._answer_due = False

    def _moved_within(self, event: Json) -> None:
        if event["frameId"] == self._frames.main.id and any(
            event["url"] not in each.exposed.values() for each in self._exposed()
        ):
            self._arrived(is_answer=not self._moved_on)

    def _arrived(self, is_answer: bool) -> None:
        if not is_answer:
            self.end_exposure()
        for each in self._exposed():
            self._expose([each])
            each.note_repeats_in(self._frames.main.url)

    def _dialog_closed(self, event: Json) -> None:
        prompt, self._prompt = self._prompt, {}
        answer = event.get("userInput", "")
        if answer and answer != prompt.get("defaultPrompt") and asks_for_password(prompt.get("message", "")):
            self._expose([self.known.add(answer, Reader.CARD, (prompt["url"], *self._top_urls()))])
            if document := self._frames.main.document:
                document.took_secret = document.took_users_secret = True


def _rule(secret: KnownSecret, place: Place) -> Json:
    return {
        "id": secret.id,
        "patterns": [secret.pattern(each) for each in Place],
        "repeats": secret.pattern_of_repeats(),
        "candidates": secret.pattern_of_candidates(),
        "aloneIn": secret.alone_in,
        "unseen": secret.hidden_from is Reader.CARD,
        "byPlace": secret.goes_by_place,
        "exposed": place is Place.EXPOSED,
        "guessed": secret.guessed,
    }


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
