"""Writes a run or a session as one HTML file, which needs nothing else and runs no script."""

import base64
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache

import attrs
import jinja2

from orvima import __version__
from orvima.errors import Reply
from orvima.journal import Step
from orvima.known_secrets import KnownSecrets, Reader
from orvima.redact import mask_cards, mask_url_credentials
from orvima.session.secrets import scrubbed

_REF = re.compile(r" \[(?:f\d+:)?e\d+\]")
_NOT_FAULTS = ("held", "paused", "cancelled", "denied")
_ANSWERS = {"approved": "Approved", "denied": "Denied", "revoked": "Approved, then revoked", None: "Not answered"}
_ENDINGS = {
    "expired": "its time ran out",
    "replaced": "the page changed and the question was asked again",
    "input": "the agent went on to use the site",
    "withdrawn": "it was cancelled, or its tab or session ended",
    "lost": "Orvima stopped",
}


@attrs.frozen
class ExportedRecord:
    session: str
    # None for a session's steps.
    run: Reply | None
    steps: Sequence[Step]
    questions: list[Reply]
    # By the id of their question.
    pictures: Mapping[str, bytes | None] = attrs.Factory(dict)


def as_html(record: ExportedRecord, secrets: KnownSecrets) -> str:
    """Everything is masked once more, since a secret may have become known only after it was recorded."""

    def mask(text: str) -> str:
        return mask_cards(mask_url_credentials(secrets.mask(text, Reader.JOURNAL, None)))

    entries = [_question(each, record.pictures.get(each["id"]), secrets) for each in record.questions]
    url = None
    for step in record.steps:
        url = (step.outcome or {}).get("url") or url
        entries.append(_step(step, secrets, url))
    return _template().render(
        title=mask(record.run["goal"]) if record.run else f"Session {record.session}",
        run=record.run and _run(record.run, mask),
        entries=sorted(entries, key=lambda each: each["at"]),
        steps=len(record.steps),
        version=__version__,
    )


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader(__name__, ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {
        "moment": _moment,
        "file_name": os.path.basename,
        "without_refs": lambda text: _REF.sub("", text),
    }
    return environment.get_template("record.html")


def _moment(seconds: float, form: str = "%H:%M:%S") -> str:
    return datetime.fromtimestamp(seconds).astimezone().strftime(form)


def _run(run: Reply, mask: Callable[[str], str]) -> Reply:
    word, tone = {None: ("not finished", "warn"), 1: ("passed", "good"), 0: ("failed", "bad")}[run["ok"]]
    return {"id": run["id"], "word": word, "tone": tone, "brain": run["brain"], "answer": mask(run["answer"] or "")}


def _step(step: Step, secrets: KnownSecrets, url: str | None) -> Reply:
    args, target, verdict, outcome = scrubbed([step.args, step.target, step.verdict, step.outcome], secrets, url)
    word, tone = _standing(outcome)
    # A ref means nothing to a reader, and the target says which element it was.
    said = {name: value for name, value in args.items() if not (target and name.endswith(("ref", "selector")))}
    return {
        "at": step.started,
        "tool": step.tool.removeprefix("browse_").replace("_", " ").capitalize(),
        "target": target,
        "args": {name: _plain(value) for name, value in said.items()},
        "word": word,
        "tone": tone,
        "ms": step.ms,
        "verdict": verdict if verdict and verdict.get("decision") != "allowed" else None,
        "outcome": outcome or {},
    }


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _standing(outcome: Reply | None) -> tuple[str, str]:
    if not outcome:
        return "outcome unknown", "warn"
    if not outcome.get("ok"):
        code = outcome.get("code", "failed")
        return code.replace("_", " "), "warn" if code in _NOT_FAULTS else "bad"
    return {True: ("verified", "good"), False: ("not verified", "warn"), None: ("done", "")}[outcome.get("verified")]


def _question(question: Reply, picture: bytes | None, secrets: KnownSecrets) -> Reply:
    answer, shown = question["answer"], question["shown"]
    cause = _ENDINGS.get(question["ending"]) if answer in (None, "approved") else None
    remark = f"{'The approval was not used' if answer else 'No answer came'} before {cause}." if cause else ""
    helped = {"approved": "Done by hand", "denied": "Declined"} if shown.get("errand") else {}
    return {
        "at": question["asked"],
        "answered": question["answered"],
        "word": (_ANSWERS | helped)[answer],
        "tone": "good" if answer == "approved" and not cause else "warn",
        "remark": remark,
        "shown": scrubbed(shown, secrets, shown.get("site")),
        "picture": picture and base64.b64encode(picture).decode(),
        "mark": question["mark"],
    }
