"""Searches on tables whose labels are different words for related things."""

import json
from pathlib import Path

import pandas as pd
import pytest

from hdatune import InputError, search
from hdatune.executors.inline import InlineExecutor
from hdatune.methods.transfer import lsdhtl
from tests import simulated
from tests.conftest import SECRET, read_candidates

pytestmark = pytest.mark.usefixtures("quick_controls")
SEARCH = ["search", "--source", "source.csv", "--target", "target.csv", "--method", "lsdhtl-wia", "--candidates", 1]
MATRIX = "source,Cook_Dinner,Sleep,jog\nMeal_Preparation,0.9,0,0.1\nnap,0,0.8,0\nrun,0,0,1\n"


@pytest.fixture(autouse=True)
def related_tables():
    simulated.table(0, 20, 7, classes=("Meal_Preparation", "nap", "run")).to_csv("source.csv", index=False)
    simulated.table(1, 8, 4, classes=("Cook_Dinner", "Sleep", "jog")).to_csv("target.csv", index=False)


@pytest.fixture
def used(monkeypatch):
    """The similarity of each fit."""
    seen, original = [], lsdhtl.LSDHTLWIA._move_source
    monkeypatch.setattr(
        lsdhtl.LSDHTLWIA,
        "_move_source",
        lambda self, *domains: seen.append(self.similarity) or original(self, *domains),
    )
    return seen


def own(**options):
    return search(
        source="source.csv", target="target.csv", method="lsdhtl-wia", candidates=1, progress=False, **options
    )


def stored(run):
    return pd.read_csv(Path(run, "similarity.csv"), index_col=0)


@pytest.mark.slow
@pytest.mark.parametrize("provider", ["wikipedia", "serpapi"])
def test_counts_are_fetched_once_before_the_search_and_never_again(provider, cli, count_server, used, use_executor):
    class AfterTheRequests(InlineExecutor):
        def run(self, workload):
            assert count_server.requests or Path("first/result.json").exists()
            count_server.requests.clear()
            return super().run(workload)

    use_executor(AfterTheRequests)
    assert cli(*SEARCH, *count_server.options(provider), "--out", "first").status == 0
    assert count_server.requests == []
    use_executor(InlineExecutor)
    assert cli(*SEARCH, *count_server.options(provider), "--out", "second").status == 0
    assert count_server.requests == []
    assert read_candidates("first") == read_candidates("second")

    assert stored("first").idxmax(axis=1).to_dict() == {"Meal_Preparation": "Cook_Dinner", "nap": "Sleep", "run": "jog"}
    assert used
    assert all(matrix.equals(used[0]) for matrix in used)
    pd.testing.assert_frame_equal(used[0], stored("first"))
    origin = json.loads(Path("first/similarity.json").read_text())
    assert (origin["provider"], origin["endpoint"], len(origin["pairs"])) == (
        provider,
        count_server.endpoint(provider),
        9,
    )
    for private in (SECRET[:6], "me@example.org"):
        assert not any(private.encode() in file.read_bytes() for file in Path("first").rglob("*.*"))


@pytest.mark.slow
def test_the_default_is_offline_and_its_matrix_can_be_handed_back():
    first = own()
    assert stored(first.path).idxmax(axis=1).tolist() == ["Cook_Dinner", "Sleep", "jog"]
    second = own(similarity=first.path / "similarity.csv")
    assert read_candidates(second.path) == read_candidates(first.path)
    assert json.loads((second.path / "similarity.json").read_text())["provider"] == "file"


def test_classes_that_a_domain_tells_apart_are_never_tied():
    for seed, name in enumerate(["source.csv", "target.csv"]):
        simulated.table(seed, 5, 3, classes=("R1_Sleep", "R2_Sleep")).to_csv(name, index=False)
    assert stored(own().path).to_numpy().tolist() == [[1, 0.75], [0.75, 1]]


def test_the_conversion_is_a_parameter(used):
    Path("space.yaml").write_text("methods: {lsdhtl-wia: {conversion: [linear, exponential, equal], sharpness: 2}}")
    search(source="source.csv", target="target.csv", space="space.yaml", test_fraction=0.2, progress=False)
    values = {None if matrix is None else matrix.loc["nap", "Sleep"] for matrix in used}
    assert len(values) == 3
    assert None in values


def test_nothing_is_counted_for_a_method_that_compares_no_labels(cli, count_server):
    assert (
        cli(
            *SEARCH[:5], "--method", "scp-ova", "--candidates", 1, *count_server.options("wikipedia"), "--out", "run"
        ).status
        == 0
    )
    assert count_server.requests == []
    assert not Path("run/similarity.csv").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        MATRIX,
        MATRIX.upper(),
        "\n".join(",".join(line.split(",")[::-1]) for line in MATRIX.splitlines()),
        "\ufeffMy matrix\r\n" + MATRIX.replace("source", "").replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        ",jog,spare,Sleep,Cook_Dinner\nrun,1,x,0,0\nspare,x,x,x,x\n nap ,0,x,0.8,0\nMeal_Preparation,0.1,x,0,0.9\n",
    ],
)
def test_ones_own_matrix(text, used):
    Path("matrix.csv").write_bytes(text.encode())
    own(similarity="matrix.csv")
    own(similarity=used[0].iloc[::-1])
    assert used[0].to_numpy().tolist() == used[-1].to_numpy().tolist() == [[0.9, 0, 0.1], [0, 0.8, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MATRIX.replace("nap", "doze"), "one row for each label of the source, and has not for: nap"),
        (MATRIX + "run,0,0,0\n", "one row for each label of the source, and has not for: run"),
        (MATRIX.replace("jog", "trot"), "one column for each label of the target, and has not for: jog"),
        (MATRIX.replace("0.8", "80"), "row nap, column 'Sleep': 80 is no similarity"),
        (MATRIX.replace("0.8", ""), "row nap, column 'Sleep': the value is missing"),
    ],
)
def test_a_bad_matrix_is_explained(text, message):
    Path("matrix.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        own(similarity="matrix.csv")


@pytest.mark.slow
def test_labels_that_look_like_formulas_stay_text_in_the_matrix():
    for seed, name in enumerate(["source.csv", "target.csv"]):
        simulated.table(seed, 5, 3, classes=("=nap", "+run")).to_csv(name, index=False)
    path = own().path / "similarity.csv"
    assert [line.split(",")[:2] for line in path.read_text().splitlines()][:2] == [["", "'+run"], ["'+run", "1.0"]]
    assert (own(similarity=path).path / "similarity.csv").read_text() == path.read_text()
