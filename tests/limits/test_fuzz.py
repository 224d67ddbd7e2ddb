"""Whatever a caller sends, it gets a value or a refusal that names the cause."""

import json
import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from orvima.cli.terminal import assignments
from orvima.errors import OrvimaError
from orvima.jsonrpc import request_in
from orvima.mcp.server import refusal_of
from orvima.recipes.store import in_words, parse, written
from orvima.tools.compute import units
from orvima.tools.render import as_text
from tests.agent.test_recipes import ORDER
from tests.conftest import headless
from tests.limits.arguments import LOCAL, PAGE, TEXTS, TOOLS, Arguments

# Without the tools that start a worker, and the one that waits for a file.
QUICK = [name for name in LOCAL if name.startswith(("browse_", "gate_")) and name != "browse_download"]


def taken_or_refused(parse, *given):
    try:
        return parse(*given)
    except OrvimaError as error:
        assert error.code in ("bad_argument", "blocked"), given
        return None


def test_every_tools_arguments_are_taken_or_refused_as_json_and_as_words(tmp_path):
    arguments = Arguments(random.Random(1), "http://127.0.0.1/page", tmp_path)
    for name, tool in TOOLS.items():
        for _ in range(30):
            args = arguments.of(name)
            if parsed := taken_or_refused(tool.parse, args):
                parsed.model_dump(mode="json")
            words = {key: value if isinstance(value, str) else json.dumps(value) for key, value in args.items()}
            taken_or_refused(lambda: tool.parse(tool.from_words(words)))  # noqa: B023


def test_sound_arguments_mean_the_same_as_words(tmp_path):
    arguments, compared = Arguments(random.Random(2), "http://127.0.0.1/page", tmp_path), set()
    for name, tool in TOOLS.items():
        for _ in range(10):
            args = arguments.of(name, mangled=[0])
            words = {key: value if isinstance(value, str) else json.dumps(value) for key, value in args.items()}
            if not name.startswith(("gate_", "browse_batch")) and (parsed := taken_or_refused(tool.parse, args)):
                assert tool.parse(tool.from_words(words)) == parsed
                compared.add(name)
    assert len(compared) > len(TOOLS) * 0.8


@given(st.dictionaries(st.text("ab -\udce9", max_size=3), st.text("a= \n-\udce9")), st.sampled_from(["", "stray"]))
def test_words_split_at_their_first_equals_sign(values, stray):
    words = [f"{key}={value}" for key, value in values.items()]
    assert assignments(words) == values
    with pytest.raises(OrvimaError, match=f"Argument {len(words) + 1} "):
        assignments([*words, words[0] if words and not stray else stray])


def test_a_name_that_the_journal_could_not_hold_is_refused():
    with pytest.raises(OrvimaError, match="not valid Unicode"):
        TOOLS["gate_classify"].parse({"tool": "browse_click", "args": {"label": {"\ud83d": 1}}})


@pytest.mark.parametrize("word", ["[1] First", '{"a": 1}', "[draft", "12", ""])
def test_a_word_that_is_no_json_list_is_one_value(word):
    assert TOOLS["browse_select"].from_words({"value": word}) == {"value": word}
    assert TOOLS["browse_set_files"].from_words({"paths": word}) == {"paths": [word]}


@pytest.mark.parametrize(
    ("names", "rounds"),
    [
        (QUICK, 1),
        pytest.param(LOCAL, 20, marks=pytest.mark.slow),
    ],
    ids=["quick", "long"],
)
def test_every_call_gets_a_structured_reply(new_driver, runtime, shared_home, site, tmp_path, names, rounds):
    picture = Image.effect_mandelbrot((64, 48), (-2, -1, 1, 1), 20)
    picture.save(tmp_path / "picture.png")
    picture.save(tmp_path / "film.gif", save_all=True, append_images=[picture.rotate(90)], duration=2000)
    settings = headless(shared_home, "all", "127.0.0.1", ORVIMA_DOWNLOAD_DIR=str(tmp_path))
    arguments, faults = Arguments(random.Random(3), site.page(PAGE), tmp_path), []
    # Recipes are saved in the home of the settings, and the browser is that of the runtime.
    web = new_driver(settings._replace(home=tmp_path / "home"), runtime)
    web.answering()
    for name in names:
        if rounds > 1 or name == names[0]:
            assert web.navigate(url=arguments.url)["ok"]
        for _ in range(rounds):
            # Most would be refused at once, which the test above covers.
            tries = (arguments.of(name, mangled=[1]) for _ in range(50))
            args = next((each for each in tries if taken_or_refused(TOOLS[name].parse, each)), {})
            reply = web.portal.start_task_soon(web.dispatcher.call, name, args).result(timeout=90)
            said = as_text(reply) + json.dumps(reply, ensure_ascii=False, allow_nan=False)
            if any(sign in said.encode().decode() for sign in ("internal", "hit a fault", "outcome_unknown")):
                faults.append((name, ascii(args)[:300], said[:200]))
    assert faults == []


UNIT_PIECES = ["m", "s", "degC", "K", "dB", "rpm", "mpg", "nan", "inf", "e", " ", "*", "/", "^", "-1", "0", "(", "%"]
UNITS = st.lists(st.sampled_from(UNIT_PIECES), min_size=1, max_size=3).map("".join)


@given(st.sampled_from([0, -1, 1e-320, 1e308]), UNITS, UNITS)
@example(1, "nan", "ft")
@example(1, "dB/m", "dB/km")
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_units_are_converted_or_refused(value, source, target):
    json.dumps(taken_or_refused(units.convert, value, source, target), allow_nan=False)


@given(st.lists(st.tuples(st.integers(0, len(ORDER)), st.integers(0, 12), st.sampled_from(TEXTS)), max_size=3))
def test_a_mangled_recipe_is_refused_or_survives_being_saved(edits):
    text = ORDER
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    if recipe := taken_or_refused(parse, text.encode(errors="surrogatepass")):
        assert in_words(recipe) and parse(written(recipe).encode()) == recipe


@given(
    st.permutations(["jsonrpc", "id", "method", "params"]),
    st.integers(0, 2**53) | st.uuids().map(str),
    st.sampled_from([None, 1]),
)
def test_a_refusal_goes_to_the_request_and_not_to_an_id_among_its_arguments(order, request, indent):
    params = {"id": "inner", "arguments": {"text": "\ud83d", "method": "ping", "id": "inner"}}
    fields = {"jsonrpc": "2.0", "id": request, "method": "tools/call", "params": params}
    refusal = refusal_of(json.dumps({key: fields[key] for key in order}, indent=indent).encode())
    assert refusal["id"] == request and "surrogate" in refusal["result"]["_meta"]["orvima/reply"]["error"]


def test_an_answer_that_cannot_be_read_is_not_taken_for_a_request():
    answer = b'{"jsonrpc":"2.0","id":4,"result":{"content":"\\ud83d"}}'
    assert request_in(answer, answer) == {} and refusal_of(answer)["id"] is None
