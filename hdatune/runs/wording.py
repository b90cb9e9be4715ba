"""The sentences of a result: its verdict and its notes."""

import numpy as np

from hdatune.errors import listing
from hdatune.evaluation.finalists import Finalists
from hdatune.evaluation.leaderboard import Leaderboard
from hdatune.evaluation.verdict import SETTLING_MARGIN, Gain, verdict
from hdatune.methods.domain import UNLABELLED
from hdatune.metrics import METRIC_NAMES, is_defined
from hdatune.models.candidate import FAILED, SHUFFLED_SOURCE, TARGET_ONLY, TRANSFER
from hdatune.tasks.homes.minutes import DAY_MINUTES, Minutes
from hdatune.tasks.task import Task


def verdict_sentence(task: Task, gains: dict[str, Gain]) -> str:
    def points(gain: Gain) -> str:
        return f"{100 * gain.difference:+.1f} points (95% interval {100 * gain.low:+.1f} to {100 * gain.high:+.1f})"

    alone, shuffled = gains[TARGET_ONLY], gains[SHUFFLED_SOURCE]
    rows = "the test rows" if task.basis == "test" else "rows held out from the whole search"
    measured = (
        f"on {rows}, transfer's {METRIC_NAMES[task.metric]} is {points(alone)} against the best target-only model"
    )
    outcome, source = verdict(alone, shuffled), _sources(task).replace("the", "The", 1)
    if outcome == "helped":
        return f"{source} helped: {measured}, and {points(shuffled)} against a source with shuffled labels."
    if outcome == "hurt":
        return f"Transfer hurt: {measured}."
    if alone.low > 0:
        measured += (
            f", but only {points(shuffled)} against a source with shuffled labels, so the gain may be the method's own"
        )
    if (doubtful := shuffled if alone.low > 0 else alone).is_unsettled:
        return f"There are too few labels to tell whether {_sources(task)} helped: {measured}. {_need(task, doubtful)}"
    return f"{source} made no measurable difference: {measured}."


def _need(task: Task, gain: Gain) -> str:
    """An interval narrows with the square root of its units."""
    parts = [split.held_out for split in task.splits if split.held_out]
    held, codes = np.concatenate([part.rows for part in parts]), task.splits[-1].problem.labels.codes
    count, noun = float(len(np.union1d(held, np.flatnonzero(codes != UNLABELLED)))), "rows"
    if isinstance(task.rows, Minutes):
        count, noun = count / DAY_MINUTES, "days"
    elif (groups := len(np.unique(np.concatenate([part.units for part in parts])))) < len(held):
        count, noun = count * groups / len(held), "groups"
    present, needed = max(round(count), 1), count * (gain.margin / SETTLING_MARGIN) ** 2
    step = 10 ** max(int(np.log10(needed / 2)), 0)
    enough = max(int(np.ceil(needed / step)) * step, present + 1)
    # Only the held-out groups are known, so the number of all is an estimate.
    instead = "" if noun == "groups" and task.basis == "test" else f", rather than {present:,},"
    return f"About {enough:,} labelled {noun}{instead} would tell it to within {100 * SETTLING_MARGIN:.0f} points."


def _sources(task: Task) -> str:
    return " and ".join(["the source"] * bool(task.sources) + ["the simulated residents"] * bool(task.simulation))


def why_unknown(task: Task, leaderboard: Leaderboard) -> str:
    if not (task.sources or task.simulation):
        return "No source was given, so this is a target-only model and there is no verdict on transfer."
    if not leaderboard.roles[TRANSFER]:
        return "No transfer method was searched, so whether the source helps is unknown."
    if task.shared and len(shown := task.splits[-1].problem.labels.classes) == 1:
        return (
            f"Every label of the target is '{listing(shown)}', which leans the model towards that class and cannot "
            "check it, so how well it works is unknown. Label some rows of each class, and search again, to find out."
        )
    if not task.is_labelled:
        return (
            f"The target has no labels to learn from or to check against, so the model rests on {_sources(task)} "
            "alone, and how well it works is unknown. "
            f"Label {'some rows of each class, and search again,' if task.shared else 'a whole day'} to find out."
        )
    if not task.is_validated and len(task.splits[-1].problem.answered):
        return (
            f"Answers teach the model but are no fair test of it, so whether {_sources(task)} helped is unknown. "
            "Label a whole day to find out."
        )
    if task.basis == "none" or not task.is_validated:
        is_home = isinstance(task.rows, Minutes)
        least = "a whole day" if is_home else "two rows of each class, and a verdict usually some hundreds in all"
        return (
            "Too few target rows are labelled to choose and compare models, so whether the source helped is unknown: "
            f"there are too few labels to tell. A score takes {least}."
        )
    if not any(_held_out_defined(task)):
        return (
            f"The held-out rows have only one class, which gives no {METRIC_NAMES[task.metric]}, so whether the source "
            "helped is unknown."
        )
    return "One side of the comparison has no candidate that could be fitted, so whether the source helped is unknown."


def fold_notes(task: Task, finalists: Finalists) -> list[str]:
    notes = list(finalists.remarks)
    problem = task.splits[-1].problem
    if not problem.folds and task.is_labelled:
        notes.append("The labels allow no validation fold, so the model has its default parameters.")
    untuned = [number for number, split in enumerate(task.splits[:-1], 1) if not split.problem.folds]
    if untuned and task.basis == "outer_split" and len(untuned) == len(task.splits) - 1:
        notes.append("With so few labels the outer folds are not tuned: held-out scores are of each method's defaults.")
    elif untuned:
        notes.append(f"These held-out folds had too few labels for validation, and used defaults: {listing(untuned)}.")
    return notes


def _held_out_defined(task: Task) -> list[bool]:
    return [is_defined(task.metric, split.held_out.labels) for split in task.splits if split.held_out]


def metric_notes(task: Task) -> list[str]:
    """Say where the metric was not defined, for want of a second class."""
    problem, name, notes = task.splits[-1].problem, METRIC_NAMES[task.metric], []
    validated = [is_defined(task.metric, problem.labels.codes[fold.validation]) for fold in problem.folds]
    for noun, defined in (("validation", validated), ("held-out", _held_out_defined(task))):
        if any(defined) and not all(defined):
            notes.append(
                f"Only {sum(defined)} of the {len(defined)} {noun} folds had rows of two classes, and the {name} is "
                "that of those alone."
            )
        elif defined and not any(defined):
            outcome = "every candidate scored as by chance" if noun == "validation" else f"they have no {name}"
            notes.append(
                f"The {noun} rows of each fold have only one class, so {outcome}. Label more rows of the rare "
                "classes, or choose another --metric."
            )
    return notes


def failure_notes(leaderboards: list[Leaderboard]) -> list[str]:
    failed = [trial for split in leaderboards for trial in split.notable if trial.status == FAILED]
    if not failed:
        return []
    first, count = min(failed, key=lambda trial: trial.id), sum(split.failures for split in leaderboards)
    return [f"Failed candidates: {count}; candidates.jsonl has the causes. One of {first.method}: {first.error}"]
