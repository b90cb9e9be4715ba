"""Loading the numerical libraries sooner."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_imports() -> Iterator[None]:
    """Imports make many objects and no garbage, so collecting it meanwhile only costs a tenth of their time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
