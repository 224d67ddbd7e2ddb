"""Evaluates a formula with floats, to find its values, discontinuities and zeros."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import mpmath
import sympy as sp

from orvima.tools.compute.vocabulary import Expr

# NaN stands for no real value.
Curve = Callable[[float], float]

_FLOATING: dict[object, Callable[..., float]] = {
    sp.Add: lambda *terms: math.fsum(terms), sp.Mul: lambda *factors: math.prod(factors), sp.Pow: math.pow,
    sp.sin: math.sin, sp.cos: math.cos, sp.tan: math.tan, sp.asin: math.asin, sp.acos: math.acos, sp.atan: math.atan,
    sp.sinh: math.sinh, sp.cosh: math.cosh, sp.tanh: math.tanh, sp.exp: math.exp, sp.log: math.log, sp.Abs: abs,
    sp.cot: lambda x: 1 / math.tan(x), sp.sec: lambda x: 1 / math.cos(x), sp.csc: lambda x: 1 / math.sin(x),
    sp.floor: math.floor, sp.ceiling: math.ceil, sp.Min: min, sp.Max: max, sp.Mod: lambda x, y: x % y,
    sp.sign: lambda x: (x > 0) - (x < 0), sp.gamma: math.gamma, sp.factorial: lambda x: math.gamma(x + 1),
    sp.erf: math.erf,
}  # fmt: skip


def curve(formula: Expr, variable: Expr, divisors: Sequence[Expr] = ()) -> Curve:
    function = _compiled(formula, variable)
    guards = [_compiled(each, variable) for each in divisors if each.free_symbols == {variable}]

    def value(x: float) -> float:
        try:
            y = float(function(x)) if all(guard(x) for guard in guards) else math.nan
        except (ArithmeticError, ValueError, TypeError):
            return math.nan
        return y if math.isfinite(y) else math.nan

    return value


def _compiled(node: Expr, variable: Expr) -> Curve:
    """Compile to closures, because sympy's lambdify would generate source code and run it."""
    if node == variable:
        return lambda x: x
    if not node.has(variable):
        constant = node.evalf()
        fixed = float(constant) if constant.is_real and constant.is_Number else math.nan
        return lambda x: fixed
    # The rarer functions have the same names in mpmath.
    function = _FLOATING.get(node.func) or getattr(mpmath, node.func.__name__.lower(), None)
    if function is None:
        return lambda x: float(node.evalf(subs={variable: x}))
    operands = [_compiled(each, variable) for each in node.args]
    if node.is_Pow and node.exp.is_Rational and node.exp.q % 2 and node.exp.q > 1:
        odd = node.exp.p % 2
        function = lambda base, exponent: math.copysign(abs(base) ** exponent, base if odd else 1)  # noqa: E731
    return lambda x: function(*[operand(x) for operand in operands])


def grid(low: float, high: float, count: int) -> list[float]:
    return [(low * (count - 1 - step) + high * step) / (count - 1) for step in range(count)]


def breaks(f: Curve, xs: Sequence[float]) -> list[float]:
    """The poles and jumps of `f` between the first and last of `xs`."""
    ys, step = [f(x) for x in xs], xs[1] - xs[0]
    suspects = [_steepest(f, a, b) for a, b in pairwise(xs)]
    for at in range(1, len(xs) - 1):
        if (ys[at] - ys[at - 1]) * (ys[at + 1] - ys[at]) <= 0 and ys[at] != ys[at - 1]:
            sign = math.copysign(1, ys[at - 1] - ys[at])
            suspects.append(_lowest(lambda x: sign * f(x), xs[at - 1], xs[at + 1]))  # noqa: B023 (used at once)
    found: list[float] = []
    for x in sorted(x for x in suspects if _is_break(f, x, step)):
        if not found or x - found[-1] > step / 100:
            found.append(x)
    return found


def _is_break(f: Curve, x: float, step: float) -> bool:
    """Whether `f` is discontinuous at `x`: the spread of its values does not shrink with the interval."""

    def spread(width: float) -> float:
        values = [f(x + width * side) for side in (-4, -1, 1, 4)]
        return max(values) - min(values) if all(map(math.isfinite, values)) else math.nan

    narrow = max(step * 1e-9, abs(x) * 1e-13)
    return spread(narrow) > max(spread(step / 10) / 2, abs(f(x + narrow)) * 1e-9, 1e-12)


def _steepest(f: Curve, low: float, high: float) -> float:
    at_low, at_high = f(low), f(high)
    for _ in range(36):
        middle = (low + high) / 2
        if math.isnan(at_middle := f(middle)):
            break
        if abs(at_middle - at_low) > abs(at_high - at_middle):
            high, at_high = middle, at_middle
        else:
            low, at_low = middle, at_middle
    return (low + high) / 2


def _lowest(f: Curve, low: float, high: float) -> float:
    for _ in range(70):
        left, right = low + (high - low) * 0.45, low + (high - low) * 0.55
        low, high = (low, right) if f(left) < f(right) else (left, high)
    return (low + high) / 2


def zeros(f: Curve, radius: float) -> Iterator[float]:
    """Unchecked candidates for the zeros within `radius` of 0, from a grid that is finest near 0."""
    xs = [math.sinh(t) / 100 for t in grid(-math.asinh(radius * 100), math.asinh(radius * 100), 8001)]
    ys = [f(x) for x in xs]
    for at in range(1, len(xs) - 1):
        before, here, after = ys[at - 1 : at + 2]
        if here == 0 and before != 0 and after != 0:
            yield xs[at]
        elif here * after < 0 or (abs(here) < min(abs(before), abs(after)) and before * after > 0):
            x = _lowest(lambda x: abs(f(x)), xs[at - 1 if here * after > 0 else at], xs[at + 1])
            if abs(f(x)) < 1e-9 * max(abs(here), abs(after)):
                yield x
