"""Which allowed controls vouch for the writes that follow them, and how code is tiered. Pure."""

import pytest

from orvima.gate.action import Tier
from orvima.gate.judge import ElementContext, Field, judge_choice, judge_click, judge_code, judge_drag, judge_fill
from orvima.gate.judge.code import judge_cell
from orvima.gate.judge.element_context import Headings
from orvima.gate.key_presses import judge_key
from orvima.page.keys import parse_chord

EMAIL = (Field("Email", value="ann@example.com", changed=True),)
RECORD = {"method": "post", "fields": (Field("Title", value="a", changed=True),)}


def click(name, **context):
    return judge_click(ElementContext(name=name, **context))


def field(name, **context):
    return ElementContext(role="textbox", name=name, takes_text=True, **context)


def key(chord, context=None):
    return judge_key(context or ElementContext(role="text"), parse_chord(chord))


def choice(name, option, **context):
    return judge_choice(ElementContext(role="combobox", name=name, **context), option)


def ticked(label, kind="toggle"):
    return click("Save", method="post", fields=(Field(label, kind, "on", changed=True),))


def chosen(option):
    return click("Save", method="post", fields=(Field("State", "choice", option, changed=True),))


def saving(label, fields=(), **context):
    return click("Save", method="post", fields=(Field(label, value="a", changed=True), *fields), **context)


CASES = {
    "known": {
        "search": click("Search"),
        "box for another address": ticked("Ship to a different address"),
        "plus with a name": click("Add to cart", shown="+"),
        "box for one's own mail": ticked("Send me a weekly digest"),
        "box that names a thing": ticked("Order updates"),
        "paging": click("Next page"),
        "page number": click("2", in_set=True),
        "column heading": click("Vendor", in_set=True, heads_column=True),
        "record with an empty box for comments": click("Save", method="post", fields=(Field("Comments", "lines"),)),
        "save in a toolbar": click("Save", in_set=True),
        "renaming a row": key("Enter", field("", hints="list-editor", in_row=True)),
        "sorting": choice("Sort by", "Price"),
        "sign-in": click("Log in", method="post"),
        "basket": click("Add to cart"),
        "record": click("Save", **RECORD),
        "contact's email": click("Save", method="post", action="/account/contacts/3", fields=EMAIL),
        "plain link": click("Zanzibar", role="link", href="https://example.com/z"),
        "ordinary list": choice("Country", "Peru"),
        "sign-in code": judge_fill(field("Code", around="Enter the code that we sent you to sign in.")),
        "a record's own comment": judge_fill(field("Comment")),
        "option of an ordinary field": click("Peru", role="option", headings=Headings(owner="Country")),
        "dimmer": key("ArrowRight", ElementContext(role="slider", name="Brightness")),
        "tab": key("Tab"),
        "arrow": key("ArrowDown"),
        "letter in a field": key("d", field("Title")),
        "declining in a dialog": click("Cancel", in_dialog=True, around="Delete your booking?"),
        "one's own settings": saving("Nickname", title="Settings"),
        "record of a building site": saving("Site name", title="New project"),
        "folding a panel": click("Toggle panel: Sales"),
        "what can be done later": click(
            "Save", around="Links can be revoked.", method="post", fields=RECORD["fields"] * 3
        ),
        "a setting about deleting": ticked("Remove the original signature when replying"),
    },
    "doubted": {
        "icon": click(""),
        "icon beside a search": click("", around="Search"),
        "link with a cross": click("[x]", role="link", href="https://example.com/?a=1"),
        "arrow that submits": click("→", **RECORD),
        "link to no other page": click("Zap", role="link", href="https://example.com/#z", url="https://example.com/"),
        "list of rights": choice("Bob", "Write"),
        "unknown words": click("Frobnicate"),
        "undeclared key": key("d"),
        "undeclared chord": key("Mod+e", field("Title")),
        "bare box": key("Enter", field("")),
        "box named Aa": key("Enter", field("Aa", multiline=True)),
        "box under talk of searching": key("Enter", field("Type here…", around="Ann: did you find it?")),
        "bare cancel": click("Cancel"),
        "cancel beside pay": click("Cancel", around="Booking, $90, non-refundable", beside=("Pay",)),
        "drag": judge_drag(ElementContext(name="a"), ElementContext(name="b")),
        "opener": click("Delete account", opens=True),
        "bulk action that asks": click("Go", method="post", fields=(Field("action", "choice", "Delete…", True),)),
        "priced plan": choice("Plan", "Pro $49/month"),
        "priced plan in a form": choice("Plan", "Pro $49/month", deferred=True),
        "box that sends": ticked("Send the quote"),
        "box that sends, in German": ticked("Kunden per E-Mail benachrichtigen"),
        "box that sends, in Japanese": ticked("お客様にメールを送信する"),
        "box that refunds": ticked("Refund shipping"),
        "box that deletes, at length": ticked("Also delete all of this person's messages and files"),
        "option that publishes": chosen("Publish now"),
        "option that cancels": chosen("Cancelled"),
        "option with a monthly price": chosen("Pro, $49 a month"),
        "box that puts a row on show": click("Online", role="checkbox", in_row=True),
        "plus": click("+"),
        "star": click("★"),
        "cross in a dialog's row": click("×", in_dialog=True, in_row=True),
        "arrow beside a draft": click("→", fields=(Field("Aa", value="hi", changed=True),)),
        "budget": judge_fill(field("Daily budget")),
        "recovery address, in French": judge_fill(field("E-mail de récupération")),
        "box that mails": ticked("Email a receipt"),
        "box that shares": ticked("Share with partners"),
        "field that invites": judge_fill(field("Share with")),
        "box for a new comment": judge_fill(field("Write a comment…")),
        "option of a field that invites": click("Zed Park", role="option", headings=Headings(owner="Add people")),
        "other slider": key("ArrowRight", ElementContext(role="slider", name="Volume size")),
        "no, outside a dialog": click("No"),
        "priced radio": click("Pro $49/month", role="radio", deferred=True),
        "forwarding": judge_fill(field("Forward all mail to")),
        "code with a button": judge_fill(field("Code", around="Confirm your payment of $900", deferred=True)),
    },
    "held": {
        "payout account": judge_fill(field("Payout IBAN", saves_itself=True)),
        "proposing": click("Propose file change", **RECORD),
        "comment": click("Save", method="post", action="/comments/3", fields=(Field("body", "lines", "a", True),)),
        "account's email": click("Save", method="post", action="/users/3/edit", fields=EMAIL),
        "site's settings": saving("Tagline", title="Settings"),
        "site's other settings": saving("Licence", fields=(Field("site_name", value="Acme"),), title="Configuration"),
        "box that comes ticked": saving("Name", fields=(Field("Send welcome email", "toggle", "on"),)),
        "blocking": click("Block user"),
        "what will be done": click("Save", around="Links will be revoked.", method="post", fields=RECORD["fields"] * 3),
        "delete box": ticked("Delete?"),
        "delete box by its name": ticked("lines-0-DELETE"),
        "delete flag": ticked("order[lines][0][_destroy]", "hidden"),
        "bulk action that acts": click("Go", method="post", fields=(Field("action", "choice", "Delete", True),)),
        "opener that submits": click("Send", opens=True, **RECORD),
    },
}


@pytest.mark.parametrize(("row", "case"), [(row, case) for row in CASES for case in CASES[row]])
def test_a_control_is_known_harmless_doubted_or_held(row, case):
    verdict = CASES[row][case]
    assert (verdict.known_harmless, verdict.tier.held) == (row == "known", row == "held"), verdict


DELETING = (
    "rm -r data",
    "cd /tmp && sudo /bin/rm x",
    "ls | xargs rm",
    "x = 1\n!rm notes.txt",
    "find . -name '*.csv' -delete",
    "git reset --hard",
    "kubectl delete pod web",
    "shutil.rmtree('data')",
    "os.system('rm x')",
    "Path('a').unlink()",
    "DROP TABLE users;",
)
OTHER = ("ls -l", "1 + 1", "rm = 3", "# rm x", "del frame", "items.remove(3)", "df.drop(columns='a')", "cat form.txt")


@pytest.mark.parametrize("code", DELETING + OTHER)
def test_code_is_destructive_only_if_it_plainly_deletes(code):
    assert judge_code(code).tier is (Tier.DESTRUCTIVE if code in DELETING else Tier.OUTWARD)


PLAIN = ("1200 + 34", "(2.5*4)/3", "print(6 * 7)", "print('Hello, Ann')", "!ls -la data/raw", "%pwd")
NOT_PLAIN = (
    *("", "x", "x + 1", "9**9**9", "1 > 2", "1 + 1\nf()", "\n1 + 1", "1; f()", "print(f())", "print(f'{f()}')"),
    *("print('a' + f() + 'b')", "!ls > a", "!ls; mv a b", "!ls | sh", "!ls $(f)", "!ls {f()}", "!ls `f`", "!lsx", "ls"),
)


@pytest.mark.parametrize("code", PLAIN + NOT_PLAIN)
def test_a_cell_runs_unasked_only_if_it_calculates_or_lists_files(code):
    verdict = judge_cell(code)
    assert (verdict.tier.held, verdict.known_harmless) == (code in NOT_PLAIN, False)
