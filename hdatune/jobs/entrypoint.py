"""What a job runs on the cluster. It checks the node before it imports any library."""

import json
import signal
import sys
import warnings
from pathlib import Path

from hdatune.errors import InputError, SearchError
from hdatune.jobs.messages import say
from hdatune.utils import versions

VERSIONS_FILE = "versions.json"


def main() -> int:
    warnings.showwarning = lambda message, *_, **__: say("warning", text=str(message))
    # `job stop` sends this. Leaving by an exception removes the temporary folders.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        submitters = json.loads(Path(VERSIONS_FILE).read_bytes())
        for remark in versions.compare(submitters, versions.installed(), "The cluster"):
            say("warning", text=remark)
        from hdatune.jobs.remote import run_order

        run_order(Path.cwd())
    except ImportError as error:
        say("error", is_input=True, text=f"The cluster lacks a dependency: {error}. {versions.REMEDY}")
    except (InputError, SearchError) as error:
        say("error", is_input=isinstance(error, InputError), text=str(error))
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
