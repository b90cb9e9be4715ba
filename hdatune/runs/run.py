"""A finished run, read from its folder."""

import html
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdatune.errors import InputError
from hdatune.evaluation.cross_validation import Model
from hdatune.models.saving import load_model
from hdatune.runs.layout import CANDIDATES, FORMAT_VERSION, JOB, RESULT
from hdatune.runs.report import render_report
from hdatune.tasks.reading import Reading, existing_file
from hdatune.tasks.task import Schema
from hdatune.utils.storage import read_versioned


class Run:
    """``path`` is the run's folder, and ``result`` the content of its result.json."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        if not (self.path / RESULT).is_file():
            if (self.path / CANDIDATES).is_file():
                raise InputError(
                    f"The search in {path} has not finished, so it has no model. Wait for it, or go on with "
                    f"`hdatune {'job collect' if (self.path / JOB).is_file() else 'resume'}`."
                )
            problem = "is not a run" if self.path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Give the folder that `hdatune search` wrote.")
        self.result: dict[str, Any] = read_versioned(self.path / RESULT, FORMAT_VERSION)

    @cached_property
    def _model(self) -> tuple[Model, Schema]:
        return load_model(self.path)

    def predict(
        self,
        data: Any,
        *,
        id_column: str | Sequence[str] | None = None,
        dates: str | None = None,
        decimal: str | None = None,
    ) -> pd.DataFrame:
        """Predict from a file, a data frame or an array with the target's features.

        A table gives a row for each of its rows, with ``prediction`` and ``confidence``. A home's log gives a
        timeline, with ``start``, ``end`` (excluded), ``activity`` and ``confidence``. The options are the search's
        unless they are given.
        """
        predictor, schema = self._model
        ids = [id_column] if isinstance(id_column, str) else id_column or ()
        data = existing_file(Path(data), "input") if isinstance(data, str | os.PathLike) else data
        rows = schema.read(data, Reading(id_columns=ids, dates=dates, decimal=decimal))
        return rows.present(*predictor.predict(rows, np.arange(len(rows))))

    def _repr_html_(self) -> str:
        """A notebook shows the report, in a frame that keeps its styles to itself."""
        page = html.escape(render_report(self.path).replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 40rem; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"
