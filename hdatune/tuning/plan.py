"""How many candidates each method gets."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from hdatune.errors import InputError, listing
from hdatune.models.candidate import TARGET_ONLY, TRANSFER
from hdatune.models.costs import Size
from hdatune.models.registry import METHODS, method_named
from hdatune.tasks.task import Task
from searchspaces import Choice, Dimension, MethodSpace, Space, SpaceError, load_space

MOST_POINTS = 1_000_000
# Estimated seconds that a method may take over all splits, and its fewest and most candidates.
SEARCHED_BUDGET = (8.0, 4, 96)
CONTROL_BUDGET = (3.0, 2, 16)
# A control is left out if one candidate would take longer than this, unless it is the cheapest.
DEAREST_CONTROL_SECONDS = 120.0


@dataclass(frozen=True)
class Request:
    """The checked space, and the methods of it that are searched. ``named`` says that the user chose them."""

    space: Space
    methods: list[str]
    named: bool


@dataclass(frozen=True)
class Allotment:
    """One method's share of every split's search. ``seconds`` is the estimate for one fit."""

    method: str
    role: str
    space: MethodSpace
    adaptive: bool
    eligible: bool
    count: int
    seconds: float
    first_id: int = 0


def read_request(space_name: str | os.PathLike[str], methods: Sequence[str]) -> Request:
    for name in methods:
        method_named(name)
    try:
        space = load_space(space_name)
    except SpaceError as error:
        raise InputError(str(error)) from None
    for name, method_space in space.methods.items():
        method_named(name).check(method_space)
    if absent := [name for name in methods if name not in space.methods]:
        raise InputError(
            f"The space '{space_name}' has nothing for {listing(absent)}; it has {listing(space.methods)}. "
            "Name one of those, or use another space."
        )
    return Request(space, [name for name in METHODS if name in (methods or space.methods)], named=bool(methods))


def compares(request: Request, task: Task) -> bool:
    """Whether the search has a transfer method and a source for it."""
    return bool(task.sources) and any(METHODS[name].transfers for name in request.methods)


def make_plan(request: Request, task: Task, candidates: int | None) -> list[Allotment]:
    """Share ``candidates`` among the searched methods, and give each target-only control a small search."""
    transfer = [name for name in request.methods if METHODS[name].transfers]
    target_only = [name for name in request.methods if name not in transfer]
    searched = request.methods if request.named else transfer if compares(request, task) else target_only or transfer
    plan = [_allot(name, request.space, task, SEARCHED_BUDGET, eligible=True) for name in searched]
    if request.named and candidates is not None and candidates < len(searched):
        raise InputError(f"--candidates {candidates} is too few to try each of the {len(searched)} methods named.")
    if candidates is not None and _folds(task):
        plan = _share(plan, candidates)
    if any(allotment.count > MOST_POINTS and allotment.space.is_finite for allotment in plan):
        raise InputError(f"The grid has more than {MOST_POINTS:,} points. Make it smaller, or use ranges.")

    if compares(request, task):
        spaces = replace(request.space, methods={**load_space("default").methods, **request.space.methods})
        names = [name for name, method in METHODS.items() if not method.transfers and name not in searched]
        controls = [_allot(name, spaces, task, CONTROL_BUDGET, eligible=not request.named) for name in names]
        cheapest = min((control.seconds for control in controls), default=0)
        plan += [
            each
            for each in controls
            if each.seconds == cheapest or each.seconds * _folds(task) <= DEAREST_CONTROL_SECONDS
        ]

    numbered, next_id = [], 0
    for allotment in sorted(plan, key=lambda each: list(METHODS).index(each.method)):
        numbered.append(replace(allotment, first_id=next_id))
        next_id += allotment.count
    return numbered


def _folds(task: Task) -> int:
    return sum(len(split.problem.folds) for split in task.splits)


def _points(space: MethodSpace) -> float:
    return sum(1 for _ in islice(space.points(), MOST_POINTS + 1)) if space.is_finite else float("inf")


def _allot(name: str, spaces: Space, task: Task, budget: tuple[float, int, int], eligible: bool) -> Allotment:
    method, space = METHODS[name], spaces.methods[name]
    role = TRANSFER if method.transfers and task.sources else TARGET_ONLY
    if role == TRANSFER:
        space = _with_sources(name, space, len(task.sources))
    seconds = method.seconds(Size.of(task.splits[-1].problem, task.sources))
    allowance, fewest, most = budget
    if not _folds(task):
        count = 1
    elif space.is_grid:
        count = int(_points(space))
    else:
        count = int(min(max(allowance / (seconds * _folds(task)), fewest), most, _points(space)))
    return Allotment(name, role, space, spaces.sampler == "tpe" and not space.is_finite, eligible, count, seconds)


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


def _share(plan: list[Allotment], candidates: int) -> list[Allotment]:
    """Give each method one candidate, and the rest in proportion to the default counts, as far as its space goes."""
    counts, limits = [0] * len(plan), [_points(allotment.space) for allotment in plan]
    for _ in range(int(min(candidates, sum(limits)))):
        unfilled = (index for index, limit in enumerate(limits) if counts[index] < limit)
        counts[min(unfilled, key=lambda index: counts[index] / plan[index].count)] += 1
    return [replace(allotment, count=count) for allotment, count in zip(plan, counts, strict=True) if count]
