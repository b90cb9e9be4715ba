"""Numbers as people and spreadsheets write them: with either decimal mark, thousands, a currency or a percent sign."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casas.errors import LogError

POINT, COMMA, UNKNOWN = 1, -1, 0
MARKS = {"point": POINT, "comma": COMMA, None: UNKNOWN}
CURRENCY = r"[$€£¥₹]"
# The forms of a negative number: typographic, and two of accountants'.
NEGATIVES = {"^[−–]": "-", r"^\((.+)\)$": r"-\1", "^([^-]+)-$": r"-\1"}
REWRITES = {f" ?{CURRENCY} ?": "", **NEGATIVES, " ?%$": "e-2", "^true$": "1", "^false$": "0"}
NEEDS_REWRITING = rf"{CURRENCY}|^[−–(tf]|[-%]$"


def read_numbers(
    columns: Sequence[pa.Array], decimal: str | None, place: Callable[[int, int], str], separator: str = ","
) -> tuple[np.ndarray, bool]:
    """Read equally long columns of trimmed text, from a file with that ``separator``.

    Return the values as (columns, rows), with NaN for what is no number, and whether their decimals follow a comma.

    Only 1,234 and 1.234 can be read in two ways. The other numbers of the column decide, and if they have both marks,
    both are decimal. Otherwise those of all columns decide, or else ``decimal``. But 1.234 is taken for thousands
    unasked only between semicolons, and between commas only if some number has a comma. A number that
    stays in doubt is refused, and ``place(column, row)`` tells the user where it is.
    """
    values, slow = np.empty((len(columns), len(columns[0]) if columns else 0)), []
    for number, column in enumerate(columns):
        try:
            values[number] = pc.if_else(pc.equal(column, ""), None, column).cast(pa.float64())
        except pa.ArrowInvalid:
            slow.append(number)
    has_commas = any(pc.any(pc.match_substring_regex(columns[number], r"\d,\d")).as_py() for number in slow)
    decimal = None if separator == "," and not has_commas else decimal
    if has_commas or separator == ";" or decimal == "comma":
        slow = list(range(len(columns)))
    if not slow:
        return values, False
    texts = _tidy(pa.chunked_array([columns[number] for number in slow]))
    point, comma = (_read(texts, *marks).reshape(len(slow), -1) for marks in (".,", ",."))
    has_point, has_comma = ~np.isnan(point), ~np.isnan(comma)
    shows_point, shows_comma = (has_point & ~has_comma).any(axis=1), (has_comma & ~has_point).any(axis=1)
    shown = shows_point.astype(int) - shows_comma
    usual = int((shown > 0).any()) - int((shown < 0).any())
    # With a decimal point, 1,234 has the larger of its two readings, and 1.234 the smaller.
    is_larger = abs(point) > abs(comma)
    marks = np.where(is_larger, usual or MARKS[decimal], _mark_for_points(usual, MARKS[decimal], separator == ";"))
    marks[shown != 0] = shown[shown != 0, None]
    marks[shows_point & shows_comma] = np.where(is_larger[shows_point & shows_comma], COMMA, POINT)
    if (doubtful := (marks == UNKNOWN) & has_point & has_comma & (point != comma)).any():
        column, row = np.argwhere(doubtful)[0]
        text = columns[slow[column]][row].as_py()
        raise LogError(
            f"The {'comma' if ',' in text else 'point'} in '{text}', {place(slow[column], row)}, may mark decimals or "
            "thousands. Say which mark the decimals have, with --decimal comma or --decimal point."
        )
    values[slow] = np.where(has_comma & ((marks == COMMA) | ~has_point), comma, point)
    return values, usual == COMMA


def _mark_for_points(usual: int, given: int, between_semicolons: bool) -> int:
    if between_semicolons:
        return usual or given
    return POINT if usual == POINT else given or (UNKNOWN if usual == COMMA else POINT)


def _tidy(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = pc.ascii_lower(texts if pc.all(pc.string_is_ascii(texts)).as_py() else pc.utf8_normalize(texts, "NFKC"))
    if pc.any(pc.match_substring_regex(texts, NEEDS_REWRITING)).as_py():
        for pattern, replacement in REWRITES.items():
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _read(texts: pa.ChunkedArray, decimal: str, thousands: str) -> np.ndarray:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d\d)*(?:[{thousands} '’]\d{{3}})+)"
    number = rf"^[-+]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?|inf|infinity)$"
    valid = pc.if_else(pc.match_substring_regex(texts, number), texts, None)
    plain = pc.replace_substring(pc.replace_substring_regex(valid, f"[{thousands} '’]", ""), decimal, ".")
    return plain.cast(pa.float64()).to_numpy()
