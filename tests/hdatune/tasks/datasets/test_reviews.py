import hashlib
import json
import shutil
import tarfile
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from hdatune import Domain, InputError, load_run
from hdatune.config import FileOptions
from hdatune.tasks.datasets import review_files, reviews
from hdatune.tasks.datasets.review_files import CATEGORIES, LANGUAGES, NAME, PARTS, TREE
from hdatune.tasks.datasets.review_schema import Reviews, ReviewSchema
from hdatune.tasks.datasets.reviews import reviews_task
from hdatune.tasks.tables.identity import table_fingerprints as fingerprints
from tests.conftest import assert_one_message

SEARCH = ("search", "--task", "en-fr", "--method", "scp-ecoc", "--candidates", 2, "--out", "run", "--json")


def files_of(language):
    return [Path(TREE, language, category, part) for category, part in product(CATEGORIES, PARTS)]


def pack(path):
    with tarfile.open(path, "w:gz") as bundle:
        bundle.add(TREE)
    return Path(path)


def task_from(place, name="en-fr", seed=0):
    return reviews_task(name, Path(place), seed, progress=False)


@pytest.fixture
def tree(monkeypatch):
    """A small unpacked archive, and a protocol to suit it. Half of a review's words tell its category."""
    for name, size in {"REVIEWS": 40, "SOURCE_LABELLED": 20, "TARGET_LABELLED": 5, "TEST": 10}.items():
        monkeypatch.setattr(reviews, name, size)
    monkeypatch.setenv("HDATUNE_REVIEWS_URL", f"http://127.0.0.1:9/{NAME}")
    random = np.random.default_rng(0)
    for language in LANGUAGES:
        for path in files_of(language):
            words = [f"{language}{kind}{number}" for kind in (path.parent.name, "é") for number in range(6)]
            rows = [Counter([*random.choice(words, 12), f"rare{random.integers(60)}"]) for _ in range(20)]
            path.parent.mkdir(parents=True, exist_ok=True)
            lines = ["".join(f"{word}:{count} " for word, count in row.items()) + "#label#:positive\n" for row in rows]
            path.write_text("".join(lines), encoding="utf-8")


@pytest.fixture
def served(tree, web_folder, monkeypatch):
    monkeypatch.setenv("HDATUNE_REVIEWS_URL", f"{web_folder.url}/{NAME}")
    return pack(web_folder.folder / NAME)


@pytest.mark.slow
def test_real_reviews_follow_the_papers_protocol(outside_data):
    task = task_from(outside_data(f"reviews/{NAME}"), seed=100)
    (source,), (split,) = task.sources, task.splits
    problem, test = split.problem, split.held_out
    assert sparse.issparse(source.X)
    assert sparse.issparse(problem.features)
    assert np.bincount(source.codes + 1).tolist() == [6000, 2000, 2000, 2000]
    assert np.bincount(problem.labels.codes[problem.training] + 1).tolist() == [8700, 100, 100, 100]
    assert Counter(test.labels) == {"books": 1000, "dvd": 1000, "music": 1000}
    assert sorted([*problem.training, *test.rows]) == list(range(12000))
    assert (problem.labels.codes[test.rows] == -1).all()
    target = Domain(problem.features, problem.labels.codes)
    model = LinearSVC().fit(target.X[target.labelled], problem.labels.names(target.labelled))
    assert model.score(target.X[test.rows], test.labels) > 0.85


def test_features_are_tf_idf_fitted_without_the_test_rows(tree):
    task = task_from(TREE)
    lines = [line for path in files_of("fr") for line in path.read_text(encoding="utf-8").splitlines()]
    pairs = [[pair.split(":") for pair in line.split()[:-1]] for line in lines]
    documents = [[word for word, count in row for _ in range(int(count))] for row in pairs]
    problem = task.splits[0].problem
    expected = TfidfVectorizer(analyzer=list, min_df=3, sublinear_tf=True)
    assert task.schema.tokens != expected.fit(documents).get_feature_names_out().tolist()
    expected.fit([documents[row] for row in problem.training])
    assert task.schema.tokens == expected.get_feature_names_out().tolist()
    np.testing.assert_allclose(problem.features.toarray(), expected.transform(documents).toarray(), atol=1e-6)


def test_pairs_are_split_at_ascii_spaces_and_their_last_colon():
    parsed = Reviews.parse("text", "::2 10:30:1 本\u3000の:3\ta\x85b:1 ::1 #label#:negative\r\n\n#label#:positive\n")
    assert parsed.tokens == [":", "10:30", "本\u3000の", "a\x85b"]
    assert parsed.counts_of(parsed.tokens).toarray().tolist() == [[3, 1, 3, 1], [0, 0, 0, 0]]


def test_every_layout_of_a_data_dir_gives_the_same_task(tree):
    expected = fingerprints(task_from(TREE))
    translation = Path(TREE, "jp/books/trans/fr/books/test.processed")
    translation.parent.mkdir(parents=True)
    translation.write_text("translated:1 #label#:positive\n")
    Path("data/reviews").mkdir(parents=True)
    for place in (".", pack(f"data/reviews/{NAME}"), "data/reviews", "data", pack("renamed.tgz")):
        assert fingerprints(task_from(place)) == expected


def test_the_seed_and_the_data_decide_the_fingerprint(tree):
    before = fingerprints(task_from(TREE))
    assert not set(fingerprints(task_from(TREE, seed=1)).values()) & set(before.values())
    assert fingerprints(task_from(TREE, "jp-fr"))["target"] == before["target"]
    path = files_of("en")[0]
    path.write_bytes(path.read_bytes().replace(b":1 ", b":2 ", 1))
    after = fingerprints(task_from(TREE))
    assert [name for name in before if before[name] != after[name]] == ["source 1"]


def test_a_search_through_a_download_then_predict_and_resume(cli, served, web_folder, quick_controls):
    assert json.loads(cli(*SEARCH).out)["test"] > 0.8
    held_out = pd.read_csv("run/folds/1/predictions.csv")
    Path("new.txt").write_bytes(b"".join(path.read_bytes() for path in files_of("fr")))
    assert cli("predict", "run", "new.txt", "--out", "new.csv").status == 0
    columns = ["prediction", "confidence"]
    assert pd.read_csv("new.csv")[columns].values[held_out["row"] - 1].tolist() == held_out[columns].values.tolist()
    with pytest.raises(InputError, match="token:count lines, not a ndarray"):
        load_run("run").predict(np.eye(2))

    assert cli("resume", "run", "--candidates", 3).status == 0
    fetched = cli("data", "fetch", "jp-de")
    assert fetched.out.strip() == str(review_files.cached_path())
    assert "No checksum" in fetched.err
    assert "not fetched" not in next(line for line in cli("data", "list").out.splitlines() if "en-fr" in line)
    assert web_folder.requests == [f"/{NAME}"]


def test_a_wrong_download_is_not_kept(cli, served, monkeypatch):
    whole = served.read_bytes()
    wrong_crc = whole[:-8] + bytes([whole[-8] ^ 1]) + whole[-7:]
    for content in (whole[: len(whole) // 2], wrong_crc, b"<html>Sign in</html>"):
        served.write_bytes(content)
        assert "damaged, cut short or no tar archive" in cli("data", "fetch", "reviews").err
    shutil.rmtree(Path(TREE, "jp"))
    pack(served)
    assert "lacks jp/books/train.processed" in cli("data", "fetch", "reviews").err

    served.write_bytes(whole)
    monkeypatch.setenv("HDATUNE_REVIEWS_SHA256", "0" * 64)
    assert "its SHA-256 is not 000" in cli("data", "fetch", "reviews").err
    assert not any(review_files.cached_path().parent.iterdir())
    monkeypatch.setenv("HDATUNE_REVIEWS_SHA256", hashlib.sha256(whole).hexdigest())
    done = cli("data", "fetch", "reviews")
    assert (done.status, "No checksum" in done.err) == (0, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--task en-fr", "Could not fetch the reviews"),
        ("--task en-fr --data-dir nowhere", "nowhere does not exist"),
        ("--task en-fr --labelled-days 2", "en-fr has no days"),
        ("--task en-ja", "Did you mean 'en-jp'?"),
        (f"--task en-fr --data-dir {TREE}/en/dvd/test.processed", "no tar archive"),
    ],
)
def test_a_mistake_gets_one_message(cli, tree, no_search, options, message):
    assert_one_message(cli("search", *options.split()), message)


def test_an_incomplete_tree_is_noted_or_refused(tree):
    train, test = files_of("fr")[:2]
    test.write_text("a:1\n")
    assert "fr/books has 21 reviews" in task_from(TREE).notes[-1]
    train.write_text("a:1\n")
    with pytest.raises(InputError, match=r"fr/books has 2 reviews.*too few"):
        task_from(TREE)
    test.write_bytes(b"\xe9:1\n")
    with pytest.raises(InputError, match=r"fr/books/test\.processed\) is not UTF-8"):
        task_from(TREE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "has no rows"),
        ("bon:1\n\nun bon livre", "line 3: 'un' is not token:count"),
        ("bon:1\nbon:0.5", "line 2: 0.5 is not a count"),
        ("bon:-1", "line 1: -1 is not a count"),
        ("bon:inf", "line 1: the value of 'bon' is inf"),
        ("good:1", "none of the model's tokens"),
    ],
)
def test_bad_input_to_predict_is_explained(text, message):
    Path("new.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        ReviewSchema(["bon"], [1.0]).read("new.txt", FileOptions())


def test_reviews_in_another_language_get_a_warning():
    Path("new.txt").write_text("good:3 bon:1\nbon:0")
    with pytest.warns(UserWarning, match="knows only 25%"):
        assert ReviewSchema(["bon"], [2.0]).read("new.txt", FileOptions()).matrix.toarray().tolist() == [[1], [0]]
