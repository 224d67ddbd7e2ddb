"""A client of any OpenAI-compatible chat endpoint."""

import json
import random
import urllib.request
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import attrs
import httpx2
import trio

from orvima.agent.run import Run
from orvima.errors import OrvimaError, Reply
from orvima.redact import MASK, shorten, shown_url
from orvima.settings import Settings
from orvima.tools.declaration import Tool
from orvima.urls import web_url

_TRIES = 5
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60.0
# A model on a laptop's CPU can take minutes over a page.
_ANSWER_SECONDS = 300.0
_MOST_BYTES = 5_000_000


class Rejected(OrvimaError):
    """The endpoint did not accept this request, and may accept another."""


@attrs.frozen
class _Busy(Exception):
    problem: str
    wait: float = 0.0


@attrs.frozen
class ToolCall:
    id: str
    name: str
    # None if the arguments were not a JSON object.
    args: Reply | None
    # What a provider adds to a call and wants back, such as a signature.
    extra: Reply


@attrs.frozen
class ModelReply:
    text: str
    calls: Sequence[ToolCall]
    reasoning: str = ""


@attrs.define
class Model:
    run: Run
    client: httpx2.AsyncClient
    url: str
    _calls: int = 0

    async def ask(self, messages: Sequence[Reply], tools: Iterable[Tool[Any]]) -> ModelReply:
        declared = [{"name": each.name, "description": each.description, "parameters": each.schema} for each in tools]
        functions = [{"type": "function", "function": each} for each in declared]
        request = {"model": self.run.dispatcher.settings.llm_model, "messages": messages, "tools": functions}
        body = json.dumps(request).encode()
        for retry in range(_TRIES):
            await self.run.unpaused()
            try:
                return await self._post(body)
            except _Busy as busy:
                problem, wait = busy.problem, max(busy.wait, _FIRST_WAIT * 2**retry * random.uniform(0.75, 1.25))
            if retry == _TRIES - 1 or wait > _LONGEST_WAIT:
                break
            await self.run.progress({"doing": f"{problem} Trying again in {wait:.0f} s"})
            await trio.sleep(wait)
        raise OrvimaError(
            "unavailable", f"{problem} Orvima gave up at try {retry + 1}. Check ORVIMA_LLM_BASE, or try later."
        )

    async def _post(self, body: bytes) -> ModelReply:
        where = f"The model's endpoint ({shown_url(self.url)})"
        data = bytearray()
        try:
            with trio.fail_after(_ANSWER_SECONDS):
                async with self.client.stream("POST", self.url, content=body) as response:
                    async for chunk in response.aiter_bytes():
                        data += chunk[: _MOST_BYTES - len(data)]
        except trio.TooSlowError:
            raise OrvimaError("timeout", f"{where} did not answer in {_ANSWER_SECONDS:.0f} s.") from None
        except httpx2.HTTPError as error:
            raise _Busy(f"{where} could not be reached: {self._shown(str(error)) or type(error).__name__}.") from None
        try:
            answer = json.loads(data)
        except (ValueError, RecursionError):
            answer = data.decode(errors="replace")
        if response.is_success and isinstance(answer, dict) and "error" not in answer:
            try:
                return self._model_reply(answer)
            except (LookupError, TypeError, AttributeError, ValueError):
                pass
        raise self._failure(where, response, answer)

    def _failure(self, where: str, response: httpx2.Response, answer: Any) -> Exception:
        status = response.status_code
        error = answer.get("error", answer) if isinstance(answer, dict) else answer
        detail = self._shown(str(error.get("message", error) if isinstance(error, dict) else error))
        problem = f"{where} answered {status}: {detail or response.reason_phrase}."
        if status in (401, 403):
            verb = "Check" if self.run.dispatcher.settings.llm_key else "Set"
            return OrvimaError("denied", f"{problem} {verb} ORVIMA_LLM_KEY.")
        if status == 402 or "insufficient_quota" in str(error):
            return OrvimaError("denied", f"{problem} The account of ORVIMA_LLM_KEY is out of credit.")
        # Some gateways report their upstream's failure with a 200.
        if status in (408, 409, 429) or status >= 500 or (status == 200 and error is not answer):
            after = response.headers.get("Retry-After", "")
            return _Busy(problem, float(after) if after.replace(".", "", 1).isdecimal() else 0.0)
        advice = (
            "Check ORVIMA_LLM_BASE (it often ends in /v1), and that ORVIMA_LLM_MODEL names a model that can call tools."
        )
        return Rejected("unavailable", f"{problem} {advice}")

    def _shown(self, text: str) -> str:
        key = self.run.dispatcher.settings.llm_key
        return shorten(" ".join((text.replace(key, MASK) if key else text).split()), 300).rstrip(".")

    def _model_reply(self, answer: Reply) -> ModelReply:
        message, usage = answer["choices"][0]["message"], answer.get("usage") or {}
        self.run.tokens_in += int(usage.get("prompt_tokens") or 0)
        self.run.tokens_out += int(usage.get("completion_tokens") or 0)
        content = message.get("content") or ""
        text = content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)
        calls = [self._tool_call(each) for each in message.get("tool_calls") or ()]
        return ModelReply(text.rpartition("</think>")[2].strip(), calls, str(message.get("reasoning_content") or ""))

    def _tool_call(self, given: Reply) -> ToolCall:
        function = given.get("function") or {}
        args = function.get("arguments") or {}
        try:
            args = json.loads(args) if isinstance(args, str) else args
        except (ValueError, RecursionError):
            args = None
        self._calls += 1
        return ToolCall(
            str(given.get("id") or f"call{self._calls:05}"),
            str(function.get("name") or "unnamed")[:64],
            args if isinstance(args, dict) else None,
            {key: value for key, value in given.items() if key not in ("id", "type", "function", "index")},
        )


@asynccontextmanager
async def open_model(run: Run) -> AsyncIterator[Model]:
    settings = run.dispatcher.settings
    try:
        base = httpx2.URL(web_url(settings.llm_base or ""))
    except (OrvimaError, httpx2.InvalidURL):
        raise OrvimaError("bad_argument", "ORVIMA_LLM_BASE is not an http or https URL.") from None
    url = base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")
    headers = {"Content-Type": "application/json"}
    if key := settings.llm_key:
        if not (key.isascii() and key.isprintable()):
            raise OrvimaError("bad_argument", "ORVIMA_LLM_KEY has a character that no key has. Copy it again.")
        headers["Authorization"] = f"Bearer {key}"
    # The hub's own environment is that of whichever controller started it.
    async with httpx2.AsyncClient(
        headers=headers, timeout=httpx2.Timeout(None, connect=10), proxy=_proxy(settings, url), trust_env=False
    ) as client:
        yield Model(run, client, str(url))


def _proxy(settings: Settings, url: httpx2.URL) -> str | None:
    given = {name.lower().removesuffix("_proxy"): value for name, value in settings.launch.desktop.items()}
    direct = {"no": f"localhost,127.0.0.1,::1,{given.get('no', '')}"}
    if given.get("no") == "*" or urllib.request.proxy_bypass_environment(url.host, direct):  # type: ignore[attr-defined]
        return None
    return given.get(url.scheme)
