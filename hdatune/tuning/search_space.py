"""Which methods are searched, and which values their parameters may take."""

import os
import statistics
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdatune.config import SearchOptions
from hdatune.errors import InputError, listing
from hdatune.models.method import Method, OverlapMethod
from hdatune.models.own.finding import find_methods, method_called, methods_meant
from hdatune.models.own.method import OwnMethod
from hdatune.models.registry import METHODS, precedence
from hdatune.runs import layout
from hdatune.tasks.task import Task
from hdatune.utils.options import as_list
from hdatune.utils.storage import read_versioned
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
    own: dict[str, OwnMethod] = field(default_factory=dict)

    @property
    def all_methods(self) -> dict[str, Method]:
        return METHODS | self.own

    def method(self, name: str) -> Method:
        return self.all_methods[name]

    def written(self, name: str) -> MethodSpace:
        """Return a method's space before it is adapted to any data: the one that was given, or else its default."""
        if name in self.space.methods:
            return self.space.methods[name]
        return self.own[name].default_space if name in self.own else load_space("default").methods[name]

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
        spaces = [self.written(name) for name in self.methods]
        is_asked = any(self_training_rounds(space) or "priors" in space.dimensions for space in spaces)
        return self.is_open or self.built_in == "self-trained" or is_asked

    def named_in(self, options: SearchOptions) -> SearchOptions:
        """Return the options without classes, instances and domains, which can be neither stored nor sent."""
        given = as_list(options.method)
        names = options.method if all(isinstance(each, str) and each in METHODS for each in given) else self.methods
        space: Any = {} if isinstance(options.space, Mapping) else options.space
        return options.model_copy(update={"method": names, "space": space})

    def compares(self, task: Task) -> bool:
        """Whether the search has a transfer method and a source for it."""
        return any(self.method(name).has_source(task) for name in self.methods)

    def adapted(self, kind: "Kind", task: Task, causal: bool) -> "SearchSpace":
        """Keep the methods that can work on the task, with a space for each of those, the controls included."""
        known = self.all_methods
        obstacles = {name: _obstacle(method, kind, task) for name, method in known.items()}
        usual = [name for name, method in METHODS.items() if not obstacles[name] and method.is_usual(kind.name, task)]
        methods = [name for name in self.methods if not obstacles[name] and (name in usual or not self.is_open)]
        if not methods or (self.named and methods != self.methods):
            raise InputError(next(filter(None, map(obstacles.get, self.methods))))
        if not self.named and any(known[name].has_source(task) for name in methods):
            # Simulated residents are a source for the method home alone.
            methods = [name for name in methods if known[name].has_source(task) or not known[name].transfers]
        size = kind.size(task)
        # The controls make the same use of unlabelled rows as the searched methods.
        self_trains = self.self_trains and kind.is_competitive and size.unlabelled_rows >= size.classes
        taught, for_text = amendments("unlabelled") if self_trains else {}, amendments("text") if size.is_text else {}
        spaces = {}
        if taught and self.built_in == "self-trained":
            taught = {**taught, **dict.fromkeys(self.own, taught["lda"])}
        for name in [*load_space("default").methods, *self.own]:
            if name not in (*methods, *usual):
                continue
            is_given = name in self.space.methods and not self.is_default
            space = kind.adapt_space(known[name], self.written(name), not is_given)
            dimensions = dict(space.dimensions)
            if name in taught and not is_given:
                dimensions |= taught[name].dimensions
            if name in for_text and (not is_given or self.built_in == "plain"):
                dimensions |= for_text[name].dimensions
            if self.is_open and "switch_cost" in known[name].parameters:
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


def read_search_space(written: str | os.PathLike[str] | Mapping[Any, Any], given: Sequence[Any]) -> SearchSpace:
    """The methods that are ``given``, and those of the space, may be the user's own, whose code is then imported."""
    named = find_methods(given)
    known = dict(named)
    if isinstance(written, Mapping):
        written = _with_names(written, known)
    try:
        space = load_space(written, [*METHODS, *(name for each in METHODS.values() for name in each.parameters)])
    except SpaceError as error:
        raise InputError(str(error)) from None
    built_in, spaces = str(written) if written in BUILT_IN else None, {}
    for key, method_space in space.methods.items():
        if not built_in and not isinstance(written, Mapping) and not method_called(key, named):
            _check_runs_space(Path(written).resolve(), key)
        method = methods_meant(key, known)[0]
        if method.name in spaces:
            raise InputError(f"The space has {method.name} twice.")
        spaces[method.name] = method.spelt(method_space) if isinstance(method, OwnMethod) else method_space
        method.check(spaces[method.name])
    own = {name: method for name, method in known.items() if isinstance(method, OwnMethod)}
    for name in sorted({*named, *spaces} - own.keys() - load_space("default").methods.keys()):
        raise InputError(f"The method {name} has no default space. Add searchspaces/default/{name}.yaml.")
    if built_in and (absent := [name for name in named if name not in (*spaces, *own)]):
        raise InputError(
            f"The space '{written}' has nothing for {listing(absent)}; it has {listing(spaces)}. "
            "Name one of those, or use another space."
        )
    # A target-only method of hdatune's may be there for its control.
    unused = [name for name in spaces if name not in named and (name in own or METHODS[name].transfers)]
    if not built_in and unused and (bare := named.keys() - spaces):
        warnings.warn(
            f"The space has {listing(unused)}, but nothing for {listing(sorted(bare))}, which keeps its usual space.",
            stacklevel=2,
        )
    offered = [name for name in spaces if built_in not in DEFAULT_SPACES or METHODS[name].default_on]
    searched = sorted(named or offered, key=precedence)
    return SearchSpace(replace(space, methods=spaces), searched, bool(named), built_in, own)


def _with_names(written: Mapping[Any, Any], known: dict[str, Method]) -> dict[Any, Any]:
    """A dict may have classes and instances as its methods. For one method, it may be just the parameters."""
    if "methods" not in written and len(known) == 1:
        return {"methods": dict.fromkeys(known, written)}
    if not isinstance(methods := written.get("methods"), Mapping):
        return dict(written)
    by_name = {}
    for key, parameters in methods.items():
        for name in [key] if isinstance(key, str) else [each.name for each in methods_meant(key, known)]:
            if name in by_name:
                raise InputError(f"The space has {name} twice.")
            by_name[name] = parameters
    return {**written, "methods": by_name}


def _check_runs_space(file: Path, name: str) -> None:
    """A run's best.yaml must bring no code along, and cannot tell the settings of an instance."""
    if name in METHODS or not (settings := file.parent / layout.SETTINGS).is_file() or not layout.is_run(file.parent):
        return
    origin = read_versioned(settings, layout.FORMAT_VERSION).get(layout.OWN_METHODS, {}).get(name, {})
    module = name.rpartition(":")[0]
    places = (Path(each).resolve() for each in (module, module.replace(".", "/")))
    if not origin.get("reference") or (module and any(place.is_relative_to(file.parent) for place in places)):
        raise InputError(f"{file} is a run's, and cannot load {name} by itself. Give that method again, as it was.")


def self_training_rounds(space: MethodSpace) -> float:
    """The mean over the space."""
    dimension = space.dimensions.get("self_training")
    return 0 if dimension is None else statistics.mean(dimension.values.extremes())


def _obstacle(method: Method, kind: "Kind", task: Task) -> str | None:
    if kind.name not in method.kinds:
        return f"The method {method.name} is for {listing(method.kinds)}, not {kind.name}. See `hdatune methods`."
    if method.needs_target_labels and not task.is_labelled:
        remedy = "some rows, or use the method source-prior" if task.shared else "a day of it, or use the method home"
        return f"The method {method.name} needs labels in the target. Label {remedy}."
    if isinstance(method, OverlapMethod) and method.has_source(task) and not any(task.shared):
        return (
            f"The method {method.name} needs a source that has some of the target's columns and two of its classes. "
            "`hdatune tables map` shows what was matched, in a file that you can correct and give to --mapping."
        )
    return None
