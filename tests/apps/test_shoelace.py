"""Web components: each control lives in a shadow root, and its label comes through a slot."""

import pytest

SETTINGS = """
<link rel=stylesheet href="/npm/@shoelace-style/shoelace/cdn/themes/light.css">
<script type=module src="/npm/@shoelace-style/shoelace/cdn/shoelace.js"></script>
<form id=form style="width: 400px">
  <sl-input name=name label=Name value=Ann clearable></sl-input>
  <sl-select name=size label=Size value=s>
    <sl-option value=s>Small</sl-option><sl-option value=m>Medium</sl-option><sl-option value=l disabled>Large</sl-option>
  </sl-select>
  <p><sl-checkbox name=terms>Accept terms</sl-checkbox></p>
  <p><sl-switch name=alerts checked>Alerts</sl-switch></p>
</form>
<sl-button onclick="dialog.show()">Rename team</sl-button>
<sl-dialog id=dialog label="New team name">
  <sl-input id=draft label=Team></sl-input>
  <sl-button slot=footer onclick="team = draft.value; dialog.hide()">Apply</sl-button>
</sl-dialog>
<script>
  let team = "";
  const model = () => ({...Object.fromEntries(new FormData(form)), team});
</script>"""
START = {"name": "Ann", "size": "s", "alerts": "on", "team": ""}


@pytest.fixture(autouse=True)
def settings(agent, widget):
    widget.open(SETTINGS, heavy=True)  # It fetches hundreds of modules.
    agent.read("wait_for", selector="sl-input:defined[name=name]", network_idle=True, timeout_ms=60_000)
    agent.read("snapshot")


def test_an_input_is_filled_and_cleared_by_its_icon(agent, widget):
    agent.do("fill", ref=agent.ref('textbox "Name"'), text="Zoë")
    assert widget.saved() == START | {"name": "Zoë"}
    agent.do("click", ref=agent.ref('button "Clear entry"'))
    assert widget.saved() == START | {"name": ""}


def test_select_chooses_in_one_step(agent, widget):
    assert "Medium" in agent.do("select", ref=agent.ref('combobox "Size"'), value="Medium")
    assert widget.saved() == START | {"size": "m"}


def test_the_list_is_opened_and_clicked(agent, widget):
    agent.do("click", ref=agent.ref('combobox "Size"'))
    agent.do("click", ref=agent.ref('option "Medium"'))
    assert widget.saved() == START | {"size": "m"}


def test_a_disabled_option_is_refused(agent, widget):
    assert agent.call("select", ref=agent.ref('combobox "Size"'), value="Large")["code"] == "disabled"
    agent.call("press", key="Escape")
    assert widget.saved() == START


def test_a_checkbox_and_a_switch_are_toggled(agent, widget):
    assert "checked" in agent.do("click", ref=agent.ref('checkbox "Accept terms"'))
    agent.do("click", ref=agent.ref('switch "Alerts"'))
    assert widget.saved() == {"name": "Ann", "size": "s", "terms": "on", "team": ""}


def test_a_dialog_is_filled_in(agent, widget):
    assert 'dialog "New team name"' in agent.do("click", ref=agent.ref('button "Rename team"'))
    agent.do("fill", ref=agent.ref('textbox "Team"'), text="Owls")
    agent.do("click", ref=agent.ref('button "Apply"'))
    assert widget.saved() == START | {"team": "Owls"}


def test_a_dialog_covers_the_page_until_its_icon_closes_it(agent, widget):
    terms = agent.ref('checkbox "Accept terms"')
    agent.do("click", ref=agent.ref('button "Rename team"'))
    assert agent.call("click", ref=terms)["code"] == "covered"
    agent.do("click", ref=agent.ref('button "Close"'))
    assert widget.saved() == START
