"""How far a search on tables that share columns may trust its validation."""

from dataclasses import replace

from hdatune.methods.domain import UNLABELLED
from hdatune.tasks.task import Task

# The margin is worth so many labelled rows. The noise in a difference of scores has a variance of about 1 / rows, and
# the lead that should overturn a prior belief is in proportion to that.
MARGIN_ROWS = 4
AMPLE_LABELS = 2000


def count_labels(task: Task) -> int:
    """Count the labelled rows that the final model learns from."""
    problem = task.splits[-1].problem
    return int((problem.labels.codes[problem.training] != UNLABELLED).sum())


def cautious(task: Task) -> Task:
    """With few labels, the methods that need no tuning are hard to displace, and little is spent on trying."""
    if not any(task.shared):
        return task
    labels = count_labels(task)
    return replace(task, margin=MARGIN_ROWS / max(labels, MARGIN_ROWS), effort=min(labels / AMPLE_LABELS, 1))
