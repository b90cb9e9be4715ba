"""Which rows and days are named for labelling. scripts/benchmark_next_labels.py measures what that gains."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hdatune import load_run, search
from hdatune.config import SearchOptions
from hdatune.evaluation.next_labels import ROWS, next_days, next_rows
from hdatune.kinds import TABLES
from hdatune.tasks.homes.logs import read_log
from tests import simulated


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rows_come_from_every_group_with_the_doubtful_one_first(form):
    groups = np.arange(400) % ROWS
    X = np.eye(ROWS)[groups] + np.random.default_rng(0).normal(0, 0.001, (400, ROWS))
    chosen = next_rows(form(X), np.where(groups == 7, 0.4, 0.9), seed=0)
    assert (groups[chosen[0]], len(set(groups[chosen]))) == (7, ROWS)


def test_copies_of_a_row_are_named_once():
    assert sorted(next_rows(np.eye(2)[np.arange(100) % 2], np.full(100, 0.5), seed=0)) == [0, 1]


def test_a_day_counts_by_its_doubt_and_by_sensors_that_labelled_days_lack(tmp_path):
    simulated.home("home", 0, days=5, labelled=[0, 1, 2, 4], unseen=["Shower"])
    log = read_log(tmp_path / "home", SearchOptions(target="home"))
    number = (log.days - log.days[0]).astype(int)
    labelled, pool = np.flatnonzero(number == 0), np.flatnonzero(number > 0)
    named = next_days(log.minutes, labelled, pool, np.where(number[pool] == 2, 0.78, 0.8))
    assert named[:2] == [{"day": "2020-03-05", "confidence": 0.8}, {"day": "2020-03-04", "confidence": 0.78}]


def test_a_result_names_only_unlabelled_rows_and_gives_their_ids():
    target = simulated.table(0, 30, 3, labelled=5)
    target["name"] = [f"p{row:03}" for row in range(1, 91)]
    named = pd.DataFrame(search(target=target, id_column="name", method="lda", candidates=1).result["label_next"])
    assert (len(named), named["row"].min() > 15) == (ROWS, True)
    assert named["name"].tolist() == [f"p{row:03}" for row in named["row"]]
    assert search(target=target.dropna(), method="lda", candidates=1).result["label_next"] == []


@pytest.mark.slow
def test_a_built_in_task_names_nothing_to_label(cli):
    done = cli("search", "--task", "fac-zer", "--method", "lda", "--candidates", 1, "--out", "run")
    assert load_run("run").result["label_next"] == []
    assert "would teach" not in done.out + Path("run/report.html").read_text()


def test_the_advice_names_rows_by_their_first_id():
    wanted = [{"row": 4, "name": "Ann", "ward": 2, "prediction": "a", "confidence": 0.5}]
    assert "by name: Ann." in TABLES.advice(wanted)
    assert "from 1: 4." in TABLES.advice([{"row": 4, "prediction": "a", "confidence": 0.5}])
