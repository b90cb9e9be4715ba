"""Scoring a configuration that somebody else's searcher has chosen, on the folds of a search."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from hdatune.errors import InputError
from hdatune.evaluation.cross_validation import out_of_fold, running_mean, scored_folds
from hdatune.models.candidate import Candidate
from hdatune.models.fitters.base import Fitter
from hdatune.models.own.method import OwnMethod
from searchspaces import SpaceError, load_space


@dataclass(frozen=True)
class Objective:
    """One ``method`` in its ``role``, on the only problem of a ``fitter``. ``fixed`` overrules a configuration."""

    fitter: Fitter
    method: str
    role: str
    fixed: dict[str, Any]

    def reports(self, config: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """Yield the metrics after each fold. Only the last has ``final_score``."""
        candidate, scores = Candidate(0, self.role, self.method, self._checked(config) | self.fixed), []
        n_folds = len(scored_folds(self.fitter.problems[0], self.fitter.metric))
        for fold in out_of_fold(self.fitter, candidate, 0):
            scores.append(fold.score(self.fitter.metric))
            metrics = {"score": running_mean(scores), "fold_score": scores[-1], "folds": len(scores)}
            yield metrics | ({"final_score": metrics["score"]} if len(scores) == n_folds else {})

    def _checked(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """Read it as `search` would read it in a space, so that the two agree, and no misspelt name is passed over."""
        method = self.fitter.method(self.method)
        try:
            space = load_space({"methods": {self.method: config}}).methods[self.method]
        except SpaceError as error:
            raise InputError(str(error)) from None
        method.check(space := method.spelt(space) if isinstance(method, OwnMethod) else space)
        if space.count() != 1:
            raise InputError(f"A configuration has one value for each parameter, unlike {dict(config)}.")
        return space.defaults()
