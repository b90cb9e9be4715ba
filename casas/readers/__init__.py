"""The forms that a home's files may have: one form of log a file, lists of activities, and a home's folder.

Adding a form of log takes two files:

1. Write a module here with a subclass of `base.LogReader`; `event_table.py` is a short example. If the form has a
   header, set ``columns``, and ``headings`` too if it has words of its own for them. If it has none, override
   ``recognises``. Then write ``read``, which can end with `base.timed_events`.
2. Put the class in ``READERS`` in `registry.py`, before any reader that would also recognise its files.

`casas.is_log` and `casas.read_home` then both use it. Compression, workbooks, time zones, the order of events and
the meaning of values are dealt with for every reader.
"""

from casas.readers.answers import read_answer_spans
from casas.readers.folders import belongs_to_home, sensor_lists
from casas.readers.frames import FrameFile
from casas.readers.home_assistant.archive import ARCHIVE_ID, ARCHIVE_NAME, ARCHIVE_VERSION, check_archive
from casas.readers.stored import is_stored_home

__all__ = [
    "ARCHIVE_ID",
    "ARCHIVE_NAME",
    "ARCHIVE_VERSION",
    "FrameFile",
    "belongs_to_home",
    "check_archive",
    "is_stored_home",
    "read_answer_spans",
    "sensor_lists",
]
