"""Tokens against forgery: one rule for a form's hidden fields, a request's fields and an address."""

import pytest

from orvima.gate.judge.tokens import is_forgery_token, masked_address
from orvima.gate.requests import risky_request

HEX = "3db688afc7dd54dd64b4c736a97c9d18"
TOKENS = f"""csrfmiddlewaretoken=x _wpnonce=ab12 authenticity_token=x __RequestVerificationToken=x _token=x form[_token]=x
sectok={HEX} sesskey=aB3dE9fG1h sesskey=aBcDeFgHiJ form_key=Zx81kLm0Qw7Rt5Yu formhash=9f8e7d6c wpEditToken={HEX}+\\
Jenkins-Crumb={HEX * 2} my_post_key={HEX} sessid={HEX} sid={HEX} xq={HEX} {HEX}=1"""
OTHERS = f"""id={HEX} productId={HEX} to={HEX} wallet={HEX * 2} role={HEX} plan={HEX} del={HEX} commit={HEX} user.avatar={HEX}
payment_token=tok_1Nx82Lq0 api_key=Zx81kLm0Qw7Rt5Yu issueKey=PROJECT-1234 key=title check=yes payee=DE89370400440532013000
where=bc1qar0srrr7xfkvy5l643lydnw9re59gtzzwf5mdq number={"1234" * 8}"""


@pytest.mark.parametrize(("fields", "expected"), [(TOKENS, True), (OTHERS, False)], ids=["tokens", "others"])
def test_a_token_is_known_by_its_name_or_by_its_shape_and_place(fields, expected):
    assert [each for each in fields.split() if is_forgery_token(*each.split("=", 1)) != expected] == []


def test_a_request_and_an_address_show_no_token():
    query = f"id={HEX}&sectok={HEX[::-1]}"
    action = risky_request("POST", "https://a.example/notes/delete", {}, f"{query}&{HEX[::-1]}=1")
    assert action.sends == {"id": HEX, "sectok": "••••"}
    assert masked_address(f"https://a.example/x?{query}#top") == f"https://a.example/x?id={HEX}&sectok=••••#top"


@pytest.mark.parametrize(("renewed", "same"), [("csrf", True), ("sectok", False), ("offer", False)])
def test_a_form_shows_no_token_and_is_bound_to_all_that_is_not_named_as_one(gated, renewed, same):
    fields = "".join(f"<input type=hidden name={name} value={HEX}>" for name in ("csrf", "sectok", "offer"))
    renew = f"<button id=r onclick=\"f.elements['{renewed}'].value = '{HEX[::-1]}'\">Refresh</button>"
    gated.open(f"<form id=f method=post>{fields}<button id=t>Send</button></form>{renew}")
    questions = gated.answering(approve=False)
    for selector in ("#t", "#r", "#t"):
        gated.click(selector=selector)
    first, second = (each.action for each in questions)
    assert first.sends == {"Hidden fields": f"sectok=••••, offer={HEX[:29]}…"}
    assert (first.digest == second.digest) == same
