"""The tool that lists a tab's requests, and gives one of them in full."""

from collections.abc import Hashable
from functools import partial
from typing import Annotated, Self

import attrs
import trio
from pydantic import Field, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.content import ReadLog
from orvima.page.reading.outline import DEFAULT_BUDGET
from orvima.page.reading.traffic import HeldCredentials, ReadCredentials, ReadRequest, WholeRequest
from orvima.redact import shorten
from orvima.tools.browse.arguments import MAX_CHARS
from orvima.tools.browse.inspecting import LogArgs
from orvima.tools.browse.payloads import PayloadMasker
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, tool


class NetworkArgs(LogArgs):
    id: Annotated[str, Field(pattern=r"^r[1-9]\d{0,8}$")] | None = None
    cursor: Annotated[str, Field(pattern=r"^\d{1,9}$")] | None = None
    max_chars: Annotated[int, Field(ge=0, le=MAX_CHARS)] = DEFAULT_BUDGET

    @model_validator(mode="after")
    def _cursor_has_id(self) -> Self:
        if self.cursor and not self.id:
            raise ValueError("cursor goes on with one request, so give its id too; for the list, use since")
        return self


@attrs.define
class _LastRead:
    """Kept so that each page is cut from the same text, and a long body is masked once."""

    key: Hashable = None
    facts: Reply = attrs.Factory(dict)
    texts: dict[str, str] = attrs.Factory(dict)


@tool("browse_network", Effect.READS, "Recent requests; id gives one's headers and bodies.")
async def network(call: Call, args: NetworkArgs) -> Reply:
    """Pass a reply's `next` as `since`. Credentials are masked: see [Taking things away](taking.md#requests)."""
    if not args.id:
        masker = await trio.to_thread.run_sync(_masker, await call.ask(ReadCredentials()), abandon_on_cancel=True)
        mask = partial(_masked_url, masker)
        return await call.ask(ReadLog(network=True, since=args.since, limit=args.limit, mask=mask))
    assert call.tab
    last, key = call.dispatcher.kept(_LastRead), (call.tab.id, call.tab.target_id, args.id)
    if not args.cursor or last.key != key:
        request, held = await call.ask(ReadRequest(int(args.id[1:]))), await call.ask(ReadCredentials())
        last.facts, last.texts = await trio.to_thread.run_sync(_masked, request, held, abandon_on_cancel=True)
        last.key = key
    return last.facts | _page_of(last.texts, int(args.cursor or 0), args.max_chars)


def _masker(held: HeldCredentials) -> PayloadMasker:
    masker = PayloadMasker()
    for headers in held.sent:
        masker.note_credentials(headers, held.issued)
    for headers in (*held.received, *({"cookie": f"{each['name']}={each['value']}"} for each in held.cookies)):
        masker.note_credentials(headers)
    return masker


def _masked_url(masker: PayloadMasker, url: str) -> str:
    return masker.without_repeats(masker.url(url))


def _masked(request: WholeRequest, held: HeldCredentials) -> tuple[Reply, dict[str, str]]:
    masker, logged = _masker(held), request.logged

    def without_known(text: str) -> str:
        for secret in request.secrets:
            text = secret.mask(text)
        return text

    texts = {"url": masker.url(without_known(request.url))}
    gaps = []
    for name, message in (("request", request.sent), ("response", request.received)):
        texts[f"{name}_headers"] = masker.headers({key: without_known(each) for key, each in message.headers.items()})
        texts[f"{name}_body"] = masker.body(without_known(message.body), is_sent=message is request.sent)
        gaps += [f"The {name}'s body {message.gap}."] if message.gap else []
    # Once more, since decoding may have uncovered one.
    texts = {name: masker.without_repeats(without_known(text)) for name, text in texts.items()}
    line = f"r{logged.number + 1} {logged.method} {shorten(texts.pop('url'), 4000)} {logged.outcome}"
    return {"request": line, "note": " ".join(gaps)}, texts


def _page_of(texts: dict[str, str], start: int, room: int) -> Reply:
    """The texts count as one, so that a single cursor goes through them all."""
    total, end = sum(map(len, texts.values())), start + room
    if start > total:
        raise OrvimaError("bad_argument", "The cursor is past the end. Pass the cursor of the last reply.")
    reply: Reply = {}
    before = 0
    for name, text in texts.items():
        reply[name] = text[max(start - before, 0) : max(end - before, 0)]
        before += len(text)
    if end < total:
        reply["cursor"] = str(end)
        reply["more"] = f'{total - end:,} more characters were left out. Use the same id with cursor "{end}".'
    return reply


TOOLS = (network,)
