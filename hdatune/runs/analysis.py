"""What `Run` tells of its candidates. It is read from the run's files alone."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from hdatune.errors import InputError
from hdatune.models.candidate import Trial
from hdatune.runs import journal, layout
from hdatune.runs.importance import describe_parameters
from hdatune.utils.storage import read_versioned

if TYPE_CHECKING:
    import optuna


def candidate_table(run: Path) -> pd.DataFrame:
    trials = sorted(_trials(run), key=lambda trial: trial.id)
    table = pd.DataFrame([vars(trial) for trial in trials], columns=[field.name for field in fields(Trial)])
    params = pd.DataFrame([trial.params for trial in trials], index=table.index).add_prefix("params_")
    return table.astype({"score": float, "tie_break": float, "error": "str"}).join(params)


def with_importance(run: Path, result: dict[str, Any]) -> dict[str, Any]:
    """A result of release 0.1 has no ranking, so that is worked out now."""
    if "importance" in result:
        return result
    settings = _settings(run)
    return result | describe_parameters(settings["plan"], _trials(run), settings["seed"])


def importance_table(run: Path, result: dict[str, Any]) -> pd.DataFrame:
    rows = [
        (method, name, share, ranking["is_clear"])
        for method, ranking in with_importance(run, result)["importance"].items()
        for name, share in ranking["shares"].items()
    ]
    types = {"method": "str", "parameter": "str", "importance": float, "is_clear": bool}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def optuna_study(run: Path, method: str | None, storage: Any, name: str | None) -> "optuna.Study":
    from hdatune.runs.optuna_study import as_study  # late, as it imports Optuna

    trials = _trials(run)
    ended = datetime.fromtimestamp((run / layout.CANDIDATES).stat().st_mtime)
    return as_study(_settings(run), trials, ended, method, storage, name or run.name + f"/{method}" * bool(method))


def _settings(run: Path) -> dict[str, Any]:
    return read_versioned(run / layout.SETTINGS, layout.FORMAT_VERSION)


def _trials(run: Path) -> Iterator[Trial]:
    if not (run / layout.CANDIDATES).is_file():
        raise InputError(f"{run} has lost its {layout.CANDIDATES}. Restore it, or go on with `hdatune resume`.")
    return journal.read(run / layout.CANDIDATES)
