"""The caller's side of the Ray executor, with workers that exist only as messages."""

import math
import pickle
import zlib

import pytest

from hdatune import SearchError
from hdatune.executors.ray_tune import dispatcher as module
from hdatune.executors.ray_tune.dispatcher import Dispatcher
from hdatune.executors.ray_tune.messages import Answer, Kill, Loss
from hdatune.models.candidate import OK, Trial
from hdatune.runs.journal import Records
from hdatune.tuning.plan import Budget
from hdatune.tuning.samplers.random import STREAMED, random_points
from hdatune.tuning.scheduler import Scheduler
from searchspaces import load_space

SEARCH, TIMEOUT = 3, 10
SPACE = load_space("default").methods["scp-ova"]


class Cluster:
    """Its clock stands still until every busy worker hangs. A worker that is killed is replaced."""

    def __init__(self, monkeypatch, hangs=lambda candidate: False, workers=2, count=30, known=None):
        plan = [
            Budget(name, "transfer", SPACE, False, True, count, 0.01, ids=(range(at * count, (at + 1) * count),))
            for at, name in enumerate(["mine:Own", "scp-ova"])
        ]
        self.scheduler = Scheduler(plan, [5], 0, [known or {}], math.inf, untrusted={"mine:Own"})
        self.dispatcher = Dispatcher(self.scheduler, SEARCH, TIMEOUT, self._obey)
        self.news = [answer(f"worker {number}") for number in range(workers)]
        self.now, self.killed, self.trials, self.recorded_at, self._hangs = 0, [], dict(known or {}), {}, hangs
        monkeypatch.setattr(module, "time", self)

    def monotonic(self):
        return self.now

    def _obey(self, order):
        if isinstance(order, Kill):
            self.killed.append(order.worker)
            self.news += [Loss(order.worker, False), answer(f"after {order.worker}")]
            return
        for worker, batch in zip(order.batches, map(pickle.loads, order.batches.values()), strict=True):
            if batch.refusal:
                self.news.append(answer(worker, batch.run(None)))
            elif not any(map(self._hangs, batch.candidates)):
                trials = [Trial.of(each, OK, score=0.5, seconds=0.05) for each in batch.candidates]
                self.news.append(answer(worker, Records.of(trials)))

    def step(self):
        news, self.news = self.news, []
        for trial in (trial for results in self.dispatcher.handle(news) for trial in results.trials):
            assert trial.id not in self.trials
            self.trials[trial.id], self.recorded_at[trial.id] = trial, self.now

    def finish(self):
        while not self.scheduler.is_finished:
            self.now += 0 if self.news else TIMEOUT
            self.step()
        return self.trials


def answer(worker, records=None, search=SEARCH):
    return Answer(worker, search, "node", 1, None if records is None else pickle.dumps(records))


def is_own(candidate):
    return candidate.method == "mine:Own"


@pytest.mark.parametrize(("workers", "seconds"), [(1, 30), (2, 20), (8, 10)])
def test_a_method_that_always_hangs_costs_three_timeouts_and_keeps_no_other_waiting(workers, seconds, monkeypatch):
    cluster = Cluster(monkeypatch, is_own, workers)
    trials = cluster.finish()
    assert (len(cluster.killed), cluster.now) == (3, seconds)
    assert [trials[id_].error[:16] for id_ in range(30)] == ["it did not end w"] * 3 + ["it was not tried"] * 27
    assert {(trials[id_].status, cluster.recorded_at[id_]) for id_ in range(30, 60)} == {(OK, TIMEOUT * (workers == 1))}

    resumed = Cluster(monkeypatch, is_own, known={id_: trials[id_] for id_ in range(4)})
    assert (resumed.finish(), resumed.killed) == (trials, [])


@pytest.mark.parametrize("hanging", [{0, 1}, {0, 2, 17}, {3, 4, 5}])
def test_a_method_that_sometimes_hangs_loses_only_those_candidates(hanging, monkeypatch):
    trials = Cluster(monkeypatch, lambda candidate: candidate.id in hanging).finish()
    assert sorted(trials) == list(range(60))
    assert {id_ for id_, trial in trials.items() if trial.status != OK} == hanging


@pytest.mark.parametrize(("count", "timeouts"), [(1, 1), (5, 3)])
def test_a_method_is_on_probation_once_for_all_splits(count, timeouts):
    plan = [Budget("mine:Own", "transfer", SPACE, True, True, count, 0.01, ids=(range(count),))]
    scheduler, errors = Scheduler(plan, [5] * 4, 0, [{}] * 4, math.inf, untrusted={"mine:Own"}), []
    while batches := list(iter(lambda: scheduler.next_batch(8), None)):
        for batch in batches:
            if batch.refusal:
                scheduler.tell(batch, trials := batch.run(None))
            errors += [trial.error for trial in (trials if batch.refusal else scheduler.lose(batch, timeout=1))]
    assert (len(errors), sum("did not end" in error for error in errors)) == (4 * count, timeouts)


def test_a_lost_workers_late_answer_and_one_for_an_earlier_search_get_no_batch(monkeypatch):
    cluster = Cluster(monkeypatch, workers=1)
    cluster.step()
    cluster.news = [Loss("worker 0", False), *cluster.news, answer("slow", search=SEARCH - 1)]
    cluster.step()
    assert (cluster.news, cluster.trials) == ([], {})
    cluster.news = [answer("new")]
    assert [trial.status for trial in cluster.finish().values()] == [OK] * 60


def test_candidates_that_workers_draw_do_not_depend_on_their_number(monkeypatch):
    count = STREAMED + 50
    few, many = (Cluster(monkeypatch, workers=workers, count=count).finish() for workers in (1, 300))
    assert few == many
    assert len({str(trial.params) for trial in few.values()}) == 2 * count - 1  # both begin with the defaults
    stream = random_points(SPACE, [0, 0, zlib.crc32(b"mine:Own")])
    assert [few[id_].params for id_ in range(STREAMED)] == [next(stream) for _ in range(STREAMED)]


def test_the_drivers_error_is_raised_in_the_caller(monkeypatch):
    with pytest.raises(SearchError, match="No worker"):
        Cluster(monkeypatch).dispatcher.handle([SearchError("No worker can start")])
