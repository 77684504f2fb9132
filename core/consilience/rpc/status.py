"""The one mapping between errors and gRPC status codes."""

import re
from typing import Any, cast

import grpc

from consilience.errors import (
    BundleError,
    ConsilienceError,
    InvalidInputError,
    NotFoundError,
    OverloadedError,
    RefusedError,
    UnavailableError,
    user_message,
)

MAX_DETAILS_BYTES = 2000
"""Details travel in a header, and gRPC drops the whole status when headers pass 8 KiB."""

OWN_ERROR = ("consilience-error", "1")
"""Trailing metadata on the errors that our servers raise. Without it, a status's text is the transport's."""
NO_RETRY = ("grpc-retry-pushback-ms", "-1")
REQUEST_ID = "x-request-id"

_CODES: dict[type[Exception], grpc.StatusCode] = {
    InvalidInputError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    BundleError: grpc.StatusCode.FAILED_PRECONDITION,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
    OverloadedError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    RefusedError: grpc.StatusCode.UNAUTHENTICATED,
}
_ERRORS: dict[grpc.StatusCode, Any] = {code: error for error, code in _CODES.items()}


def to_status(error: Exception) -> tuple[grpc.StatusCode, str]:
    """The code and the text that a caller may see."""
    if isinstance(error, TimeoutError):
        return grpc.StatusCode.DEADLINE_EXCEEDED, "the call took longer than any may"
    if type(error) not in _CODES:
        return grpc.StatusCode.INTERNAL, user_message(error)
    return _CODES[type(error)], str(error).encode()[:MAX_DETAILS_BYTES].decode(errors="ignore")


def from_status(error: Any, peer: str, plain: bool = False) -> ConsilienceError:
    """The error behind a failed call to `peer`. If the call was `plain`, TLS may be what it lacked."""
    code, details = error.code(), error.details() or ""
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        return UnavailableError(f"{peer} did not answer in time")
    if code in _ERRORS and OWN_ERROR in tuple(error.trailing_metadata() or ()):
        return cast(ConsilienceError, _ERRORS[code](re.sub("^the service", lambda _: peer, details)))
    if code is grpc.StatusCode.UNAVAILABLE and re.search("SSL|TSI|handshake|certificate|Peer name", details):
        return UnavailableError(
            f"{peer} cannot be reached: TLS failed; check the authority, the name and the certificate"
        )
    if code is grpc.StatusCode.UNAVAILABLE and plain and re.search("last error.*(closed|reset)", details):
        return UnavailableError(f"{peer} cannot be reached: it hangs up; if it uses TLS, give its authority (TLS_CA)")
    if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
        return UnavailableError(f"{peer} cannot be reached")
    if code is grpc.StatusCode.UNIMPLEMENTED:
        return UnavailableError(f"{peer} is another service than the one expected there")
    if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
        return ConsilienceError(f"{peer} failed with {code.name}: the request or its answer is too large")
    own = dict(tuple(error.trailing_metadata() or ())).get(REQUEST_ID)
    return ConsilienceError(f"{peer} failed with {code.name}" + (f"; see request {own} in its log" if own else ""))
