"""Formats answers as decimals, and as text that the parser can read back."""

import sympy as sp
from sympy.printing.str import StrPrinter

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute.vocabulary import Expr

_MAX_CHARS = 4000
DIGITS = 15


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Exp1(self, value: Expr) -> str:
        return "e"

    def _print_ImaginaryUnit(self, value: Expr) -> str:
        return "i"

    def _print_Dummy(self, value: Expr) -> str:
        return str(value.name)


def as_text(value: Expr) -> str:
    if value.is_Relational:
        return f"{as_text(value.lhs)} {value.rel_op.replace('==', '=')} {as_text(value.rhs)}"
    return clipped(_Printer({"full_prec": False}).doprint(value).replace("**", "^").replace("Abs(", "abs("))


def clipped(text: str) -> str:
    return text if len(text) <= _MAX_CHARS else f"{text[:_MAX_CHARS]}… (cut from {len(text):,} characters)"


def decimal(value: Expr) -> float | str | None:
    """A JSON number where one can hold it, text for a complex or enormous value, and None for a formula."""
    if not value.is_number:
        return None
    parts = value.evalf(2 * DIGITS).as_real_imag()
    if not all(part.is_Number and part.is_finite for part in parts):
        return None
    # A real or imaginary part that cancels out leaves only rounding noise.
    noise = max(map(abs, parts)) * sp.Float("1e-25")
    real, imaginary = (part.n(DIGITS) if part._prec != 1 and abs(part) > noise else sp.S.Zero for part in parts)
    if imaginary or (real and not 1e-300 < abs(real) < 1e300):
        return as_text(real + imaginary * sp.I)
    return float(str(real))


def answer(value: Expr) -> Reply:
    """The `exact` and `decimal` fields. `exact` is left out for a value that is only known numerically."""
    if value in (sp.zoo, sp.nan):
        raise OrvimaError("bad_argument", "That is undefined: it divides by zero, or takes a function at a pole.")
    forms = {"exact": None if value.has(sp.Float, sp.CRootOf) else as_text(value), "decimal": decimal(value)}
    return {name: form for name, form in forms.items() if form is not None} or {"exact": as_text(value)}
