"""The held-out rows of a task, as they judge each split's finalists."""

from collections.abc import Sequence

import numpy as np

from hdatune.evaluation.finalists import FURTHEST_BEHIND, Finalist, Finalists
from hdatune.evaluation.verdict import Gain, Interval, compare, interval
from hdatune.metrics import Guess, is_defined, needs_probabilities, score
from hdatune.models.candidate import TARGET_ONLY, TRANSFER
from hdatune.models.registry import head_start
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.task import HeldOut, Task


class Jury:
    """Only the splits whose held-out rows have a score count. ``outcomes`` are theirs, and entrants are one of each.

    A table's outer folds are random parts of one sample, and may have five rows each, whose macro-F1 says little.
    So their predictions are scored together. Ranks are not, as each fold's model has a scale of its own.
    """

    def __init__(self, task: Task, finalists: Sequence[Finalists], seed: int) -> None:
        self._task, self._metric, self._seed = task, task.metric, seed
        judged = [
            (split.problem, split.held_out, outcome)
            for split, outcome in zip(task.splits, finalists, strict=True)
            if split.held_out and is_defined(task.metric, split.held_out.labels)
        ]
        self._problems = [problem for problem, _, _ in judged]
        self._parts, self.outcomes = [part for _, part, _ in judged], [outcome for _, _, outcome in judged]
        self._is_one_sample = task.basis == "outer_split" and not isinstance(task.rows, Minutes)
        self._pools = self._is_one_sample and not needs_probabilities(task.metric)

    def best(self, role: str) -> list[Finalist | None]:
        return [outcome.best(role) for outcome in self.outcomes]

    def score(self, entrants: Sequence[Finalist | None]) -> float | None:
        """There is none unless every split has such an entrant."""
        if not entrants or not all(entrants):
            return None
        pairs = zip(self._scored_parts(), self._guesses(entrants), strict=True)
        return round(float(np.mean([score(self._metric, part.labels, guess) for part, guess in pairs])), 12)

    def interval(self, role: str) -> Interval:
        return interval(self._metric, self._scored_parts(), self._guesses(self.best(role)), self._seed)

    def gain_over(self, role: str) -> Gain:
        """Return transfer's gain, whose interval allows for two things besides the choice of held-out rows.

        Each of K outer folds trains the others' models, so their errors go together, and the model that is saved is
        yet another. The variance is multiplied by 1 + 1 / (K − 1), for the share of labels that a fold's model lacks.

        With one test part, all rests on one pick for each side, which validation may have made by luck. So the interval
        also holds the gain that there would be had neither been unlucky. The shuffled source has the method that
        transfer has, and so the same luck.
        """
        inflation = 1 + self._is_one_sample / max(len(self._parts) - 1, 1)
        ours, theirs = (self._guesses(self.best(each)) for each in (TRANSFER, role))
        gain = compare(self._metric, self._scored_parts(), ours, theirs, self._seed, inflation)
        if role != TARGET_ONLY or len(self._parts) > 1:
            return gain
        shift = self._bad_luck(TRANSFER) - self._bad_luck(TARGET_ONLY)
        return Gain.between(gain.difference, gain.low + min(shift, 0), gain.high + max(shift, 0))

    def _bad_luck(self, role: str) -> float:
        """Return how much better than a role's pick is the best finalist that validation could not tell from it.

        Two methods' scores on n validation rows differ by chance by about the standard error of one, √(s (1 − s) / n).
        """
        (problem,), (outcome,) = self._problems, self.outcomes
        entrants = [each for each in outcome.all if each.trial.role == role]
        n_rows = sum(len(fold.validation) for fold in problem.folds)
        rate = ((entrants[0].trial.score or 0) * n_rows + 1) / (n_rows + 2)
        standings = [(each.trial.score or 0) + self._task.margin * head_start(each.trial.method) for each in entrants]
        bar = standings[0] - FURTHEST_BEHIND * (rate * (1 - rate) / max(n_rows, 1)) ** 0.5
        scores = [self.score([each]) or 0 for each, own in zip(entrants, standings, strict=True) if own >= bar]
        return max(scores) - scores[0]

    def _scored_parts(self) -> list[HeldOut]:
        if not self._pools:
            return self._parts
        columns = zip(*((part.rows, part.labels, part.units) for part in self._parts), strict=True)
        return [HeldOut(*map(np.concatenate, columns))]

    def _guesses(self, entrants: Sequence[Finalist | None]) -> list[Guess]:
        if self._pools:
            return [np.concatenate([each.guess for each in entrants if each])]
        return [each.guess_for(self._metric) for each in entrants if each]
