"""The matches between two homes, as a search would make them with all the target's labels."""

from pathlib import Path
from typing import Any

from casas import is_log
from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.kinds import load_task
from hdatune.tasks.label_similarity import LabelComparer
from hdatune.tasks.reading import existing_file, reading_files


def map_homes(options: SearchOptions) -> dict[str, Any]:
    comparer = LabelComparer(options)
    with reading_files(options.encoding):
        for role in ("source", "target"):
            if not is_log(path := existing_file(Path(getattr(options, role)), role)):
                raise InputError(f"The {role} {path} is not the log of a home. `hdatune homes inspect` says why.")
        kind, task = load_task(options)
    labels, problem = comparer.compare(task), task.splits[-1].problem
    (described,) = kind.fitter([problem], task.sources, task.metric, 0, labels.matrices if labels else {}).matches()
    unmatched = {
        f"unmatched_target_{part}": [name for name in names if name not in {each["target"] for each in described[part]}]
        for part, names in (("sensors", problem.features.sensors), ("activities", problem.labels.classes))
    }
    return {**described, **unmatched, "notes": task.notes + (labels.notes if labels else [])}
