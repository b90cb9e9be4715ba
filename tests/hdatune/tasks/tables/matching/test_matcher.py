"""The two hospitals, with the source rewritten."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hdatune import Domain, InputError
from hdatune.config import SearchOptions
from hdatune.kinds import load_task
from hdatune.tasks.datasets import heart
from hdatune.tasks.tables.matching import sharing

SOURCE, TARGET = (pd.read_csv(heart.FOLDER / f"{name}.csv") for name in ("cleveland", "hungary"))


def load(source, target=TARGET, **options):
    return load_task(SearchOptions(source=source, target=target, **options))[1]


def matches(source, target=TARGET):
    return {match.source: match for match in load(source, target).shared[0].matching.columns}


def expressed(source, target=TARGET):
    task = load(source, target)
    return pd.DataFrame(task.shared[0].X, columns=task.schema.feature_names)


def test_a_source_as_written_elsewhere_gives_the_same_rows():
    names = {"max_heart_rate": "Max HR", "cholesterol": "Chol (mmol/L)", "age": "Alter", "angina": "exercise angina"}
    written = SOURCE.assign(
        cholesterol=SOURCE["cholesterol"] / 38.665,
        blood_sugar=SOURCE["blood_sugar"].map({0: "no", 1: "yes"}),
        sex=SOURCE["sex"].map({0: "F", 1: "M"}),
        chest_pain=SOURCE["chest_pain"] - 1,
        label=SOURCE["label"].replace("disease", "Sick"),
    ).rename(columns=names)
    task = load(written.iloc[:, ::-1])
    np.testing.assert_allclose(task.shared[0].X, SOURCE[task.schema.columns], rtol=1e-6)
    assert task.shared[0].labels.names(np.arange(len(SOURCE))).tolist() == SOURCE["label"].tolist()
    assert task.sources[0].classes.tolist() == ["disease", "healthy"]
    notes = " ".join(task.notes)
    assert all(part in notes for part in ("Max HR as max_heart_rate", "mmol/L to mg/dL", "Sick as disease", "F as 0"))


def test_gaps_and_categories_in_the_targets_features():
    source = pd.DataFrame({"colour": ["Red", "GREEN", "blue", None] * 5, "size": [1, 2, None, 3] * 5})
    target = pd.DataFrame({"own": range(5, 17), "colour": ["red", "green", "red", "pink"] * 3, "size": [1, 2, 3] * 4})
    task = load(source.assign(label=["a", "b"] * 10), target.assign(label=["a", "b"] * 6))
    (shared,), nan = task.shared, np.nan
    assert task.schema.feature_names == ["own", "size", "colour=green", "colour=pink", "colour=red"]
    rows = [[nan, 1, 0, 0, 1], [nan, 2, 1, 0, 0], [nan, nan, 0, 0, 0], [nan, 3, nan, nan, nan]]
    np.testing.assert_array_equal(shared.X[:4], rows)
    assert (shared.shared.tolist(), [each.tolist() for each in shared.categorical]) == ([1, 2, 3, 4], [[2, 3, 4]])


@pytest.mark.parametrize(
    ("column", "factor", "offset", "decimals", "tolerance"),
    [
        ("cholesterol", 2.54, 0, 6, 1e-6),
        ("st_depression", 2.54, 0, 6, 1e-6),
        ("age", 12, 0, 0, 1e-6),
        ("blood_pressure", 0.133322, 0, 1, 0.01),
        ("blood_pressure", 1.8, 32, 1, 1e-6),
        ("max_heart_rate", 0.001, 0, 3, 1e-6),
        ("cholesterol", 141.421356, 0, 0, 0.05),
    ],
)
def test_another_unit_is_converted(column, factor, offset, decimals, tolerance):
    written = SOURCE.assign(**{column: (SOURCE[column] * factor + offset).round(decimals)})
    np.testing.assert_allclose(expressed(written)[column], SOURCE[column], rtol=tolerance)


def test_a_standardised_column_gets_the_targets_scale():
    scaled = (SOURCE["cholesterol"] - SOURCE["cholesterol"].mean()) / SOURCE["cholesterol"].std()
    assert expressed(SOURCE.assign(cholesterol=scaled))["cholesterol"].mean() == pytest.approx(251, abs=1)


def test_an_older_population_is_no_other_unit():
    match = matches(SOURCE.assign(age=SOURCE["age"] + 10))["age"]
    assert (match.target, match.conversion) == ("age", None)
    assert "a real difference" in match.doubt


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("age", np.random.default_rng(0).exponential(3000, len(SOURCE)).round()),
        ("angina", SOURCE["cholesterol"] / 500),
        ("max_heart_rate", SOURCE["max_heart_rate"].sample(frac=1, random_state=0).to_numpy()),
        ("angina", 1 - SOURCE["angina"]),
        ("cholesterol", np.resize(["low", "high"], len(SOURCE))),
    ],
)
def test_the_same_name_with_another_meaning_is_not_matched(column, values):
    task = load(SOURCE.assign(**{column: values}))
    assert [each for each in task.schema.columns if each in task.shared[0].matching.own_columns] == [column]
    assert f"{column}: not matched to '{column}'" in " ".join(task.notes)


def test_codes_are_not_guessed_where_nothing_tells_them_apart():
    coin = np.random.default_rng(0).integers(1, 3, len(SOURCE))
    found = matches(SOURCE.assign(arm=coin), TARGET.assign(arm=np.resize(["drug", "placebo"], len(TARGET))))
    assert found["arm"].target is None


def test_of_two_columns_that_fit_equally_neither_is_matched():
    twice = SOURCE.assign(chole=SOURCE["cholesterol"]).rename(columns={"cholesterol": "chol"})
    assert [matches(twice)[name].target for name in ("chol", "chole")] == [None, None]


def numbered(table, prefix="x"):
    features = table[TARGET.columns[:-1]]
    return features.set_axis([f"{prefix}{n}" for n in range(10)], axis=1).assign(label=table["label"])


def test_numbered_columns_are_matched_if_their_values_bear_it_out():
    assert all(match.target == name for name, match in matches(numbered(SOURCE), numbered(TARGET)).items())
    assert load(numbered(SOURCE, "pc"), numbered(TARGET, "pc")).shared == [None]


@pytest.mark.parametrize("prefix", ["x", "f", "Column ", "zer", ""])
@pytest.mark.parametrize("kind", ["standard", "scaled", "smooth"])
def test_numbered_columns_of_unrelated_tables_are_not(prefix, kind):
    random = np.random.default_rng(0)

    def table(label):
        X = random.normal(size=(200, 12))
        X = {"standard": X, "scaled": X * random.uniform(0.5, 3, 12), "smooth": X + np.roll(X, 1, axis=1)}[kind]
        return pd.DataFrame(X).add_prefix(prefix).assign(label=[label, "b"] * 100)

    task = load(table("sick"), table("disease"))
    assert task.shared == [None]
    assert task.sources[0].classes.tolist() == ["b", "sick"]


def test_arrays_and_the_first_reading_share_nothing():
    source, target = (Domain(t[TARGET.columns[:-1]].fillna(0).to_numpy(), t["label"]) for t in (SOURCE, TARGET))
    assert load(source, target).shared == [None]
    task = load(SOURCE.replace("disease", "sick"), reading=1)
    assert (task.shared, task.sources[0].classes.tolist()) == ([None], ["healthy", "sick"])


def test_neither_test_rows_nor_labels_change_the_matches():
    source = SOURCE.assign(cholesterol=SOURCE["cholesterol"] * 141.421356)
    before = load(source, test_fraction=0.5)
    changed = TARGET.copy()
    changed.loc[before.splits[0].held_out.rows, "cholesterol"] *= 3
    assert load(source, changed, test_fraction=0.5).shared[0].matching == before.shared[0].matching
    reversed_labels = TARGET.assign(label=TARGET["label"].to_numpy()[::-1])
    assert load(source, reversed_labels).shared[0].matching == load(source).shared[0].matching


def test_labels_that_match_none_leave_the_columns_unused():
    task = load(SOURCE.replace({"disease": "group A", "healthy": "group B"}))
    assert task.shared == [None]
    assert "are not the target's" in task.notes[-1]


@pytest.mark.parametrize(
    ("theirs", "is_used"), [([1, 2, 3], False), ([2, 3], False), ([1, 2], True), ([0, 1, 2], True), ([0, 1, 7], True)]
)
def test_labels_that_are_numbered_differently_leave_the_columns_unused(theirs, is_used):
    task = load(SOURCE.assign(label=np.resize([0, 1, 2], 303)), TARGET.assign(label=np.resize(theirs, 294)))
    assert bool(task.shared[0]) == is_used
    assert ("(0, 1, 2) are numbered differently" in " ".join(task.notes)) != is_used
    assert task.sources[0].classes.tolist() == ["0", "1", "2"]


@pytest.mark.parametrize(("ours", "only"), [(["disease", "healthy"], "no"), (["0", "1"], "2")])
def test_a_single_class_that_the_source_lacks_is_refused(ours, only):
    target = TARGET.assign(label=pd.Series([only] * 20))
    with pytest.raises(InputError, match=rf"\({', '.join(ours)}\).*\({only}\).*--mapping"):
        load(SOURCE.assign(label=np.resize(ours, 303)), target)


def test_codes_that_count_from_one_are_matched_by_their_order():
    match = matches(SOURCE, TARGET.assign(ecg=TARGET["ecg"] + 1))["ecg"]
    assert match.categories == {"0": "1", "1": "2", "2": "3"}
    assert "guessed by their order" in match.doubt


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("sex", 1 - TARGET["sex"]),
        ("sex", TARGET["sex"].map({0: "yes", 1: "no"})),
        ("ecg", TARGET["ecg"].map({0: 2, 1: 1, 2: 9})),
        ("chest_pain", TARGET["chest_pain"].map({1: 2, 2: 1, 3: 4, 4: 3})),
    ],
)
def test_codes_that_may_mean_something_else_are_doubted(column, values):
    assert matches(SOURCE, TARGET.assign(**{column: values}))[column].doubt


def test_the_hospitals_as_they_are_raise_no_doubt():
    assert not any(match.doubt for pair in ((SOURCE, TARGET), (TARGET, SOURCE)) for match in matches(*pair).values())


def test_likely_partners_are_suggested_but_not_used():
    names = {"ecg": "restecg", "angina": "exang", "max_heart_rate": "thalach", "blood_sugar": "fbs"}
    pains = TARGET["chest_pain"].map({1: "typical", 2: "atypical", 3: "non-anginal", 4: "asymptomatic"})
    target = TARGET.assign(chest_pain=pains, HoursPerYear=np.resize(np.arange(20, 60) * 52, 294))
    source = SOURCE.rename(columns=names).assign(hours=np.resize(np.arange(20, 60), 303))
    found = matches(source, target.rename(columns={"chest_pain": "Chest pain type"}))
    partners = {new: old for old, new in names.items()} | {"chest_pain": "Chest pain type", "hours": "HoursPerYear"}
    for name, partner in partners.items():
        assert found[name].target is None
        assert f"not matched to '{partner}'" in found[name].doubt
    assert not any(found[name].doubt for name in ("slope", "vessels", "thal"))


def test_the_notes_tell_two_data_frames_apart():
    notes = " ".join(load([SOURCE[:150], SOURCE[150:].replace({"disease": "a", "healthy": "b"})]).notes)
    parts = "The 1st source shares", "The 2nd source data frame", "shared with the 2nd source cannot"
    assert all(part in notes for part in parts)


def test_a_copy_of_the_target_is_refused_under_other_headers():
    with pytest.raises(InputError, match="both source and target"):
        load(TARGET.iloc[:-5, ::-1].rename(columns=str.title))


def test_a_sparse_target_has_its_numbers_standardised(monkeypatch):
    def table(rows, start):
        shops = [f"shop {n % 120}" for n in range(start, start + rows)]
        return pd.DataFrame({"shop": shops, "price": np.linspace(10, 30, rows), "label": ["a", "b"] * (rows // 2)})

    task = load(table(400, 7), table(480, 0))
    (shared,), features = task.shared, task.splits[-1].problem.features
    assert sparse.issparse(features)
    assert shared.X[0, 0] == pytest.approx(features[0, 0])
    assert task.schema.feature_names[1 + shared.X[0, 1:].argmax()] == "shop=shop 7"
    monkeypatch.setattr(sharing, "MOST_CELLS", 121 * 50)
    sampled = load(table(400, 7), table(480, 0))
    assert len(sampled.shared[0].X) == len(sampled.shared[0].labels.codes) == 50


@pytest.mark.parametrize("target", [TARGET.assign(label=None), TARGET.drop(columns="label")])
def test_a_target_without_labels(target):
    task = load(SOURCE.assign(label=(SOURCE["label"] == "disease").astype(int)), target)
    assert (task.is_labelled, task.is_validated, task.basis, len(task.splits)) == (False, False, "none", 1)
    assert task.schema.label_values == {"0": 0, "1": 1}
    with pytest.raises(InputError, match="Only a source that shares columns"):
        load(numbered(SOURCE), target)
    with pytest.raises(InputError, match="--test-fraction needs"):
        load(SOURCE, target, test_fraction=0.2)


@pytest.mark.parametrize("header", ["state", "lable"])
def test_labels_under_another_header_are_not_taken_for_a_feature(header):
    with pytest.raises(InputError, match=f"--label-column.*'{header}' looks like labels"):
        load(SOURCE, TARGET.rename(columns={"label": header}))


@pytest.mark.parametrize(("name", "sizes"), [("cleveland-hungary", (303, 147)), ("hungary-cleveland", (294, 152))])
def test_the_built_in_tasks(name, sizes):
    task, other = (load_task(SearchOptions(name, seed=seed))[1] for seed in (0, 1))
    (split,), (shared,) = task.splits, task.shared
    assert (len(shared.X), len(split.held_out.rows), len(shared.shared)) == (*sizes, 10)
    assert (split.problem.labels.codes >= 0).sum() == 20
    assert not np.intersect1d(split.problem.training, split.held_out.rows).size
    assert (split.problem.labels.codes != other.splits[0].problem.labels.codes).any()
