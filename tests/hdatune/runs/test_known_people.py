"""What `score` makes of further rows of the people that a model learnt from."""

import shutil

import numpy as np
import pandas as pd
import pytest

import hdatune
from hdatune import InputError


def visits(patients, seed):
    """Each patient has five visits, which are nearly alike."""
    own = np.repeat(np.array([np.random.default_rng(each).normal(size=3) for each in patients]), 5, axis=0)
    table = pd.DataFrame(own[:, :2] + np.random.default_rng(seed).normal(0, 0.01, (len(own), 2)), columns=["a", "b"])
    return table.assign(patient=np.repeat(patients, 5), label=np.where(own[:, 0] + own[:, 2] > 0, "ill", "well"))


def searched(target, **options):
    return hdatune.search(target=target, method="lda", candidates=1, progress=False, **options)


def test_their_rows_are_left_out_and_the_others_count_by_group():
    target = visits(range(30), 0)
    target.loc[target["patient"] >= 20, "label"] = None
    # A spreadsheet will drop these zeros.
    run = searched(target.assign(patient=target["patient"].map("{:04}".format)), group_column="patient")
    visits(range(10, 60), 1).rename(columns={"patient": "Patient"}).to_csv("later.csv", index=False)
    scores = run.score("later.csv")
    assert (scores["rows"], scores["accuracy"]) == (200, run.score(visits(range(10, 60), 1)[50:])["accuracy"])
    assert "50 further rows are of a 'patient' that the model learnt from" in scores["notes"][0]

    by_rows = run.score(visits(range(10, 60), 1)[50:].drop(columns="patient"))
    assert "The input has no 'patient'" in by_rows["notes"][0]
    widths = [
        each["intervals"]["accuracy"]["high"] - each["intervals"]["accuracy"]["low"] for each in (scores, by_rows)
    ]
    assert widths[0] > 1.7 * widths[1]

    with pytest.raises(InputError, match="would not hold for anyone new"):
        run.score(visits(range(20), 1))
    shutil.rmtree(run.path / "data")
    assert "no longer keeps its data" in run.score("later.csv")["notes"][0]


def test_a_learnt_id_with_other_values_gets_a_note():
    table = visits(range(40), 0).drop(columns="patient").assign(key=[f"k{number}" for number in range(200)])
    run = searched(table[:100], id_column="key")
    assert not any("'key'" in note for note in run.score(table)["notes"])
    scores = run.score(table.round(1))
    assert scores["rows"] == 200
    assert "rows with the 'key' of 100 of these" in scores["notes"][0]
