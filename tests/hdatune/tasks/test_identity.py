"""A source that holds the target's own rows is refused, and one that only resembles them is not."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hdatune import Domain, InputError
from hdatune.config import SearchOptions
from hdatune.kinds import load_task
from tests import simulated

TABLE = simulated.table(1, 40, 5).assign(coat=["hard", "soft"] * 60)
NUMBERS = TABLE.drop(columns=["label", "coat"]).to_numpy()


def notes(source, target, **options):
    return [
        note for note in load_task(SearchOptions(source=source, target=target, **options))[1].notes if "has" in note
    ]


def saved(frame, name, **options):
    frame.to_csv(name, index=False, **options)
    return name


@pytest.mark.parametrize(
    "copy",
    [
        lambda: TABLE,
        lambda: saved(TABLE, "copy.csv", sep=";", decimal=","),
        lambda: TABLE.iloc[::-1, ::-1],
        lambda: TABLE.rename(columns=lambda name: name.replace("x", "y")).replace({"ant": "mier"}),
        lambda: TABLE.drop(columns="x3"),
        lambda: pd.concat([TABLE[:100], simulated.table(2, 90, 5).assign(coat="hard")]),
    ],
    ids=["same", "file", "reordered", "renamed", "a column fewer", "most rows among others"],
)
def test_a_copy_of_a_table_is_refused(copy):
    with pytest.raises(InputError, match="The same data is both source and target"):
        notes(copy(), TABLE.assign(label=TABLE["label"][:30]))


def test_a_sparse_copy_of_an_array_is_refused():
    with pytest.raises(InputError, match="The same data"):
        notes(Domain(sparse.csr_array(NUMBERS), TABLE["label"]), Domain(NUMBERS, TABLE["label"]))


def test_some_shared_rows_get_a_note_unless_the_source_lacks_their_labels():
    source = pd.concat([TABLE[:20], simulated.table(2, 90, 5).assign(coat=["hard", "soft"] * 135)], ignore_index=True)
    assert notes(source, TABLE) == [
        "The source has 20 of the target's 120 labelled rows, so transfer may score too high."
    ]
    assert notes(source.assign(label=source["label"][20:]), TABLE) == []


@pytest.mark.parametrize(("columns", "rows"), [(3, 60), (8, 60), (8, 200), (8, 5000), (12, 2000)])
def test_rows_that_are_equal_by_chance_pass(columns, rows):
    random = np.random.default_rng(0)
    source, target = (Domain(random.integers(2, size=(n, columns)), np.arange(n) % 2) for n in (rows, 60))
    assert notes(source, target) == []


@pytest.mark.parametrize("change", [lambda events: events, lambda events: events[40:]])
def test_a_copy_of_a_home_is_refused_in_any_time_zone(change):
    Path("home.csv").write_text(simulated.home_log(0, days=2))
    events = pd.read_csv("home.csv", names=["timestamp", "sensor", "value", "activity"])
    with pytest.raises(InputError, match="The same data"):
        notes(saved(change(events).replace({"M001": "door"}), "copy.csv"), "home.csv", timezone="Asia/Tokyo")


def test_a_copied_folder_is_refused_and_a_home_with_the_same_habits_is_not(homes):
    assert notes("old", "new") == []
    with pytest.raises(InputError, match="The same data"):
        notes(shutil.copytree("new", "copy"), "new")


def test_other_days_of_the_same_home_may_be_the_source():
    lines = simulated.home_log(0, days=4).splitlines(keepends=True)
    Path("earlier.csv").write_text("".join(lines[:720]))
    Path("all.csv").write_text("".join([line.rpartition(",")[0] + "\n" for line in lines[:720]] + lines[720:]))
    assert notes("earlier.csv", "all.csv") == []
