"""The matches between two homes, as a search would make them with all the target's labels."""

from pathlib import Path
from typing import Any

from casas import is_log
from hdatune.errors import InputError
from hdatune.evaluation.cross_validation import Workbench
from hdatune.models.material import Material
from hdatune.tasks.homes.logs import FileOptions
from hdatune.tasks.label_similarity import LabelComparer
from hdatune.tasks.loading import own_task
from hdatune.tasks.reading import existing_file


def map_homes(source: Path, target: Path, options: FileOptions, comparer: LabelComparer, seed: int) -> dict[str, Any]:
    for path, role in ((source, "source"), (target, "target")):
        if not is_log(existing_file(path, role)):
            raise InputError(f"The {role} {path} is not the log of a home. `hdatune homes inspect` says why.")
    task = own_task([source], target, None, seed, options)
    labels = comparer.compare(task)
    problem = task.splits[-1].problem
    material = Material([problem], task.sources, task.metric, seed, labels.matrices if labels else {})
    (described,) = Workbench(material).matches()
    unmatched = {
        f"unmatched_target_{kind}": [name for name in names if name not in {each["target"] for each in described[kind]}]
        for kind, names in (("sensors", problem.features.sensors), ("activities", problem.labels.classes))
    }
    return {**described, **unmatched, "notes": task.notes + (labels.notes if labels else [])}
