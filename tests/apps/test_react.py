"""A controlled input keeps only what reaches React's state."""

import pytest

FORM = """
<div id=root></div>
<script src="/npm/react/umd/react.production.min.js"></script>
<script src="/npm/react-dom/umd/react-dom.production.min.js"></script>
<script>
  const h = React.createElement;
  function Form() {
    const [state, setState] = React.useState({name: "Ann", code: "", plan: "Free", born: "", size: "S", news: false, terms: false});
    window.model = () => state;
    const field = (label, key, keep, tag, props, ...children) => {
      const held = props?.type === "checkbox" ? "checked" : "value";
      const onChange = (event) => setState({...state, [key]: keep(event.target[held])});
      return h("p", null, h("label", null, label, h(tag, {...props, [held]: state[key], onChange}, ...children)));
    };
    const same = (value) => value;
    return h("div", null,
      field("Name", "name", same, "input"),
      field("Code", "code", (value) => value.toUpperCase(), "input"),
      field("Plan", "plan", () => "Free", "input"),
      field("Born", "born", same, "input", {type: "date"}),
      field("Size", "size", same, "select", null, ...["S", "M", "L"].map((size) => h("option", null, size))),
      field("News", "news", same, "input", {type: "checkbox"}),
      field("Terms", "terms", () => false, "input", {type: "checkbox"}));
  }
  ReactDOM.createRoot(root).render(h(Form));
</script>"""
START = {"name": "Ann", "code": "", "plan": "Free", "born": "", "size": "S", "news": False, "terms": False}


@pytest.fixture(autouse=True)
def form(widget):
    widget.open(FORM)


def test_every_kind_of_field_reaches_the_state(agent, widget):
    agent.do("fill", ref=agent.ref('textbox "Name"'), text="Zoë")
    agent.do("type", ref=agent.ref('textbox "Name"'), text=" Lee")
    agent.do("fill", ref=agent.ref('"Born"'), text="1990-04-23")
    agent.do("select", ref=agent.ref('combobox "Size"'), value="L")
    agent.do("click", ref=agent.ref('checkbox "News"'))
    assert widget.saved() == START | {"name": "Zoë Lee", "born": "1990-04-23", "size": "L", "news": True}


def test_a_field_is_emptied(agent, widget):
    agent.do("fill", ref=agent.ref('textbox "Name"'), text="")
    assert widget.saved() == START | {"name": ""}


def test_a_rewritten_value_is_told(agent, widget):
    assert "AB12" in agent.do("fill", ref=agent.ref('textbox "Code"'), text="ab12")
    assert widget.saved() == START | {"code": "AB12"}


def test_what_the_state_refuses_is_not_verified(agent, widget):
    assert agent.call("fill", ref=agent.ref('textbox "Plan"'), text="Pro")["code"] == "value_mismatch"
    assert agent.call("click", ref=agent.ref('checkbox "Terms"'))["verified"] is False
    assert widget.saved() == START
