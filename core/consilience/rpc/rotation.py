"""Values that come from files, and follow them when they are replaced."""

import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from consilience.errors import InvalidInputError

log = logging.getLogger(__name__)


LOOK_SECONDS = 0.5


class Rotating[T]:
    """Files that do not load, such as a new certificate beside the old key, leave the last good value in force."""

    def __init__(self, paths: Iterable[Path | None], load: Callable[[], T]) -> None:
        self._paths, self._load = [path for path in paths if path], load
        self._stamps, self._looked = self._stamp(), time.monotonic()
        self._value = load()

    def get(self) -> T:
        if self._paths and time.monotonic() > self._looked + LOOK_SECONDS:
            self._looked = time.monotonic()
            if (stamps := self._stamp()) != self._stamps:
                self._stamps = stamps
                try:
                    self._value = self._load()
                    log.info("reloaded %s", ", ".join(map(str, self._paths)))
                except InvalidInputError as error:
                    log.warning("keeping the earlier credentials: %s", error)
        return self._value

    def _stamp(self) -> list[bytes | None]:
        def content(path: Path) -> bytes | None:
            try:
                return path.read_bytes()
            except OSError:
                return None

        return list(map(content, self._paths))
