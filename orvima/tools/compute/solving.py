"""Equations and inequalities. Each solution is checked, and a reply says whether it lists them all."""

from contextlib import suppress

import sympy as sp

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute import numeric
from orvima.tools.compute.problem import Problem, read, with_times
from orvima.tools.compute.solutions import GIVES_UP, allowed, difference_of, listed, ranges
from orvima.tools.compute.systems import solve_system
from orvima.tools.compute.vocabulary import Expr
from orvima.tools.compute.writing import DIGITS, answer, decimal, written

_MOST_SEARCHED = 20
_MOST_DEGREE = 200
_REACH = 1e6


def solve(text: str, variable: str | None) -> Reply:
    problem = read(text if variable else with_times(text), variable)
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
        return solve_system(problem)
    x, difference = problem.variable(problem.symbols), difference_of(problem.statements[0])
    if difference.is_rational_function(x):
        return _polynomial(problem, x, sp.expand(sp.together(difference).as_numer_denom()[0]))
    return _transcendental(problem, x, difference)


def _holds(relation: Expr) -> bool:
    difference = sp.simplify(difference_of(relation))
    if relation.rel_op in ("==", "!="):
        return bool((decimal(difference) == 0) == relation.is_Equality)
    if not difference.is_extended_real:
        raise OrvimaError("bad_argument", "Complex numbers cannot be compared by size.")
    return bool(relation.func(0 if decimal(difference) == 0 else difference, 0))


def _polynomial(problem: Problem, x: Expr, numerator: Expr) -> Reply:
    if numerator == 0:
        return ranges(problem, x, sp.Reals, "It holds for every value that it is defined for.")
    z = sp.Dummy(x.name)
    polynomial = sp.Poly(numerator.subs(x, z), z)
    if polynomial.degree() > _MOST_DEGREE:
        raise OrvimaError("bad_argument", f"Its degree is {polynomial.degree()}, and the limit is {_MOST_DEGREE}.")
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
        note = f"This assumes that {written(polynomial.LC())} is not 0."
    return listed(problem, x, values, note, domain="real" if problem.radicands else "complex", complete=complete)


def _transcendental(problem: Problem, x: Expr, difference: Expr) -> Reply:
    # These divide by a sine or cosine without showing it.
    hidden = [sp.cos(*each.args) for each in difference.atoms(sp.tan, sp.sec)]
    hidden += [sp.sin(*each.args) for each in difference.atoms(sp.cot, sp.csc)]
    problem = problem._replace(divisors=problem.divisors + hidden)
    found = sp.ConditionSet(x, sp.Eq(difference, 0), sp.Reals)
    if difference.free_symbols != {x}:
        with suppress(*GIVES_UP):
            if values := sp.solve(difference, x):
                return listed(problem, x, values, "Other solutions may exist.", domain="real", complete=False)
        raise OrvimaError("not_found", f"No formula for {x} was found. Give the other variables numbers.")
    if sp.simplify(difference) == 0:
        return ranges(problem, x, _domain(difference, x), "It holds for every value that it is defined for.")
    with suppress(*GIVES_UP):
        found = sp.solveset(difference, x, sp.Reals)
    parts = found.args if found.is_Union else (found,)
    if all(isinstance(each, sp.ImageSet) and each.base_sets == (sp.Integers,) for each in parts):
        n = sp.Symbol("k" if x.name == "n" else "n")
        families = [sp.expand(each.lamda(n)) for each in parts]
        families = [each for each in families if any(allowed(problem, {x: each.subs(n, k)}) for k in range(12))]
        first = [value for each in families if _satisfies(difference, x, value := each.subs(n, 0))]
        note = f"There are infinitely many: `general` gives them, for every integer {n}"
        note += " at which it is defined." if any(each.has(x) for each in problem.divisors) else "."
        if families and len(first) == len(families):
            return listed(problem, x, first, note, general=[*map(written, families)], domain="real", complete=False)
    if any(each.is_Interval for each in parts) and all(each.is_Interval or each.is_FiniteSet for each in parts):
        return ranges(problem, x, found)
    settled = found.is_FiniteSet or found is sp.EmptySet
    exact = list(found) if settled else []
    if not settled:
        with suppress(*GIVES_UP):
            exact = sp.solve(difference, x)
    values = [sp.simplify(each) for each in exact if _satisfies(difference, x, each)]
    # Sympy misses some solutions without saying so, so a search always follows.
    missed = _searched(problem, x, difference, values)
    if settled and not missed:
        return listed(problem, x, values, domain="real", complete=True)
    note = "There may be more: these are what formulas and a numerical search outwards from 0 found."
    return listed(problem, x, values + missed, note, domain="real", complete=False)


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
    for guess in sorted(numeric.zeros(f, _REACH), key=abs)[:_MOST_SEARCHED]:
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
    with suppress(*GIVES_UP):
        return sp.calculus.util.continuous_domain(formula, x, sp.Reals)
    return sp.Reals


def _inequalities(problem: Problem) -> Reply:
    if len(problem.symbols) > 1:
        raise OrvimaError("bad_argument", "Inequalities are solved for one variable, with numbers for the rest.")
    x, region, notes = problem.symbols[0], sp.Reals, []
    for relation in problem.statements:
        difference = difference_of(relation)
        period = sp.periodicity(difference, x) if difference.has(x) else None
        if period and len(problem.statements) == 1:
            notes.append(f"That is one period: there are more at every multiple of {written(period)} from it.")
        elif period and not relation.is_Equality:
            raise OrvimaError("bad_argument", "A periodic inequality is solved alone. Give it without the others.")
        with suppress(*GIVES_UP):
            region &= sp.solveset(relation.func(difference, 0), x, sp.Reals)
            continue
        raise OrvimaError("not_found", f"No solution of {written(relation)} could be worked out. Try math_plot_data.")
    return ranges(problem, x, region, *notes, complete=not notes)
