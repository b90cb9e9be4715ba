"""A finished run, read from its folder."""

import html
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdatune.config import FileOptions
from hdatune.errors import InputError
from hdatune.models.predictor import Model
from hdatune.models.saving import SavedModel
from hdatune.runs.layout import CANDIDATES, JOB, RESULT, read_output
from hdatune.tasks.reading import existing_file, reading_files
from hdatune.tasks.task import Schema


class Run:
    """A finished search: its result, and the model that it chose. A notebook shows it as its report.

    It keeps the result and the model that its folder had when it was opened, even if the folder is then overwritten,
    extended or removed.

    Parameters
    ----------
    path : str or path
        The folder that a search wrote.

    Attributes
    ----------
    path : Path
        That folder, as an absolute path.
    result : dict
        The content of its result.json.
    """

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
        self._stamp = self._current_stamp()
        self.result: dict[str, Any] = read_output(self.path / RESULT)
        self._saved = SavedModel(self.path)
        if self._current_stamp() != self._stamp:
            raise InputError(f"The run in {path} was replaced while it was read. Open it again.")

    def _current_stamp(self) -> tuple[int, int] | None:
        """A search removes result.json before it replaces any other output, and writes a new one last."""
        status = (self.path / RESULT).stat() if (self.path / RESULT).exists() else None
        return status and (status.st_ino, status.st_mtime_ns)

    @cached_property
    def _model(self) -> tuple[Model, Schema]:
        return self._saved.load()

    def predict(
        self,
        data: Any,
        *,
        id_column: str | Sequence[str] | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """Predict the labels of new rows, or the activities in a new log of the home.

        Parameters
        ----------
        data : path, data frame or array
            Rows with the target's features, or the path of a log.
        id_column : str or list of str, optional
            Columns to copy to the predictions. By default they are the search's.
        dates : {"day-first", "month-first", "year-first"}, optional
            How the log's dates are written, if it does not show it. By default as in the search.
        decimal : {"point", "comma"}, optional
            The file's decimal mark, if it does not show it. By default as in the search.
        encoding : str, optional
            The file's encoding, such as ``"cp1252"``. By default as in the search.

        Returns
        -------
        DataFrame
            For a table, ``prediction`` and ``confidence`` for each row. For a home, a timeline with ``start``, ``end``
            (which is excluded), ``activity`` and ``confidence``.
        """
        model, schema = self._model
        ids = id_column if isinstance(id_column, str | None) else list(id_column)
        options = FileOptions(id_column=ids, dates=dates, decimal=decimal, encoding=encoding)  # type: ignore[arg-type]
        data = existing_file(Path(data), "input") if isinstance(data, str | os.PathLike) else data
        with reading_files(encoding):
            rows = schema.read(data, options)
        return rows.present(*model.predict(rows, np.arange(len(rows))))

    def _repr_html_(self) -> str:
        """The report stands in a frame that keeps its styles to itself."""
        from hdatune.runs.report import render_report  # late, as it imports every method

        if self._current_stamp() != self._stamp:
            return f"<p>{html.escape(self.result['summary'])}</p><p>Its folder no longer holds this run's report.</p>"
        page = html.escape(render_report(self.path).replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 40rem; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"


def load_run(path: str | os.PathLike[str]) -> Run:
    """Open the folder of a finished search. Nothing in it is executed.

    Parameters
    ----------
    path : str or path
        The folder that a search wrote.

    Returns
    -------
    Run
        Its result and its model.
    """
    return Run(path)
