"""The tools of the `compute` toolset."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.tools.call import Call
from orvima.tools.child import Remote
from orvima.tools.declaration import Args, Effect, Tool, tool
from orvima.tools.extras import COMPUTE
from orvima.tools.worker import Worker

if TYPE_CHECKING:
    from orvima.tools.compute import calculus, plotting, solving, units
else:
    calculus, plotting, solving, units = (
        Remote(f"{__package__}.{name}") for name in ("calculus", "plotting", "solving", "units")
    )

_SECONDS = 20
Short = Annotated[str, Field(min_length=1, max_length=200)]


class Calculator(Worker):
    extra = COMPUTE
    memory_limit = 2 << 30


async def _compute(call: Call, job: Callable[[], Reply], seconds: float = _SECONDS) -> Reply:
    COMPUTE.require(call.dispatcher.settings)
    result = await call.dispatcher.helper(Calculator).run(job, seconds, "Try a simpler form, or a longer timeout_ms.")
    return result | {"untrusted": False}  # It was worked out from the call's arguments alone.


class MathArgs(Args):
    expression: Annotated[str, Field(min_length=1, max_length=10_000)]
    timeout_ms: Annotated[int, Field(ge=100, le=300_000)] = _SECONDS * 1000

    @property
    def seconds(self) -> float:
        return self.timeout_ms / 1000


class VariableArgs(MathArgs):
    variable: Short | None = None


@tool(
    "math_solve",
    Effect.READS,
    "Solve an equation (2x + 3 = 7), an inequality, or a system separated by commas. "
    "`complete` says whether every solution is listed.",
)
async def solve(call: Call, args: VariableArgs) -> Reply:
    return await _compute(call, partial(solving.solve, args.expression, args.variable), args.seconds)


class SimplifyArgs(MathArgs):
    form: Literal["simplest", "expanded", "factored"] = "simplest"


@tool("math_simplify", Effect.READS, "Work out arithmetic exactly, or simplify, expand or factor an expression.")
async def simplify(call: Call, args: SimplifyArgs) -> Reply:
    return await _compute(call, partial(calculus.simplify, args.expression, args.form), args.seconds)


class DerivativeArgs(VariableArgs):
    order: Annotated[int, Field(ge=1, le=100)] = 1
    at: Short | None = None


@tool("math_derivative", Effect.READS, "Differentiate an expression. With `at`, gives the value at that point.")
async def derivative(call: Call, args: DerivativeArgs) -> Reply:
    job = partial(calculus.derivative, args.expression, args.variable, args.order, args.at)
    return await _compute(call, job, args.seconds)


class IntegralArgs(VariableArgs):
    lower: Short | None = None
    upper: Short | None = None

    @model_validator(mode="after")
    def _has_both_limits(self) -> Self:
        if (self.lower is None) != (self.upper is None):
            raise ValueError("give both lower and upper, or neither")
        return self


@tool("math_integral", Effect.READS, "Integrate an expression, from lower to upper if given (0, pi, oo).")
async def integral(call: Call, args: IntegralArgs) -> Reply:
    job = partial(calculus.integral, args.expression, args.variable, args.lower, args.upper)
    if args.lower is None:
        return await _compute(call, partial(job, exactly=True), args.seconds)
    try:
        return await _compute(call, partial(job, exactly=True), args.seconds / 2)
    except OrvimaError as error:
        if error.code != "timeout":
            raise
    return await _compute(call, partial(job, exactly=False), args.seconds / 2)


class PlotArgs(VariableArgs):
    x_min: Short = "-10"
    x_max: Short = "10"
    points: Annotated[int, Field(ge=2, le=1001)] = 101


@tool("math_plot_data", Effect.READS, "A function's [x, y] points and a picture. y is null at poles and other gaps.")
async def plot_data(call: Call, args: PlotArgs) -> Reply:
    job = partial(plotting.plot, args.expression, args.variable, args.x_min, args.x_max, args.points)
    return await _compute(call, job, args.seconds)


class ConvertArgs(Args):
    value: float
    from_unit: Short
    to_unit: Short


@tool("unit_convert", Effect.READS, "Convert a value between units, such as °F to °C or km/h to mph.")
async def convert(call: Call, args: ConvertArgs) -> Reply:
    return await _compute(call, partial(units.convert, args.value, args.from_unit, args.to_unit))


class ConstantArgs(Args):
    name: Short | None = None


@tool("science_constants", Effect.READS, "A physical constant with its unit, by name or symbol. No name lists all.")
async def constant(call: Call, args: ConstantArgs) -> Reply:
    return await _compute(call, partial(units.constant, args.name))


TOOLS: tuple[Tool[Any], ...] = (solve, simplify, derivative, integral, plot_data, convert, constant)
