"""The hub's side of the worker that reads documents."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

import attrs

from orvima.documents.model import DocumentSource, Excerpt, Matches, Ocr, Position, unreadable
from orvima.errors import OrvimaError
from orvima.tools.child import Remote
from orvima.tools.extras import DOCUMENTS, TESSERACT, VISION
from orvima.tools.worker import Worker

if TYPE_CHECKING:
    from orvima.documents import jobs
else:
    jobs = Remote("orvima.documents.jobs")
scans = Remote("orvima.tools.vision.scans")

R = TypeVar("R")
_SECONDS = 50


class DocumentWorker(Worker):
    extra = DOCUMENTS
    memory_limit = 2 * 2**30


@attrs.frozen
class DocumentReader:
    # Gives the session's worker, which starts at first use.
    worker: Callable[[], DocumentWorker]

    async def read(self, source: DocumentSource, start: Position, chars: int, tables_only: bool = False) -> Excerpt:
        return await self._run(
            source, partial(jobs.read, start=start, chars=chars, tables_only=tables_only, ocr=self._ocr())
        )

    async def find(self, source: DocumentSource, text: str, most: int) -> Matches:
        return await self._run(source, partial(jobs.find, text=text, most=most, ocr=self._ocr()))

    def _ocr(self) -> Ocr | None:
        settings = self.worker().settings
        return None if VISION.advice(settings) else cast(Ocr, partial(scans.recognise, TESSERACT.path(settings)))

    async def _run(self, source: DocumentSource, job: Callable[[DocumentSource], R | None]) -> R:
        """A PDF's bytes are sent only if the worker does not have it open."""
        run = partial(self.worker().run, seconds=_SECONDS, advice="The document is too large or too complex.")
        try:
            result = await run(partial(job, source._replace(content=None))) or await run(partial(job, source))
        except OrvimaError as error:
            raise (
                unreadable("it is damaged or too complex, and ended the reader") if error.code == "crashed" else error
            ) from None
        assert result is not None
        return result
