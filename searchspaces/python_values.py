"""A space that is written in Python, perhaps with Ray Tune's domains, in the form that its YAML would have."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

MOST_STEPS = 10_000


def as_written(value: Any) -> Any:
    """Return one parameter's values as a file would give them. A ValueError says why that cannot be."""
    if type(value).__module__.startswith("ray.tune."):  # Ray takes seconds to import, so its classes go by name
        return _domain(value)
    if isinstance(value, Mapping):
        return {"grid" if key == "grid_search" else key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        raise ValueError("is a tuple. Give a list for a grid, or {'uniform': [low, high]} for a range")
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [*map(_plain, value)] if isinstance(value, list | tuple | range) else value


def _domain(domain: Any) -> Any:
    kind, sampler = type(domain).__name__, domain.get_sampler()
    if kind == "Categorical":
        return {"choice": _plain(domain.categories)}
    step, spread = getattr(sampler, "q", None), str(getattr(sampler, "sampler", sampler))
    if kind not in ("Float", "Integer") or spread not in ("Uniform", "LogUniform") or (step and spread != "Uniform"):
        raise ValueError(
            "is a domain that a search cannot draw from. "
            "Use uniform, loguniform, quniform, randint, lograndint, qrandint, choice or grid_search"
        )
    low, high, is_log = _plain(domain.lower), _plain(domain.upper), spread == "LogUniform"
    if step and not (kind == "Integer" and step == 1):
        multiples = range(math.ceil(round(low / step, 9)), math.floor(round(high / step, 9)) + 1)
        if len(multiples) > MOST_STEPS:
            raise ValueError(f"has over {MOST_STEPS:,} steps. Use uniform or randint")
        return {"choice": [round(each * step, 12) for each in multiples]}
    if kind == "Float":
        return {"loguniform" if is_log else "uniform": [low, high]}
    # Tune leaves the upper end out.
    return low if high == low + 1 else {"integer": [low, high - 1], "log": is_log}
