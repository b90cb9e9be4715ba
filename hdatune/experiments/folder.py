"""An experiment's folder: the list of its runs, and its tables."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from hdatune.comparisons.comparison import Comparison, compare
from hdatune.errors import InputError, SearchError
from hdatune.runs import layout
from hdatune.runs.folder import RunFolder
from hdatune.runs.spreadsheet import csv_text
from hdatune.utils.storage import read_versioned, write_json, write_text

FORMAT_VERSION = 1
RUNS, RUN_NAME = "runs", re.compile(r"runs/[^/.][^/]*/seed-\d+")
TABLES = {
    "table.md": Comparison.to_markdown,
    "table.tex": Comparison.to_latex,
    "table.csv": Comparison.to_csv,
    "tests.csv": lambda comparison: csv_text(comparison.tests),
}


def has_work(run: Path) -> bool:
    return any(file.stat().st_size for file in layout.own_files(run) if file.name == layout.CANDIDATES)


def check_destination(folder: Path) -> None:
    if not layout.is_experiment(folder) and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty and is not an experiment. Choose a new folder with --out.")


def claim(folder: Path, runs: Iterable[Path], overwrite: bool) -> None:
    """Make these the experiment's runs. A table that is there already would not be theirs."""
    if overwrite:
        for run in filter(layout.is_run, sorted(folder.glob(f"{RUNS}/*/seed-*"))):
            with RunFolder.open(run):
                shutil.rmtree(run)
    names = [run.relative_to(folder).as_posix() for run in runs]
    write_json(folder / layout.EXPERIMENT, {"format_version": FORMAT_VERSION, "runs": names})
    for name in TABLES:
        (folder / name).unlink(missing_ok=True)


def runs_of(folder: Path) -> list[Path]:
    names = read_versioned(folder / layout.EXPERIMENT, FORMAT_VERSION).get("runs")
    if not isinstance(names, list) or not names or not all(RUN_NAME.fullmatch(str(name)) for name in names):
        raise InputError(f"{folder / layout.EXPERIMENT} is damaged. Restore it, or repeat the experiment's command.")
    return [folder / name for name in names]


def conclude(folder: Path, runs: Sequence[Path], failures: Sequence[str]) -> Comparison:
    """Write the tables of the runs that are done. If any has failed or was stopped, raise a SearchError after that."""
    problem = f"{len(failures)} of {len(runs)} runs did not finish, and `hdatune resume {folder}` goes on with them."
    try:
        comparison = compare(runs)
    except InputError:
        if failures:
            raise SearchError(f"{problem} The first: {failures[0]}") from None
        raise
    for name, text_of in TABLES.items():
        write_text(folder / name, text_of(comparison))
    if failures:
        raise SearchError(f"{problem} The table of the others is in {folder}. The first: {failures[0]}")
    return comparison
