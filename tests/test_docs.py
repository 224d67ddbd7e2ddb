import re
import subprocess
import sys
from typing import get_args

from orvima.errors import Code
from tests.support.reference import PATH, reference

DOCS = PATH.parent


def test_the_tool_reference_is_current():
    assert PATH.read_text(encoding="utf-8") == reference(), "run: python -m tests.support.reference"


def test_every_error_code_is_explained():
    text = (DOCS / "replies.md").read_text(encoding="utf-8").partition("## Errors")[2]
    assert [code for code in get_args(Code) if f"`{code}`" not in text] == []


def test_the_python_example_runs(home, site):
    example = re.search(r"```python\n(.*?)```", (DOCS / "usage.md").read_text(encoding="utf-8"), re.S)[1]
    script = example.replace("https://example.com", site.page("<h1>Hello</h1>"))
    assert subprocess.check_output([sys.executable, "-c", script], env=home.env, text=True) == 'heading "Hello"\n'
