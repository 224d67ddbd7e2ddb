"""Unit conversion and physical constants, through pint. Its constants come from CODATA."""

import difflib
import math
import re
from functools import cache
from typing import Any, NamedTuple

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
    # C and F are temperatures when both units can be; otherwise they are the coulomb and the farad.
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
        spelt = re.sub(r"[A-Za-z_]+", lambda found: _unit_name(found[0]), spelt)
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


def _unit_name(word: str) -> str:
    lower = word.lower()
    if known := _EXACT.get(word) or _ANY_CASE.get(lower):
        return f"({known})" if re.search("[*/]", known) else known
    # Case tells mW from MW, so only a word that means nothing as written is lowered.
    return lower if len(word) > 1 and word not in registry() else word


class _Constant(NamedTuple):
    name: str
    symbols: str
    unit: str
    in_pint: str
    also: tuple[str, ...] = ()


_CONSTANTS = (
    _Constant("speed of light", "c", "m/s", "speed_of_light", ("light speed", "speed of light in vacuum")),
    _Constant("Planck constant", "h", "J*s", "planck_constant"),
    _Constant("reduced Planck constant", "hbar ħ ℏ", "J*s", "dirac_constant", ("h bar", "Dirac")),
    _Constant("gravitational constant", "G", "m^3/(kg*s^2)", "gravitational_constant", ("Newton", "gravitation")),
    _Constant("standard gravity", "g g_0 g_n", "m/s^2", "standard_gravity", ("gravitational acceleration",
        "acceleration due to gravity", "Earth gravity")),
    _Constant("elementary charge", "e q_e", "C", "elementary_charge", ("electron charge", "proton charge")),
    _Constant("Boltzmann constant", "k_B k", "J/K", "boltzmann_constant"),
    _Constant("Avogadro constant", "N_A", "1/mol", "avogadro_constant"),
    _Constant("gas constant", "R", "J/(mol*K)", "molar_gas_constant", ("molar gas", "ideal gas")),
    _Constant("Faraday constant", "F", "C/mol", "faraday_constant"),
    _Constant("Stefan-Boltzmann constant", "sigma σ", "W/(m^2*K^4)", "stefan_boltzmann_constant"),
    _Constant("Wien displacement constant", "b", "m*K", "wien_wavelength_displacement_law_constant"),
    _Constant("vacuum permittivity", "epsilon_0 ε_0 eps_0", "F/m", "vacuum_permittivity", ("electric",
        "permittivity of free space")),
    _Constant("vacuum permeability", "mu_0 μ_0", "N/A^2", "vacuum_permeability", ("magnetic",
        "permeability of free space")),
    _Constant("impedance of free space", "Z_0", "ohm", "impedance_of_free_space"),
    _Constant("Coulomb constant", "k_e", "N*m^2/C^2", "coulomb_constant"),
    _Constant("fine-structure constant", "alpha α", "", "fine_structure_constant"),
    _Constant("Rydberg constant", "R_inf", "1/m", "rydberg_constant"),
    _Constant("Bohr radius", "a_0", "m", "bohr"),
    _Constant("Bohr magneton", "mu_B μ_B", "J/T", "bohr_magneton"),
    _Constant("nuclear magneton", "mu_N μ_N", "J/T", "nuclear_magneton"),
    _Constant("magnetic flux quantum", "Phi_0", "Wb", "magnetic_flux_quantum"),
    _Constant("classical electron radius", "r_e", "m", "classical_electron_radius"),
    _Constant("electron mass", "m_e", "kg", "electron_mass"),
    _Constant("proton mass", "m_p", "kg", "proton_mass"),
    _Constant("neutron mass", "m_n", "kg", "neutron_mass"),
    _Constant("atomic mass constant", "u amu m_u", "kg", "atomic_mass_constant", ("atomic mass unit", "dalton")),
    _Constant("Planck length", "l_P", "m", "planck_length"),
    _Constant("Planck time", "t_P", "s", "planck_time"),
    _Constant("Planck mass", "m_P", "kg", "planck_mass"),
    _Constant("electron volt", "eV", "J", "electron_volt", ("electronvolt",)),
    _Constant("standard atmosphere", "atm", "Pa", "standard_atmosphere", ("atmospheric pressure",)),
    _Constant("astronomical unit", "au AU", "m", "astronomical_unit"),
    _Constant("light year", "ly", "m", "light_year"),
    _Constant("parsec", "pc", "m", "parsec"),
    _Constant("pi", "π", "", "pi"),
    _Constant("Euler's number", "", "", "eulers_number"),
)  # fmt: skip
_FILLERS = {"the", "of", "a", "an", "constant", "number", "universal", "s"}


def constant(name: str | None) -> Reply:
    if name is None:
        return {"constants": [f"{each.name} = {_value(each):.12g} {each.unit}".strip() for each in _CONSTANTS]}
    bare, words = name.strip().replace("_", "").replace("₀", "0"), _name_words(name)
    spellings = [(_name_words(text), each) for each in _CONSTANTS for text in (each.name, *each.also)]
    found = (
        [each for each in _CONSTANTS if bare in each.symbols.replace("_", "").split()]
        or [each for known, each in spellings if known == words]
        or [each for each in _CONSTANTS if bare[1:] and bare.lower() in each.symbols.replace("_", "").lower().split()]
        or [each for known, each in spellings if words and words < known]
    )
    if not found:
        near = difflib.get_close_matches(name, [each.name for each in _CONSTANTS], n=1)
        hint = f"Did you mean {near[0]}?" if near else "Leave out `name` to list them all."
        raise OrvimaError("not_found", f"There is no constant {name!r}. {hint}")
    if len(set(found)) > 1:
        raise OrvimaError("ambiguous", f"{name!r} could be: {', '.join(dict.fromkeys(each.name for each in found))}.")
    symbol = found[0].symbols.partition(" ")[0]
    return {
        "name": found[0].name,
        "symbol": symbol,
        "value": _value(found[0]),
        "unit": found[0].unit or "dimensionless",
    }


def _name_words(text: str) -> set[str]:
    """The significant words of a name, without any possessive s."""
    return {word.removesuffix("s") for word in re.findall("[a-z]+", text.lower()) if word not in _FILLERS}


def _value(constant: _Constant) -> float:
    return float(f"{registry().Quantity(1, constant.in_pint).to(constant.unit).magnitude:.15g}")
