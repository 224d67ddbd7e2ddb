"""Turns input to a page into proposed actions: what the approval card shows, and which judge gives the verdict."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import attrs

from orvima.gate.action import ProposedAction, Tier, Verdict, always
from orvima.gate.judge import (
    ElementContext,
    Field,
    judge_choice,
    judge_click,
    judge_code,
    judge_dialog,
    judge_drag,
    judge_fill,
    judge_link,
)
from orvima.gate.judge.code import judge_cell, runs_several
from orvima.gate.judge.fields import MAY_SAVE_ITSELF, matters
from orvima.gate.judge.text import has_amount, read_text
from orvima.gate.judge.tokens import masked_address
from orvima.gate.judge.verdicts import is_deletion
from orvima.gate.key_presses import is_command, is_field, judge_key, runs_code
from orvima.gate.transaction import field_row
from orvima.page.keys import Chord
from orvima.page.reading.element_context import spelled
from orvima.redact import shorten
from orvima.urls import origin_of

_PRIVATE_FILE = re.compile(r"(^|/)(\.ssh|\.aws|\.gnupg|\.kube|\.env\b|\.netrc|id_(rsa|ed25519))|\.(pem|key|p12|kdbx)$")
_SHORT_TEXT = 200


def _quoted(text: str) -> str:
    return json.dumps(shorten(text, 120), ensure_ascii=False)


def _named(context: ElementContext) -> str:
    hidden = any(map(str.isalpha, context.shown)) and context.shown.casefold() not in context.name.casefold()
    return f"{context.role} {_quoted(context.name)}" + (f" (it shows {_quoted(context.shown)})" if hidden else "")


def _turning(context: ElementContext) -> str:
    return "" if context.checked is None else f", turning it {'off' if context.checked else 'on'}"


def _nearby_text(context: ElementContext) -> str:
    """The card's context. Text after a control is often the status of its last use, so only amounts count there."""
    own = context.around if context.in_row or context.in_dialog else context.around.removesuffix(context.trailing)
    lines = own.splitlines()
    further = f"{context.wider}\n{context.trailing}".splitlines()
    lines += [line for line in further if has_amount(line) or "@" in line or re.match(r"To\b", line)]
    if sum(map(len, lines)) > _SHORT_TEXT:  # The last amount is the total, and must not be cut off.
        lines.insert(0, next((line for line in reversed(lines) if has_amount(line)), ""))
    target = context.href or (context.action if context.action != context.url else "")
    return " | ".join(dict.fromkeys(filter(None, [*lines, target and f"Address: {masked_address(target)}"])))


def _sends(context: ElementContext) -> dict[str, str]:
    """The form's values. Hidden fields share one row, unless they are about money, recipients or rights."""
    sends: dict[str, str] = {}
    hidden = []
    for field in (each for each in context.fields if each.value):
        if field.kind == "hidden" and not _is_telling(field):
            hidden.append(f"{field.label}={shorten(field.value, 30)}")
        else:
            sends[field.label] = f"{sends[field.label]}, {field.value}" if field.label in sends else field.value
    return sends | ({"Hidden fields": shorten(", ".join(hidden), _SHORT_TEXT)} if hidden else {})


def _is_telling(field: Field) -> bool:
    is_sum_or_recipient = field_row(field.label, field.value).kind != "field" or "@" in field.value
    return is_sum_or_recipient or field.label == "More fields" or matters(field.label, field.value)


def _only_confirms(context: ElementContext) -> bool:
    says_yes = read_text(context.name[:80]).has("assent", "confirming")
    asks_more = any(each.kind != "hidden" for each in context.fields) or has_amount(context.around)
    return ((says_yes or (context.in_dialog and not context.in_row)) and not asks_more) or _confirms_its_page(context)


def _confirms_its_page(context: ElementContext) -> bool:
    """The page's address names a deletion, and its form posts there as it came, perhaps with a box for a reason."""
    stays = _posts_to_its_page(context) or _posts_to_its_record(context)
    if context.method != "post" or not stays or context.in_row or has_amount(context.around):
        return False
    shown = (each for each in context.fields if each.kind != "hidden")
    does_more = any(each.changed or (each.kind == "toggle" and read_text(each.label).has("delete")) for each in shown)
    return not does_more and is_deletion(judge_link(context.url))


def _posts_to_its_page(context: ElementContext) -> bool:
    """The page's query may have moved into hidden fields."""
    page, target = urlsplit(context.url), urlsplit(context.action or context.url)
    asked = dict(parse_qsl(page.query))
    agrees = all(asked.get(name, value) == value for name, value in context.hidden)
    return page[:3] == target[:3] and target.query in ("", page.query) and agrees


def _posts_to_its_record(context: ElementContext) -> bool:
    """The page at `/users/5/delete` may post to `/users/5`, or to another verb of that record."""
    page, target = urlsplit(context.url), urlsplit(context.action)
    record, path = page.path.rstrip("/").rpartition("/")[0], target.path.rstrip("/")
    is_plain = page[:2] == target[:2] and not page.query and not target.query
    return is_plain and record.rpartition("/")[2].isdigit() and record in (path, path.rpartition("/")[0])


def _action(context: ElementContext, what: str, judge: Callable[[], Verdict], **sends: str) -> ProposedAction:
    site = origin_of(context.origin if context.origin.startswith("http") else context.url)
    nearby_text = _nearby_text(context)
    whole = json.dumps([context.unmasked, context.values, context.hidden, context.href])
    digest = hashlib.sha256(whole.encode()).hexdigest()
    return ProposedAction(
        only_confirms=_only_confirms(context),
        site=site,
        what=what,
        nearby_text=nearby_text,
        sends=sends | _sends(context),
        digest=digest,
        judge=judge,
    )


def clicking(context: ElementContext, manner: str = "") -> ProposedAction:
    return _action(context, f"click {_named(context)}{manner}{_turning(context)}", partial(judge_click, context))


def harmless(url: str, what: str, reason: str) -> ProposedAction:
    return ProposedAction(site=origin_of(url), what=what, judge=always(Tier.LOW, reason))


def pressing(context: ElementContext, chord: Chord, typed: str = "") -> ProposedAction:
    """A key press. `typed` is the text that goes into the field before the key."""
    key = chord.key.key
    what = f"press {spelled(chord)} {'in' if is_field(context) else 'on'} {_named(context)}"
    if runs_code(context, chord):
        return running(context, what, context.code + typed)
    what += _turning(context) if key == " " else ""
    judge = partial(judge_key, context, chord)
    if context.partner and context.partner.name and key == "Enter" and (is_field(context) or is_command(chord)):
        what += f", which stands for {_named(context.partner)}"
        context = context.partner if context.partner.method else context
    return _action(context, what, judge, **({"Typed": typed} if typed else {}))


def running(context: ElementContext, what: str, code: str) -> ProposedAction:
    """The code says what will happen. The text around it is only earlier output."""
    bare = attrs.evolve(context, around="", trailing="", wider="", fields=(), values=code, hidden=(), unmasked="")
    if context.runs == "terminal":
        return _action(bare, what, partial(judge_code, code), Command=code)
    # A long notebook draws only some of its cells.
    is_whole = context.runs == "cell" or not runs_several(context)
    return _action(bare, what, partial(judge_cell if is_whole else judge_code, code), Code=code)


def clicking_to_run(context: ElementContext, code: str) -> ProposedAction:
    return running(context, f"click {_named(context)}", code)


def filling(context: ElementContext, text: str, shown: str) -> ProposedAction:
    """Text for a field that may save itself. `shown` is the text with a secret masked."""
    what = f"fill {_named(context)}"
    if context.runs == "terminal" and not {"\n", "\r"}.isdisjoint(text):
        # A fill first erases what was typed, unless a key such as Tab has left a line that only the shell knows.
        return running(context, what, (context.code if "⟨" in context.code else "") + shown.strip("\r\n"))
    return _action(context, what, partial(judge_fill, context), Typed=shown)


def leaving(url: str, field: str) -> ProposedAction:
    return ProposedAction(site=origin_of(url), what=f"leave the field {_quoted(field)}", judge=lambda: MAY_SAVE_ITSELF)


def choosing(context: ElementContext, option: str) -> ProposedAction:
    return _action(context, f"choose {_quoted(option)} in {_named(context)}", partial(judge_choice, context, option))


def dragging(source: ElementContext, destination: ElementContext) -> ProposedAction:
    what = f"drag {_named(source)}" + (f" to {_named(destination)}" if destination != source else "")
    return _action(source, what, partial(judge_drag, source, destination))


def asks_for_secret(prompt: str) -> bool:
    return read_text(prompt).has("key", "funds")


def accepting(url: str, title: str, kind: str, message: str, text: str = "") -> ProposedAction:
    return ProposedAction(
        site=origin_of(url),
        what=f"accept the {kind} dialog {_quoted(message)}",
        nearby_text=message,
        sends={"Answer": text} if text else {},
        judge=partial(judge_dialog, kind, message, title, url),
    )


def attaching(context: ElementContext, paths: Sequence[Path]) -> ProposedAction:
    """Attaching counts as sending, since a page can read a file as soon as it is attached."""
    judge = always(Tier.OUTWARD, "It hands a file from this computer to the site.")
    if any(_PRIVATE_FILE.search(path.as_posix().lower()) for path in paths):
        judge = always(Tier.DESTRUCTIVE, "It hands the site a file that looks like a key or a credential.")
    files = {f"File {number}": f"{path} ({path.stat().st_size} bytes)" for number, path in enumerate(paths, 1)}
    names = ", ".join(_quoted(path.name) for path in paths[:5])
    return ProposedAction(
        site=clicking(context).site, what=f"attach {names} to {_named(context)}", sends=files, judge=judge
    )
