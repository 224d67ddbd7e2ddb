"""Physical constants. The values are pint's, which come from CODATA."""

import difflib
import re
from typing import NamedTuple

from orvima.errors import OrvimaError, Reply
from orvima.tools.compute.units import registry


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


def look_up(name: str | None) -> Reply:
    if name is None:
        return {"constants": [f"{each.name} = {_value(each):.12g} {each.unit}".strip() for each in _CONSTANTS]}
    bare, words = name.strip().replace("_", "").replace("₀", "0"), _words(name)
    spellings = [(_words(text), each) for each in _CONSTANTS for text in (each.name, *each.also)]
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


def _words(text: str) -> set[str]:
    """Without the s of a possessive, however it is spelt."""
    return {word.removesuffix("s") for word in re.findall("[a-z]+", text.lower()) if word not in _FILLERS}


def _value(constant: _Constant) -> float:
    return float(f"{registry().Quantity(1, constant.in_pint).to(constant.unit).magnitude:.15g}")
