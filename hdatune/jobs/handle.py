"""job.json, which ties a run to its job."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from hdatune.errors import InputError
from hdatune.jobs.dashboard import Dashboard
from hdatune.runs import layout
from hdatune.utils.storage import read_versioned, write_json


@dataclass(frozen=True)
class Handle:
    """``collected`` is the job's last status, once all that it said is in the run. The token is never stored.

    A job of many runs knows this one as a ``part``.
    """

    dashboard: str
    id: str
    data_on_cluster: bool
    collected: str | None = None
    seal: str | None = None
    part: str | None = None

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        if not (folder / layout.JOB).is_file():
            return None
        stored: dict[str, Any] = {"part": None} | read_versioned(folder / layout.JOB, layout.FORMAT_VERSION)
        try:
            return cls(str(stored["dashboard"]), str(stored["id"]), *(stored[field.name] for field in fields(cls)[2:]))
        except KeyError as error:
            raise InputError(f"{folder / layout.JOB} is damaged: it lacks {error}. Restore it, or remove it.") from None

    @classmethod
    def of(cls, run: Path) -> Self:
        handle = cls.find(layout.working_folder(run))
        if handle is None:
            problem = "has no job" if run.exists() else "does not exist"
            raise InputError(f"{run} {problem}. Give the folder that `hdatune submit` wrote.")
        return handle

    def write(self, folder: Path) -> None:
        write_json(folder / layout.JOB, {"format_version": layout.FORMAT_VERSION, **asdict(self)})

    def connect(self, url: str | None = None) -> Dashboard:
        """``url`` replaces the stored one, since tunnels change."""
        return Dashboard(url, self.part) if url else Dashboard.stored(self.dashboard, self.seal, self.part)
