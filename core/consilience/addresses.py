"""Network addresses."""

import ipaddress

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 7400
MAX_PORT = 65535


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def join(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
