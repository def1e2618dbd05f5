"""Fetches a URL with a size limit and a timeout, and by default only from public addresses."""

import ipaddress
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from http.client import HTTP_PORT, HTTPS_PORT, HTTPException
from urllib.parse import urljoin

from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError
from urllib3.util import Url, parse_url

from graphmem.errors import FetchError, InputError
from graphmem.graph.documents.formats import MAX_DOCUMENT_BYTES

FETCH_TIMEOUT_SECONDS = 30.0
_MAX_REDIRECTS = 5
_MAX_ADDRESSES_PER_HOST = 4
# The connect timeout for one address, as a fraction of the timeout of the whole fetch.
_CONNECT_TIMEOUT_FRACTION = 1 / 8
_LAST_CONNECT_TIMEOUT_FRACTION = 1 / 2
_REQUEST_HEADERS = {"User-Agent": "graphmem", "Accept-Encoding": "gzip"}
_NAT64_NETWORK = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Page:
    data: bytes
    media_type: str
    charset: str | None


@dataclass(frozen=True)
class _Redirect:
    location: str


def is_public_address(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        ip = _extract_embedded_ipv4(ip) or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False))


def validate_url(url: str) -> Url:
    """Return the parsed `url`. The errors do not quote it, because it may contain credentials."""
    try:
        parsed_url = parse_url(url)
    except HTTPError:
        raise InputError("The URL is malformed; it must look like https://example.org/page.") from None
    if parsed_url.scheme not in ("http", "https") or not parsed_url.host:
        raise InputError("Only http:// and https:// URLs can be fetched.")
    if parsed_url.auth:
        raise InputError(
            "The URL contains a user name or password, which would be stored. Download the page and add the file."
        )
    return parsed_url


def fetch_page(url: str, *, allow_private: bool, timeout_seconds: float = FETCH_TIMEOUT_SECONDS) -> Page:
    """Fetch `url`, following redirects. `timeout_seconds` limits the total time of all the requests."""
    sockets: list[socket.socket] = []
    timed_out = threading.Event()

    def abort_requests() -> None:
        # A socket timeout restarts at each received byte, so it does not stop a server that sends slowly.
        timed_out.set()
        for open_socket in sockets:
            with suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(timeout_seconds, abort_requests)
    timer.start()
    timeout_error = FetchError(f"{url} took longer than {timeout_seconds:g} s. Download the page and add the file.")
    try:
        target_url = url
        for _ in range(_MAX_REDIRECTS + 1):
            parsed_url = validate_url(target_url)
            connected_socket = _open_socket(parsed_url, allow_private, timeout_seconds)
            sockets.append(connected_socket.dup())  # TLS wrapping detaches the original socket
            if timed_out.is_set():
                raise timeout_error
            response = _send_request(parsed_url, connected_socket, timeout_seconds)
            if timed_out.is_set():
                raise timeout_error
            if isinstance(response, Page):
                return response
            target_url = urljoin(target_url, response.location)
        raise FetchError(f"{url} redirects more than {_MAX_REDIRECTS} times.")
    except (OSError, HTTPError, HTTPException, UnicodeError) as error:
        if timed_out.is_set():
            raise timeout_error from None
        raise FetchError(f"Cannot fetch {url}: {error}. Check the URL.") from None
    finally:
        timer.cancel()
        for open_socket in sockets:
            open_socket.close()


def _extract_embedded_ipv4(ip: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    """Return the IPv4 address that a connection to an IPv4-mapped, 6to4 or NAT64 address reaches."""
    if ip in _NAT64_NETWORK:
        return ipaddress.IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour


def _get_hostname(url: Url) -> str:
    return str(url.host).strip("[]")  # an IPv6 literal is in brackets


def _open_socket(url: Url, allow_private: bool, timeout_seconds: float) -> socket.socket:
    """Resolve the host once and connect to a checked address. A second DNS lookup could return an unchecked one."""
    port = url.port or (HTTPS_PORT if url.scheme == "https" else HTTP_PORT)
    address_infos = socket.getaddrinfo(_get_hostname(url), port, type=socket.SOCK_STREAM)
    distinct_addresses = dict.fromkeys(str(socket_address[0]) for *_, socket_address in address_infos)
    addresses = list(distinct_addresses)[:_MAX_ADDRESSES_PER_HOST]
    if not allow_private and not all(map(is_public_address, addresses)):
        raise FetchError(f"{url.host} is a private or local address. Set GRAPHMEM_ALLOW_PRIVATE_URLS=true to allow it.")
    for address in addresses[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), timeout_seconds * _CONNECT_TIMEOUT_FRACTION)
    return socket.create_connection((addresses[-1], port), timeout_seconds * _LAST_CONNECT_TIMEOUT_FRACTION)


def _send_request(url: Url, connected_socket: socket.socket, timeout_seconds: float) -> Page | _Redirect:
    """Send a GET request on `connected_socket`, and close it."""
    connection_class = HTTPSConnection if url.scheme == "https" else HTTPConnection
    connection = connection_class(_get_hostname(url), url.port, timeout=timeout_seconds)
    connection._new_conn = lambda: connected_socket  # type: ignore[method-assign]
    try:
        connection.request("GET", url.request_uri, headers=_REQUEST_HEADERS, preload_content=False)
        response = connection.getresponse()
        if location := response.get_redirect_location():
            return _Redirect(str(location))
        if response.status != HTTPStatus.OK:
            raise FetchError(f"{url.url} returned HTTP status {response.status}. Check the URL.")
        header_parser = Message()
        header_parser["Content-Type"] = response.headers.get("Content-Type", "text/html")
        data = response.read(MAX_DOCUMENT_BYTES + 1, decode_content=True)
        return Page(data, header_parser.get_content_type(), header_parser.get_content_charset())
    finally:
        connection.close()
        connected_socket.close()
