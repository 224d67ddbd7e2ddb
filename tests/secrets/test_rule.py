"""The rule that finds a known secret in text, and the masking of what a URL names."""

import base64
import html
import json
import logging
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orvima.hub.log import MaskingFormatter
from orvima.known_secrets import KnownSecrets, Reader, Surroundings
from orvima.session.secrets import masked, scrubbed

SITE = "https://www.bank.example/login"
SPELLINGS = [
    str,
    quote,
    quote_plus,
    html.escape,
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
]


def knowing(value, around=None):
    secrets = KnownSecrets()
    secrets.add(value, Reader.CARD, [SITE], around).exposed["tab"] = SITE
    return secrets


@settings(max_examples=60)
@given(st.text('aZé7 %&"\\/+<字😀.', min_size=1, max_size=14).map(lambda text: " ".join(text.split())).filter(bool))
def test_any_password_is_masked_in_any_spelling(value):
    secrets = knowing(value)
    for spell in SPELLINGS:
        assert secrets.mask(f"|{spell(value)}|", Reader.MODEL, SITE).replace("•", "") == "||", spell(value)


@pytest.mark.parametrize("name", ["a", "an", "ann"])
def test_a_password_is_masked_inside_base64_and_hex(name):
    for spell in (lambda data: base64.b64encode(data).decode(), bytes.hex):
        one, other = (
            knowing(each).mask(spell(f"{name}:{each}:1".encode()), Reader.MODEL) for each in ("summer", "sandor")
        )
        assert "••••" in one and one == other


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("cat", "A category, to concatenate. Cat food."),
        ("12", "link [e12] [f12:e3] costs $12.50 or 3,12 at 12:30, for 120 or 512"),
        ("20", "a%20b"),
        ("e", 'link "Home" [e1]'),
    ],
)
def test_a_short_password_is_not_masked_inside_a_word_or_a_number(value, text):
    assert knowing(value).mask(text, Reader.MODEL, SITE) == text


def test_a_word_is_masked_only_on_its_own_site_and_a_distinctive_password_everywhere():
    for url, shown in (("https://app.bank.example/", "?w=••••"), ("https://wiki.example/", "?w=summer")):
        assert knowing("summer").mask("?w=summer", Reader.MODEL, url) == shown
        assert knowing("summer-24").mask("in SUMMER-24x", Reader.MODEL, url) == "in ••••x"


@pytest.mark.parametrize("value", ["button", "filled", "password", "ok", "held"])
def test_orvimas_own_words_are_never_masked(value):
    reply = {
        "ok": False,
        "code": "held",
        "error": "It is held, since the button may read a password.",
        "page": 'button "Go" [e1]\ntextbox "Word" [e2] filled',
    }
    assert masked(reply, knowing(value), SITE) == reply
    assert masked({"error": f'No "{value}" at /x?p={value}'}, knowing(value), SITE)["error"] == 'No "••••" at /x?p=••••'


def test_a_password_that_is_also_the_users_name_is_masked_only_where_it_is_called_one():
    secrets = knowing("admin", Surroundings(is_name=True))
    assert secrets.mask("Hi admin. Password: admin", Reader.MODEL, SITE) == "Hi admin. Password: ••••"


def test_a_guess_at_the_start_of_a_password_is_not_confirmed():
    guesses = "t… tr… tr0… tr0u… tr0ub"
    assert knowing("tr0ub4dor&3").mask(guesses, Reader.MODEL) == guesses
    assert knowing("tr0ub4dor&3").mask("tr0ub4do…", Reader.MODEL) == "••••"


@pytest.mark.parametrize(
    "tail",
    [
        "#access_token=S3&state=1", "?id_token=S3", "?api_key=S3", "?apiKey=S3", "?cvv=S3", "?card_cvc=S3", "?pin=S3",
        "?x=1&code=S3", "?otp=S3", "#/reset?token=S3", "?X-Amz-Signature=S3", "?next=%2Fcb%3Ftoken%3DS3%26a%3D1",
    ],
)  # fmt: skip
def test_the_journal_keeps_no_credential_of_a_url(tail):
    url = f"https://shop.example/cb{tail}"
    assert scrubbed({"url": url}, KnownSecrets()) == {"url": url.replace("S3", "••••")}


def test_the_journal_keeps_an_ordinary_url():
    kept = {"url": "https://shop.example/s?keyword=pin&barcode=12&passengers=2#code", "text": "{{secret:BANK}}"}
    assert scrubbed(kept, KnownSecrets()) == kept


def test_the_hubs_log_keeps_no_secret():
    error = ValueError("cat at /cb?token=abc")
    record = logging.LogRecord("orvima", logging.ERROR, "", 0, "failed", (), (ValueError, error, None))
    assert MaskingFormatter(knowing("cat")).format(record).endswith("ValueError: •••• at /cb?token=••••")
