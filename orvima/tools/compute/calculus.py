"""Simplifying, differentiating and integrating."""

import math
import re
from contextlib import suppress
from typing import Literal

import mpmath
import sympy as sp

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute import numeric
from orvima.tools.compute.formatting import answer, as_text, decimal
from orvima.tools.compute.parser import normalize
from orvima.tools.compute.problem import Problem, number, read, x_as_times
from orvima.tools.compute.solving import UNSUPPORTED, in_domain
from orvima.tools.compute.vocabulary import Expr, power

Form = Literal["simplest", "expanded", "factored"]
_DERIVATIVE = re.compile(r"(?i)^(?:d/d([a-z])(?![a-z])|differentiate\b|(?:the )?derivative of\b)")
_INTEGRAL = re.compile(r"(?i)^(?:∫|int\b|integrate\b|(?:the )?integral of\b)")
_DIFFERENTIAL = re.compile(r"(?<![A-Za-z]{2})\*?\s*d([a-zθ])(?=$|\s+from\b)")
_LIMITS = re.compile(r"\s+from (.+) to (.+)$")
_SCRIPTS = re.compile(r"^(?:∫|int)\s*_(\{[^{}]*\}|-?\w+?)\s*\^(\{[^{}]*\}|\([^()]*\)|\s?\w+)")
_NUMERATOR = re.compile(r"(?<![A-Za-z]{2})d([a-zθ])\s*(?=/)")


def simplify(text: str, form: Form) -> Reply:
    problem = read(x_as_times(text))
    formula = problem.formula
    if form == "factored" and formula.is_Integer and abs(formula) > 1:
        powers = (f"{prime}^{times}" if times > 1 else str(prime) for prime, times in sp.factorint(formula).items())
        return problem.reply(exact=" * ".join(powers), decimal=decimal(formula))
    value = {"simplest": _simplest, "expanded": sp.expand, "factored": sp.factor}[form](formula)
    remaining = sp.together(value).as_numer_denom()[1]
    lost = [each for each in problem.divisors if not each.is_number and not sp.cancel(remaining / each).is_polynomial()]
    note = f"It holds where {' and '.join(f'{as_text(each)} != 0' for each in dict.fromkeys(lost))}." if lost else ""
    return problem.reply(note, **answer(value))


def _simplest(formula: Expr) -> Expr:
    simple = sp.simplify(formula)
    return min(simple, sp.expand(simple), key=sp.count_ops) if simple.is_number and simple.has(sp.I) else simple


def derivative(text: str, variable: str | None, order: int, at: str | None) -> Reply:
    if asked := _DERIVATIVE.match(text := normalize(text)):
        text, variable = text[asked.end() :], variable or asked[1]
    problem = read(text, variable)
    x = problem.variable(list(problem.formula.free_symbols))
    raw = sp.diff(problem.formula, x, order)
    value = min(raw, sp.simplify(raw), key=sp.count_ops) if sp.count_ops(raw) < 80 else raw
    if value.has(sp.Derivative):
        raise OrvimaError("not_found", f"No formula for the derivative of {as_text(problem.formula)} was found.")
    if at is None:
        return problem.reply(_absent_note(problem, x), variable=str(x), **answer(value))
    point = number(at, "at")
    there = sp.simplify(_substitute(value, x, point))
    corner = any(each.args[0].subs(x, point).is_zero for each in raw.atoms(sp.sign, sp.Heaviside, sp.DiracDelta))
    if corner and len({sp.limit(raw, x, point, side) for side in "+-"}) > 1:
        there = sp.nan
    defined = in_domain(problem, {x: point}) and _substitute(problem.formula, x, point).is_extended_real is not False
    if there.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.DiracDelta(0)) or not defined:
        raise OrvimaError("bad_argument", f"The derivative, {as_text(value)}, has no value at {x} = {as_text(point)}.")
    return problem.reply(_absent_note(problem, x), variable=str(x), derivative=as_text(value), **answer(there))


def _absent_note(problem: Problem, x: Expr) -> str:
    absent = problem.symbols and x not in problem.symbols
    return f"{x} does not occur in it, so it was taken for a constant." if absent else ""


def _substitute(formula: Expr, x: Expr, point: Expr) -> Expr:
    """Substitution that keeps odd roots real."""
    if not formula.args:
        return point if formula == x else formula
    return (power if formula.is_Pow else formula.func)(*(_substitute(each, x, point) for each in formula.args))


def integral(text: str, variable: str | None, lower: str | None, upper: str | None, exactly: bool) -> Reply:
    """Integrate. With `exactly` off, skip the symbolic attempt and only evaluate a definite integral numerically."""
    text = normalize(text)
    if differential := _DIFFERENTIAL.search(text):
        text, variable = _DIFFERENTIAL.sub("", text), variable or differential[1]
    elif differential := _NUMERATOR.search(text):
        text, variable = _NUMERATOR.sub("(1)", text), variable or differential[1]
    if limits := _SCRIPTS.search(text) or _LIMITS.search(text):
        text, lower, upper = text.replace(limits[0], ""), lower or limits[1], upper or limits[2]
    problem = read(_INTEGRAL.sub("", text), variable)
    formula = problem.formula
    x = problem.variable(list(formula.free_symbols))
    if lower is None or upper is None:
        value = _integrated(formula, x, exactly)
        if value.has(sp.Integral):
            raise OrvimaError("not_found", "No formula for that integral was found. Give lower and upper for a number.")
        value = _with_absolute_logs(value, x)
        return problem.reply("Add a constant.", _absent_note(problem, x), variable=str(x), **answer(value))
    low, high = read(lower).formula, read(upper).formula
    value = _integrated(_with_real_roots(formula, x, low, high), (x, low, high), exactly)
    if value.has(sp.nan, sp.zoo, sp.AccumBounds) or value.is_infinite:
        towards = as_text(value) if value in (sp.oo, -sp.oo) else None
        return problem.reply("The integral diverges.", variable=str(x), diverges=True, exact=towards)
    near, exact = _quadrature(formula, x, low, high), None if value.has(sp.Integral) else decimal(value)
    # Sympy sometimes crosses a branch cut, so its value is checked against numerical quadrature.
    if near is not None and not isinstance(exact, float):
        return problem.reply("It was worked out numerically.", variable=str(x), decimal=near)
    if value.has(sp.Integral):
        raise OrvimaError(
            "not_found", "No formula was found, and numerical integration did not converge. It may diverge."
        )
    differs = near is not None and not math.isclose(float(exact or 0), near, rel_tol=1e-6, abs_tol=1e-9)
    note = f"This is in doubt: numerical integration gives {near}." if differs else ""
    if isinstance(exact, str) and "i" in exact and not formula.has(sp.I):
        raise OrvimaError("bad_argument", f"No real value was found: {as_text(formula)} may not be real on that range.")
    return problem.reply(note, _absent_note(problem, x), variable=str(x), **answer(sp.simplify(value)))


def _with_real_roots(formula: Expr, x: Expr, low: Expr, high: Expr) -> Expr:
    """Rewrite odd roots to be real for negative numbers, where sympy would take the complex root."""

    def is_odd_root(each: Expr) -> bool:
        return bool(each.is_Pow and each.exp.is_Rational and each.exp.q % 2 and each.exp.q > 1)

    def real(root: Expr) -> Expr:
        if all(root.base.subs(x, end).is_extended_nonnegative for end in (low, (low + high) / 2, high)):
            return root
        return sp.Piecewise((root, root.base >= 0), ((-1) ** root.exp.p * (-root.base) ** root.exp, True))

    return formula.replace(is_odd_root, real)


def _integrated(formula: Expr, over: Expr, exactly: bool) -> Expr:
    """The integral, or an unevaluated Integral if no formula is found."""
    if exactly:
        with suppress(*UNSUPPORTED):
            return sp.integrate(formula, over)
    return sp.Integral(formula, over)


def _with_absolute_logs(value: Expr, x: Expr) -> Expr:
    """Replace log(u) with log|u|, so that the integral of 1/x is real on both sides of 0."""
    terms = [term.as_independent(x, as_Add=False) for term in sp.Add.make_args(value)]
    logs = {rest: sp.log(abs(rest.args[0])) for _, rest in terms if rest.func is sp.log and not rest.has(sp.I)}
    return sp.Add(*(factor * logs.get(rest, rest) for factor, rest in terms))


def _quadrature(formula: Expr, x: Expr, low: Expr, high: Expr) -> float | None:
    """The definite integral as a float, or None unless two different subdivisions agree."""
    if formula.free_symbols - {x} or not all(each.is_number and each.is_extended_real for each in (low, high)):
        return None
    f, ends = numeric.curve(formula, x), sorted((float(low), float(high)))
    if ends[0] == ends[1]:
        return 0.0

    def total(pieces: int) -> tuple[float, float]:
        # An infinite range is subdivided near 0, where most formulas have their features.
        start = ends[0] if math.isfinite(ends[0]) else min(ends[1], 0) - 2 * pieces
        stop = ends[1] if math.isfinite(ends[1]) else max(ends[0], 0) + 2 * pieces
        breaks = numeric.breaks(f, numeric.grid(start, stop, 200))
        cuts = sorted({*ends, *breaks, *numeric.grid(start, stop, pieces)[1:-1], start, stop})

        def value(t: float) -> float:
            y = f(float(t))
            return 0 if math.isnan(y) and (float(t) in cuts or not start <= t <= stop) else y

        found, error = mpmath.quad(value, cuts, error=True, maxdegree=5)
        return float(found), float(error)

    (first, error), (second, _) = total(24), total(37)
    if not max(error, abs(first - second)) <= 1e-9 * abs(first) or not first:
        return None
    return float(f"{first if low < high else -first:.9g}")
