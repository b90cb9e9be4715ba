"""Where downloads and hit counts are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("HDATUNE_CACHE_DIR") or platformdirs.user_cache_dir("hdatune"))
