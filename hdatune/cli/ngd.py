"""hdatune ngd"""

import json
from itertools import combinations
from typing import Annotated

from rich.cells import cell_len
from typer import Argument, Context, Option

from hdatune.errors import InputError, listing
from hdatune.utils.printable import printable


def ngd(
    context: Context,
    labels: Annotated[list[str], Argument(metavar="LABEL LABEL ...", help="Labels as you write them.")],
    conversion: Annotated[str, Option(help="linear, max(0, 1 - d), or exponential, exp(-2d).")] = "linear",
    sharpness: Annotated[float, Option(help="The power to which similarities are raised.")] = 1.0,
    as_json: Annotated[bool, Option("--json", help="Print each pair with its distance and similarity.")] = False,
) -> None:
    """Measure how near labels are in meaning, by the Normalized Google Distance over document counts.

    Example: hdatune ngd Cook_Dinner Meal_Preparation Sleep
    """
    from hdatune.config import CountOptions
    from hdatune.webdistance.counting import Counter
    from hdatune.webdistance.distance import check_conversion, similarity
    from hdatune.webdistance.labels import SAME, measure
    from hdatune.webdistance.providers import make_provider

    if len(labels) < 2:
        raise InputError("Give at least two labels, as in: hdatune ngd Cook_Dinner Meal_Preparation")
    check_conversion(conversion, sharpness)
    labels, options = list(dict.fromkeys(labels)), CountOptions(**context.obj)
    counter = Counter(
        make_provider(options.provider, options.endpoint, options.contact), options.cache, options.offline
    )
    measurement = measure(list(combinations(labels, 2)), counter, options.counting)
    distances, origin = measurement.distances, measurement.origin
    if as_json:
        pairs = measurement.described(conversion, sharpness)
        print(json.dumps({**origin, "unseen": measurement.unseen, "pairs": pairs}, indent=2))
        return

    def cell(a: str, b: str) -> str:
        distance = distances.get((a, b)) or distances.get((b, a), SAME)
        marks = {"unknown": "?", "infinite": "-"}
        return marks.get(distance.status) or f"{similarity(distance.value, conversion, sharpness):.2f}"

    print(f"Similarity from {counter.source}, counting {origin['counting']} (1: always together; 0: unrelated)\n")
    _print_matrix([printable(label) for label in labels], [[cell(a, b) for b in labels] for a in labels])
    remarks = {
        "- marks labels that no document has together.": any(each.status == "infinite" for each in distances.values()),
        "? marks a distance that is unknown.": any(each.status == "unknown" for each in distances.values()),
        f"No document has: {listing(measurement.unseen, 20)}.": bool(measurement.unseen),
        "A joint count exceeded a single one, and was cut to it.": any(each.clamped for each in distances.values()),
    }
    if any(remarks.values()):
        print("", *(printable(remark) for remark, applies in remarks.items() if applies), sep="\n")


def _print_matrix(labels: list[str], cells: list[list[str]]) -> None:
    """Columns go by number, so that dozens fit."""
    width = max(map(cell_len, labels))
    print(" " * (width + 4), *(f"{number:>4}" for number in range(1, len(labels) + 1)))
    for number, (label, row) in enumerate(zip(labels, cells, strict=True), 1):
        print(f"{number:>3}", label + " " * (width - cell_len(label)), *(f"{cell:>4}" for cell in row))
