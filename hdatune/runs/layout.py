"""The names in a run folder."""

from pathlib import Path
from typing import Any

from hdatune.errors import InputError
from hdatune.models import saving
from hdatune.utils.storage import LaterFormatError, read_versioned

FORMAT_VERSION = 2
SETTINGS, CANDIDATES, RESULT, JOB = "settings.json", "candidates.jsonl", "result.json", "job.json"
BEST, REPORT, FOLDS, PREDICTIONS = "best.yaml", "report.html", "folds", "predictions.csv"
SIMILARITY_MATRIX, SIMILARITY_ORIGIN = "similarity.csv", "similarity.json"
DETAILS, CHECKSUMS, TRACKING = "details.json", "checksums.json", "tracking.json"
LOCK, REPLACEMENT, STAGE = ".hdatune.lock", "replacement.partial", ".stage.partial"
# The field of the settings that says where each of the user's own methods came from.
OWN_METHODS = "own_methods"
# In a folder of many runs, the list of them.
EXPERIMENT = "experiment.json"
# What a refit needs, and in it an update that has taken effect, while its files go to their places.
DATA, COMMITTED = "data", ".update"
# What `serve` keeps there. It may be older than the run, and outlives it.
LIVE = "live"
# Written before the search, and after it. Each ends with the file that says that its group is whole.
INPUTS = (SIMILARITY_MATRIX, SIMILARITY_ORIGIN, SETTINGS)
OUTPUTS = (BEST, DETAILS, REPORT, saving.DESCRIPTION, saving.ARRAYS, CHECKSUMS, RESULT)


def read_output(path: Path) -> dict[str, Any]:
    try:
        return read_versioned(path, FORMAT_VERSION)
    except LaterFormatError:
        raise
    except InputError as error:
        raise InputError(f"{error} `hdatune resume` writes it again.") from None


def outputs_folder(run: Path) -> Path:
    """Return where the model and the result stand together: in the run, unless an update is putting them there."""
    return run / DATA / COMMITTED if (run / DATA / COMMITTED).is_dir() else run


def live_folder(run: Path) -> Path:
    return run / DATA / LIVE


def own_files(run: Path) -> list[Path]:
    """List the files that hdatune has written in a run, with result.json last."""
    in_folds = [file for name in (CANDIDATES, PREDICTIONS) for file in sorted(run.glob(f"{FOLDS}/*/{name}"))]
    names = (CANDIDATES, JOB, TRACKING, *INPUTS, *OUTPUTS)
    return in_folds + [run / name for name in names if (run / name).exists()]


def belongs_to_run(path: Path, run: Path) -> bool:
    return path.resolve() in own_files(run.resolve()) or path.resolve().is_relative_to(run.resolve() / DATA)


def is_run(path: Path) -> bool:
    has_journal = (path / CANDIDATES).is_file() and any((path / name).is_file() for name in (SETTINGS, JOB))
    return has_journal or (path / LOCK).is_file()


def is_experiment(path: Path) -> bool:
    return (path / EXPERIMENT).is_file()


def working_folder(run: Path) -> Path:
    """A run that is to replace another grows in a folder inside it."""
    return run / REPLACEMENT if is_run(run / REPLACEMENT) else run


def candidates_file(run: Path, split: int, n_splits: int) -> Path:
    """The last split's candidates stand at the top, and those of any other under folds/."""
    return (run if split == n_splits - 1 else run / FOLDS / str(split + 1)) / CANDIDATES
