"""Every request here goes to a server that the test itself runs on loopback."""

import gzip
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import UNRELATED_TEXTS

from graphmem import Memory
from graphmem.errors import FetchError, InputError
from graphmem.graph.documents import fetching
from graphmem.graph.documents.formats import MAX_DOCUMENT_BYTES

PAGE_TEXT = "烏龍茶要用熱水。" + " ".join(UNRELATED_TEXTS[:3])
PAGE_HTML = f"<html><head><meta charset=big5><title>茶</title></head><body><p>{PAGE_TEXT}</p></body></html>"


class RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        path, _, query = self.path.partition("?")
        match path:
            case "/page":
                self.write_response(200, {"Content-Type": "text/html"}, PAGE_HTML.encode("big5"))
            case "/redirect":  # to the URL in the query string, or else to itself
                self.write_response(302, {"Location": query or "/redirect"})
            case "/oversized-gzip":
                body = gzip.compress(b"0" * 3 * MAX_DOCUMENT_BYTES)
                self.write_response(200, {"Content-Type": "text/plain", "Content-Encoding": "gzip"}, body)
            case "/image":
                self.write_response(200, {"Content-Type": "image/png"}, b"x")
            case "/slow":
                self.write_headers_slowly()
            case _:
                self.write_response(404, {})

    def write_response(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def write_headers_slowly(self):
        with suppress(OSError):
            for byte in b"HTTP/1.1 200 OK\r\nX: " + b"x" * 100:
                self.wfile.write(bytes([byte]))
                time.sleep(0.05)

    def log_message(self, *_):
        pass


@contextmanager
def run_http_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), RequestHandler) as http_server:
        http_server.requested_paths = []
        http_server.url = f"http://127.0.0.1:{http_server.server_port}"
        threading.Thread(target=http_server.serve_forever, args=[0.01], daemon=True).start()
        yield http_server
        http_server.shutdown()


@pytest.fixture
def http_server():
    with run_http_server() as running_server:
        yield running_server


@pytest.fixture
def private_url_space(server, space_name):
    """A space that is allowed to fetch from private addresses."""
    with Memory(allow_private_urls=True) as memory:
        yield memory.space(space_name)


def test_add_url_follows_redirect_and_decodes_declared_charset(private_url_space, http_server):
    url = f"{http_server.url}/redirect?/page"

    document = private_url_space.documents.add(url=url)

    assert (document.title, document.source) == ("茶", url)
    assert "烏龍茶要用熱水" in private_url_space.recall("烏龍茶").text


def test_private_address_is_rejected_by_default(space, http_server):
    for host in ("127.0.0.1", "localhost", "2130706433"):
        with pytest.raises(FetchError, match="GRAPHMEM_ALLOW_PRIVATE_URLS"):
            space.documents.add(url=f"http://{host}:{http_server.server_port}/page")

    assert http_server.requested_paths == []


def test_redirect_to_private_address_is_rejected(space, http_server, monkeypatch):
    is_public_results = iter([True, False])  # only the first server is treated as public
    monkeypatch.setattr(fetching, "is_public_address", lambda _: next(is_public_results))

    with run_http_server() as private_server, pytest.raises(FetchError, match="private"):
        space.documents.add(url=f"{http_server.url}/redirect?{private_server.url}/page")

    assert len(http_server.requested_paths) == 1
    assert private_server.requested_paths == []


@pytest.mark.parametrize(
    "address",
    [
        "10.0.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "fe80::1%1",
        # IPv6 addresses that embed 10.0.0.1.
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "::10.0.0.1",
    ],
)
def test_is_public_address_rejects_private_and_special_address(address):
    assert not fetching.is_public_address(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:21f::1"])
def test_is_public_address_accepts_global_address(address):
    assert fetching.is_public_address(address)


@pytest.mark.parametrize(
    ("path", "expected_message"),
    [
        ("/oversized-gzip", "8 MiB"),
        ("/redirect", "redirects"),
        ("/redirect?file:///x", "Only http"),
        ("/missing", "404"),
        ("/image", "image/png"),
    ],
)
def test_unusable_response_raises_and_stores_nothing(private_url_space, http_server, path, expected_message):
    with pytest.raises((FetchError, InputError), match=expected_message):
        private_url_space.documents.add(url=http_server.url + path)

    assert private_url_space.documents.list() == []


def test_timeout_applies_to_server_that_sends_slowly(http_server):
    with pytest.raises(FetchError, match="took longer"):
        fetching.fetch_page(f"{http_server.url}/slow", allow_private=True, timeout_seconds=0.3)
