"""Running a user's code, which may print, exit or raise anything."""

import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import numpy as np

from hdatune.errors import InputError, excerpt

# Hdatune, the standard library and installed ones, in which the author has nothing to mend.
NOT_THEIRS = (str(Path(__file__).parents[1]), str(Path(traceback.__file__).parent), "<frozen", "-packages/")


class MethodError(InputError):
    """A user's own method has failed, or has broken a rule."""


@contextmanager
def foreign_code(preamble: str = "") -> Iterator[None]:
    """What it prints goes to standard error, as the output may be JSON or CSV. What it raises becomes a MethodError."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not any(place in frame.filename for place in NOT_THEIRS)]
        line = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
        cause = excerpt(" ".join(str(error).split()), 300).removesuffix(".")
        raise MethodError(f"{preamble}{type(error).__name__}: {cause}{line}.") from error


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Code that draws from the global generators must still give the same in every process."""
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
