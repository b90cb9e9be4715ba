"""Which methods are searched, and which values their parameters may take."""

import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from hdatune.errors import InputError, listing
from hdatune.models.method import Method
from hdatune.models.registry import METHODS, method_named
from hdatune.tasks.task import Task
from searchspaces import BUILT_IN, Choice, Dimension, MethodSpace, Space, SpaceError, amendments, load_space

if TYPE_CHECKING:  # Ray's process needs a plan, but no reader of files
    from hdatune.kinds import Kind

DEFAULT_SPACES = ("default", "self-trained")


@dataclass(frozen=True)
class SearchSpace:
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

    def compares(self, task: Task) -> bool:
        """Whether the search has a transfer method and a source for it."""
        return any(METHODS[name].has_source(task) for name in self.methods)

    def adapted(self, kind: "Kind", task: Task, causal: bool) -> "SearchSpace":
        """Keep the methods that can work on the task, with a space for each of those, the controls included."""
        obstacles = {name: _obstacle(method, kind, task) for name, method in METHODS.items()}
        usual = [name for name, method in METHODS.items() if not obstacles[name] and kind.name in method.default_on]
        methods = [name for name in self.methods if not obstacles[name] and (name in usual or not self.is_open)]
        if not methods or (self.named and methods != self.methods):
            raise InputError(next(filter(None, map(obstacles.get, self.methods))))
        if not self.named and any(METHODS[name].has_source(task) for name in methods):
            # Simulated residents are a source for the method home alone.
            methods = [name for name in methods if METHODS[name].has_source(task) or not METHODS[name].transfers]
        size = kind.size(task)
        # The controls make the same use of unlabelled rows as the searched methods.
        self_trains = self.self_trains and kind.is_competitive and size.unlabelled_rows >= size.classes
        taught, for_text = amendments("unlabelled") if self_trains else {}, amendments("text") if size.is_text else {}
        spaces = {}
        for name, default in load_space("default").methods.items():
            if name not in (*methods, *usual):
                continue
            is_given = name in self.space.methods and not self.is_default
            space = kind.adapt_space(METHODS[name], self.space.methods[name] if is_given else default, not is_given)
            dimensions = dict(space.dimensions)
            if name in taught and not is_given:
                dimensions |= taught[name].dimensions
            if name in for_text and (not is_given or self.built_in == "plain"):
                dimensions |= for_text[name].dimensions
            if self.is_open and "switch_cost" in METHODS[name].parameters:
                # The control tells whole episodes too, so that it differs from home by the source alone.
                dimensions["switch_cost"] = load_space("default").methods["home"].dimensions["switch_cost"]
            if causal:
                dimensions["look_ahead"] = Dimension(Choice((False,), False, is_grid=True))
            spaces[name] = MethodSpace(dimensions)
        return replace(self, space=replace(self.space, methods=spaces), methods=methods)

    def left_out(self, task: Task, planned: list[str]) -> list[str]:
        """Return the methods that would have run, had the plan been able to afford them."""
        wanted = self.space.methods if self.compares(task) else self.methods
        return [
            name
            for name, method in METHODS.items()
            if name in wanted
            and name not in planned
            and (not method.transfers or (method.has_source(task) and name in self.methods))
        ]


def read_search_space(space_name: str | os.PathLike[str], methods: Sequence[str]) -> SearchSpace:
    for name in methods:
        method_named(name)
    try:
        space = load_space(space_name, [*METHODS, *(name for each in METHODS.values() for name in each.parameters)])
    except SpaceError as error:
        raise InputError(str(error)) from None
    for name, method_space in space.methods.items():
        method_named(name).check(method_space)
    for name in sorted({*methods, *space.methods} - load_space("default").methods.keys()):
        raise InputError(f"The method {name} has no default space. Add searchspaces/default/{name}.yaml.")
    if absent := [name for name in methods if name not in space.methods]:
        raise InputError(
            f"The space '{space_name}' has nothing for {listing(absent)}; it has {listing(space.methods)}. "
            "Name one of those, or use another space."
        )
    offered = [name for name in space.methods if space_name not in DEFAULT_SPACES or METHODS[name].default_on]
    searched = [name for name in METHODS if name in (methods or offered)]
    return SearchSpace(space, searched, bool(methods), str(space_name) if space_name in BUILT_IN else None)


def self_training_rounds(space: MethodSpace) -> float:
    """The mean over the space."""
    dimension = space.dimensions.get("self_training")
    return 0 if dimension is None else statistics.mean(dimension.values.extremes())


def _obstacle(method: Method, kind: "Kind", task: Task) -> str | None:
    if kind.name not in method.kinds:
        return f"The method {method.name} is for {listing(method.kinds)}, not {kind.name}. See `hdatune methods`."
    if method.needs_target_labels and not task.is_labelled:
        return f"The method {method.name} needs labels in the target. Label a day of it, or use the method home."
    return None
