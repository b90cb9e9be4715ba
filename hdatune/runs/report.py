"""report.html: one file that needs no network."""

from pathlib import Path
from typing import Any

from jinja2 import Template

from hdatune.runs.summary import summarise


def render_report(result: dict[str, Any]) -> str:
    template = Template(Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8"), autoescape=True)
    return template.render(task=result["task"], summary=summarise(result))
