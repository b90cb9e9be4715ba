"""An object together with its author's source files, so that a worker or a later process can unpickle it."""

import ast
import atexit
import hashlib
import io
import pickle
import shutil
import sys
import sysconfig
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Self

import cloudpickle

from hdatune.errors import listing

PICKLE, CODE = "object.pickle", "code/"
# Wherever hdatune runs, these are there too.
PRESENT = {"__main__", "hdatune", "casas", "searchspaces", "cloudpickle", "joblib", *sys.stdlib_module_names}
LIBRARIES = ("site-packages", "dist-packages", Path(sysconfig.get_path("purelib")).name)


class _Folders(dict[str, str]):
    """Says in which folder a top-level module is. Unlike an entry of sys.path, it hides no other module."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self[name]]) if name in self else None


_FOLDERS = _Folders()


def import_from(folder: Path, name: str) -> None:
    """Let the next import of the top-level module ``name`` find it in ``folder``."""
    if not any(finder is _FOLDERS for finder in sys.meta_path):
        sys.meta_path.insert(0, _FOLDERS)
    _FOLDERS[name] = str(folder)
    PathFinder.invalidate_caches()


class _Pickler(cloudpickle.Pickler):
    """It notes the modules that the object refers to. A class that no module has, as a notebook's, is copied."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, type | FunctionType) and "<locals>" not in value.__qualname__:
            self.modules.add(value.__module__ or "")
        return super().reducer_override(value)


@dataclass(frozen=True)
class Parcel:
    """``sources`` has each file by its path within its folder of imports, and ``folders`` those by top-level module."""

    pickled: bytes
    sources: dict[str, bytes]
    folders: dict[str, str]

    @classmethod
    def of(cls, value: Any) -> Self:
        buffer = io.BytesIO()
        (pickler := _Pickler(buffer)).dump(value)
        sources, folders = dict[str, bytes](), {}
        for name, folder, files in _authors_modules(pickler.modules):
            folders[name] = str(folder)
            sources |= {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
        return cls(buffer.getvalue(), dict(sorted(sources.items())), folders)

    @property
    def checksum(self) -> str:
        return hashlib.sha256(b"\0".join(self.sources.values())).hexdigest()

    def open(self) -> Any:
        """Run the code: the author's own files where they are unchanged, and otherwise the copies."""
        changed = []
        for name, own in self._by_module().items():
            if name in sys.modules:
                changed += [] if _holds(_folder_of(name), own) else [name]
            else:
                folder = Path(self.folders[name]) if name in self.folders else _folder_of(name)
                import_from(folder if folder and _holds(folder, own) else _unpacked(own), name)
        if changed:
            warnings.warn(
                f"{listing(changed)} is imported already, and is not the code that the model was made with. "
                "Its predictions may differ. A new Python process would use the run's own copy.",
                stacklevel=2,
            )
        return pickle.loads(self.pickled)

    def _by_module(self) -> dict[str, dict[str, bytes]]:
        modules: dict[str, dict[str, bytes]] = {}
        for path, content in self.sources.items():
            modules.setdefault(path.partition("/")[0].removesuffix(".py"), {})[path] = content
        return modules

    def to_bytes(self) -> bytes:
        """Return a ZIP archive, in which a reader can see the code before trusting it. It names no folder."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            files = {PICKLE: self.pickled} | {CODE + path: content for path, content in self.sources.items()}
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            sources = {name.removeprefix(CODE): archive.read(name) for name in archive.namelist() if name != PICKLE}
            return cls(archive.read(PICKLE), sources, {})


def _authors_modules(referred: Iterable[str]) -> Iterator[tuple[str, Path, list[Path]]]:
    """Yield the top-level name, the folder and the files of each module that another machine may lack.

    They are those ``referred`` to, and what these import from outside the installed libraries. A package that has
    compiled parts, as scikit-learn has, cannot travel.
    """
    waiting, seen = [(name.partition(".")[0], True) for name in sorted(referred)], {"", *PRESENT}
    for name, is_referred in waiting:
        if name in seen or (folder := _folder_of(name)) is None or (folder.name in LIBRARIES and not is_referred):
            continue
        seen.add(name)
        package, single = folder / name, folder / f"{name}.py"
        if any(file.name.endswith(tuple(EXTENSION_SUFFIXES)) for file in package.rglob("*")):
            continue
        if files := [single] if single.is_file() and not package.is_dir() else sorted(package.rglob("*.py")):
            yield name, folder, files
            waiting += [(imported, False) for file in files for imported in _imports(file)]


def _folder_of(name: str) -> Path | None:
    """Return the folder from which a top-level module is imported, or would be."""
    module = sys.modules.get(name)
    spec = find_spec(name) if module is None else module.__spec__
    places = spec and [*(spec.submodule_search_locations or []), *([spec.origin] if spec.has_location else [])]
    return Path(str(places[0])).absolute().parent if places else None


def _imports(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # then nothing imports that file
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _holds(folder: Path | None, sources: dict[str, bytes]) -> bool:
    files = {folder / path: content for path, content in sources.items()} if folder else {}
    return bool(files) and all(file.is_file() and file.read_bytes() == content for file, content in files.items())


def _unpacked(sources: dict[str, bytes]) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="hdatune-code-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path, content in sources.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder
