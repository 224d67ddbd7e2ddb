"""A model's context window: how many tokens a prompt may take, and how many it does. Pure."""

import json
import re
from collections.abc import Sequence

import attrs

from orvima.agent.model.prompt import Prompt
from orvima.errors import OrvimaError, Reply

# Roughly how a tokenizer with a small vocabulary splits text: short runs of letters or marks, and each digit alone.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,5}| ?[A-Z]{1,2}| ?[!-/:-@\[-`{-~]{1,2}|\n {0,8}| {1,8}|.", re.DOTALL)
# A chat template's own words about tools, and its marks around each message.
_TEMPLATE_TOKENS, _MESSAGE_TOKENS = 120, 8
_PICTURE_TOKENS = 1100
_MOST_FOR_THE_ANSWER = 4096
_MOST_SCALE = 2.5
# Characters of a page. More than the largest would make each turn slow and dear, and `browse_find` reaches the rest.
_USUAL_PAGE, _LARGEST_PAGE = 6500, 40_000


def _estimate(text: str) -> int:
    """Tokens in `text`. No server need share its tokenizer, so this errs on the high side for English."""
    return len(_PIECE.findall(text)) + (len(text.encode(errors="replace")) - len(text)) * 2 // 3


def _estimate_tools(tools: Sequence[Reply]) -> int:
    return _estimate(json.dumps([{"type": "function", "function": each} for each in tools]))


def _estimate_prompt(prompt: Prompt) -> int:
    texts = [*prompt.texts, *(prompt.last.reasoning.values() if prompt.last else ())]
    fixed = _TEMPLATE_TOKENS + _estimate_tools(prompt.tools) + _PICTURE_TOKENS * bool(prompt.picture)
    return fixed + sum(_estimate(each) + _MESSAGE_TOKENS for each in texts)


@attrs.define
class Window:
    # None if nothing has told it. Prompts are then of the usual size, until the server refuses one.
    size: int | None = None
    # Who said so, to follow "as".
    source: str = ""
    how_to_enlarge: str = ""
    # The server's count of tokens for each one estimated here. It only rises.
    _scale: float = 1.0

    @property
    def room(self) -> float:
        """The tokens that a prompt may take. The rest is left for the answer."""
        return self.size - min(self.size // 6, _MOST_FOR_THE_ANSWER) if self.size else float("inf")

    @property
    def page_chars(self) -> int:
        """How much of a page to read at a time."""
        wanted = min(max((self.size or 0) // 2, _USUAL_PAGE), _LARGEST_PAGE)
        return int(max(min(wanted, self.room * 1.5), 500))

    def tokens(self, text: str) -> float:
        return _estimate(text) * self._scale

    def tool_tokens(self, tools: Sequence[Reply]) -> float:
        return _estimate_tools(tools) * self._scale

    def excess(self, prompt: Prompt) -> float:
        """The tokens by which `prompt` is too long; not above 0 if it fits."""
        return _estimate_prompt(prompt) * self._scale - self.room if self.size else 0

    def counted(self, prompt: Prompt, tokens: int) -> None:
        """Learn from the server's count of a prompt."""
        if self.size and not prompt.has_hidden_tokens:
            self._scale = max(self._scale, min(tokens / _estimate_prompt(prompt), _MOST_SCALE))

    def may_have_cut(self, prompt: Prompt, tokens: int) -> bool:
        """Whether the count is so near the end that a server may have dropped part of the prompt, as Ollama does."""
        return bool(self.size and (self.size + self.room) / 2 < tokens <= self.size and not prompt.has_hidden_tokens)

    def overflowed(self, prompt: Prompt, limit: int | None) -> None:
        """Learn that `prompt` was too long, so that the next is shorter."""
        estimate = _estimate_prompt(prompt)
        if limit and (not self.size or limit < self.size):
            self.size, self.source = limit, "the server says"
        elif not limit and (not self.size or estimate * self._scale < self.room / 2):
            self.size, self.source = int(estimate * self._scale * 0.8), "its refusals suggest"
        if self.excess(prompt) <= 0:
            self._scale = self.room / (estimate * 0.8)

    def too_small(self, prompt: Prompt) -> OrvimaError:
        """The error for a prompt that does not fit, even at its shortest."""
        needed = int((self.excess(prompt) + self.room) * 1.2 / 100 + 1) * 100
        return OrvimaError(
            "unavailable",
            f"The model's context is {self.size} tokens, as {self.source}, and this task needs at least {needed}. "
            f"{self.how_to_enlarge}; if ORVIMA_LLM_CONTEXT is set, raise it to match. A shorter goal needs less.",
            context=self.size,
        )
