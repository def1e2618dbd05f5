import pytest

from graphmem.downloads.cache import ensure_cached
from graphmem.errors import SetupError


def test_interrupted_download_leaves_no_partial_entry(tmp_path):
    def fail_download(staging_directory):
        (staging_directory / "half").touch()
        raise ConnectionError("reset")

    def complete_download(staging_directory):
        (staging_directory / "whole").touch()

    with pytest.raises(SetupError, match="reset"):
        ensure_cached(tmp_path / "thing", "a thing", fail_download)
    entry_directory = ensure_cached(tmp_path / "thing", "a thing", complete_download)

    assert [path.name for path in entry_directory.iterdir()] == ["whole"]
