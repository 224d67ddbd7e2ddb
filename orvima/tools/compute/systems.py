"""Several equations at once."""

from contextlib import suppress
from functools import partial

import sympy as sp

from orvima.errors import Reply
from orvima.tools.compute.problem import Problem
from orvima.tools.compute.solutions import GIVES_UP, MOST_LISTED, allowed, brief, difference_of
from orvima.tools.compute.vocabulary import Expr


def solve_system(problem: Problem) -> Reply:
    # Unknowns may be complex. With too few equations, x, y and z are taken for the unknowns.
    usual = [each for each in problem.symbols if each.name[0] in "xyz"]
    spare = len(problem.symbols) > len(usual) >= len(problem.statements)
    unknowns = problem.variables or (usual if spare else problem.symbols)
    differences = [difference_of(each) for each in problem.statements]
    rational = all(each.is_rational_function(*unknowns) for each in differences)
    free = {each: sp.Dummy(each.name) if rational else each for each in unknowns}
    found, complete = _system_solutions([each.subs(free) for each in differences], list(free.values()), rational)
    back = {dummy: each for each, dummy in free.items()}
    solutions = [{back[name]: value.subs(back) for name, value in each.items()} for each in found]
    solutions = [each for each in solutions if allowed(problem, each)]
    loose = {str(x) for each in solutions for x in unknowns if each.get(x, x) == x}
    return problem.reply(
        f"There are infinitely many: {', '.join(sorted(loose))} can take any value." if loose else "",
        "There is no solution." if complete and not solutions else "",
        "" if complete and len(solutions) <= MOST_LISTED else "There may be solutions beyond those listed.",
        count=None if loose else len(solutions),
        solutions=[{str(x): brief(each.get(x, x)) for x in unknowns} for each in solutions[:MOST_LISTED]],
        complete=complete and len(solutions) <= MOST_LISTED,
    )


def _system_solutions(differences: list[Expr], unknowns: list[Expr], rational: bool) -> tuple[list[Reply], bool]:
    if rational:
        numerators = [sp.expand(sp.together(each).as_numer_denom()[0]) for each in differences]
        with suppress(*GIVES_UP):
            linear = all(sp.Poly(each, *unknowns).total_degree() <= 1 for each in numerators)
            solver = sp.linsolve if linear else partial(sp.solve_poly_system, strict=True)
            rows = solver(numerators, *unknowns)
            return [dict(zip(unknowns, row, strict=True)) for row in rows or ()], True
    with suppress(*GIVES_UP):
        return sp.solve(differences, unknowns, dict=True), False
    return [], False
