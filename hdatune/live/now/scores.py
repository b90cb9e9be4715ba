"""A model's scores, a few minutes at a time, with what it carries from one minute to the next."""

import numpy as np

from hdatune.models.average import Average, members_of
from hdatune.models.home.episodes import with_neighbours
from hdatune.models.home.predictor import HomePredictor
from hdatune.models.predictor import Model
from hdatune.tasks.homes.minutes import Minutes

# After so many of its time constants, smoothing has forgotten a minute to within rounding.
SMOOTHING_REACH = 36


class RunningScores:
    """Gives what `Model.scores` would, had it been given all the minutes that were kept, and then these."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.forget()

    def forget(self) -> None:
        """For each member it holds the latest minutes' shares, and the last one's scores."""
        self._pasts = [(np.empty((0, len(each.classes)), "f4"),) * 2 for each in members_of(self._model)]

    def of(self, minutes: Minutes, keep: bool) -> np.ndarray:
        """A minute that has not ended is scored again and again, and so is not to be kept."""
        rows, votes = np.arange(len(minutes)), []
        for number, member in enumerate(members_of(self._model)):
            if isinstance(member, HomePredictor):
                earlier, last = self._pasts[number]
                shares = np.vstack([earlier, member.shares(minutes, rows)])
                smoothed = member.smoothed(shares) if member.smoothing else shares
                scores = member.scored(smoothed[len(earlier) :], minutes.slices.hours)
                if member.switch_cost:
                    scores = with_neighbours(np.vstack([last, scores]), member.switch_cost, False)[len(last) :]
                if keep:
                    self._pasts[number] = shares[-1 - int(SMOOTHING_REACH * member.smoothing) :], scores[-1:]
            else:
                scores = member.scores(minutes, rows)
            votes.append((scores, member.classes))
        return self._model.mix(votes)[0] if isinstance(self._model, Average) else votes[0][0]
