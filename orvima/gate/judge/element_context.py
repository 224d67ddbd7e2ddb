"""A control with its surroundings. This is all that the judge is told about a page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from orvima.gate.judge.tokens import is_forgery_token, is_renewed
from orvima.redact import MASK


@attrs.frozen
class Headings:
    """What names a field besides its label. It is judged and never shown. A text field has only a key."""

    # Its name in the markup.
    key: str = ""
    column: str = ""
    # For an option, the name of its field.
    owner: str = ""
    # The nearest legend, caption or heading above it.
    section: str = ""
    # The column and the label of each box in its row.
    row_choices: Sequence[str] = attrs.field(default=(), converter=tuple[str, ...])


def _with_headings(read: Mapping[str, Any]) -> dict[str, Any]:
    return {**read, "headings": Headings(**read.get("headings", {}))}


@attrs.frozen
class Field:
    label: str
    # text, lines, search, choice, toggle, file, hidden, card, card-code, password or new-password.
    kind: str = "text"
    # Passwords and card numbers come masked.
    value: str = ""
    changed: bool = False
    # It holds a code, a key or a token.
    code: bool = False
    # Read only if it was changed.
    headings: Headings = attrs.field(default=Headings(), repr=False)


def _without_tokens(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        if field.kind != "hidden":
            yield field
        elif not is_renewed(field.label):
            yield attrs.evolve(field, value=MASK) if is_forgery_token(field.label, field.value) else field


@attrs.frozen(kw_only=True)
class ElementContext:
    role: str = "button"
    name: str = ""
    # Its visible text and its tooltip. Either may say more than its accessible name.
    shown: str = ""
    tip: str = ""
    # The names in its markup: id, classes and icon.
    hints: str = ""
    # Where a link leads. Empty if a script takes the click.
    href: str = ""
    # The words of its own block, row or dialog; then what lies a little further out.
    around: str = ""
    wider: str = ""
    # The part of `around` that comes after it.
    trailing: str = ""
    headings: Headings = attrs.field(default=Headings(), repr=False)
    title: str = ""
    url: str = ""
    origin: str = ""
    # How using it submits: get, post, or script for a form that names neither. Empty if it submits nothing.
    method: str = ""
    action: str = ""
    fields: tuple[Field, ...] = ()
    # Never shown or judged: the whole value of each field but a password, and the lines that masking changed.
    values: str = attrs.field(default="", repr=False)
    hidden: tuple[Sequence[str], ...] = attrs.field(default=(), repr=False)
    unmasked: str = attrs.field(default="", repr=False)

    in_dialog: bool = False
    in_row: bool = False
    # Its row is part of a form, and has only fields with nothing in them.
    in_blank_row: bool = False
    in_navigation: bool = False
    # One of many like it: a toolbar, a calendar, a set of sizes.
    in_set: bool = False
    # Its markup puts it in a carousel or among the links to a list's other pages.
    in_pager: bool = False
    # It is one of the toggles in the toolbar of a text editor.
    formats: bool = False
    heads_column: bool = False
    # It says that it opens, closes or stays pressed.
    discloses: bool = False
    # Its markup shows that it only opens a dialog, a menu, a form or a section.
    opens: bool = False
    # The words on the other buttons of its block.
    beside: tuple[str, ...] = ()
    # Whether a checkbox or a switch is on now.
    checked: bool | None = None
    # Its value waits for a submit button.
    deferred: bool = False
    # Its markup shows that a change is sent at once.
    saves_itself: bool = False
    # It moves options between two lists of such a form.
    moves_options: bool = False
    takes_text: bool = False
    multiline: bool = False
    # Sized for paragraphs, unlike a chat box.
    tall: bool = False
    # It follows the transcript of a chat.
    under_log: bool = False
    # "terminal" or "cell" if it is part of one, and the code that is written there.
    runs: str = ""
    code: str = ""
    # What Enter in this field stands for: the option in focus, the form's default button, or the button beside it.
    partner: "ElementContext | None" = None
    # With no form, the other buttons that it may stand for.
    neighbours: tuple["ElementContext", ...] = ()

    @classmethod
    def of(cls, read: Mapping[str, Any]) -> "ElementContext":
        """Build one from the answer of `page/script/context/`."""
        fields = tuple(_without_tokens(Field(**_with_headings(each)) for each in read["fields"]))
        hidden = tuple((name, value) for name, value in read.get("hidden", ()) if not is_renewed(name))
        partner = cls.of(read["partner"]) if read.get("partner") else None
        neighbours = tuple(map(cls.of, read.get("neighbours", ())))
        built: dict[str, Any] = {"fields": fields, "hidden": hidden, "partner": partner, "neighbours": neighbours}
        return cls(**_with_headings(read) | built)

    @property
    def is_browser_warning(self) -> bool:
        return self.url.startswith("chrome-error:")

    @property
    def posts(self) -> bool:
        return self.method in ("post", "script")
