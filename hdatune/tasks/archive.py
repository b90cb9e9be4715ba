"""The published archive of labelled CASAS homes, in the user's cache."""

import os
from pathlib import Path

import pooch
import requests
from rich.progress import DownloadColumn

from hdatune.cache_folder import cache_folder
from hdatune.errors import InputError
from hdatune.progress import progress_bar

NAME = "labeled_data.zip"
URL = f"https://zenodo.org/records/15708568/files/{NAME}"
SHA256 = "7d9e976308e1cb5bc91cb39937848bfe073fc7b44c8a33cf166de203014b0091"
MEGABYTES = 236
CREDIT = "WSU CASAS (Cook, Crandall, Thomas and Krishnan, 2013), CC BY 4.0"
TIMEOUT_SECONDS = 30


def cached_path() -> Path:
    return cache_folder() / "casas" / NAME


def fetch(progress: bool) -> Path:
    """Return the archive, downloading it unless the cache has it with the right checksum."""
    url, path = os.environ.get("HDATUNE_CASAS_URL") or URL, cached_path()
    checksum = os.environ.get("HDATUNE_CASAS_SHA256") or SHA256

    def download(url: str, output: str, _: object) -> None:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            with progress_bar(DownloadColumn(), progress) as bar, Path(output).open("wb") as file:
                task = bar.add_task(f"Fetching {NAME}", total=size, remark="")
                for piece in response.iter_content(2**18):
                    bar.advance(task, file.write(piece))

    # pooch announces each download on a logger of its own, which prints.
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, f"sha256:{checksum}", NAME, path.parent, downloader=download))
    except requests.HTTPError as error:
        cause = f"the server answered {error.response.status_code} {error.response.reason}"
    except requests.RequestException as error:
        cause = f"no complete answer from the server ({type(error).__name__})"
    except OSError as error:
        cause = f"cannot write to {path.parent} ({error.strerror})"
    except ValueError:
        cause = f"its SHA-256 is not {checksum}, so it was discarded"
    finally:
        logger.setLevel(level)
    raise InputError(
        f"Could not fetch the CASAS homes: {cause}. Get {url} ({MEGABYTES} MB) by other means, and save it as {path}, "
        "or put it in any folder and pass that as --data-dir."
    )
