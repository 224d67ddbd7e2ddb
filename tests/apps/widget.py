"""A page around one widget. Its Save button posts the widget's own model, which is what tests believe."""

import json

_SAVE = """
<p><button id=save>Save</button> <output id=saved></output></p>
<script>
  let saves = 0;
  save.onclick = async () => {
    await fetch("/model", {method: "POST", body: JSON.stringify(model())});
    saved.value = `Saved ${++saves}`;
  };
</script>"""


class Widget:
    def __init__(self, agent, site, packages_url):
        self._agent = agent
        self._site = site
        self._packages_url = packages_url

    def open(self, html, heavy=False):
        """`html` defines `model()`, and finds the packages under `/npm/`. A `heavy` page may still be loading."""
        self._site.route("/model")
        url = self._site.page(html.replace('"/npm/', f'"{self._packages_url}/') + _SAVE)
        outline = (self._agent.read if heavy else self._agent.do)("navigate", url=url)
        self._save = self._agent.ref('button "Save"')
        return outline

    def saved(self):
        self._agent.do("click", ref=self._save)
        return json.loads(self._site.requests("POST", "/model")[-1][2])
