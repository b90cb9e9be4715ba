"""Numbers that can be read in two ways."""

from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

from casas import read_home
from hdatune import InputError
from hdatune.config import FileOptions
from hdatune.tasks.tables.labelled import read_labelled
from tests.casas_files import lines, workbook, write


@pytest.mark.parametrize(("mark", "value"), [("comma", 1.234), ("point", 1234)])
def test_ambiguous_numbers_take_an_option(mark, value):
    table = read_labelled(Path(write("table", "x;label\n1,234;a\n2;b\n")), "target", FileOptions(decimal=mark))
    assert table.features[0, 0] == table.schema.read("table", FileOptions()).matrix[0, 0] == value
    home = read_home(write("log", lines("01 08:00;T;1,234")), decimal=mark)
    assert home.events["level"].tolist() == [value]


def test_a_point_is_not_taken_for_thousands_without_cause():
    comma = FileOptions(decimal="comma")
    book = workbook("book.xlsx", Data=[["x", "label"], [1.234, "a"], [2, "b"]])
    frame = pd.DataFrame({"x": [Decimal("1.234"), None], "y": ["1,5", "2"], "label": ["a", "b"]})
    assert [read_labelled(data, "target", comma).features[0, 0] for data in (book, frame)] == [1.234, 1.234]
    with pytest.raises(InputError, match=r"The point in '1\.250'"):
        read_labelled(Path(write("table", 'kg,answers,label\n1.250,"1,2",a\n2,3,b\n')), "target")
    table = read_labelled(Path(write("table", "x\tlabel\n3.400\ta\n2,5\tb\n")), "target")
    assert (
        table.features[0, 0] == table.schema.read(write("new", "x\ty\n3.400\t3\n"), FileOptions()).matrix[0, 0] == 3400
    )


def test_a_workbooks_own_numbers_are_never_thousands():
    book = workbook("book.xlsx", Data=[["x", "label"], [1.234, 1], ["0,5", 2]])
    table = read_labelled(book, "target")
    assert (table.features.ravel().tolist(), table.labels.classes.tolist()) == ([1.234, 0.5], ["1", "2"])
