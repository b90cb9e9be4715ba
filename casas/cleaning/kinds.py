"""A sensor's kind, from its device class, its unit or the words of its name."""

import re
from functools import cache

from casas.cleaning.words import plain_words, word_table

SWITCH_KINDS = ("motion", "occupancy", "presence", "door", "window", "contact", "vibration")
UNITS = {
    "temperature": "°C °F K",
    "power": "W kW mW VA",
    "current": "A mA",
    "voltage": "V mV kV",
    "energy": "Wh kWh MWh",
    "volume": "L l m³ ft³ gal",
    "flow": "L/min l/min L/h m³/h gal/min",
    "light level": "lx lux",
    "signal": "dBm lqi",
    "diagnostic": "B kB MB GB KiB MiB GiB B/s kB/s MB/s kbit/s Mbit/s ms Hz",
    "weather": "hPa mbar inHg km/h m/s mph mm mm/h W/m²",
    "": "% ppm ppb",
}
KIND_OF_UNIT = {unit: kind for kind, units in UNITS.items() for unit in units.split()}
# Other device classes are kinds as they stand.
CLASSES = {
    "light level": "illuminance",
    "signal": "signal_strength",
    "diagnostic": "data_rate data_size frequency power_factor problem tamper update firmware identify restart",
    "weather": "atmospheric_pressure irradiance precipitation precipitation_intensity wind_speed wind_direction",
    "price": "monetary",
    "power": "apparent_power",
    "volume": "water gas",
    "flow": "volume_flow_rate",
    "door": "garage_door opening",
    "": "enum",
}
KIND_OF_CLASS = {name: kind for kind, names in CLASSES.items() for name in names.split()}
# The words of other kinds count only whole, or an extension would be a tension.
COMPOUNDING_KINDS = ("battery", "temperature", "humidity", "light level", "power", "energy", "motion")
SHORTEST_PART = 6


def kind_of_device(device_class: object, unit: object) -> str:
    by_class = KIND_OF_CLASS.get(str(device_class), str(device_class).replace("_", " ")) if device_class else ""
    return by_class or KIND_OF_UNIT.get(str(unit), "")


@cache
def _kind_words() -> re.Pattern[str]:
    words = sorted([*word_table("kinds"), *SWITCH_KINDS], key=len, reverse=True)
    compounding = [word for word in words if word_table("kinds").get(word, "motion") in COMPOUNDING_KINDS]
    whole, parts = "|".join(words), "|".join(word for word in compounding if len(word) >= SHORTEST_PART)
    return re.compile(rf"(?<![a-z])(?:{whole})(?![a-z])|(?<![a-z])(?:{parts})|(?:{parts})(?![a-z])")


def kind_of_name(name: str, is_numeric: bool) -> str:
    """The last word that names a kind decides, since an entity's id begins with that of its device.

    So sensor.kitchen_motion_linkquality is of the kind signal. A number is no motion, whatever its device is called.
    """
    kinds = [word_table("kinds").get(word, word) for word in _kind_words().findall(plain_words(name))]
    if not is_numeric:
        return next(
            (kind for kind in kinds[::-1] if kind not in ("weather", "solar", "price", "voltage", "signal")), ""
        )
    if not kinds or kinds[-1] in SWITCH_KINDS:
        return ""
    return "weather" if "solar" in kinds and kinds[-1] in ("solar", "power", "energy") else kinds[-1]
