"""Prompts are fitted to the model's context. `test_local_models.py` checks the same with a real tokenizer."""

import json
import re

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from orvima.agent.memory import Memory
from orvima.agent.model.context import Window
from orvima.agent.model.prompt import ModelReply, ToolCall
from orvima.agent.model_check import check_model
from orvima.errors import OrvimaError
from orvima.settings import Inputs
from tests.agent.conftest import change_settings, run_goal
from tests.agent.test_research import start
from tests.support.endpoint import Failure, Raw, call, finish


def tokens(request):
    return len(json.dumps([request["messages"], request["tools"]], ensure_ascii=False)) // 3


def rows_in(request):
    return [int(each) for each in re.findall(r"Part (\d+) is in", request.text)]


@pytest.fixture
def parts(site):
    return site.page("".join(f"<p>Part {i} is in warehouse {i % 7}. <button>Details</button>" for i in range(900)))


@pytest.mark.parametrize("tool", ["browse_snapshot", "browse_extract"])
def test_a_4k_model_reads_on_through_a_long_page_and_misses_nothing(agent, endpoint, parts, tool):
    change_settings(agent, llm_context=4096)

    def read_on(request):
        if len(endpoint.requests) == 5:
            return finish()
        cursor = re.search(rf'{tool} with cursor "(.*?)"', request.text)[1]
        return [f"Turn {len(endpoint.requests)}. " * 30, call("note", text=cursor * 20), call(tool, cursor=cursor)]

    endpoint.script([call("browse_navigate", url=parts), call(tool)], read_on)
    assert run_goal(agent, "Go through the parts").ok
    assert max(map(tokens, endpoint.requests)) < 4096
    seen = {row for each in endpoint.requests for row in rows_in(each)}
    assert len(seen) > 80 and seen == set(range(len(seen)))


def test_a_larger_context_gets_more_of_the_page_and_every_tool(agent, endpoint, parts):
    shown = []
    for context in (4096, None, 32_768, 1_000_000):
        change_settings(agent, llm_context=context)
        endpoint.script(call("browse_navigate", url=parts), finish())
        assert run_goal(agent, "Read it").ok
        shown.append(len(rows_in(endpoint.requests[1])))
        assert ("browse_drag" in endpoint.requests[1].tools) == (context != 4096)
    assert shown == sorted(set(shown)) and shown[0] > 20 and shown[-1] < 900


def test_a_turn_of_many_long_replies_still_fits_4k(agent, endpoint, parts):
    change_settings(agent, llm_context=4096)
    finds = [call("browse_find", text=f"Part {i}") for i in range(15)]
    endpoint.script([call("browse_navigate", url=parts), *finds], finish())
    outcome = run_goal(agent, "Find the parts")
    assert outcome.ok and tokens(endpoint.requests[1]) < 4096, outcome.answer


def test_a_small_model_can_load_a_tool_that_it_was_not_shown(agent, endpoint):
    change_settings(agent, llm_context=4096)
    endpoint.script(call("load_tool", name="browse_drug"), call("load_tool", name="browse_drag"), finish())
    assert run_goal(agent, "Drag it").ok
    first, second, third = endpoint.requests
    assert "browse_drag" in first["tools"][-1]["function"]["description"] and "browse_drag" not in first.tools
    assert "no tool 'browse_drug'" in second.text and "browse_drag" in third.tools


@pytest.mark.parametrize(("context", "goal"), [(1024, "Say done"), (4096, "Say done, and be quick. " * 400)])
def test_what_cannot_fit_is_not_sent(agent, endpoint, context, goal):
    change_settings(agent, llm_context=context)
    answer = run_goal(agent, goal).answer
    assert f"context is {context} tokens, as ORVIMA_LLM_CONTEXT says" in answer and not endpoint.requests


def listed(**entry):
    return Raw({"data": [{"id": "other", "context_length": 99}, {"id": "m", **entry}]})


SERVERS = {
    "vllm": ({"/v1/models": listed(max_model_len=5000)}, 5000),
    "openrouter": ({"/v1/models": listed(context_length=5000)}, 5000),
    "groq": ({"/v1/models": listed(context_window=5000)}, 5000),
    "mistral": ({"/v1/models": listed(max_context_length=5000)}, 5000),
    "llama.cpp": ({"/props": Raw({"default_generation_settings": {"n_ctx": 5000}})}, 5000),
    "lm studio": ({"/api/v0/models": listed(state="loaded", max_context_length=99999, loaded_context_length=5000)}, 5000),
    "lm studio, not loaded": ({"/api/v0/models": listed(state="not-loaded", max_context_length=99999)}, 4096),
    "ollama": ({"/api/ps": Raw({"models": [{"name": "m:latest", "context_length": 5000}]})}, 5000),
    "older ollama": ({"/api/ps": Raw({"models": []}), "/api/show": Raw({"parameters": "top_k 4\nnum_ctx   5000"})}, 5000),
    "older ollama, as it comes": ({"/v1/models": listed(owned_by="library")}, 4096),
}  # fmt: skip


@pytest.mark.parametrize("server", SERVERS)
def test_the_context_is_found_from_the_server_and_the_setting_cannot_raise_it(agent, endpoint, server):
    endpoint.routes, context = SERVERS[server]
    endpoint.script(finish())
    for given_context, used in ((None, context), (4000, 4000), (9000, 5000 if context == 5000 else 9000)):
        settings = agent.dispatcher.settings._replace(llm_model="m", llm_context=given_context)
        assert f"context is {used} tokens" in trio.run(check_model, settings)


def test_lm_studio_is_asked_again_once_it_has_loaded_the_model(agent, endpoint):
    change_settings(agent, llm_model="m")
    endpoint.routes["/api/v0/models"] = lambda request: (
        listed(state="loaded", loaded_context_length=32_768) if endpoint.requests else listed(state="not-loaded")
    )
    endpoint.script(call("note", text="Kept."), finish())
    assert run_goal(agent, "Note it").ok
    assert ["browse_drag" in each.tools for each in endpoint.requests] == [False, True]


OVERFLOWS = {
    "openai and vllm": (400, "This model's maximum context length is 4096 tokens. However, you requested 7000 tokens."),
    "anthropic": (400, "prompt is too long: 7000 tokens > 4096 maximum"),
    "gemini": (400, "The input token count (7000) exceeds the maximum number of tokens allowed (4096)."),
    "llama.cpp": (400, "request (7000 tokens) exceeds the available context size (4096 tokens), try increasing it"),
    "lm studio": (400, "The number of tokens to keep is greater than the context length (n_keep: 7000 >= n_ctx: 4096)."),
    "groq": (413, "Request too large for model `m` on tokens per minute (TPM): Limit 4096, Requested 7000"),
    "mistral": (400, "Prompt contains 7000 tokens, too large for model with 4096 maximum context length"),
    "no number": (400, "Your input exceeds the context window of this model."),
}  # fmt: skip


@pytest.mark.parametrize("server", OVERFLOWS)
def test_a_prompt_that_is_refused_as_too_long_is_made_again(agent, endpoint, parts, server):
    turns = iter([call("browse_navigate", url=parts), finish()])
    endpoint.answer = lambda request: Failure(*OVERFLOWS[server]) if tokens(request) > 4096 else next(turns)
    assert run_goal(agent, "Read it").ok
    assert rows_in(endpoint.requests[-1])
    assert len(endpoint.requests) == 3 or server == "no number"


def test_a_server_that_refuses_every_size_ends_with_a_clear_message(agent, endpoint):
    endpoint.script(Failure(*OVERFLOWS["no number"]))
    assert "ORVIMA_LLM_CONTEXT" in run_goal(agent, "Say done").answer
    assert len(endpoint.requests) <= 5


def test_the_answer_to_a_prompt_that_was_silently_cut_is_not_used(agent, endpoint, parts):
    change_settings(agent, llm_context=4096)
    lost = {"message": {"tool_calls": [finish("What goal?")]}}
    cut = Raw({"choices": [lost], "usage": {"prompt_tokens": 4096}})
    endpoint.script(call("browse_navigate", url=parts), cut, finish("Read."))
    assert run_goal(agent, "Read it").answer == "Read."
    assert tokens(endpoint.requests[2]) < tokens(endpoint.requests[1])


def test_research_fits_its_workers_and_its_evidence(agent, endpoint, site):
    change_settings(agent, llm_context=4096)
    url = site.page("".join(f"<p>Part {i} is in warehouse {i % 7}. " + "It is very heavy. " * 20 for i in range(99)))

    def answer(request):
        if request.tools == ["finish"] or len(endpoint.requests) == 3:
            return finish("Heavy.")
        quotes = [f"Part 0 is in warehouse 0. {'It is very heavy. ' * (i + 10 * len(endpoint.requests) - 9)}" for i in range(10)]  # fmt: skip
        return [call("cite", quote=each, claim="It weighs a lot. " * 25) for each in quotes]

    endpoint.answer = answer
    assert start(agent, urls=[url]).result(200).answer.count("\n  > Part 0") == 20
    assert max(map(tokens, endpoint.requests)) < 4096
    change_settings(agent, llm_context=600)
    assert "ORVIMA_LLM_CONTEXT says" in start(agent, urls=[url]).result(200).answer


TEXTS = st.builds(str.__mul__, st.text('aZ9 \n"é語', min_size=1, max_size=6), st.integers(1, 2000))


@given(st.integers(4096, 20_000), TEXTS, st.lists(TEXTS, min_size=1, max_size=3), TEXTS)
def test_any_turn_is_cut_to_fit_and_keeps_the_goal_and_the_notes(size, page, results, reasoning):
    memory = Memory("Act.", "The goal.", Window(size))
    assert memory.note("The code is 4417.")
    memory.note(reasoning[:2000])
    calls = [ToolCall("c", "browse_find", {"text": each}) for each in results]
    memory.turn(ModelReply("", calls, {"reasoning": reasoning}), results)
    prompt, _ = memory.prompt([], page, None, "")
    assert memory.window.excess(prompt) <= 0
    assert prompt.goal == "The goal." and "4417" in prompt.state


def test_the_setting_is_read_as_people_write_it():
    def read(text):
        return Inputs({}, {"ORVIMA_LLM_CONTEXT": text}, ".").settings().llm_context

    assert [*map(read, ("4096", "32K", "128,000", ""))] == [4096, 32768, 128_000, None]
    for bad in ("0", "-1", "big", "4.5"):
        with pytest.raises(OrvimaError, match="ORVIMA_LLM_CONTEXT"):
            read(bad)
