"""Solutions as a reply: a list of values or a range, without those at which the input has no value."""

from collections.abc import Iterable
from contextlib import suppress

import sympy as sp

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute.problem import Problem
from orvima.tools.compute.vocabulary import Expr
from orvima.tools.compute.writing import answer, decimal

MOST_LISTED = 100
# How sympy says that it has no method for something.
GIVES_UP = (NotImplementedError, ValueError, TypeError, sp.PolynomialError, sp.polys.polyerrors.BasePolynomialError)


def difference_of(relation: Expr) -> Expr:
    return relation.lhs - relation.rhs


def allowed(problem: Problem, values: dict[Expr, Expr]) -> bool:
    under = (decimal(each.subs(values)) for each in problem.radicands)
    negative = any(isinstance(each, float) and each < 0 for each in under)
    return not negative and not any(decimal(each.subs(values)) == 0 for each in problem.divisors)


def listed(problem: Problem, x: Expr, values: Iterable[Expr], *notes: str, **facts: object) -> Reply:
    kept = [each for each in values if allowed(problem, {x: each})]
    if len(kept) > MOST_LISTED:
        notes, facts = (*notes, f"{len(kept)} were found, and {MOST_LISTED} are listed."), facts | {"complete": False}
        kept = sorted(kept, key=lambda each: abs(each.n()))[:MOST_LISTED]
    kept.sort(key=_order)
    if not kept and facts["complete"]:
        notes = (*notes, "There is no real solution." if facts.get("domain") == "real" else "There is no solution.")
    return problem.reply(*notes, variable=str(x), count=len(kept), solutions=[brief(each) for each in kept], **facts)


def _order(value: Expr) -> tuple[bool, float, str]:
    near = decimal(value)
    return (False, near, "") if isinstance(near, float) else (True, 0, str(near or value))


def brief(value: Expr) -> Reply:
    """The radicals of a cubic or quartic tell a reader less than their decimal."""
    forms = answer(value)
    unwieldy = len(forms.get("exact", "")) > 200 or (value.has(sp.I) and isinstance(forms.get("decimal"), float))
    return {"decimal": forms["decimal"]} if unwieldy and "decimal" in forms else forms


def ranges(problem: Problem, x: Expr, region: Expr, *notes: str, complete: bool = True) -> Reply:
    for divisor in problem.divisors:
        if (poles := sp.solveset(divisor, x, sp.Reals)).is_FiniteSet:
            region -= poles
    for radicand in problem.radicands:
        with suppress(*GIVES_UP):
            if radicand.free_symbols == {x} and radicand.is_rational_function(x):
                region &= sp.solveset(radicand >= 0, x, sp.Reals)
    parts = region.args if region.is_Union else (region,)
    if region is sp.EmptySet or region.is_FiniteSet:
        return listed(problem, x, region, *notes, domain="real", complete=complete)
    if not all(each.is_Interval or each.is_FiniteSet for each in parts):
        if not notes or not complete:
            raise OrvimaError("not_found", "No solution could be worked out. Try math_plot_data.")
        parts = (sp.Reals,)  # An identity, with poles that repeat.
    texts = [_range(x, each) for each in sorted(parts, key=lambda each: each.inf)]
    return problem.reply(*notes, variable=str(x), range=" or ".join(texts), domain="real", complete=complete)


def _range(x: Expr, part: Expr) -> str:
    if part.is_FiniteSet:
        return " or ".join(f"{x} = {_bound(each)}" for each in part)
    low, high = ("<" if is_open else "<=" for is_open in (part.left_open, part.right_open))
    if part.sup is sp.oo:
        return f"every real {x}" if part.inf is -sp.oo else f"{x} {low.replace('<', '>')} {_bound(part.inf)}"
    return f"{'' if part.inf is -sp.oo else f'{_bound(part.inf)} {low} '}{x} {high} {_bound(part.sup)}"


def _bound(value: Expr) -> str:
    forms = brief(value)
    return str(forms.get("exact") or forms["decimal"])
