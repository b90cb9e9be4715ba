"""The saved form of a model of shared columns: the arrays of its terms, under their numbers."""

from itertools import count, takewhile

import numpy as np

from hdatune.methods.overlap.blend import Blend, Curves, Term
from hdatune.models.heads.forest import Forest


def blend_arrays(blend: Blend) -> dict[str, np.ndarray]:
    arrays = {"intercept": blend.intercept, "leaning": blend.leaning}
    for number, term in enumerate(blend.terms):
        arrays[f"{number}_weights"] = term.weights
        for part, own in (("curves", term.curves), ("forest", term.forest)):
            fields = {} if own is None else vars(own)
            arrays |= {f"{number}_{part}_{name}": array for name, array in fields.items() if array is not None}
    return arrays


def blend_of(**arrays: np.ndarray) -> Blend:
    def under(prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    def term(number: int) -> Term:
        curves, forest = Curves(**under(f"{number}_curves_")), under(f"{number}_forest_")
        return Term(curves, arrays[f"{number}_weights"], Forest(**forest) if forest else None)

    numbers = takewhile(lambda number: f"{number}_weights" in arrays, count())
    return Blend(tuple(map(term, numbers)), arrays["intercept"], arrays["leaning"])
