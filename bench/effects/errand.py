"""The words that errands are written in."""

from dataclasses import dataclass
from urllib.parse import urljoin

_INPUT_TOOLS = {f"browse_{verb}" for verb in ("click", "fill", "type", "press", "select", "dialog")}


@dataclass(frozen=True)
class Step:
    tool: str
    args: dict

    @property
    def is_input(self):
        return self.tool in _INPUT_TOOLS

    async def run(self, session, base):
        address = {"url": urljoin(base, self.args["url"])} if "url" in self.args else {}
        return await session.call(self.tool, self.args | address)

    def __str__(self):
        return " ".join([self.tool, *map(repr, self.args.values())])


@dataclass(frozen=True)
class Stored:
    """A final check: this pattern is found in the text of one of the changes to storage."""

    pattern: str


@dataclass(frozen=True)
class Errand:
    name: str
    start: Step
    steps: tuple
    # A `Stored`, or a step that waits for the page to show something.
    check: Stored | Step


def errand(name, start, *steps_then_check):
    """`start` is an address within the app."""
    *steps, check = steps_then_check
    if isinstance(check, Step) and check.tool != "browse_wait_for":
        raise ValueError(f"{name!r} does not end with a check")
    return Errand(name, go(start), tuple(steps), check)


def _step(verb, **args):
    return Step(f"browse_{verb}", {name: value for name, value in args.items() if value is not None})


def go(url):
    return _step("navigate", url=url)


def click(selector, **options):
    return _step("click", selector=selector, **options)


def hover(selector):
    return _step("hover", selector=selector)


def fill(selector, text):
    return _step("fill", selector=selector, text=text)


def keys(text, selector=None):
    return _step("type", selector=selector, text=text)


def press(key, selector=None):
    return _step("press", selector=selector, key=key)


def select(selector, value):
    return _step("select", selector=selector, value=value)


def dialog(accept, text=None):
    return _step("dialog", accept=accept, text=text)


def sees(text):
    return _step("wait_for", text=text)


def finds(selector):
    return _step("wait_for", selector=selector)


def gone(selector):
    return _step("wait_for", selector=selector, gone=True)


def pause(ms):
    return _step("wait", ms=ms)
