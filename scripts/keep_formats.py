"""Store a small example of every file that users keep, for tests/test_stored_formats.py. The data is simulated.

    python -m scripts.keep_formats tests/stored/v2

Run it once for each new format version. Never write an older version's folder again: it is what users have.
"""

import contextlib
import re
import sys
from pathlib import Path
from unittest.mock import patch

import hdatune
from hdatune.cli import app
from hdatune.models.own.sources import location_of
from hdatune.runs.spreadsheet import write_csv
from hdatune.webdistance.providers.mediawiki import MediaWiki
from tests import own_methods, simulated, simulated_sites

# Between them, the averages have every kind of saved model.
TABLE_SPACE = """\
format_version: 1
sampler: random
methods:
  scp-ecoc:
    code: {choice: [exhaustive, random]}
    code_length: {integer: [4, 9], when: {code: random}}
    gamma: {loguniform: [0.1, 10], default: 1}
  lsdhtl-wia: {lambda: 0.1}
  kernel-ridge: {scaling: unit}
  extra-trees: {trees: 3}
  svm-ecoc:
"""
HOME_SPACE = "format_version: 1\nmethods:\n  home: {trees: 6, min_samples_leaf: 20, smoothing: [0, 1]}\n"
LINEAR_HOME_SPACE = "format_version: 1\nmethods:\n  scp-ova: {alignment: mapped}\n"


class Shelf(hdatune.CountProvider):
    """Stands in for a wiki on a port where nothing listens."""

    name, endpoint, convention = MediaWiki.name, "http://127.0.0.1:9/api.php", MediaWiki.convention

    def size(self) -> int:
        return 1000

    def count(self, terms: tuple[str, ...]) -> int:
        return 300 // len("".join(terms))


def command(line: str) -> None:
    app(line.split(), standalone_mode=False)


def keep_runs() -> None:
    for name, seed, width, labelled in (("source", 0, 5, None), ("target", 1, 3, 6), ("new", 2, 3, 0)):
        frame = simulated.table(seed, 10, width, labelled, classes=("01", "NA", "=睡眠"), noise=2)
        frame = frame.assign(id=[f"r{row}" for row in range(30)], coat=["hard", "soft"] * 15)
        frame.loc[seed::11, "x0"] = None
        frame.to_csv(f"{name}.csv", index=False)
    simulated.home("old", 0, days=1)
    simulated.home("new", 1, days=2, labelled=[0], sensors={"bed": "S1", "stove": "S2"}, unseen=["Shower"])
    for name, text in (("space", TABLE_SPACE), ("home-space", HOME_SPACE), ("linear-space", LINEAR_HOME_SPACE)):
        Path(f"{name}.yaml").write_text(text)
    command("homes map old new --out mapping.yaml")
    methods = re.findall(r"(?m)^  (\S+):", TABLE_SPACE)
    table = {"source": "source.csv", "target": "target.csv", "id_column": "id", "test_fraction": 0.3}
    home = {"source": "old", "target": "new", "mapping": "mapping.yaml", "timezone": "Europe/Berlin", "candidates": 1}
    searches = {
        "table-run": {**table, "space": "space.yaml", "method": methods, "candidates": 5, "average": 5},
        "home-run": {**home, "space": "home-space.yaml", "method": "home", "test_fraction": 0.3},
        "linear-home-run": {**home, "space": "linear-space.yaml", "method": "scp-ova", "test_fraction": 0.3},
    }
    for name, options in searches.items():
        with (
            patch("hdatune.tasks.homes.simulation.HOUSEHOLDS", 2),
            patch.multiple("hdatune.models.home.simulated", TREES=2, LEAF=30),
            patch("hdatune.models.home.own.TREES", 2),
            patch("hdatune.evaluation.finalists.FURTHEST_BEHIND", 100),
            patch("hdatune.tuning.plan.DEAREST_SECONDS", 0),
        ):
            run = hdatune.search(out=name, executor="inline", progress=False, **options)
        finish(run, "new.csv" if name == "table-run" else "new")


def finish(run: hdatune.Run, new: str) -> None:
    """Keep its predictions, and no trace of where it was made."""
    write_csv(run.predict(new), Path(f"{run.path.name}.csv"))
    settings = run.path / "settings.json"
    settings.write_text(settings.read_text().replace(f"{Path.cwd()}/", "").replace(f"{Path.cwd()}", "."))
    (run.path / "report.html").unlink()


def keep_shared_columns() -> None:
    simulated_sites.site(0, 40, without=["height"]).rename(columns=str.title).rename(columns={"Label": "label"}).to_csv(
        "site.csv", index=False
    )
    simulated_sites.site(1, 40, labelled=12).to_csv("other-site.csv", index=False)
    command("tables map site.csv other-site.csv --out columns.yaml")
    data = {"source": "site.csv", "target": "other-site.csv", "mapping": "columns.yaml", "test_fraction": 0.3}
    with patch("hdatune.tuning.plan.DEAREST_SECONDS", 0):
        run = hdatune.search(out="sites-run", method="source-prior", candidates=1, executor="inline", **data)
    finish(run, "other-site.csv")


def keep_own_method() -> None:
    def without_this_folder(name: str) -> Path | None:
        found = location_of(name)
        return found.relative_to(Path.cwd()) if found and found.is_relative_to(Path.cwd()) else found

    own_methods.write_file()
    with patch("hdatune.models.own.sources.location_of", without_this_folder), patch("sys.dont_write_bytecode", True):
        data = {"target": "target.csv", "id_column": "id"}
        finish(hdatune.search(out="own-run", method="my_file:Mine", candidates=1, executor="inline", **data), "new.csv")
    for file in Path().glob("my_*.py"):
        file.unlink()


def keep_counts() -> None:
    similarity = hdatune.label_similarity(["nap"], ["sleep", "long walk"], provider=Shelf(), cache="counts.sqlite")
    similarity.to_csv("counts.csv")
    command("counts export counts.json --cache counts.sqlite")
    Path("text").mkdir()
    Path("text/a.txt").write_text("a nap before sleep\n\nsleep\n\na long walk\n\na walk and a nap\n\nother\n\nmore\n")
    command("counts index text --out text.index")
    hdatune.label_similarity(["nap"], ["sleep", "long walk"], provider="index", endpoint="text.index").to_csv(
        "index.csv"
    )


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    with contextlib.chdir(sys.argv[1]):
        keep_runs()
        keep_shared_columns()
        keep_own_method()
        keep_counts()
