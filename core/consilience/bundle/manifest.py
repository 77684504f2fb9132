"""The manifest: what a bundle holds, how it was made, and a checksum of every file."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from consilience.errors import BundleError

FORMAT = 2
MANIFEST = "manifest.json"


class MethodEntry(BaseModel):
    model_config = ConfigDict(frozen=True)

    backend: str
    family: str
    """The registered method that loads it. Several voters may come from one, under names of their own."""
    explains: bool
    mechanistic: bool
    settings: dict[str, Any]
    abstention: str = ""
    """Why the method could not be fitted. Such a method has no files."""


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    seed: int
    preset: str
    methods: dict[str, MethodEntry]
    held_out: list[tuple[str, str]]
    """Drug and disease ids of the pairs that guided nothing."""
    dev: list[tuple[str, str]]
    """Pairs that are hidden too, and may guide tuning."""
    denied: list[tuple[str, str]] = []
    """Those of the hidden pairs that their file labelled false. They lose their edges alike, but are no answers."""
    files: dict[str, str] = {}
    """SHA-256 by path within the bundle."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_manifest(folder: Path, manifest: Manifest) -> str:
    """Write the manifest and return the bundle's digest."""
    content = {"format": FORMAT, **manifest.model_dump(mode="json")}
    digest = _digest(content)
    (folder / MANIFEST).write_text(json.dumps({"digest": digest, **content}, indent=1), encoding="utf-8")
    return digest


def read_manifest(folder: Path) -> tuple[Manifest, str]:
    """The manifest and the digest, once they are seen to agree."""
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"has no {MANIFEST}" if folder.exists() else "does not exist"
        raise BundleError(f"{folder} {cause}; make a bundle with `consilience train`")
    try:
        content = json.loads(path.read_bytes())
        if content["format"] not in range(1, FORMAT + 1):
            raise BundleError(f"{folder} has bundle format {content['format']}; this release reads up to {FORMAT}")
        digest = content.pop("digest")
        if digest != _digest(content):
            raise BundleError(f"{path} was altered: it does not match its digest")
        return Manifest.model_validate(content), digest
    except ValueError, KeyError, TypeError, ValidationError:
        raise BundleError(f"{path} is damaged, or is not a bundle's manifest") from None


def _digest(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
