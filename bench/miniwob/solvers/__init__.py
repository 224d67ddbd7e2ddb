"""A solver is a function of one Player, in any module of this folder:

    @solves("click-button")
    def click_button(player):
        player.click(player.look().one("button", player.quoted[0]))

It sees the instruction and the tools' replies, and nothing else: no seed, no CSS selector, no browse_eval.
"""

import importlib
import pkgutil

_SOLVERS = {}


def solves(*tasks):
    def register(solver):
        for task in tasks:
            if _SOLVERS.setdefault(task, solver) is not solver:
                raise ValueError(f"{task} has two solvers")
        return solver

    return register


def load_solvers():
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _SOLVERS
