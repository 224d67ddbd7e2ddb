"""Asks a model: finds the API that takes its tools, waits out a busy server, and refits a prompt that was too long."""

import enum
import itertools
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, suppress

import attrs
import httpx2
import trio

from orvima.agent.model import chat, responses
from orvima.agent.model.context import Window
from orvima.agent.model.discovery import ServerFacts, discover
from orvima.agent.model.endpoint import ANSWER_SECONDS, Endpoint, open_endpoint
from orvima.agent.model.failures import Failure, Kind, has_error, read_failure
from orvima.agent.model.prompt import ModelReply, Prompt
from orvima.agent.run import Run
from orvima.errors import Code, OrvimaError
from orvima.settings import Settings

_TRIES = 5
_REFITS = 4
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60.0
_CHECK_THE_SETTINGS = (
    "Check ORVIMA_LLM_BASE (it often ends in /v1), and that ORVIMA_LLM_MODEL names a model that can call tools."
)
_ADVICE: dict[Kind, tuple[Code, str]] = {
    Kind.CREDIT: ("denied", "The account of ORVIMA_LLM_KEY is out of credit."),
    Kind.QUOTA: ("denied", "The quota of ORVIMA_LLM_KEY is used up. Try later, or change ORVIMA_LLM_MODEL."),
    Kind.BUSY: ("unavailable", "Check ORVIMA_LLM_BASE, or try later."),
    Kind.TOO_LONG: ("unavailable", "Set ORVIMA_LLM_CONTEXT to the tokens that the model takes, or use a larger one."),
    Kind.NO_TOOLS: ("unavailable", "Turn on the server's tool calls, or set ORVIMA_LLM_MODEL to a model with them."),
    Kind.FILTERED: ("unavailable", "The provider's content filter refused the goal or a page."),
}


class Api(enum.Enum):
    CHAT = "Chat Completions"
    RESPONSES = "Responses"
    # The last resort, behind a gateway that has no Responses API.
    CHAT_WITHOUT_REASONING = "Chat Completions, with reasoning off"


@attrs.define
class Model:
    """Shared by the planners of one run. What one of them learns about the server holds for all."""

    _endpoint: Endpoint
    _settings: Settings
    # It is paused with, told of waits and charged for tokens. With no run, a busy server is not waited for.
    _run: Run | None
    api: Api
    window: Window = attrs.Factory(Window)
    _facts: ServerFacts = attrs.Factory(ServerFacts)
    _takes_history: bool = True
    _call_numbers: Iterator[int] = attrs.Factory(lambda: itertools.count(1))

    async def ask_about_context(self) -> None:
        facts = self._facts = await discover(self._endpoint)
        window, given = self.window, self._settings.llm_context
        window.how_to_enlarge = facts.how_to_enlarge
        # The setting cannot make a server's context larger.
        if given and (facts.assumed or not facts.context or given < facts.context):
            window.size, window.source = given, "ORVIMA_LLM_CONTEXT says"
        elif facts.context:
            window.size, window.source = facts.context, "is usual there" if facts.assumed else "the server says"

    async def ask(self, compose: Callable[[bool], Awaitable[Prompt]]) -> ModelReply:
        """`compose` makes a prompt that fits `window`, with a picture only if it is passed True. It may run again."""
        with_picture, refits = self._facts.takes_pictures, 0
        while True:
            prompt = await compose(with_picture)
            if self.window.excess(prompt) > 0:
                if not prompt.picture:
                    raise self.window.too_small(prompt)
                with_picture = False
                continue
            answer = await self._through_any_api(prompt if self._takes_history else prompt.as_one_message())
            if isinstance(answer, ModelReply):
                if refits < _REFITS and self.window.may_have_cut(prompt, answer.tokens_in):
                    refits += 1
                    self.window.overflowed(prompt, self.window.size)
                    continue
                self.window.counted(prompt, answer.tokens_in)
                return await self._accepted(answer)
            if answer.kind is Kind.BAD_CALL:
                return ModelReply("", problem=self._endpoint.shown(answer.reason))
            if answer.kind is Kind.HISTORY and prompt.last and self._takes_history:
                self._takes_history = False
            elif prompt.picture and answer.kind not in (Kind.KEY, Kind.CREDIT, Kind.QUOTA):
                with_picture = False
                if answer.kind is Kind.PICTURE:
                    self._facts = attrs.evolve(self._facts, takes_pictures=False)
            elif answer.kind is Kind.TOO_LONG and refits < _REFITS:
                refits += 1
                self.window.overflowed(prompt, answer.limit)
            else:
                raise self._error(answer)

    async def _accepted(self, answer: ModelReply) -> ModelReply:
        if "content_filter" in answer.problem and not answer.calls:
            raise self._error(Failure(Kind.FILTERED, 200, answer.problem))
        if self._facts.ask_again:
            await self.ask_about_context()
            self._facts = attrs.evolve(self._facts, ask_again=False)
        # Nine letters and digits, the only form that Mistral's models take.
        calls = [attrs.evolve(each, id=each.id or f"call{next(self._call_numbers):05}") for each in answer.calls]
        return attrs.evolve(answer, calls=calls, problem=self._endpoint.shown(answer.problem))

    async def _through_any_api(self, prompt: Prompt) -> ModelReply | Failure:
        """Try the API that last worked, and then the others while the server says that it is the wrong one."""
        failures: list[Failure] = []
        for api in dict.fromkeys((self.api, *Api)):
            if api is Api.CHAT_WITHOUT_REASONING and failures and not any(map(_is_about_reasoning, failures)):
                break
            answer = await self._patiently(api, prompt)
            if isinstance(answer, ModelReply):
                self.api = api
                return answer
            failures.append(answer)
            if answer.kind not in (Kind.OTHER_API, Kind.MISSING):
                # After a plain "not found" the other API was only a guess, so its complaint would mislead.
                guessed = failures[0].kind is Kind.MISSING and answer.kind in (Kind.OTHER, Kind.KEY)
                return failures[0] if guessed else answer
        return failures[0] if failures[0].kind is Kind.MISSING else failures[-1]

    async def _patiently(self, api: Api, prompt: Prompt) -> ModelReply | Failure:
        for tries in itertools.count(1):
            if self._run:
                await self._run.unpaused()
            answer = await self._post(api, prompt)
            if isinstance(answer, ModelReply) or answer.kind is not Kind.BUSY:
                break
            wait = max(answer.wait, _FIRST_WAIT * 2 ** (tries - 1) * random.uniform(0.75, 1.25))
            if not self._run or tries == _TRIES or wait > _LONGEST_WAIT:
                break
            await self._run.progress({"doing": f"{self._problem(answer)} Trying again in {wait:.0f} s"})
            await trio.sleep(wait)
        return answer

    async def _post(self, api: Api, prompt: Prompt) -> ModelReply | Failure:
        endpoint = self._endpoint
        if api is Api.RESPONSES:
            (url, model), body, read = endpoint.responses_address(), responses.request(prompt), responses.reply
        else:
            url, model, body, read = endpoint.url("/chat/completions"), endpoint.model, chat.request(prompt), chat.reply
        if api is Api.CHAT_WITHOUT_REASONING:
            body["reasoning_effort"] = "none"
        try:
            with trio.fail_after(ANSWER_SECONDS):
                response, answer = await endpoint.send(url, {"model": model} | body)
        except trio.TooSlowError:
            raise OrvimaError("timeout", f"{endpoint.name} did not answer in {ANSWER_SECONDS:.0f} s.") from None
        except httpx2.HTTPError as error:
            return Failure(Kind.BUSY, 0, str(error) or type(error).__name__)
        if response.is_success and not has_error(answer):
            with suppress(LookupError, TypeError, AttributeError, ValueError, OverflowError):
                said = read(answer)
                if self._run:
                    self._run.turns += 1
                    self._run.tokens_in += said.tokens_in
                    self._run.tokens_out += said.tokens_out
                return said
        failure = read_failure(response.status_code, response.headers, answer)
        return attrs.evolve(failure, reason=failure.reason or response.reason_phrase)

    def _problem(self, failure: Failure) -> str:
        outcome = f"answered {failure.status}" if failure.status else "could not be reached"
        return f"{self._endpoint.name} {outcome}: {self._endpoint.shown(failure.reason)}."

    def _error(self, failure: Failure) -> OrvimaError:
        code, advice = _ADVICE.get(failure.kind, ("unavailable", _CHECK_THE_SETTINGS))
        models = self._facts.models
        if failure.kind is Kind.KEY:
            code, advice = "denied", f"{'Check' if self._endpoint.key else 'Set'} ORVIMA_LLM_KEY."
        elif failure.kind is Kind.BUSY and failure.wait:
            advice = f"It asks for a wait of {failure.wait:.0f} s. Try later."
        elif failure.kind is Kind.MISSING and 0 < len(models) <= 20 and self._endpoint.model not in models:
            advice = f"Set ORVIMA_LLM_MODEL to one of the server's models: {self._endpoint.shown(', '.join(models))}."
        return OrvimaError(code, f"{self._problem(failure)} {advice}")


def _is_about_reasoning(failure: Failure) -> bool:
    return failure.kind is Kind.OTHER_API and "reasoning" in failure.reason.lower()


@asynccontextmanager
async def open_model(settings: Settings, run: Run | None = None) -> AsyncIterator[Model]:
    async with open_endpoint(settings) as endpoint:
        model = Model(endpoint, settings, run, Api.RESPONSES if endpoint.prefers_responses else Api.CHAT)
        if run:
            await run.unpaused()
            await run.progress({"doing": "Reaching the model"})
        await model.ask_about_context()
        yield model
