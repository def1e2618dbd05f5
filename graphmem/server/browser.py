"""Neo4j Browser's URL, and the stylesheet and guide that it loads after login."""

import hashlib
import html
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from graphmem.downloads.cache import ensure_cached
from graphmem.resources import CYPHER_DIRECTORY
from graphmem.server.ports import Ports


class _NodeStyle(NamedTuple):
    color: str
    diameter_px: int
    caption_property: str


_DEFAULT_HTTP_PORT = 7474
_DEFAULT_HTTPS_PORT = 7473

# Keyed by label. If a node has several labels, the last matching entry applies.
_NODE_STYLES = {
    "Item": _NodeStyle("#C9CCD1", 50, "text"),
    "Entity": _NodeStyle("#C9CCD1", 65, "text"),
    "Space": _NodeStyle("#FFE081", 80, "name"),
    "Session": _NodeStyle("#ECB5C9", 65, "name"),
    "Message": _NodeStyle("#A5CFF5", 80, "text"),
    "Event": _NodeStyle("#F79767", 80, "text"),
    "Passage": _NodeStyle("#E3E5E8", 50, "text"),
    "Person": _NodeStyle("#8DCC93", 65, "text"),
    "Place": _NodeStyle("#57C7E3", 65, "text"),
    "Object": _NodeStyle("#D9C8AE", 65, "text"),
    "Topic": _NodeStyle("#C990C0", 65, "text"),
    "Organization": _NodeStyle("#9FA8F0", 65, "text"),
    "Alias": _NodeStyle("#D5EBD7", 50, "text"),
    "Fact": _NodeStyle("#FFC454", 50, "predicate"),
    "FactVersion": _NodeStyle("#FFE9A8", 80, "text"),
    "Document": _NodeStyle("#F1898A", 80, "title"),
    "Chunk": _NodeStyle("#F9CFCF", 80, "text"),
    "Diary": _NodeStyle("#DA9BB2", 65, "day"),
}
_GUIDE_INTRODUCTION = """<h3>graphmem</h3>
<p>Click a query, then press the play button at the top. Double-click a node to see its neighbours.
To look at one space, put its name between the quotes after <code>STARTS WITH</code>.</p>
<p>Read as you like, but write only through graphmem.</p>"""


def build_local_url(ports: Ports) -> str:
    """Return the Neo4j Browser URL of the managed server that listens on `ports`."""
    # Neo4j Browser loads a stylesheet and a guide from localhost, but not from 127.0.0.1.
    return f"http://localhost:{ports.http}/browser/?dbms=bolt://neo4j@localhost:{ports.bolt}&db=neo4j"


def build_external_url(uri: str, user: str, database: str) -> str:
    """Return the Neo4j Browser URL of the server at `uri`, assuming that it uses the default HTTP or HTTPS port."""
    uri_parts = urlsplit(uri)
    host = uri_parts.netloc.rpartition(":")[0] if uri_parts.port else uri_parts.netloc
    uses_tls = "+s" in uri_parts.scheme
    origin = f"https://{host}:{_DEFAULT_HTTPS_PORT}" if uses_tls else f"http://{host}:{_DEFAULT_HTTP_PORT}"
    connection_uri = f"{uri_parts.scheme}://{user}@{uri_parts.netloc}"
    return f"{origin}/browser/?dbms={quote(connection_uri, safe=':/@')}&db={quote(database)}"


def build_pages_url(http_port: int) -> str:
    """Return the base URL of the stylesheet and the guide on the managed server."""
    return f"http://localhost:{http_port}/browser/graphmem"


def ensure_browser_jar(jars_directory: Path) -> Path:
    """Return a cached copy of the Neo4j Browser jar in `jars_directory`, with the stylesheet and the guide added.

    The copy is needed because Neo4j serves Neo4j Browser's files from a single jar.
    """
    pages = {"style.grass": build_stylesheet(), "guide.html": _build_guide()}

    def write_jar(staging_directory: Path) -> None:
        jar_path = staging_directory / "browser.jar"
        shutil.copyfile(next(jars_directory.glob("*neo4j-browser*.jar")), jar_path)
        with zipfile.ZipFile(jar_path, "a") as jar:
            for file_name, content in pages.items():
                jar.writestr(f"browser/graphmem/{file_name}", content)

    # Neo4j's web server cannot serve files from a jar whose path contains non-ASCII characters.
    is_ascii_path = str(jars_directory).isascii()
    parent_directory = jars_directory.parent if is_ascii_path else Path(tempfile.mkdtemp(prefix="graphmem-"))
    digest = hashlib.sha256(repr([jars_directory.name, pages]).encode()).hexdigest()[:8]
    return ensure_cached(parent_directory / f"browser-{digest}", "Neo4j Browser", write_jar) / "browser.jar"


def build_stylesheet() -> str:
    """Return the graph stylesheet, in Neo4j Browser's GraSS format."""
    rules = [
        "node { border-width: 2px; text-color-internal: #1A1B1D; font-size: 10px; }",
        'relationship { color: #A5ABB6; shaft-width: 1px; font-size: 8px; padding: 3px; caption: "<type>"; }',
    ]
    for label, style in _NODE_STYLES.items():
        rules.append(
            f"node.{label} {{ color: {style.color}; border-color: {style.color}; text-color-internal: #1A1B1D; "
            f'diameter: {style.diameter_px}px; caption: "{{{style.caption_property}}}"; }}'
        )
    return "\n".join(rules) + "\n"


def load_explore_queries() -> dict[str, str]:
    """Return the guide's example queries, keyed by title. The title is the comment on the first line of each file."""
    queries_by_title = {}
    for path in sorted((CYPHER_DIRECTORY / "server/explore").glob("*.cypher")):
        first_line, _, query = path.read_text(encoding="utf-8").partition("\n")
        queries_by_title[first_line.removeprefix("// ")] = query.strip()
    return queries_by_title


def _build_guide() -> str:
    slides = [
        f'<h4>{html.escape(title)}</h4><pre class="code runnable">{html.escape(query)}</pre>'
        for title, query in load_explore_queries().items()
    ]
    slides[0] = _GUIDE_INTRODUCTION + slides[0]
    slides_html = "".join(f"<slide>{slide}</slide>" for slide in slides)
    return f'<article class="guide"><carousel>{slides_html}</carousel></article>'
