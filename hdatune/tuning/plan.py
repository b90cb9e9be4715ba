"""How many candidates each method gets."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from hdatune.errors import InputError
from hdatune.models.candidate import TARGET_ONLY, TRANSFER
from hdatune.models.costs import Size, self_training
from hdatune.models.method import EVERYWHERE, Method, OverlapMethod
from hdatune.models.registry import method_named, precedence
from hdatune.tasks.task import Task
from hdatune.tuning.search_space import SearchSpace, self_training_rounds
from searchspaces import Choice, Dimension, MethodSpace

if TYPE_CHECKING:  # Ray's process needs a plan, but no reader of files
    from hdatune.kinds import Kind

# Estimated seconds that a method may take over all splits, and its fewest and most candidates.
FULL_BUDGET = (8.0, 4, 96)
SMALL_BUDGET = (3.0, 2, 16)
# To reach its fewest candidates, a method may take so many times its allowance.
LARGEST_OVERRUN = 2
# A method that need not run is left out if one candidate would take longer than this.
DEAREST_SECONDS = 120.0
# A method's opening is a third of its candidates, within these bounds.
SMALLEST_OPENING, LARGEST_OPENING = 3, 24


@dataclass(frozen=True)
class Budget:
    """One method's share of every split's search. ``seconds`` is the estimate for one fit.

    Its candidates have the ``ids`` in turn. Each extension of the search adds a range, so that no id ever changes.
    With an ``opening``, it is sure of only so many: a `Race` decides which method gets the others.
    """

    method: str
    role: str
    space: MethodSpace
    adaptive: bool
    eligible: bool
    count: int
    seconds: float
    is_control: bool = False
    ids: tuple[range, ...] = ()
    opening: int | None = None

    def all_ids(self) -> Iterator[int]:
        return chain(*self.ids)

    def describe(self) -> dict[str, Any]:
        ids = [[each.start, each.stop] for each in self.ids]
        return {**vars(self), "space": self.space.describe(), "ids": ids}

    @classmethod
    def restore(cls, described: dict[str, Any], own_names: Container[str] = ()) -> "Budget":
        space, ids = MethodSpace.restore(described["space"]), tuple(range(*each) for each in described["ids"])
        if described["method"] not in own_names:
            method_named(described["method"]).check(space)
        if space.is_too_large:
            raise TypeError("a grid is past its limit")
        return cls(**{**described, "space": space, "ids": ids})


def make_plan(
    search: SearchSpace, kind: "Kind", task: Task, candidates: int | None, per_method: int | None = None
) -> list[Budget]:
    """Share ``candidates`` among the searched methods, equally if the user chose them, and give each control a few.

    The ``search`` is already adapted to the task.
    """
    transfer = [name for name in search.methods if search.method(name).transfers]
    target_only = [name for name in search.methods if name not in transfer]
    searched = search.methods if search.named else transfer if search.compares(task) else target_only or transfer
    extras = [name for name in transfer if search.is_open and not _is_promised(search.method(name), task)]
    extras += [name for name in transfer if search.is_open and kind.is_competitive and search.method(name).is_variant]
    # Whoever names a method, a space or a number of candidates wants a search, however few the labels.
    if kind.is_competitive and (not search.is_open or candidates or per_method):
        task = replace(task, effort=1.0)
    budget_for = partial(_budget, search, task, kind.size(task), kind.fewest_candidates)
    plan = [budget_for(name, SMALL_BUDGET if name in extras else FULL_BUDGET, eligible=True) for name in searched]
    if search.is_open:
        plan = _affordable(search, plan, task)
    if search.named and candidates is not None and candidates < len(searched):
        raise InputError(f"--candidates {candidates} is too few to try each of the {len(searched)} methods named.")
    if per_method and _folds(task):
        plan = [replace(each, count=int(min(per_method, each.space.count()))) for each in plan]
    if candidates is not None and _folds(task):
        shared = _share(plan, [0] * len(plan), candidates, equally=search.named or not search.built_in)
        plan = [each for each in shared if each.count]

    if search.compares(task):
        names = [name for name in search.space.methods if not search.method(name).transfers and name not in searched]
        controls = [budget_for(name, SMALL_BUDGET, eligible=not search.named) for name in names]
        plan += [replace(each, is_control=True) for each in _affordable(search, controls, task)]
    if search.is_open and kind.is_competitive:
        plan = [
            replace(each, opening=min(max(each.count // 3, SMALLEST_OPENING), LARGEST_OPENING, each.count))
            for each in plan
        ]
    return _numbered(sorted(plan, key=lambda each: precedence(each.method)), 0)


def _is_promised(method: Method, task: Task) -> bool:
    """Those with a head start are. So are SCP and LSDHTL-WIA, unless there are shared columns, which they ignore."""
    return bool(method.head_start) or (method.transfers and method.default_on == EVERYWHERE and not any(task.shared))


def _affordable(search: SearchSpace, plan: list[Budget], task: Task) -> list[Budget]:
    """The cheapest method always runs, as do the promised ones.

    Where columns are shared, a method that ignores them seldom wins on few labels, so it may cost that much less.
    """
    cheapest = min((each.seconds for each in plan), default=0)

    def is_affordable(budget: Budget, method: Method) -> bool:
        share = task.effort if any(task.shared) and not isinstance(method, OverlapMethod) else 1
        bound = max(cheapest, share * DEAREST_SECONDS / max(_folds(task), 1))
        return budget.seconds <= bound or _is_promised(method, task)

    return [each for each in plan if is_affordable(each, search.method(each.method))]


def extend_plan(plan: list[Budget], task: Task, candidates: int, equally: bool) -> list[Budget]:
    """Raise the number of searched candidates to ``candidates``. The controls stay as they are."""
    searched = [each for each in plan if not each.is_control]
    present = sum(each.count for each in searched)
    if candidates == present:
        return plan
    if candidates < present:
        raise InputError(f"--candidates is the new total, and this search has {present:,} already. Give more.")
    grown = {each.method: each for each in _share(searched, [each.count for each in searched], candidates, equally)}
    if not _folds(task) or sum(each.count for each in grown.values()) == present:
        cause = "every point of its space is in it" if _folds(task) else "its labels allow no validation"
        raise InputError(f"This search cannot be extended: {cause}.")
    return _numbered([grown.get(each.method, each) for each in plan], control_id(plan) + 1)


def control_id(plan: list[Budget]) -> int:
    """The shuffled-source control follows the last candidate."""
    return max(each.ids[-1].stop for each in plan)


def planned(plan: list[Budget], folds: list[int]) -> int:
    """Count the candidates of all splits. One without folds has only each method's defaults."""
    return sum(budget.count if n_folds else 1 for budget in plan for n_folds in folds)


def _numbered(plan: list[Budget], next_id: int) -> list[Budget]:
    numbered = []
    for budget in plan:
        new = range(next_id, next_id + budget.count - sum(map(len, budget.ids)))
        numbered.append(replace(budget, ids=(*budget.ids, new)) if new else budget)
        next_id = new.stop
    return numbered


def _folds(task: Task) -> int:
    return sum(len(split.problem.folds) for split in task.splits)


def _budget(
    search: SearchSpace, task: Task, size: Size, least: int, name: str, limits: tuple[float, int, int], eligible: bool
) -> Budget:
    method, space = search.method(name), search.space.methods[name]
    role = TRANSFER if method.has_source(task) else TARGET_ONLY
    if role == TRANSFER and "source" in method.parameters:
        space = _with_sources(name, space, len(task.sources))
    seconds = method.seconds(size) + self_training_rounds(space) * self_training(method.seconds, size, method.transfers)
    allowance, fewest, most = limits
    if not _folds(task):
        count = 1
    elif space.is_grid:
        count = int(space.count())
    else:
        affordable = allowance / (seconds * _folds(task))
        usual = min(max(affordable, min(fewest, LARGEST_OVERRUN * affordable)), most)
        count = int(min(max(task.effort * usual, least), space.count()))
    is_adaptive = search.space.sampler == "tpe" and not space.is_finite
    return Budget(name, role, space, is_adaptive, eligible, count, seconds)


def _with_sources(method: str, space: MethodSpace, n_sources: int) -> MethodSpace:
    """These methods take one source, so which of several is a parameter like any other."""
    if "source" in space.dimensions:
        if (largest := max(space.dimensions["source"].values.extremes())) > n_sources:
            raise InputError(f"The space of {method} asks for source {largest}, but {n_sources} are given.")
        return space
    if n_sources == 1:
        return space
    return MethodSpace(
        {**space.dimensions, "source": Dimension(Choice(tuple(range(1, n_sources + 1)), 1, is_grid=True))}
    )


def _share(plan: list[Budget], counts: list[int], candidates: int, equally: bool) -> list[Budget]:
    """Raise ``counts`` to a sum of ``candidates``: ``equally`` or in the plan's proportions, as far as spaces go."""
    limits, weights = [budget.space.count() for budget in plan], [1 if equally else each.count for each in plan]
    for _ in range(int(min(candidates, sum(limits))) - sum(counts)):
        unfilled = (index for index, limit in enumerate(limits) if counts[index] < limit)
        counts[min(unfilled, key=lambda index: counts[index] / weights[index])] += 1
    return [replace(budget, count=count) for budget, count in zip(plan, counts, strict=True)]
