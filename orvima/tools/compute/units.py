"""Converting between units as people write them."""

import difflib
import math
import re
from functools import cache
from typing import Any

import pint

from orvima.errors import OrvimaError, Reply

_TEMPERATURES = {
    "c": "degC", "celsius": "degC", "centigrade": "degC", "f": "degF", "fahrenheit": "degF", "k": "kelvin",
    "kelvin": "kelvin", "kelvins": "kelvin", "r": "degR", "rankine": "degR",
}  # fmt: skip
_DEGREES = r"(?:°|º|deg(?:rees?)?)[\s_]*"
# Everyday spellings that pint lacks, or takes for something rare: to it Nm is a yarn count, and Mb a megabarn.
_EXACT = {
    "Nm": "N*m", "Cal": "kcal", "Calorie": "kcal", "Calories": "kcal", "KB": "kB", "Kb": "kbit", "kb": "kB",
    "Mb": "Mbit", "Gb": "Gbit", "Tb": "Tbit", "MBps": "MB/s", "KBps": "kB/s", "GBps": "GB/s", "ML": "mL", "MM": "mm",
    "MG": "mg", "NM": "nautical_mile", "mT": "mT", "Mt": "megatonne", "mhz": "MHz",
}  # fmt: skip
_ANY_CASE = {
    "kmh": "km/hour", "kmph": "km/hour", "mpg": "mile/gallon", "kwh": "kWh", "mah": "mA*hour", "kbps": "kbit/s",
    "mbps": "Mbit/s", "gbps": "Gbit/s", "mb": "MB", "gb": "GB", "tb": "TB", "kw": "kW", "hz": "Hz", "khz": "kHz",
    "ghz": "GHz", "kpa": "kPa", "mmhg": "mmHg", "inhg": "inHg", "sqft": "ft**2", "sqm": "m**2", "fps": "ft/s",
    "kg": "kg", "km": "km", "cm": "cm", "ft": "ft", "mcg": "microgram", "kt": "knot", "kts": "knot", "mi": "mile",
    "nmi": "nautical_mile", "kilo": "kg", "kilos": "kg", "mo": "month", "wk": "week", "st": "stone", "gm": "g",
    "mt": "tonne", "kj": "kJ", "bbl": "oil_barrel", "mil": "thou", "mils": "thou", "acre": "international_acre",
    "acres": "international_acre",
}  # fmt: skip
_PHRASES = (
    (r"\b(fl|fluid)\.? ?(oz|ounces?)\b\.?", "fluid_ounce"),
    (r"\b(?:uk|imp|imperial)\.? (gal|pint|quart|fluid_ounce|cup)\w*", r"imperial_\1"),
    (r"\bus (?=gal|pint|quart|fluid|cup|ton)", ""),
    (r"\bimperial_gal\b", "imperial_gallon"),
    (r"\b(nautical|light|metric|short|long|troy|astronomical|electron)[ -]([a-z]+)", r"\1_\2"),
    (r"\b(?:foot|ft)[ *·-](?:pounds?|lbs?)\b|\blb[ *·-]ft\b", "foot_pound"),
    (r"\bpounds? per square inch\b", "psi"),
    (r"\bsq\.? ", "square "),
    (r"\bcu\.? ", "cubic "),
    (r"(?:/| per ) ?100 ?k(?:m|ilomet\w+)", "/hectokilometer"),
    (r"(?<=[a-z])-(?=[a-z])", " "),
    (r"(?<=[a-z])(-?[1-4])\b", r"**\1"),
    (r"^\"$", "inch"),
    (r"^'$", "foot"),
    (r"\.$", ""),
)
_US = re.compile(r"(?<!imperial_)(?<![a-z_])(gallon|pint|quart|cup|fluid_ounce|ton|(?:table|tea)spoon|hundredweight)\b")
_OTHER_MEANINGS = {
    "barrel": "A barrel of oil is bbl.", "calorie": "The calorie of food is kcal.", "grain": "A gram is g.",
}  # fmt: skip


@cache
def registry() -> Any:
    units: Any = pint.UnitRegistry()
    units.define("hectokilometer = 100 * kilometer")
    units.define("international_acre = 43560 * foot ** 2")  # Pint's is the retired US survey acre.
    return units


def convert(value: float, from_unit: str, to_unit: str) -> Reply:
    # Alone, C and F are the coulomb and the farad; facing each other they are temperatures.
    scales = [_TEMPERATURES.get(re.sub(f"^{_DEGREES}", "", each.strip().lower())) for each in (from_unit, to_unit)]
    source, target = map(_unit, filter(None, scales) if all(scales) else (from_unit, to_unit))
    quantity, note = registry().Quantity(value, source), ""
    if str(source) in ("degree_Celsius", "degree_Fahrenheit") and quantity.to("kelvin").magnitude < -1e-9:
        raise OrvimaError("bad_argument", f"{value:g} {source} is below absolute zero. A difference is in delta_degC.")
    try:
        ours, theirs = (registry().get_root_units(each)[1] for each in (source, target))
    except pint.UndefinedUnitError:
        raise OrvimaError("bad_argument", "A logarithmic unit, such as dB, can only be converted alone.") from None
    if ours != theirs:  # Pint itself would turn bytes into degrees, and 60 rpm into 6.28 Hz.
        turn = registry().Quantity(1, "revolution")
        if ours == theirs * registry().radian or theirs == ours * registry().radian:
            if "second" in str(ours):
                quantity = quantity / turn if "radian" in str(ours) else quantity * turn
        elif ours * theirs == registry().dimensionless and "meter ** 2" in str(ours) and value:
            quantity, note = 1 / quantity, "One unit is the other's reciprocal."
        else:
            kinds = f"{source} ({source.dimensionality}) and {target} ({target.dimensionality})"
            raise OrvimaError("bad_argument", f"{kinds} measure different things.")
    try:
        converted = float(quantity.to(target).magnitude)
    except (pint.PintError, ArithmeticError, ValueError) as error:
        raise OrvimaError("bad_argument", f"That cannot be converted: {error}.") from None
    if not math.isfinite(converted):
        raise OrvimaError("bad_argument", "The result is too large for a number.")
    if all(scales):
        converted = round(converted, 10) + 0.0 if "kelvin" not in str(target) else converted
    if american := dict.fromkeys(_US.findall(f"{source} {target}")):
        note += f" The US {' and '.join(american)} was used."
    note += "".join(f" {_OTHER_MEANINGS[str(each)]}" for each in (source, target) if str(each) in _OTHER_MEANINGS)
    return {
        "value": float(f"{converted:.12g}"),
        "unit": str(target),
        "from": f"{value:.15g} {source}",
        "note": note.strip(),
    }


def _unit(text: str) -> Any:
    spelt = re.sub(
        f"(?i){_DEGREES}(celsius|centigrade|fahrenheit|kelvin|[cfk])\\b",
        lambda found: _TEMPERATURES[found[1].lower()],
        text.strip().replace("℃", "°C").replace("℉", "°F"),
    )
    for pattern, replacement in _PHRASES:
        spelt = re.sub(pattern, replacement, spelt, flags=re.IGNORECASE)
    try:
        spelt = re.sub(r"[A-Za-z_]+", lambda found: _word(found[0]), spelt)
        if not re.search(r"[^\w\s*/^().·⋅%°‰⁻-]|(\^|\*\*)[\d\s()]*(\^|\*\*)", spelt):
            return registry().parse_units(spelt)
    except pint.UndefinedUnitError as error:
        name = error.unit_names[0]
        near = difflib.get_close_matches(name, list(registry()), n=1, cutoff=0.75)
        hint = f"Did you mean {near[0]}?" if near else "Currencies are not converted."
        raise OrvimaError("bad_argument", f"There is no unit {name!r}. {hint}") from None
    except Exception:  # Pint's parser raises whatever its tokenizer or operators do.
        pass
    raise OrvimaError("bad_argument", f"{text!r} cannot be read as a unit. Write it like km/h or kg*m/s^2.")


def _word(word: str) -> str:
    lower = word.lower()
    if known := _EXACT.get(word) or _ANY_CASE.get(lower):
        return f"({known})" if re.search("[*/]", known) else known
    # Case tells mW from MW, so only a word that means nothing as written is lowered.
    return lower if len(word) > 1 and word not in registry() else word
