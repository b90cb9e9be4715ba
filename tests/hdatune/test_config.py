"""Options are declared once, and the commands, the functions and settings.json follow."""

import inspect
import json
from pathlib import Path

import numpy as np
import pytest
from pydantic import Field
from typer.main import get_command

from hdatune import InputError, resume, search
from hdatune.cli import app
from hdatune.config import ResumeOptions, SearchOptions
from hdatune.utils.options import Options, takes
from hdatune.webdistance.encoder import HUB_NAME
from hdatune.webdistance.labels import COUNTINGS
from searchspaces import BUILT_IN


@pytest.mark.parametrize(("function", "group"), [(search, SearchOptions), (resume, ResumeOptions)])
def test_every_option_is_a_documented_parameter_and_a_flag(function, group):
    flags = {each.name: each for each in get_command(app).commands[function.__name__].params}
    parameters = inspect.signature(function).parameters
    in_python = set(flags) - {"as_json", "dashboard", "no_wait"} | {"progress", "callbacks"}
    assert set(parameters) == set(group.model_fields) == in_python
    for name, option in group.declared().items():
        assert option.help.endswith(".")
        assert option.help in function.__doc__
        assert name in ("progress", "callbacks") or option.help in flags[name].help


def test_a_new_field_is_checked_stored_and_a_parameter():
    class Extra(Options):
        patience: int = Field(default=3, ge=1, le=9)

    class Extended(SearchOptions, Extra): ...

    stored = takes(Extended)(lambda *arguments, **keywords: Extended(*arguments, **keywords).stored())
    assert inspect.signature(stored).parameters["patience"].default == 3
    assert stored("zer-fac", patience=np.int64(5))["patience"] == 5
    with pytest.raises(InputError, match="--patience must be a whole number from 1 to 9, not 10"):
        stored("zer-fac", patience=10)
    with pytest.raises(TypeError, match="patiense"):
        stored("zer-fac", patiense=1)


def test_paths_are_stored_whole_and_names_as_they_are(tables):
    class Located:
        def __fspath__(self):
            return "target.csv"

    stored = SearchOptions(source=("source.csv", Path("b.csv")), target=Located(), label_column=None, causal=0).stored()
    assert (stored["source"][1], stored["target"]) == (str(Path.cwd() / "b.csv"), str(Path.cwd() / "target.csv"))
    assert [stored[name] for name in ("space", "label_column", "causal", "method")] == ["default", ["label"], False, []]
    assert stored.keys().isdisjoint(["contact", "executor", "address", "out"])


@pytest.mark.parametrize("options", [{"candidates": True}, {"candidates": 2.5}, {"seed": None}, {"method": [1]}])
def test_a_value_of_another_type_is_refused_not_converted(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))} must be"):
        search("zer-fac", **options)


def test_a_run_that_lacks_a_newer_option_resumes_with_its_default(tables, cli):
    search(target="target.csv", method="lda", candidates=2, out="run", progress=False)
    settings = json.loads(Path("run/settings.json").read_text())
    del settings["average"], settings["category"]
    Path("run/settings.json").write_text(json.dumps(settings))
    assert cli("report", "run").status == 0
    assert resume("run", candidates=3, progress=False).result["tried"] == 3


def test_the_choices_are_those_that_exist():
    choices = {name: option.choices for name, option in SearchOptions.declared().items()}
    assert (choices["space"], choices["counting"], choices["encoder"]) == ([*BUILT_IN], [*COUNTINGS], [HUB_NAME])
