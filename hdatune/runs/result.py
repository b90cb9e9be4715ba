"""The content of result.json."""

from dataclasses import asdict
from typing import Any

import numpy as np

from hdatune.evaluation.finalists import Finalist, Finalists
from hdatune.evaluation.guessing import against_guessing
from hdatune.evaluation.jury import Jury
from hdatune.evaluation.leaderboard import Leaderboard
from hdatune.evaluation.learnt import describe_learnt
from hdatune.evaluation.predictions import Predictions
from hdatune.evaluation.reliability import reliability
from hdatune.evaluation.verdict import verdict
from hdatune.kinds import Kind
from hdatune.metrics import class_scores, is_defined, score
from hdatune.models.candidate import SHUFFLED_SOURCE, TARGET_ONLY, TRANSFER, Trial
from hdatune.models.predictor import top_share
from hdatune.runs.wording import failure_notes, fold_notes, metric_notes, verdict_sentence, why_unknown
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.splits import blocks
from hdatune.tasks.task import HeldOut, Task

ROLES = (TRANSFER, TARGET_ONLY, SHUFFLED_SOURCE)


def build_result(
    kind: Kind, task: Task, leaderboards: list[Leaderboard], finalists: list[Finalists], judged: Predictions, seed: int
) -> dict[str, Any]:
    pairs = zip(task.splits, finalists, strict=True)
    tested = [(split, split.held_out, outcome) for split, outcome in pairs if split.held_out is not None]
    jury = Jury(task, finalists, seed)
    role_scores = {role: jury.score(jury.best(role)) for role in ROLES}
    scored_roles = [role for role in ROLES if role_scores[role] is not None]
    gains = {}
    if len(scored_roles) == len(ROLES) and task.is_validated:
        gains = {role: jury.gain_over(role) for role in ROLES[1:]}

    own_score = jury.score([outcome.chosen for outcome in jury.outcomes])
    test, accuracy = None, None
    if task.basis == "test":
        test, accuracy = own_score, _mean([_score("accuracy", part, each.chosen) for _, part, each in tested])
    chosen = finalists[-1].chosen.trial
    return {
        "task": task.name,
        "kind": kind.name,
        "method": chosen.method,
        "params": chosen.params,
        "role": chosen.role,
        "members": [_describe(each) for each in members] if len(members := finalists[-1].members) > 1 else None,
        "metric": task.metric,
        "validation": chosen.score,
        "margin": round(task.margin, 4),
        "test": test,
        "test_error": None if accuracy is None else round(1 - accuracy, 12),
        "outer_split": own_score if task.basis == "outer_split" else None,
        **role_scores,
        "intervals": {role: jury.interval(role)._asdict() for role in scored_roles},
        "gain_over": {role: asdict(gain) for role, gain in gains.items()} or None,
        "verdict": verdict(*gains.values()) if gains else "unknown",
        "basis": task.basis if gains else "none",
        "summary": verdict_sentence(task, gains) if gains else why_unknown(task, leaderboards[-1]),
        "best_by_method": [
            {
                **_describe(each.trial),
                "held_out": jury.score([_like(each, outcome) for outcome in jury.outcomes]),
                "held_out_by_fold": [_score(task.metric, part, _like(each, outcome)) for _, part, outcome in tested],
            }
            for each in finalists[-1].all
        ],
        "folds": [
            {
                **_describe(outcome.chosen.trial),
                "held_out": _score(task.metric, part, outcome.chosen),
                "error": round(float(np.mean(part.labels != outcome.chosen.guess)), 12),
                **{role: _score(task.metric, part, outcome.best(role)) for role in ROLES},
                "rows": len(part.rows),
                **split.details,
            }
            for split, part, outcome in tested
        ],
        **_class_results(task, finalists[-1], judged),
        **_checks(task, finalists, judged, chosen.score if own_score is None else own_score),
        **kind.describe(task, finalists[-1].winning_model),
        "learnt_from": describe_learnt(task),
        "candidates": {role: leaderboards[-1].roles[role] for role in ROLES if leaderboards[-1].roles[role]},
        "notes": [
            *task.notes,
            *fold_notes(task, finalists[-1]),
            *metric_notes(task),
            *kind.notes(task, finalists[-1]),
            *failure_notes(leaderboards),
        ],
    }


def _score(metric: str, part: HeldOut, finalist: Finalist | None) -> float | None:
    if finalist is None or not is_defined(metric, part.labels):
        return None
    return score(metric, part.labels, finalist.guess_for(metric))


def _mean(scores: list[Any]) -> float | None:
    return round(float(np.mean(scores)), 12) if scores and None not in scores else None


def _checks(task: Task, finalists: list[Finalists], judged: Predictions, own_score: float | None) -> dict[str, Any]:
    """Hold the ``judged`` predictions against guessing, and against their confidence."""
    if judged.basis == "none" or own_score is None:
        return {"guessing": None, "reliability": None}
    if judged.basis == "validation":
        final, units = finalists[-1], blocks(judged.rows) if isinstance(task.rows, Minutes) else judged.rows
        confidence = np.concatenate([top_share(fold.scores, final.model.temperature) for fold in final.folds])
    else:
        parts = [split.held_out for split in task.splits if split.held_out]
        # Each of a home's folds numbers its units from 0.
        units = np.concatenate([part.units * len(parts) + number for number, part in enumerate(parts)])
        confidence = np.concatenate([outcome.chosen.confidence for outcome in finalists])
    return {
        "guessing": against_guessing(task.metric, own_score, judged.truth, judged.guess),
        "reliability": reliability(judged.truth == judged.guess, confidence, units),
    }


def _describe(trial: Trial) -> dict[str, Any]:
    return {"method": trial.method, "role": trial.role, "params": trial.params, "validation": trial.score}


def _like(finalist: Finalist, outcome: Finalists) -> Finalist | None:
    """Return the counterpart of a finalist in another split."""
    role, method = finalist.trial.role, finalist.trial.method
    if role == SHUFFLED_SOURCE:
        return outcome.best(role)
    return next((each for each in outcome.all if (each.trial.role, each.trial.method) == (role, method)), None)


def _class_results(task: Task, final: Finalists, judged: Predictions) -> dict[str, Any]:
    shown = set(task.splits[-1].problem.labels.classes)
    return {
        "per_class": class_scores(judged.truth, judged.guess, final.model.classes),
        "per_class_basis": judged.basis,
        "borrowed": [name for name in sorted(final.model.classes) if name not in shown],
        "sources": list(final.winning_model.sources),
    }
