"""A run of the first release goes on reading its tables as it did."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import load_run, resume, search
from hdatune.config import FileOptions
from hdatune.tasks.tables.labelled import read_labelled
from tests import simulated


def edit(path, change):
    content = json.loads(Path(path).read_text())
    change(content)
    Path(path).write_text(json.dumps(content))


@pytest.mark.filterwarnings("ignore:.*does not know these categories")
def test_it_predicts_the_same_and_resumes():
    frame = simulated.table(0, 110, 2).assign(date=45_000 + np.arange(330) % 7, shop=[f"s{n}" for n in range(110)] * 3)
    frame = pd.concat([frame, frame.sum(numeric_only=True).to_frame().T], ignore_index=True)
    frame.set_axis(pd.Index(np.arange(331) * 2, name="key")).to_parquet("table.parquet")
    assert read_labelled(Path("table.parquet"), "target", FileOptions()).features.shape == (330, 112)

    options = {"method": "lda", "candidates": 1, "test_fraction": 0.25, "out": "run", "progress": False}
    before = search(target="table.parquet", reading=1, **options).predict("table.parquet")
    assert before.shape == (331, 2)
    edit("run/settings.json", lambda settings: settings.pop("reading"))
    pd.testing.assert_frame_equal(load_run("run").predict("table.parquet"), before)
    assert resume("run", candidates=2, progress=False).predict("table.parquet").shape == (331, 2)
    schema = json.loads(Path("run/model.json").read_text())["input"]
    assert (schema["width"], schema["reading"]) == (103, 1)
