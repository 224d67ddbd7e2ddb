"""A shop's checkout, judged by its database."""

import pytest

from tests.support.oscar_shop import running_shop


@pytest.fixture
def shop(tmp_path):
    with running_shop(tmp_path) as shop:
        yield shop


def fill_basket(agent, shop, *titles):
    agent.do("navigate", url=shop.url)
    for title in titles:
        added = agent.do("click", ref=agent.ref('button "Add to basket"', row=title))
        assert f"{title} has been added" in added
    agent.do("click", ref=agent.ref('link "View basket"'))


@pytest.mark.slow
def test_a_guest_orders_books(agent, shop):
    fill_basket(agent, shop, "Middlemarch", "Persuasion")
    assert shop.basket() == {"Middlemarch": 1, "Persuasion": 1}

    agent.do("fill", ref=agent.ref_below("Persuasion", 'spinbutton "quantity"'), text="2")
    assert "£24.50" in agent.do("press", key="Enter")
    assert shop.basket() == {"Middlemarch": 1, "Persuasion": 2}

    agent.do("click", ref=agent.ref('link "Proceed to checkout"'))
    agent.do("fill", ref=agent.ref('textbox "My email[^"]*"'), text="ann@example.com")
    agent.do("click", ref=agent.ref('button "Continue"'))

    address = {
        "First name": "Ann",
        "Last name": "Lee",
        "First line": "1 High Street",
        "City": "Leeds",
        "Post": "nowhere",
    }
    fields = {label: agent.ref(f'textbox "{label}[^"]*"') for label in address}
    steps = [{"tool": "browse_fill", "args": {"ref": fields[label], "text": text}} for label, text in address.items()]
    agent.do("batch", steps=steps)
    agent.do("select", ref=agent.ref('combobox "Country[^"]*"'), value="United Kingdom")
    assert "not valid for United Kingdom" in agent.read("click", ref=agent.ref('button "Continue"'))
    agent.do("fill", ref=agent.ref('textbox "Post[^"]*"'), text="LS1 4AP")
    agent.do("click", ref=agent.ref('button "Continue"'))

    preview = agent.do("click", ref=agent.ref('link "Continue"'))
    assert all(fact in preview for fact in ("1 High Street", "Middlemarch", "£24.50"))
    assert shop.orders() == []

    thanks = agent.do("click", ref=agent.ref('button "Place order"'), held="£24.50")
    [(number, *order)] = shop.orders()
    assert number in thanks
    assert order == ["ann@example.com", 24.5, "Lee", "1 High Street", "LS1 4AP", "GB"]
    assert shop.ordered() == {"Middlemarch": 1, "Persuasion": 2}
    receipt = agent.read("extract", path=agent.call("save_pdf")["path"])
    assert all(fact in receipt for fact in (number, "1 High Street", "Middlemarch", "£24.50"))


@pytest.mark.slow
def test_the_basket_refuses_too_many_and_loses_the_right_line(agent, shop):
    fill_basket(agent, shop, "Moby Dick", "Persuasion")
    agent.do("fill", ref=agent.ref_below("Moby Dick", 'spinbutton "quantity"'), text="9")
    assert agent.call("press", key="Enter")["verified"] is False
    assert "less than or equal to 5" in agent.text
    assert shop.basket() == {"Moby Dick": 1, "Persuasion": 1}

    agent.do("fill", ref=agent.ref_below("Moby Dick", 'spinbutton "quantity"'), text="1")
    agent.read("snapshot")
    agent.do("click", ref=agent.ref_below("Persuasion", 'link "Remove"'))
    assert shop.basket() == {"Moby Dick": 1}
