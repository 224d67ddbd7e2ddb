"""Writes each of the gate's questions to the journal: what was shown, its picture, the answer, and how it ended."""

import base64
import time
from collections.abc import Mapping, Sequence
from functools import partial

import attrs

from orvima.gate.ledger import Approval
from orvima.journal import Journal, pictures, questions
from orvima.journal.questions import QuestionRecord
from orvima.session.dispatcher import Dispatcher
from orvima.session.secrets import scrubbed

_SHOWN = ("tool", "tier", "reason", "site", "what", "rows", "changes", "errand")


@attrs.define
class QuestionLog:
    journal: Journal
    sessions: Mapping[str, Dispatcher]
    # The questions that have not ended. A question can outlast its session, and so the secrets to mask in it.
    _open: dict[str, QuestionRecord] = attrs.Factory(dict)

    def record(self, news: Sequence[Approval]) -> None:
        for approval in news:
            if not (record := self._open.pop(approval.id, None) or self._first_record(approval)):
                continue
            if picture := approval.picture:
                self.journal.note(
                    partial(pictures.save, approval.id, base64.b64decode(picture["data"]), picture["mark"])
                )
            answered = record.answered if approval.answer == record.answer else time.time()
            record = attrs.evolve(record, answer=approval.answer, answered=answered, ending=approval.ending)
            if not approval.ending:
                self._open[approval.id] = record
            self.journal.note(partial(questions.save, record))

    def _first_record(self, approval: Approval) -> QuestionRecord | None:
        question = approval.question
        if not (dispatcher := self.sessions.get(question.session)):
            return None
        facts, session = question.facts(mask_codes=True), dispatcher.session
        shown = {name: facts[name] for name in _SHOWN}
        # A held request may take what was typed in its tab to another site.
        for url in (facts["site"], *(tab.url for tab in session.open_tabs()[0] if tab.id == question.tab)):
            shown = scrubbed(shown, session.services.secrets, url)
        return QuestionRecord(approval.id, question.session, question.run, time.time(), shown)
