"""Functions and Tune's callbacks, given to a search."""

import pickle
from operator import itemgetter

import pytest
from ray import tune
from ray.tune.logger import TBXLoggerCallback
from ray.tune.stopper import MaximumIterationStopper

from hdatune import load_run, resume, search
from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.models.candidate import Trial
from hdatune.runs import journal
from hdatune.tracking.callbacks import as_callback
from tests.conftest import outcome

pytestmark = pytest.mark.usefixtures("tables", "quick_controls", "small_budget")
QUICK = {"source": "source.csv", "target": "target.csv", "method": "scp-ova", "candidates": 4, "test_fraction": 0.3}
QUICK |= {"progress": False}


class Listener(tune.Callback):
    def __init__(self):
        self.heard = []

    def on_trial_result(self, iteration, trials, trial, result, **info):
        self.heard.append((trial.config, result["score"]))

    def on_trial_error(self, iteration, trials, trial, **info):
        self.heard.append((trial.config, trial.status))

    def on_experiment_end(self, trials, **info):
        self.heard.append(len(trials))


def test_callbacks_get_each_candidate_once_and_cannot_change_the_search():
    def meddle(candidate):
        candidate["params"].clear()

    def fail(candidate):
        raise OSError("no disk")

    seen, listener = [], Listener()
    with pytest.warns(UserWarning, match="The callback fail failed, and is not called again. OSError: no disk") as said:
        run = search(**QUICK, out="run", callbacks=[meddle, fail, seen.append, listener])
    assert len(said) == 1
    recorded = [vars(trial) | {"fold": None} for trial in journal.read(run.path / "candidates.jsonl")]
    assert sorted(seen, key=itemgetter("id")) == recorded
    assert listener.heard == [*((each["params"], each["score"]) for each in seen), len(seen)]
    assert outcome("run") == outcome(search(**QUICK).path)

    run = resume("run", candidates=6, callbacks=seen.append, progress=False)
    assert sorted(each["id"] for each in seen) == run.candidates["id"].tolist()


def test_a_callback_can_stop_the_search_and_keep_its_model():
    def enough(candidate):
        if candidate["method"] == "scp-ova":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="The best model so far is in run"):
        search(**QUICK, out="run", callbacks=enough)
    assert load_run("run").result["method"] == "scp-ova"


def test_tune_hears_of_a_pruned_candidates_score_so_far_and_of_a_failure():
    callback = as_callback(listener := Listener())
    callback.add(vars(Trial(0, "transfer", "m", {"a": 1}, "pruned", None, [0.5, 1.0])) | {"fold": None})
    callback.add(vars(Trial(1, "transfer", "m", {"a": 2}, "failed")) | {"fold": 1})
    assert listener.heard == [({"a": 1}, 0.75), ({"a": 2}, "ERROR")]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Listener, r"an instance of it: Listener\(\)"),
        (TBXLoggerCallback(), "Use tensorboard= or mlflow="),
        (MaximumIterationStopper(3), "hdatune.trainable"),
        (lambda study, trial: None, "a function of one argument"),
        ("wandb", "a function of one argument"),
    ],
)
def test_what_cannot_work_is_refused_before_the_search(no_search, given, message):
    with pytest.raises(InputError, match=message):
        search(**QUICK, callbacks=[given])


def test_options_travel_without_their_trackers():
    options = SearchOptions("zer-fac", mlflow="http://me:hunter2@host", callbacks=lambda _: None, seed=3)
    assert pickle.loads(pickle.dumps(options)) == SearchOptions("zer-fac", seed=3)
    assert "hunter2" not in repr(options) + str(options.stored())
    assert options.callbacks is not None
