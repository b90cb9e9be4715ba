"""What a relay's process runs. It reads a line of JSON that names the tracker, and then one for each candidate.

It answers each line: with an empty one, or with the cause of its failure, after which it ends.
"""

import json
import os
import sys

from hdatune.errors import InputError
from hdatune.tracking.records import name_of
from hdatune.tracking.trackers import TRACKERS


def main() -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1, encoding="utf-8") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no answer
        try:
            option, place, search = json.loads(sys.stdin.readline())
            tracker = TRACKERS[option](place, search)
            print(file=answers)
            for line in sys.stdin:
                record, finished = json.loads(line)
                if not tracker.has(name := name_of(record)):
                    tracker.write(name, record, finished)
                print(file=answers)
        except Exception as error:
            print(json.dumps(_cause(error)), file=answers)


def _cause(error: BaseException) -> str:
    """The system's own words, such as "Connection refused", say more than the libraries' that wrap them."""
    inner: BaseException | None = error
    while inner is not None:
        if isinstance(inner, OSError) and inner.strerror:
            return str(inner.strerror)
        inner = inner.__cause__ or inner.__context__
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    main()
