"""An MLflow run for each candidate, tagged with its search."""

import os
import re

from hdatune.errors import InputError, excerpt
from hdatune.models.candidate import FAILED, OK, PRUNED
from hdatune.tracking.records import Record, as_text, labels_of, measures_of
from hdatune.tracking.trackers.base import Tracker

EXPERIMENT = "hdatune"
SEARCH_TAG, NAME_TAG = "hdatune.search", "hdatune.candidate"
STATUSES = {OK: "FINISHED", PRUNED: "KILLED", FAILED: "FAILED"}
LONGEST_TEXT = 5000
# MLflow's own settings would try a server that is down for four minutes.
AT_FIRST = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "20"}
LATER = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "4", "MLFLOW_HTTP_REQUEST_TIMEOUT": "60"}


class MLflowTracker(Tracker):
    title = "MLflow"

    @staticmethod
    def check(place: str) -> None:
        """MLflow would take each of these for a folder to make."""
        if "://" not in place and re.search(r"^\s*$|@|:\d+(/|$)|\.(db|sqlite3?)$", place):
            raise InputError("--mlflow takes a whole URI, such as http://127.0.0.1:5000 or sqlite:///mlflow.db.")

    def __init__(self, place: str, search: str) -> None:
        # Telemetry starts with the import. A folder is a store only if one asks for it, as the user has.
        os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_ALLOW_FILE_STORE="true")
        users_own = {name: os.environ[name] for name in LATER if name in os.environ}
        os.environ.update(AT_FIRST | users_own)
        from mlflow import MlflowClient

        self._client, self._search = MlflowClient(place), search
        self._experiment = self._experiment_id(os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT)
        self._names = self._take_stock()
        os.environ.update(LATER | users_own)

    def _experiment_id(self, name: str) -> str:
        from mlflow.exceptions import MlflowException

        if (experiment := self._client.get_experiment_by_name(name)) is None:
            try:
                return str(self._client.create_experiment(name))
            except MlflowException:  # another search may have made it meanwhile
                if (experiment := self._client.get_experiment_by_name(name)) is None:
                    raise
        if experiment.lifecycle_stage != "active":
            raise InputError(f"Its experiment '{name}' is deleted. Restore it, or set MLFLOW_EXPERIMENT_NAME")
        return str(experiment.experiment_id)

    def _take_stock(self) -> set[str]:
        """Return the names of the candidates that are whole, and delete the runs that were left half written."""
        names, halves, token = set(), [], None
        while True:
            ours = f"tags.`{SEARCH_TAG}` = '{self._search}'"
            page = self._client.search_runs([self._experiment], ours, page_token=token)
            names |= {run.data.tags[NAME_TAG] for run in page if run.info.status != "RUNNING"}
            halves += [run.info.run_id for run in page if run.info.status == "RUNNING"]
            if not (token := page.token):
                break
        for run_id in halves:
            self._client.delete_run(run_id)
        return names

    def has(self, name: str) -> bool:
        return name in self._names

    def write(self, name: str, record: Record, finished: float) -> None:
        from mlflow.entities import Metric, Param

        start, end = round(1000 * (finished - record["seconds"])), round(1000 * finished)
        labels = labels_of(record) | {key: str(record[key]) for key in ("id", "error") if record[key] is not None}
        tags = {f"hdatune.{key}": excerpt(text, LONGEST_TEXT) for key, text in labels.items()}
        tags |= {SEARCH_TAG: self._search, NAME_TAG: name}
        metrics = [Metric(key, value, end, 0) for key, value in measures_of(record).items()]
        metrics += [Metric("fold_score", score, end, step) for step, score in enumerate(record["fold_scores"], 1)]
        params = [Param(key, excerpt(as_text(value), LONGEST_TEXT)) for key, value in record["params"].items()]
        run_id = self._client.create_run(self._experiment, start, tags, name).info.run_id
        self._client.log_batch(run_id, metrics, params, synchronous=True)
        self._client.set_terminated(run_id, STATUSES[record["status"]], end)
