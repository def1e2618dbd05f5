"""Locates the Cypher files and recipes: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

CYPHER_DIRECTORY = _ROOT / "cypher"
RECIPES_DIRECTORY = _ROOT / "pipelines" / "recipes"
