"""Fields that decide what someone may do: their roles and groups, and the choices in a table of permissions."""

from orvima.gate.judge.element_context import ElementContext, Field, Headings
from orvima.gate.judge.lexicon import spaced
from orvima.gate.judge.links import edits_an_account, is_for_rights
from orvima.gate.judge.text import Text, read_text


def changes_rights(context: ElementContext) -> bool:
    """Whether such a field is among the changed ones that the control submits. A GET only filters by it."""
    changed = [each for each in context.fields if each.changed and each.kind not in ("hidden", "search")]
    if context.method == "get":
        return False
    chosen = [each for each in changed if each.kind in ("toggle", "choice") and not _read(each.label).has("calm")]
    if chosen and context.posts and is_for_rights(context.action or context.url):
        return True
    if any(_is_about_use(each) for each in chosen) and edits_an_account(context.action or context.url):
        return True
    return any(_sets_rights(each, context) for each in changed)


def is_about_rights(control: ElementContext) -> bool:
    """Whether the control is itself such a field."""
    return _sets_rights(Field(control.name, headings=control.headings), control)


def _sets_rights(field: Field, context: ElementContext) -> bool:
    headings = field.headings
    label, section = _read(field.label), _read(headings.section)
    names = [label, _read(headings.key), _read(headings.column), section]
    if label.has("sieve") or section.has("sieve", "cookies"):
        return False
    if any(_is_about(each, "rights") for each in names) or _offers_levels(headings):
        return True
    # Contacts and products have groups too.
    is_membership = any(_is_about(each, "membership") for each in names)
    return is_membership and (_read(field.value).has("privilege") or _is_about_an_account(context))


def _read(name: str) -> Text:
    return read_text(spaced(name[:200].replace("_", " ")))


def _is_about(name: Text, concept: str) -> bool:
    """Some words count only as a whole name: "Access" does, and "Wheelchair access" does not."""
    return name.has(concept) or (name.length <= 1 and name.has(f"{concept}_alone"))


def _is_about_use(field: Field) -> bool:
    name = _read(field.label)
    return name.has("usable") and name.length <= 1 + name.has("account")


def _offers_levels(headings: Headings) -> bool:
    """A row with boxes such as Read and Write sets permissions, whatever its table is called."""
    choices = {each.partition("\n")[::2] for each in headings.row_choices}
    # A heading that stands above all the boxes does not tell one from another.
    has_columns = len({column for column, _ in choices}) > 1
    names = {f"{column} {label}" if has_columns else label for column, label in choices}
    return sum(read_text(each).has("access_level") for each in names) > 1


def _is_about_an_account(context: ElementContext) -> bool:
    if edits_an_account(context.action or context.url) or any("password" in each.kind for each in context.fields):
        return True
    names = [context.title, context.name, *(each.label for each in context.fields if each.kind != "hidden")]
    return any(_read(each).has("account", "signing_in") for each in names)
