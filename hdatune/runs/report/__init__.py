"""report.html: one file with no script, which needs no network."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError
from markupsafe import Markup

from hdatune.days.wording import DISCLAIMER, clock, day_name, duration
from hdatune.errors import InputError
from hdatune.evaluation.timelines import describe_days
from hdatune.metrics import METRIC_NAMES
from hdatune.runs import journal, layout
from hdatune.runs.analysis import with_importance
from hdatune.runs.importance_wording import edge_sentence, leaders_sentence, ranking_sentence
from hdatune.runs.reliability_wording import reliability_sentence, reliability_table
from hdatune.runs.report import candidates, comparison, grids, reliability, timelines
from hdatune.runs.report.repeat import commands
from hdatune.runs.summary import BASIS_NAMES, percent, standing, summarise
from hdatune.utils.printable import printable
from hdatune.utils.storage import read_versioned


@cache
def _environment() -> Environment:
    def shown(value: Any) -> Any:
        return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    loader = FileSystemLoader(Path(__file__).parent)
    options: dict[str, Any] = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    environment = Environment(loader=loader, autoescape=True, finalize=shown, **options)
    environment.filters |= {"percent": percent, "count": "{:,}".format}
    environment.filters |= {"clock": clock, "day_name": day_name, "duration": duration}
    environment.globals |= {"disclaimer": DISCLAIMER, "standing": standing}
    environment.globals |= {each.__name__: each for each in (edge_sentence, leaders_sentence, ranking_sentence)}
    environment.globals |= {each.__name__: each for each in (reliability_sentence, reliability_table)}
    return environment


def render_report(run: Path, outputs: Path | None = None) -> str:
    """Draw a run from its files alone. Its result may still be in another folder, of ``outputs``."""
    result, details = (layout.read_output((outputs or run) / name) for name in (layout.RESULT, layout.DETAILS))
    settings = _read(run / layout.SETTINGS)
    similarity = _read(run / layout.SIMILARITY_ORIGIN) if (run / layout.SIMILARITY_ORIGIN).exists() else None
    try:
        result = with_importance(run, result)
        tried = candidates.Tried(journal.read(run / layout.CANDIDATES))
        return (
            _environment()
            .get_template("page.html.j2")
            .render(
                result=result,
                settings=settings,
                summary=summarise(result),
                metric=METRIC_NAMES[result["metric"]],
                basis_names=BASIS_NAMES,
                scores=comparison.scores(result),
                gains=comparison.gains(result),
                reliability=reliability.diagram(result),
                over_time=tried.over_time(),
                by_parameter=sorted(tried.by_parameter(), key=lambda each: each.best.method != result["method"]),
                plane=tried.plane,
                confusion=grids.confusion(details["confusion"]),
                similarity=similarity and grids.similarity(similarity["matrices"]["linear"]),
                origin=similarity,
                matches=[each for each in result["sources"] or details["matches"] if not each.get("simulated")],
                calendar=timelines.calendar(result, details["days"], details.get("questions") or []),
                commands=commands(settings),
            )
        )
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, TemplateError) as error:
        raise InputError(f"The files of {run} are damaged ({error!r:.100}). Try `hdatune resume`.") from error


def render_days(result: dict[str, Any], timeline: pd.DataFrame, answers: pd.DataFrame) -> str:
    """Draw any timeline of a run's home, of which the spans ``answers`` are the user's."""
    calendar = timelines.calendar(result | {"label_next": []}, describe_days(timeline, answers, timeline), [])
    return _environment().get_template("days_page.html.j2").render(result=result, calendar=calendar)


def _read(path: Path) -> dict[str, Any]:
    return read_versioned(path, layout.FORMAT_VERSION)
