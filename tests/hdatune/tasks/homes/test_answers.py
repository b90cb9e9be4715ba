from pathlib import Path

import pandas as pd
import pytest

from casas import read_home
from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.tasks.homes.answers import answered, read_answers
from hdatune.tasks.homes.minutes import Minutes

EVENTS = pd.DataFrame({"timestamp": ["2024-03-01 22:00", "2024-03-02 09:00"], "sensor": "bed", "value": ["ON", "OFF"]})
MINUTES = Minutes(read_home(EVENTS, timezone="Europe/Amsterdam"))


def labels(text, **options):
    Path("answers.csv").write_text(text)
    answers = read_answers("answers.csv", MINUTES, SearchOptions(target="log", **options), ["Sleep"])
    return pd.Series(answered(answers, MINUTES), MINUTES.slices.starts.strftime("%H:%M")).dropna().to_dict()


@pytest.mark.parametrize(
    "text",
    [
        "start,end,guess,activity\n2024-03-01T23:59:00+01:00,2024-03-02T00:01:00+01:00,Eat,Sleep\n",
        "start,end,activity\n2024-03-01T22:59:20Z,2024-03-01T23:01:40Z,sleep\n",
        "\ufeffActivity;Start;End\r\nSLEEP;01/03/2024 23:59;02/03/2024 00:01\r\n;;\r\n",
        "start,end,activity\n3/1/2024 11:59 PM,3/2/2024 12:01 AM,Sleep\n",
        "2024-03-01\n23:59-0:01 Sleep\n",
    ],
)
def test_an_answer_labels_its_own_minutes_however_it_is_saved(text):
    assert labels(text) == {"23:59": "Sleep", "00:00": "Sleep"}


def test_a_later_answer_overrides_unless_it_is_empty():
    lines = ["7:00,7:03,watch-tv", "7:01,7:02,other activity", "7:00,7:05,", "7:04:10,7:04:50,Tea", "7:05,7:06,TEA"]
    text = "date,start,end,activity\n" + "".join(f"2024-03-02,{line}\n" for line in lines)
    assert labels(text, recognise="WatchTV") == {
        "07:00": "WatchTV",
        "07:01": "Other_Activity",
        "07:02": "WatchTV",
        "07:04": "Tea",
        "07:05": "Tea",
    }


@pytest.mark.parametrize("line", ["2024-03-02 08:00,2024-03-02 07:00,Tea", "2024-03-02 08:00,soon,Tea"])
def test_an_answer_that_cannot_be_read_is_refused(line):
    with pytest.raises(InputError, match=r"without a valid start and a later end: 1 \(line 3\)"):
        labels(f"start,end,activity\n2024-03-02 06:00,2024-03-02 07:00,Sleep\n{line}\n")
