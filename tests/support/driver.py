"""Drives a session from plain test code: `web.click(ref=...)` calls `browse_click`."""

import re

from orvima.gate.ledger import Answer
from orvima.session.caller import Caller
from orvima.tools.render import as_text


def refs_in(text, label, row=""):
    """The refs that follow `label`, such as `button "Save"`, on the lines that hold `row`."""
    lines = [line for line in text.splitlines() if row in line and not line.startswith("- ")]
    return [ref for line in lines for ref in re.findall(re.escape(label) + r" \[((?:f\d+:)?e\d+)\]", line)]


def ref_in(reply, label, row=""):
    text = "\n".join(reply.get(field, "") for field in ("page", "changes", "meanwhile", "matches", "in_view"))
    refs = refs_in(text, label, row)
    assert refs, f"no {label} in:\n{as_text(reply)}"
    return refs[0]


class Driver:
    def __init__(self, portal, dispatcher, site):
        self.portal = portal
        self.dispatcher = dispatcher
        self.site = site
        self.opened = {}

    def __getattr__(self, name):
        return lambda **args: self.portal.call(self.dispatcher.call, f"browse_{name}", args)

    def call(self, tool, /, **args):
        """A tool of any toolset, by its full name."""
        return self.portal.call(self.dispatcher.call, tool, args)

    def answering(self, approve=True, remember=False):
        """From now on a human answers every question so. Returns the list that the questions join."""
        questions = []

        async def ask(question):
            questions.append(question)
            return Answer(approve, remember)

        self.dispatcher = self.dispatcher.acting_for(Caller(ask=ask, patient=True))
        return questions

    def start(self, name, /, **args):
        """Begin a call and return its future."""
        return self.portal.start_task_soon(self.dispatcher.call, f"browse_{name}", args)

    def open(self, html, **options):
        self.opened = self.navigate(url=self.site.page(html, **options))
        assert self.opened["ok"], self.opened
        return self.opened.get("page", "")

    def ref(self, label, row=""):
        """A ref from the outline that `open` got."""
        return ref_in(self.opened, label, row)

    def js(self, expression):
        reply = self.eval(expression=expression)
        assert reply["ok"], reply
        return reply["result"]

    @property
    def log(self):
        """What the page says really happened to it."""
        return self.js("log")
