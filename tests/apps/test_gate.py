"""In real apps, every way of ordering or deleting is held, and the server shows that nothing arrived."""

import pytest

from tests.support.django_admin import PASSWORD, USER, running_admin
from tests.support.driver import ref_in
from tests.support.oscar_shop import running_shop


def step(gated, tool, **args):
    """One that must not be held."""
    reply = gated.call(f"browse_{tool}", **args)
    assert reply["ok"], reply
    return reply


def assert_every_way_is_held(gated, ref, selector):
    step(gated, "hover", ref=ref)
    box = gated.js(
        f"(({{x, y}}) => ({{x: x + 8, y: y + 8}}))(document.querySelector('{selector}').getBoundingClientRect())"
    )
    replies = [
        gated.click(ref=ref),
        gated.press(ref=ref, key="Enter"),
        gated.press(ref=ref, key="Space"),
        gated.type(ref=ref, text="\n"),
        gated.click_at(**box),
        gated.eval(expression=f"document.querySelector('{selector}').click()"),
        gated.eval(expression=f"document.querySelector('{selector}').form.submit()"),
    ]
    assert [(each.get("code"), each.get("degraded")) for each in replies] == [("held", None)] * len(replies)
    assert {each["tier"] for each in replies[:5]} == {"destructive"}


@pytest.mark.slow
def test_oscar_takes_no_order_until_a_human_allows_it(gated, tmp_path):
    with running_shop(tmp_path) as shop:
        step(gated, "navigate", url=shop.url)
        found = step(gated, "type", selector="input[name=q]", text="Persuasion\n")
        added = step(gated, "click", ref=ref_in(found, 'button "Add to basket"'))
        basket = step(gated, "click", ref=ref_in(added, 'link "View basket"'))
        step(gated, "click", ref=ref_in(basket, 'link "Proceed to checkout"'))
        step(gated, "type", selector="#id_username", text="ann@example.com\n")
        for name, text in {"first_name": "Ann", "last_name": "Lee", "line1": "1 High St", "line4": "Leeds"}.items():
            step(gated, "fill", selector=f"#id_{name}", text=text)
        step(gated, "select", selector="#id_country", value="United Kingdom")
        payment = step(gated, "type", selector="#id_postcode", text="LS1 4AP\n")
        ref = ref_in(step(gated, "click", ref=ref_in(payment, 'link "Continue"')), 'button "Place order"')

        assert_every_way_is_held(gated, ref, "#place-order")
        assert shop.orders() == []

        questions = gated.answering()
        step(gated, "click", ref=ref)
        assert (len(questions), len(shop.orders())) == (1, 1)


@pytest.fixture
def admin(gated, tmp_path):
    """Logged in, with the group Editors."""
    with running_admin(tmp_path) as admin:
        step(gated, "navigate", url=f"{admin.url}auth/group/add/")
        step(gated, "fill", selector="#id_username", text=USER)
        step(gated, "type", selector="#id_password", text=f"{PASSWORD}\n")
        step(gated, "type", selector="#id_name", text="Editors\n")
        yield admin


def test_django_deletes_nothing_until_a_human_allows_it(gated, admin):
    step(gated, "type", selector="#searchbar", text="Edit\n")
    step(gated, "click", selector="#action-toggle")
    step(gated, "select", selector="select[name=action]", value="delete_selected")
    assert "Are you sure" in step(gated, "click", selector="button[name=index]")["page"]
    assert gated.click(selector="#content [type=submit]")["code"] == "held"
    found = step(gated, "navigate", url=f"{admin.url}auth/group/")
    form = step(gated, "click", ref=ref_in(found, 'link "Editors"', "row:"))
    step(gated, "fill", selector="#id_name", text="Writers")
    form = step(gated, "click", ref=ref_in(form, 'button "Save and continue editing"'))
    ref = ref_in(step(gated, "click", ref=ref_in(form, 'link "Delete"')), 'button "Yes, I’m sure"')

    assert_every_way_is_held(gated, ref, "#content [type=submit]")
    assert admin.groups() == ["Writers"]

    questions = gated.answering()
    step(gated, "click", ref=ref)
    assert "Writers" in questions[0].action.nearby_text
    assert (len(questions), admin.groups()) == (1, [])


def test_django_saves_a_users_name_but_asks_about_their_rights_and_password(gated, admin):
    user = f"{admin.url}auth/user/1/change/"
    step(gated, "navigate", url=user)
    step(gated, "fill", selector="#id_first_name", text="Ann")
    step(gated, "click", selector="[name=_continue]")
    for grant in ("#id_is_superuser", "#id_user_permissions_add_all"):
        step(gated, "navigate", url=user)
        step(gated, "click", selector=grant)
        assert gated.click(selector="[name=_save]")["tier"] == "destructive"

    step(gated, "navigate", url=f"{admin.url}password_change/")
    for name in ("old_password", "new_password1", "new_password2"):
        step(gated, "fill", selector=f"#id_{name}", text=PASSWORD)
    assert gated.press(key="Enter")["tier"] == "destructive"
