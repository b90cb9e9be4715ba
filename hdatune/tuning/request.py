"""Which methods the user asked for, with which spaces, and what of that suits the task."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hdatune.errors import InputError, listing
from hdatune.models.registry import METHODS, method_named
from hdatune.tasks.task import Task
from searchspaces import Choice, Dimension, MethodSpace, Space, SpaceError, home_features, load_space


@dataclass(frozen=True)
class Request:
    """The checked space, and the methods of it that are searched. ``named`` says that the user chose them."""

    space: Space
    methods: list[str]
    named: bool
    is_default: bool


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
    offered = [name for name in space.methods if space_name != "default" or METHODS[name].in_default]
    searched = [name for name in METHODS if name in (methods or offered)]
    return Request(space, searched, named=bool(methods), is_default=space_name == "default")


def suit(request: Request, task: Task, causal: bool) -> Request:
    """Keep the methods that can work on the task, with a space for each of those, the controls included."""
    obstacles = {name: _obstacle(name, task) for name in METHODS}
    methods = [name for name in request.methods if not obstacles[name]]
    if not methods or (request.named and methods != request.methods):
        raise InputError(next(filter(None, map(obstacles.get, request.methods))))
    spaces = {}
    for name, default in load_space("default").methods.items():
        if obstacles[name] or not (name in methods or METHODS[name].in_default):
            continue
        method, is_own = METHODS[name], name in request.space.methods and not request.is_default
        dimensions = dict((request.space.methods[name] if is_own else default).dimensions)
        if not task.is_homes and (misplaced := dimensions.keys() & method.home_parameters.keys()):
            raise InputError(f"The space of {name} has {listing(sorted(misplaced))}, which only homes have.")
        if task.is_homes and not is_own and not method.for_homes:
            dimensions |= home_features(method.transfers).dimensions
        if causal:
            dimensions["look_ahead"] = Dimension(Choice((False,), False, is_grid=True))
        spaces[name] = MethodSpace(dimensions)
    return replace(request, space=replace(request.space, methods=spaces), methods=methods)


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
