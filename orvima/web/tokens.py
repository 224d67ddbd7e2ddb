"""Who a bearer token belongs to."""

import hmac
import secrets
from typing import Literal

import attrs
import trio

Role = Literal["human", "agent"]
PASS_SECONDS = 120.0


def _new() -> str:
    return secrets.token_hex(32)


@attrs.define
class Tokens:
    agent: str
    human: str = attrs.Factory(_new)
    _passes: dict[str, float] = attrs.Factory(dict)

    def new_pass(self) -> str:
        """Stands for the human's token until the dashboard trades it in.

        A URL that is opened lies on a browser's command line, where other users of the machine can read it.
        """
        now = trio.current_time()
        self._passes = {each: ends for each, ends in self._passes.items() if ends > now}
        self._passes[token := _new()] = now + PASS_SECONDS
        return token

    def trade_in(self, offered: str) -> str:
        self._passes.pop(offered, None)
        return self.human

    def role_of(self, offered: bytes) -> Role | None:
        live = [each for each, ends in self._passes.items() if ends > trio.current_time()]
        known: dict[str, Role] = {self.agent: "agent", self.human: "human", **dict.fromkeys(live, "human")}
        return next((role for token, role in known.items() if hmac.compare_digest(offered, token.encode())), None)
