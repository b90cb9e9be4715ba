"""A paper's experiment: an ordinary one with the paper's tasks and methods, beside its table and figures."""

from pathlib import Path

import pandas as pd

from hdatune.benchmarks import figures, sweeps, tables
from hdatune.benchmarks.papers import CASAS, Paper
from hdatune.comparisons.comparison import compare
from hdatune.config import BenchmarkOptions, ExecutorOptions, ExperimentOptions
from hdatune.errors import InputError, SearchError, listing, unknown
from hdatune.executors import make_executor
from hdatune.experiments.design import Design
from hdatune.experiments.folder import RUNS, has_work
from hdatune.experiments.running import finish_runs
from hdatune.runs.spreadsheet import write_csv
from hdatune.utils.options import as_list
from hdatune.utils.storage import read_versioned, write_json, write_text

FORMAT_VERSION = 1
SETTINGS = "benchmark.json"
CANDIDATES, QUICK_CANDIDATES = 16, 2
DATA_OPTIONS = ("data_dir", "labelled_days")


class Experiment:
    """Each of the ``methods`` gets so many ``candidates`` in every run."""

    def __init__(self, paper: Paper, options: BenchmarkOptions) -> None:
        self.paper, self.options, quick = paper, options, options.quick
        self.tasks = list(dict.fromkeys(as_list(options.task) or paper.tasks[: 1 if quick else None]))
        self.methods = list(dict.fromkeys(as_list(options.method) or paper.methods))
        self.runs = options.runs or (1 if quick else paper.runs)
        self.candidates = options.candidates or (QUICK_CANDIDATES if quick else CANDIDATES)
        self.folder = Path(options.out or f"runs/benchmark-{paper.name}{'-quick' * quick}")

    def _design(self) -> Design:
        if self.paper is not CASAS and (strangers := [task for task in self.tasks if task not in self.paper.tasks]):
            raise unknown("task", strangers[0], self.paper.tasks)
        given = {name: getattr(self.options, name) for name in (*ExecutorOptions.model_fields, *DATA_OPTIONS)}
        given |= {"method": self.methods, "seeds": self.runs, "candidates": self.candidates, "out": self.folder}
        return Design(ExperimentOptions(task=self.tasks, space="plain", metric="accuracy", **given))

    def run(self) -> tables.PaperTable:
        """Finish the runs that the folder lacks, and write the tables and figures."""
        with make_executor(self.options) as executor:
            design = self._design()
            design.check_data()
            self._claim(folder := self.folder)
            design.begin_runs()
            failures = finish_runs(executor, design.resumptions(), "The same command goes on from here.")
        if failures:
            raise SearchError(f"{failures[0]} The same command goes on, and `hdatune compare {folder}` has the others.")
        table = tables.PaperTable.of(self.paper, compare(design.searches).scores, self.candidates)
        write_text(folder / "table.md", table.markdown())
        write_text(folder / "table.tex", table.latex())
        write_csv(table.figures, folder / "table.csv")
        if (sweep := self.paper.sweep) and (swept := [task for task in self.tasks if task in sweep.tasks]):
            curves = pd.concat(sweeps.measure(sweep, task, self.runs, self.options.data_dir, folder) for task in swept)
            write_csv(curves, folder / "figures.csv")
            figures.draw_parameters(curves, folder / "figure-1.svg")
            figures.draw_code_lengths(curves, folder / "figure-2.svg")
        return table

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
            if changed and any(map(has_work, folder.glob(f"{RUNS}/*/*"))):
                raise InputError(f"{folder} has runs with {listing(changed)}. Give the same options, or another --out.")
        elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} is not empty and is not a benchmark. Choose a new folder with --out.")
        write_json(folder / SETTINGS, settings)
