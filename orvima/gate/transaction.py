"""The transaction that a tab shows, as the labelled rows of an approval card. Pure.

The human is shown these rows, and the approval is bound to them.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import attrs

from orvima.gate.judge.text import has_amount
from orvima.redact import shorten

# In the order in which a card shows them.
Kind = Literal["total", "recipient", "heading", "selected", "amount", "field", "attachment", "text"]
_ORDER = ("total", "recipient", "heading", "selected", "amount", "field", "attachment", "text")
_MOST_ROWS = {"total": 3, "heading": 3, "selected": 20, "amount": 20, "attachment": 20}
_NEAREST_LINES = 20
_LINE_CHARS = 300
_LABEL_CHARS = 70
_TOTAL = re.compile(
    r"(?<!sub)(?<!sub[ -])\b(?:total[ei]?|amount due|balance due|due (?:today|now)|to pay|you(?:'ll| will)? pay"
    r"|gesamt\w*|summe|zu zahlen|à payer|a pagar|totaal|razem|итого|всего|к оплате)\b|合計|合计|总计|總計|총액|합계|कुल",
    re.IGNORECASE,
)
_SUM_FIELD = re.compile(r"\b(?:amount|sum|betrag|montant|importe|valor|сумма)\b|金額|金额|राशि", re.IGNORECASE)
_RECIPIENT = re.compile(
    r"(?:to|b?cc|an|à|para|кому|宛先|收件人|प्रति|(?:send|pay|ship|deliver|transfer|forward)\w* to)\s*(?:$|[:：|])"
    r"|.{0,20}\b(?:recipients?|payee|beneficiary|iban|empfänger|destinat[aá]i?r\w+|получател\w+)\b",
    re.IGNORECASE,
)
_ADDRESSED = re.compile(r"(to|b?cc)\s+(?=\S+@)", re.IGNORECASE)


class Row(NamedTuple):
    kind: Kind
    label: str
    value: str
    # It is a field's value, which never changes harmlessly.
    entered: bool = False


class _Line(NamedTuple):
    text: str
    # As `script/context/transaction.js` names it.
    kind: str
    # In lines, from the control.
    distance: int


@attrs.frozen
class Transaction:
    rows: tuple[Row, ...] = ()
    # A hash of what the rows mask, shorten or only count, so that an approval is bound to that too.
    digest: str = ""

    @classmethod
    def of(cls, frames: Sequence[Mapping[str, Any]]) -> "Transaction":
        """Build one from what each frame's script has read."""
        lines = [_Line(**each) for frame in frames for each in frame["lines"]]
        fields = [each for frame in frames for each in frame["fields"]]
        entered = [field_row(each["label"], each["value"]) for each in fields if _is_worth_showing(each)]
        rows, unshown = _within_limits([*_page_rows(lines), *entered])
        hidden = json.dumps([[frame["values"] for frame in frames if frame["fields"]], unshown])
        return cls(tuple(rows), hashlib.sha256(hidden.encode()).hexdigest())

    def masked(self, mask: Callable[[str], str]) -> "Transaction":
        rows = (each._replace(label=mask(each.label), value=mask(each.value)) for each in self.rows)
        return attrs.evolve(self, rows=tuple(rows))


def field_row(label: str, value: str) -> Row:
    words = label.replace("_", " ").strip(" *")
    is_sum = (_SUM_FIELD.search(words) or _TOTAL.search(words)) and any(map(str.isdigit, value))
    return Row("total" if is_sum else "recipient" if _RECIPIENT.match(words) else "field", label, value, entered=True)


def in_card_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(dict.fromkeys(rows), key=lambda row: _ORDER.index(row.kind))


def _is_worth_showing(field: Mapping[str, Any]) -> bool:
    return bool(field["value"]) and field["kind"] not in ("hidden", "search")


def _page_rows(lines: Sequence[_Line]) -> list[Row]:
    rows: dict[int, Row] = {}
    # The lines that only say what the next line is.
    labels: set[int] = set()
    for at, line in enumerate(lines):
        before = lines[at - 1].text if at and at - 1 not in rows and len(lines[at - 1].text) <= _LABEL_CHARS else ""
        if row := _row_for(line, before):
            rows[at] = row
            if before and row.label == before.rstrip(" :："):
                labels.add(at - 1)
    nearest = _describing_lines(lines, rows)
    for at, line in enumerate(lines):
        if at in nearest and at not in rows and at not in labels:
            is_heading = line.kind == "heading"
            rows[at] = Row("heading" if is_heading else "text", "Heading" if is_heading else "On the page", line.text)
    ordered = [rows[at] for at in sorted(rows)]
    # The last total on a page is the one that includes the others.
    return [*(each for each in reversed(ordered) if each.kind == "total"), *(e for e in ordered if e.kind != "total")]


def _row_for(line: _Line, before: str) -> Row | None:
    """The row for a line that belongs on the card wherever it stands. `before` may be its label."""
    text = line.text
    if line.kind in ("selected", "attachment"):
        return Row("selected", "Selected", text) if line.kind == "selected" else Row("attachment", "Attached", text)
    if amount := _amount_row(text, before):
        return amount
    if line.kind in ("surround", "other row"):
        return None
    if found := _ADDRESSED.match(text):
        return Row("recipient", found[1], text[found.end() :])
    label, *value = re.split(r"\s*[:：|]\s*", text, maxsplit=1)
    if _RECIPIENT.match(label) and value and value[0] and len(label) <= _LABEL_CHARS:
        return Row("recipient", label, value[0])
    if _RECIPIENT.fullmatch(before.rstrip(" :：")):
        return Row("recipient", before.rstrip(" :："), text)
    return None


def _amount_row(text: str, before: str) -> Row | None:
    words = text.split()
    if has_amount(text):
        starts = (at for at in range(len(words)) if has_amount(" ".join(words[at : at + 2])))
        start = next(starts, 0)
        start += not has_amount(words[start]) and has_amount(" ".join(words[start + 1 : start + 2]))
    elif words[-1][-1].isdigit() and len(words) <= 6 and _TOTAL.match(text if words[1:] else before):
        start = len(words) - 1  # A total with no currency sign.
    else:
        return None
    label = " ".join(words[:start]).rstrip(" |:：") or before.rstrip(" :：")
    kind: Kind = "total" if _TOTAL.search(label) else "amount"
    if not label or len(label) > _LABEL_CHARS:
        return Row(kind, kind.capitalize(), text)
    return Row(kind, label, " ".join(words[start:]))


def _describing_lines(lines: Sequence[_Line], rows: Mapping[int, Row]) -> set[int]:
    """The other lines that say what the action is about: those near the control, near a price, or in a heading."""
    has_selection = any(each.kind == "selected" for each in lines)
    unrelated = ("surround", "other row", *(["row"] if has_selection else []))
    candidates = [at for at, line in enumerate(lines) if line.kind not in unrelated]
    by_nearness = sorted(candidates, key=lambda at: (lines[at].kind not in ("dialog", "own row"), lines[at].distance))
    prices = [at for at, row in rows.items() if row.kind in ("total", "amount")]
    nearest_prices = sorted(prices, key=lambda at: lines[at].distance)[:5]
    above_prices = {at - step for at in nearest_prices for step in (1, 2, 3)}.intersection(candidates)
    headings = [at for at in candidates if lines[at].kind == "heading"][:1]
    return {*[at for at in by_nearness if at not in rows][:_NEAREST_LINES], *above_prices, *headings}


def _within_limits(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The rows to show, and those that are only counted."""
    shown, unshown = [], []
    for kind in _ORDER:
        of_kind = [each for each in rows if each.kind == kind]
        most = _MOST_ROWS.get(kind, len(of_kind))
        if kind == "heading":  # Further headings name sections and items, so they read as text.
            shown += [*of_kind[:1], *(Row("text", "On the page", each.value) for each in of_kind[1:])]
            continue
        shown += of_kind[:most]
        if rest := of_kind[most:]:
            shown.append(Row(rest[0].kind, "And", f"{len(rest)} more"))
            unshown += rest
    return [each if each.entered else each._replace(value=shorten(each.value, _LINE_CHARS)) for each in shown], unshown
