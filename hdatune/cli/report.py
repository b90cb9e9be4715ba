"""hdatune report"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hdatune.cli.output import is_standard_output, write_standard_output
from hdatune.cli.run_outputs import check_page
from hdatune.cli.terminal import print_paragraph


def report(
    run: Annotated[Path, Argument(help="The folder that `search` wrote.")],
    out: Annotated[
        Path | None, Option(help="The HTML file to write, or - for standard output; by default the run's report.html.")
    ] = None,
) -> None:
    """Write a run's report again: one page that works offline. The run's data is not needed.

    Example: hdatune report run --out for-a-colleague.html
    """
    from hdatune.runs.layout import REPORT
    from hdatune.runs.report import render_report
    from hdatune.runs.run import Run
    from hdatune.utils.storage import write_text

    if is_standard_output(out):
        write_standard_output(render_report(Run(run).path))
        return
    check_page(out, None, "--out")
    page, out = render_report(Run(run).path), out or run / REPORT
    write_text(out, page)
    print_paragraph(f"Wrote {out}.")
