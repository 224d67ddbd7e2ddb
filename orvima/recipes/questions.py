"""What saving a recipe asks when the steps do not say what was meant. Every interface shows the same questions."""

from collections import Counter
from collections.abc import Mapping

import attrs

from orvima.errors import OrvimaError, Reply


@attrs.define
class Questions:
    """Collects all the open questions in one pass, so that they can be answered together."""

    answers: Mapping[str, str]
    _open: list[Reply] = attrs.Factory(list)
    _topics: Counter[str] = attrs.Factory(Counter)

    def ask(self, topic: str, text: str, choices: Mapping[str, str], other: str = "") -> str:
        """The user's choice. While there is none, the first stands in. `other` describes an answer in free words."""
        self._topics[topic] += 1
        name = topic if self._topics[topic] == 1 else f"{topic}-{self._topics[topic]}"
        answer = self.answers.get(name, "").strip()
        if answer.lower() in choices:
            return answer.lower()
        if answer and other:
            return answer
        if answer:
            raise OrvimaError("bad_argument", f"The answer to {name} must be one of {', '.join(choices)}.")
        listed = [{"answer": key, "means": means} for key, means in choices.items()]
        self._open.append({"id": name, "text": text, "choices": listed} | ({"other": other} if other else {}))
        return next(iter(choices))

    def raise_if_open(self) -> None:
        if self._open:
            asked = " ".join(each["text"] for each in self._open[:3])
            message = f"Nothing was saved yet. {asked} Save again with an answer to each question."
            raise OrvimaError("ambiguous", message, questions=self._open)
