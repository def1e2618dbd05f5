"""The package as a user installs and starts it: lazy imports, shell completion and the wheel."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT_DIRECTORY = Path(__file__).parents[2]
SLOW_IMPORT_MODULES = {"neo4j", "numpy", "spacy", "torch", "mcp_types", "rich"}


def run_python(*arguments, **subprocess_options):
    """Run a new Python process, and return its standard output."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **subprocess_options).stdout


def test_cli_import_and_help_load_no_slow_modules():
    code = "import sys, graphmem.cli; graphmem.cli.main(['--help'], standalone_mode=False); print(*sys.modules)"

    loaded_modules = set(run_python("-c", code).split())

    assert not SLOW_IMPORT_MODULES & loaded_modules


def test_shell_completion_completes_subcommand():
    variables = {"_GRAPHMEM_COMPLETE": "bash_complete", "COMP_WORDS": "graphmem facts ret", "COMP_CWORD": "2"}

    output = run_python("-m", "graphmem", env=os.environ | variables)

    assert output.strip() == "plain,retract"


@pytest.mark.packaging
def test_installed_wheel_runs_demo_outside_checkout(server, tmp_path):
    install_directory = tmp_path / "site"
    subprocess_options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(install_directory)}}
    print_cypher_directory_code = "from graphmem import resources; print(resources.CYPHER_DIRECTORY)"

    run_python("-m", "uv", "pip", "install", "--no-deps", "--target", install_directory, PROJECT_DIRECTORY)

    assert (install_directory / "graphmem/py.typed").exists()
    assert str(tmp_path) in run_python("-c", print_cypher_directory_code, **subprocess_options)
    assert "Taipei" in run_python("-m", "graphmem", "demo", **subprocess_options)
