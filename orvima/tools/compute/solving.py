"""Solves equations, systems and inequalities. Each solution is checked, and a reply says whether it lists them all."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import sympy as sp

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute import numeric
from orvima.tools.compute.formatting import DIGITS, answer, as_text, decimal
from orvima.tools.compute.problem import Problem, read, x_as_times
from orvima.tools.compute.vocabulary import Expr

_MAX_SEARCHED = 20
_MAX_DEGREE = 200
_SEARCH_RADIUS = 1e6
_MAX_LISTED = 100
# The exceptions that sympy raises when it has no method for a problem.
UNSUPPORTED = (NotImplementedError, ValueError, TypeError, sp.PolynomialError, sp.polys.polyerrors.BasePolynomialError)


def solve(text: str, variable: str | None) -> Reply:
    problem = read(text if variable else x_as_times(text), variable)
    if not problem.symbols:
        if not problem.statements[0].is_Relational:
            return problem.reply(**answer(sp.simplify(problem.formula)))
        lettered = any(each.has(sp.E, sp.I) for each in problem.statements)
        note = "e and i are constants, unless `variable` names them." if lettered else ""
        return problem.reply(note, holds=all(map(_holds, problem.statements)))
    problem = problem._replace(
        statements=[each if each.is_Relational else sp.Eq(each, 0, evaluate=False) for each in problem.statements]
    )
    if absent := [each for each in problem.variables if each not in problem.symbols]:
        raise OrvimaError("bad_argument", f"{absent[0]} does not occur in {problem.reply()['read_as'][:200]}.")
    if not all(each.is_Equality for each in problem.statements):
        return _inequalities(problem)
    if len(problem.statements) > 1 or len(problem.variables) > 1:
        return _solve_system(problem)
    x, difference = problem.variable(problem.symbols), _difference(problem.statements[0])
    if difference.is_rational_function(x):
        return _polynomial(problem, x, sp.expand(sp.together(difference).as_numer_denom()[0]))
    return _transcendental(problem, x, difference)


def _holds(relation: Expr) -> bool:
    difference = sp.simplify(_difference(relation))
    if relation.rel_op in ("==", "!="):
        return bool((decimal(difference) == 0) == relation.is_Equality)
    if not difference.is_extended_real:
        raise OrvimaError("bad_argument", "Complex numbers cannot be compared by size.")
    return bool(relation.func(0 if decimal(difference) == 0 else difference, 0))


def _polynomial(problem: Problem, x: Expr, numerator: Expr) -> Reply:
    if numerator == 0:
        return _range_reply(problem, x, sp.Reals, "It holds for every value that it is defined for.")
    z = sp.Dummy(x.name)
    polynomial = sp.Poly(numerator.subs(x, z), z)
    if polynomial.degree() > _MAX_DEGREE:
        raise OrvimaError("bad_argument", f"Its degree is {polynomial.degree()}, and the limit is {_MAX_DEGREE}.")
    values, complete = list[Expr](), True
    for factor, _ in polynomial.factor_list()[1]:
        fixed = factor.free_symbols == {z}
        roots = sp.roots(factor, quartics=not fixed)
        whole = sum(roots.values()) == factor.degree()
        values += list(roots) if whole or not fixed else factor.nroots(n=2 * DIGITS, maxsteps=500)
        complete &= whole or fixed
    values = [each for each in values if not problem.radicands or not isinstance(decimal(each), str)]
    note = "" if complete else "There are more, which have no formula."
    if complete and polynomial.LC().free_symbols:
        note = f"This assumes that {as_text(polynomial.LC())} is not 0."
    return _list_reply(problem, x, values, note, domain="real" if problem.radicands else "complex", complete=complete)


def _transcendental(problem: Problem, x: Expr, difference: Expr) -> Reply:
    # tan, sec, cot and csc implicitly divide by a cosine or sine.
    hidden = [sp.cos(*each.args) for each in difference.atoms(sp.tan, sp.sec)]
    hidden += [sp.sin(*each.args) for each in difference.atoms(sp.cot, sp.csc)]
    problem = problem._replace(divisors=problem.divisors + hidden)
    found = sp.ConditionSet(x, sp.Eq(difference, 0), sp.Reals)
    if difference.free_symbols != {x}:
        with suppress(*UNSUPPORTED):
            if values := sp.solve(difference, x):
                return _list_reply(problem, x, values, "Other solutions may exist.", domain="real", complete=False)
        raise OrvimaError("not_found", f"No formula for {x} was found. Give the other variables numbers.")
    if sp.simplify(difference) == 0:
        return _range_reply(problem, x, _domain(difference, x), "It holds for every value that it is defined for.")
    with suppress(*UNSUPPORTED):
        found = sp.solveset(difference, x, sp.Reals)
    parts = found.args if found.is_Union else (found,)
    if all(isinstance(each, sp.ImageSet) and each.base_sets == (sp.Integers,) for each in parts):
        n = sp.Symbol("k" if x.name == "n" else "n")
        families = [sp.expand(each.lamda(n)) for each in parts]
        families = [each for each in families if any(in_domain(problem, {x: each.subs(n, k)}) for k in range(12))]
        first = [value for each in families if _satisfies(difference, x, value := each.subs(n, 0))]
        note = f"There are infinitely many: `general` gives them, for every integer {n}"
        note += " at which it is defined." if any(each.has(x) for each in problem.divisors) else "."
        if families and len(first) == len(families):
            return _list_reply(
                problem, x, first, note, general=[*map(as_text, families)], domain="real", complete=False
            )
    if any(each.is_Interval for each in parts) and all(each.is_Interval or each.is_FiniteSet for each in parts):
        return _range_reply(problem, x, found)
    settled = found.is_FiniteSet or found is sp.EmptySet
    exact = list(found) if settled else []
    if not settled:
        with suppress(*UNSUPPORTED):
            exact = sp.solve(difference, x)
    values = [sp.simplify(each) for each in exact if _satisfies(difference, x, each)]
    # Sympy misses some solutions without saying so, so a search always follows.
    missed = _searched(problem, x, difference, values)
    if settled and not missed:
        return _list_reply(problem, x, values, domain="real", complete=True)
    note = "There may be more: these are what formulas and a numerical search outwards from 0 found."
    return _list_reply(problem, x, values + missed, note, domain="real", complete=False)


def _satisfies(difference: Expr, x: Expr, value: Expr) -> bool:
    if not isinstance(decimal(value), float) and not value.is_real:
        return False
    near = value.n(60, chop=True)
    terms = [term.subs(x, near).n(40) for term in sp.Add.make_args(difference)]
    if not all(term.is_finite for term in terms):
        return False
    return bool(abs(sum(terms)) <= max(1, *map(abs, terms)) * sp.Float("1e-14"))


def _searched(problem: Problem, x: Expr, difference: Expr, known: list[Expr]) -> list[Expr]:
    f, seen, found = numeric.curve(difference, x, problem.divisors), [sp.re(each.n()) for each in known], []
    for guess in sorted(numeric.zeros(f, _SEARCH_RADIUS), key=abs)[:_MAX_SEARCHED]:
        defined = all(abs(each.subs(x, guess).n()) > 1e-6 for each in problem.divisors)
        if defined and all(abs(guess - each) > 1e-6 * max(abs(guess), 0.1) for each in seen):
            seen.append(guess)
            simple = sp.Rational(guess).limit_denominator(100)
            if abs(simple - guess) < 1e-6 and f(float(simple)) == 0:
                found.append(simple if decimal(difference.subs(x, simple)) == 0 else sp.Float(simple))
            else:
                found.append(sp.Float(f"{guess:.12g}"))
    return found


def _domain(formula: Expr, x: Expr) -> Expr:
    with suppress(*UNSUPPORTED):
        return sp.calculus.util.continuous_domain(formula, x, sp.Reals)
    return sp.Reals


def _inequalities(problem: Problem) -> Reply:
    if len(problem.symbols) > 1:
        raise OrvimaError("bad_argument", "Inequalities are solved for one variable, with numbers for the rest.")
    x, region, notes = problem.symbols[0], sp.Reals, []
    for relation in problem.statements:
        difference = _difference(relation)
        period = sp.periodicity(difference, x) if difference.has(x) else None
        if period and len(problem.statements) == 1:
            notes.append(f"That is one period: there are more at every multiple of {as_text(period)} from it.")
        elif period and not relation.is_Equality:
            raise OrvimaError("bad_argument", "A periodic inequality is solved alone. Give it without the others.")
        with suppress(*UNSUPPORTED):
            region &= sp.solveset(relation.func(difference, 0), x, sp.Reals)
            continue
        raise OrvimaError("not_found", f"No solution of {as_text(relation)} could be worked out. Try math_plot_data.")
    return _range_reply(problem, x, region, *notes, complete=not notes)


def _solve_system(problem: Problem) -> Reply:
    # Unknowns may be complex. With too few equations, x, y and z are taken for the unknowns.
    usual = [each for each in problem.symbols if each.name[0] in "xyz"]
    spare = len(problem.symbols) > len(usual) >= len(problem.statements)
    unknowns = problem.variables or (usual if spare else problem.symbols)
    differences = [_difference(each) for each in problem.statements]
    rational = all(each.is_rational_function(*unknowns) for each in differences)
    free = {each: sp.Dummy(each.name) if rational else each for each in unknowns}
    found, complete = _system_solutions([each.subs(free) for each in differences], list(free.values()), rational)
    back = {dummy: each for each, dummy in free.items()}
    solutions = [{back[name]: value.subs(back) for name, value in each.items()} for each in found]
    solutions = [each for each in solutions if in_domain(problem, each)]
    loose = {str(x) for each in solutions for x in unknowns if each.get(x, x) == x}
    return problem.reply(
        f"There are infinitely many: {', '.join(sorted(loose))} can take any value." if loose else "",
        "There is no solution." if complete and not solutions else "",
        "" if complete and len(solutions) <= _MAX_LISTED else "There may be solutions beyond those listed.",
        count=None if loose else len(solutions),
        solutions=[{str(x): _concise(each.get(x, x)) for x in unknowns} for each in solutions[:_MAX_LISTED]],
        complete=complete and len(solutions) <= _MAX_LISTED,
    )


def _system_solutions(differences: list[Expr], unknowns: list[Expr], rational: bool) -> tuple[list[Reply], bool]:
    if rational:
        numerators = [sp.expand(sp.together(each).as_numer_denom()[0]) for each in differences]
        with suppress(*UNSUPPORTED):
            linear = all(sp.Poly(each, *unknowns).total_degree() <= 1 for each in numerators)
            solver = sp.linsolve if linear else partial(sp.solve_poly_system, strict=True)
            rows = solver(numerators, *unknowns)
            return [dict(zip(unknowns, row, strict=True)) for row in rows or ()], True
    with suppress(*UNSUPPORTED):
        return sp.solve(differences, unknowns, dict=True), False
    return [], False


def _difference(relation: Expr) -> Expr:
    return relation.lhs - relation.rhs


def in_domain(problem: Problem, values: dict[Expr, Expr]) -> bool:
    under = (decimal(each.subs(values)) for each in problem.radicands)
    negative = any(isinstance(each, float) and each < 0 for each in under)
    return not negative and not any(decimal(each.subs(values)) == 0 for each in problem.divisors)


def _list_reply(problem: Problem, x: Expr, values: Iterable[Expr], *notes: str, **facts: object) -> Reply:
    kept = [each for each in values if in_domain(problem, {x: each})]
    if len(kept) > _MAX_LISTED:
        notes, facts = (*notes, f"{len(kept)} were found, and {_MAX_LISTED} are listed."), facts | {"complete": False}
        kept = sorted(kept, key=lambda each: abs(each.n()))[:_MAX_LISTED]
    kept.sort(key=_order)
    if not kept and facts["complete"]:
        notes = (*notes, "There is no real solution." if facts.get("domain") == "real" else "There is no solution.")
    return problem.reply(*notes, variable=str(x), count=len(kept), solutions=[_concise(each) for each in kept], **facts)


def _order(value: Expr) -> tuple[bool, float, str]:
    near = decimal(value)
    return (False, near, "") if isinstance(near, float) else (True, 0, str(near or value))


def _concise(value: Expr) -> Reply:
    """The forms of `value`, leaving out an unwieldy exact form such as the radicals of a cubic."""
    forms = answer(value)
    unwieldy = len(forms.get("exact", "")) > 200 or (value.has(sp.I) and isinstance(forms.get("decimal"), float))
    return {"decimal": forms["decimal"]} if unwieldy and "decimal" in forms else forms


def _range_reply(problem: Problem, x: Expr, region: Expr, *notes: str, complete: bool = True) -> Reply:
    for divisor in problem.divisors:
        if (poles := sp.solveset(divisor, x, sp.Reals)).is_FiniteSet:
            region -= poles
    for radicand in problem.radicands:
        with suppress(*UNSUPPORTED):
            if radicand.free_symbols == {x} and radicand.is_rational_function(x):
                region &= sp.solveset(radicand >= 0, x, sp.Reals)
    parts = region.args if region.is_Union else (region,)
    if region is sp.EmptySet or region.is_FiniteSet:
        return _list_reply(problem, x, region, *notes, domain="real", complete=complete)
    if not all(each.is_Interval or each.is_FiniteSet for each in parts):
        if not notes or not complete:
            raise OrvimaError("not_found", "No solution could be worked out. Try math_plot_data.")
        parts = (sp.Reals,)  # An identity with periodic poles.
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
    forms = _concise(value)
    return str(forms.get("exact") or forms["decimal"])
