"""The wire format of the Responses API. Pure."""

from orvima.agent.model.prompt import ModelReply, Prompt, ToolCall
from orvima.errors import Reply


def request(prompt: Prompt) -> Reply:
    items: list[Reply] = [{"role": "user", "content": prompt.goal}]
    if prompt.last:
        items += _output_items(prompt.last)
        items += [
            {"type": "function_call_output", "call_id": call.id, "output": result}
            for call, result in zip(prompt.last.calls, prompt.results, strict=False)
        ] or [{"role": "user", "content": prompt.results[0]}]
    items[-1]["output" if "output" in items[-1] else "content"] += prompt.state
    if prompt.picture:
        picture = {"type": "input_image", "image_url": prompt.picture, "detail": "auto"}
        items.append({"role": "user", "content": [picture]})
    return {
        "instructions": prompt.instructions,
        "input": items,
        # A strict tool must be given every one of its arguments, and this API makes a tool strict if it can.
        "tools": [{"type": "function", "strict": False, **each} for each in prompt.tools],
        # Otherwise the provider keeps the user's pages. With nothing stored, the reasoning has to travel.
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }


def _output_items(said: ModelReply) -> list[Reply]:
    """The model's last turn. Encrypted reasoning is accepted only with the items that followed it, in their order."""
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in said.calls
    ]
    if "output" not in said.echo:
        return [*([{"role": "assistant", "content": said.text or "…"}] if said.text or not calls else []), *calls]
    items = []
    for item in said.echo["output"]:
        if item["type"] != "function_call":
            items.append(item)
        elif calls:
            items.append(item | calls.pop(0))
        else:  # The planner took only the first calls.
            break
    while items and items[-1]["type"] == "reasoning":
        items.pop()
    return items


def reply(answer: Reply) -> ModelReply:
    usage = answer.get("usage") or {}
    output = [item for item in answer["output"] if item["type"] in ("reasoning", "message", "function_call")]
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    reasoning = [item for item in output if item["type"] == "reasoning"]
    # Reasoning that is only an id refers to something that was not stored.
    can_echo = reasoning and all(item.get("encrypted_content") for item in reasoning)
    return ModelReply(
        " ".join(part.get("text") or part.get("refusal") or "" for part in parts).strip(),
        [
            ToolCall.read(item.get("call_id"), item.get("name"), item.get("arguments"), {})
            for item in output
            if item["type"] == "function_call"
        ],
        echo={"output": output} if can_echo else {},
        problem=str((answer.get("incomplete_details") or {}).get("reason") or ""),
        tokens_in=int(usage.get("input_tokens") or 0),
        tokens_out=int(usage.get("output_tokens") or 0),
    )
