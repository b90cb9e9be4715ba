import tempfile
from pathlib import Path

from hdatune.utils.locks import LOCK, PREFIX, scratch_folder


def test_the_folder_of_a_search_that_died_with_its_driver_is_swept_up():
    with scratch_folder() as living:
        orphan = Path(tempfile.mkdtemp(prefix=PREFIX, dir=living.parent))
        (orphan / LOCK).touch()
        with scratch_folder():
            assert (living.exists(), orphan.exists()) == (True, False)
