"""From what a user gives as a method, be it a name, a class or an instance, to the method."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import import_module, metadata
from importlib.machinery import PathFinder
from itertools import accumulate, count
from operator import attrgetter
from pathlib import Path
from typing import Any

from sklearn.base import clone
from sklearn.utils import get_tags

from hdatune.errors import InputError, excerpt, listing, unknown
from hdatune.models.method import Method
from hdatune.models.own.method import OwnMethod
from hdatune.models.own.parcel import COPY_PREFIX, import_from, search_last
from hdatune.models.own.sources import Source
from hdatune.models.registry import METHODS
from hdatune.utils.foreign_code import MethodError, foreign_code

ENTRY_POINTS = "hdatune.methods"
NEEDED = ("fit", "predict", "get_params", "set_params")
# An estimator that derives from BaseEstimator alone has no type.
KINDS = ("classifier", None)


def installed_methods() -> dict[str, str]:
    """Return the module:Class of each name that a package registers. Nothing is imported."""
    points = metadata.entry_points(group=ENTRY_POINTS)
    return {point.name: f"{point.module}:{point.attr}" for point in points if point.name not in METHODS}


def find_methods(given: Iterable[Any]) -> dict[str, Method]:
    """Return the methods by name. A mapping names its own."""
    found: dict[str, Method] = {}
    for each in given:
        for name, value in each.items() if isinstance(each, Mapping) else [(None, each)]:
            if name is not None and (not isinstance(name, str) or not name or name in METHODS or name in found):
                raise InputError(f"{excerpt(repr(name))} cannot name a method. Give a text that no other method has.")
            _add(find_method(value, name), found)
    return found


def _add(method: Method, known: dict[str, Method]) -> Method:
    """Another instance of a class that is ``known`` gets a number."""
    if method.name in known and isinstance(method, OwnMethod) and method.build != known[method.name].build:
        names = (f"{method.name}#{number}" for number in count(2))
        method = replace(method, name=next(name for name in names if name not in known))
    return known.setdefault(method.name, method)


def methods_meant(key: Any, known: dict[str, Method]) -> list[Method]:
    """Return what a key of a space stands for, which is from now on ``known``. A class stands for its instances too."""
    if isinstance(key, str) and key not in METHODS and (called := method_called(key, known)):
        return [called]
    if not isinstance(method := find_method(key), OwnMethod):
        return [_add(method, known)]
    own = [each for each in known.values() if isinstance(each, OwnMethod)]
    if isinstance(key, type):
        return [each for each in own if type(each.build.unfitted) is key] or [_add(method, known)]
    return [each for each in own if each.build == method.build] or [_add(method, known)]


def find_method(given: Any, name: str | None = None, folder: Path | None = None) -> Method:
    """A module is sought in the ``folder``, which by default is the working one, and then wherever Python looks."""
    if isinstance(given, Method):
        return given
    if not isinstance(given, str | type) and type(given).__module__ == "builtins":
        raise InputError(f"--method must be a name, a class or an estimator, not {excerpt(repr(given))}.")
    if not isinstance(given, str):
        reference = _reference(given if isinstance(given, type) else type(given))
        can_be_imported = isinstance(given, type) and "<" not in given.__qualname__ and given.__module__ != "__main__"
        return _wrapped(name or reference, given, reference if can_be_imported else None)
    if given in METHODS:
        if name is not None:
            raise InputError(f"{given} is a method of hdatune, so it cannot be given another name.")
        return METHODS[given]
    if ":" not in given:
        if given not in (installed := installed_methods()):
            error = unknown("method", given, [*METHODS, *installed])
            raise InputError(f"{error} A method of your own is named module:Class.")
        return _wrapped(name or given, _imported(installed[given], None), given)
    module, _, attribute = given.rpartition(":")
    if module.endswith(".py") or "/" in module:
        if not (file := Path(module).with_suffix(".py")).is_file():
            raise InputError(f"The method {excerpt(given)} is in no file: {file.absolute()} does not exist.")
        module, folder = file.stem, file.parent
    reference = f"{module}:{attribute}"
    estimator = _imported(reference, (folder or Path()).absolute())
    return _wrapped(name or reference, estimator, None if module == "__main__" else reference)


def method_called(name: str, known: Mapping[str, Method]) -> Method | None:
    """Return the one of those ``known`` that a space or a run means. A notebook's class needs no module's name."""
    module, _, attribute = name.rpartition(":")

    def is_meant(key: str) -> bool:
        own_module, _, own_attribute = key.rpartition(":")
        is_anywhere = module in ("", "__main__") or own_module in ("__main__", Path(module).stem)
        return bool(own_module) and own_attribute == attribute and is_anywhere

    meant = [name] if name in known else [*filter(is_meant, known)]
    return known[meant[0]] if len(meant) == 1 else None


def _reference(cls: type) -> str:
    """Name a class by the first package that offers it, as in sklearn.svm:SVC."""
    packages = accumulate(cls.__module__.split("."), "{}.{}".format)
    offering = (name for name in packages if getattr(sys.modules.get(name), cls.__name__, None) is cls)
    return f"{next(offering, cls.__module__)}:{cls.__name__ if '<' in cls.__qualname__ else cls.__qualname__}"


def _imported(reference: str, folder: Path | None) -> Any:
    module, _, attribute = reference.partition(":")
    if not all(part.isidentifier() for part in [*module.split("."), *attribute.split(".")]):
        raise InputError(f"'{excerpt(reference)}' is not of the form module:Class, as my_file:Mine is for my_file.py.")
    top = module.partition(".")[0]
    PathFinder.invalidate_caches()
    if folder and (spec := PathFinder.find_spec(top, [str(folder)])):
        if spec.has_location:  # a bare folder must not hide an installed package
            _prefer(folder, top, str(spec.origin))
        search_last(folder)
    try:
        with foreign_code(f"The method {reference} cannot be imported. "):
            imported = import_module(module)
    except MethodError as error:
        if isinstance(error.__cause__, ModuleNotFoundError) and f"{module}.".startswith(f"{error.__cause__.name}."):
            raise InputError(
                f"The method {reference} is not found: {folder or Path.cwd()} has no {module.replace('.', '/')}.py, "
                f"and no such module is installed. Give its file, as in folder/{top}.py:{attribute}."
            ) from None
        raise
    try:
        return attrgetter(attribute)(imported)
    except AttributeError:
        classes = [key for key, each in vars(imported).items() if isinstance(each, type) and hasattr(each, "fit")]
        raise InputError(
            f"{getattr(imported, '__file__', module)} has no {attribute}. Its estimators: {listing(classes) or 'none'}."
        ) from None


def _prefer(folder: Path, name: str, file: str) -> None:
    other = getattr(sys.modules.get(name), "__file__", None)
    if other and COPY_PREFIX in other:
        raise InputError(f"This process has imported a run's own copy of {name}. To use {file}, restart Python.")
    if name in sys.stdlib_module_names or (other and Path(other).exists() and not Path(other).samefile(file)):
        raise InputError(f"{file} has the name of another module, {other or name}. Rename it.")
    import_from(folder, name)


def _wrapped(name: str, given: Any, reference: str | None) -> OwnMethod:
    if missing := [each for each in NEEDED if not hasattr(given, each)]:
        raise InputError(
            f"The method {excerpt(name)} is no scikit-learn classifier: it has no {listing(missing)}. "
            "Derive its class from hdatune.TransferClassifier, or from ClassifierMixin and BaseEstimator."
        )
    rule = "Its __init__ must give each parameter a default, and store it unchanged under its own name"
    with foreign_code(f"The method {name} cannot be made, copied and pickled. {rule}. "):
        estimator = clone(given() if isinstance(given, type) else given)
        if hasattr(estimator, "__sklearn_tags__") and (kind := get_tags(estimator).estimator_type) not in KINDS:
            raise InputError(f"The method {name} is a {kind}, not a classifier.")
        if isinstance(given, type) and "random_state" in estimator.get_params():  # so that the search's seed holds
            estimator.set_params(random_state=None)
        method = OwnMethod.wrapping(name, estimator, reference)
    for source in (each for each in method.build.parcel.sources if each != Source.on_disk(each.name, each.location)):
        raise InputError(
            f"{source.location} has changed since Python imported it, so {name} is still the old code. "
            "Reload it with importlib.reload, or restart Python."
        )
    return method
