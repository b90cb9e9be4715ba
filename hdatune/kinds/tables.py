"""Tables: each row is an example, and rows are independent unless they are of one group."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hdatune.config import HomeOptions, SearchOptions
from hdatune.errors import InputError, excerpt, listing
from hdatune.evaluation.finalists import Finalists
from hdatune.evaluation.next_labels import choose_rows, suggest_rows
from hdatune.evaluation.predictions import Predictions
from hdatune.kinds.base import Kind
from hdatune.models.candidate import TRANSFER
from hdatune.models.costs import Size
from hdatune.models.fitters.tables import TableFitter
from hdatune.models.method import Method
from hdatune.models.predictor import Model
from hdatune.models.self_training import MOST_ROWS
from hdatune.tasks.datasets import digits, heart, reviews
from hdatune.tasks.parts import Loaded
from hdatune.tasks.tables.answers import blank_rows, read_answers
from hdatune.tasks.tables.caution import cautious, count_labels
from hdatune.tasks.tables.identity import table_fingerprints
from hdatune.tasks.tables.labelled import LabelledTable, read_labelled
from hdatune.tasks.tables.splits import read_tables, table_task
from hdatune.tasks.task import Task
from searchspaces import MethodSpace

BUILT_IN_TASKS = (*heart.TASKS, *digits.TASKS, *reviews.TASKS)
ASK_AND_UPDATE = "`hdatune ask` writes such rows to a file, and `hdatune update` learns from your labels."
# A table has no simulation to do without.
HOME_OPTIONS = [name for name in HomeOptions.model_fields if name != "no_simulation"]


class Tables(Kind):
    name, rows_noun, class_noun, classes_noun, prints_classes = "tables", "Rows", "Class", "Classes", False
    fitter, is_competitive, fewest_candidates, matches_labels = TableFitter, True, 1, False

    def built_in_task(self, name: str, options: SearchOptions) -> Task:
        options.refuse(*HOME_OPTIONS, goes_with="homes, not with tables")
        if options.labelled_days is not None:
            raise InputError(f"--labelled-days is for homes, and {name} has no days. Leave it out.")
        if name in heart.TASKS:
            return cautious(heart.heart_task(name, options))
        options.refuse("mapping", goes_with="tables that share columns, not with this task")
        if name in digits.TASKS:
            return digits.digits_task(name, options.seed)
        return reviews.reviews_task(name, options.data_dir, options.seed, options.progress)

    def own_task(
        self, names: list[str], sources: list[Any], target: Any, options: SearchOptions
    ) -> tuple[Task, list[Any], pd.DataFrame | None]:
        options.refuse(*HOME_OPTIONS, goes_with="homes, not with tables")
        tables = read_tables([*sources, target], options)
        answers = None if options.answers is None else read_answers(options.answers, tables[-1], options)
        return cautious(table_task(names, tables, answers, options)), tables, answers

    def open_target(self, options: SearchOptions) -> LabelledTable:
        return read_labelled(Path(str(options.target)), "target")

    def read_answers(self, data: Any, target: Any, options: SearchOptions, known: Sequence[str]) -> pd.DataFrame:
        return read_answers(data, target, options, known)

    def with_events(self, target: Any, events: Any, options: SearchOptions) -> None:
        raise InputError("--events goes with homes, not with tables. Leave it out.")

    def questions(self, loaded: Loaded, model: Model, count: int, seed: int) -> pd.DataFrame:
        asked = [] if loaded.answers is None else loaded.answers.iloc[:, 0] - 1
        return blank_rows(loaded.parts["target"][0].content, choose_rows(loaded.task, model, asked, count, seed))

    def fingerprints(self, task: Task) -> dict[str, str]:
        return table_fingerprints(task)

    def size(self, task: Task) -> Size:
        shape = count_labels(task), task.splits[-1].problem.features.shape[1]
        return Size.of(task, shape, [(len(source.labelled), source.X.shape[1]) for source in task.sources], MOST_ROWS)

    def adapt_space(self, method: Method, space: MethodSpace, is_default: bool) -> MethodSpace:
        if misplaced := space.dimensions.keys() & method.home_parameters.keys():
            raise InputError(f"The space of {method.name} has {listing(sorted(misplaced))}, which only homes have.")
        return space

    def notes(self, task: Task, finalists: Finalists) -> list[str]:
        notes, shown = [], task.splits[-1].problem.labels.classes
        for source in task.sources if finalists.best(TRANSFER) else []:
            unseen = [name for name in source.classes if name not in (*shown, *finalists.model.classes)]
            if len(unseen) == len(source.classes):
                notes.append(
                    f"No label of the source ({listing(unseen, 3)}) is spelt as in the target ({listing(shown, 3)}), "
                    "so only label similarity, which SCP does not use, ties them."
                )
            elif unseen:
                notes.append(
                    f"These classes of the source have no labelled target row and are never predicted: "
                    f"{listing(unseen)}."
                )
        if len(shown) and (borrowed := [name for name in finalists.model.classes if name not in shown]):
            notes.append(
                f"These classes have no labelled target row, so only a source has shown them: {listing(borrowed)}. "
                "If the target's labels cover them, as 1 may cover the grades 1 to 4, take them to those in the file "
                "of `hdatune tables map`. Otherwise they take a share of each probability."
            )
        return notes

    def preview(self, task: Task, model: Model, judged: Predictions, seed: int) -> tuple[list[Any], list[Any]]:
        return suggest_rows(task, model, seed), []

    def advice(self, label_next: list[dict[str, Any]]) -> str:
        key = next((name for name in label_next[0] if name not in ("row", "prediction", "confidence")), "row")
        names = ", ".join(excerpt(each[key]) for each in label_next)
        by = "counting the target's rows of data from 1" if key == "row" else f"by {key}"
        return f"The rows that would teach the model most, {by}: {names}. {ASK_AND_UPDATE}"
