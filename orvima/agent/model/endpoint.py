"""The HTTP side of a model: its addresses, its key and proxy, and bounded requests. Nothing here shows the key."""

import json
import re
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import attrs
import httpx2
import trio

from orvima.errors import OrvimaError, Reply
from orvima.known_secrets import mask_values
from orvima.redact import DISTINCTIVE_LENGTH, MASK, shorten
from orvima.settings import Settings
from orvima.urls import is_within, web_url

# A model on a laptop's CPU can take minutes to load, and over a page.
ANSWER_SECONDS = 300.0
_MOST_BYTES = 5_000_000
_AZURE_DEPLOYMENT = re.compile(r"(.*/openai)/deployments/([^/]+)")


@attrs.frozen
class Endpoint:
    client: httpx2.AsyncClient
    # With no `/chat/completions` or `/responses` at its end.
    base: httpx2.URL
    model: str
    key: str | None
    prefers_responses: bool

    def url(self, path: str) -> httpx2.URL:
        return self.base.copy_with(path=self.base.path.rstrip("/") + path)

    def responses_address(self) -> tuple[httpx2.URL, str]:
        """The URL and the model's name. Azure has this API beside its deployments, and takes one as the model."""
        if found := _AZURE_DEPLOYMENT.fullmatch(self.base.path):
            return self.base.copy_with(path=f"{found[1]}/v1/responses").copy_remove_param("api-version"), found[2]
        return self.url("/responses"), self.model

    @property
    def name(self) -> str:
        return f"The model's endpoint ({self.base.copy_with(username='', password='', query=None)})"

    def shown(self, text: str) -> str:
        """A server's words, on one line, and without the key or the part of it that some providers repeat."""
        in_query = (value for name, value in self.base.params.items() if name != "api-version")
        secrets = [self.key, self.base.password, *(each for each in in_query if len(each) >= DISTINCTIVE_LENGTH)]
        words = mask_values(text[:20_000], filter(None, secrets)).split()
        line = " ".join(MASK if "***" in word or self._has_part_of_key(word) else word for word in words[:200])
        return shorten("".join(filter(str.isprintable, line)), 600).rstrip(".")

    def _has_part_of_key(self, word: str) -> bool:
        key = self.key or ""
        return any(key[at : at + 12] in word for at in range(len(key) - 11))

    async def send(self, url: httpx2.URL, body: Reply | None = None) -> tuple[httpx2.Response, Any]:
        """The response, with its JSON or else its text. Raises `httpx2.HTTPError` if none comes."""
        data = bytearray()
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        async with self.client.stream(method, url, content=content) as response:
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > _MOST_BYTES:
                    break
        try:
            return response, json.loads(data)
        except (ValueError, RecursionError):
            return response, data.decode(errors="replace")

    async def inquire(self, url: httpx2.URL, body: Reply | None = None, seconds: float = 5) -> Reply | None:
        """The JSON object at an address, which is empty if the server has none there. None if no answer comes."""
        with trio.move_on_after(seconds), suppress(httpx2.HTTPError):
            response, answer = await self.send(url, body)
            return answer if response.is_success and isinstance(answer, dict) else {}
        return None


@asynccontextmanager
async def open_endpoint(settings: Settings) -> AsyncIterator[Endpoint]:
    try:
        given = httpx2.URL(web_url(settings.llm_base or ""))
    except (OrvimaError, httpx2.InvalidURL):
        raise OrvimaError("bad_argument", "ORVIMA_LLM_BASE is not an http or https URL.") from None
    path = given.path.rstrip("/")
    base = given.copy_with(path=path.removesuffix("/chat/completions").removesuffix("/responses"))
    prefers_responses = path.endswith("/responses") or is_within(base.host, "api.openai.com")
    headers = {"Content-Type": "application/json"}
    if key := settings.llm_key:
        if not (key.isascii() and key.isprintable()):
            raise OrvimaError("bad_argument", "ORVIMA_LLM_KEY has a character that no key has. Copy it again.")
        headers["Authorization"] = f"Bearer {key}"
        # Azure's deployments take a key in a header of their own, and only an Entra token, a JWT, as a bearer.
        if _AZURE_DEPLOYMENT.fullmatch(base.path) and key.count(".") != 2:
            headers["api-key"] = key
    # The hub's own environment is that of whichever controller started it.
    async with httpx2.AsyncClient(
        headers=headers, timeout=httpx2.Timeout(None, connect=10), proxy=_proxy(settings, base), trust_env=False
    ) as client:
        yield Endpoint(client, base, settings.llm_model, key, prefers_responses)


def _proxy(settings: Settings, url: httpx2.URL) -> str | None:
    given = {name.lower().removesuffix("_proxy"): value for name, value in settings.launch.desktop.items()}
    direct = {"no": f"localhost,127.0.0.1,::1,{given.get('no', '')}"}
    if given.get("no") == "*" or urllib.request.proxy_bypass_environment(url.host, direct):  # type: ignore[attr-defined]
        return None
    return given.get(url.scheme)
