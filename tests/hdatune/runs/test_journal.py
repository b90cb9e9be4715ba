from dataclasses import replace
from pathlib import Path

from hdatune.models.candidate import FAILED, OK, Trial
from hdatune.runs import journal
from hdatune.runs.journal import Records


def test_records_are_stamped_and_written_unread_whatever_their_text():
    awkward = {"name": "zwölf\u2028\r", "elapsed_seconds": 0.0}
    trials = [
        Trial(0, "transfer", "a:B", awkward, FAILED, error='"elapsed_seconds": 0.0}\n', seconds=9),
        Trial(1, "transfer", "a:B", {}, OK, 0.5, [0.5], seconds=1),
        Trial(2, "transfer", "a:B", {}, OK, 0.75, [0.75], seconds=2),
    ]
    records = Records.of(trials)
    assert (len(records), list(records), records.best, records.mean_seconds) == (3, trials, trials[2], 1.5)
    journal.append(Path("journal"), records.recorded_after(7))
    assert list(journal.read(Path("journal"))) == [replace(trial, elapsed_seconds=7.0) for trial in trials]
