"""The wire format of the Chat Completions API, with the fields that providers add to it. Pure."""

from orvima.agent.model.prompt import ModelReply, Prompt, ToolCall
from orvima.errors import Reply

# A field goes back only to a server that sent it, because some refuse any field that they do not know.
_PLAIN_REASONING = ("reasoning_content", "reasoning")
_SIGNED_REASONING = ("reasoning_details", "thinking_blocks", "extra_content", "reasoning_opaque")


def request(prompt: Prompt) -> Reply:
    messages: list[Reply] = [
        {"role": "system", "content": prompt.instructions},
        {"role": "user", "content": prompt.goal},
    ]
    if prompt.last:
        messages.append(_assistant_message(prompt.last))
        messages += [
            {"role": "tool", "tool_call_id": call.id, "content": result}
            for call, result in zip(prompt.last.calls, prompt.results, strict=False)
        ] or [{"role": "user", "content": prompt.results[0]}]
    messages[-1]["content"] += prompt.state
    if prompt.picture:
        parts: list[Reply] = [{"type": "image_url", "image_url": {"url": prompt.picture}}]
        if messages[-1]["role"] == "user":
            parts.insert(0, {"type": "text", "text": messages.pop()["content"]})
        messages.append({"role": "user", "content": parts})
    return {"messages": messages, "tools": [{"type": "function", "function": each} for each in prompt.tools]}


def _assistant_message(said: ModelReply) -> Reply:
    message: Reply = {"role": "assistant", "content": said.text or ("" if said.calls else "…"), **said.reasoning}
    message |= {name: said.echo[name] for name in _SIGNED_REASONING if name in said.echo}
    if thinking := said.echo.get("content"):
        message["content"] = [*thinking, *([{"type": "text", "text": said.text}] if said.text else [])]
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}} | call.echo
        for call in said.calls
    ]
    return message | ({"tool_calls": calls} if calls else {})


def reply(answer: Reply) -> ModelReply:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    message = choice.get("message") or {}
    echo = {name: message[name] for name in _SIGNED_REASONING if message.get(name)}
    text = message.get("content") or message.get("refusal") or ""
    if not isinstance(text, str):  # Mistral's reasoning models answer in parts.
        if thinking := [part for part in text if part.get("type") == "thinking"]:
            echo["content"] = thinking
        text = " ".join(part.get("text") or "" for part in text)
    reason = str(choice["finish_reason"] if not message else choice.get("finish_reason"))
    return ModelReply(
        text.rpartition("</think>")[2].strip(),
        [_tool_call(each) for each in message.get("tool_calls") or ()],
        {name: message[name] for name in _PLAIN_REASONING if isinstance(message.get(name), str)},
        echo,
        reason if reason == "length" or "filter" in reason or "malformed" in reason.lower() else "",
        int(usage.get("prompt_tokens") or 0),
        int(usage.get("completion_tokens") or 0),
    )


def _tool_call(given: Reply) -> ToolCall:
    function = given.get("function") or {}
    echo = {key: value for key, value in given.items() if value and key not in ("id", "type", "function", "index")}
    return ToolCall.read(given.get("id"), function.get("name"), function.get("arguments"), echo)
