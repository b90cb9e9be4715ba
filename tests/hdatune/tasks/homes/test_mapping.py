"""`homes map`, its file, and the encoder, on simulated homes whose true matches are known."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from hdatune import InputError, search
from hdatune.models.home.matching import Matches
from hdatune.tasks.homes.mapping_file import read_mapping, write_mapping
from hdatune.tasks.homes.sensor_names import sensor_similarity
from hdatune.webdistance.encoder import HUB_NAME, Encoder
from tests import simulated
from tests.conftest import NUMBERED, assert_one_message

pytestmark = pytest.mark.usefixtures("quick_controls", "homes")
WORDS = {"Sleep": "Go to bed", "Shower": "Bathing", "Cook": "Prepare a meal", "Toilet": "Use lavatory", "Relax": "Rest"}


def pairs(matches):
    return {match["source"]: match["target"] for match in matches if match["source"] != "Other_Activity"}


def search_with(mapping, target="new", test_fraction=0.3):
    Path("mine.yaml").write_text(mapping)
    Path("space.yaml").write_text("methods: {home: {trees: 24}, home-alone: {trees: 6}}")
    quick = {"space": "space.yaml", "method": "home", "test_fraction": test_fraction, "progress": False}
    return search(source="old", target=target, mapping="mine.yaml", **quick)


def test_numbered_sensors_match_by_behaviour_and_other_words_by_meaning(cli):
    simulated.home("worded", 2, labelled=[1], sensors=NUMBERED, activities=WORDS)
    with Path("worded/events.csv").open("a") as log:
        log.write("2020-03-07 23:58:00,attic,ON\n")
    found = json.loads(cli("homes", "map", "old", "worded", "--json").out)
    assert (pairs(found["sensors"]), pairs(found["activities"])) == (NUMBERED, WORDS)
    assert found["unmatched_target_sensors"] == ["attic"]
    assert found["fit"] > 0.8
    assert read_mapping(Path("mapping.yaml")).sensors == NUMBERED
    printed = cli("homes", "map", "old", "worded", "--overwrite").out
    assert all(text in printed for text in ("time of day", "Use lavatory", "Unmatched sensors of the target: attic"))


def test_in_a_shared_vocabulary_an_activity_that_the_target_lacks_is_borrowed_not_matched(cli):
    spans = Path("new/activities.csv").read_text()
    Path("new/activities.csv").write_text(spans + "2020-03-03 09:30:00,2020-03-03 09:45:00,Pay bills\n")
    found = json.loads(cli("homes", "map", "old", "new", "--json").out)
    assert [match["source"] for match in found["activities"] if match["borrowed"]] == ["Shower"]
    assert found["unmatched_target_activities"] == ["Pay bills"]


def test_the_assignment_is_the_best_one_to_one_and_keeps_what_is_fixed():
    strength = np.random.default_rng(0).random((4, 4))
    found = Matches(strength, {}, 0.5, {}).pairs()
    best = max((strength[range(4), order] - 0.5).clip(0).sum() for order in permutations(range(4)))
    assert sum(strength[pair] - 0.5 for pair in found.items()) == pytest.approx(best)
    assert Matches(np.array([[0.9, 0.6], [0.8, 0.1], [1, 1]]), {}, 0.5, {1: 1, 2: None}).pairs() == {0: 0, 1: 1}


@pytest.mark.slow
def test_a_corrected_file_decides_the_matches(cli):
    cli("homes", "map", "old", "new")
    text = Path("mapping.yaml").read_text().replace('"Shower": "Shower"', '"Shower": Wash')
    run = search_with(text.replace(f'"sofa": "{NUMBERED["sofa"]}"', "sofa:").replace('"Relax": "Relax"', "Relax: ~"))
    source, _simulated = run.result["sources"]
    assert pairs(source["sensors"]) == NUMBERED | {"sofa": None}
    assert "Relax" not in pairs(source["activities"])
    assert run.result["borrowed"] == ["Wash"]
    assert "Wash" in set(run.predict("new")["activity"])


@pytest.mark.slow
def test_two_activities_may_be_taken_to_one():
    assert search_with("activities: {Shower: Toilet}", test_fraction=None).result["borrowed"] == []


def test_the_file_keeps_any_name(tmp_path):
    names = ["on", "null", "01", "a: b # c", 'say "x"', "Küche", "=1+1", "tab\there", "\U0001f6bf"]
    matches = [{"source": name, "target": name, "strength": 0.5} for name in names]
    write_mapping(tmp_path / "file", {"source": "1.0", "sensors": matches, "activities": []})
    mapping = read_mapping(tmp_path / "file")
    assert (mapping.source, mapping.sensors) == ("1.0", dict(zip(names, names, strict=True)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sensors: {beds: S1}", "Did you mean 'bed'"),
        ("sensors: {bed: S9}", "Unknown sensor of the target 'S9'"),
        ("sensors: {bed: S1, sofa: S1}", "sensor of the target 'S1' several times"),
        ("sensors:\n  bed: S1\n  bed: S2", "line 3: 'bed' is listed twice"),
        ("sensors: [bed]", "line 1: expected lines"),
        ("activities: {Nap: Sleep}", "Unknown activity of the source 'Nap'"),
        ("sensor: {bed: S1}", "Did you mean 'sensors'"),
        ("format_version: 2\nsensors:", "Upgrade"),
        ("sensors: {bed: S1", "not valid YAML"),
        ("", "neither"),
    ],
)
def test_a_wrong_file_is_explained(no_search, text, message):
    with pytest.raises(InputError, match=message):
        search_with(text)


def test_map_overwrites_neither_corrections_nor_a_log(cli):
    Path("mapping.yaml").write_text("sensors: {bed: null}")
    assert_one_message(cli("homes", "map", "old", "new"), "--overwrite")
    assert_one_message(cli("homes", "map", "old", "new", "--out", "new/events.csv", "--overwrite"), "not replaced")
    assert Path("mapping.yaml").read_text() == "sensors: {bed: null}"


def sensors(*names):
    return [{"name": name, "room": "", "kind": ""} for name in names]


def test_names_count_by_shared_words_and_ids_do_not():
    found = sensor_similarity(sensors("Front door", "M001"), sensors("binary_sensor.hall_door", "M001"), None)
    assert found.tolist() == [[0.5, 0], [0, 0]]


@pytest.fixture
def encoder():
    try:
        model = Encoder(HUB_NAME)
        model.similarity(["a"], ["b"])
    except InputError as error:
        pytest.skip(str(error))
    return model


@pytest.mark.slow
def test_the_encoder_knows_synonyms_and_loads_from_a_folder(encoder, cli):
    found = sensor_similarity(sensors("fridge", "sofa"), sensors("couch", "refrigerator", "S001"), encoder)
    assert found.argmax(axis=1).tolist() == [1, 0]
    assert not found[:, 2].any()
    simulated.home("worded", 2, labelled=[1], activities=WORDS)
    folder = encoder._files()[0].parent
    matched = json.loads(cli("homes", "map", "old", "worded", "--encoder", folder, "--json").out)
    assert pairs(matched["activities"]) == WORDS
    (cook,) = (match for match in matched["activities"] if match["source"] == "Cook")
    assert cook["evidence"]["name"] == round(encoder.similarity(["cook"], ["prepare meal"])[0, 0], 2)


def test_a_wrong_encoder_is_explained(cli):
    pytest.importorskip("onnxruntime")
    Path("model").mkdir()
    assert_one_message(cli("homes", "map", "old", "new", "--encoder", "bert"), "is neither")
    assert_one_message(cli("homes", "map", "old", "new", "--encoder", "model"), "needs tokenizer.json")
    for name in ("tokenizer.json", "model.onnx"):
        Path("model", name).write_text("nonsense")
    assert_one_message(cli("homes", "map", "old", "new", "--encoder", "model"), "is damaged")
