"""Points of a function, with gaps where it breaks, and a picture of them."""

import base64
import io
import math
from collections.abc import Sequence
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute import numeric
from orvima.tools.compute.formatting import as_text
from orvima.tools.compute.problem import number, read

Point = tuple[float, float]
_DRAWN_POINTS = 801
_MAX_BREAKS = 50
# The plot is drawn at twice its final size, which smooths the lines.
_WIDTH, _HEIGHT, _LEFT, _TOP, _RIGHT, _BOTTOM = 1280, 800, 130, 60, 1240, 740


def plot(text: str, variable: str | None, x_min: str, x_max: str, count: int) -> Reply:
    problem = read(text, variable)
    formula = problem.formula
    x = problem.variable(list(formula.free_symbols))
    if others := sorted(map(str, formula.free_symbols - {x})):
        raise OrvimaError("bad_argument", f"A plot has one variable, {x}. Put numbers for {', '.join(others)}.")
    low, high = float(number(x_min, "x_min")), float(number(x_max, "x_max"))
    if not max(1e-100, 1e-9 * abs(low)) < high - low < 1e100:
        raise OrvimaError("bad_argument", "x_max must be above x_min, and both finite.")
    f = numeric.curve(formula, x, problem.divisors)
    fine = numeric.grid(low, high, _DRAWN_POINTS)
    breaks = numeric.breaks(f, fine)
    drawn = _sampled(f, fine, breaks)
    if all(math.isnan(y) for _, y in drawn):
        raise OrvimaError("bad_argument", f"{as_text(formula)[:200]} has no real value from {low:g} to {high:g}.")
    digits = 9 - math.floor(math.log10(high - low))
    points = _sampled(f, numeric.grid(low, high, count), breaks)
    return problem.reply(
        f"It has {len(breaks)} breaks; the first {_MAX_BREAKS} are listed." if len(breaks) > _MAX_BREAKS else "",
        variable=str(x),
        breaks=[round(each, digits - 1) + 0.0 for each in breaks[:_MAX_BREAKS]],
        points=[[round(at, digits) + 0.0, None if math.isnan(y) else float(f"{y:.10g}")] for at, y in points],
        image={"mime_type": "image/png", "data": _picture(as_text(formula), drawn, bool(breaks))},
    )


def _sampled(f: numeric.Curve, xs: Sequence[float], breaks: Sequence[float]) -> list[Point]:
    """Sample `f` at `xs`. Breaks get NaN, as does an end point on a pole, which rounding makes merely huge."""
    near = (xs[-1] - xs[0]) * 1e-9
    clear = [(x, f(x)) for x in xs if all(abs(x - each) > near for each in breaks)]
    for end, inwards in ((0, near), (-1, -near)):
        x, y = clear[end] if clear else (0, 0)
        if abs(y) > 1e12 and abs(y) > 1000 * abs(f(x + inwards)):
            clear[end] = (x, math.nan)
    return sorted(clear + [(each, math.nan) for each in breaks])


def _picture(title: str, points: Sequence[Point], has_breaks: bool) -> str:
    left, right = points[0][0], points[-1][0]
    ys = sorted(y for _, y in points if abs(y) < 1e300) or [0]
    bottom, top = ys[0], ys[-1]
    if has_breaks or len(ys) < len(points):  # Near a pole, a few values would flatten all the others.
        low, high = ys[len(ys) // 20], ys[-1 - len(ys) // 20]
        bottom, top = max(bottom, low - (high - low) / 2), min(top, high + (high - low) / 2)
    margin = (top - bottom) / 20 if top - bottom > max(abs(top) * 1e-9, 1e-200) else max(1, abs(top) / 10)
    bottom, top = bottom - margin, top + margin

    def place(x: float, y: float) -> Point:
        share = min(max((top - y) / (top - bottom), -1), 2)
        return _LEFT + (x - left) / (right - left) * (_RIGHT - _LEFT), _TOP + share * (_BOTTOM - _TOP)

    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(24)
    for x in _ticks(left, right):
        pen.line([place(x, top), place(x, bottom)], "#555" if x == 0 else "#ddd", 2)
    for y in _ticks(bottom, top):
        pen.line([place(left, y), place(right, y)], "#555" if y == 0 else "#ddd", 2)
    for gap, run in groupby(points, lambda point: math.isnan(point[1])):
        if not gap:
            pen.line([place(*point) for point in run], "#1a5fd0", 4, joint="curve")
    pen.rectangle((0, 0, _WIDTH, _TOP), "white")
    pen.rectangle((0, _BOTTOM, _WIDTH, _HEIGHT), "white")
    pen.rectangle((_LEFT, _TOP, _RIGHT, _BOTTOM), outline="#999", width=2)
    pen.text((_WIDTH / 2, _TOP / 2), title[:80], "black", font, "mm")
    for x in _ticks(left, right):
        pen.text((place(x, 0)[0], _BOTTOM + 12), f"{x:g}", "black", font, "mt")
    for y in _ticks(bottom, top):
        pen.text((_LEFT - 12, place(0, y)[1]), f"{y:g}", "black", font, "rm")
    file = io.BytesIO()
    image.reduce(2).quantize(64).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 10)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
