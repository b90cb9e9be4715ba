"""hdatune homes demo"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hdatune.cli.outcome import print_run
from hdatune.cli.terminal import print_paragraph
from hdatune.errors import InputError


def demo(out: Annotated[Path, Option(help="A new folder for the log, the run and the timeline.")]) -> None:
    """Make ten days' log of a simulated home, and turn it into a timeline without any label.

    Example: hdatune homes demo --out simulated-home
    """
    from casas.simulation import EXAMPLE_ZONE, example_home
    from hdatune.api import search
    from hdatune.runs.spreadsheet import write_csv

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists already. Name a new folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    log, truth, timeline = (out / f"{name}.csv" for name in ("history", "truth", "timeline"))
    for table, file in zip(example_home(), (log, truth), strict=True):
        write_csv(table, file)
    print_paragraph("Wrote the log of a simulated home. This is what follows:\n")
    print_paragraph(f"  hdatune search --target {log} --timezone {EXAMPLE_ZONE} --out {out / 'run'}")
    print_paragraph(f"  hdatune predict {out / 'run'} {log} --out {timeline}")
    run = search(target=log, timezone=EXAMPLE_ZONE, out=out / "run")
    write_csv(run.predict(log), timeline)
    print_run(run, as_json=False)
    print_paragraph(
        f"\nThe timeline is in {timeline}, and what the simulated resident really did is in {truth}. The model learns "
        "from residents of the same kind, so it does better here than it will in a real home."
    )
