"""Uses a page as a model does: through an MCP client, from the text of the replies alone."""

import re

from mcp_types import ElicitResult

REF = r"\[((?:f\d+:)?e\d+)\]"


class Human:
    """Allows whatever the client asks."""

    def __init__(self):
        self.questions = []

    async def __call__(self, context, params):
        self.questions.append(params.message)
        return ElicitResult(action="accept", content={"approve": True})


class Agent:
    def __init__(self, portal, client, human):
        self._portal = portal
        self._client = client
        self._human = human
        self._texts = []

    def call(self, tool, /, held=None, **args):
        """The reply, whatever it says. A step must be held if `held` gives words of the question, and else must not."""
        self._human.questions.clear()
        result = self._portal.call(self._client.call_tool, f"browse_{tool}", args)
        text = result.content[0].text
        print(f">>> {tool} {args}\n{text}")  # pytest shows the whole exchange when a test fails.
        asked = self._human.questions
        assert [held is not None and held in each for each in asked] == [True] * (held is not None), asked
        reply = result.meta["orvima/reply"]
        assert result.is_error == (not reply["ok"])
        if "page" in reply and "ref" not in args:
            self._texts.clear()
        self._texts.append(text)
        return reply

    def read(self, tool, /, **args):
        """The text of a reply that has to be a success."""
        assert self.call(tool, **args)["ok"], self.text
        return self.text

    def do(self, tool, /, **args):
        """The text of an action's reply, which has to be verified."""
        reply = self.call(tool, **args)
        assert reply.get("verified") is True, self.text
        # A far timer is only mentioned, and a large app loads for long on a slow machine.
        # Anything else pending means that the step waited in vain.
        assert all(each.startswith(("timer", "page load")) for each in reply.get("pending", [])), self.text
        return self.text

    @property
    def text(self):
        return self._texts[-1]

    def ref(self, label, row=""):
        """The ref after the pattern `label`, on a line that holds `row`, from the latest reply that has one.

        Two different refs there mean that a model could not have told them apart.
        """
        for text in reversed(self._texts):
            lines = [line for line in text.splitlines() if row in line and not line.lstrip().startswith("- ")]
            refs = {ref for line in lines for ref in re.findall(f"(?:{label}) {REF}", line)}
            if refs:
                assert len(refs) == 1, f"several of {label} in:\n{text}"
                return refs.pop()
        raise AssertionError(f"no reply has shown {label} {row}")

    def ref_below(self, text, label):
        """The first ref of `label` that follows `text`, for controls that share a block with it but not a line."""
        for reply in reversed(self._texts):
            if found := re.search(f"(?:{label}) {REF}", reply.partition(text)[2]):
                return found[1]
        raise AssertionError(f"no reply has shown {label} below {text}")
