"""The person at the approvals queue, for tests that run the runtime in their own process."""

import trio

from orvima.gate.ledger import Answer


class Queue:
    def __init__(self, driver):
        self._portal = driver.portal
        self._gate = driver.dispatcher.gate
        self._session = driver.dispatcher.session.id

    @property
    def waiting(self):
        return [each for each in self._gate.waiting() if each.question.session == self._session]

    def until(self, condition):
        async def wait():
            with trio.fail_after(30):
                await self._gate.changed.until(condition)

        self._portal.call(wait)

    def next(self):
        self.until(lambda: self.waiting)
        return self.waiting[0]

    def answer(self, approve=True, remember=False):
        request = self.next()
        self._portal.call(self._gate.answer, request.id, Answer(approve, remember))
        return request.question
