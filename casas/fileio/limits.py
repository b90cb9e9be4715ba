"""How large a file or a home may be. Past a limit it is refused before it can fill the memory."""

from casas.errors import LogError

UNPACKED_BYTES = 4 * 2**30
# A workbook's sheets are held whole, at some ten times the size of their XML.
WORKBOOK_BYTES = 2**30
LINE_BYTES = 16 * 2**20
LINES = 30_000_000
# JSON is held whole.
JSON_BYTES = 2**30
SENSORS = 100_000
# A longer silence is an outage or an empty house, and does not count: a stray date must not make years of minutes.
SILENT_DAYS = 3
RECORDED_DAYS = 20 * 365


def check_limit(name: object, found: float, limit: int, unit: str, remedy: str) -> None:
    if found > limit:
        amount = f"{limit // 2**20:,} MiB" if unit.startswith("bytes") else f"{limit:,}"
        what = unit.removeprefix("bytes").strip()
        raise LogError(f"{name} is past the limit of {amount} {what}. {remedy}")
