"""Unpacking an archive that holds a graph's files."""

import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from consilience.errors import InvalidInputError
from consilience.readers.streams import is_hidden, opened, reading, zipped

ARCHIVE = re.compile(r".*\.(zip|tgz|tar(\.(gz|bz2|xz|zst))?)", re.IGNORECASE)


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            yield from ((own.filename, archive.open(own)) for own in zipped(path, archive))
        return
    with opened(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        for own in tar:
            if own.isfile() and not own.issparse() and not is_hidden(own.name) and (content := tar.extractfile(own)):
                yield own.name, content


@contextmanager
def unpacked(path: Path, wanted: re.Pattern[str]) -> Iterator[Path]:
    """A scratch folder with the archive's topmost files of the wanted names. Errors within name the archive."""
    with tempfile.TemporaryDirectory(prefix="consilience-") as scratch:
        with reading(path):
            for name, content in _members(path):
                if wanted.fullmatch(PurePosixPath(name).name):
                    target = Path(scratch, name.lstrip("/"))
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(content, file, 1 << 20)
        folder = Path(scratch)
        while len(entries := list(folder.iterdir())) == 1 and entries[0].is_dir():
            folder = entries[0]
        try:
            yield folder
        except InvalidInputError as error:
            raise naming_archive(error, folder, path) from None


def naming_archive(error: InvalidInputError, folder: Path, archive: Path) -> InvalidInputError:
    """The error about a file in the scratch folder, as one about the same file in the archive."""
    return InvalidInputError(str(error).replace(str(folder), str(archive)))
