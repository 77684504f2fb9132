"""Downloading public graphs, checked against pinned checksums."""

import http.client
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from consilience.bundle.manifest import checksum
from consilience.errors import InvalidInputError, UnavailableError
from consilience.files import replacing
from consilience.progress import Progress

TIMEOUT_SECONDS = 60
MAX_BYTES = 1 << 30


@dataclass(frozen=True)
class Download:
    address: str
    files: Mapping[str, str]
    """SHA-256 by name."""
    credit: str


DOWNLOADS = {
    "hetionet": Download(
        "https://github.com/hetio/hetionet/raw/8a6cc0c5604d0e2908786e4de38af67b8e46ee4a/hetnet/tsv",
        {
            "hetionet-v1.0-nodes.tsv": "3ad9eb86c031df8bc7d5efefa6edc93562182eb9a6a71e5129d3f18b9d42c50e",
            "hetionet-v1.0-edges.sif.gz": "611f0411ac666be4e0270e54bbca67407e14720bfc3099311f0f5eec25c5a947",
        },
        "Hetionet v1.0, by Himmelstein et al. 2017. CC0; some of its sources are for non-commercial use only.",
    )
}


def find_download(name: str) -> Download:
    if name.lower() not in DOWNLOADS:
        raise InvalidInputError(f"no public graph is called {name!r}; choose from: {', '.join(DOWNLOADS)}")
    return DOWNLOADS[name.lower()]


def fetch(download: Download, folder: Path, mirror: str | None, progress: Progress) -> None:
    """Files that are already there and right are kept, and any other file is left as it is."""
    address = (mirror or download.address).rstrip("/")
    if not address.startswith(("http://", "https://")):
        raise InvalidInputError("--mirror must start with http:// or https://")
    for name, expected in download.files.items():
        if not (path := folder / name).exists():
            with replacing(path) as scratch:
                _download(f"{address}/{name}", scratch, progress)
                if checksum(scratch) != expected:
                    raise UnavailableError(f"{address}/{name} does not match its checksum; nothing was kept")
        elif checksum(path) != expected:
            raise InvalidInputError(f"{path} exists and is not the published file; move it, or choose another --out")


def _download(url: str, path: Path, progress: Progress) -> None:
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
            total = response.length or 0
            while chunk := response.read(1 << 18):
                file.write(chunk)
                progress(path.name, file.tell(), max(total, file.tell()))
                if file.tell() > MAX_BYTES:
                    raise UnavailableError(f"{url} is larger than {MAX_BYTES >> 20} MiB")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UnavailableError(f"cannot download {url}: {getattr(error, 'reason', error)}") from None
