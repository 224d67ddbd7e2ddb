"""The user's own rules for a site, and the file that keeps them. No tool can set one."""

import hashlib
import json
import re
from pathlib import Path
from typing import Literal

import attrs
import pydantic

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, Verdict
from orvima.gate.url_policy import Site

MAX_RULES = 1000
_NUMBER_OR_ID = re.compile(r"\b(?=[\w-]*\d)[\w-]+")


class Rule(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", defer_build=True)

    # "ask" holds every write on a site. "allow" stops the questions about one kind of outward action there.
    effect: Literal["ask", "allow"]
    # For "ask", a host with its subdomains. For "allow", exactly one origin or service.
    site: str
    kind: str = ""

    @classmethod
    def asking_on(cls, site: str) -> "Rule":
        return cls(effect="ask", site=str(attrs.evolve(Site.parse(site), plain=False)))

    @classmethod
    def allowing(cls, action: ProposedAction, verdict: Verdict) -> "Rule":
        """Actions are of one kind if the verdict names that kind, or else if they differ only in numbers and ids."""
        kind = verdict.kind or f"{_NUMBER_OR_ID.sub('#', action.what)} ({verdict.reason})"
        return cls(effect="allow", site=action.site, kind=kind)

    @property
    def id(self) -> str:
        return hashlib.sha256(ascii((self.effect, self.site, self.kind)).encode()).hexdigest()[:16]

    def facts(self) -> Reply:
        return {"id": self.id, **self.model_dump()}


class _File(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(defer_build=True)

    format: Literal[1]
    rules: tuple[Rule, ...]


@attrs.frozen
class Rules:
    all: tuple[Rule, ...] = ()
    _asking: tuple[Site, ...] = attrs.field(init=False)

    @_asking.default
    def _parse_sites(self) -> tuple[Site, ...]:
        return tuple(Site.parse(each.site) for each in self.all if each.effect == "ask")

    def asks_before_writes(self, url: str) -> bool:
        return any(site.covers(url) for site in self._asking)

    def allows(self, action: ProposedAction, verdict: Verdict) -> bool:
        return bool(self.all) and verdict.tier is Tier.OUTWARD and Rule.allowing(action, verdict) in self.all

    def adding(self, rule: Rule) -> "Rules":
        if len(self.all) >= MAX_RULES:
            raise OrvimaError("bad_argument", f"There are {MAX_RULES} rules already. Remove some first.")
        return Rules(tuple(dict.fromkeys([*self.all, rule])))

    def without(self, rule_id: str) -> "Rules":
        if all(each.id != rule_id for each in self.all):
            raise OrvimaError("not_found", "There is no such rule.")
        return Rules(tuple(each for each in self.all if each.id != rule_id))

    @classmethod
    def read(cls, path: Path) -> "Rules":
        """A file that cannot be read stops the gate, since it may hold a rule that asks for more care."""
        try:
            return cls(_File.model_validate(json.loads(path.read_bytes())).rules)
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, OrvimaError) as error:
            cause = error.errors()[0]["msg"] if isinstance(error, pydantic.ValidationError) else error
            raise OrvimaError("unavailable", f"{path} cannot be read ({cause}). Correct or delete it.") from None

    def write(self, path: Path) -> None:
        draft = path.with_suffix(".tmp")
        try:
            draft.write_text(_File(format=1, rules=self.all).model_dump_json(indent=2), encoding="utf-8")
            draft.replace(path)
        except OSError as error:
            raise OrvimaError(
                "bad_argument", f"The rule was not changed, since {path} cannot be written: {error}."
            ) from None
