"""An object together with its author's source files, so that a worker or a later process can unpickle it."""

import atexit
import hashlib
import io
import json
import pickle
import shutil
import sys
import tempfile
import warnings
import zipfile
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Self

import cloudpickle

from hdatune.models.own.sources import Source, authors_sources, location_of

PICKLE, LOCATIONS, CODE = "object.pickle", "locations.json", "code/"
COPY_PREFIX = "hdatune-code-"


class _Folders(dict[str, str]):
    """Says in which folder a top-level module is. Unlike the first entry of sys.path, it hides no other module."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self[name]]) if name in self else None


_FOLDERS = _Folders()


def import_from(folder: Path, name: str) -> None:
    """Let the next import of the top-level module ``name`` find it in ``folder``."""
    if not any(finder is _FOLDERS for finder in sys.meta_path):
        sys.meta_path.insert(0, _FOLDERS)
    _FOLDERS[name] = str(folder)
    search_last(folder)


def search_last(folder: Path) -> None:
    """For the files beside a module, and for the processes that joblib starts."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    PathFinder.invalidate_caches()


class _Pickler(cloudpickle.Pickler):
    """It notes the ``modules`` that the object refers to, and the ``code`` of what no module has, which it copies."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()
        self.code: set[bytes] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, CodeType):
            constants = [sorted(map(repr, each)) if isinstance(each, frozenset) else each for each in value.co_consts]
            plain = [each for each in constants if not isinstance(each, CodeType)]
            self.code.add(value.co_code + repr([value.co_name, value.co_names, plain]).encode())
        elif isinstance(value, type | FunctionType) and "<locals>" not in value.__qualname__:
            self.modules.add(value.__module__ or "")
        return super().reducer_override(value)


@dataclass(frozen=True)
class Parcel:
    """``checksum`` covers the code alone: the ``sources``, and the functions of a class from a notebook."""

    pickled: bytes
    sources: list[Source]
    checksum: str = ""

    @classmethod
    def of(cls, value: Any) -> Self:
        buffer = io.BytesIO()
        (pickler := _Pickler(buffer)).dump(value)
        sources = list(authors_sources(pickler.modules))
        code = [*(content for source in sources for content in source.files.values()), *sorted(pickler.code)]
        return cls(buffer.getvalue(), sources, hashlib.sha256(b"\0".join(code)).hexdigest())

    def open(self) -> Any:
        """Run the code: the author's own files where they are unchanged, and otherwise the copies."""
        for source in self.sources:
            _make_importable(source)
        return pickle.loads(self.pickled)

    def to_bytes(self) -> bytes:
        """Return a ZIP archive, in which a reader can see the code before trusting it."""
        files = {CODE + path: content for source in self.sources for path, content in source.files.items()}
        locations = json.dumps({source.name: str(source.location) for source in self.sources}).encode()
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in {PICKLE: self.pickled, LOCATIONS: locations, **files}.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:

            def files(name: str) -> dict[str, bytes]:
                own = (path for path in archive.namelist() if path.startswith((f"{CODE}{name}/", f"{CODE}{name}.py")))
                return {path.removeprefix(CODE): archive.read(path) for path in own}

            locations = json.loads(archive.read(LOCATIONS)).items()
            return cls(archive.read(PICKLE), [Source(name, files(name), Path(place)) for name, place in locations])


def _make_importable(source: Source) -> None:
    name, found = source.name, location_of(source.name)
    if found and Source.as_imported(name, found) == source:
        return
    if name in sys.modules:
        warnings.warn(
            f"{name} is imported already, and is not the code that the model was made with. "
            "Its predictions may differ. A new Python process would use the run's own copy.",
            stacklevel=2,
        )
    elif source.location.stem == name and Source.on_disk(name, source.location) == source:
        import_from(source.location.parent, name)
    else:
        if found:
            warnings.warn(
                f"{found} is not the code that the model was made with, so this process imports the run's own copy "
                f"as {name}.",
                stacklevel=2,
            )
        import_from(_unpacked(source), name)


def _unpacked(source: Source) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=COPY_PREFIX))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path, content in source.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder
