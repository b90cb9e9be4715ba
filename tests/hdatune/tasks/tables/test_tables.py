import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import Domain, InputError
from hdatune.tasks.datasets.digits import digits_task
from hdatune.tasks.tables.labelled import read_labelled
from tests.conftest import ROOT, assert_one_message

CLEAN = "x,y,label\n1.5,-2,a\n0.25,3e2,b\n7,0,\n"


def read(text):
    Path("table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labelled(Path("table.csv"), "target")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n,,\n\n"),
        "Exported on Monday, by hand\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
        ",x,y, Label\n0,1.5,-2,a\n1,0.25,300,b\n2,7,0\n",
    ],
)
def test_a_table_as_people_save_it(text):
    table = read(text)
    assert table.features.tolist() == [[1.5, -2], [0.25, 300], [7, 0]]
    assert table.schema.columns == ["x", "y"]
    assert table.labels.names(np.arange(3)).tolist() == ["a", "b", None]


def test_labels_stay_as_written():
    labels = ["NA", "None", "01", "1", "1.0", "-1", "睡眠", "nan"]
    table = read("x,label\n" + "".join(f"0,{label}\n" for label in labels))
    assert table.labels.names(np.arange(len(labels))).tolist() == labels
    assert "-1, NA, nan is taken as a class" in table.notes[-1]


def test_whole_number_labels_match_across_files_frames_and_domains():
    frame = read_labelled(pd.DataFrame({"x": [0, 1, 2], "label": [1, 2, None]}), "target")
    domain = read_labelled(Domain([[0], [1], [2]], [1, 2, -1]), "target")
    for table in (frame, domain, read("x,label\n0,1\n1,2\n2,\n")):
        assert table.labels.names(np.arange(3)).tolist() == ["1", "2", None]
    assert frame.schema.label_values == domain.schema.label_values == {"1": 1, "2": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,label\n", "has no rows"),
        ("label\na\nb\n", "no column but 'label'"),
        ("x,lable\n1,a\n", "Unknown label column 'label' in table.csv. Did you mean 'lable'.*--label-column"),
        ("x,x,label\n1,2,a\n", "more than one column called x"),
        ("x,label\n1,a\n\n2,b,c\n", "line 4, has 3 fields"),
        ('x,label\n1,"a\n2,b\n', "quotation mark"),
        ("x,label\n1,a\n2,a\n", "only one class, 'a'"),
        ("x,label\n1,\n", "no labelled row"),
        ("x,y,label\n1,2,a\n3,high,b\n", "line 3, column 'y': 'high' is text"),
        ("x,y,label\nerror,error,\n1,2,a\n3,4,b\n", r"line 2, column 'x' \(and 1 more such cells\).*row of units"),
        ("1,1,0\n2,5,1\n", "3 columns of numbers and no header or labels"),
        ("5.1,3.5,setosa\n4.9,3,setosa\n", "3 columns and no header"),
        ("400,402.5,404,kind\n1,2,3,a\n", "Name it with --label-column"),
        ("0,1,2\n5,3,1\n", "Name it with --label-column"),
        ("x y label\n1 2 a\n", "spaces between its columns"),
        ("name,label\nAnn,a\nBob,b\n", "no column to learn from.*ids or free text.*: name"),
        ("x,label\n1,a\n-inf,b\n", "-inf is too large"),
        ("x,label\n1,a\n1e300,b\n", "1e300 is too large"),
        ("x;label\n1,234;a\n2;b\n", "The comma in '1,234', in table.csv, line 2, column 'x'.*--decimal comma"),
        ("x;label\n1.234;a\n2;b\n", "The point in '1.234'.*--decimal"),
        ("x,label\n1,é\n".encode("cp1252"), "not UTF-8"),
        ("x,label\n" + "".join(f"0,{row}\n" for row in range(1001)), "1,001 different labels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_table_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_bad_data_frame_is_explained():
    with pytest.raises(InputError, match="target data frame, row q, column 'x': inf is too large"):
        read_labelled(pd.DataFrame({"x": [1, np.inf], "label": ["a", "b"]}, index=["p", "q"]), "target")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "widths"), [("zer-fac", (47, 216)), ("fac-zer", (216, 47))])
def test_the_digits_follow_the_papers_protocol(name, widths):
    task = digits_task(name, seed=3)
    (source,), (split,) = task.sources, task.splits
    problem = split.problem
    assert (source.X.shape[1], problem.features.shape[1]) == widths
    assert np.bincount(source.codes + 1).tolist() == [500] + [50] * 10
    assert np.bincount(problem.labels.codes[problem.training] + 1).tolist() == [700] + [10] * 10
    assert pd.Series(split.held_out.labels).value_counts().tolist() == [20] * 10
    assert (problem.labels.codes[split.held_out.rows] == -1).all()

    target_images = np.union1d(problem.training, split.held_out.rows)
    source_view = digits_task("-".join(name.split("-")[::-1]), seed=0).splits[0].problem.features
    np.testing.assert_array_equal(source.X, np.delete(source_view, target_images, axis=0))
    assert len(target_images) == 1000


def test_a_wide_table_without_a_header(cli):
    shutil.copy(ROOT / "tests/reports/11-headerless-wide-table/X_train.txt", ".")
    done = cli("search", "--target", "X_train.txt", "--out", "run")
    assert_one_message(done, "561 columns of numbers and no header or labels. Add a first line")
    assert len(done.err) <= 300


@pytest.mark.parametrize(
    "text",
    [
        "{0},b\n1,2\n",
        "{0},label\n1,a\nx,b\n",
        "x,label\n1,{0}\n",
        "{0},{0},label\n1,2,a\n",
        "{0},{0}2,{0}3,x,label\n,,,1,{0}\n,,,2,{0}.\n",
        "{0},label\n[{0}],\n1,a\n2,b\n",
        "1 1:1\n2 {0}:nan\n",
    ],
)
def test_no_message_quotes_much_of_a_file(text):
    try:
        messages = read(text.format("z" * 5000)).notes
    except InputError as error:
        messages = [str(error)]
    assert 0 < max(message.count("z") for message in messages) <= 100
