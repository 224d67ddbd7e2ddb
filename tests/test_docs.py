import re
import subprocess
import sys
from contextlib import closing
from typing import get_args

from orvima.errors import Code
from tests.support.endpoint import Endpoint, finish
from tests.support.reference import PATH, reference

DOCS = PATH.parent


def test_the_tool_reference_is_current():
    assert PATH.read_text(encoding="utf-8") == reference(), "run: python -m tests.support.reference"


def test_every_error_code_is_explained():
    text = (DOCS / "replies.md").read_text(encoding="utf-8").partition("## Errors")[2]
    assert [code for code in get_args(Code) if f"`{code}`" not in text] == []


def test_the_python_example_runs(home, site):
    example = re.search(r"```python\n(.*?)```", (DOCS / "python.md").read_text(encoding="utf-8"), re.S)[1]
    script = example.replace("https://example.com", site.page("<h1>Hello</h1>"))
    assert subprocess.check_output([sys.executable, "-c", script], env=home.env, text=True) == 'heading "Hello"\n'


def test_the_goal_example_runs(home):
    example = re.search(r"```python\n(.*?)```", (DOCS / "planner.md").read_text(encoding="utf-8"), re.S)[1]
    with closing(Endpoint(lambda request: finish("Nine to five."))) as endpoint:
        env = home.env | {"ORVIMA_LLM_BASE": endpoint.url}
        assert subprocess.check_output([sys.executable, "-c", example], env=env, text=True) == "Nine to five.\n"


def test_every_variable_is_documented():
    source = "".join(path.read_text(encoding="utf-8") for path in (DOCS.parent / "orvima").rglob("*.py"))
    settings = (DOCS / "settings.md").read_text(encoding="utf-8")
    families = tuple(re.findall(r"`(ORVIMA_\w+)\*`", settings))
    names = set(re.findall(r"ORVIMA_[A-Z_]*[A-Z]\b", source))
    assert [name for name in names if f"`{name}`" not in settings and not name.startswith(families)] == []


def test_every_link_leads_somewhere():
    for page in [DOCS.parent / "README.md", *DOCS.glob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / (path or page.name)
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
