"""What a job runs on the cluster. It checks the node before it imports any library."""

import json
import signal
import sys
import warnings
from pathlib import Path

from hdatune.errors import InputError, SearchError
from hdatune.jobs.messages import write_message
from hdatune.utils import versions


def main() -> int:
    warnings.showwarning = lambda message, *_, **__: write_message("warning", text=str(message))
    # `job stop` sends this. Leaving by an exception removes the temporary folders.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        submitters = json.loads(Path(versions.FILE).read_bytes())
        for remark in versions.compare(submitters, versions.installed(), "The cluster"):
            write_message("warning", text=remark)
        from hdatune.jobs.remote import run_job

        return 0 if run_job(Path.cwd()) else 1
    except ImportError as error:
        write_message("error", is_input=True, text=f"The cluster lacks a dependency: {error}. {versions.REMEDY}")
    except (InputError, SearchError) as error:
        write_message("error", is_input=isinstance(error, InputError), text=str(error))
    return 1


if __name__ == "__main__":
    sys.exit(main())
