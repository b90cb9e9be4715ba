"""hdatune tables map"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context

from hdatune.cli.mapping_output import DEFAULT_OUT, AsJson, Out, Overwrite, check_out
from hdatune.cli.output import is_standard_output, write_standard_output
from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import listing

OPTIONS = ("label_column", "id_column", "group_column", "category", "unlabelled", "decimal", "encoding", "mapping")
MOST_SHOWN = 100


def map_(
    context: Context,
    source: Annotated[Path, Argument(help="The table with many labels.")],
    target: Annotated[Path, Argument(help="The new table, with few labels or none.")],
    out: Out = DEFAULT_OUT,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Match the columns and labels of two tables, show the evidence, and write a file that you can correct.

    Example: hdatune tables map source.csv target.csv --out mapping.yaml
    """
    from hdatune.config import SearchOptions
    from hdatune.kinds.table_map import map_tables
    from hdatune.tasks.tables.matching.mapping_file import mapping_text, read_mapping
    from hdatune.tasks.tables.matching.wording import labels_complaint
    from hdatune.utils.storage import write_text

    check_out(out, overwrite, as_json, read_mapping)
    matching, notes = map_tables(SearchOptions(source=source, target=target, **context.obj))
    notes += filter(None, [labels_complaint(matching, "source")])
    if is_standard_output(out):
        write_standard_output(mapping_text(matching))
        return
    write_text(out, mapping_text(matching))
    if as_json:
        print(json.dumps({**matching.describe(), "notes": notes}, indent=2))
        return
    for noun, matches in (("column", matching.columns), ("label", matching.labels)):
        shown = sorted(matches, key=lambda match: (not match.doubt, match.target is None))[:MOST_SHOWN]
        rows = [
            [match.source, match.target if match.target and not match.is_open else "(unmatched)", match.remark]
            for match in matches
            if match in shown
        ]
        print_table([f"Source {noun}", f"Target {noun}", "Evidence"], rows)
        if len(matches) > len(shown):
            print_paragraph(f"{len(matches) - len(shown):,} more are not shown.")
        print()
    if matching.own_columns:
        print_paragraph(f"Only the target has: {listing(matching.own_columns, 40)}.")
    if matching.own_labels:
        print_paragraph(f"The target's unmatched labels: {listing(matching.own_labels, 40)}.")
    for note in notes:
        print_paragraph(f"Note: {note}")
    print_paragraph(f"Wrote {out}. Correct it if need be, and pass it to `hdatune search --mapping`.")
