"""The functions and constants that an expression may name. Input can reach nothing else in sympy."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy as sp

from orvima.errors import OrvimaError

# Any sympy object; sympy publishes no types.
Expr = Any
MAX_DIGITS = 100_000
_MAX_FACTORIAL = 20_000


class Function(NamedTuple):
    build: Callable[..., Expr]
    min_args: int = 1
    max_args: int = 1


def power(base: Expr, exponent: Expr) -> Expr:
    """`base ** exponent`, refusing a result with too many digits. An odd root of a negative number is real."""
    if exponent.is_Rational and (factor := base.as_coeff_Mul()[0]).is_Rational:
        if abs(exponent) * (max(abs(factor.p), factor.q).bit_length() - 1) * 0.3 > MAX_DIGITS:
            raise _too_large()
        if base.is_number and base.is_negative and exponent.q % 2:
            return (-1) ** (exponent.p % 2) * (-base) ** exponent
    return base**exponent


def _size_limited(function: Callable[..., Expr]) -> Callable[..., Expr]:
    def bounded(*arguments: Expr) -> Expr:
        if arguments[-1].is_Rational and abs(arguments[-1]) > _MAX_FACTORIAL:
            raise _too_large()
        return function(*arguments)

    return bounded


def _too_large() -> OrvimaError:
    return OrvimaError("bad_argument", f"That number is too large: the limit is about {MAX_DIGITS:,} digits.")


def _rounded(value: Expr, digits: Expr = 0) -> Expr:
    """Round, with halves going away from zero."""
    scale = power(sp.Integer(10), sp.S.One * digits)
    return sp.sign(value) * sp.floor(abs(value) * scale + sp.S.Half) / scale


def _mean(*values: Expr) -> Expr:
    return sp.Add(*values) / len(values)


_CIRCULAR = {"sin": sp.sin, "cos": sp.cos, "tan": sp.tan, "cot": sp.cot, "sec": sp.sec, "csc": sp.csc}
_HYPERBOLIC = {"sinh": sp.sinh, "cosh": sp.cosh, "tanh": sp.tanh, "coth": sp.coth, "sech": sp.sech, "csch": sp.csch}
INVERSES = {
    "sin": sp.asin, "cos": sp.acos, "tan": sp.atan, "cot": sp.acot, "sec": sp.asec, "csc": sp.acsc,
    "sinh": sp.asinh, "cosh": sp.acosh, "tanh": sp.atanh, "coth": sp.acoth, "sech": sp.asech, "csch": sp.acsch,
}  # fmt: skip
FUNCTIONS = {
    **{name: Function(each) for name, each in (_CIRCULAR | _HYPERBOLIC).items()},
    **{prefix + name: Function(each) for name, each in INVERSES.items() for prefix in ("a", "arc")},
    "cosec": Function(sp.csc),
    "atan2": Function(sp.atan2, 2, 2),
    "exp": Function(sp.exp),
    "ln": Function(sp.log),
    "log": Function(sp.log, 1, 2),
    "log2": Function(lambda x: sp.log(x, 2)),
    **dict.fromkeys(("log10", "lg"), Function(lambda x: sp.log(x, 10))),
    "sqrt": Function(sp.sqrt),
    "cbrt": Function(lambda x: power(x, sp.Rational(1, 3))),
    "root": Function(lambda x, n: power(x, 1 / n), 2, 2),
    "pow": Function(power, 2, 2),
    "abs": Function(sp.Abs),
    **dict.fromkeys(("sign", "sgn"), Function(sp.sign)),
    "floor": Function(sp.floor),
    **dict.fromkeys(("ceil", "ceiling"), Function(sp.ceiling)),
    "round": Function(_rounded, 1, 2),
    "min": Function(sp.Min, 1, 1000),
    "max": Function(sp.Max, 1, 1000),
    **dict.fromkeys(("mean", "average"), Function(_mean, 1, 1000)),
    "gcd": Function(lambda *values: sp.gcd_list(values), 2, 1000),
    "lcm": Function(lambda *values: sp.lcm_list(values), 2, 1000),
    "mod": Function(sp.Mod, 2, 2),
    "factorial": Function(_size_limited(sp.factorial)),
    **dict.fromkeys(("binomial", "ncr", "comb", "choose"), Function(_size_limited(sp.binomial), 2, 2)),
    **dict.fromkeys(("npr", "perm"), Function(_size_limited(sp.ff), 2, 2)),
    "gamma": Function(_size_limited(sp.gamma)),
    "erf": Function(sp.erf),
    "lambertw": Function(sp.LambertW, 1, 2),
    "radians": Function(lambda x: x * sp.pi / 180),
    "degrees": Function(lambda x: x * 180 / sp.pi),
    "rational": Function(lambda p, q: p / q, 2, 2),
}
# Without brackets these are ordinary names.
NEED_BRACKETS = {"gamma", "min", "max", "mean", "average", "root", "round", "sign", "pow", "rational"}
CONSTANTS = {"pi": sp.pi, "e": sp.E, "i": sp.I, "oo": sp.oo, "inf": sp.oo, "infty": sp.oo, "infinity": sp.oo}
GREEK = (
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
    "rho", "sigma", "tau", "phi", "chi", "psi", "omega",
)  # fmt: skip
