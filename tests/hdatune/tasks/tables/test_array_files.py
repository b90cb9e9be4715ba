"""Tables as svmlight, NPZ, MATLAB and Parquet files."""

import gzip
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from hdatune import Domain, InputError, load_run, search
from hdatune.config import FileOptions
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.schema import TableSchema
from tests.conftest import ROOT

X = np.array([[1.5, 0, -2], [0, 300, 0], [0, 0, 7]])
Y = np.array([1, 2, -1])
SVMLIGHT = "1 1:1.5 3:-2\n2 2:300\n-1 3:7\n"


def read(path, label_column="label"):
    return read_labelled(Path(path), "target", FileOptions(label_column=label_column))


def read_svmlight(text, name="table.svm"):
    Path(name).write_bytes(text.encode())
    return read(name)


def content(table):
    features = table.features.toarray() if sparse.issparse(table.features) else table.features
    return features.tolist(), table.labels.names(np.arange(len(features))).tolist()


def sparse_npz(path, X, y, form="csr"):
    sparse.save_npz(path, sparse.csr_array(X).asformat(form))
    with np.load(path) as file:
        parts = dict(file)
    np.savez(path, y=y, **parts)


def parquet(path, X, y):
    frame = pd.DataFrame(X, index=[f"row {number}" for number in range(len(X))]).add_prefix("x")
    frame.assign(label=np.where(y == -1, np.nan, y)).to_parquet(path)


WRITERS = {
    "zero-based.svm": lambda path, X, y: dump_svmlight_file(X, y, path, comment="counts from 0"),
    "sparse.npz": sparse_npz,
    "sparse.mat": lambda path, X, y: savemat(path, {"fts": sparse.csc_array(X), "labels": y[:, None] * 1.0}),
    "table.parquet": parquet,
    "libsvm-without-suffix": lambda path, X, y: dump_svmlight_file(X, y, path, zero_based=False),
    "sparse-coo.npz": lambda path, X, y: sparse_npz(path, X, y, "coo"),
    "dense.npz": lambda path, X, y: np.savez(path, X=X, y=y, weights=np.eye(2)),
    "dense.MAT": lambda path, X, y: savemat(path, {"x": X, "Y": y}, appendmat=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_the_same_table(name):
    WRITERS[name](name, X, Y)
    table = read(name)
    assert content(table) == (X.tolist(), ["1", "2", None])
    assert sparse.issparse(table.features) == ("svm" in name or "sparse" in name)


@pytest.mark.parametrize("name", list(WRITERS)[:4])
def test_search_and_predict(name, quick_controls):
    random, y = np.random.default_rng(0), np.arange(30) % 3

    def write(role, width, labels):
        WRITERS[name](f"{role}-{name}", np.eye(width)[y] + random.normal(0, 0.05, (30, width)), labels)
        return f"{role}-{name}"

    data = {"source": write("source", 7, y), "target": write("target", 4, np.where(np.arange(30) < 21, y, -1))}
    search(**data, method="scp-ecoc", candidates=1, test_fraction=0.3, out="run", progress=False)
    assert load_run("run").predict(write("new", 4, y * 0))["prediction"].tolist() == y.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SVMLIGHT.replace("\n", " \r\n\r\n").replace(" ", "\t"),
        "# about\n+1 qid:4 3:-2 1:1.5 # a:b\n2.0 qid:4 2:3e2\n3:7",
        SVMLIGHT.replace("-1 ", "nan "),
    ],
)
@pytest.mark.parametrize("name", ["table.svm", "table.txt"])
def test_svmlight_as_people_write_it(text, name):
    assert content(read_svmlight(text, name)) == (X.tolist(), ["1", "2", None])


def test_svmlight_may_be_compressed():
    Path("table.libsvm.gz").write_bytes(gzip.compress(SVMLIGHT.encode()))
    assert content(read("table.libsvm.gz"))[0] == X.tolist()


def test_when_minus_one_is_a_class():
    signs = read_svmlight("+1 1:1\n-1 1:2\n")
    assert (content(signs)[1], signs.notes) == (["1", "-1"], [])
    assert content(read_svmlight("1 1:1\n-1 1:2\n0 1:3\nnan 1:4\n"))[1] == ["1", "-1", "0", None]
    unclear = read_svmlight("1 1:1\n-1 1:2\n0 1:3\n")
    assert content(unclear)[1] == ["1", None, "0"]
    assert "label -1 are taken as unlabelled" in unclear.notes[0]
    Path("signs.svm").write_text("1 1:1\n-1 1:2\n")
    Path("unclear.svm").write_text("1 1:1\n-1 1:2\n0 1:3\n")
    with pytest.raises(InputError, match="-1 is a class in one file"):
        search(source="signs.svm", target="unclear.svm")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "has no rows"),
        ("1\n2\n", "no index:value pair"),
        ("1 1:1\n\n2 1:1,5\n", "line 3: '1:1,5' is not index:value"),
        ("1 1:1\n2 4 5\n", "line 2: '4' is not index:value"),
        ("1,2 1:1\n", "line 1: the label '1,2' is not one number"),
        ("1\n2 height:1\n", "line 2: the index 'height' is not a whole number"),
        ("1 -1:1\n", "the index '-1'"),
        ("1 4000000000:1\n", "the index '4000000000'"),
        ("1 1:1\n2 2:1 1:1 2:3\n", "line 2, has an index twice"),
        ("1 1:1\n2 5:nan\n", "line 2: the value of '5' is nan"),
    ],
)
def test_bad_svmlight_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_svmlight(text)


def test_svmlight_input_keeps_the_numbering_of_the_target():
    Path("new.svm").write_text("0 2:5\n")
    for first, expected in (("0:1", [0, 0, 5, 0]), ("1:1", [0, 5, 0])):
        assert read_svmlight(f"1 {first}\n2 3:1\n").schema.read("new.svm", FileOptions()).matrix.toarray().tolist() == [
            expected
        ]
    Path("new.svm").write_text("0 0:1 2:5 9:1\n")
    with pytest.warns(UserWarning, match="indices 1 to 3, and ignores 2"):
        assert read_svmlight(SVMLIGHT).schema.read("new.svm", FileOptions()).matrix.toarray().tolist() == [[0, 5, 0]]


def test_svmlight_input_to_another_model_must_show_its_numbering():
    def given(text):
        Path("new.svm").write_text(text)
        return TableSchema(3, None, {}).read("new.svm", FileOptions()).matrix.toarray().tolist()

    assert given("2:5 0:0") == [[0, 0, 5]]
    assert given("2:5 3:0") == [[0, 5, 0]]
    with pytest.raises(InputError, match="from 0 or from 1"):
        given("2:5")
    with pytest.raises(InputError, match="indices 0 to 3, but the model was fitted on 3 columns"):
        given("0:1 3:1")


def test_text_labels_in_arrays():
    savemat("cells.mat", {"X": X, "y": np.array(["up", "down", ""], dtype=object)})
    savemat("characters.mat", {"X": X, "y": ["up", "down", " "]})
    np.savez("bytes.npz", X=X, y=[b"up", b"down", b"-1"])
    np.savez("unnamed.npz", X, ["up", "down", ""])
    for table in (read("cells.mat"), read("characters.mat"), read("bytes.npz"), read("unnamed.npz", "arr_1")):
        assert content(table)[1] == ["up", "down", None]
    assert "no 'kind', so its labels are taken from 'y'" in read("cells.mat", "kind").notes[0]


def test_a_real_matlab_file(outside_data):
    table = read(outside_data("office31/data_dslr_600.mat"))
    assert (table.features.shape, len(table.labels.classes)) == ((498, 600), 31)


CSR_PARTS = {"data": [1.0, 2], "indices": [0, 1], "indptr": [0, 1, 2], "shape": [2, 2], "y": [1, 2]}


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "kind": Y}, r"no labels called label, labels, y\. It has: X \(3, 3\), kind \(3,\).*--label-column"),
        ({"a": X, "b": X, "y": Y}, "Cannot tell which array"),
        ({"X": Y, "y": Y}, r"'X' has the shape \(3,\)"),
        ({"X": X * 1j, "y": Y}, "does not hold real numbers"),
        ({"X": X[:2], "y": Y}, "3 labels for 2 rows of features. Transpose"),
        ({"X": X, "y": np.eye(3)}, "Save a vector"),
        ({"X": X, "y": Y * 1j}, "one real number or one text"),
        ({"X": np.where(X == 300, np.inf, X), "y": Y}, "inf in row 2, column 2"),
        (CSR_PARTS, "format='csr'"),
        (CSR_PARTS | {"format": "csr", "data": [1, np.inf]}, "inf in row 2, column 2"),
        (CSR_PARTS | {"format": "csr", "indices": [0, 99]}, "Cannot read table.npz"),
    ],
)
def test_bad_arrays_are_explained(arrays, message):
    np.savez("table.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read("table.npz")


class LeavesATrace:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_nothing_is_unpickled():
    np.savez("inside.npz", X=X, y=np.array([LeavesATrace()] * 3))
    Path("whole.npz").write_bytes(pickle.dumps(LeavesATrace()))
    for name, message in (("inside.npz", "holds Python objects"), ("whole.npz", "Cannot read")):
        with pytest.raises(InputError, match=message):
            read(name)
    assert not Path("unpickled").exists()


@pytest.mark.parametrize("name", list(WRITERS)[1:4])
def test_a_file_that_is_cut_short(name):
    WRITERS[name](name, X, Y)
    Path(name).write_bytes(Path(name).read_bytes()[:200])
    with pytest.raises(InputError, match=f"Cannot read {name}"):
        read(name)


def test_matlabs_hdf5_form_is_refused_with_the_remedy():
    Path("table.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    with pytest.raises(InputError, match="-v7"):
        read("table.mat")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [[1.0, 2.0], [3.0, 4.0]]}, "row 1, column 'x'.*several values"),
        ({"x": pd.to_datetime(["2020-01-01", "2020-01-02"])}, "no column to learn from.*as dates: x"),
        ({"x": [1, 2], "label": [["a"], ["a", "b"]]}, "column 'label'.*several values"),
    ],
)
def test_bad_parquet_is_explained(columns, message):
    pd.DataFrame({"label": ["a", "b"]} | columns).to_parquet("table.parquet")
    with pytest.raises(InputError, match=message):
        read("table.parquet")


def test_zero_marks_the_unlabelled_rows_if_that_is_said():
    path = ROOT / "tests/reports/17-svmlight-zero-unlabelled/transductive.svm"
    usual, other = read(path), read_labelled(path, "target", FileOptions(unlabelled=0))
    assert Counter(content(usual)[1]) == {"0": 36, "1": 12, None: 12}
    assert "as in SVMlight, give --unlabelled 0" in usual.notes[0]
    assert Counter(content(other)[1]) == {"-1": 12, "1": 12, None: 36}


@pytest.mark.parametrize("name", WRITERS)
def test_any_label_may_mark_the_unlabelled_rows(name):
    WRITERS[name](name, X, np.array([1, 9, 2]))
    assert content(read_labelled(Path(name), "target", FileOptions(unlabelled="9")))[1] == ["1", None, "2"]


def test_the_mark_may_be_a_word(cli):
    Path("table.csv").write_text("x,label\n1,a\n2,b\n3,?\n4,-1\n")
    command = ["search", "--target", "table.csv", "--method", "lda", "--unlabelled"]
    assert "the 1 rows with the label ? are taken as unlabelled" in cli(*command, "?").err
    assert "No row has the label 'open'" in cli(*command, "open").err
    table = read_labelled(Domain(X, ["a", "?", "b"]), "target", FileOptions(unlabelled="?"))
    assert content(table)[1] == ["a", None, "b"]
