"""A person who has taken over a session in the dashboard, and pages that tell their server what happened to them."""

import json

from tests.support.users_browser import eventually
from tests.web.test_dashboard import Person

# Each control is in a row of its own, 200 by 40.
ROWS = """<style>body { margin: 0 } body > * { display: block; box-sizing: border-box; width: 200px; height: 40px }
  body > :is(script, style, datalist) { display: none }</style>
  <script>tell = (what) => navigator.sendBeacon('/told', JSON.stringify(what));
  addEventListener('change', ({target}) => target.type == 'file' || tell(target.value), true)</script>"""
FRUIT = """<select><option>Apple<option disabled>Banana<option hidden>Secret
  <optgroup label=Stone><option value=c>Cherry<option value=p>Peach<option value=pl>Plum</optgroup></select>"""
FILE = """<button onclick="const field = Object.assign(document.createElement('input'), {type: 'file'});
  field.onchange = async () => tell([field.files[0].name, await field.files[0].text()]);
  field.oncancel = () => tell('cancelled'); field.click()">Attach</button>"""


def sign_in_button(site):
    signed_in = "opener.postMessage(this.value, '*'); window.close()"
    popup = site.page(
        f"""{ROWS}<title>Provider</title>
      <input onkeydown="if (event.key == 'Enter') {{ {signed_in} }}">""",
        host="localhost",
    )
    return f"""<button onclick="onmessage = (event) => tell(event.data); open('{popup}', '', 'width=500,height=400')"
      >Sign in</button>"""


class Reports:
    """What pages have passed to `tell`."""

    def __init__(self, site):
        self._site = site
        self._read = 0
        site.route("/told", status=204)

    def next(self):
        request, *_ = eventually(lambda: self._site.requests("POST", "/told")[self._read :])
        self._read += 1
        return json.loads(request[2])


class Helper(Person):
    def __init__(self, web, served, session, site):
        super().__init__(web, served.url)
        self.told = Reports(site).next
        self.until("document.body?.dataset.link === 'connected'")  # By then the token has left the address.
        web.js(f"location.hash = '#/session/{session}'")

    def takes_over(self):
        self.clicks('button "Take over"')
        self.sees("You have the page")

    def clicks_row(self, row, x=100):
        point = self.point(x, 40 * row + 20)
        for kind in ("mousePressed", "mouseReleased"):
            self.devtools("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def presses(self, *keys):
        for key in keys:
            assert self.web.press(key=key)["ok"]

    def sees_list(self):
        self.until("document.querySelector('.picker [role=option]')")
        return self.web.js("[...document.querySelectorAll('.picker [role=option]')].map((each) => each.textContent)")

    def is_at(self, url):
        self.until(f"document.querySelector('.toolbar input')?.value === {json.dumps(url)}")
        self.until("document.querySelector('[title=Reload]').checkVisibility()")

    def sees_pop_up(self):
        self.until("document.querySelector('.single .address b')?.textContent === 'Provider'")

    def signs_in(self, row, url):
        """By the `sign_in_button` in that row of the page at `url`."""
        self.clicks_row(row)
        self.sees_pop_up()
        self.clicks_row(0)
        self.presses("a", "Enter")
        assert self.told() == "a"
        self.is_at(url)
