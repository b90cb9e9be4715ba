"""A run that began without labels, and then meets the user's own words for them."""

import warnings

import numpy as np
import pandas as pd
import pytest

import hdatune
from hdatune import InputError
from hdatune.tasks.datasets import heart

SOURCE, TARGET = (pd.read_csv(heart.FOLDER / f"{name}.csv").dropna() for name in ("cleveland", "hungary"))
MINE = TARGET.replace({"healthy": "Healthy", "disease": "Sick"})

pytestmark = pytest.mark.slow


def start(source=SOURCE):
    return hdatune.search(source=source, target=TARGET.drop(columns="label"), method="source-prior", progress=False)


def test_scores_and_answers_in_other_words():
    run = start()
    scores = run.score(MINE)
    assert scores["accuracy"] == run.score(TARGET)["accuracy"] > 0.75
    assert "Sick as disease" in scores["notes"][0]
    with pytest.raises(InputError, match=r"\(left, right\).*\(disease, healthy\) have none in common"):
        run.score(TARGET.replace({"healthy": "left", "disease": "right"}))

    asked = hdatune.ask(run, count=12)
    with warnings.catch_warnings(action="error"):
        run = hdatune.update(run, asked.assign(label=MINE["label"].to_numpy()[asked["row"] - 1]))
    assert set(run.predict(TARGET)["prediction"]) == {"Healthy", "Sick"}
    assert run.score(MINE)["accuracy"] > 0.75
    with pytest.warns(UserWarning, match=r"New to the model: Sikc\."):
        hdatune.update(run, hdatune.ask(run, count=2).assign(label=["Sikc", "healthy"]))


def test_input_that_cannot_be_scored_or_predicted_is_explained():
    is_ill = TARGET["label"] == "disease"
    run = start(SOURCE.assign(label=(SOURCE["label"] == "disease") + 0))
    with pytest.raises(InputError, match="numbered differently"):
        run.score(TARGET.assign(label=is_ill + 1))
    for rows, message in (([], "no rows"), (np.empty((0, 10)), "no rows"), ([1.0] * 10, "one flat list")):
        with pytest.raises(InputError, match=message):
            run.predict(rows)
    with pytest.warns(UserWarning, match=r"empty in every row, .*: age, ecg\."):
        run.predict(TARGET.assign(age=np.nan, ecg=None))


def test_a_question_mark_is_no_answer(cli):
    run = start()
    asked = hdatune.ask(run, count=12)
    asked.assign(label=["healthy"] * 10 + ["?", "??"]).to_csv("answers.csv", index=False)
    done = cli("update", run.path, "--answers", "answers.csv")
    assert hdatune.load_run(run.path).result["update"]["classes"] == ["disease", "healthy"]
    assert "before 10 answers" in " ".join(done.out.split()).partition("is fitted again")[2]
