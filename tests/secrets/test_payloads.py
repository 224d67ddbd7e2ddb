"""What is masked in a request's text, and what is left as it was."""

import json
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.tools.browse.payloads import PayloadMasker

VALUE = "v4lu3"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"
NAMES = [
    "password",
    "new_password2",
    "user[password]",
    "pwd",
    "PIN",
    "otp",
    "accessToken",
    "refresh_token",
    "client_secret",
    "apiKey",
    "X-Api-Key",
    "private_key",
    "csrfmiddlewaretoken",
    "authenticity_token",
    "_wpnonce",
    "__RequestVerificationToken",
    "PHPSESSID",
    "session_id",
    "cookie",
    "cvv",
    "card_cvc",
    "cardNumber",
    "cc-exp",
    "exp_month",
    "card[number]",
    "verification_code",
    "SAMLResponse",
]


def masked(body):
    masker = PayloadMasker()
    return masker.without_repeats(masker.body(body))


def encodings(name, value):
    member = json.dumps({name: value})
    yield from (member, json.dumps([{"a": {"b": member}}]), f")]}}',\n{member}", f"data: {member}\n\n", member[:-1])
    yield from (json.dumps([{"name": name, "value": value}]), json.dumps([[name, value]]), json.dumps({name: [value]}))
    yield from (urlencode({"a": 1, name: value}), urlencode({"data": member}))
    yield json.dumps({"next": f"https://a.example/?{urlencode({name: value})}"})
    yield f'--b\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n--b--\r\n'
    yield from (f'<input value="{value}" name="{name}">', f"<meta name='{name}' content='{value}'>")
    yield f"<script>window.config = {member}; start({json.dumps(member)})</script>"
    yield f'<div data-props="{member.replace(chr(34), "&quot;")}">'
    if name.isidentifier():
        yield from (f"<a:{name}>{value}</a:{name}>", f"const {name} = '{value}';")


@pytest.mark.parametrize("name", NAMES)
def test_a_secret_is_masked_by_its_name_in_every_encoding(name):
    assert [body for body in encodings(name, VALUE) if VALUE in masked(body)] == []


@pytest.mark.parametrize(
    "value",
    [JWT, "4242 4242 4242 4242", "378282246310005", "ghp_" + "a1" * 18, "sk_live_" + "b2" * 12, "Bearer abc123def456"],
)
def test_a_secret_is_masked_by_its_shape_under_any_name(value):
    assert [body for body in encodings("note", value) if value[-9:] in masked(body)] == []


def test_ordinary_data_is_left_as_it_was():
    data = (
        '{"key":"PROJ-12","code":"US","token_type":"Bearer","has_password":true,"total_tokens":12,"secret":null,'
        '"author":"Ada","passenger":"Bo","secretary":"Cy","shipping":"Basic delivery","session":"Keynote",'
        '"price":1.10,"id":4242424242424242,"big":12345678901234567890,"ratio":0.4242424242424242,"a":1,"a":2,'
        '"sha":"9d94cc1f0a1b2c3d4e5f60718293a4b5c6d7e8f9","card":{"brand":"visa","last4":"4242"},"number":7,'
        '"url":"https://a.example/x?q=a+b&page=2","tags":["one","two"],"text":"The token expired. 東京"}'
    )
    assert masked(data) == data


def test_a_short_code_is_masked_only_where_it_is_sent():
    assert PayloadMasker().body("code=481516", is_sent=True) == "code=••••"
    assert masked('{"code":481516}') == '{"code":481516}'


def test_a_token_against_forgery_is_masked_whatever_it_is_called():
    digest = "0a1b2c3d" * 4
    for body in (f"sectok={digest}", f"{digest}=1", f'{{"form_key":"{digest[:16]}"}}'):
        masker = PayloadMasker()
        assert digest[:16] not in masker.without_repeats(masker.body(body, is_sent=True))
    assert digest not in masked(f'<input type=hidden name=st value={digest}><a href="?do=x&amp;sectok={digest[::-1]}">')
    assert digest in masked(f'{{"checksum":"{digest}"}}')


def test_headers_keep_their_names_and_a_body_cannot_repeat_their_values():
    masker = PayloadMasker()
    headers = {
        "Cookie": "theme=dark; s=a1b2c3d4e5f6a7b8c9",
        "Set-Cookie": "a=1; Path=/\nb=2; HttpOnly",
        "X-Auth": "opaque-1234",
        "Location": "/cb?code=abc&state=1",
        "Access-Control-Allow-Credentials": "true",
    }
    assert masker.headers(headers).splitlines() == [
        "cookie: theme=••••; s=••••",
        "set-cookie: a=••••; Path=/",
        "set-cookie: b=••••; HttpOnly",
        "x-auth: ••••",
        "location: /cb?code=••••&state=1",
        "access-control-allow-credentials: true",
    ]
    assert masker.without_repeats("dark a1b2c3d4e5f6a7b8c9 opaque-1234") == "dark •••• ••••"


WORDS = st.text('abc é"\\\n<>', max_size=8)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
    max_leaves=8,
)


@given(st.lists(DATA), st.sampled_from([None, 2]))
def test_json_is_made_compact_and_says_the_same(data, indent):
    assert masked(json.dumps(data, indent=indent)) == json.dumps(data, separators=(",", ":"), ensure_ascii=False)


@pytest.mark.parametrize("piece", ["[", '{"a":', "<input ", '<input "', "a=", 'a:"', "--\r\n", "?a=", "1", "<a>", "a"])
def test_a_long_malformed_body_is_read(piece):
    assert masked(piece * 20_000)
