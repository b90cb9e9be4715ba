"""Where the homes that a task names are found: in --data-dir, or else in the published archive."""

import re
import zipfile
from pathlib import Path

from casas.fileio import File
from hdatune.config import FilePath
from hdatune.errors import InputError, listing, unknown
from hdatune.tasks.datasets import casas_homes, digits, heart, review_files, reviews

PAPER_HOMES = ("hh102", "hh113", "hh118")
PAPER_TASKS = tuple(f"{a}-{b}" for a in PAPER_HOMES for b in PAPER_HOMES if a != b)
KNOWN_TASKS = (*heart.TASKS, *digits.TASKS, *PAPER_TASKS, *reviews.TASKS)
# Only a name of the archive's pattern is worth a download; anything else is taken for a slip.
PUBLISHED_NAME = re.compile(r"hh1(0[1-9]|[12]\d|30)|(?!hh)[a-z]{2,3}\d{2,3}")


def fetch_data(name: str) -> Path:
    """Return where a data set is, by its own name or that of a task or home in it."""
    if name in ("digits", *digits.TASKS):
        return digits.FOLDER
    if name in ("heart", *heart.TASKS):
        return heart.FOLDER
    if name in ("reviews", *reviews.TASKS):
        return review_files.fetch(progress=True)
    if name == "casas" or all(PUBLISHED_NAME.fullmatch(home) for home in name.split("-")):
        return casas_homes.fetch(progress=True)
    raise unknown("data set", name, ["casas", "digits", "heart", "reviews"])


def find_homes(task: str, data_dir: FilePath | None, progress: bool) -> tuple[File, File]:
    """Return the logs of the source and the target in SOURCE-TARGET."""
    homes = {} if data_dir is None or Path(data_dir).name == review_files.NAME else _local_homes(Path(data_dir))
    pairs = [(task[: dash.start()], task[dash.end() :]) for dash in re.finditer("-", task)]
    pair = next((pair for pair in pairs if all(name in homes or PUBLISHED_NAME.fullmatch(name) for name in pair)), None)
    if pair is None:
        local = [f"{a}-{b}" for a in list(homes)[:100] for b in list(homes)[:100] if a != b]
        error = unknown("task", task, dict.fromkeys([*KNOWN_TASKS, *local]))
        raise InputError(
            f"{error} Any two CASAS homes make a task, as do two logs in --data-dir, "
            f"and two of the reviews' languages ({listing(review_files.LANGUAGES)})."
        )
    if pair[0] == pair[1]:
        raise InputError(f"The source and the target are both {pair[0]}, so the test labels would be trained on.")
    if not homes.keys() >= set(pair):
        homes = _members(casas_homes.fetch(progress)) | homes
    for name in pair:
        if name not in homes:
            raise unknown("home", name, homes)
    return homes[pair[0]], homes[pair[1]]


def _local_homes(data_dir: Path) -> dict[str, File]:
    """Later places win: files with sensor ids are preferred to those with rooms, and those to the archive."""
    if data_dir.is_file():
        return _members(data_dir)
    if not data_dir.is_dir():
        raise InputError(f"--data-dir {data_dir} does not exist.")
    homes = _members(data_dir / casas_homes.NAME) if (data_dir / casas_homes.NAME).is_file() else {}
    homes |= {file.parent.name: file.parent for file in sorted(data_dir.glob("*/events.csv*"))}
    for pattern in ("labeled/*.csv", "*.txt", "*.csv"):
        homes |= {file.stem: file for file in sorted(data_dir.glob(pattern))}
    for pattern in ("csh*.ann.txt", "csh*/csh*.ann.txt"):  # csh102 is hh102
        homes |= {f"hh{file.name[3:].removesuffix('.ann.txt')}": file for file in sorted(data_dir.glob(pattern))}
    return homes


def _members(path: Path) -> dict[str, File]:
    """Members are read in place, so an archive never writes anything."""
    try:
        with zipfile.ZipFile(path) as bundle:
            names = [name for name in bundle.namelist() if name.endswith(".csv")]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} is not a readable zip archive ({error}). --data-dir takes a folder or {casas_homes.NAME}."
        ) from None
    root = zipfile.Path(path)
    return {Path(name).stem: root / name for name in names}
