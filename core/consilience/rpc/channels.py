"""Every channel that the product opens."""

import json
from typing import Any

import grpc

from consilience.addresses import only_loopback
from consilience.credentials import Credentials, is_token, read_authority, read_key_pair
from consilience.errors import InvalidInputError

KEEPALIVE_MS = 10_000

# Every call only reads, so one may be repeated. A server that is stopping cancels the calls that it has not begun.
# Errors that a service raises itself ask not to be retried, so only one hop ever retries a failure.
_RETRY = {
    "maxAttempts": 3,
    "initialBackoff": "0.02s",
    "maxBackoff": "0.1s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
}
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [{"name": [{}], "retryPolicy": _RETRY}],
}

CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", 256 << 20),
    # A proxy set for the web must not receive calls between our own services.
    ("grpc.enable_http_proxy", 0),
    # Notice within a second that a stopped server is back; gRPC's own wait grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.keepalive_time_ms", KEEPALIVE_MS),
    ("grpc.keepalive_timeout_ms", KEEPALIVE_MS),
    ("grpc.http2.ping_timeout_ms", KEEPALIVE_MS),
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.service_config_disable_resolution", 1),
)

type Metadata = tuple[tuple[str, str], ...]


def open_channel(kind: Any, address: str, credentials: Credentials) -> tuple[Any, Metadata]:
    """A channel of `grpc` or of `grpc.aio`, and what each call must carry."""
    if address.startswith(("http://", "https://")):
        raise InvalidInputError(f"a server's address is HOST:PORT, not a web address such as {address}")
    metadata: Metadata = ()
    if credentials.token is not None:
        if not is_token(token := credentials.token.strip()):
            raise InvalidInputError("the token is too short, or holds a space or a character that is not ASCII")
        if not credentials.encrypted and not only_loopback(address):
            raise InvalidInputError(
                f"the token would reach {address} unencrypted; give the server's authority (TLS_CA)"
            )
        metadata = (("authorization", f"Bearer {token}"),)
    if not credentials.encrypted:
        return kind.insecure_channel(address, CHANNEL_OPTIONS), metadata
    tls = grpc.ssl_channel_credentials(
        read_authority(credentials.ca), *read_key_pair(credentials.cert, credentials.key)
    )
    named = [("grpc.ssl_target_name_override", credentials.server_name)] if credentials.server_name else []
    return kind.secure_channel(address, tls, [*CHANNEL_OPTIONS, *named]), metadata
