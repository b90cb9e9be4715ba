"""The published archive of labelled CASAS homes, in the user's cache."""

import os
from pathlib import Path

from hdatune.tasks.datasets.download import download
from hdatune.utils.storage import cache_folder

NAME = "labeled_data.zip"
URL = f"https://zenodo.org/records/15708568/files/{NAME}"
SHA256 = "7d9e976308e1cb5bc91cb39937848bfe073fc7b44c8a33cf166de203014b0091"
MEGABYTES = 236
CREDIT = "WSU CASAS (Cook, Crandall, Thomas and Krishnan, 2013), CC BY 4.0"


def cached_path() -> Path:
    return cache_folder() / "casas" / NAME


def fetch(progress: bool) -> Path:
    """Return the archive, downloading it unless the cache has it with the right checksum."""
    url = os.environ.get("HDATUNE_CASAS_URL") or URL
    checksum = os.environ.get("HDATUNE_CASAS_SHA256") or SHA256
    return download("the CASAS homes", url, checksum, cached_path(), progress, MEGABYTES)
