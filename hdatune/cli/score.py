"""hdatune score"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from hdatune.cli.options import Trust
from hdatune.cli.outcome import print_tables
from hdatune.cli.terminal import print_paragraph

OPTIONS = ("activities", "dates", "decimal", "encoding")


def score(
    context: Context,
    run: Annotated[Path, Argument(help="The folder that `search` wrote.")],
    data: Annotated[Path, Argument(metavar="INPUT", help="A labelled table or log, in the form of the target.")],
    label_column: Annotated[
        str | None, Option(help="The column of a table that holds its labels. By default it is the target's.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    trust: Trust = False,
) -> None:
    """Measure a run on labelled data that it has not seen. What its model learnt from is left out.

    Example: hdatune score run new_rows.csv
    """
    from hdatune.kinds import KINDS
    from hdatune.metrics import METRIC_NAMES
    from hdatune.runs.reliability_wording import reliability_sentence, reliability_table
    from hdatune.runs.run import Run
    from hdatune.runs.summary import class_table, percent

    opened = Run(run, trust=trust)
    scores, kind = opened.score(data, label_column=label_column, **context.obj), KINDS[opened.result["kind"]]
    if as_json:
        print(json.dumps(scores, indent=2))
        return
    basis = f"on {scores['rows']:,} {kind.rows_noun.lower()} that the model has not seen"
    classes, reliability = [each for each in scores["per_class"] if each["rows"]], scores["reliability"]
    print_tables([class_table(classes, kind, basis, []), reliability_table(reliability, kind)])
    print_paragraph(
        f"\n{reliability_sentence(reliability)} The log loss is {reliability['log_loss']:.3f}, and the Brier score "
        f"{reliability['brier']:.3f}.\n"
    )
    for note in scores["notes"]:
        print_paragraph(f"Note: {note}")
    for metric in sorted(scores["intervals"], key=lambda name: name != scores["metric"]):
        low, high = map(percent, scores["intervals"][metric].values())
        sentence = f"The {METRIC_NAMES[metric]} is {percent(scores[metric])}% (95% interval {low} to {high})."
        print_paragraph(sentence, "bold" * (metric == scores["metric"]))
    if scores.get("episode_f1") is not None:
        print_paragraph(f"The F1 of whole episodes is {percent(scores['episode_f1'])}%.")
