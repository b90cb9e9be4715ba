"""A target that has not shown two classes, whose model must come from a source that shares its columns."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import pandas as pd

from casas.fileio import fold_name, loose_name
from hdatune.errors import InputError, excerpt
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.tables.matching.categories import answers_of, match_values
from hdatune.tasks.tables.sources import TiedSource

# The list is model-labelled.
LABEL_HEADERS = ("label", "class", "target", "outcome", "diagnosis", "y")


def without_labels(target: LabelledTable, sources: Sequence[TiedSource]) -> LabelledTable:
    """Return the target with the sources' way of writing labels, or refuse it. Answers may have given it labels."""
    sharing = [source for source in sources if source.shared]
    complaint = target.complaint or "The target has fewer than two classes. Label rows of at least two."
    if len(target.labels.classes) < 2 and not sharing:
        if unusable := [source.complaint for source in sources if source.complaint]:
            raise InputError(f"The target has only one class. {unusable[0]} Or label rows of another class.")
        raise InputError(
            f"{complaint} Only a source that shares columns with it could do without, and none was found. "
            "If they do share some, match them in the file of `hdatune tables map`, and give that to --mapping."
        )
    if target.cells is not None and target.label_column not in target.cells:
        for source in sharing:
            if header := _likely_labels(target, target.cells, source):
                raise InputError(
                    f"{complaint} Its column '{excerpt(header)}' looks like labels. If it has none, add an empty "
                    f"column '{excerpt(target.label_column)}'."
                )
    values = {name: value for source in sharing for name, value in source.table.schema.label_values.items()}
    names = {name for source in sharing for name in source.table.labels.classes}
    # Predictions are numbers only if all of them are.
    values = {name: values[name] for name in sorted(names)} if names <= values.keys() else {}
    return replace(target, schema=replace(target.schema, label_values=values | target.schema.label_values))


def _likely_labels(target: LabelledTable, cells: pd.DataFrame, source: TiedSource) -> str | None:
    """Find labels under another header. They would become a feature, and the user would think that they were used."""
    assert source.shared is not None
    classes, shared = source.table.labels.classes.tolist(), {match.target for match in source.shared.matching.shared}
    # Many a feature has the values 0 and 1, or yes and no.
    are_telling = not answers_of(classes) and any(character.isalpha() for character in "".join(classes))
    for header in (header for header in cells if header not in shared):
        distinct = cells[header].astype("str").dropna().unique()
        if len(distinct) > 2 * len(classes) + 1:
            continue
        values = list({loose_name(str(value)) for cell in distinct if (value := plain_value(cell)) is not None})
        is_named = get_close_matches(fold_name(header), [fold_name(target.label_column), *LABEL_HEADERS], 1, 0.8)
        if values and (is_named or (are_telling and len(match_values(values, classes)) == len(values))):
            return header
    return None
