"""A space as a dict."""

import numpy as np
import pytest
from ray import tune

from searchspaces import SpaceError, load_space


def space(value):
    return load_space({"methods": {"m": {"p": value}}}).methods["m"]


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (tune.uniform(0, 2), {"uniform": [0, 2]}),
        (tune.loguniform(0.1, 10), {"loguniform": [0.1, 10]}),
        (tune.randint(1, 5), {"integer": [1, 4]}),
        (tune.randint(3, 4), 3),
        (tune.lograndint(1, 101), {"integer": [1, 100], "log": True}),
        (tune.quniform(0.1, 0.3, 0.1), {"choice": [0.1, 0.2, 0.3]}),
        (tune.qrandint(10, 30, 10), {"choice": [10, 20, 30]}),
        (tune.choice(["a", None]), {"choice": ["a", None]}),
        (tune.grid_search([1, 2]), [1, 2]),
        (np.int64(3), 3),
        (np.str_("a"), "a"),
        (np.array([0.5, 1.5]), [0.5, 1.5]),
        (range(2), [0, 1]),
        ({"uniform": (0, np.float32(2))}, {"uniform": [0, 2]}),
    ],
)
def test_tunes_domains_and_numpys_values_mean_what_they_do_there(value, written):
    assert repr(space(value)) == repr(space(written))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (tune.randn(), "m.p is a domain that a search cannot draw from"),
        (tune.sample_from(lambda _: 1), "cannot draw from"),
        (tune.qloguniform(1, 10, 1), "cannot draw from"),
        ((1, 2), "is a tuple"),
        (tune.choice([(1, 2), (3,)]), "a value must be a finite number, a text"),
        (object(), "a value must be"),
    ],
)
def test_what_has_no_such_meaning_is_refused(value, expected):
    with pytest.raises(SpaceError, match=expected):
        space(value)
