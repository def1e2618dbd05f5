"""Port selection for the managed server."""

import socket
from contextlib import suppress
from typing import NamedTuple


class Ports(NamedTuple):
    bolt: int
    http: int


def find_free_ports(preferred: Ports | None = None) -> Ports:
    """Return `preferred` if both of its ports are free on the loopback interface, or else any two free ports."""
    if preferred:
        with suppress(OSError):
            return _probe_ports(preferred)
    return _probe_ports(Ports(bolt=0, http=0))


def _probe_ports(ports: Ports) -> Ports:
    """Bind and release `ports`, and return the bound port numbers. For port 0, the operating system picks one."""
    with (
        socket.create_server(("127.0.0.1", ports.bolt)) as bolt_socket,
        socket.create_server(("127.0.0.1", ports.http)) as http_socket,
    ):
        return Ports(bolt=bolt_socket.getsockname()[1], http=http_socket.getsockname()[1])
