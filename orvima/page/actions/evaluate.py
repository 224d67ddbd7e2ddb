"""Running a caller's expression in the page's own world."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import attrs

from orvima.cdp.connection import CdpError, Command, Json
from orvima.errors import OrvimaError, Reply
from orvima.page.effects.tracker import EffectTracker
from orvima.page.message import PausableCall
from orvima.page.state.bundle import page_function, undo_install
from orvima.page.state.frames import BARE_WORLD, Document, DocumentGone
from orvima.page.state.logs import describe
from orvima.page.state.page import Page

MAX_RESULT_CHARS = 8000
_SECONDS = 15.0
# The browser's check misses the `then` of an async function's result, which is called afterwards. The page may
# have such a function, so an expression must not spell `then` in any way. The secret-read traps stop a computed one.
_OUTLIVING = re.compile(
    r"""\b(?:async|then)\b
      | \\u\{?0*[67][0-9a-fA-F](?![0-9a-fA-F]) | \\[^'"\n]{0,40}['"]\s*(?:[:(]|/[*/])""",
    re.VERBOSE,
)
_KEY_START = re.compile(r"(?:[{,/]|\bget)\s*\[")
_KEY_END = re.compile(r"\]\s*(?:[:(]|/[*/])")
_CLASS = re.compile(r"\bclass[\s{/]")
_DECLARES = re.compile(r"(?:^|;)[ \t]*(?:var|function)\s", re.MULTILINE)
_STATEMENT_END = re.compile(r";[\s}]*|^[ \t]*(?:(?:var|const|let|function)\s.*|\})\n(?=\s*[\w$])", re.MULTILINE)
_MOST_SPLITS = 4
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")
# These see which properties an object has without reading any, so no trap stops them.
_LISTS_PROPERTIES = re.compile(
    r"\bin\b|\binstanceof\b|\bconstructor\b|\bcustomElements\b|\{(?:[^{}()\[\]]*,)?\s*\.\.\."
)
_PARSES_URL = re.compile(r"\bnew\s+URL(?:SearchParams)?\s*\(")
# The replacements in `script/urls.js` can only be constructed and read.
_NEEDS_CLASS = re.compile(
    r"""\bURL(?:SearchParams)?\s*\.\s*(?:parse|canParse|create|revoke|prototype) | \binstanceof\s+URL
      | (?:\.(?:href|protocol|username|password|host|hostname|port|pathname|search|hash))\s*\S?=(?![=>])(?<![=!<>]=)""",
    re.VERBOSE,
)


@attrs.frozen
class ReadOnlyEval:
    """Returns the result or what was `thrown`, or None unless the browser proves that there is no side effect."""

    expression: str
    # Whether cookies, web storage and passwords count as side effects too.
    traps_secrets: bool

    async def handle(self, page: Page) -> Reply | None:
        if may_outlive_proof(self.expression):
            return None
        main = await page.ready()
        try:
            if not self.traps_secrets:
                return await self._read(page)
            async with _trapped_world(page, main) as world:
                if not world or (
                    world != main.frame.page_world and _LISTS_PROPERTIES.search(_STRING.sub("", self.expression))
                ):
                    return None
                return await self._read(page, uniqueContextId=world)
        finally:
            page.session.post("Runtime.releaseObjectGroup", objectGroup="eval")

    async def _read(self, page: Page, **world: str) -> Reply | None:
        for source in provable_forms(self.expression):
            answer = await _evaluate(page, source, throwOnSideEffect=True, **world)
            if not (thrown := _thrown(answer)).startswith("SyntaxError"):
                break
        if thrown:
            if "Possible side-effect" in thrown:
                return None
            shown = _first_line(self._shown(page, thrown))
            page.secrets.known.agent_said(shown)
            return {"thrown": shown}
        remote = answer["result"]
        text = json.dumps(remote.get("value", remote.get("description")), ensure_ascii=False)
        if handle := remote.get("objectId"):
            copy = {"functionDeclaration": page_function("eval_result"), "arguments": [{"objectId": handle}]}
            answer = await _finished(page, "Runtime.callFunctionOn", objectId=handle, throwOnSideEffect=True, **copy)
            if _thrown(answer) or not (text := answer["result"].get("value")):
                return None
        return {"mutating": False} | _bounded(self._shown(page, text[: 2 * MAX_RESULT_CHARS]), len(text))

    def _shown(self, page: Page, text: str) -> str:
        """The traps keep the user's secrets out of reach, so a text that is like one is the script's own guess."""
        return page.secrets.mask_agents_own(text) if self.traps_secrets else page.secrets.mask(text)


@asynccontextmanager
async def _trapped_world(page: Page, main: Document) -> AsyncIterator[str | None]:
    """Yields the id of a world in which an expression can read no secret, if there is one."""
    frames = page.frames.by_id.values()
    documents = [each.document for each in frames if each.document and each.document.session is main.session]
    for document in documents:
        await page.secrets.look_for_others(document, in_source=True)
    by_document = {each: await each.call("secretsInPage") for each in documents}
    # A frame of another origin is out of the expression's reach, and must not be told this one's passwords.
    reachable = {each: found for each, found in by_document.items() if found["origin"] == by_document[main]["origin"]}
    # No trap can cover a URL, or the copy that a page's own variable keeps of what was typed there.
    if any(each.took_users_secret or found["repeats"] for each, found in reachable.items()):
        yield None
        return
    passwords = [value for found in reachable.values() for value in found["values"]]
    mirrored = any(found["mirrored"] for found in reachable.values())
    if not page.secrets.given_here():
        world = main.frame.page_world
        installs = [
            _post(main, each.frame.page_world, "secret_traps", passwords if each in reachable else [], mirrored)
            for each in documents
        ]
    # Any page of a site may keep its password in a variable. So the expression gets a world that has the document and
    # none of the variables, and is stopped at the name of one, where its result would be untrue.
    elif names := await _bare_worlds(main, list(reachable)):
        world, installs = main.frame.bare_world, []
        for each, own in names.items():
            installs.append(_post(main, each.frame.bare_world, "page_names", own))
            installs.append(_post(main, each.frame.bare_world, "secret_traps", passwords, mirrored))
    else:
        yield None
        return
    async with _traps(main, installs) as installed:
        yield world if installed else None


async def _bare_worlds(main: Document, documents: list[Document]) -> dict[Document, Json] | None:
    """Give each document a bare world, and return the names that its page has defined."""
    if not main.frame.bare_world:
        await main.answer(main.session.post("Page.createIsolatedWorld", frameId=main.frame.id, worldName=BARE_WORLD))
    if main.frame.bare_world:  # A frame joins the world as it is first reached from there.
        await main.answer(_post(main, main.frame.bare_world, "reach_frames"))
    asked = {each: _post(main, each.frame.page_world, "page_names", returnByValue=True) for each in documents}
    names = {each: (await main.answer(command))["result"].get("value") for each, command in asked.items()}
    if not all(own and each.frame.bare_world for each, own in names.items()):
        return None
    # What `let`, `const` and `class` declare is no property of the window.
    declared = main.session.post("Runtime.globalLexicalScopeNames")
    names[main]["own"][0] += (await main.answer(declared))["names"]
    return names


def _post(main: Document, world: str, function: str, *arguments: object, **options: object) -> Command:
    source, values = page_function(function), [{"value": each} for each in arguments]
    return main.session.post(
        "Runtime.callFunctionOn", functionDeclaration=source, arguments=values, uniqueContextId=world, **options
    )


@asynccontextmanager
async def _traps(main: Document, installs: list[Command]) -> AsyncIterator[bool]:
    try:
        answers = [await main.answer(each) for each in installs]
        yield all(each["result"]["type"] == "function" for each in answers)
    finally:
        for command in reversed(installs):
            undo_install(command)


@attrs.frozen
class Evaluate:
    """Run the expression, side effects included, and report what changed."""

    expression: str
    call: PausableCall

    async def handle(self, page: Page) -> Reply:
        await page.ready()
        tracker = EffectTracker(page, self.call)
        try:
            result: Reply = {}
            with page.unless_dialog():
                await tracker.watch()
                await tracker.before_input()
                answer = await _evaluate(page, self.expression, awaitPromise=True)
                if answer["result"].get("subtype") == "promise":
                    answer = await _finished(page, "Runtime.awaitPromise", promiseObjectId=answer["result"]["objectId"])
                result = await _result(page, answer)
                await tracker.observe()
            return {"mutating": True} | tracker.seen.reply() | result
        finally:
            tracker.close(reported=True)


async def _evaluate(page: Page, source: str, **options: object) -> Json:
    # The console's mode allows `await` and declaring a name again.
    usual = {"replMode": True, "timeout": _SECONDS * 1000, "objectGroup": "eval"}
    return await _finished(page, "Runtime.evaluate", expression=source, **usual, **options)


def _thrown(answer: Json) -> str:
    details = answer.get("exceptionDetails")
    return describe(details.get("exception", {"description": details["text"]})) if details else ""


async def _finished(page: Page, method: str, **params: object) -> Json:
    command = page.session.post(method, **params)
    try:
        if await page.until(lambda: command.done, _SECONDS + 1):
            return await command.result()
    except CdpError as error:
        if "terminated" not in error.reason and "Internal error" not in error.reason:
            return {"result": {"type": "undefined"}}  # The expression took the page away.
    raise OrvimaError("timeout", f"The expression did not finish in {_SECONDS:.0f} s.")


def _first_line(thrown: str) -> str:
    return thrown.partition("\n")[0][:500]


async def _result(page: Page, answer: Json) -> Reply:
    if thrown := _thrown(answer):
        raise OrvimaError("script_error", f"The expression threw “{_first_line(page.secrets.mask(thrown))}”.")
    remote = answer["result"]
    value = remote.get("value", remote.get("description"))
    if remote["type"] == "object" and remote.get("subtype") in (None, "array", "proxy"):
        try:
            copying = page.session.post(
                "Runtime.callFunctionOn",
                objectId=remote["objectId"],
                functionDeclaration="Object",
                arguments=[{"objectId": remote["objectId"]}],
                returnByValue=True,
            )
            value = (await (await page.ready()).answer(copying))["result"].get("value")
        except DocumentGone:
            value = f"{value} (it cannot be turned into JSON)"
    page.session.post("Runtime.releaseObjectGroup", objectGroup="eval")
    text = json.dumps(value, ensure_ascii=False)
    return _bounded(page.secrets.mask(text[: 2 * MAX_RESULT_CHARS]), len(text))


def _bounded(masked: str, whole_length: int) -> Reply:
    if len(masked) > MAX_RESULT_CHARS:
        return {
            "result": masked[:MAX_RESULT_CHARS],
            "more": f"The result was cut from {whole_length} characters of JSON.",
        }
    with suppress(ValueError):  # A masked number is JSON no longer.
        return {"result": json.loads(masked)}
    return {"result": masked}


def may_outlive_proof(expression: str) -> bool:
    start = _KEY_START.search(expression)
    computes_key = start and _KEY_END.search(expression, start.end())
    return bool(computes_key or _OUTLIVING.search(expression) or _CLASS.search(expression))


def provable_forms(expression: str) -> list[str]:
    """Rewrites of `expression` that declare no globals. The first without a syntax error is equivalent to it."""
    forms = [f"{{{expression}\n}}" if re.search(r"\b(?:const|let)\s", expression) else expression]
    if _DECLARES.search(expression):  # Only a function scopes these, and it has to return the last statement.
        code = expression.rstrip().rstrip(";")
        ends = [each.end() for each in _STATEMENT_END.finditer(code)][-_MOST_SPLITS:]
        forms[:0] = [f"(() => {{{code[:at]}return ({code[at:]}\n)}})()" for at in reversed(ends)]
    if _PARSES_URL.search(expression) and not _NEEDS_CLASS.search(expression):
        forms = [f"{{const {{URL, URLSearchParams}} = ({page_function('urls')})(); {each}\n}}" for each in forms]
    return forms
