"""Missing values, categories and ids."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hdatune import InputError, load_run, search
from hdatune.config import FileOptions
from hdatune.models.scaling import Scaler
from hdatune.runs.spreadsheet import write_csv
from hdatune.tasks.tables.labelled import read_labelled
from tests import simulated
from tests.conftest import assert_one_message

NAN = np.nan


def read(text, **options):
    Path("table.csv").write_text(text, encoding="utf-8")
    return read_labelled(Path("table.csv"), "target", FileOptions(**options))


@pytest.mark.parametrize("missing", ["", "NA", "n/a", "NaN", "null", "None", "?", "-", "#DIV/0!", "#N/A"])
def test_a_missing_number(missing):
    table = read(f"x,y,label\n1,{missing},a\n2,5,b\n")
    np.testing.assert_array_equal(table.features, [[1, NAN], [2, 5]])
    assert table.notes == ["table.csv: missing numbers, each taken as its column's mean: 1 in y."]


@pytest.mark.parametrize("scaling", ["none", "standard", "unit"])
def test_a_missing_number_is_the_mean_of_the_training_rows(scaling):
    scaler = Scaler.fit(scaling, np.array([[1, NAN, NAN], [3, 4, NAN], [8, 6, NAN]]))
    np.testing.assert_allclose(scaler.transform(np.array([[NAN, NAN, NAN]])), scaler.transform(np.array([[4, 5, 0]])))


def test_each_category_is_a_feature_however_it_is_spelt():
    table = read("c,x,label\nred,1,a\nNA,2,b\nred,3,a\nNA,4,b\n,5,a\nRed.,6,b\nblue,7,a\n")
    assert table.schema.categories == {"c": ["NA", "red"]}
    assert table.features[:, 1:].tolist() == [[0, 1], [1, 0], [0, 1], [1, 0], [0, 0], [0, 1], [0, 0]]
    with pytest.warns(UserWarning, match="does not know these categories: 'green' in c"):
        rows = table.schema.read(pd.DataFrame({"X": [9, 8], "C ": ["RED", "green"]}), FileOptions())
    assert rows.matrix.tolist() == [[9, 0, 1], [8, 0, 0]]


def test_numbers_are_codes_when_that_is_said():
    text = "rooms,label\n1,a\n2,b\n1,a\n2,b\n3+,a\n3+,b\n"
    with pytest.raises(InputError, match=r"line 6, column 'rooms'.*'3\+' is text.*--category"):
        read(text)
    assert read(text, category=["Rooms"]).schema.categories == {"rooms": ["1", "2", "3+"]}
    frame = pd.DataFrame({"zip": pd.Categorical([10, 20, 10, 20]), "label": list("abab")})
    assert read_labelled(frame, "target").schema.categories == {"zip": ["10", "20"]}


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("n", range(12), False),
        ("PassengerId", range(500, 512), False),
        ("name", [f"n{row}" for row in range(12)], False),
        ("seen", ["2020-01-01", "2020-01-02"] * 6, False),
        ("day", ["15-Jun-11", "June 16, 2011"] * 6, False),
        ("blank", [""] * 12, False),
        ("index", np.linspace(1.3, 1.6, 12), True),
        ("acid", range(500, 512), True),
        ("site id", [1, 2] * 6, True),
    ],
)
def test_a_column_that_could_teach_nothing_is_left_out(name, values, is_feature):
    frame = simulated.table(0, 4, 2)
    frame.insert(0, name, list(values))
    table = read(frame.to_csv(index=False))
    assert table.schema.columns == [name] * is_feature + ["x0", "x1"]
    assert any("left out" in note and name in note for note in table.notes) != is_feature


@pytest.mark.slow
def test_a_messy_table_from_search_to_predictions(cli, quick_controls):
    def write(name, seed, **options):
        frame = simulated.table(seed, 20, 3, noise=30, **options)
        frame["coat"] = np.tile(["hard", "fuzzy", "soft"], 20)
        frame["Tag"] = [f"{row:03}" for row in range(59)] + ["=A1"]
        frame.loc[seed::7, "x1"] = NAN
        frame.sample(frac=1, axis=1, random_state=seed).to_csv(name, index=False)
        return frame

    write("source.csv", 0), write("target.csv", 1, labelled=10)
    new, data = write("new.csv", 2), ["--source", "source.csv", "--target", "target.csv", "--test-fraction", 0.3]
    assert_one_message(cli("search", *data, "--id-column", "tag", "--id-column", "tga"), "--id-column tga is no column")
    done = cli("search", *data, "--id-column", "tag", "--method", "scp-ova", "--candidates", 2, "--out", "run")
    assert "teach the model most, by Tag: " in done.out
    assert "missing numbers" in cli("predict", "run", "new.csv", "--out", "out.csv").err
    out = pd.read_csv("out.csv", dtype=str)
    assert out.columns.tolist() == ["Tag", "prediction", "confidence"]
    assert out["Tag"].tolist() == [*new["Tag"][:-1], "'=A1"]
    assert out["prediction"].tolist() == new["label"].tolist()
    assert pd.read_csv("run/folds/1/predictions.csv").columns.tolist()[:3] == ["row", "Tag", "label"]

    complete = new.dropna().drop(columns="Tag")
    assert load_run("run").predict(complete).columns.tolist() == ["prediction", "confidence"]
    assert load_run("run").predict(complete, id_column="coat")["coat"].equals(complete["coat"])
    assert_one_message(cli("predict", "run", "new.csv", "--out", "out.xlsx"), "--out out.csv")
    with pytest.raises(InputError, match="Unknown id column 'name'"):
        load_run("run").predict(complete, id_column="name")


def test_ids_of_any_type_come_out_as_they_went_in():
    frame = pd.DataFrame({"x": [1, 2], "label": ["a", "b"], "key": [b"\xff", b"\xfe"]})
    frame["row"] = pd.array([2**60 + 1, None], dtype="Int64")
    frame["at"] = pd.to_datetime(["2020-01-01 00:00:00.1", "2020-01-01 00:00:00.2"])
    rows = read_labelled(frame, "target", FileOptions(id_column=["row", "at"])).rows()
    write_csv(rows.identify(np.arange(2)), Path("out.csv"))
    assert Path("out.csv").read_text().split()[1:] == [
        "(id),at",
        "1,1152921504606846977,2020-01-01T00:00:00.100000",
        "2,,2020-01-01T00:00:00.200000",
    ]
    for lists in (pd.Series([[1], [2]]), pd.Series([[1], [2]], dtype=pd.ArrowDtype(pa.list_(pa.int64())))):
        for reading in (FileOptions(), FileOptions(id_column=["key"])):
            with pytest.raises(InputError, match="several values"):
                read_labelled(frame.assign(key=lists), "target", reading)


@pytest.mark.slow
def test_each_table_may_have_its_own_label_column_and_notes_come_first(cli, quick_controls):
    simulated.table(0, 9, 30).rename(columns={"label": "Diagnosis"}).assign(empty=None).to_csv("old.csv")
    simulated.table(1, 5, 20).rename(columns={"label": "Outcome"}).to_csv("new.csv")
    command = ["search", "--source", "old.csv", "--target", "new.csv", "--label-column", "Diagnosis"]
    assert_one_message(cli(*command), "x19, Outcome and 9 more. Name it with --label-column, for each source and")
    assert_one_message(cli(*command, *["--label-column", "Outcome"] * 2), "once for each source")
    done = cli(*command, "--label-column", "Outcome", "--method", "lda", "--candidates", 1)
    assert (done.status, done.err.splitlines()[0]) == (0, "Note: old.csv: left out, as empty: empty.")


DAYS = [45_000 + 37 * row % 400 for row in range(12)]


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        *((name, DAYS, "left out") for name in ("Date", "visitDate", "Kaufdatum", "fecha_alta", "Data", "created_at")),
        ("日付", np.add(DAYS, 0.25), "left out"),
        ("date de naissance", np.subtract(DAYS, 30_000), "left out"),
        ("date", [20_240_101 + row for row in range(11)] + [0], "left out"),
        ("Aufnahme", DAYS, "may be a spreadsheet's dates"),
        ("candidate", DAYS, "may be a spreadsheet's dates"),
        *((name, DAYS, None) for name in ("income", "Jahreseinkommen", "sales to date", "salary_at_start_date")),
        ("day", range(3, 15), None),
    ],
)
def test_dates_saved_as_numbers(name, values, note):
    table = read(simulated.table(0, 4, 2).assign(**{name: values}).to_csv(index=False))
    assert table.schema.columns == ["x0", "x1"] + [name] * (note != "left out")
    assert [note in each and name in each for each in table.notes] == [True] * bool(note)


def shops(seed, n_shops, repeats):
    random, shop = np.random.default_rng(seed), np.tile(np.arange(n_shops), repeats)
    frame = pd.DataFrame({"shop": [f"S{each}" for each in shop], "size": random.normal(5e6, 1e6, len(shop))})
    frame.loc[::9, "size"] = NAN
    return frame.assign(remark=[f"Seen {seed} {row}" for row in range(len(shop))], label=np.where(shop % 3, "a", "b"))


def test_thousands_of_categories_are_sparse_features():
    frame = shops(0, 2000, 10)
    table = read_labelled(frame, "target")
    assert (table.schema.columns, table.features.shape) == (["shop", "size"], (20_000, 2001))
    assert table.features.nnz <= 40_000
    with pytest.warns(UserWarning, match="missing numbers"):
        rows = table.schema.read(frame[:2], FileOptions()).matrix.toarray()
    size = (frame["size"][1] - frame["size"].mean()) / frame["size"].std(ddof=0)
    np.testing.assert_allclose(rows[:, :3], [[0, 1, 0], [size, 0, 1]], rtol=1e-5)


def test_a_model_learns_from_many_categories():
    new = shops(1, 300, 1).dropna()
    run = search(target=shops(0, 300, 10), method="logistic", candidates=1, test_fraction=0.2, progress=False)
    assert run.predict(new)["prediction"].equals(new["label"])
    with pytest.raises(InputError, match="same data is both source and target"):
        search(source=shops(0, 300, 10), target=shops(0, 300, 10)[:1500])
