"""Where the Webis-CLS-10 reviews are found: in --data-dir, or else in the published archive."""

import lzma
import os
import tarfile
import zlib
from collections.abc import Sequence
from itertools import product
from pathlib import Path, PurePosixPath

import numpy as np

from hdatune.config import FilePath
from hdatune.errors import InputError, listing
from hdatune.tasks import limits
from hdatune.tasks.datasets.download import download
from hdatune.tasks.datasets.review_schema import Reviews
from hdatune.tasks.task import Labels
from hdatune.utils.storage import cache_folder

TREE = "cls-acl10-processed"
NAME = f"{TREE}.tar.gz"
URL = f"https://zenodo.org/record/3251672/files/{NAME}"
CREDIT = "Webis-CLS-10 (Prettenhofer and Stein, 2010)"
LANGUAGES = ("en", "fr", "de", "jp")
CATEGORIES = ("books", "dvd", "music")
PARTS = ("train.processed", "test.processed")
UNVERIFIED = (
    "No checksum of the published reviews is known, so a download is checked for damage and form, not for origin. "
    "HDATUNE_REVIEWS_URL names a mirror, and HDATUNE_REVIEWS_SHA256 a checksum that it must have."
)


def cached_path() -> Path:
    return cache_folder() / "reviews" / NAME


def given_checksum() -> str | None:
    return os.environ.get("HDATUNE_REVIEWS_SHA256") or None


def fetch(progress: bool) -> Path:
    """Return the archive. A download is kept only if it unpacks whole and every language can be read."""

    def check(path: Path) -> None:
        read_languages(path, LANGUAGES, "It")

    url = os.environ.get("HDATUNE_REVIEWS_URL") or URL
    return download("the reviews", url, given_checksum(), cached_path(), progress, check=check)


def find_reviews(data_dir: FilePath | None, progress: bool) -> Path:
    """Return an archive or the root of an unpacked one."""
    if data_dir is None:
        return fetch(progress)
    if not (data_dir := Path(data_dir)).exists():
        raise InputError(f"--data-dir {data_dir} does not exist.")
    for place in (data_dir, data_dir / TREE, data_dir / NAME, data_dir / "reviews" / NAME):
        if place.is_file() or any((place / language / CATEGORIES[0]).is_dir() for language in LANGUAGES):
            return place
    return fetch(progress)


def read_languages(place: Path, languages: Sequence[str], name: str) -> list[tuple[Reviews, Labels]]:
    """Return each language's reviews, in the order of CATEGORIES and then of PARTS, with their categories."""
    wanted = ["/".join(parts) for parts in product(languages, CATEGORIES, PARTS)]
    try:
        files = _tree_files(place, wanted) if place.is_dir() else _archive_files(place, wanted)
    except (OSError, EOFError, tarfile.TarError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, cut short or no tar archive"
        raise InputError(f"{name} cannot be read as {NAME} or its unpacked tree: {cause}.") from None
    if missing := [member for member in wanted if member not in files]:
        raise InputError(f"{name} lacks {listing(missing, 3)}, which {NAME} has.")

    def parse(member: str) -> Reviews:
        try:
            return Reviews.parse(f"{name} ({member})", files.pop(member).decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(f"{name} ({member}) is not UTF-8 text.") from None

    found = []
    for language in languages:
        parts = [parse(member) for member in wanted if member.startswith(language)]
        categories = np.repeat(np.repeat(CATEGORIES, len(PARTS)), [part.counts.shape[0] for part in parts])
        found.append((Reviews.join(parts), Labels.of(categories)))
    return found


def _tree_files(root: Path, wanted: list[str]) -> dict[str, bytes]:
    return {member: (root / member).read_bytes() for member in wanted if (root / member).is_file()}


def _archive_files(path: Path, wanted: list[str]) -> dict[str, bytes]:
    """Members are read in place, so an archive never writes anything."""
    files, size = {}, 0
    with tarfile.open(path) as bundle:
        for member in bundle:
            size += member.size
            limits.check_unpacked(path, size, f"Is it {NAME}?")
            parts = PurePosixPath(member.name).parts
            # A translation's path ends like an original's: de/books/trans/en/books/test.processed.
            is_wanted = member.isfile() and "trans" not in parts and "/".join(parts[-3:]) in wanted
            if is_wanted and (file := bundle.extractfile(member)):
                files["/".join(parts[-3:])] = file.read()
        while bundle.fileobj.read(2**20):  # gzip compares its CRC only at the very end
            pass
    return files
