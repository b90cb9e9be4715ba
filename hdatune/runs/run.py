"""A finished run, read from its folder."""

import html
import os
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from casas.cleaning import instants
from hdatune.config import FileOptions
from hdatune.days.summary import DailySummary, summarise_days
from hdatune.errors import InputError
from hdatune.models.predictor import Model
from hdatune.models.saving import SavedModel
from hdatune.runs import analysis
from hdatune.runs.days import topics_in
from hdatune.runs.kept import kept_answers
from hdatune.runs.layout import CANDIDATES, JOB, RESULT, outputs_folder, read_output
from hdatune.runs.prediction import Prediction, predict_rows, predict_timeline
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.reading import existing_file, reading_files
from hdatune.tasks.tables.named_columns import NamedColumns
from hdatune.tasks.tables.profile import Profile
from hdatune.tasks.tables.records import as_frame
from hdatune.tasks.tables.schema import TableRows
from hdatune.tasks.task import Schema

if TYPE_CHECKING:
    import optuna


class Run:
    """A finished search: its result, and the model that it chose. A notebook shows it as its report.

    It keeps the result and the model that its folder had when it was opened, even if the folder is then overwritten,
    extended or removed.

    Parameters
    ----------
    path : str or path
        The folder that a search wrote.
    trust : bool, default False
        Let a model of a user's own method run the code that it holds. Do so only if you trust the run's author.

    Attributes
    ----------
    path : Path
        That folder, as an absolute path.
    result : dict
        The content of its result.json.
    """

    def __init__(self, path: str | os.PathLike[str], *, trust: bool = False) -> None:
        self.path, self._trust = Path(path).absolute(), trust
        if not (self.path / RESULT).is_file():
            if (self.path / CANDIDATES).is_file():
                raise InputError(
                    f"The search in {path} has not finished, so it has no model. Wait for it, or go on with "
                    f"`hdatune {'job collect' if (self.path / JOB).is_file() else 'resume'}`."
                )
            problem = "is not a run" if self.path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Give the folder that `hdatune search` wrote.")
        self._stamp = self._current_stamp()
        self.result: dict[str, Any] = read_output(outputs_folder(self.path) / RESULT)
        self._saved = SavedModel(outputs_folder(self.path))
        self._answers = kept_answers(self.path) if self.result.get("kind") == "homes" else None
        if self._current_stamp() != self._stamp:
            raise InputError(f"The run in {path} was replaced while it was read. Open it again.")

    def _current_stamp(self) -> tuple[int, int] | None:
        """A search removes result.json before it replaces any other output, and writes a new one last."""
        file = outputs_folder(self.path) / RESULT
        status = file.stat() if file.exists() else None
        return status and (status.st_ino, status.st_mtime_ns)

    @cached_property
    def _model(self) -> tuple[Model, Schema]:
        return self._saved.load(self._trust)

    @cached_property
    def _profile(self) -> Profile | None:
        described = self._saved.profile()
        return Profile.restore(described) if described else None

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """A row for each candidate, with the fields of candidates.jsonl, and each parameter as ``params_NAME``."""
        return analysis.candidate_table(self._unchanged_path())

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Each ``method``'s ``parameter``s by their ``importance``. Unless it ``is_clear``, a ranking may be chance."""
        return analysis.importance_table(
            self.path if "importance" in self.result else self._unchanged_path(), self.result
        )

    def to_optuna(
        self, method: str | None = None, *, storage: Any = None, study_name: str | None = None
    ) -> "optuna.Study":
        """Convert the candidates to an Optuna study, for its plots and its dashboard.

        Parameters
        ----------
        method : str, optional
            The method whose candidates to take. By default ``method`` is a parameter, and the others are named
            ``METHOD/NAME``.
        storage : str or optuna.storages.BaseStorage, optional
            Where to write the study, such as ``"sqlite:///optuna.db"``. By default it stays in memory.
        study_name : str, optional
            By default it is made of the names of the run's folder and of the method.

        Returns
        -------
        optuna.Study
            A trial for each candidate, pruned and failed ones included, but not for the shuffled-source control.
        """
        return analysis.optuna_study(self._unchanged_path(), method, storage, study_name)

    def _unchanged_path(self) -> Path:
        """Candidates may be many, so they are read only when they are asked for."""
        if self._current_stamp() != self._stamp:
            raise InputError(f"The run in {self.path} has changed since it was opened. Open it again.")
        return self.path

    def predict(
        self,
        data: Any,
        *,
        id_column: str | Sequence[str] | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        until: str | datetime | None = None,
        probabilities: bool = False,
        explain: bool = False,
    ) -> pd.DataFrame:
        """Predict the labels of new rows, or the activities in a new log of the home.

        It warns of values far outside those that the model has seen, of rows that have drifted as a whole, and of one
        class for nearly all of them.

        Parameters
        ----------
        data : path, data frame, array, dict or list of dicts
            Rows with the target's features, or the path of a log. A dict has one row's value for each column, or a
            list of values for each.
        id_column : str or list of str, optional
            Columns to copy to the predictions. By default they are the search's.
        dates : {"day-first", "month-first", "year-first"}, optional
            How the log's dates are written, if it does not show it. By default as in the search.
        decimal : {"point", "comma"}, optional
            The file's decimal mark, if it does not show it. By default as in the search.
        encoding : str, optional
            The file's encoding, such as ``"cp1252"``. By default as in the search.
        until : str or datetime, optional
            Where a home's timeline ends, in ISO 8601 or ``"now"``. A time without an offset is on the home's clock.
            By default it ends with the log.
        probabilities : bool, default=False
            Whether to add a column ``p_LABEL`` for each class, with the values of `predict_proba`.
        explain : bool, default=False
            Whether to add the three columns that most moved each row of a table: ``reason_1`` names the first,
            ``reason_1_value`` is what the row has in it, and ``reason_1_effect`` what that adds to the log-odds of the
            prediction. A negative effect speaks against it.

        Returns
        -------
        DataFrame
            For a table, ``prediction`` and ``confidence`` for each row. For a home, a timeline with ``start``, ``end``
            (which is excluded), ``activity`` and ``confidence``. Where the sensors give no evidence, the activity is
            `NO_EVIDENCE` and the confidence 0. An answer that the run keeps has the confidence 1.
        """
        ids = id_column if isinstance(id_column, str | None) else list(id_column)
        reading = {"id_column": ids, "dates": dates, "decimal": decimal, "encoding": encoding}
        return self._predict(data, reading, until, probabilities, explain).joined()

    def predict_proba(
        self,
        data: Any,
        *,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        until: str | datetime | None = None,
    ) -> pd.DataFrame:
        """Estimate the probability of each class, for new rows or for the spans of a home's timeline.

        Parameters
        ----------
        data : path, data frame, array, dict or list of dicts
            Rows with the target's features, or the path of a log, as in `predict`.
        dates, decimal, encoding, until : optional
            As in `predict`.

        Returns
        -------
        DataFrame
            The rows and the index of `predict`, with a column for each class, in sorted order. A row sums to 1, and
            the predicted class has its confidence, unrounded. A span has the mean of its minutes, and NaN if it is
            `NO_EVIDENCE`.
        """
        reading = {"dates": dates, "decimal": decimal, "encoding": encoding}
        return self._predict(data, reading, until, probabilities=True).probabilities

    def _predict(
        self,
        data: Any,
        reading: dict[str, Any],
        until: str | datetime | None,
        probabilities: bool,
        explain: bool = False,
    ) -> Prediction:
        model, schema = self._model
        if until is not None:
            self._require_home("--until")
        if explain and isinstance(schema, HomeSchema):
            raise InputError(
                "--explain goes with tables, and this run is of a home, whose spans rest on many minutes of many "
                "sensors. Leave it out. The run's report says what the model rests on."
            )
        options = FileOptions(**reading)
        with reading_files(options.encoding):
            rows = schema.read(_found(data, schema), options)
        if isinstance(schema, HomeSchema) and isinstance(rows, Minutes):
            return predict_timeline(model, schema, rows, self._answers, until, probabilities)
        assert isinstance(rows, TableRows)
        return predict_rows(model, NamedColumns.of(schema), self._profile, rows, probabilities, explain)

    def score(
        self,
        data: Any,
        *,
        activities: Any = None,
        label_column: str | None = None,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> dict[str, Any]:
        """Measure the model on labelled data. Rows or minutes whose labels it learnt from are left out.

        A table's labels are first matched to the model's, as a search matches a source's.

        Parameters
        ----------
        data : path, data frame, Domain, dict or list of dicts
            Labelled rows with the target's features, or a log of the home.
        activities : path or list of paths, optional
            The whole labelled days of that log, if it does not hold them.
        label_column : str, optional
            The column of a table's labels. By default it is the target's.
        dates, decimal, encoding : str, optional
            As in `predict`.

        Returns
        -------
        dict
            ``score`` is by the run's ``metric``. ``accuracy``, ``macro_f1``, ``balanced_accuracy`` and ``roc_auc``
            have 95% ``intervals``, but ``roc_auc`` is None for rows of one class. A home has ``episode_f1`` too.
            ``per_class`` has each class's precision, recall and F1. All lie between 0 and 1.
            ``reliability`` compares the confidence with the accuracy, and has the ``log_loss`` and ``brier`` score.
            ``rows`` were scored and ``left_out`` were not. The ``unknown_labels`` count as errors. ``notes`` say so.
        """
        from hdatune.runs.scoring import score_run  # late, as it imports what only a search needs

        reading = {"label_column": label_column, "dates": dates, "decimal": decimal, "encoding": encoding}
        given = {name: value for name, value in reading.items() if value is not None}
        model, schema = self._model
        return score_run(self.path, self.result, model, schema, _found(data, schema), activities, given)

    def summary(
        self,
        log: Any,
        *,
        dates: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        until: str | datetime | None = None,
    ) -> DailySummary:
        """Sum up each day of a home's log, and mark what is unusual. This is no medical or emergency device.

        Parameters
        ----------
        log : path or data frame
            A log of the home.
        dates, decimal, encoding, until : optional
            As in `predict`.

        Returns
        -------
        DailySummary
            Each day's activities, its night's sleep and its toilet visits.
        """
        self._require_home("A summary")
        timeline = self.predict(log, dates=dates, decimal=decimal, encoding=encoding, until=until)
        return summarise_days(timeline, topics_in(self.result, timeline))

    def page(self, timeline: pd.DataFrame) -> str:
        """Draw the days of a timeline, with their summary, as one page that works offline.

        Parameters
        ----------
        timeline : DataFrame
            What `predict` returned for a log of the home.

        Returns
        -------
        str
            The page, in HTML.
        """
        from hdatune.runs.report import render_days  # late, as it imports every method

        self._require_home("A page of days")
        if not isinstance(timeline, pd.DataFrame) or not {"start", "end", "activity", "confidence"} <= set(timeline):
            raise InputError("A page is drawn from a timeline, as in run.page(run.predict(log)).")
        sure, answers = timeline[timeline["confidence"] == 1], self._answers
        given = timeline[:0] if answers is None else answers[answers["activity"] != ""]
        starts = instants(sure["start"])[:, None]
        is_answer = ((instants(given["start"]) <= starts) & (starts < instants(given["end"]))).any(axis=1)
        return render_days(self.result, timeline, sure[is_answer])

    def _require_home(self, wish: str) -> None:
        if self.result["kind"] != "homes":
            raise InputError(f"{wish} goes with homes, and the run in {self.path} is of a table.")

    def _repr_html_(self) -> str:
        """The report stands in a frame that keeps its styles to itself."""
        from hdatune.runs.report import render_report  # late, as it imports every method

        if self._current_stamp() != self._stamp:
            return f"<p>{html.escape(self.result['summary'])}</p><p>Its folder no longer holds this run's report.</p>"
        page = html.escape(render_report(self.path).replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 40rem; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"


def _found(data: Any, schema: Schema) -> Any:
    return existing_file(Path(data), "input") if isinstance(data, str | os.PathLike) else as_frame(data, schema)


def load_run(path: str | os.PathLike[str], *, trust: bool = False) -> Run:
    """Open the folder of a finished search. Nothing in it is executed, unless you ``trust`` it and use its model.

    Parameters
    ----------
    path : str or path
        The folder that a search wrote.
    trust : bool, default False
        Let a model of a user's own method run the code that it holds. Do so only if you trust the run's author.

    Returns
    -------
    Run
        Its result and its model.
    """
    return Run(path, trust=trust)
