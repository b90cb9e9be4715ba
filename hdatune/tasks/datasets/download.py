"""Fetching a published file into the user's cache."""

from collections.abc import Callable
from pathlib import Path

import pooch
import requests
from rich.progress import DownloadColumn

from hdatune.errors import InputError
from hdatune.utils.progress import progress_bar

TIMEOUT_SECONDS = 30


def download(
    what: str,
    url: str,
    checksum: str | None,
    path: Path,
    progress: bool,
    megabytes: int | None = None,
    check: Callable[[Path], None] = lambda path: None,
) -> Path:
    """Return ``path``, downloading it unless it is there, with the SHA-256 ``checksum`` if one is given.

    ``check`` raises InputError for a download that must not be kept.
    """

    def save(url: str, output: str, _: object) -> None:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with progress_bar(DownloadColumn(), progress) as bar, Path(output).open("wb") as file:
                task = bar.add_task(f"Fetching {path.name}", total=size, remark="")
                for piece in response.iter_content(2**18):
                    bar.advance(task, file.write(piece))
        check(Path(output))

    # pooch announces each download on a logger of its own, which prints.
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, checksum and f"sha256:{checksum}", path.name, path.parent, downloader=save))
    except requests.HTTPError as error:
        cause = f"the server answered {error.response.status_code} {error.response.reason}"
    except requests.RequestException as error:
        cause = f"no complete answer from the server ({type(error).__name__})"
    except OSError as error:
        cause = f"cannot write to {path.parent} ({error.strerror})"
    except InputError as error:
        cause = f"the download was discarded. {str(error).removesuffix('.')}"
    except ValueError:
        cause = f"its SHA-256 is not {checksum}, so it was discarded"
    finally:
        logger.setLevel(level)
    size = "" if megabytes is None else f" ({megabytes} MB)"
    raise InputError(
        f"Could not fetch {what}: {cause}. Get {url}{size} by other means, and save it as {path}, "
        "or put it in any folder and pass that as --data-dir."
    )
