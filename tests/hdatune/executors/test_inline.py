import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from hdatune import InputError, search
from hdatune.config import ExecutorOptions
from hdatune.kinds import TABLES
from hdatune.models.fitters.tables import TableFitter
from tests.conftest import read_candidates

COMMANDS = """
import sys
from hdatune.cli import app
for line in ("search --target target.csv --method lda --candidates 2 --out run", "resume run --candidates 3"):
    app(line.split(), standalone_mode=False)
print("ray" in sys.modules, file=sys.stderr)
"""


@pytest.mark.slow
def test_ray_is_never_imported(tables):
    done = subprocess.run([sys.executable, "-c", COMMANDS], capture_output=True, text=True, check=True)
    assert done.stderr.endswith("False\n")


@pytest.mark.parametrize(
    ("variable", "options", "expected"),
    [
        ("", {}, "ray"),
        ("inline", {}, "inline"),
        ("inline", {"executor": "ray"}, "ray"),
        ("inline", {"address": "auto"}, "ray"),
    ],
)
def test_the_option_beats_the_environment_and_a_cluster_means_ray(variable, options, expected, monkeypatch):
    monkeypatch.setenv("HDATUNE_EXECUTOR", variable)
    assert ExecutorOptions(**options).chosen_executor == expected


def test_a_slip_in_the_environment_is_traced_to_it(monkeypatch):
    monkeypatch.setenv("HDATUNE_EXECUTOR", "inlin")
    with pytest.raises(InputError, match=r"'inlin' in HDATUNE_EXECUTOR\. Did you mean 'inline'"):
        search("zer-fac")


def test_a_timeout_that_cannot_be_kept_gets_a_warning(tables):
    with pytest.warns(UserWarning, match="no effect inline"):
        search(target="target.csv", method="lda", candidates=1, candidate_timeout=5, progress=False)


def test_the_callers_filter_for_warnings_fails_no_candidate(tables, monkeypatch):
    class Warns(TableFitter):
        def validation_scores(self, candidate, *arguments):
            if candidate.params["shrinkage"] == 0.5:
                warnings.warn("it has not converged", stacklevel=1)
            return super().validation_scores(candidate, *arguments)

    monkeypatch.setattr(TABLES, "fitter", Warns)

    Path("space.yaml").write_text("methods: {lda: {shrinkage: [0.4, 0.5]}}")
    with warnings.catch_warnings(action="error", category=UserWarning):
        run = search(target="target.csv", space="space.yaml", progress=False)
    assert [line["status"] for line in read_candidates(run.path)] == ["ok", "ok"]
