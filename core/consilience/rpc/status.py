"""The one mapping between errors and gRPC status codes."""

from typing import Any, cast

import grpc

from consilience.errors import (
    BundleError,
    ConsilienceError,
    InvalidInputError,
    NotFoundError,
    UnavailableError,
    user_message,
)

MAX_DETAILS_BYTES = 2000
"""Details travel in a header, and gRPC drops the whole status when headers pass 8 KiB."""

OWN_ERROR = ("consilience-error", "1")
"""Trailing metadata on the errors that our servers raise. Without it, a status's text is the transport's."""

_CODES: dict[type[Exception], grpc.StatusCode] = {
    InvalidInputError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    BundleError: grpc.StatusCode.FAILED_PRECONDITION,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
}
_ERRORS: dict[grpc.StatusCode, Any] = {code: error for error, code in _CODES.items()}


def to_status(error: Exception) -> tuple[grpc.StatusCode, str]:
    """The code and the text that a caller may see."""
    if type(error) not in _CODES:
        return grpc.StatusCode.INTERNAL, user_message(error)
    return _CODES[type(error)], str(error).encode()[:MAX_DETAILS_BYTES].decode(errors="ignore")


def from_status(error: Any, peer: str) -> ConsilienceError:
    """The error behind a failed call to `peer`."""
    code, details = error.code(), error.details() or ""
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        return UnavailableError(f"{peer} did not answer in time")
    if code in _ERRORS and OWN_ERROR in tuple(error.trailing_metadata() or ()):
        return cast(ConsilienceError, _ERRORS[code](details))
    if code is grpc.StatusCode.UNAVAILABLE:
        return UnavailableError(f"{peer} cannot be reached")
    if code is grpc.StatusCode.UNIMPLEMENTED:
        return UnavailableError(f"{peer} is another service than the one expected there")
    return ConsilienceError(f"{peer} failed with {code.name}: {details}")
