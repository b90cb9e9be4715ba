"""The source files behind an object that is its author's own, as they were when Python imported them."""

import ast
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path
from typing import Self

# Wherever hdatune runs, these are there too.
PRESENT = {"", "__main__", "hdatune", "casas", "searchspaces", "cloudpickle", "joblib", *sys.stdlib_module_names}
LIBRARIES = ("site-packages", "dist-packages")

# For each imported file, the spec of its module, which a reload replaces, and its content when first seen.
_AS_IMPORTED: dict[Path, tuple[object, bytes]] = {}


@dataclass(frozen=True)
class Source:
    """The top-level module ``name``. ``files`` are by their paths in a folder of imports. Its place does not count."""

    name: str
    files: dict[str, bytes]
    location: Path = field(compare=False)

    @classmethod
    def on_disk(cls, name: str, location: Path) -> Self:
        """``location`` is a file, or a package's folder, which an editable install may call otherwise."""
        return cls(name, {path: file.read_bytes() for path, file in _files(name, location).items()}, location)

    @classmethod
    def as_imported(cls, name: str, location: Path) -> Self:
        """A file that is edited during a search must not be saved with a model that the old code made."""
        modules = (module for key, module in list(sys.modules.items()) if key.partition(".")[0] == name)
        specs = {Path(spec.origin).absolute(): spec for each in modules if (spec := each.__spec__) and spec.origin}
        files = {}
        for path, file in _files(name, location, specs).items():
            if file not in specs or _AS_IMPORTED.get(file, [None])[0] is not specs[file]:
                _AS_IMPORTED[file] = specs.get(file), file.read_bytes()
            files[path] = _AS_IMPORTED[file][1]
        return cls(name, files, location)


def _files(name: str, location: Path, imported: Iterable[Path] = ()) -> dict[str, Path]:
    known = [file for file in imported if file in _AS_IMPORTED]  # even if they have since been removed
    if location.suffix == ".py":
        return {f"{name}.py": location} if location.is_file() or known else {}
    files = {*location.rglob("*.py"), *(file for file in known if file.is_relative_to(location))}
    return {f"{name}/{file.relative_to(location).as_posix()}": file for file in sorted(files)}


def location_of(name: str) -> Path | None:
    """Return the file or the folder from which a top-level module is imported, or would be."""
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
    places = spec and [*(spec.submodule_search_locations or []), *([spec.origin] if spec.has_location else [])]
    return Path(str(places[0])).absolute() if places else None


def authors_sources(referred: Iterable[str]) -> Iterator[Source]:
    """Yield the modules that another machine may lack.

    They are those ``referred`` to, and what these import from outside the installed libraries. A package that has
    compiled parts, as scikit-learn has, cannot travel.
    """
    waiting, seen = [(name.partition(".")[0], True) for name in sorted(referred)], set(PRESENT)
    for name, is_referred in waiting:
        if name in seen or (location := location_of(name)) is None:
            continue
        if location.parent.name in LIBRARIES and not is_referred:
            continue
        seen.add(name)
        is_compiled = any(file.name.endswith(tuple(EXTENSION_SUFFIXES)) for file in location.rglob("*"))
        if not is_compiled and (source := Source.as_imported(name, location)).files:
            yield source
            waiting += [(imported, False) for content in source.files.values() for imported in _imports(content)]


def _imports(content: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # then nothing imports that file
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
