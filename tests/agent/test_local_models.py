"""The real llama.cpp and Ollama. Their model is too small to plan, so a script decides wherever a test needs a plan."""

import random

import httpx2
import pytest

from tests.agent.conftest import change_settings, run_goal
from tests.agent.test_providers import doctor
from tests.support.endpoint import Raw, call, finish
from tests.support.local_models import CONTEXT, running_llama_cpp, running_ollama

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]
NUMBERS = random.Random(1)
PAGES = {
    "controls": "".join(f"<p><a href=/p{i}>Part {i}</a> ${i * 7.31:.2f} <button>Details</button>" for i in range(300)),
    "prose": "<p>The spare parts left the central warehouse yesterday, so please check your order." * 300,
    "german": "<p>Die Ersatzteile wurden gestern aus dem Zentrallager verschickt, bitte überprüfen Sie das." * 300,
    "japanese": "<p>東京の倉庫から部品を発送しました。ご確認ください。" * 400,
    "hashes": "".join(f"<p>{NUMBERS.randbytes(32).hex()}" for _ in range(300)),
}


@pytest.fixture(scope="module")
def llama_cpp():
    with running_llama_cpp([]) as base, httpx2.Client(base_url=base[:-3], timeout=600, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def ollama_log():
    return []


@pytest.fixture(scope="module")
def ollama(tmp_path_factory, ollama_log):
    server = running_ollama(tmp_path_factory.mktemp("ollama"), ollama_log)
    with server as base, httpx2.Client(base_url=base[:-3], timeout=600, trust_env=False) as client:
        yield client


def relayed(server, request):
    response = server.post(request.path, json=request) if request else server.get(request.path)
    return Raw(response.text, response.status_code)


def scripted(turn, tokens):
    calls = [each | {"id": f"call{at}"} for at, each in enumerate(turn)]
    return Raw({"choices": [{"message": {"tool_calls": calls}}], "usage": {"prompt_tokens": tokens}})


@pytest.mark.parametrize("path", ["/v1", "/v1/responses"])
@pytest.mark.parametrize("server", ["llama_cpp", "ollama"])
def test_the_model_calls_a_tool_and_the_server_takes_the_result(agent, request, server, path):
    change_settings(agent, llm_base=str(request.getfixturevalue(server).base_url.join(path)), llm_model="smol")
    found = doctor(agent)
    assert found.startswith(f"smol made a tool call through {'Responses' if 'responses' in path else 'Chat'}"), found
    assert f"context is {CONTEXT} tokens, as the server says" in found


def test_a_goal_is_finished_by_the_real_model(agent, llama_cpp):
    change_settings(agent, llm_base=str(llama_cpp.base_url.join("/v1")))
    outcome = run_goal(agent, 'Call finish with the answer "ready".')
    assert (outcome.ok, outcome.answer) == (True, "ready") and outcome.tokens_in > 1000 and outcome.tokens_out


@pytest.mark.parametrize("page", PAGES)
def test_every_prompt_fits_4k_by_the_real_tokenizer(agent, endpoint, site, llama_cpp, page):
    url, counts = site.page(PAGES[page]), []
    reading = [[call("note", text=f"Fact {i}: " + "the shelf is B7. " * 8), call("browse_extract")] for i in range(6)]
    turns = iter([[call("browse_navigate", url=url)], *reading, [call("browse_snapshot")], [finish()]])

    def answer(request):
        prompt = llama_cpp.post("/apply-template", json=request).json()["prompt"]
        counts.append(len(llama_cpp.post("/tokenize", json={"content": prompt}).json()["tokens"]))
        return scripted(next(turns), counts[-1])

    endpoint.answer, endpoint.routes["/props"] = answer, lambda request: relayed(llama_cpp, request)
    assert run_goal(agent, "Read the page").ok
    assert CONTEXT * 0.6 < max(counts) < CONTEXT - 100, counts


def test_llama_cpps_own_refusals_of_a_long_prompt_and_of_a_picture_are_mended(agent, endpoint, site, llama_cpp):
    statuses = []

    def real(request):
        statuses.append((answer := relayed(llama_cpp, request)).status)
        return answer

    endpoint.script(call("browse_navigate", url=site.page(PAGES["prose"])), real, finish())
    assert run_goal(agent, "Read the page").ok
    change_settings(agent, llm_context=32_768)
    endpoint.script([call("browse_navigate", url=site.page("Hello")), call("browse_screenshot")], real, finish())
    assert run_goal(agent, "Look at the page").ok
    assert statuses == [400, 500] and "cannot be shown" in endpoint.requests[2].text


def test_ollama_cuts_nothing_from_a_long_page(agent, endpoint, site, ollama, ollama_log):
    turns = iter([[call("browse_navigate", url=site.page(PAGES["controls"])), call("browse_screenshot")], [finish()]])
    counts = []

    def answer(request):
        counts.append(ollama.post(request.path, json=request).json()["usage"]["prompt_tokens"])
        return scripted(next(turns), counts[-1])

    change_settings(agent, llm_model="smol", llm_context=32_768)
    endpoint.answer = answer
    endpoint.routes = {f"/api/{name}": lambda request: relayed(ollama, request) for name in ("ps", "show", "generate")}
    assert run_goal(agent, "Read the page").ok
    assert CONTEXT * 0.6 < counts[1] < CONTEXT - 100 and "truncating" not in "".join(ollama_log)
    assert "cannot be shown" in endpoint.requests[1].text
