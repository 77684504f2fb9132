"""The result of a tuning study, as `train` reads it."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from consilience.errors import InvalidInputError

SETTINGS = "settings.json"


def read_tuned(path: Path) -> dict[str, dict[str, Any]]:
    """Each method's settings, from a study's folder or from the file itself."""
    file = path / SETTINGS if path.is_dir() else path
    try:
        return TypeAdapter(dict[str, dict[str, Any]]).validate_json(file.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        raise InvalidInputError(f'{file} must be JSON such as {{"cbr": {{"programs": 5}}}}') from None
