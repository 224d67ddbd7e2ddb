"""Each provider's own forms, from its documentation, its official client or reports that quote its answers."""

import email.utils
import json
import time

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from orvima.agent.model.failures import read_failure
from orvima.agent.model_check import check_model
from orvima.errors import OrvimaError
from tests.agent.conftest import change_settings, run_goal
from tests.support.endpoint import Failure, Raw, call, finish

KEY = "sk-proj-4f9XbQ27LmZt81KdWv03"
NOTE = call("note", text="Kept.") | {"id": "call_1"}
SIGNATURE = "CiQB0e2Kb" * 3000


def error(status, message, headers=None, **fields):
    return Raw({"error": {"message": message, **fields}}, status, headers or {})


def gemini(status, message, *details):
    return Raw([{"error": {"code": status, "message": message, "status": "FAILED", "details": details}}], status)


def said(finish_reason="tool_calls", **message):
    return Raw({"choices": [{"finish_reason": finish_reason, "message": {"role": "assistant", **message}}]})


def output(*items, **fields):
    usage = {"input_tokens": 70, "output_tokens": 7}
    return Raw({"object": "response", "status": "completed", "error": None, "output": items, "usage": usage} | fields)


def function_call(made, number=1):
    ids = {"id": f"fc_{number}", "call_id": f"call_{number}"}
    return {"type": "function_call", "status": "completed", **ids, **made["function"]}


REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}
REMARK = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "phase": "commentary",
          "content": [{"type": "output_text", "text": "Noting.", "annotations": []}]}  # fmt: skip
NEEDS_RESPONSES = error(
    400,
    "Function tools with reasoning_effort are not supported for gpt-6-luna in /v1/chat/completions. To use function "
    "tools, use /v1/responses or set reasoning_effort to 'none'.",
    param="reasoning_effort",
)


def paths(endpoint):
    return [each.path.rpartition("/")[2] for each in endpoint.requests]


@pytest.mark.parametrize(
    "refusal",
    [
        NEEDS_RESPONSES,
        error(400, "Unsupported value.", param="reasoning_effort"),
        error(404, "This model is only supported in v1/responses and not in v1/chat/completions.", param="model"),
        Raw("Not Found", 404),
    ],
)
def test_a_model_that_needs_the_responses_api_gets_it_and_its_reasoning_back(agent, endpoint, refusal):
    turn = [REASONING, REMARK, function_call(NOTE)]
    endpoint.script(refusal)
    endpoint.routes["/v1/responses"] = lambda request: (
        output(*turn) if len(request["input"]) == 1 else output(function_call(finish("Fine."), 2))
    )
    outcome = run_goal(agent, "Say fine")
    assert (outcome.answer, outcome.tokens_in, outcome.tokens_out) == ("Fine.", 140, 14)
    assert paths(endpoint) == ["completions", "responses", "responses"]
    last = endpoint.requests[-1]
    assert (last["model"], last["store"], last["input"][1:4]) == ("gpt-6-luna", False, turn)
    assert (last["input"][4]["type"], last["input"][4]["call_id"]) == ("function_call_output", "call_1")
    assert all(each["strict"] is False and each["name"] and each["parameters"] for each in last["tools"])


def test_responses_reasoning_that_was_not_stored_is_left_out_and_a_picture_is_sent(agent, endpoint, contact):
    change_settings(agent, llm_base=f"{endpoint.url}/responses")
    calls = [function_call(call("browse_navigate", url=contact)), function_call(call("browse_screenshot"), 2)]
    turns = iter([output(REASONING | {"encrypted_content": None}, *calls), output(function_call(finish()))])
    endpoint.routes["/v1/responses"] = lambda request: next(turns)
    assert run_goal(agent, "Look").ok
    items = endpoint.requests[1]["input"]
    assert not any("id" in each for each in items)
    assert "Contact support" in items[-2]["output"]
    assert items[-1]["content"][0]["image_url"].startswith("data:image/jpeg")


def test_behind_a_gateway_with_no_responses_api_the_reasoning_is_turned_off(agent, endpoint):
    endpoint.answer = lambda request: finish() if request.get("reasoning_effort") == "none" else NEEDS_RESPONSES
    assert run_goal(agent, "Say done").ok


def test_azure_gets_its_key_header_and_its_deployment_as_the_model(agent, endpoint):
    deployment = "/openai/deployments/mine"
    change_settings(agent, llm_base=endpoint.url.replace("/v1", f"{deployment}?api-version=2024-10-21"))
    endpoint.routes = {
        f"{deployment}/chat/completions": error(
            400, "The chatCompletion operation does not work with the specified model", code="OperationNotSupported"
        ),
        "/openai/v1/responses": output(function_call(finish())),
    }
    assert run_goal(agent, "Say done").ok
    first, second = endpoint.requests
    assert (first.query, first.headers["api-key"]) == ("api-version=2024-10-21", "sk-test-1")
    assert (second.query, second["model"]) == ("", "mine")


ECHOES = {
    "gemini": {"tool_calls": [NOTE | {"extra_content": {"google": {"thought_signature": SIGNATURE}}}]},
    "openrouter": {"reasoning_details": [{"type": "reasoning.encrypted", "data": SIGNATURE}], "reasoning": "Hm."},
    "deepseek": {"reasoning_content": "Let me think. " * 2000},
    "deepseek, with no thoughts": {"reasoning_content": ""},
    "groq, ollama and vllm": {"reasoning": "Let me think."},
    "mistral": {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "So."}]},
    "anthropic": {},
}  # fmt: skip


@pytest.mark.parametrize("provider", ECHOES)
def test_a_turn_goes_back_as_it_came_with_nothing_added_and_costs_the_page_nothing(agent, endpoint, site, provider):
    message = {"role": "assistant", "content": "", "tool_calls": [NOTE]} | ECHOES[provider]
    url = site.page("".join(f"<p>Line {i} of the page." for i in range(200)))
    endpoint.script(call("browse_navigate", url=url), said(**message, refusal=None, annotations=[]), finish())
    assert run_goal(agent, "Read it").ok
    assert endpoint.requests[2]["messages"][2] == message
    assert "Line 199 of" in endpoint.requests[2].text


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "messages.1.content.0: Invalid `signature` in `thinking` block"),
        gemini(400, "Function call is missing a thought_signature in functionCall parts."),
        error(400, "The reasoning_content in the thinking mode must be passed back to the API."),
    ],
)
def test_a_server_that_refuses_its_own_turn_is_told_it_in_words(agent, endpoint, refusal):
    endpoint.script(NOTE, lambda request: refusal if len(request["messages"]) > 2 else finish())
    assert run_goal(agent, "Note it").ok
    assert 'note {"text": "Kept."}\nok' in endpoint.requests[-1].text


def test_mistral_gets_its_picture_with_no_user_message_after_a_tools(agent, endpoint, contact):
    refusal = Raw({"object": "error", "message": "Unexpected role 'user' after role 'tool'"}, 400)
    endpoint.script([call("browse_navigate", url=contact), call("browse_screenshot")], refusal, finish())
    assert run_goal(agent, "Look").ok
    text, picture = endpoint.requests[2]["messages"][1]["content"]
    assert ("Contact support" in text["text"], picture["type"]) == (True, "image_url")


@pytest.mark.parametrize(
    "refusal",
    [
        error(500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
        error(404, "No endpoints found that support image input", code=404),
    ],
)
def test_a_text_model_is_sent_only_one_picture(agent, endpoint, contact, refusal):
    look = call("browse_screenshot")
    endpoint.script([call("browse_navigate", url=contact), look], refusal, look, finish())
    assert run_goal(agent, "Look").ok
    assert ["data:image" in each.text for each in endpoint.requests] == [False, True, False, False]
    assert "cannot be shown" in endpoint.requests[3].text


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(400, "Failed to call a function.", code="tool_use_failed", failed_generation="<f"), "Failed to call"),
        (error(500, "error parsing tool call: raw='{', err=unexpected end of JSON input"), "unexpected end"),
        (said("function_call_filter: MALFORMED_FUNCTION_CALL"), "MALFORMED"),
        (said("length", content=None), "length"),
    ],
)
def test_a_call_that_the_server_could_not_parse_is_the_models_to_correct(agent, endpoint, answer, words):
    endpoint.script(answer, finish())
    assert run_goal(agent, "Say done").ok
    assert words in endpoint.requests[1].text
    endpoint.script(answer)
    assert words in run_goal(agent, "Say done").answer


QUOTA = "You exceeded your current quota, please check your plan and billing details."
RETRY = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "90s"}
A_DAY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
UPSTREAM = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": "tools.3: too deep"}})
FORBIDDEN = {"detail": [{"type": "extra_forbidden", "loc": ["body", "store"], "msg": "Extra inputs are not permitted"}]}
# The answer; then what the user must read, from the provider and from Orvima.
FAILURES = {
    "openai key": (error(401, f"Incorrect API key provided: {KEY[:8]}********{KEY[-4:]}."), "Incorrect API key", "Check ORVIMA_LLM_KEY"),
    "openai credit": (error(429, QUOTA, code="insufficient_quota"), "exceeded your current quota", "out of credit"),
    "openai wait": (error(429, "Rate limit reached", {"retry-after-ms": "90000", "retry-after": "1"}), "Rate limit", "wait of 90 s"),
    "openai retired": (error(404, "The model `gpt-4o-mini` has been deprecated", code="model_not_found"), "deprecated", "ORVIMA_LLM_MODEL"),
    "anthropic credit": (error(400, "Your credit balance is too low to access the Anthropic API."), "too low", "out of credit"),
    "anthropic overload": (error(529, "Overloaded", {"retry-after": "90"}, type="overloaded_error"), "Overloaded", "wait of 90 s"),
    "gemini key": (gemini(400, "API key not valid. Please pass a valid API key."), "not valid", "Check ORVIMA_LLM_KEY"),
    "gemini wait": (gemini(429, QUOTA, RETRY), "answered 429: You exceeded", "wait of 90 s"),
    "gemini day": (gemini(429, QUOTA, A_DAY, RETRY | {"retryDelay": "2s"}), "exceeded", "used up"),
    "openrouter upstream": (error(400, "Provider returned error", code=400, metadata={"raw": UPSTREAM}), "error: tools.3: too deep", "ORVIMA_LLM_MODEL"),
    "openrouter 200": (error(200, "Insufficient credits", code=402), "answered 402", "out of credit"),
    "openrouter choice": (Raw({"choices": [{"message": {"content": ""}, "error": {"code": 400, "message": "Upstream quit"}}]}), "Upstream quit", "ORVIMA_LLM_MODEL"),
    "openrouter moderation": (error(403, "This model requires moderation", metadata={"reasons": ["violence"]}), "violence", "content filter"),
    "azure filter": (error(400, "The response was filtered", code="content_filter"), "was filtered", "content filter"),
    "azure filtered answer": (said("content_filter"), "content_filter", "content filter"),
    "azure wait": (error(429, "Token rate limit exceeded. Please retry after 90 seconds.", code="429"), "Token rate", "wait of 90 s"),
    "groq wait": (error(429, "Rate limit reached: Limit 6000, Used 5034. Please try again in 1m30.2s."), "Limit 6000", "wait of 90 s"),
    "deepseek credit": (error(402, "Insufficient Balance"), "Insufficient Balance", "out of credit"),
    "mistral validation": (Raw({"object": "error", "message": FORBIDDEN}, 422), "body.store Extra inputs", "ORVIMA_LLM_MODEL"),
    "mistral key": (Raw({"detail": "Unauthorized"}, 401), "401: Unauthorized.", "Check ORVIMA_LLM_KEY"),
    "ollama tools": (error(400, "library/gemma:latest does not support tools"), "does not support tools", "Turn on"),
    "llama.cpp tools": (error(500, "tools param requires --jinja flag"), "--jinja", "Turn on"),
    "vllm tools": (error(400, '"auto" tool choice requires --enable-auto-tool-choice'), "--enable-auto", "Turn on"),
    "lm studio": (Raw({"error": "No models loaded. Please load a model."}, 400), "400: No models loaded", "ORVIMA_LLM_MODEL"),
    "a proxy": (Raw("<html><title>Sign in &amp; go</title><body>" + "x" * 9000), "titled Sign in & go", "ORVIMA_LLM_BASE"),
    "a redirect": (Raw("", 308, {"Location": "/api/v1"}), "moved to /api/v1", "ORVIMA_LLM_BASE"),
    "the key, cut": (error(400, f"Bad \x1b[2J header {'x' * 570} Bearer {KEY[:20]}"), "Bad [2J header", "ORVIMA_LLM_BASE"),
}  # fmt: skip


@pytest.mark.parametrize("case", FAILURES)
def test_a_failure_shows_its_real_reason_and_a_next_step_at_once_and_never_the_key(agent, endpoint, case):
    answer, reason, advice = FAILURES[case]
    change_settings(agent, llm_key=KEY, llm_base=f"{endpoint.url}?key=query-secret")
    endpoint.script(answer)
    outcome = run_goal(agent, "Say done")
    assert not outcome.ok and reason in outcome.answer and advice in outcome.answer, outcome.answer
    assert not any(each in outcome.answer for each in (KEY[:8], KEY[-4:], "query-secret"))
    assert paths(endpoint).count("completions") == 1


def test_a_wait_in_geminis_body_is_kept_to(agent, endpoint):
    times = []
    limited = gemini(429, QUOTA, RETRY | {"retryDelay": "0.9s"})
    endpoint.answer = lambda request: times.append(time.monotonic()) or (limited if len(times) == 1 else finish())
    assert run_goal(agent, "Say done").ok
    assert times[1] - times[0] >= 0.9


def test_a_wait_may_be_given_as_a_moment():
    moment = time.time() + 1000
    reset = {"error": {"message": "Slow down", "metadata": {"headers": {"X-RateLimit-Reset": f"{moment * 1000:.0f}"}}}}
    assert 900 < read_failure(429, {"retry-after": email.utils.formatdate(moment, usegmt=True)}, "").wait < 1001
    assert 900 < read_failure(429, {}, reset).wait < 1001


def test_a_failed_response_gives_its_reason(agent, endpoint):
    change_settings(agent, llm_base=f"{endpoint.url}/responses")
    endpoint.routes["/v1/responses"] = output(status="failed", error={"code": "invalid_prompt", "message": "Flagged."})
    assert "Flagged" in run_goal(agent, "Say done").answer


def test_an_unknown_model_gets_the_servers_list(agent, endpoint):
    endpoint.script(error(404, "model 'gpt-6-luna' not found"))
    endpoint.routes["/v1/models"] = Raw({"data": [{"id": "qwen3:8b"}]})
    assert "not found. Set ORVIMA_LLM_MODEL to one of the server's models: qwen3:8b" in run_goal(agent, "Hi").answer


NAMES = "error message detail details metadata raw choices code msg loc retryDelay finish_reason reasons"
BODIES = st.recursive(
    st.none() | st.integers() | st.text(max_size=9) | st.sampled_from(["context length is 1,", "try again in 1.2.3s"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=4),
    max_leaves=12,
)


@given(st.sampled_from([200, 400, 429, 500]), st.text(max_size=12), BODIES)
def test_any_body_can_be_read_as_a_failure(status, after, body):
    failure = read_failure(status, {"retry-after": after}, body)
    assert failure.wait >= 0 and isinstance(failure.reason, str)


def doctor(agent):
    try:
        return trio.run(check_model, agent.dispatcher.settings)
    except OrvimaError as failure:
        return f"FAIL {failure}"


def test_doctor_makes_a_tool_call_and_sends_its_result_back(agent, endpoint):
    endpoint.script(NEEDS_RESPONSES)
    endpoint.routes = {"/v1/responses": output(function_call(finish())), "/v1/models": Failure(401, "x-api-key needed")}
    assert doctor(agent).startswith("gpt-6-luna made a tool call through Responses")
    assert endpoint.requests[-1]["input"][-1]["type"] == "function_call_output"


@pytest.mark.parametrize(
    ("answer", "context", "words"),
    [("Ready!", None, "no tool call ('Ready!')"), (Failure(503, "Loading"), None, "Loading"), (finish(), 1024, "1024")],
)
def test_doctor_fails_a_model_that_is_listed_but_cannot_work(agent, endpoint, answer, context, words):
    change_settings(agent, llm_context=context)
    endpoint.script(answer)
    endpoint.routes["/v1/models"] = Raw({"data": [{"id": "gpt-6-luna"}]})
    found = doctor(agent)
    assert found.startswith("FAIL") and words in found
