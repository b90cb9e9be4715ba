from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hdatune import Domain
from hdatune.config import FileOptions
from hdatune.errors import InputError
from hdatune.runs.spreadsheet import csv_text
from hdatune.tasks.tables.answers import blank_rows, read_answers, with_answers
from hdatune.tasks.tables.labelled import read_labelled

OPTIONS = FileOptions(id_column="code")
FRAME = pd.DataFrame(
    {
        "code": ["001", "002", "003", "004", "=5"],
        "size": [1.23456, 2.34567, 3.45678, 3.46, 123456789012.0],
        "colour": ["red", "red", "-blue", "-blue", "-blue"],
        "label": [1, 2, None, None, None],
    }
)
TARGET = read_labelled(FRAME, "target", OPTIONS)


def read(text, target=TARGET):
    Path("answers.csv").write_text(text)
    return read_answers("answers.csv", target, OPTIONS).to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        csv_text(blank_rows(TARGET, np.array([4, 2])).assign(label=["3", "1.0"])),
        "Label;Row;Size;Colour\n3;5;1,23E+11;-blue\n1;3;3,46;-blue\n",
        "code,size,label\n'=5,1.23E+11,3\n3,3.5,1\n4,3.5,\n",
        "size,label\n123456789012,3\n3.45678,1\n",
    ],
)
def test_rows_are_found_as_a_spreadsheet_saves_them(text):
    assert read(text) == [[5, "3"], [3, "1"]]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("row,size,label\n4,2.3,1\n", "no such row with these values"),
        ("row,label\n6,1\n", "no such row"),
        ("size,label\n3.5,1\n", r"several rows of the target \(3, 4\)"),
        ("size,label\n9,1\n", "no row of the target"),
        ("weight,label\n9,1\n", "no column 'row'"),
    ],
)
def test_an_answer_is_never_given_to_a_doubtful_row(text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


def test_later_answers_override_and_new_classes_stay_numbers():
    answers = pd.DataFrame({"row": [3, 1, 3, 3], "label": ["1", "2", "7", ""]})
    table = with_answers(TARGET, answers, np.empty(0, dtype=int))
    assert table.labels.names(np.arange(5)).tolist() == ["2", "2", "7", None, None]
    assert table.schema.label_values["7"] == 7


def test_a_column_of_the_user_keeps_the_name_row():
    target = read_labelled(FRAME.assign(row=[7.5, 1, 2, 2, 9]), "target", OPTIONS)
    assert read(csv_text(blank_rows(target, np.array([3])).assign(label="2")), target) == [[4, "2"]]


@pytest.mark.parametrize("data", [FRAME, Domain(sparse.eye_array(3, format="csr"), [1, 2, -1])])
def test_a_stored_table_is_the_same_table(data, tmp_path):
    table = read_labelled(data, "target", OPTIONS)
    table.save(tmp_path / "kept")
    back = read_labelled(tmp_path / "kept", "target", OPTIONS)
    assert (back.schema, back.notes, list(back.ids)) == (table.schema, table.notes, list(table.ids))
    assert not (back.features != table.features).sum()
    assert csv_text(blank_rows(back, np.array([2]))) == csv_text(blank_rows(table, np.array([2])))
