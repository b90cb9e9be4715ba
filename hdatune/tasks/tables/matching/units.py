"""The units that headers name, and the conversions between them. The lists are model-labelled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np


@dataclass(frozen=True)
class Conversion:
    """The target's value is the source's times ``factor``, plus ``offset``."""

    factor: float = 1.0
    offset: float = 0.0
    name: str = field(default="", compare=False)

    @classmethod
    def rounded(cls, factor: float, offset: float = 0.0, name: str = "", digits: int = 10) -> "Conversion":
        """A mapping file then holds it exactly, and the last bits of a sum cannot change a resumed search."""
        return cls(float(f"{factor:.{digits}g}"), float(f"{offset:.{digits}g}"), name)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return values * self.factor + self.offset

    def __str__(self) -> str:
        formula = f"× {self.factor:.4g}" + f" {'+−'[self.offset < 0]} {abs(self.offset):.4g}" * bool(self.offset)
        return f"{formula}, as from {self.name}" if self.name else formula


@dataclass(frozen=True)
class Unit:
    """A value in it, times ``scale`` plus ``offset``, is in the base unit of its ``quantity``."""

    name: str
    quantity: str
    scale: float
    offset: float = 0.0

    def to(self, other: "Unit") -> Conversion:
        factor, offset = self.scale / other.scale, (self.offset - other.offset) / other.scale
        return Conversion.rounded(factor, offset, f"{self.name} to {other.name}")


MASS_CONCENTRATION, MOLAR_CONCENTRATION = "mass concentration", "molar concentration"
# For each quantity: the words that suggest it, and its units, as a name and other spellings, a scale, and any offset.
_QUANTITIES: dict[str, tuple[str, dict[str, tuple[float, ...]]]] = {
    "length": (
        "length height width depth distance diameter radius circumference waist hip altitude elevation thickness "
        "mileage rainfall precipitation",
        {"mm": (0.001,), "cm": (0.01,), "m metres meters": (1,), "km": (1000,), "inches in inch": (0.0254,)}
        | {"feet ft": (0.3048,), "miles mi": (1609.344,)},
    ),
    "mass": (
        "weight mass load",
        {"mg": (1e-6,), "g grams": (0.001,), "kg kgs kilograms": (1,), "tonnes t": (1000,)}
        | {"pounds lb lbs": (0.45359237,), "ounces oz": (0.028349523125,)},
    ),
    "temperature": (
        "temperature temp",
        {"°C c degc celsius": (1, 273.15), "°F f degf fahrenheit": (5 / 9, 459.67 * 5 / 9), "kelvin k": (1,)},
    ),
    "time": (
        "age time duration tenure delay",
        {"ms": (0.001,), "seconds s sec secs": (1,), "minutes min mins": (60,), "hours h hr hrs": (3600,)}
        | {"days d": (86400,), "weeks wk wks": (604800,), "months mo": (2629800,), "years y yr yrs": (31557600,)},
    ),
    "speed": ("speed velocity", {"m/s mps": (1,), "km/h kmh kph": (1 / 3.6,), "mph": (0.44704,), "knots": (0.514444,)}),
    "pressure": (
        "pressure bp",
        {"Pa pa": (1,), "hPa hpa mbar": (100,), "kPa kpa": (1000,), "bar": (1e5,), "psi": (6894.757,)}
        | {"mmHg mmhg torr": (133.322387,)},
    ),
    "volume": ("volume", {"ml cc": (0.001,), "litres l liters": (1,), "m³ m3": (1000,), "gallons gal": (3.785411784,)}),
    "area": ("area", {"m² m2 sqm": (1,), "ft² ft2 sqft": (0.09290304,), "hectares": (1e4,), "acres": (4046.8564,)}),
    "energy": ("energy calorie", {"kJ kj": (1,), "kcal": (4.184,), "Wh wh": (3.6,), "kWh kwh": (3600,)}),
    "power": ("power", {"W w watts": (1,), "kW kw": (1000,), "hp": (745.69987,)}),
    "angle": ("angle", {"radians rad": (1,), "degrees deg": (math.pi / 180,)}),
    "frequency": ("frequency rate", {"Hz hz": (1,), "kHz khz": (1000,), "bpm rpm": (1 / 60,)}),
    "share": ("", {"% percent pct": (0.01,), "fraction": (1,), "ppm": (1e-6,)}),
    MASS_CONCENTRATION: (
        "",
        {"g/L gl gdm3 mgml": (1,), "g/dL gdl": (10,), "mg/dL mgdl": (0.01,), "mg/L mgl mgdm3": (0.001,)},
    ),
    MOLAR_CONCENTRATION: ("", {"mmol/L mmoll mmol": (1,), "µmol/L μmoll umoll": (0.001,)}),
}
UNITS = {
    spelling: Unit(spellings.split()[0], quantity, *scale)
    for quantity, (_, units) in _QUANTITIES.items()
    for spellings, scale in units.items()
    for spelling in spellings.split()
}
_SUGGESTED = {word: quantity for quantity, (words, _) in _QUANTITIES.items() for word in words.split()}
# At the end of a name, these are as likely to be words or abbreviations.
_AMBIGUOUS = {"in", "min", "hr", "mi", "mo", "pa", "ms", "bar", "deg", "rad", "sec", "cc", "gl", "hp", "m2", "m3", "ft"}
# In grams a mole. Laboratories give these by mass in some countries, and in moles in others.
_MOLAR_MASSES = {"glucose": 180.16, "triglyceride": 885.7, "creatinine": 113.12, "bilirubin": 584.66, "urea": 60.06}
_MOLAR_MASSES |= dict.fromkeys(("cholesterol", "chol", "hdl", "ldl"), 386.65)

_OFTEN_CONFUSED = "in cm, in mm, in m, ft m, mi km, lb kg, oz g, f c, k c, gal l, mmhg kpa, psi bar, kcal kj, mo y, d y"
_OFTEN_CONFUSED += ", min h, h d, d wk, kmh m/s, rad deg"
# They have no names, since a factor alone does not say what a column measures.
COMMON = [
    replace(UNITS[a].to(UNITS[b]), name="")
    for pair in _OFTEN_CONFUSED.split(",")
    for a, b in permutations(pair.split())
]
POWERS_OF_TEN = [Conversion.rounded(10.0**power) for power in range(-9, 10) if power]


def find_unit(spelling: str, after: Sequence[str] | None = None) -> Unit | None:
    """A short spelling that stands ``after`` other words, not in brackets, is a unit only if they suggest so."""
    unit = UNITS.get(spelling)
    if unit and after is not None and (len(spelling) == 1 or spelling in _AMBIGUOUS):
        # The least of a time is as common as a time in minutes.
        return unit if unit.quantity in map(_SUGGESTED.get, after) and spelling != "min" else None
    return unit


def are_comparable(ours: Unit, theirs: Unit) -> bool:
    return ours.quantity == theirs.quantity or {ours.quantity, theirs.quantity} == {
        MASS_CONCENTRATION,
        MOLAR_CONCENTRATION,
    }


def suggested(words: Sequence[str], ours: Unit | None, theirs: Unit | None) -> list[Conversion]:
    """Return the conversions that suit a column's ``words``, and the units that its two headers name, if any."""
    quantities = {unit.quantity for unit in (ours, theirs) if unit} or {_SUGGESTED.get(word, "") for word in words}
    units = {unit: unit for unit in UNITS.values() if unit.quantity in quantities}
    for grams in {_MOLAR_MASSES[word] for word in words if word in _MOLAR_MASSES}:
        by_mass = UNITS["mgdl"]
        moles = [UNITS["mmoll"], UNITS["umoll"]]
        units |= {by_mass: by_mass} | {u: Unit(u.name, by_mass.quantity, u.scale * grams / 1000) for u in moles}
    return [
        units[a].to(units[b])
        for a, b in permutations(units, 2)
        if units[a].quantity == units[b].quantity and ours in (a, None) and theirs in (b, None)
    ]
