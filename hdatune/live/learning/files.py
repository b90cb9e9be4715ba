"""Where the serving process and its child find each other's work."""

from pathlib import Path

from hdatune.runs.layout import RESULT, live_folder, outputs_folder

ARCHIVE, SCRATCH, TWIN = "archive", "scratch", "causal"


def archive_folder(run: Path) -> Path:
    return live_folder(run) / ARCHIVE


def model_stamp(run: Path) -> str | None:
    """It changes with the run's model, whoever replaces that."""
    try:
        status = (outputs_folder(run) / RESULT).stat()
    except FileNotFoundError:
        return None
    return f"{status.st_mtime_ns}-{status.st_size}"


def twin_folder(run: Path, stamp: str | None) -> Path:
    """A model that looks ahead has a twin there, which has learnt the same and predicts from the past alone."""
    return live_folder(run) / f"{TWIN}-{stamp}"
