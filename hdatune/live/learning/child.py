"""The process that fits and tells. It ends with its parent, and prints the reason if it fails."""

import json
import os
import shutil
import sys
import threading
import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hdatune.errors import InputError, SearchError
from hdatune.live.archive import Archive
from hdatune.live.household import Household
from hdatune.live.learning.files import SCRATCH, archive_folder, model_stamp, twin_folder
from hdatune.live.learning.fitting import fit_again, make_first_model, make_twin, remove_twins
from hdatune.live.learning.history import forgotten_before
from hdatune.live.learning.telling import describe_model, tell_latest
from hdatune.live.now.engine import looks_ahead
from hdatune.models.saving import SavedModel
from hdatune.runs.folder import RunFolder
from hdatune.runs.kept import kept_answers
from hdatune.runs.layout import live_folder
from hdatune.runs.run import Run
from hdatune.studies.update import catch_up, check_updatable, kept_contents, latest_options
from hdatune.tasks.homes.opening import open_home
from hdatune.tasks.homes.schema import HomeSchema


def work(run: Path, is_live: bool, fit: bool, source: Any = None, target: Any = None) -> None:
    """Bring the household's database up to the run's model, after making that if need be, or a refit if asked."""
    scratch, household = live_folder(run) / SCRATCH, Household(live_folder(run))
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(mode=0o700)
    try:
        with Archive(archive_folder(run)) if is_live else nullcontext() as archive:
            if archive and model_stamp(run) is None:
                make_first_model(run, archive, scratch)
                household.store.set(fitted_at=time.time(), is_from_archive=True)
                fit = bool(household.answers.all())
            with RunFolder.open(run) as folder:
                check_updatable(folder)
                kept_contents(folder, source, target)
                _work_on(folder, household, archive, scratch, fit)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        household.store.close()


def _work_on(folder: RunFolder, household: Household, archive: Archive | None, scratch: Path, fit: bool) -> None:
    run, store = folder.path, household.store
    catch_up(folder)
    options = latest_options(folder, kept_contents(folder))
    household.set_timezone((archive and archive.timezone) or open_home(options.target, None, None, options).timezone)
    household.answers.take_in(household.clock.rows(kept_answers(run), "activity"), household.activities.renamed())
    if archive and (before := forgotten_before(archive)):
        household.forget(before)
    if fit:
        fit_again(folder, household, archive, scratch)
    stamp, (model, schema) = model_stamp(run), SavedModel(run).load()
    assert isinstance(schema, HomeSchema)
    if store.get("described") != stamp:
        describe_model(folder, household, model, schema, archive is not None)
        store.set(described=stamp)
    if archive is None:
        return
    if not looks_ahead(Run(run)):
        remove_twins(run)
    elif not twin_folder(run, stamp).is_dir():
        make_twin(folder, scratch)
    tell_latest(household, archive, scratch, model, schema, options.reading)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    warnings.simplefilter("ignore")
    order = json.loads(sys.argv[1])
    try:
        work(Path(order.pop("run")), **order)
    except (InputError, SearchError) as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'A file'}: {error.strerror or error}.")
