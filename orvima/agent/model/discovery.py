"""Asks a server what it can tell about its model: above all, the context that the model really runs with."""

import re
from typing import Any

import attrs
import httpx2

from orvima.agent.model.endpoint import ANSWER_SECONDS, Endpoint
from orvima.errors import Reply
from orvima.urls import is_within

# In an entry of `/models`: vLLM, OpenRouter, Groq, Mistral, and gateways.
_CONTEXT_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length", "max_input_tokens")
# Every current model of these has at least this context, which is more than the planner uses.
_LARGE_HOSTS = (
    "api.openai.com", "openai.azure.com", "api.anthropic.com", "generativelanguage.googleapis.com", "api.deepseek.com",
)  # fmt: skip
_LARGE = 128_000
# What Ollama and LM Studio load a model with, unless they are told otherwise.
_LOCAL_DEFAULT = 4096


@attrs.frozen
class ServerFacts:
    context: int | None = None
    # The context is only what such a server usually has.
    assumed: bool = False
    # The server may tell more once it has answered a request: it is still starting, or has not loaded the model.
    ask_again: bool = False
    takes_pictures: bool = True
    how_to_enlarge: str = "Give the model a larger context, or use another"
    models: tuple[str, ...] = ()


async def discover(endpoint: Endpoint) -> ServerFacts:
    if any(is_within(endpoint.base.host, host) for host in _LARGE_HOSTS):
        return ServerFacts(_LARGE, assumed=True)
    if (listing := await endpoint.inquire(endpoint.url("/models"))) is None:
        return ServerFacts(ask_again=True)
    listed = _entries(listing, "data")
    entry = _entry_of(endpoint.model, listed, "id")
    facts = ServerFacts(_tokens(*map(entry.get, _CONTEXT_FIELDS)))
    if not facts.context and endpoint.base.path.endswith("/v1"):
        facts = await _llama_cpp(endpoint) or await _lm_studio(endpoint) or await _ollama(endpoint, listed) or facts
    return attrs.evolve(facts, models=tuple(str(each.get("id")) for each in listed))


async def _llama_cpp(endpoint: Endpoint) -> ServerFacts | None:
    props = await endpoint.inquire(_own_api(endpoint, "/props").copy_set_param("model", endpoint.model)) or {}
    settings = props.get("default_generation_settings")
    if not isinstance(settings, dict):
        return None
    return ServerFacts(_tokens(settings.get("n_ctx")), how_to_enlarge="Start llama-server with -c 16384 or more")


async def _lm_studio(endpoint: Endpoint) -> ServerFacts | None:
    listed = _entries(await endpoint.inquire(_own_api(endpoint, "/api/v0/models")), "data")
    if not any("state" in each for each in listed):
        return None
    # A name that it does not know gets the model that is loaded.
    entry = _entry_of(endpoint.model, listed, "id") or next((e for e in listed if e.get("state") == "loaded"), {})
    loaded = _tokens(entry.get("loaded_context_length"))
    advice = "Load the model in LM Studio with a context length of 16384 or more"
    return ServerFacts(loaded or _LOCAL_DEFAULT, assumed=not loaded, ask_again=not loaded, how_to_enlarge=advice)


async def _ollama(endpoint: Endpoint, listed: list[Reply]) -> ServerFacts | None:
    running_at, named = _own_api(endpoint, "/api/ps"), {"model": endpoint.model}
    has_its_models = any(each.get("owned_by") == "library" for each in listed)
    if not has_its_models and "models" not in (await endpoint.inquire(running_at) or {}):
        return None
    shown = await endpoint.inquire(_own_api(endpoint, "/api/show"), named) or {}
    abilities = shown.get("capabilities")
    facts = ServerFacts(
        # It drops a picture for a text model without a word.
        takes_pictures=not isinstance(abilities, list) or "vision" in abilities,
        how_to_enlarge="Start Ollama with OLLAMA_CONTEXT_LENGTH=16384 or more",
    )
    if endpoint.model.endswith((":cloud", "-cloud")) or is_within(endpoint.base.host, "ollama.com"):
        return attrs.evolve(facts, context=_LARGE, assumed=True)
    # With no prompt this loads the model as a chat would. Another program may have loaded it with another context.
    await endpoint.inquire(_own_api(endpoint, "/api/generate"), named, ANSWER_SECONDS)
    running = _entry_of(endpoint.model, _entries(await endpoint.inquire(running_at), "models"), "name")
    parameter = re.search(r"^num_ctx +(\d{1,9})$", str(shown.get("parameters")), re.MULTILINE)
    told = _tokens(running.get("context_length"), parameter and int(parameter[1]))
    return attrs.evolve(facts, context=told or _LOCAL_DEFAULT, assumed=not told)


def _own_api(endpoint: Endpoint, path: str) -> httpx2.URL:
    return endpoint.base.copy_with(path=endpoint.base.path.removesuffix("/v1") + path)


def _entries(answer: Reply | None, key: str) -> list[Reply]:
    entries = (answer or {}).get(key)
    return [each for each in entries if isinstance(each, dict)] if isinstance(entries, list) else []


def _entry_of(model: str, entries: list[Reply], key: str) -> Reply:
    """Ollama adds `:latest` to a name, and OpenRouter takes a suffix such as `:nitro` that it does not list."""
    by_name = {str(each.get(key)).lower(): each for each in entries}
    name = model.lower()
    return by_name.get(name) or by_name.get(f"{name}:latest") or by_name.get(name.rpartition(":")[0]) or {}


def _tokens(*values: Any) -> int | None:
    return next((value for value in values if isinstance(value, int) and value > 1), None)
