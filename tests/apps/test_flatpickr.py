"""A date picker over a read-only field."""

PICKER = """
<link rel=stylesheet href="/npm/flatpickr/dist/flatpickr.min.css">
<script src="/npm/flatpickr/dist/flatpickr.min.js"></script>
<p style="margin-left: 200px"><label>Arrival <input id=arrival></label>
<script>
  const picker = flatpickr("#arrival", {defaultDate: "2024-03-10", disable: ["2024-03-20"], %s});
  const model = () => picker.selectedDates.map((date) => picker.formatDate(date, "Y-m-d"));
</script>"""


def open_calendar(agent, widget, options=""):
    widget.open(PICKER % options)
    return agent.do("click", ref=agent.ref('textbox "Arrival"'))


def day(agent, name):
    return agent.ref(f'"{name}"')


def test_a_day_of_the_next_month_is_picked(agent, widget):
    open_calendar(agent, widget)
    agent.do("click", ref=agent.ref('"[^"]*next month"'))
    assert "2024-04-18" in agent.do("click", ref=day(agent, "April 18, 2024"))
    assert widget.saved() == ["2024-04-18"]


def test_the_month_and_year_are_set(agent, widget):
    open_calendar(agent, widget)
    agent.do("select", ref=agent.ref('combobox "Month"'), value="July")
    agent.do("fill", ref=agent.ref('"Year"'), text="2031")
    agent.do("click", ref=day(agent, "July 4, 2031"))
    assert widget.saved() == ["2031-07-04"]


def test_the_ref_of_a_day_does_not_pass_to_another_month(agent, widget):
    open_calendar(agent, widget)
    in_march = day(agent, "March 4, 2024")
    agent.do("select", ref=agent.ref('combobox "Month"'), value="July")
    assert agent.call("click", ref=in_march).get("code") == "stale_ref"
    agent.call("press", key="Escape")
    assert widget.saved() == ["2024-03-10"]


def test_a_range_is_picked(agent, widget):
    open_calendar(agent, widget, "mode: 'range', defaultDate: ['2024-03-01', '2024-03-02']")
    agent.do("click", ref=day(agent, "March 12, 2024"))
    agent.do("click", ref=day(agent, "March 15, 2024"))
    assert widget.saved() == ["2024-03-12", "2024-03-15"]


def test_a_disabled_day_is_not_verified(agent, widget):
    open_calendar(agent, widget)
    assert not agent.call("click", ref=day(agent, "March 20, 2024")).get("verified")
    assert widget.saved() == ["2024-03-10"]


def test_the_read_only_field_refuses_text(agent, widget):
    widget.open(PICKER % "")
    assert not agent.call("fill", ref=agent.ref('textbox "Arrival"'), text="2024-05-05")["ok"]
    assert widget.saved() == ["2024-03-10"]


def test_a_date_is_typed_where_that_is_allowed(agent, widget):
    widget.open(PICKER % "allowInput: true")
    agent.do("fill", ref=agent.ref('textbox "Arrival"'), text="2024-05-05")
    agent.do("press", key="Enter")
    assert widget.saved() == ["2024-05-05"]
