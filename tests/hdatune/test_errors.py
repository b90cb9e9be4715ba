from hdatune.errors import listing, unknown


def test_a_listing_is_cut_by_count_and_by_length():
    assert listing("abcdefgh") == "a, b, c, d, e, f and 2 more"
    assert listing(["a" * 40, "b" * 40, "c" * 40]) == f"{'a' * 40}, {'b' * 40} and 1 more"
    assert listing([repr("a" * 9000)]) == f"'{'a' * 36}...{'a' * 19}'"
    assert listing([]) == ""


def test_an_unknown_name_quotes_little():
    assert str(unknown("column", "x" * 300, [f"{'x' * 300}{number}" for number in range(20)])).count("x") <= 160
    assert len(str(unknown("column", "label", ["1.5 " * 3000]))) < 120
