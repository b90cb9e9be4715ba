import json
import math
import subprocess
import sys
from importlib.metadata import EntryPoint, EntryPoints
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hdatune import LSDHTLWIA, CountProvider, Domain, InputError, label_similarity
from hdatune.webdistance.distance import ngd, similarity
from hdatune.webdistance.index import open_index
from hdatune.webdistance.providers.local import WORDNET_INDEX, LocalIndex, WordNet
from hdatune.webdistance.words import label_words
from scripts import build_wordnet_index
from scripts.benchmark_web_distance import aucs
from tests.count_server import DOCUMENTS


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((46_700_000, 12_200_000, 2_630_000, 8_058_044_651), 0.443056),
        ((130_000_000, 26_000_000, 20_800_000, 25_270_000_000_000), 0.132921),
        ((130_000_000, 26_000_000, 20_800_000, 25_270_000_000), 0.266392),
        ((716, 693, 121, 195_752), 0.315029),
        ((857, 430, 102, 195_752), 0.347742),
        ((280, 603, 54, 195_752), 0.368397),
        ((100, 100, 100, 10_000), 0),
        ((100, 100, 1, 10_000), 1),
        ((1000, 1000, 1, 10_000), 3),
        ((1000, 10, 10, 10_000), 0.666667),
    ],
)
def test_known_distances(counts, expected):
    first, second, *rest = counts
    assert ngd(*counts).value == pytest.approx(expected, abs=1e-6)
    assert ngd(*counts) == ngd(second, first, *rest)
    assert (ngd(*counts).status, ngd(*counts).clamped) == ("finite", False)


def test_unknown_is_not_zero_and_infinite_is_not_unknown():
    assert ngd(100, 100, 0, 10_000).status == "infinite"
    assert ngd(0, 100, 0, 10_000).status == "unknown"


@pytest.mark.parametrize("joint", [80, 200])
def test_a_joint_count_above_a_single_one_is_clamped_and_flagged(joint):
    assert ngd(100, 50, joint, 10_000).value == pytest.approx(0.130824, abs=1e-6)
    assert ngd(100, 50, joint, 10_000).clamped


@pytest.mark.parametrize("counts", [(1000, 500, 100, 200), (1000, 100, 10, 500), (100, 100, 100, 100)])
def test_an_index_too_small_for_its_counts_is_an_error(counts):
    with pytest.raises(InputError, match="give no distance"):
        ngd(*counts)


def test_conversions():
    assert [similarity(d) for d in (0, 0.443056, 1, 3, math.inf, math.nan)] == pytest.approx([1, 0.556944, 0, 0, 0, 0])
    assert [similarity(d, "exponential") for d in (0.443056, 1)] == pytest.approx([0.412255, 0.135335], abs=1e-6)
    assert similarity(0.5, sharpness=3) == 0.125


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("Wash_Dishes", "wash dishes"),
        ("prep-dinner", "prep dinner"),
        ("Spare_Time/TV", "spare time tv"),
        ("mowLawn", "mow lawn"),
        ("TVRoom", "tv room"),
        ("watchDVDs", "watch dvds"),
        ("R1_Sleep", "sleep"),
        ("g1.Housekeeping", "housekeeping"),
        ("R1", ""),
        ("mp3_player", "mp3 player"),
        ("Room_A", "room"),
        ("Bed_to_Toilet", "bed toilet"),
        ("Out", "out"),
        ("dog's_dinner2", "dog dinner"),
        ("мытьПосуду", "мыть посуду"),
        ("Fru\u0308hstu\u0308ck", "frühstück"),
        ("खाना_बनाना", "खाना बनाना"),
        ("睡眠・ＴＶ", "睡眠 tv"),
        ("???", ""),
    ],
)
def test_labels_as_people_write_them(label, words):
    assert label_words(label) == tuple(words.split())


@given(st.text())
def test_no_word_holds_a_character_of_any_query_syntax(label):
    for word in label_words(label):
        assert word == word.lower()
        assert word.split() == [word]
        assert all(character.isalnum() for character in word if character.isascii())


class Sentences(CountProvider):
    name = "sentences"

    def __init__(self, **options):
        super().__init__(**options)
        self.asked = []

    def size(self):
        self.asked.append("size")
        return len(DOCUMENTS)

    def count(self, terms):
        self.asked.append(terms)
        return sum(all(f" {term} " in f" {text} " for term in terms) for text in DOCUMENTS)


def distance(a, b, provider=None, **options):
    return label_similarity([a], [b], provider=provider or Sentences(), values="ngd", **options).iloc[0, 0]


def test_the_three_ways_of_counting():
    cook_snack, dinner_sleep = ngd(7, 1, 1, 100).value, ngd(7, 6, 1, 100).value
    expected = ((cook_snack + dinner_sleep + 1) / 3 + (cook_snack + dinner_sleep) / 2) / 2
    assert distance("Cook_Dinner_Outside", "snack/sleep") == pytest.approx(expected)
    assert (
        distance("Dinner_Cook", "meal", counting="all-words") == distance("Cook_Dinner", "meal", counting="phrase") == 0
    )
    assert math.isnan(distance("Dinner_Cook", "meal", counting="phrase"))


def test_labels_that_are_never_together_and_labels_that_are_never_seen():
    assert distance("Cook_Dinner", "jog") == math.inf
    assert math.isnan(distance("Cook_Xyzzy", "jog"))
    assert distance("Xyzzy_Nap", "Plugh_Nap") == 0.5
    assert math.isnan(distance("???", "!!!"))


@pytest.mark.parametrize("counting", ["words", "all-words", "phrase"])
def test_equal_labels_and_numbers_need_no_look_up(counting):
    provider = Sentences()
    for a, b in [("???", "???"), ("Xyzzy", "Xyzzy"), ("R1_Wash_Dishes", "wash-dishes")]:
        assert distance(a, b, provider, counting=counting) == 0
    assert label_similarity([1, 2], [2, 1, "B"], provider=provider, counting=counting).to_numpy().tolist() == [
        [0, 1, 0],
        [1, 0, 0],
    ]
    assert provider.asked == []
    assert label_similarity([0, 1], [0.0, 1.0]).to_numpy().tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("counting", ["words", "all-words", "phrase"])
@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("class_1", "class_2", 0.5),
        ("Log_In", "Log_Out", 0.5),
        ("Work", "Work_Out", 0.5),
        ("Sit_to_Stand", "Stand_to_Sit", 2 / 3),
        ("Room_A", "Vitamin_A", 0),
        ("-1", "1", 0),
        ("<=50K", ">50K", 0),
        ("A+", "A-", 0),
        ("C", "C#", 0),
    ],
)
def test_what_is_not_counted_tells_labels_apart_and_never_ties_them(a, b, expected, counting):
    assert label_similarity([a], [b], provider=Sentences(), counting=counting).iloc[0, 0] == pytest.approx(expected)


def test_a_term_that_no_document_has_needs_no_joint_count():
    provider = Sentences()
    frame = label_similarity(["xyzzy", "nap"], ["sleep"], provider=provider)
    assert provider.asked == ["size", ("xyzzy",), ("sleep",), ("nap",), ("nap", "sleep")]
    assert frame.attrs["unseen"] == ["xyzzy"]
    assert label_similarity(["xyzzy", "nap"], ["sleep"], provider=provider, offline=True).equals(frame)


@pytest.mark.parametrize("count", [None, -1, 2.5, "7", True, 101])
def test_a_plugged_in_provider_must_give_whole_numbers(count, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Sentences, "count", lambda *_: count)
        with pytest.raises(InputError, match="was not stored"):
            distance("nap", "sleep")
    assert distance("nap", "sleep") == ngd(5, 6, 5, 100).value


def test_a_provider_from_an_entry_point(cli, monkeypatch):
    point = EntryPoint("sentences", f"{__name__}:Sentences", "hdatune.providers")
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: EntryPoints([point]).select(group=group))
    answer = json.loads(cli("ngd", "nap", "sleep", "--provider", "sentences", "--json").out)
    assert (answer["provider"], answer["pairs"][0]["ngd"]) == ("sentences", ngd(5, 6, 5, 100).value)


def test_the_offline_default_as_a_matrix_and_as_json(cli):
    labels = ["Cook_Dinner", "Meal_Preparation", "abacus", "Xyzzy"]
    pairs = json.loads(cli("ngd", *labels, "abacus", "--json").out)["pairs"]
    assert [(pair["a"], pair["b"]) for pair in pairs] == [(a, b) for i, a in enumerate(labels) for b in labels[i + 1 :]]
    assert pairs[0]["similarity"] == 1 - pairs[0]["ngd"] > 0.5
    assert [(pair["ngd"], pair["similarity"], pair["status"]) for pair in pairs[1:3]] == [
        (None, 0, "infinite"),
        (None, 0, "unknown"),
    ]
    done = cli("ngd", *labels)
    assert ["1", "Cook_Dinner", "1.00", f"{pairs[0]['similarity']:.2f}", "-", "?"] in [
        line.split() for line in done.out.splitlines()
    ]
    assert done.err == ""
    assert not any(Path().iterdir())


def test_the_command_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hdatune", "ngd", "nap", "sleep"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "hdatune.webdistance.labels" in imported
    assert not imported & {"ray", "sklearn", "numpy", "pandas", "requests"}


def test_related_activities_rank_above_unrelated_ones():
    measured = aucs("held_out")
    assert measured["words"][0] >= 0.77
    assert measured["words"][0] > measured["shared words"][0]


def test_the_frame_serves_the_estimator():
    y_source, y_target = ["nap", "nap", "run", "run"], ["sleep", "sleep", "jog", "jog"]
    model = LSDHTLWIA(similarity=label_similarity(y_source, y_target, sharpness=4))
    model.fit([[1], [2], [8], [9]], y_target, source=Domain(np.eye(4), y_source))
    assert model.predict([[0], [10]]).tolist() == ["sleep", "jog"]


def test_the_shipped_index_is_small_and_is_what_its_script_makes(tmp_path):
    assert WORDNET_INDEX.stat().st_size <= 5_000_000
    assert WordNet().size() == 117_659
    if not Path("/usr/share/wordnet/data.noun").exists():
        pytest.skip("needs Debian's wordnet-base")
    documents = list(build_wordnet_index.documents(Path("/usr/share/wordnet")))
    assert WordNet().count(("yoga",)) == sum(
        "yoga" in label_words(text) for text in documents if "yoga" in text.lower()
    )
    build_wordnet_index.build_index(documents, tmp_path / "again")
    for terms in [("cook",), ("meal", "dinner"), ("wash dishes",)]:
        assert LocalIndex(str(tmp_path / "again")).count(terms) == WordNet().count(terms) > 0


@pytest.mark.parametrize(("unit", "size", "together"), [("paragraph", 4, 1), ("line", 5, 0), ("file", 2, 1)])
def test_an_index_of_ones_own_text(unit, size, together, cli):
    Path("text/deep").mkdir(parents=True)
    Path("text/a.txt").write_bytes("\ufeffShe washed the dishes\r\nafter cooking.\r\n\r\nमैं खाना बनाता हूँ".encode())
    Path("text/deep/b.MD").write_text("Dishes to wash, PowerPoint mp3 식사를\n \n夜の睡眠は大切", encoding="utf-8")
    Path("text/c.png").write_bytes(b"\xff\xd8")
    assert cli("counts", "index", "text", "--out", "my index?", "--document", unit).status == 0
    index = LocalIndex("my index?")
    assert index.size() == size
    queries = [
        ("wash dishes",),
        ("dishes", "wash"),
        ("cook", "wash"),
        ("睡眠",),
        ("眠睡",),
        ("खाना",),
        ("खान",),
        ("not",),
    ]
    assert [index.count(query) for query in queries] == [1, 2, together, 1, 0, 1, 0, 0]
    found = label_similarity(
        ["PowerPoint", "powerpoint", "mp3"], ["식사"], provider="index", endpoint=Path("my index?")
    )
    assert (found.attrs["unseen"], found.attrs["endpoint"]) == ([], "my index?")
    answer = json.loads(
        cli("ngd", "cook", '"睡眠" OR NEAR(', "--provider", "index", "--endpoint", "my index?", "--json").out
    )
    assert answer["documents"] == size

    Path("text/bad.txt").write_bytes(b"caf\xe9")
    assert "bad.txt is not UTF-8" in cli("counts", "index", "text", "--out", "my index?").err
    open_index(Path("my index?")).close()
