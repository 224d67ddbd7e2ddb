"""The `compute` tools. Their jobs run here for the many cases, and through a session for what the worker adds."""

import base64
import io
import math
import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from orvima.errors import OrvimaError
from orvima.tools.compute import calculus, plotting, solving, units
from orvima.tools.compute.formatting import as_text
from orvima.tools.compute.problem import read
from tests.conftest import headless

TYPED = {
    "2x + 3": "2*x + 3", "x^2": "x^2", "x**2": "x^2", "x²": "x^2", "x⁻¹": "1/x", "2(x+1)": "2*x + 2", "xy": "x*y",
    "(x+1)(x-1)": "(x - 1)*(x + 1)", "x(x+1)": "x*(x + 1)", "sin x": "sin(x)", "SIN(x)": "sin(x)", "sinx": "sin(x)",
    "sin 2x cos x": "sin(2*x)*cos(x)", "cos2x": "cos(2*x)", "sin^2 x": "sin(x)^2", "sin x^2": "sin(x^2)",
    "sin^-1(1)": "pi/2", "sin 30°": "1/2", "cos(60 degrees)": "1/2", "2pir": "2*pi*r", "2πr": "2*pi*r",
    "e^-x^2": "exp(-x^2)", "e^2x": "exp(2*x)", "x^2y": "x^2*y", "2e3": "2000", "2e - 3": "-3 + 2*e", "-2^2": "-4",
    "2^3^2": "512", "2^-1": "1/2", "0.1 + 0.2": "3/10", "1½ × 4": "6", "3 x 4": "12", "6 ÷ 4 − 1": "1/2",
    "1,000,000 / 4": "250000", "$1,234.5 * 2": "2469", "1 000 000 / 4": "250000", "max(1,200)": "200",
    "15% of 80": "12", "100(1+5%)": "105", "10 % 3": "1", "10 mod 3": "1", "7 // 2": "3", "5!": "120",
    "5 choose 2": "10", "√16 + ∛-27": "1", "(-8)^(1/3)": "-2", "2|x| + |y|": "2*abs(x) + abs(y)",
    "|x - |y||": "abs(x - abs(y))", "log_2(8)": "3", "log2(8)": "3", "log10 100": "2", "log(8, 2)": "3", "ln e": "1",
    r"\frac{x}{2}": "x/2", r"$\sqrt[3]{27}\cdot\pi$": "3*pi", r"\left(x+1\right)^{2}": "(x + 1)^2",
    r"\log_{10} 1000": "3", "x_1 + x₁": "2*x_1", "price * qty": "price*qty", "cost - tax": "cost - tax",
    "exp(I*pi)": "-1", "math.sqrt(4)": "2", "What is 2^10?": "1024", "2 + 2 =": "4", "x squared plus 1": "x^2 + 1",
    "round(2.675, 2)": "67/25", "f(t) = t^2": "t^2", "y = 2x": "2*x", "２＋２\r\n": "4",
    "3/4 ÷ 1/2": "3/2", "2 1/2 * 4": "10", r"2\frac{1}{2}": "5/2", "3×10^8 / 2×10^4": "15000", "1/2 × 10^3": "500",
    "1 / 2 million": "1/2000000", "max(1,000, 2,500)": "2500", "0x1F": "31", "5C2": "10", "e^iπ": "-1", "2x10^3": "2000",
    "cos 2π/3": "-1/2", "x1 + x2": "x1 + x2", "gcd(12,18,6)": "6", "2024 - 1 - 15": "2008", "100/10/2": "5", "sqrt(2,500)": "50",
    "2 margin": "2*margin",
}  # fmt: skip
REFUSED = {
    r"\int_0^1 x^2 dx": "math_integral",
    r"a \pm b": r"\pm",
    "__import__('os').system('id')": "no meaning", "x.__class__": "no meaning", "eval(1)": "no function 'eval'",
    "lambda: 1": "no meaning", "2 3": "no operator", "(1 + 2": "missing", "1 +": "ends too early",
    "3,5 + 1": "decimals with a point", "80 + 15%": "two meanings", "5!=120": "two meanings", "5!!": "two meanings",
    "1/0": "undefined", "tan(pi/2)": "undefined", "9^9^9": "too large", "1e999999999": "too large",
    "(10^9)!": "too large", "(" * 5000: "nested", "dy/dx": "derivative", "x for all the y": "prose", "  ": "empty",
    "2x2 + 3x": "two meanings", "3/4 / 1/2": "two meanings", "20% off 50": "prose", "2 million 5 thousand": "million",
    "max(1,000,2,000)": "two meanings", "mean(1,500,2,500)": "two meanings", "log(1,500)": "two meanings",
    "max(1,5, 2,5)": "two meanings", "min(1,05,2)": "two meanings", "max(1,00,000)": "two meanings",
    "2024-01-15 - 2024-01-01": "date", "1/15/2024 - 1/1/2024": "date", "15.01.2024 + 30": "date", "2024/3/9": "date",
    "March 15 - March 1": "date", "15 Mar 2027 + 30": "date", "1-Dec-26 + 7": "date", "June 2027 - 3": "date",
}  # fmt: skip


def refusal(function, *args):
    with pytest.raises(OrvimaError) as caught:
        function(*args)
    return caught.value


def test_maths_is_read_as_people_type_it():
    assert {text: as_text(read(text).formula) for text in TYPED} == TYPED


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_what_is_not_maths_or_has_two_meanings_is_refused_with_its_cause(text, cause):
    error = refusal(read, text)
    assert error.code == "bad_argument" and cause in str(error)


def test_the_reply_says_how_an_ambiguous_spelling_was_read():
    assert all(calculus.simplify(text, "simplest")["note"] for text in ("1/2x", "log 100", "sin(30)", "sin x/2"))


# Each is a text, how tightly it binds, and its value at x = 7/3. Brackets are written only where they are needed.
ATOMS = st.one_of(
    st.integers(0, 99).map(lambda n: (str(n), 4, Fraction(n))),
    st.integers(1, 999).map(lambda n: (f"{n // 100}.{n % 100:02}", 4, Fraction(n, 100))),
    st.just(("x", 4, Fraction(7, 3))),
    st.integers(2, 9).map(lambda n: (f"{n}x", 1, Fraction(7 * n, 3))),
)
OPERATORS = {" + ": (0, operator.add), "-": (0, operator.sub), "*": (1, operator.mul), " × ": (1, operator.mul)}


def bracketed(term, tightness):
    return term[0] if term[1] >= tightness else f"({term[0]})"


def joined(left, sign, right):
    tightness, operation = OPERATORS.get(sign, (1, operator.truediv))
    return bracketed(left, tightness) + sign + bracketed(right, tightness + 1), tightness, operation(left[2], right[2])


TERMS = st.recursive(
    ATOMS,
    lambda terms: st.one_of(
        st.builds(joined, terms, st.sampled_from(list(OPERATORS)), terms),
        st.builds(joined, terms, st.just("/"), terms.filter(lambda term: term[2])),
        terms.map(lambda term: (f"-{bracketed(term, 3)}", 2, -term[2])),
        st.builds(lambda term, sign: (bracketed(term, 4) + sign, 3, term[2] ** 2), terms, st.sampled_from(["^2", "²"])),
    ),
    max_leaves=8,
)


@given(TERMS)
def test_precedence_matches_arithmetic_and_answers_read_back(term):
    formula = read(term[0]).formula
    for each in (formula, read(as_text(formula)).formula):
        assert each.subs(dict.fromkeys(each.free_symbols, Fraction(7, 3))) == term[2]


PIECES = [
    *"xyeiEI012.,;+-*/^=<>!%°|_()[]{}√²½ \\$'\n", "sin", "log", "sqrt", "max", "gcd", "round", "root", "mod", "oo",
    "\\frac", "\\sqrt[", "choose", "of", "for", "f(x)", "1,000", "gamma", "floor", "lambertw", "Eq(", "θ", "٣",
]  # fmt: skip


@settings(max_examples=600)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), st.text(max_size=12)))
def test_any_text_is_read_or_refused(text):
    try:
        assert read(text).reply()["read_as"]
    except OrvimaError as error:
        assert error.code == "bad_argument"


def decimals(reply):
    return [each["decimal"] for each in reply["solutions"]]


@pytest.mark.parametrize(
    ("equation", "solutions", "complete"),
    [
        ("2x + 3 = 7", [2], True),
        ("x^2 - 2", [-(2**0.5), 2**0.5], True),
        ("x^3 - 3x + 1 = 0", [2 * math.cos(turn * math.pi / 9) for turn in (8, 4, 2)], True),
        ("sqrt(x + 2) = x", [2], True),
        ("|x - 1| = 3", [-2, 4], True),
        ("x^2/x = 0", [], True),
        ("x = x + 1", [], True),
        ("ln(x - 5) = ln(2x - 3)", [], True),
        ("sqrt(x)^2 = -1", [], True),
        ("x sqrt(x - 1) = 0", [1], True),
        ("0.5x = 1,500", [3000], True),
        ("1000 * 1.05^n = 2000", [math.log(2, 1.05)], True),
        ("tan x cos x = 1", [], False),
        ("cos x = x", [0.739085133215], False),
        ("2^x = x^2", [-0.766664695962, 2, 4], False),
        ("x^(1/3) = -2", [-8], False),
    ],
)
def test_solutions_are_right_and_say_whether_they_are_all(equation, solutions, complete):
    reply = solving.solve(equation, None)
    assert decimals(reply) == pytest.approx(solutions) and reply["complete"] is complete


def test_complex_periodic_and_symbolic_solutions():
    assert [each["exact"] for each in solving.solve("x^2 + 1 = 0", None)["solutions"]] == ["-i", "i"]
    quintic = solving.solve("x^5 - x + 1 = 0", None)
    assert quintic["count"] == 5 and quintic["complete"] and decimals(quintic)[0] == pytest.approx(-1.16730397826)
    periodic = solving.solve("sin x = 1/2", None)
    assert periodic["general"] == ["2*pi*n + pi/6", "2*pi*n + 5*pi/6"] and not periodic["complete"]
    assert solving.solve("E = mc^2 for m", None)["solutions"] == [{"exact": "E/c^2"}]
    assert decimals(solving.solve("3i + 2 = 11", "i")) == [3]
    assert refusal(solving.solve, "PV = nRT", None).code == "ambiguous"
    assert [solving.solve(each, None)["holds"] for each in ("2 + 2 = 5", "1/3 < 0.34")] == [False, True]


def test_inequalities_and_systems():
    wanted = {"x^2 < 4": "-2 < x < 2", "1 < 2x+1 ≤ 5": "0 < x <= 2", "x/x = 1": "x < 0 or x > 0", "|x| = x": "x >= 0"}
    assert {text: solving.solve(text, None)["range"] for text in wanted} == wanted
    assert not solving.solve("sin x > 0", None)["complete"]
    circle = solving.solve("x^2 + y^2 = 25 and y = x + 1", None)
    assert [(each["x"]["decimal"], each["y"]["decimal"]) for each in circle["solutions"]] == [(-4, -3), (3, 4)]
    assert solving.solve("x+y=3,2x-y=0", None)["solutions"][0]["y"]["exact"] == "2"
    assert "infinitely many" in solving.solve("x + y = 1; 2x + 2y = 2", None)["note"]
    assert solving.solve("x + y = 1\nx + y = 2", None)["count"] == 0


def test_simplifying_and_differentiating():
    cancelled = calculus.simplify("(x^2 - 1)/(x - 1)", "simplest")
    assert cancelled["exact"] == "x + 1" and "x - 1 != 0" in cancelled["note"]
    assert calculus.simplify("360", "factored")["exact"] == "2^3 * 3^2 * 5"
    assert calculus.simplify("(x+1)^2", "expanded")["exact"] == "x^2 + 2*x + 1"
    assert calculus.simplify("1920x1080", "simplest")["exact"] == "2073600"
    assert "undefined" in str(refusal(calculus.simplify, "1/(sin(1)^2 + cos(1)^2 - 1)", "simplest"))
    assert "no value" in str(refusal(calculus.derivative, "x^2/x", None, 1, "0"))
    enormous = calculus.simplify("2^20000", "simplest")
    assert "cut from 6,021" in enormous["exact"] and enormous["decimal"].endswith("e+6020")
    assert calculus.derivative(r"\frac{d}{dt} t^3", None, 2, None)["exact"] == "6*t"
    assert calculus.derivative("x^(1/3)", None, 1, "-8")["exact"] == "1/12"
    assert "no value" in str(refusal(calculus.derivative, "|x|", None, 1, "0"))


def test_integrals_are_exact_numerical_or_said_to_diverge():
    def integral(text, lower=None, upper=None, exactly=True):
        return calculus.integral(text, None, lower, upper, exactly)

    assert integral("1/x")["exact"] == "log(abs(x))"
    assert integral(r"\int_0^1 x^2 \, dx")["exact"] == "1/3"
    assert integral("e^(-x^2)", "-oo", "oo")["exact"] == "sqrt(pi)"
    assert integral("x^x", "0", "1", exactly=False)["decimal"] == pytest.approx(0.7834305107)
    assert integral("x^(1/3)", "-8", "0")["decimal"] == -12
    assert integral("x^(-2/3)", "-1", "1")["decimal"] == pytest.approx(6)
    assert integral("dx/x")["exact"] == "log(abs(x))" and integral("∫₀¹ x² dx")["exact"] == "1/3"
    assert "No real value" in str(refusal(integral, "sqrt x", "-1", "1"))
    for divergent in [("1/x", "-1", "1"), ("1/x^2", "-1", "1"), ("sin x", "0", "oo"), ("1/x", "1", "inf")]:
        assert integral(*divergent)["diverges"]
        assert refusal(integral, *divergent, False).code == "not_found"


@pytest.mark.parametrize(
    ("formula", "breaks"),
    [
        ("1/x", [0]),
        ("1/(x - 0.313)^2", [0.313]),
        ("tan x", [-math.pi / 2, math.pi / 2]),
        ("ln|x - 1.001|", [1.001]),
        ("sign(x - 0.5)", [0.5]),
        ("tanh(1000x) + |x| + cbrt x + sin(50x) + erf x", []),
    ],
)
def test_a_plot_has_gaps_at_its_poles_and_nowhere_else(formula, breaks):
    reply = plotting.plot(formula, None, "-2", "2", 10)
    assert reply["breaks"] == pytest.approx(breaks, abs=1e-6)
    assert [x for x, y in reply["points"] if y is None] == pytest.approx(breaks, abs=1e-6)


@pytest.mark.parametrize(
    ("value", "source", "target", "result"),
    [
        (212, "F", "C", 100), (32, "°F", "°C", 0), (0, "degrees Celsius", "Kelvin", 273.15), (1, "C", "mAh", 1 / 3.6),
        (10, "delta_degC", "delta_degF", 18), (1, "J/(kg*°C)", "J/(kg*K)", 1), (36, "km/h", "m/s", 10),
        (1, "miles per hour", "m s-1", 0.44704), (1, "sq ft", "m²", 0.09290304), (1, "g/cm3", "kg/m^3", 1000),
        (60, "rpm", "Hz", 1), (30, "mpg", "L/100km", 7.8404861), (100, "Mbps", "MB/s", 12.5), (1, "mW", "MW", 1e-9),
        (1, "Nm", "ft-lb", 0.73756215), (1, "LBS", "KG", 0.45359237), (1, "UK gallon", "Liters", 4.54609),
        (1, "acre", "sq ft", 43560), (1, "NM", "km", 1.852), (1, "mt", "kg", 1000), (1, "bbl", "gal", 42),
    ],
)  # fmt: skip
def test_units_convert(value, source, target, result):
    assert units.convert(value, source, target)["value"] == pytest.approx(result)


def test_conversions_that_mean_nothing_are_refused():
    causes = {
        (1, "kg", "m"): "different things", (1, "MB", "degree"): "different things", (-300, "C", "F"): "absolute zero",
        (1, "meeter", "ft"): "Did you mean meter", (1, "m^9^9^9", "m"): "cannot be read", (1, "m/", "m"): "cannot be",
    }  # fmt: skip
    assert all(cause in str(refusal(units.convert, *args)) for args, cause in causes.items())


def test_constants_carry_units_and_go_by_many_names():
    assert [units.constant(name)["unit"] for name in ("G", "g")] == ["m^3/(kg*s^2)", "m/s^2"]
    assert {units.constant(name)["value"] for name in ("h", "Planck's constant", "planck")} == {6.62607015e-34}
    assert units.constant("mass of the electron")["value"] == pytest.approx(9.1093837e-31, rel=1e-7, abs=0)
    assert [refusal(units.constant, name).code for name in ("mass", "nothing")] == ["ambiguous", "not_found"]
    assert "speed of light = 299792458 m/s" in units.constant(None)["constants"]


def test_through_a_session_a_runaway_is_killed_and_input_never_runs(new_driver, runtime, shared_home, tmp_path):
    call = new_driver(headless(shared_home, "compute"), runtime).call
    runaway = call("math_simplify", expression="(a+b+c+d+x+y+z)^300", form="expanded", timeout_ms=1500)
    assert runaway["code"] == "timeout"
    marker = tmp_path / "ran"
    assert call("math_solve", expression=f"open('{marker}', 'w')")["code"] == "bad_argument" and not marker.exists()
    assert call("math_solve", expression="2x + 3 = 7")["solutions"] == [{"exact": "2", "decimal": 2}]
    assert call("math_derivative", expression="x^2", at=3)["decimal"] == 6
    assert call("math_integral", expression="sin x", lower=0, upper="pi")["exact"] == "2"
    assert call("unit_convert", value="100", from_unit="C", to_unit="F")["value"] == 212
    assert call("science_constants", name="c")["value"] == 299_792_458
    plot = call("math_plot_data", expression="1/x", x_min=-1, x_max=1, points=3)
    assert plot["points"] == [[-1, -1], [0, None], [1, 1]]
    picture = Image.open(io.BytesIO(base64.b64decode(plot["image"]["data"]))).convert("RGB")
    assert any(blue > red + 100 for _, (red, _, blue) in picture.getcolors())
