import os
import shutil
from urllib.parse import urlsplit

import pytest
from helpers import make_user_message

from graphmem.server import browser

EVENT_COLOR = "#F79767"
PLACE_COLOR = "#57C7E3"


@pytest.fixture
def demo_server(empty_server, run_cli, monkeypatch):
    """A server that contains only the demo data, and that `run_cli` connects to."""
    monkeypatch.setenv("GRAPHMEM_HOME", str(empty_server.home))
    run_cli("demo")
    return empty_server


def test_every_explore_query_returns_rows_for_demo_data(demo_server):
    queries_by_title = browser.load_explore_queries()

    titles_without_rows = [title for title, query in queries_by_title.items() if not demo_server.run_query(query)]

    assert len(queries_by_title) == 6
    assert titles_without_rows == []


def test_recall_cypher_option_prints_query_for_hits_and_paths(server, space, run_cli):
    space.add(
        [make_user_message("Bo lent me a tent.", id="') DETACH DELETE n //"), make_user_message("The tent leaks.")]
    )

    query = run_cli("recall", "tent", "-s", space.name, "--cypher").stdout
    rows = server.run_query(query)

    assert {hit["text"] for hit, _ in rows} == {"Bo lent me a tent.", "The tent leaks."}
    assert "PREVIOUS" in [path.relationships[0].type for _, path in rows if path]


def test_browser_command_prints_password_only_on_request(server, run_cli):
    default_output = run_cli("browser", "--no-open").stdout
    password_output = run_cli("browser", "--password").stdout

    assert f"localhost:{server.managed.find_running().bolt}" in default_output
    assert server.password not in default_output
    assert password_output.strip() == server.password


def test_external_url_uses_https_for_tls_scheme():
    url = browser.build_external_url("neo4j+s://db.example:7687", "me", "x")

    assert url.startswith("https://db.example:7473/browser/")


@pytest.mark.browser
def test_page_loads_stylesheet_and_guide_without_external_requests(demo_server, run_cli):
    from playwright.sync_api import expect, sync_playwright

    chromium_path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium_path, "Install Chromium, or set CHROMIUM to its executable."
    requested_hosts = set()

    def block_external_request(route):
        host = urlsplit(route.request.url).hostname
        requested_hosts.add(host)
        if host == "localhost":
            route.continue_()
        else:
            route.abort()

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_path)
        page = chromium.new_page(viewport={"width": 1400, "height": 900})
        page.route("**/*", block_external_request)

        page.goto(run_cli("browser", "--no-open").stdout.split()[0])
        page.get_by_test_id("password").fill(demo_server.password)
        page.get_by_test_id("connect").click()
        page.locator("pre.runnable", has_text="MATCH (event:Event").first.click()
        page.get_by_test_id("editor-Run").click()

        expect(page.locator(f"g.node circle[fill='{EVENT_COLOR}']")).to_have_count(5, timeout=60_000)
        expect(page.locator("g.node", has_text="Tainan").locator(f"circle[fill='{PLACE_COLOR}']")).to_have_count(1)
        if screenshot_path := os.environ.get("SCREENSHOT"):
            save_graph_screenshot(page, screenshot_path)

    assert requested_hosts == {"localhost"}


def save_graph_screenshot(page, path):
    page.get_by_title("Fullscreen").nth(1).click()
    page.wait_for_timeout(3000)  # until the graph layout stabilizes
    page.get_by_label("zoom-to-fit").click()
    page.wait_for_timeout(1000)
    page.screenshot(path=path)
