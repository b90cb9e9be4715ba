from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hdatune
from hdatune import Domain, InputError
from hdatune.config import SearchOptions
from hdatune.kinds import load_data, load_task
from hdatune.runs.folder import RunFolder
from hdatune.runs.kept import Contents
from hdatune.studies.update import latest_options


def people(count=16, seed=0):
    """Each has one class and from 3 to 8 rows, of which the last has no label."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(count), random.integers(3, 9, count))
    label = np.where(np.diff(person, append=count) > 0, None, np.array(["a", "b"])[person % 2])
    table = pd.DataFrame({"person": [f"P{n}" for n in person], "size": random.normal(size=len(person)), "label": label})
    return table.sample(frac=1, random_state=seed, ignore_index=True)


def load(target, group_column="person", **options):
    return load_task(SearchOptions(target=target, group_column=group_column, **options))[1]


@pytest.mark.parametrize("options", [{}, {"test_fraction": 0.25}])
@pytest.mark.parametrize("count", [5, 16])
def test_no_group_is_on_both_sides_of_any_split(count, options):
    table = people(count)
    task, person = load(table, source=people(seed=1), **options), table["person"].to_numpy()
    assert task.schema.columns == ["size"]
    assert task.sources[0].X.shape[1] == 1
    assert task.splits[0].held_out
    for split in task.splits:
        problem, held = split.problem, split.held_out
        sides = [(fold.training, fold.validation) for fold in problem.folds]
        for training, scored in sides + ([(problem.training, held.rows)] if held else []):
            assert not set(person[training]) & set(person[scored])
            assert set(table["label"][training].dropna()) == {"a", "b"}
            assert table["label"][scored].notna().all()
        if held:
            assert pd.factorize(held.units)[0].tolist() == pd.factorize(person[held.rows])[0].tolist()
            assert len(problem.training) + np.isin(person, person[held.rows]).sum() == len(table)


def test_outer_folds_score_every_label_once_and_have_both_classes():
    table = people()
    parts = [split.held_out for split in load(table).splits[:-1]]
    assert sorted(np.concatenate([part.rows for part in parts])) == np.flatnonzero(table["label"].notna()).tolist()
    assert [set(part.labels) for part in parts] == [{"a", "b"}] * 4


def test_spellings_of_a_group_are_one_and_a_gap_is_its_own():
    table = people()
    written = table["person"].where(table.index % 2 == 0, " " + table["person"].str.lower())
    for ours, theirs in zip(load(table.assign(person=written)).splits, load(table).splits, strict=True):
        assert ours.problem.training.tolist() == theirs.problem.training.tolist()
    assert "group by itself: 3" in " ".join(load(table.assign(person=table["person"][3:])).notes)


def test_too_few_groups():
    task = load(people(2))
    assert (task.basis, task.is_validated) == ("none", False)
    assert "Too few groups have labels" in task.notes[-1]
    with pytest.raises(InputError, match="no whole group to test on"):
        load(people(2), test_fraction=0.3)
    with pytest.raises(InputError, match="only one group in 'person'"):
        load(people().assign(person="P1"))


def test_a_column_that_cannot_serve():
    with pytest.raises(InputError, match=r"in the target data frame\. Did you mean 'person'"):
        load(people(), "persn")
    with pytest.raises(InputError, match="the column of labels"):
        load(people(), "label")
    with pytest.raises(InputError, match="column names"):
        load(Domain([[0], [1]], ["a", "b"]))


@pytest.mark.parametrize(
    ("name", "options"),
    [("Patient ID", {}), ("subject", {}), ("who", {"id_column": "who"}), ("name", {})],
)
def test_an_id_that_repeats_is_noted(name, options):
    notes = load(people(6).rename(columns={"person": name}), None, **options).notes
    assert any(f"--group-column '{name}'" in note for note in notes)


@pytest.mark.parametrize("settles_the_label", [True, False])
def test_under_any_other_name_it_is_noted_if_it_settles_the_label(settles_the_label):
    table = people().rename(columns={"person": "city"})
    table = table if settles_the_label else table.assign(city=table["city"].to_numpy()[::-1])
    assert any("--group-column 'city'" in note for note in load(table, None).notes) == settles_the_label


@pytest.mark.slow
def test_a_run_keeps_its_groups_and_predicts_without_them():
    table = people()
    run = hdatune.search(target=table, group_column="person", method="lda", candidates=1, out="run")
    assert run.predict(table[["size"]]).columns.tolist() == ["prediction", "confidence"]
    kept = load_data(latest_options(RunFolder(Path("run")), Contents.of(Path("run"))))[1].task
    assert kept.splits[0].held_out.units.tolist() == load(table).splits[0].held_out.units.tolist()
