"""A paper's experiment as a folder of ordinary runs, one for each task and seed, so that it resumes as they do."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from hdatune import api
from hdatune.benchmarks import figures, sweeps, tables
from hdatune.benchmarks.papers import CASAS, Paper
from hdatune.config import ExecutorOptions, SearchOptions
from hdatune.errors import InputError, listing, unknown
from hdatune.methods.constraints import COUNT
from hdatune.models.registry import method_named
from hdatune.runs import layout
from hdatune.runs.spreadsheet import write_csv
from hdatune.tasks.datasets.catalogue import find_homes
from hdatune.utils.options import as_list
from hdatune.utils.printable import printable
from hdatune.utils.storage import read_versioned, write_json, write_text
from searchspaces import load_space

FORMAT_VERSION = 1
SETTINGS = "benchmark.json"


@dataclass(frozen=True)
class Experiment:
    """Each method of the ``options`` gets their number of candidates, in every run."""

    paper: Paper
    tasks: list[str]
    runs: int
    options: SearchOptions

    @property
    def methods(self) -> list[str]:
        return as_list(self.options.method)

    def check(self) -> None:
        """Find a slip now, not hours into the runs."""
        if not COUNT.allows(self.runs):
            raise InputError(f"--runs must be {COUNT.description}, not {self.runs}.")
        for name in self.methods:
            method_named(name)
        for task in self.tasks:
            if self.paper is CASAS:
                find_homes(task, self.options.data_dir, progress=True)
            elif task not in self.paper.tasks:
                raise unknown("task", task, self.paper.tasks)

    def run(self, folder: Path) -> tables.Comparison:
        """Finish the runs that the folder lacks, and write the tables and figures."""
        self.check()
        self._claim(folder)
        scores = pd.DataFrame(self._scores(folder), columns=["task", "method", "score"])
        comparison = tables.Comparison.of(self.paper, scores, self.methods, self.options.candidates or 1)
        write_text(folder / "table.md", comparison.markdown())
        write_text(folder / "table.tex", comparison.latex())
        write_csv(comparison.figures, folder / "table.csv")
        if (sweep := self.paper.sweep) and (swept := [task for task in self.tasks if task in sweep.tasks]):
            curves = pd.concat(sweeps.measure(sweep, task, self.runs, self.options.data_dir, folder) for task in swept)
            write_csv(curves, folder / "figures.csv")
            figures.draw_parameters(curves, folder / "figure-1.svg")
            figures.draw_code_lengths(curves, folder / "figure-2.svg")
        return comparison

    def _claim(self, folder: Path) -> None:
        """Tasks and seeds may be added later. All else must stay, or the runs would not make one table."""
        settings = {
            "format_version": FORMAT_VERSION,
            "benchmark": self.paper.name,
            "methods": sorted(self.methods),
            "candidates": self.options.candidates,
            "labelled_days": self.options.labelled_days,
            "data_dir": self.options.data_dir and str(Path(self.options.data_dir).resolve()),
        }
        if (folder / SETTINGS).is_file():
            before = read_versioned(folder / SETTINGS, FORMAT_VERSION)
            changed = [f"{name} {before.get(name)}" for name in settings if before.get(name) != settings[name]]
            if changed and any(folder.glob(f"runs/*/*/{layout.SETTINGS}")):
                raise InputError(f"{folder} has runs with {listing(changed)}. Give the same options, or another --out.")
        elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} is not empty and is not a benchmark. Choose a new folder with --out.")
        write_json(folder / SETTINGS, settings)

    def _scores(self, folder: Path) -> Iterator[tuple[str, str, float]]:
        order = [(task, seed) for seed in range(self.runs) for task in self.tasks]
        for number, (task, seed) in enumerate(order, 1):
            print(printable(f"Run {number} of {len(order)}: {task}, seed {seed}"), file=sys.stderr)
            result = self._result(task, seed, folder / "runs" / task / f"seed-{seed}")
            yield from ((task, column, score) for column, score in tables.test_scores(result))

    def _candidates_of(self, method: str) -> int:
        """A small space would otherwise pass its surplus to the other methods."""
        return int(min(load_space("plain").methods[method].count(), self.options.candidates or 1))

    def _result(self, task: str, seed: int, run: Path) -> dict[str, Any]:
        try:
            if (run / layout.SETTINGS).is_file():
                return api.resume(run, **self.options.model_dump(include={*ExecutorOptions.model_fields})).result
            candidates = sum(map(self._candidates_of, self.methods))
            changes: dict[str, Any] = {"task": task, "seed": seed, "out": run, "candidates": candidates}
            return api.search(**dict(self.options) | changes).result
        except KeyboardInterrupt as interruption:
            interruption.__notes__ = ["The same command goes on from here."]
            raise
