"""The transaction that a tab shows, as the labelled rows of an approval card. Pure.

The human is shown these rows, and the approval is bound to them.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, Literal, NamedTuple, get_args

import attrs

from orvima.gate.judge.text import has_amount
from orvima.gate.judge.tokens import masked_address
from orvima.redact import shorten

# In the order in which a card shows them.
Kind = Literal["total", "recipient", "heading", "dialog", "selected", "ticked", "amount", "field", "attachment", "text"]
_ORDER = get_args(Kind)
_MOST_OF_A_KIND = 20
_NEAREST_LINES = 20
# When the control is in a dialog, the page behind it matters less.
_LINES_BEHIND_DIALOG = 8
_NEAREST_DATES = 10
_MOST_BOUND_LINES = 300
_MOST_BOUND_SURROUND = 100
_UNRELATED = ("surround", "passing", "notice", "other row")
# The label of a row that counts only if the same notice is there with another number.
NOTICE = "Notice"
PICTURE = "Picture"
# The labels of what is bound and is no line of the page's text, by its kind.
_WORDLESS = {"route": "Address of the page", "link": "Link in the text", "picture": PICTURE, "sign": "On the page"}
_LINE_CHARS = 300
_LABEL_CHARS = 70
_TOTAL = re.compile(
    r"(?<!sub)(?<!sub[ -])\b(?:total[ei]?|amount due|balance due|due (?:today|now)|to pay|you(?:'ll| will)? pay"
    r"|gesamt\w*|summe|endbetrag|rechnungsbetrag|zu zahlen\w*|à (?:payer|régler)|a pagar|totaal|razem|итого|всего"
    r"|к оплате)\b|合計|総額|請求金?額|支払い?金?額|合计|总计|總計|应付|총액|합계|कुल",
    re.IGNORECASE,
)
_SUM_FIELD = re.compile(r"\b(?:amount|sum|betrag|montant|importe|valor|сумма)\b|金額|金额|राशि", re.IGNORECASE)
_RECIPIENT = re.compile(
    r"(?:to|b?cc|an|à|para|кому|宛先|お?届け先|配送先|振込先|送信先|收件人|收货地址|प्रति|audience|attendees|invitees"
    r"|people|share with"
    r"|(?:send|pay|ship|deliver|transfer|forward)\w* to|(?:shipping|delivery) address|lieferadresse"
    r"|adresse de livraison|dirección de (?:envío|entrega))\s*(?:$|[:：|])"
    r"|.{0,20}\b(?:recipients?|payee|b[eé]n[eé]fici[aá]i?r\w+|iban|(?:zahlungs)?empfänger|destinat[aá]i?r\w+"
    r"|получател\w+)\b",
    re.IGNORECASE,
)
# An age, such as "5 min ago", grows while nothing changes. It says nothing of the transaction, so it is left out.
_AGE = re.compile(
    r"\b(?:\d+|an?|a few)\s?(?:[smhdwy]|(?:sec|min|h[or]|day|w[ek]|mo|y[er])[a-z]{0,5}) ago\b|\bjust now\b"
    r"|\b(?:vor|il y a|hace|há) \d+ (?:se[ckg]|min|stunde|heure|hora|tag|jour|d[ií]a)(?:[ou]nd|ut)?[aeo]?[ns]?\b"
    r"|\d+ (?:сек|мин|час|дн|день)\w* назад|\d+\s?(?:秒|分钟?|時間|小时|日|天)前",
    re.IGNORECASE,
)
_MONTH = r"(?:jan|ene|f[eé][bv]|m[aä]r|a[bpv]r|ma[iy]|ju[iln]|a[ou][gû]|ago|sep|o[ck]t|nov|d[eéi][cz])[a-zé]{0,7}"
_DATE_OR_TIME = re.compile(
    r"\b\d{1,2}:\d\d|\b\d{1,2} ?[ap]m\b|\b\d{1,4}[./-]\d{1,2}[./-]\d{2,4}\b|\d[月日]"
    r"|\b(?:today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    rf"|\b\d{{1,2}}(?:st|nd|rd|th|\.)? (?:de |of )?{_MONTH}|\b{_MONTH}\.? \d",
    re.IGNORECASE,
)
# Such a time tells of the page's own work.
_STAMP = re.compile(r"\b(?:saved|updated|synced|edited|loaded|generated)\b", re.IGNORECASE)
# An editor says so a moment after the last input, which may be after the question.
_SAVING_NOTE = re.compile(
    r"^(?:(?:draft|all changes|changes|last) )?(?:auto-?)?(?:saved|saving(?: draft)?|entwurf gespeichert"
    r"|brouillon enregistré|borrador guardado|下書きを保存しました)"
    r"(?:(?: at| um| à| a las|:)? [\d:]{4,8}(?: ?[ap]m)?)?[.…]*$",
    re.IGNORECASE,
)
# In a header or a notice these change too seldom to be seen moving: a clock, a session's minutes, new mail.
_SLOWLY_MOVING = re.compile(r"\d:\d\d|\d ?(?:min|分)|\d (?:new|unread|online)\b", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"\d{1,2}(?::\d\d){1,2}(?:\s?[ap]m\b)?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:\d{1,2} (?:[dhms][a-z]{0,6}|:) ?){1,4}(?:\d{1,2})?", re.IGNORECASE)
_ADDRESSED = re.compile(r"(to|b?cc|an|à|para|宛先)\s+(?=\S+@|[^@<]{1,60}<\S+@)", re.IGNORECASE)
_MAILBOXES = re.compile(r"(?:(?:[^@<]{1,60}<)?[\w.+-]{1,64}@[\w.-]+>?[,; ]*){1,20}+")
# What follows the first digits of an amount that is written as "2 410,00 €".
_THOUSANDS = re.compile(r"\d{3}(?!\d)")


class Row(NamedTuple):
    kind: Kind
    label: str
    value: str
    # It is a field's value, which never changes harmlessly.
    entered: bool = False
    # It is a code, a key or a token, which the human is shown and the journal does not keep.
    code: bool = False


class _Line(NamedTuple):
    text: str
    # As `script/context/transaction.js` names it.
    kind: str
    # In lines, from the control.
    distance: int
    # A heading or a link, as the name of an item is.
    is_title: bool = False


@attrs.frozen
class Transaction:
    rows: tuple[Row, ...] = ()
    # A hash of what the rows mask, shorten or only count, so that an approval is bound to that too.
    digest: str = ""
    # The page's other text. The card has no room for it, but a change to it is shown and asked about.
    rest: tuple[Row, ...] = ()
    # The labels of the fields that hold a code, also of those that have no row.
    code_labels: frozenset[str] = frozenset()

    @classmethod
    def of(cls, frames: Sequence[Mapping[str, Any]]) -> "Transaction":
        """Build one from what each frame's script has read."""
        read = (_Line(**each) for frame in frames for each in frame["lines"])
        lines = [line._replace(text=text) for line in read if (text := _without_passing_words(line.text))]
        fields = [each for frame in frames for each in frame["fields"]]
        worth_showing = filter(_is_worth_showing, fields)
        entered = [field_row(each["label"], each["value"], each.get("code", False)) for each in worth_showing]
        on_card, rest = _page_rows(_with_pieces_joined([each for each in lines if each.kind not in _WORDLESS]))
        rest += _wordless_rows(lines)
        rows, unshown = _within_limits([*on_card, *entered])
        hidden = json.dumps([[frame["values"] for frame in frames if frame["fields"]], unshown])
        code_labels = frozenset(each["label"] for each in fields if each.get("code"))
        return cls(tuple(rows), hashlib.sha256(hidden.encode()).hexdigest(), tuple(rest), code_labels)

    def masked(self, mask: Callable[[str], str]) -> "Transaction":
        def hide(rows: Iterable[Row]) -> tuple[Row, ...]:
            return tuple(each._replace(label=mask(each.label), value=mask(each.value)) for each in rows)

        return attrs.evolve(self, rows=hide(self.rows), rest=hide(self.rest))


def field_row(label: str, value: str, code: bool = False) -> Row:
    label = label.rstrip(" *:：") or label
    words = label.replace("_", " ").strip(" *")
    is_sum = (_SUM_FIELD.search(words) or _TOTAL.search(words)) and any(map(str.isdigit, value))
    kind: Kind = "total" if is_sum else "recipient" if _RECIPIENT.match(words) else "field"
    return Row(kind, label, value, entered=True, code=code)


def as_background(row: Row) -> Row:
    """A row of the page on a request's card, where it must not be taken for something that the request sends."""
    value = row.value if row.kind in ("heading", "dialog", "text") else f"{row.label}: {row.value}"
    return row._replace(label="On the page", value=value)


def in_card_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: _ORDER.index(row.kind))


def _without_passing_words(text: str) -> str:
    return _SAVING_NOTE.sub("", _AGE.sub("", text).strip(" |")).strip(" |")


def _is_worth_showing(field: Mapping[str, Any]) -> bool:
    is_nameless = field["label"] in ("textbox", "combobox") and not field["changed"] and field["kind"] != "lines"
    return bool(field["value"]) and field["kind"] not in ("hidden", "search") and not is_nameless


def _is_one_figure(first: _Line, second: _Line) -> bool:
    """A countdown that has a box for each unit, or a struck-out price and the one that replaces it."""
    if first.kind != second.kind:
        return False
    if first.text.endswith("~~") and has_amount(first.text):
        return has_amount(second.text) and not any(map(str.islower, second.text[:3])) and len(second.text.split()) <= 2
    return first.kind == "text" and bool(_CLOCK.fullmatch(f"{first.text} {second.text}"))


def _with_pieces_joined(lines: Sequence[_Line]) -> list[_Line]:
    joined: list[_Line] = []
    for line in lines:
        if joined and _is_one_figure(joined[-1], line):
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {line.text}")
        else:
            joined.append(line)
    return joined


def _page_rows(lines: Sequence[_Line]) -> tuple[list[Row], list[Row]]:
    """The rows for the card, and those for the rest of the page's text."""
    rows: dict[int, Row] = {}
    # The lines that have become the label of a later line's row.
    labels: set[int] = set()
    for at, line in enumerate(lines):
        free = list(takewhile(lambda each: each not in rows, range(at - 1, max(at - 4, -1), -1)))
        free = [each for each in free if (lines[each].kind == "folded") == (line.kind == "folded")]
        row, used = _row_for(line, [lines[each] for each in free])
        if row:
            rows[at] = row
            labels.update(free[:used])
    heading = next((at for at, line in enumerate(lines) if line.kind == "heading" and at not in rows), None)
    for at in _describing_lines(lines, rows) - rows.keys() - labels:
        is_dialog = lines[at].kind == "dialog"
        rows[at] = Row("dialog", "Dialog", lines[at].text) if is_dialog else Row("text", "On the page", lines[at].text)
    if heading is not None and heading not in labels:
        rows[heading] = Row("heading", "Heading", lines[heading].text)
    others = [at for at in _related_lines(lines) if at not in rows and not _is_stamp(lines[at].text)]
    rest = [Row("text", "On the page", lines[at].text) for at in sorted(set(others[:_MOST_BOUND_LINES]) - labels)]
    rest += _outer_rows([line for at, line in enumerate(lines) if at not in rows and at not in labels])
    # The last total on a page is the one that includes the others, so it comes first.
    order = sorted(rows, key=lambda at: -at if rows[at].kind == "total" and _TOTAL.search(rows[at].label) else at)
    return [rows[at] for at in order], rest


def _outer_rows(lines: Sequence[_Line]) -> list[Row]:
    """Menus, headers, toolbars and notices. They may say which record is meant, or how many."""
    timeless = (_without_clock(each) for each in lines if not _is_stamp(each.text))
    steady = [each for each in timeless if each.text and not _SLOWLY_MOVING.search(each.text)]
    surround = [each.text for each in steady if each.kind == "surround"][:_MOST_BOUND_SURROUND]
    return [
        *(Row("text", "On the page", shorten(text, _LINE_CHARS)) for text in surround),
        *(Row("text", NOTICE, each.text) for each in steady if each.kind == "notice"),
    ]


def _without_clock(line: _Line) -> _Line:
    """The words beside a header's clock may still name the account."""
    return line._replace(text=" ".join(_TIME_OF_DAY.sub("", line.text).split())) if line.kind == "surround" else line


def _wordless_rows(lines: Sequence[_Line]) -> list[Row]:
    rows: list[Row] = []
    for kind, label in _WORDLESS.items():
        texts = [each.text for each in lines if each.kind == kind][:_MOST_BOUND_LINES]
        if kind in ("route", "link"):
            texts = [*map(masked_address, texts)]
        rows += (Row("text", label, text) for text in texts if kind != "sign" or not _is_stamp(text))
    return rows


def _is_stamp(text: str) -> bool:
    """With no time, "Saved card: Visa 4242" is none."""
    return bool(_STAMP.search(text) and _DATE_OR_TIME.search(text))


def _row_for(line: _Line, above: Sequence[_Line]) -> tuple[Row | None, int]:
    """The row for a line that belongs on the card wherever it stands, and how many lines above it are its label.

    `above` holds the lines that may be its label, the nearest first.
    """
    text, before = line.text, above[0].text.rstrip(" :：") if above else ""
    if line.kind in ("selected", "chosen"):
        return Row("selected", "Selected", text), 0
    if line.kind == "place":
        return Row("heading", "Under", text), 0
    if line.kind == "ticked":
        return Row("ticked", "Ticked", text), 0
    if line.kind == "highlighted" and not _TOTAL.search(text):
        return Row("ticked", "Highlighted", text), 0
    if line.kind == "attachment":
        return Row("attachment", "Attached", text), 0
    if line.kind == "address":
        return Row("recipient", "Address", text), 0
    if split := _split_at_amount(text, before):
        return _amount_row(*split, above)
    if line.kind in _UNRELATED:
        return None, 0
    if found := _ADDRESSED.match(text):
        return Row("recipient", found[1], text[found.end() :]), 0
    label, *value = re.split(r"\s*[:：|]\s*", text, maxsplit=1)
    if _RECIPIENT.match(label) and any(value) and len(label) <= _LABEL_CHARS:
        return Row("recipient", label, value[0]), 0
    if _RECIPIENT.fullmatch(before):
        return Row("recipient", before, text), 1
    is_listed = line.kind == "dialog" and _MAILBOXES.fullmatch(text)  # As an event's guests are.
    return Row("recipient", "Address", text) if is_listed else None, 0


def _split_at_amount(text: str, before: str) -> tuple[str, str] | None:
    """The words before a line's first amount, and the rest. None if the line has no amount."""
    words = text.split()
    if has_amount(text):
        start = next((at for at in range(len(words)) if has_amount(" ".join(words[at : at + 2]))), 0)
        start += not has_amount(words[start]) and has_amount(" ".join(words[start + 1 : start + 2]))
        while start and _THOUSANDS.match(words[start]) and words[start - 1].isdigit() and len(words[start - 1]) <= 3:
            start -= 1
    elif text[-1].isdigit() and len(words) <= 6 and _TOTAL.match(text if words[1:] else before):
        start = len(words) - 1  # A total with no currency sign.
    else:
        return None
    return " ".join(words[:start]).rstrip(" |:："), " ".join(words[start:])


def _amount_row(label: str, value: str, above: Sequence[_Line]) -> tuple[Row, int]:
    used = 0
    if above and not any(map(str.isalpha, label)):
        # The label is the line above or, for an item, all the lines from its name down.
        titles = (count for count, line in enumerate(above, 1) if line.is_title)
        used = 1 if _TOTAL.search(above[0].text) else next(titles, 1)
        label = " | ".join(filter(None, [*(each.text.rstrip(" :：") for each in reversed(above[:used])), label]))
    if not label or len(label) > _LABEL_CHARS:
        return Row("amount", "Amount", f"{label} {value}".strip()), used
    own = label.rpartition(" | ")[2]
    return Row("total" if _TOTAL.search(own) or _SUM_FIELD.fullmatch(own) else "amount", label, value), used


def _related_lines(lines: Sequence[_Line]) -> list[int]:
    """The lines that may be about the action, the nearest first. Where rows are chosen, the other rows are not."""
    chooses = any(each.kind in ("selected", "ticked") for each in lines)
    unrelated = (*_UNRELATED, *(["row"] if chooses else []))
    return sorted(
        (at for at, line in enumerate(lines) if line.kind not in unrelated), key=lambda at: lines[at].distance
    )


def _describing_lines(lines: Sequence[_Line], rows: Mapping[int, Row]) -> set[int]:
    """The other lines that say what the action is about: those near the control or above a price, and dates."""
    kinds = {each.kind for each in lines}
    related = [at for at in _related_lines(lines) if at not in rows]
    nearest = [at for at in related if lines[at].kind != "folded"]
    own = [at for at in nearest if lines[at].kind in ("dialog", "own row")][:_NEAREST_LINES]
    others = [at for at in nearest if at not in own][: _LINES_BEHIND_DIALOG if "dialog" in kinds else _NEAREST_LINES]
    prices = sorted((at for at in rows if rows[at].kind in ("total", "amount")), key=lambda at: lines[at].distance)
    notices = [at for at, line in enumerate(lines) if line.kind == "notice"]
    dates = [
        at for at in [*notices, *nearest] if _DATE_OR_TIME.search(lines[at].text) and not _STAMP.search(lines[at].text)
    ]
    above_prices = {at - step for at in prices[:5] for step in (1, 2, 3)}
    return {*own, *others, *dates[:_NEAREST_DATES], *above_prices.intersection(related)}


def _within_limits(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The rows to show, and the rows that are shortened or only counted."""
    shown, unshown = [], []
    for kind in _ORDER:
        of_kind = [each for each in rows if each.kind == kind]
        most = len(of_kind) if kind in ("field", "text") else _MOST_OF_A_KIND
        shown += [
            each if each.entered else each._replace(value=shorten(each.value, _LINE_CHARS)) for each in of_kind[:most]
        ]
        unshown += [each for each in of_kind if len(each.value) > _LINE_CHARS] + of_kind[most:]
        if len(of_kind) > most:
            shown.append(Row(kind, "And", f"{len(of_kind) - most} more"))
    return shown, unshown
