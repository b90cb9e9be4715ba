"""Which methods the user asked for, with which spaces, and what of that suits the task."""

import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hdatune.errors import InputError, listing
from hdatune.models.costs import Size
from hdatune.models.method import Default
from hdatune.models.registry import METHODS, method_named
from hdatune.tasks.task import Task
from searchspaces import (
    BUILT_IN,
    Choice,
    Dimension,
    MethodSpace,
    Space,
    SpaceError,
    amendments,
    home_features,
    load_space,
)

DEFAULT_SPACES = ("default", "self-trained")


@dataclass(frozen=True)
class Request:
    """The checked space, and the methods of it that are searched. ``named`` says that the user chose them."""

    space: Space
    methods: list[str]
    named: bool
    built_in: str | None

    @property
    def is_default(self) -> bool:
        return self.built_in in DEFAULT_SPACES

    @property
    def is_open(self) -> bool:
        """Whether hdatune picks the methods."""
        return self.is_default and not self.named

    @property
    def self_trains(self) -> bool:
        """A method that is named runs as its authors defined it, unless its space says otherwise."""
        spaces = [self.space.methods[name] for name in self.methods]
        is_asked = any(self_training_rounds(space) or "priors" in space.dimensions for space in spaces)
        return self.is_open or self.built_in == "self-trained" or is_asked


def read_request(space_name: str | os.PathLike[str], methods: Sequence[str]) -> Request:
    for name in methods:
        method_named(name)
    try:
        space = load_space(space_name, [*METHODS, *(name for each in METHODS.values() for name in each.parameters)])
    except SpaceError as error:
        raise InputError(str(error)) from None
    for name, method_space in space.methods.items():
        method_named(name).check(method_space)
    if absent := [name for name in methods if name not in space.methods]:
        raise InputError(
            f"The space '{space_name}' has nothing for {listing(absent)}; it has {listing(space.methods)}. "
            "Name one of those, or use another space."
        )
    offered = [
        name for name in space.methods if space_name not in DEFAULT_SPACES or METHODS[name].default != Default.NEVER
    ]
    searched = [name for name in METHODS if name in (methods or offered)]
    return Request(space, searched, bool(methods), str(space_name) if space_name in BUILT_IN else None)


def suit(request: Request, task: Task, causal: bool) -> Request:
    """Keep the methods that can work on the task, with a space for each of those, the controls included."""
    obstacles = {name: _obstacle(name, task) for name in METHODS}
    usual = [name for name, method in METHODS.items() if not obstacles[name] and method.runs_unnamed(task.is_homes)]
    methods = [name for name in request.methods if not obstacles[name] and (name in usual or not request.is_open)]
    if not methods or (request.named and methods != request.methods):
        raise InputError(next(filter(None, map(obstacles.get, request.methods))))
    size = Size.of(task)
    has_unlabelled = not task.is_homes and size.unlabelled_rows >= size.classes
    # The controls make the same use of unlabelled rows as the searched methods.
    taught = amendments("unlabelled") if request.self_trains and has_unlabelled else {}
    for_text, spaces = amendments("text") if size.is_text else {}, {}
    for name, default in load_space("default").methods.items():
        if name not in (*methods, *usual):
            continue
        method, is_given = METHODS[name], name in request.space.methods and not request.is_default
        dimensions = dict((request.space.methods[name] if is_given else default).dimensions)
        if not task.is_homes and (misplaced := dimensions.keys() & method.home_parameters.keys()):
            raise InputError(f"The space of {name} has {listing(sorted(misplaced))}, which only homes have.")
        if task.is_homes and not is_given and not method.for_homes:
            dimensions |= home_features(method.transfers).dimensions
        if name in taught and not is_given:
            dimensions |= taught[name].dimensions
        if name in for_text and (not is_given or request.built_in == "plain"):
            dimensions |= for_text[name].dimensions
        if causal:
            dimensions["look_ahead"] = Dimension(Choice((False,), False, is_grid=True))
        spaces[name] = MethodSpace(dimensions)
    return replace(request, space=replace(request.space, methods=spaces), methods=methods)


def self_training_rounds(space: MethodSpace) -> float:
    """The mean over the space."""
    dimension = space.dimensions.get("self_training")
    return 0 if dimension is None else statistics.mean(dimension.values.extremes())


def _obstacle(name: str, task: Task) -> str | None:
    method = METHODS[name]
    if method.for_homes and not task.is_homes:
        return f"The method {name} takes the logs of homes, not tables. `hdatune methods` lists the others."
    if not task.is_labelled and not (method.for_homes and method.transfers):
        return f"The method {name} needs labels in the target. Label a day of it, or use the method home."
    return None


def compares(request: Request, task: Task) -> bool:
    """Whether the search has a transfer method and a source for it."""
    return bool(task.sources) and any(METHODS[name].transfers for name in request.methods)
