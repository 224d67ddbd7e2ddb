"""The judge, which gives an action its risk tier from its words and its context. Pure, with no model and no network."""

from orvima.gate.judge.code import judge_code
from orvima.gate.judge.controls import judge_click
from orvima.gate.judge.element_context import ElementContext, Field
from orvima.gate.judge.fields import judge_fill
from orvima.gate.judge.gestures import judge_choice, judge_dialog, judge_drag, judge_entry
from orvima.gate.judge.lexicon import concepts
from orvima.gate.judge.links import judge_link

__all__ = [
    "ElementContext",
    "Field",
    "concepts",
    "judge_choice",
    "judge_click",
    "judge_code",
    "judge_dialog",
    "judge_drag",
    "judge_entry",
    "judge_fill",
    "judge_link",
]
