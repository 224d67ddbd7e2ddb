"""The skill file, which teaches an agent that has a shell to use `orvima call`."""

import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from zlib import crc32

from orvima.cli.configs.clients import entry_name
from orvima.cli.configs.editing import replace
from orvima.errors import OrvimaError

_TITLE = "# Orvima\n\n"
_FOOTER = "\n<!-- `orvima install` replaces this file, unless you have changed it. {checksum} -->\n"


def skill_text(command: Sequence[str], flags: Sequence[str], variables: Mapping[str, str], profile: str | None) -> str:
    """The skill for this installation. It has the entry's flags, so that `--read-only` holds in the shell too."""
    program, *args = command
    on_path = shutil.which("orvima")
    words = ["orvima" if on_path and Path(on_path) == Path(program) else Path(program).as_posix(), *args, *flags]
    lines = [f"Wherever this file says `orvima`, run `{shlex.join(words)}`."] if words != ["orvima"] else []
    lines += [f"Set the variable {name} to `{value}`." for name, value in variables.items()]
    text = Path(__file__).with_name("SKILL.md").read_text(encoding="utf-8")
    if profile:
        lines.append(f"A session keeps one profile, so add `--session {profile}` to each command that names no other.")
        head = f"name: {entry_name(profile)}\ndescription: For the user's {profile} profile. "
        text = text.replace("name: orvima\ndescription: ", head, 1)
    return _signed(text.replace(_TITLE, _TITLE + "\n".join(lines) + "\n\n", 1) if lines else text)


def _signed(text: str) -> str:
    return text + _FOOTER.format(checksum=f"{crc32(text.encode(errors='replace')):08x}")


def install_skill(file: Path, text: str) -> None:
    try:
        real = file.resolve()
        old = real.read_text(encoding="utf-8", errors="replace") if real.exists() else ""
        if old and old != _signed(re.sub(r"\n<!--.*\n\Z", "", old)):
            raise PermissionError("it has changes of yours. Delete it to get the current one")
        if old != text:
            replace(real, text.encode(errors="replace"))
    except OSError as error:
        raise OrvimaError("unavailable", f"The skill in {file} was left as it is: {error}.") from None
