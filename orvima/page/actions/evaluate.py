"""Running a caller's expression in the page's own world."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

import attrs

from orvima.cdp.connection import CdpError, Command, Json
from orvima.errors import OrvimaError, Reply
from orvima.known_secrets import KnownSecret, Reader
from orvima.page.effects.tracker import EffectTracker
from orvima.page.message import PausableCall
from orvima.page.state.bundle import page_function, undo_install
from orvima.page.state.frames import Document, DocumentGone
from orvima.page.state.logs import describe
from orvima.page.state.page import Page

MAX_RESULT_CHARS = 8000
_SECONDS = 15.0
_BARE = "orvima-bare"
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
        async with _secret_read_traps(page, main) if self.traps_secrets else nullcontext(True) as safe:
            try:
                if not safe:
                    return None
                given = page.secrets.given_here() if self.traps_secrets else []
                return await (self._read_without_variables(page, main, given) if given else self._read(page))
            finally:
                page.session.post("Runtime.releaseObjectGroup", objectGroup="eval")

    async def _read_without_variables(self, page: Page, main: Document, given: list[KnownSecret]) -> Reply | None:
        """Any page of a site may keep its password in a variable, where no trap can be set. So the result must be the
        same in a world that has the document and none of the page's variables."""
        if any(each.may_be_probed for each in given):
            return None
        world = await main.answer(main.session.post("Page.createIsolatedWorld", frameId=main.frame.id, worldName=_BARE))
        context = world["executionContextId"]
        async with _traps(main, [_post_traps(main, [], False, executionContextId=context)]):
            expected = await self._read(page, contextId=context)
        found = None
        try:
            found = expected and await self._read(page)
        finally:
            for each in given:  # Each difference could tell whether a guess was right, so there is no second one.
                each.may_be_probed |= found != expected
        return found if found == expected else None

    async def _read(self, page: Page, **world: int) -> Reply | None:
        for source in provable_forms(self.expression):
            answer = await _evaluate(page, source, throwOnSideEffect=True, **world)
            if not (thrown := _thrown(answer)).startswith("SyntaxError"):
                break
        if thrown:
            shown = None if "Possible side-effect" in thrown else self._shown(page, thrown)
            return {"thrown": _first_line(shown)} if shown else None
        remote = answer["result"]
        text = json.dumps(remote.get("value", remote.get("description")), ensure_ascii=False)
        if handle := remote.get("objectId"):
            copy = {"functionDeclaration": page_function("eval_result"), "arguments": [{"objectId": handle}]}
            answer = await _finished(page, "Runtime.callFunctionOn", objectId=handle, throwOnSideEffect=True, **copy)
            if _thrown(answer) or not (text := answer["result"].get("value")):
                return None
        shown = self._shown(page, text[: 2 * MAX_RESULT_CHARS])
        return {"mutating": False} | _bounded(shown, len(text)) if shown else None

    def _shown(self, page: Page, text: str) -> str | None:
        """None if the script has come upon a secret unasked. Masking it would tell which of many guesses is right."""
        if not self.traps_secrets:
            return page.secrets.mask(text)
        found = [each for each in page.secrets.hidden_here(Reader.CARD) if each.mask(text) != text]
        # What the expression spells out is the agent's own, and comes back as it went.
        if any(each.distinctive or not each.is_plainly_in(self.expression) for each in found):
            return None
        return text if found else page.secrets.mask(text)


@asynccontextmanager
async def _secret_read_traps(page: Page, main: Document) -> AsyncIterator[bool]:
    """Install the secret-read traps in each frame. Yields whether they keep every secret from the expression."""
    frames = page.frames.by_id.values()
    documents = [each.document for each in frames if each.document and each.document.session is main.session]
    for document in documents:
        await page.secrets.look_for_others(document, in_source=True)
    by_document = {each: await each.call("secretsInPage") for each in documents}
    # A frame of another origin is out of the expression's reach, and must not be told this one's passwords.
    reachable = {each: found for each, found in by_document.items() if found["origin"] == by_document[main]["origin"]}
    # No trap can cover a URL, or the copy that a page's own variable keeps of what was typed there.
    if any(each.took_users_secret or found["repeats"] for each, found in reachable.items()):
        yield False
        return
    passwords = [value for found in reachable.values() for value in found["values"]]
    mirrored = any(found["mirrored"] for found in reachable.values())
    installs = [
        _post_traps(main, passwords if each in reachable else [], mirrored, uniqueContextId=each.frame.page_world)
        for each in documents
    ]
    async with _traps(main, installs) as installed:
        yield installed


def _post_traps(main: Document, passwords: list[str], mirrored: bool, **world: object) -> Command:
    source, arguments = page_function("secret_traps"), [{"value": passwords}, {"value": mirrored}]
    return main.session.post("Runtime.callFunctionOn", functionDeclaration=source, arguments=arguments, **world)


@asynccontextmanager
async def _traps(main: Document, installs: list[Command]) -> AsyncIterator[bool]:
    try:
        answers = [await main.answer(each) for each in installs]
        yield all(each["result"]["type"] == "function" for each in answers)
    finally:
        for command in installs:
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
