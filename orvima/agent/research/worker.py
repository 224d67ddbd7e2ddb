"""The environment of a research worker: one tab, in which it can only read and search, under a time limit."""

import re
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import quote_plus

import attrs
import trio
from pydantic import Field

from orvima.agent.browsing import page_text
from orvima.agent.model.context import Window
from orvima.agent.planner import StepResult, planner_tool
from orvima.agent.research.frontier import Frontier, Part
from orvima.agent.research.report import MIN_CHARS, Finding, found_in, quotations_in, sentences_in, words_of
from orvima.agent.research.search import block_advice, has_results, is_block_page
from orvima.agent.run import Ending, Run
from orvima.errors import OrvimaError, Reply
from orvima.page.reading.naming import phrases_in
from orvima.page.state.permissions import blocking_dialog
from orvima.redact import shorten, shown_url
from orvima.session.control import Control
from orvima.tools.browse.arguments import Short, Url
from orvima.tools.browse.documents import saved_file
from orvima.tools.browse.reading import Budget
from orvima.tools.declaration import Args, Tool

_TICK_SECONDS = 0.25
SEARCH_BLOCKED = "The search engine blocked the search."


@attrs.define
class TimeLimit:
    seconds: float
    control: Control
    # The clock stops during this wait, and during a pause.
    waiting_for_host: bool = False

    async def run_out(self) -> None:
        left = self.seconds
        while left > 0:
            await trio.sleep(_TICK_SECONDS)
            if not (self.waiting_for_host or self.control.paused):
                left -= _TICK_SECONDS


class _Open(Args):
    url: Url


class _ReadOn(Args):
    ref: Short | None = None
    name: Short | None = None
    selector: Short | None = None
    cursor: Short | None = None
    max_chars: Budget | None = None


class _Outline(_ReadOn):
    pass


class _Words(Args):
    text: Short | None = None
    selector: Short | None = None


class Query(Args):
    query: Annotated[str, Field(min_length=1, max_length=300)]


class _Cite(Args):
    quote: Annotated[str, Field(min_length=MIN_CHARS, max_length=1000)]
    claim: Annotated[str, Field(min_length=1, max_length=500)]


class _HandOff(Args):
    urls: Annotated[list[Url], Field(min_length=1, max_length=50)]


_TOOLS: tuple[Tool[Any], ...] = (
    planner_tool("browse_navigate", "Open a URL, and read it as Markdown.", _Open),
    planner_tool(
        "browse_extract",
        "Read on in this page, from the cursor that it gave, or a table or section by its name.",
        _ReadOn,
    ),
    planner_tool("browse_snapshot", "This page as an outline, with its menus too.", _Outline),
    planner_tool("browse_find", "Find words anywhere in this page.", _Words),
    planner_tool("cite", "Report a finding: the exact words of this page, and what they show.", _Cite),
    planner_tool("hand_off", "Give pages that are worth reading to other workers, who read them at once.", _HandOff),
)
_SEARCH = planner_tool("search", "Search the web.", Query)


@attrs.define
class ReadingEnvironment:
    run: Run
    window: Window
    frontier: Frontier
    part: Part
    tab: str
    search_url: str | None
    time_limit: TimeLimit
    findings: list[Finding] = attrs.Factory(list)
    # The last reading of the page that is open.
    _page: Reply = attrs.Factory(dict)
    _view: _ReadOn = attrs.Factory(_ReadOn)
    # The text read from each page (except search results), by URL and title.
    _read: dict[tuple[str, str], list[str]] = attrs.Factory(dict)
    # The URL and the path of the file that is read in place of the tab, if a link gave one.
    _file: tuple[str, str] | None = None
    _is_results: bool = False
    _handed_off: bool = False
    _refused_quote: bool = False
    _misquoted: bool = False

    @property
    def tools(self) -> Mapping[str, Tool[Any]]:
        return {each.name: each for each in (*_TOOLS, *([_SEARCH] if self.search_url else []))}

    async def look(self) -> str:
        return page_text(self._page, ("url", "title", "cursor", "markdown", "page")) if self._page else ""

    async def look_at_less(self, chars: int) -> str:
        await self._extract(self._view.model_copy(update={"max_chars": chars}))
        return await self.look()

    def check_ending(self, ending: Ending) -> Ending | str:
        refused, self._refused_quote = self._refused_quote, False
        return "A quotation was refused. Correct it, or finish without it." if refused else ending

    def take_answer(self, answer: str) -> None:
        """Take findings from the answer of a model that never called `cite`, checking its quotations too."""
        if self.findings or not self._read:
            return
        quoted = [each for each in quotations_in(answer) if len(each) >= MIN_CHARS]
        claim = shorten(answer, 500)
        for words in quoted or sentences_in(answer):
            for source in reversed(self._read):
                if self._keep(claim if quoted else "", words, source):
                    break
        if self.findings:
            return
        if quoted or self._misquoted:
            self.part.problem = "What the worker quoted is not on the pages that it read."
        elif answer.strip() and not self._handed_off:
            self.findings.append(Finding(shorten(answer, 1000), "", *next(reversed(self._read))))

    async def do(self, tool: str, args: Reply) -> StepResult:
        given = self.tools[tool].parse(args)
        what = f"{self.tab} {tool.removeprefix('browse_')} {shown_url(str(next(iter(args.values()), '')))}"
        try:
            return StepResult(shorten(what.strip(), 120), {"ok": True} | await self._do(given))
        except OrvimaError as error:
            if error.code == "cancelled":
                raise
            return StepResult(shorten(what, 120), error.reply())

    async def _do(self, args: Args) -> Reply:
        match args:
            case _Open(url=url):
                return await self._open(url)
            case Query(query=query):
                return await self._search(query)
            case _ReadOn():
                return await self._extract(args)
            case _Words():
                reply = await self._call("browse_find", **args.model_dump())
                if self._page and reply.get("url", self._page["url"]) == self._page["url"]:
                    self._remember(reply)
                return reply
            case _HandOff(urls=urls):
                self._handed_off = True
                taken = sum(self.frontier.add(Part(url=url)) for url in urls)
                return {"note": f"{taken} of {len(urls)} were handed off. The others are taken, or past the limit."}
        assert isinstance(args, _Cite)
        return self._cite(args)

    async def _call(self, tool: str, **args: object) -> Reply:
        if self._file:  # A file has one view, and no elements.
            tool, args = tool.replace("snapshot", "extract"), args | {"path": self._file[1]}
        reply = await self.run.call(tool, {"tab": self.tab, **args})
        if not reply["ok"]:
            raise OrvimaError(reply["code"], reply["error"])
        return reply | {"url": self._file[0]} if self._file else reply

    async def _load(self, url: str, is_results: bool) -> Reply:
        if not self.frontier.claim(url, self.part):
            raise OrvimaError("blocked", "Another worker has that page. Read something else, or finish.")
        self._page, self._file, self._is_results = {}, None, is_results
        self.time_limit.waiting_for_host = True
        async with self.frontier.load_slot(url):
            self.time_limit.waiting_for_host = False
            if is_results and self.frontier.search_block:
                raise OrvimaError("blocked", SEARCH_BLOCKED)
            return await self._call("browse_navigate", url=url)

    async def _open(self, url: str) -> Reply:
        return await self._read_loaded(url, await self._load(url, is_results=False))

    async def _read_loaded(self, url: str, opened: Reply) -> Reply:
        if blocking_dialog(opened):
            raise OrvimaError("dialog_open", "The page waits for an answer to a dialog.")
        if status := opened.get("status"):
            if status in (429, 503):
                self.frontier.back_off(url)
            raise OrvimaError("navigation_failed", f"The site answered with HTTP status {status}.")
        if not self._is_results and (file := saved_file(opened)):
            self._file = shown_url(url), file
            return await self._extract(_ReadOn())
        if "page" not in opened:
            raise OrvimaError("navigation_failed", "It is a file, not a page.")
        self.frontier.claim(opened["url"], self.part)
        return await self._extract(_ReadOn())

    async def _search(self, query: str) -> Reply:
        assert self.search_url
        url = self.search_url.replace("{query}", quote_plus(query))
        opened = await self._load(url, is_results=True)
        if "page" in opened and await self._is_blocked(query, url, opened):
            self.frontier.search_block = block_advice(self.search_url)
            raise OrvimaError("blocked", SEARCH_BLOCKED)
        return await self._read_loaded(url, opened)

    async def _is_blocked(self, query: str, asked: str, opened: Reply) -> bool:
        url = opened["url"]
        if has_results(url, (await self._call("browse_extract")).get("markdown", "")):
            return False
        # A reply has the status only from 400 up.
        requests = (await self._call("browse_network")).get("requests", "")
        statuses = re.findall(rf"GET {re.escape(url.partition('?')[0])}(?:\?\S*)? (\d{{3}})\b", requests)
        status = opened.get("status") or (int(statuses[-1]) if statuses else None)
        return is_block_page(query, asked, url, status, f"{opened.get('title', '')}\n{opened['page']}")

    async def _extract(self, args: _ReadOn) -> Reply:
        tool = "browse_snapshot" if isinstance(args, _Outline) else "browse_extract"
        most = self.window.page_chars
        self._page = await self._call(tool, **args.model_dump() | {"max_chars": min(args.max_chars or most, most)})
        self._view = args
        self._remember(self._page)
        return {"url": self._page["url"], "note": f"Read from {args.cursor or 'the start'}."}

    @property
    def _source(self) -> tuple[str, str]:
        return self._page.get("url", ""), self._page.get("title", "")

    def _remember(self, reply: Reply) -> None:
        if not self._is_results:
            lines = (reply.get("page") or reply.get("matches", "")).split("\n")
            texts = [words_of(reply.get("markdown", "")), *(" ".join(phrases_in(line)) for line in lines)]
            self._read.setdefault(self._source, []).extend(texts)

    def _cite(self, args: _Cite) -> Reply:
        if self._is_results:
            raise OrvimaError("blocked", "Search results are no source. Open the page itself, or hand it off.")
        if not self._keep(args.claim, args.quote, self._source):
            self._refused_quote = self._misquoted = True
            raise OrvimaError("not_found", "The current page does not say that. Copy its words exactly.")
        return {}

    def _keep(self, claim: str, words: str, source: tuple[str, str]) -> bool:
        """Keep a finding. Returns False if `source` does not contain `words`."""
        quote = next(filter(None, (found_in(text, words) for text in self._read.get(source, ()))), None)
        if quote and not any((each.quote, each.url) == (quote, source[0]) for each in self.findings):
            self.findings.append(Finding(claim, quote, *source))
        return bool(quote)
