"""Rough seconds for one fit and its validation, on one core.

They set the default number of candidates and the size of a batch. They are formulas, never timings, so that
a search is the same on every machine.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from scipy import sparse

from hdatune.methods.baselines.kernel_ridge import KernelRidge
from hdatune.methods.domain import WIDE
from hdatune.methods.transfer.hfa import HFA
from hdatune.methods.transfer.shfa import SHFA
from hdatune.tasks.task import Task


@dataclass(frozen=True)
class Size:
    """Rows count labelled ones. ``stored`` is the mean number of values stored in a target row."""

    rows: int
    columns: int
    stored: float
    classes: int
    validation_rows: int
    source_rows: int
    source_columns: int
    unlabelled_rows: int = 0

    @property
    def is_text(self) -> bool:
        """Whether it is wide and sparse, so that scaling columns would only magnify the rare ones."""
        return self.columns > WIDE and self.stored < self.columns

    @classmethod
    def of(cls, task: Task, shape: tuple[int, int], sources: list[tuple[int, int]], most_unlabelled: int) -> "Size":
        """``shape`` and ``sources`` give the labelled rows and the columns of the target and of each source."""
        problem, (rows, columns) = task.splits[-1].problem, shape
        X = problem.features
        return cls(
            rows=rows,
            columns=columns,
            stored=X.size / X.shape[0] if sparse.issparse(X) else columns,
            classes=max([len(problem.labels.classes), *(len(source.classes) for source in task.sources)]),
            validation_rows=max((len(fold.validation) for fold in problem.folds), default=0),
            source_rows=max((each[0] for each in sources), default=0),
            source_columns=max((each[1] for each in sources), default=0),
            unlabelled_rows=min(len(problem.training) - rows, most_unlabelled),
        )


def _validation(size: Size) -> float:
    return 1e-3 + 3e-10 * size.validation_rows * size.stored * size.classes


def scp(size: Size) -> float:
    rank = min(size.rows, size.columns, WIDE) + min(size.source_rows, size.source_columns, WIDE)
    width = size.columns + size.source_columns
    return _validation(size) + 1e-3 + rank * size.classes * (5e-7 + 1e-8 * size.classes) + 5e-8 * width * size.classes


def lda(size: Size) -> float:
    if size.columns <= WIDE:
        return _validation(size) + 1e-3 + size.rows * size.columns * (3e-8 + 1.5e-10 * size.columns)
    if size.rows + size.unlabelled_rows >= 625:  # so that each fold has rows enough to be cut to 100 dimensions
        return _validation(size) + 1e-3 + 4.5e-6 * size.rows
    return _validation(size) + 1e-3 + size.rows * size.columns * (3e-8 + 1.5e-10 * size.rows)


def linear(size: Size) -> float:
    return _validation(size) + 0.01 + 2e-8 * (size.rows * size.stored + 20 * size.columns) * size.classes


def svm(size: Size) -> float:
    return _validation(size) + 0.005 + 3e-7 * size.rows * size.stored * size.classes


def trees(size: Size) -> float:
    return 0.1 + 1.5e-5 * size.rows * size.columns**0.5 + 3e-5 * size.validation_rows


def _code_columns(size: Size) -> int:
    return min(2 ** (size.classes - 1) - 1, 70)


def svm_ecoc(size: Size) -> float:
    return _validation(size) + _code_columns(size) * (1.5e-3 + 1.5e-7 * size.rows * size.stored)


def shfr_ecoc(size: Size) -> float:
    """Candidates share the source's SVMs. There is a lasso for each target feature in use."""
    lassos = min(size.columns, size.rows * size.stored)
    return svm_ecoc(size) + lassos * (3e-5 + 5e-9 * _code_columns(size) ** 2 * min(size.source_columns, 500))


def brf(size: Size) -> float:
    per_value = 1.2e-5 + 5e-5 * size.stored / size.columns
    return 0.15 + per_value * size.rows * size.columns**0.5 + 3e-5 * size.validation_rows


def shda_rf(size: Size) -> float:
    """Candidates share the forests that give the pivots, but each fold grows the target's anew."""
    return brf(size) + brf(replace(size, rows=size.rows + size.source_rows))


def shfr_rf(size: Size) -> float:
    return shda_rf(size) + 0.05 * size.classes * brf(size)


def lsdhtl(size: Size) -> float:
    """Ten sweeps in at most 100 dimensions, then one of two classifiers on both domains' rows."""
    rows = size.rows + size.source_rows
    both = Size(rows, size.columns if size.columns <= WIDE else 100, 0, size.classes, size.validation_rows, 0, 0)
    return 0.03 + 4e-5 * min(rows, 200 * size.classes) + (lda(both) + trees(both)) / 2


def _subspace(size: Size, fixed: float, per_row: float) -> float:
    """In at most 100 dimensions a domain. Candidates share the reduction to those, and DAMA's neighbours."""
    return _validation(size) + fixed + per_row * (size.rows + size.source_rows)


def hemap(size: Size) -> float:
    return _subspace(size, 0.01, 4e-5)


def dama(size: Size) -> float:
    return _subspace(size, 0.01, 1.5e-5)


def cohtl(size: Size) -> float:
    return _subspace(size, 0.015 * size.classes, 2e-5)


def cdspp(size: Size) -> float:
    return _subspace(size, 0.02, 2e-5)


def mmdt(size: Size) -> float:
    source_values = size.source_rows * (size.stored if size.is_text else size.source_columns)
    return _validation(size) + 0.03 * size.classes + 5e-7 * size.classes * (size.rows * size.stored + source_values)


def _kernel(size: Size, rows: int, others: int) -> float:
    """Of so many rows with so many others."""
    return rows * others * (1.5e-8 + size.stored * (4e-9 if size.is_text else 4e-11))


def kernel_ridge(size: Size) -> float:
    rows = min(size.rows, KernelRidge().max_rows)
    return 2e-3 + _kernel(size, rows, rows + size.validation_rows) + 1e-11 * rows**3


def hfa(size: Size) -> float:
    rows, source_rows = (min(each, HFA().max_rows) for each in (size.rows, size.source_rows))
    return kernel_ridge(size) + size.classes * (1e-3 + 2e-8 * (rows + source_rows) ** 2)


def shfa(size: Size) -> float:
    rows = sum(min(each, SHFA().max_rows) for each in (size.rows + size.unlabelled_rows, size.source_rows))
    return kernel_ridge(size) + 3e-10 * rows**3 + size.classes * (0.01 + 1.5e-7 * rows**2)


def home_alone(size: Size) -> float:
    return 1.5 * trees(size)


def home(size: Size) -> float:
    return home_alone(size) + home_alone(replace(size, rows=size.rows + size.source_rows))


def self_training(cost: Callable[[Size], float], size: Size, factorises: bool) -> float:
    """One round: a fit on all rows, and their scores. What candidates would share of it must be worked out anew."""
    everything = size.rows + size.unlabelled_rows
    factorising = everything * size.stored * (1e-6 if size.is_text else 2e-10 * min(size.columns, WIDE))
    return cost(replace(size, rows=everything, validation_rows=everything)) + factorises * factorising
