import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.cli.configs import jsonc, variables
from orvima.cli.main import main
from orvima.cli.terminal import assignments
from orvima.system import folders
from orvima.tools.catalog import tools_of

COMMENTED = """// My servers
{
\t"inputs": [], /* none, "yet" */
\t"servers": {
\t\t"other": {"url": "http://a//b", "n": 1.10, "name": "café,}"} // keep
\t},
}
"""


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for name in ("XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


def install(client, file, *flags):
    return main(["install", client, "--config", str(file), *flags])


def is_within(small, large):
    rest = iter(large)
    return all(each in rest for each in small)


@pytest.mark.parametrize(
    ("platform", "client", "file", "key"),
    [
        ("MAC", "claude-desktop", "Library/Application Support/Claude/claude_desktop_config.json", "mcpServers"),
        ("WINDOWS", "Claude Desktop", "AppData/Roaming/Claude/claude_desktop_config.json", "mcpServers"),
        ("MAC", "VS Code", "Library/Application Support/Code/User/mcp.json", "servers"),
        ("WINDOWS", "vscode", "AppData/Roaming/Code/User/mcp.json", "servers"),
        ("", "vscode", ".config/Code/User/mcp.json", "servers"),
        ("", "claude-code", ".claude.json", "mcpServers"),
        ("", "cursor", ".cursor/mcp.json", "mcpServers"),
        ("", "gemini-cli", ".gemini/settings.json", "mcpServers"),
        ("", "codex", ".codex/config.toml", "mcp_servers"),
    ],
)
def test_each_client_gets_its_entry_in_its_place(tmp_path, monkeypatch, capsys, platform, client, file, key):
    for name in ("WINDOWS", "MAC"):
        monkeypatch.setattr(folders, name, name == platform)
    monkeypatch.setenv("ORVIMA_LLM_KEY", "abc123")
    loads = tomllib.loads if client == "codex" else json.loads
    words = ["--extension", "install", client, "--allow-site", "a.test", "--allow-site", "b.test"]
    assert main([*words, "--print"]) == 0 and not list(tmp_path.iterdir())
    printed = capsys.readouterr().out
    assert main(words) == 0 and loads((tmp_path / file).read_text()) == loads(printed) and "abc123" not in printed
    entry = loads(printed)[key]["orvima"]
    assert Path(entry["command"]).is_absolute() and Path(entry["command"]).is_file()
    assert entry["args"][-6:] == ["mcp", "--extension", "--allow-site", "a.test", "--allow-site", "b.test"]


def test_a_packaged_claude_desktop_has_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "WINDOWS", True)
    monkeypatch.setattr(folders, "MAC", False)
    (folder := tmp_path / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming").mkdir(parents=True)
    assert main(["install", "claude-desktop"]) == 0 and (folder / "Claude/claude_desktop_config.json").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_keeps_every_byte_that_it_had(tmp_path, encoding, line_end):
    file = tmp_path / "mcp.json"
    file.write_bytes(before := COMMENTED.replace("\n", line_end).encode(encoding))
    assert install("vscode", file) == 0
    after = file.read_bytes()
    text = after.decode(encoding)
    assert is_within(before, after) and text.count("\n") == text.count(line_end)
    assert f'"café,}}"}}, // keep{line_end}\t\t"orvima": {{{line_end}\t\t\t"type": "stdio",' in text
    assert install("vscode", file) == 0 and file.read_bytes() == after


@pytest.mark.parametrize(
    "before",
    [
        "# Mine\r\nmodel = \"x\"  # best\r\n\r\n[mcp_servers.other]\r\ncommand = 'C:\\a'\r\n\r\n[tui]\r\nn = 0x1F",
        'mcp_servers = { other = { command = "a" } }\n',
        'mcp_servers.other.command = "a"\n[tui]\nx = 1\n',
        '[mcp_servers.other]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers."orvima".env]\nKEY = "k" # mine\n',
    ],
)
def test_toml_keeps_its_comments_and_layout(tmp_path, before):
    file = tmp_path / "config.toml"
    file.write_bytes(before.encode())
    assert install("codex", file) == 0
    after = file.read_bytes().decode()
    assert is_within(before, after) and tomllib.loads(after)["mcp_servers"]["orvima"]["args"][-1] == "mcp"


def test_an_earlier_entry_keeps_its_variables_and_a_link_stays_one(tmp_path, capsys):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text(json.dumps({"mcpServers": {"orvima": {"command": "x", "args": ["old"], "env": {"KEY": "k"}}}}))
    real.chmod(0o640)
    mode = real.stat().st_mode
    link.symlink_to(real)
    assert install("cursor", link, "--headless") == 0 and "['old']" in capsys.readouterr().out
    entry = json.loads(real.read_text())["mcpServers"]["orvima"]
    assert (entry["env"]["KEY"], entry["args"][-1], entry["command"]) == ("k", "--headless", sys.executable)
    assert link.is_symlink() and real.stat().st_mode == mode and len(list(tmp_path.iterdir())) == 2


def test_variables_that_a_client_withholds_are_named_and_their_values_never_written(tmp_path, monkeypatch, capsys):
    given = {"ORVIMA_SECRET_BANK": "hunter2", "ORVIMA_SECRET_SHOP": "pa$word", "https_proxy": "http://a:hunter2@b"}
    for name, value in (given | {"ORVIMA_HOME": str(tmp_path / "home"), "ORVIMA_LLM_KEY": "hunter2"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("ORVIMA_SECRET_MINE", "another")
    (codex := tmp_path / "codex").write_text('[mcp_servers.orvima]\nenv_vars = ["MINE"]\n')
    (gemini := tmp_path / "gemini").write_text('{"mcpServers": {"orvima": {"env": {"ORVIMA_SECRET_MINE": "kept"}}}}')
    assert install("codex", codex) == install("gemini", gemini) == 0
    assert "hunter2" not in codex.read_text() + gemini.read_text() and "LLM_KEY" not in codex.read_text()
    assert {*given, "MINE", "ORVIMA_MAIL_USER"} < {
        *tomllib.loads(codex.read_text())["mcp_servers"]["orvima"]["env_vars"]
    }
    env = json.loads(gemini.read_text())["mcpServers"]["orvima"]["env"]
    assert all(env[name] == f"${{{name}}}" for name in ("ORVIMA_SECRET_BANK", "ORVIMA_MAIL_PASSWORD", "https_proxy"))
    assert env["ORVIMA_SECRET_MINE"] == "kept" and "ORVIMA_SECRET_SHOP" not in env
    assert "cannot pass on ORVIMA_SECRET_SHOP." in capsys.readouterr().err
    assert install("claude-desktop", tmp_path / "desktop") == 0 and "ORVIMA_SECRET_BANK" in capsys.readouterr().err


def test_every_documented_variable_can_be_set_after_installing():
    settings = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
    documented = {name for name in re.findall(r"`(ORVIMA_\w+)`", settings) if not name.startswith(variables.PLANNERS)}
    assert documented - {*variables.VARIABLES} == set(), "add them to orvima/cli/configs/variables.py"


@pytest.mark.parametrize(
    ("client", "folder"), [("claude-code", ".claude"), ("vscode", ".copilot"), ("skill", ".agents")]
)
def test_the_skill_has_the_entrys_flags_and_never_replaces_the_users_words(tmp_path, capsys, client, folder):
    file = tmp_path / folder / "skills/orvima/SKILL.md"
    assert main(["install", client]) == main(["install", client, "--read-only"]) == 0
    assert file.read_text().startswith("---\nname: orvima\n") and "orvima --read-only`" in file.read_text()
    file.write_text(mine := file.read_text().replace("# Orvima", "# Orvima\n\nNever open my bank."))
    assert main(["install", client]) == (1 if client == "skill" else 0)
    assert file.read_text() == mine and "changes of yours" in capsys.readouterr().err


def test_the_skill_can_be_left_out(tmp_path):
    assert main(["install", "gemini", "--no-skill"]) == install("codex", tmp_path / "project.toml") == 0
    assert not list(tmp_path.rglob("SKILL.md"))


def test_the_skills_examples_are_valid_calls(capsys):
    assert main(["install", "skill", "--print"]) == 0
    examples, tools = re.findall(r"^orvima call (\w.*)", capsys.readouterr().out, re.M), tools_of(["browse"])
    assert examples
    for name, *words in (shlex.split(each, comments=True) for each in examples):
        tools[name].parse(tools[name].from_words(assignments(words)))


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", '{\n"a": 1\n"b": 2}', "line 3"),
        ("cursor", "{} /* open", "line 1"),
        ("cursor", '{"mcpServers": []}', "mcpServers is not an object"),
        ("cursor", '{"mcpServers": {"orvima": {"url": "x"}}}', "has a url"),
        ("cursor", "[" * 100_000, "recursion"),
        ("codex", "a = \n", "line 1"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_is_left_alone(tmp_path, capsys, client, content, cause):
    (file := tmp_path / "config").write_text(content)
    assert install(client, file) == 1 and cause in capsys.readouterr().err and file.read_text() == content


words = st.text('ab"\\/*,}] \né', max_size=5)
values = st.recursive(
    words | st.integers(), lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=3)
)


@given(
    st.dictionaries(words, values, max_size=3),
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from(["", ' // a "b,', "/* } */"]),
    words,
)
def test_setting_a_value_changes_nothing_else(data, indent, comment, key):
    text = json.dumps(data, indent=indent).replace("\n", f"{comment}\n")
    edited = jsonc.with_value(text, [key], {"x": [1]})
    assert jsonc.loads(edited) == data | {key: {"x": [1]}}
    assert key in data or is_within(text, edited)


@pytest.mark.parametrize(("client", "file"), [("cursor", ".cursor/mcp.json"), ("codex", ".codex/config.toml")])
def test_each_profile_has_an_entry_and_a_skill_of_its_own(tmp_path, capsys, client, file):
    for flags in ([], ["--profile", "Work"], ["--profile", "work", "--read-only"]):
        assert main(["install", client, *flags]) == 0
    [servers] = (tomllib.loads if client == "codex" else json.loads)((tmp_path / file).read_text()).values()
    assert list(servers) == ["orvima", "orvima-work"] and servers["orvima"]["args"][-1] == "mcp"
    assert {"work", "--read-only"} <= set(servers["orvima-work"]["args"])
    usual, work = ((tmp_path / f".{client}/skills/{name}/SKILL.md").read_text() for name in servers)
    assert "--profile" not in usual and "name: orvima-work\n" in work and "--session work" in work
    assert client != "codex" or "[mcp_servers.orvima-work]" in capsys.readouterr().err
