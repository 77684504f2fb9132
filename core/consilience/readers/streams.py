"""A file's bytes, compressed or not, within the limits on input."""

import codecs
import csv
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from consilience.errors import InvalidInputError

MAX_LINE_BYTES = 8 << 20
FREE_EXPANSION = 256 << 20
MAX_EXPANSION = 200
"""Past `FREE_EXPANSION` bytes, a compressed file may grow so many times. Real graphs grow 5 to 50 times."""
QUOTED_LINES = 1000
"""A block is extended by up to so many lines, so that it does not end inside a quoted cell."""

PACKED = r"(\.(gz|bz2|xz|zst|zip))?"
_CODECS = {".gz": "gzip", ".tgz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_DAMAGE = (OSError, EOFError, csv.Error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a failure to read into an error that names the file."""
    try:
        yield
    except FileNotFoundError:
        raise InvalidInputError(f"{path} does not exist") from None
    except (*_DAMAGE, pa.ArrowInvalid, pa.ArrowCapacityError, pa.ArrowNotImplementedError) as error:
        if "UTF8" in str(error):
            raise not_utf8(path) from None
        raise InvalidInputError(f"{path} cannot be read: {error}") from None


def not_utf8(path: Path) -> InvalidInputError:
    return InvalidInputError(f"{path} is not UTF-8 text; save it as UTF-8 TSV or CSV")


def check_expansion(path: Path, packed: int, expanded: int) -> None:
    if expanded > max(FREE_EXPANSION, MAX_EXPANSION * packed):
        raise InvalidInputError(
            f"{path} expands to over {FREE_EXPANSION >> 20} MB and over {MAX_EXPANSION} times its size, which is the "
            "limit for a compressed file"
        )


class _Expanding(io.RawIOBase):
    """Compares what has come out with what has gone in, so that a file past the limit is refused early."""

    def __init__(self, path: Path, packed: IO[bytes], stream: Any) -> None:
        self._path, self._packed, self._stream = path, packed, stream
        self._start, self._expanded = packed.tell(), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._expanded += count
        check_expansion(self._path, self._packed.tell() - self._start, self._expanded)
        return count


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """The expanded bytes. A zip file must hold one file."""
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{path} is a folder or a pipe; a table must be a file")
    with reading(path), ExitStack() as stack:
        file, suffix = stack.enter_context(path.open("rb")), path.suffix.lower()
        if file.peek().startswith(b"version https://git-lfs"):
            raise InvalidInputError(f"{path} is a Git LFS pointer; download the file that it stands for")
        stream: Any
        if suffix in _CODECS:
            stream = pa.CompressedInputStream(file, _CODECS[suffix])
        elif suffix == ".xz":
            stream = lzma.LZMAFile(file)  # noqa: SIM115
        elif suffix == ".zip":
            archive = zipfile.ZipFile(file)
            if len(members := zipped(path, archive)) != 1:
                raise InvalidInputError(f"{path} holds {len(members)} files; unpack it, and name one")
            stream = archive.open(members[0])
        else:
            yield file
            return
        yield io.BufferedReader(_Expanding(path, file, stack.enter_context(stream)))


def blocks(path: Path, size: int = MAX_LINE_BYTES) -> Generator[bytearray]:
    """Whole lines, about so many bytes at a time, without a byte-order mark."""
    with opened(path) as stream:
        mark = codecs.BOM_UTF8
        while count := stream.readinto(block := bytearray(size)):
            del block[count:], block[: len(mark) * block.startswith(mark)]
            quotes, mark = block.count(b'"') if b'"' in block else 0, b""
            for _ in range(QUOTED_LINES):
                start = block.rfind(b"\n") + 1
                block += (line := stream.readline(MAX_LINE_BYTES + 1))
                if len(block) - start > MAX_LINE_BYTES:
                    raise InvalidInputError(f"{path} has a line of over {MAX_LINE_BYTES >> 20} MB, which is the limit")
                if not (quotes := quotes + line.count(b'"')) % 2 or not line or len(block) > size + MAX_LINE_BYTES:
                    break
            yield block


def is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def zipped(path: Path, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = [own for own in archive.infolist() if not own.is_dir() and not is_hidden(own.filename)]
    if any(own.flag_bits & 1 for own in members):
        raise InvalidInputError(f"{path} has a password; unpack it first")
    check_expansion(path, path.stat().st_size, sum(own.file_size for own in members))
    return members
