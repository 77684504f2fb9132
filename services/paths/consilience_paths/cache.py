"""Redis, where neighbourhoods wait for any replica. It only ever saves time."""

import logging
import time
from typing import cast

import redis
from prometheus_client import Counter
from redis.backoff import NoBackoff
from redis.retry import Retry

from consilience.errors import InvalidInputError

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 0.25
PAUSE_SECONDS = 5.0
MAX_ENTRY_BYTES = 32 << 20
READ_BYTES = 1 << 20

REDIS_ERRORS = Counter("consilience_cache_errors", "Redis calls that failed and were treated as misses.")


class RedisCache:
    """After an error it leaves Redis alone for a while, so that a dead Redis does not slow every request."""

    def __init__(self, url: str, password: str | None, seconds: int) -> None:
        timeouts = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
        try:
            self._redis = redis.Redis.from_url(
                url, password=password, retry=Retry(NoBackoff(), 0), socket_read_size=READ_BYTES, **timeouts
            )
            self._redis.connection_pool.make_connection()  # An unknown option fails here, and connects to nothing.
        except ValueError, TypeError, redis.RedisError:
            raise InvalidInputError("the Redis address must look like redis://host:6379/0") from None
        self._seconds = seconds
        self._paused_until = 0.0

    def get(self, key: str) -> bytes | None:
        # Whatever stands there, no more is read than an entry may hold.
        return cast(bytes | None, self._call("GETRANGE", key, 0, MAX_ENTRY_BYTES)) or None

    def put(self, key: str, value: bytes) -> None:
        if len(value) <= MAX_ENTRY_BYTES:
            self._call("SET", key, value, "EX", self._seconds)

    def _call(self, *command: str | bytes | int) -> object:
        if time.monotonic() < self._paused_until:
            return None
        try:
            return self._redis.execute_command(*command)  # type: ignore[no-untyped-call]
        except (redis.RedisError, OSError) as error:
            if isinstance(error, redis.ResponseError) and str(error).startswith("WRONGTYPE"):
                return None  # Writing the entry will replace what is there.
            REDIS_ERRORS.inc()
            log.warning("Redis failed (%s); computing without it for %.0f s", type(error).__name__, PAUSE_SECONDS)
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            return None
