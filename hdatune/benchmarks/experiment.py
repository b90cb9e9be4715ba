"""A paper's experiment as a folder of ordinary runs, one for each task and seed, so that it resumes as they do."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from hdatune import api
from hdatune.benchmarks import figures, sweeps, tables
from hdatune.benchmarks.papers import CASAS, Paper
from hdatune.config import BenchmarkOptions, ExecutorOptions
from hdatune.errors import InputError, listing, unknown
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
CANDIDATES, QUICK_CANDIDATES = 16, 2


class Experiment:
    """Each of the ``methods`` gets so many ``candidates`` in every run."""

    def __init__(self, paper: Paper, options: BenchmarkOptions) -> None:
        self.paper, self.options, quick = paper, options, options.quick
        self.tasks = list(dict.fromkeys(as_list(options.task) or paper.tasks[: 1 if quick else None]))
        self.methods = list(dict.fromkeys(as_list(options.method) or paper.methods))
        self.runs = options.runs or (1 if quick else paper.runs)
        self.candidates = options.candidates or (QUICK_CANDIDATES if quick else CANDIDATES)
        self.folder = Path(options.out or f"runs/benchmark-{paper.name}{'-quick' * quick}")

    def check(self) -> None:
        """Find a slip now, not hours into the runs."""
        for name in self.methods:
            method_named(name)
        for task in self.tasks:
            if self.paper is CASAS:
                find_homes(task, self.options.data_dir, progress=True)
            elif task not in self.paper.tasks:
                raise unknown("task", task, self.paper.tasks)

    def run(self) -> tables.Comparison:
        """Finish the runs that the folder lacks, and write the tables and figures."""
        self.check()
        self._claim(folder := self.folder)
        scores = pd.DataFrame(self._scores(folder), columns=["task", "method", "score"])
        comparison = tables.Comparison.of(self.paper, scores, self.methods, self.candidates)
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
            "candidates": self.candidates,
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
        return int(min(load_space("plain").methods[method].count(), self.candidates))

    def _result(self, task: str, seed: int, run: Path) -> dict[str, Any]:
        shared = self.options.model_dump(include={*ExecutorOptions.model_fields})
        try:
            if (run / layout.SETTINGS).is_file():
                return api.resume(run, **shared).result
            shared |= self.options.model_dump(include={"data_dir", "labelled_days"})
            shared |= {"method": self.methods, "candidates": sum(map(self._candidates_of, self.methods))}
            return api.search(task, space="plain", metric="accuracy", seed=seed, out=run, **shared).result
        except KeyboardInterrupt as interruption:
            interruption.__notes__ = ["The same command goes on from here."]
            raise
