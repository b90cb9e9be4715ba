"""Finding the outputs of a search that are missing or damaged. Saving one again in another style is no damage."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from hdatune.errors import InputError
from hdatune.models import saving
from hdatune.runs import layout
from hdatune.runs.layout import BEST, CHECKSUMS, DETAILS, REPORT, RESULT, SIMILARITY_MATRIX, SIMILARITY_ORIGIN
from hdatune.runs.report import render_report
from hdatune.utils.storage import LaterFormatError, check_version, read_versioned, write_json
from searchspaces.loader import FORMAT_VERSION as SPACE_VERSION

MODEL, RESULT_OR_DETAILS = "the model", f"{RESULT} or {DETAILS}"


def write_checksums(folder: Path, run: Path | None = None) -> None:
    """model.npz has its own, best.yaml follows from the result, and `hdatune report` writes the report anew.

    An update leaves the held-out predictions in the ``run``, with the checksums that they had.
    """
    names = _summed(_read(folder / RESULT))
    checksums = {name: _checksum(folder / name) for name in names if (folder / name).exists()}
    if run and (left := [name for name in names if name not in checksums and (run / name).exists()]):
        before = _read(run / CHECKSUMS).get("sha256", {}) if (run / CHECKSUMS).exists() else {}
        checksums |= {name: before.get(name) or _checksum(run / name) for name in left}
    write_json(folder / CHECKSUMS, {"format_version": layout.FORMAT_VERSION, "sha256": checksums})


def find_damage(run: Path) -> list[str]:
    """Name the outputs that are missing or damaged, if the run has any. A file of a later format is refused."""
    _check_inputs(run)
    if not any((run / name).exists() for name in layout.OUTPUTS):
        return []
    damaged: list[str] = []

    def check(name: str, test: Callable[..., Any], *arguments: Any) -> Any:
        """Return what the test does. It fails by returning nothing, or by any error."""
        try:
            if outcome := test(*arguments):
                return outcome
        except LaterFormatError:
            raise
        except Exception:
            pass
        damaged.append(name)
        return None

    result, details = (check(name, _read, run / name) for name in (RESULT, DETAILS))
    check(MODEL, lambda: saving.SavedModel(run).is_whole())
    winner = check(BEST, _winner, run / BEST)
    # A run of release 0.1 has no checksums, so there the files must vouch for each other.
    checksums = check(CHECKSUMS, lambda: dict(_read(run / CHECKSUMS)["sha256"])) if (run / CHECKSUMS).exists() else {}
    for name in check(RESULT, _summed, result) or [] if checksums and result else []:
        check(MODEL if name == saving.DESCRIPTION else name, _has_checksum, run / name, checksums.get(name))
    if details and RESULT not in damaged and DETAILS not in damaged and check(RESULT_OR_DETAILS, render_report, run):
        check(BEST, lambda: winner == {result["method"]: result["params"]})
        for name, fold in _predictions(result).items():
            check(name, _has_rows, run / name, fold.get("rows"))
    if (run / SIMILARITY_ORIGIN).exists():
        check(SIMILARITY_MATRIX, _has_similarities, run)
    check(REPORT, lambda: (run / REPORT).read_bytes().rstrip().endswith(b"</html>"))
    return list(dict.fromkeys(damaged))


def _check_inputs(run: Path) -> None:
    """Nothing can make these again, and a model that is refitted without them would be another."""
    has_begun = any((run / name).exists() for name in (layout.SETTINGS, RESULT))
    for name, witness in ((layout.SETTINGS, RESULT), (SIMILARITY_ORIGIN, SIMILARITY_MATRIX)):
        if (run / name).exists():
            _read(run / name)
        elif (run / witness).exists() and has_begun:
            raise InputError(f"{run} has lost {name}, which its scores rest on. Restore it, or search again.")


def _read(path: Path) -> dict[str, Any]:
    return read_versioned(path, layout.FORMAT_VERSION)


def _predictions(result: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The held-out parts belong to the first splits."""
    return {f"{layout.FOLDS}/{number}/{layout.PREDICTIONS}": fold for number, fold in enumerate(result["folds"], 1)}


def _summed(result: dict[str, Any]) -> list[str]:
    return [RESULT, DETAILS, saving.DESCRIPTION, *_predictions(result)]


def _checksum(path: Path) -> str:
    if path.suffix == ".json":
        text = json.dumps(json.loads(path.read_bytes(), parse_int=float), sort_keys=True)
    else:
        text = path.read_text("utf-8-sig").rstrip("\n")
    return hashlib.sha256(text.encode()).hexdigest()


def _has_checksum(path: Path, checksum: str | None) -> bool:
    return _checksum(path) == checksum


def _winner(path: Path) -> dict[str, Any]:
    space = yaml.safe_load(path.read_bytes())
    check_version(path, space["format_version"], SPACE_VERSION)
    return space["methods"]


def _has_rows(path: Path, n_rows: int) -> bool:
    last_column = pd.read_csv(path, dtype=str, keep_default_na=False).iloc[:, -1]
    return len(last_column) == n_rows and bool(last_column.fillna("").ne("").all())


def _has_similarities(run: Path) -> bool:
    return _has_rows(run / SIMILARITY_MATRIX, len(_read(run / SIMILARITY_ORIGIN)["matrices"]["linear"]["index"]))
