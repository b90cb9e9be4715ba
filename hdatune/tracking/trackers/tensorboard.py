"""A TensorBoard run for each candidate, which is what its HParams dashboard compares."""

import io
from pathlib import Path
from tempfile import TemporaryFile

from hdatune.errors import InputError
from hdatune.tracking.records import Record, as_text, labels_of, measures_of
from hdatune.tracking.trackers.base import Tracker

EVENTS = "events.out.tfevents.0.hdatune"


class TensorBoardTracker(Tracker):
    title = "TensorBoard"

    @staticmethod
    def check(place: str) -> None:
        if "://" in place or place.startswith(("s3:/", "gs:/", "http:/", "https:/")):
            raise InputError("--tensorboard takes a folder on this machine, not a URL.")

    def __init__(self, place: str, search: str) -> None:
        import tensorboard.plugins.hparams.summary_v2  # noqa: F401  a broken installation shows before the search

        self._search, self._folder = search, Path(place).expanduser() / search
        self._folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=self._folder).close()

    def has(self, name: str) -> bool:
        return (self._folder / name / EVENTS).exists()

    def write(self, name: str, record: Record, finished: float) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary
        from tensorboard.plugins.hparams.summary_v2 import hparams_pb
        from tensorboard.summary.writer.record_writer import RecordWriter

        def scalar(tag: str, value: float, step: int) -> Event:
            return Event(wall_time=finished, step=step, summary=Summary(value=[{"tag": tag, "simple_value": value}]))

        params = {
            key: each if isinstance(each, int | float) else as_text(each) for key, each in record["params"].items()
        }
        labels = {f"hdatune.{key}": text for key, text in labels_of(record).items()}
        session = hparams_pb(params | labels, f"{self._search}/{name}", finished - record["seconds"])
        events = [
            Event(wall_time=finished, file_version="brain.Event:2"),
            # With TensorFlow installed, the session is its class of the same message.
            Event(wall_time=finished, summary=Summary.FromString(session.SerializeToString())),
            *(scalar("fold_score", score, step) for step, score in enumerate(record["fold_scores"], 1)),
            *(scalar(tag, value, record["id"]) for tag, value in measures_of(record).items()),
        ]
        content = io.BytesIO()
        for event in events:
            RecordWriter(content).write(event.SerializeToString())
        # TensorBoard reads any file whose name has "tfevents", so it gets that name once it is whole.
        partial = self._folder / name / "partial"
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.getvalue())
        partial.replace(partial.with_name(EVENTS))
