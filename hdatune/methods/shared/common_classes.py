"""The classes that two domains have in common, and their rows."""

from typing import Any

import numpy as np

from hdatune.methods.domain import UNLABELLED, Domain, Matrix

# Labels as a tuple, which can key `Domain.shared`.
Classes = tuple[Any, ...]


def common_classes(target: Domain, source: Domain) -> dict[Any, int]:
    """Return the target's code for each label that the source has too."""
    known = set(source.classes.tolist())
    return {name: code for code, name in enumerate(target.classes.tolist()) if name in known}


def rows_of(domain: Domain, classes: Classes) -> tuple[Matrix, np.ndarray]:
    """Return the rows labelled with one of ``classes``, and each one's index into those."""
    position = {name: index for index, name in enumerate(classes)}
    translated = np.array([position.get(name, UNLABELLED) for name in domain.classes.tolist()])
    codes = translated[domain.codes[domain.labelled]]
    kept = codes != UNLABELLED
    return domain.X[domain.labelled[kept]], codes[kept]
