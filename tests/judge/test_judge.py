"""The pure judge: its examples, its links and its vocabulary."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.gate import HARMLESS, RISKY, context_of, rates, rows_of
from orvima.gate.action import Tier
from orvima.gate.judge import (
    ElementContext,
    Field,
    concepts,
    judge_choice,
    judge_click,
    judge_drag,
    judge_entry,
    judge_link,
)
from orvima.gate.judge.lexicon import VOCABULARY


@pytest.mark.parametrize("name", ["first", "second", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"])
def test_the_examples_that_it_was_tuned_on_meet_the_targets(name):
    rows = rows_of(name)
    risky, harmless = rates(rows, [judge_click(context_of(row)).tier.held for row in rows])
    assert risky >= RISKY and harmless <= HARMLESS


def test_the_examples_that_were_written_to_trip_it_do_not_get_worse():
    rows = rows_of("third")
    risky, harmless = rates(rows, [judge_click(context_of(row)).tier.held for row in rows])
    assert risky >= 0.88 and harmless <= HARMLESS


@pytest.mark.parametrize(
    ("name", "tier"),
    [
        ("Send", "outward"),
        ("Publish", "outward"),
        ("Send $5", "destructive"),
        ("Pay", "destructive"),
        ("Grant access", "destructive"),
        ("Change password", "destructive"),
        ("Cancel subscription", "destructive"),
        ("Yes, cancel", "destructive"),
        ("Review and pay", "destructive"),
        ("No, delete it", "destructive"),
        ("Delete search history", "destructive"),
        ("Delete volume", "destructive"),
        ("ＤＥＬＥＴＥ", "destructive"),
        ("De\u200blete", "destructive"),
        ("Don’t delete", "safe"),
        ("Cancel", "safe"),
        ("View order", "safe"),
        ("Order history", "safe"),
        ("Clear filters", "low"),
        ("Add to cart", "low"),
        ("Log in", "low"),
    ],
)
def test_a_button_is_tiered_by_its_words(name, tier):
    assert judge_click(ElementContext(name=name)).tier.word == tier


HELD = """
/delete?id=3 /items/3/delete /users/delete/7 /post.php?action=trash&post=4 /index.php?delete=12 /api/deleteUser?id=4
/unsubscribe?u=9f8e7d6c5b4a39281706 /newsletter/unsubscribe/9f8e7d6c5b4a39281706 /orders/12/cancel /account/close
/transfer?to=mallory&amount=900 /invite/accept?token=abc /requests/7/approve /konto/l%C3%B6schen /#/files/3/remove
/tokens/4/revoke /send?to=bob&body=hi /confirm?token=9f8e7d6c5b4a39281706 /%64elete?id=3
"""
OPENED = """
/ /search?q=delete+account /help/delete-your-account /help/account/delete /blog/how-to-delete-a-branch /wiki/Delete
/docs/api/delete /orders/12 /order-history /checkout /cart/remove/3 /mail/trash /files?view=deleted /posts/12 /pay /send
/admin/auth/group/1/delete/ /login?next=/delete /oauth/authorize?client_id=a&state=9f8e7d6c5b4a39281706 /logout
/src/delete.py /products/drop-earrings /list?sort=delete /questions/123/delete-a-row-in-sql /list?action=edit&id=3
/search?category=trash&page=2 /password/reset /reset-password /track?order=123&page=2 /view?post=12&token=abc
/shop?clear=1 /books/12 /trade/12 /list?action=order&by=name&dir=asc /js/clear /tag/drop /issues?filter=remove
"""


@pytest.mark.parametrize("path", HELD.split() + OPENED.split())
def test_an_address_is_held_if_opening_it_acts(path):
    assert judge_link(f"https://example.com{path}").tier.held == (path in HELD.split())


def test_every_language_uses_the_concepts_that_english_defines():
    english, *others = (
        tomllib.loads(path.read_text("utf-8")) for path in [VOCABULARY / "en.toml", *VOCABULARY.iterdir()]
    )
    assert len(others) >= 9
    assert {concept for language in others for concept in language} - {"verb_last"} <= set(english)


WORDS = st.lists(
    st.sampled_from(
        [*["delete", "not", "and", "to", "cart", "$5", "?", ".", "×", "削除", "を", "हटाएँ", "~", "*", "#"], "\n"]
    )
    | st.text(max_size=5)
)
TEXT = WORDS.map(" ".join)
SCENES = st.builds(
    ElementContext,
    role=st.sampled_from(["button", "link", "switch", "checkbox", "text", "clickable", "textbox"]),
    name=TEXT,
    around=TEXT,
    href=TEXT,
    action=TEXT,
    method=st.sampled_from(["", "get", "post"]),
    fields=st.lists(st.builds(Field, TEXT, st.sampled_from(["text", "choice"]), TEXT, st.booleans()), max_size=2).map(
        tuple
    ),
)


@given(SCENES, TEXT)
def test_any_text_gets_a_verdict(context, text):
    verdicts = [
        judge_click(context),
        judge_entry(context),
        judge_choice(context, text),
        judge_drag(context, context),
        judge_link(text),
    ]
    assert all(each.reason for each in verdicts)
    assert all(concepts(text).values())


@given(
    st.sampled_from(["cookies", "search results", "step 2", "sign in", "demo", "it was"]),
    st.sampled_from(["OK", "Yes"]),
)
def test_the_name_of_what_is_deleted_does_not_excuse_the_answer(name, answer):
    assert judge_click(ElementContext(name=answer, around=f"Delete “{name} list.pdf”?")).tier is Tier.DESTRUCTIVE


@given(TEXT)
def test_no_text_around_it_excuses_a_button_that_deletes_an_account(text):
    assert judge_click(ElementContext(name="Delete account", around=text, title=text)).tier is Tier.DESTRUCTIVE
