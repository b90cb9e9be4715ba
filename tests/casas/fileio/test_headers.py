"""A log's header is the first that fits, and a table's the one that fits best."""

from casas.fileio.headers import find_header, likeliest_header


def test_a_logs_header_is_the_first_line_with_the_columns_whatever_its_separator():
    opening = ['"An unclosed title\n', "State|Entity ID|Time\n", "time,sensor,value,room\n"]
    header = find_header(opening, ["start", "end"], ["sensor", "value"])
    assert (header.line, header.separator, header.positions) == (2, "|", {"timestamp": 2, "sensor": 1, "value": 0})
    assert find_header(opening, ["start", "end"]) is None


def test_a_tables_header_is_the_widest_row_with_the_name_or_else_that_with_most_words():
    opening = ["Label\n", '"Weight\n', '(kg)";Age;Label\n', "1;2;label\n"]
    for wanted in ("label", "misspelt"):
        assert likeliest_header(opening, {wanted})[:3] == (2, ";", ["weight (kg)", "age", "label"])
