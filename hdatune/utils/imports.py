"""Loading the numerical libraries sooner."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports() -> Iterator[None]:
    """Imports make many objects and no garbage, so collecting it meanwhile only costs a tenth of their time.

    Their objects stay to the end, and later collections pass them over too.
    """
    n_modules = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > n_modules:
            gc.freeze()
        gc.enable()


def hide_modules(*names: str) -> None:
    """From now on, this process finds these modules not installed."""
    sys.modules.update(dict.fromkeys(names))  # type: ignore[arg-type]
