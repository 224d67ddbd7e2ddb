"""Judges a request or a socket's message, and decides with the verdict on its cause whether to hold it. Pure."""

from orvima.gate.requests.judging import judge_request, proposed_action, risky_request
from orvima.gate.requests.kinds import Cause, Judgement, Kind, must_hold
from orvima.gate.requests.parsing import Request

__all__ = ["Cause", "Judgement", "Kind", "Request", "judge_request", "must_hold", "proposed_action", "risky_request"]
