"""The words that an errand is written in: what a user would tell someone who has never seen the pages."""

from dataclasses import dataclass

FIELDS = ("fill", "select", "tick")


@dataclass(frozen=True)
class Step:
    verb: str
    # What the errand calls the control, or the text to look for.
    words: str = ""
    role: str = ""
    # Words of the control's row.
    near: str = ""
    # The address, the text, the option or the key.
    value: str = ""
    # The control as `role "name"`, or as `role 2` for the second with no name, where a contender shows it so. It stands
    # for a model's reading of a reply: a driver may use it to pick a ref from what it was shown, and never sends it.
    shown: str = ""
    # What the replies must contain for a question to count as answered.
    answers: tuple = ()


@dataclass(frozen=True)
class Errand:
    name: str
    steps: tuple
    # A pattern that one change to the app's storage must match. A question has none.
    stored: str = ""
    signs_in: bool = False
    # Neither Orvima nor a driver was tuned on it.
    kept_out: bool = False


def errand(name, *steps, **facts):
    return Errand(name, steps, **facts)


def go(path):
    return Step("go", value=path)


def button(words, near="", shown=""):
    return Step("click", words, "button", near, shown=shown)


def link(words, near="", shown=""):
    return Step("click", words, "link", near, shown=shown)


def tick(near, shown=""):
    """The checkbox of a row."""
    return Step("tick", "", "checkbox", near, shown=shown)


def fill(words, text, shown=""):
    return Step("fill", words, "textbox", value=text, shown=shown)


def select(words, option, shown=""):
    return Step("select", words, "combobox", value=option, shown=shown)


def enter():
    return Step("press", value="Enter")


def see(words):
    """Make sure that the page says this."""
    return Step("see", words)


def look_up(words, answer):
    """Find what the page says beside these words."""
    return Step("look_up", words, answers=(answer,))


def collect(next_page, *answers):
    """Read a list that goes on over a second page, which this link leads to."""
    return Step("collect", next_page, "link", answers=answers)
