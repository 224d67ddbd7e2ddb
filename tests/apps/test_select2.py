"""Lists that are drawn over a hidden native select."""

import json

import pytest

LISTS = """
<link rel=stylesheet href="/npm/select2/dist/css/select2.min.css">
<script src="/npm/jquery/dist/jquery.min.js"></script>
<script src="/npm/select2/dist/js/select2.min.js"></script>
<style>select { width: 240px }</style>
<p><label for=country>Country</label> <select id=country><option value=at>Austria<option value=ne>Niger<option value=ng>Nigeria<option value=no>Norway</select>
<p><label for=toppings>Toppings</label> <select id=toppings multiple><option>Basil<option>Olives<option>Onion</select>
<p><label for=owner>Owner</label> <select id=owner></select>
<script>
  $("#country, #toppings").select2();
  $("#owner").select2({minimumInputLength: 2, ajax: {url: "/people", dataType: "json", delay: 250}});
  const model = () => ({country: $("#country").val(), toppings: $("#toppings").val(), owner: $("#owner").val()});
</script>"""
START = {"country": "at", "toppings": [], "owner": None}


@pytest.fixture(autouse=True)
def lists(widget, site):
    site.route(
        "/people", json.dumps({"results": [{"id": 7, "text": "Grace Hopper"}, {"id": 8, "text": "Grace Kelly"}]})
    )
    widget.open(LISTS)


def list_named(agent, name):
    return agent.ref(f'combobox "{name}"')


def test_select_chooses_in_one_step(agent, widget):
    assert "Niger" in agent.do("select", ref=list_named(agent, "Country"), value="Niger")
    assert widget.saved() == START | {"country": "ne"}


def test_the_list_is_opened_searched_and_clicked(agent, widget):
    agent.do("click", ref=list_named(agent, "Country"))
    agent.do("type", ref=agent.ref('searchbox "Search"'), text="nor")
    agent.do("click", ref=agent.ref('option "Norway"'))
    assert widget.saved() == START | {"country": "no"}


def test_several_are_chosen_and_one_is_removed(agent, widget):
    agent.do("select", ref=list_named(agent, "Toppings"), value=["Basil", "Onion"])
    assert widget.saved() == START | {"toppings": ["Basil", "Onion"]}
    agent.do("click", ref=agent.ref('button "Remove item"', row="Basil"))
    agent.call("press", key="Escape")  # Removing one opens the list, over the Save button.
    assert widget.saved() == START | {"toppings": ["Onion"]}


def test_select_searches_options_that_come_from_the_server(agent, widget):
    agent.do("select", ref=list_named(agent, "Owner"), value="Grace Kelly")
    assert widget.saved() == START | {"owner": "8"}


def test_a_missing_option_is_an_error_that_names_the_others(agent, widget):
    reply = agent.call("select", ref=list_named(agent, "Country"), value="Peru")
    assert reply["code"] == "not_found"
    assert "Norway" in reply["error"]
    assert widget.saved() == START
