"""Options for every channel that the product opens."""

CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", 256 << 20),
    # A proxy set for the web must not receive calls between our own services.
    ("grpc.enable_http_proxy", 0),
    # Notice within a second that a stopped server is back; gRPC's own wait grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
)
