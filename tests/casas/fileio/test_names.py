"""The folds of a name differ in strictness."""

import pandas as pd
import pytest

from casas.errors import Faults
from casas.fileio.names import fold_name, heading_key, loose_name, note_lookalikes, tidy_name


@pytest.mark.parametrize(
    ("one", "other", "alike_by"),
    [
        ("café", "cafe\u0301", {"tidy", "fold", "loose", "lookalike"}),
        ("Front door", "FRONT_DOOR", {"fold", "loose", "lookalike", "heading"}),
        ("TV", "ＴＶ", {"fold", "loose", "lookalike"}),
        ("door", "_door", {"fold", "loose", "heading"}),
        ("door", "door.", {"loose", "lookalike", "heading"}),
        ("1", "1.0", {"loose"}),
        ("front door", "front-door", {"lookalike", "heading"}),
        ("time stamp", "timestamp", {"heading"}),
    ],
)
def test_which_folds_take_two_spellings_for_one(one, other, alike_by):
    folds = {"tidy": tidy_name, "fold": fold_name, "loose": loose_name, "heading": heading_key}
    note_lookalikes(pd.Series([one, other]), pd.Series([1, 2]), faults := Faults())
    found = {name for name, fold in folds.items() if fold(one) == fold(other)}
    assert found | ({"lookalike"} if faults.sentences else set()) == alike_by
