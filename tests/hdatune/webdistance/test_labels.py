import json
import math
import subprocess
import sys
from importlib.metadata import EntryPoint, EntryPoints
from pathlib import Path

import numpy as np
import pytest

from hdatune import LSDHTLWIA, CountProvider, Domain, InputError, label_similarity
from hdatune.webdistance.distance import ngd
from scripts.benchmark_web_distance import aucs
from tests.count_server import DOCUMENTS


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


@pytest.mark.slow
def test_the_command_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hdatune", "ngd", "nap", "sleep"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "hdatune.webdistance.labels" in imported
    assert not imported & {"ray", "sklearn", "numpy", "pandas", "requests"}


@pytest.mark.slow
def test_related_activities_rank_above_unrelated_ones():
    measured = aucs("held_out")
    assert measured["words"][0] >= 0.77
    assert measured["words"][0] > measured["shared words"][0]


def test_the_frame_serves_the_estimator():
    y_source, y_target = ["nap", "nap", "run", "run"], ["sleep", "sleep", "jog", "jog"]
    model = LSDHTLWIA(similarity=label_similarity(y_source, y_target, sharpness=4))
    model.fit([[1], [2], [8], [9]], y_target, source=Domain(np.eye(4), y_source))
    assert model.predict([[0], [10]]).tolist() == ["sleep", "jog"]
