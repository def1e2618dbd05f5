import hashlib

import pytest

from graphmem.errors import SetupError
from graphmem.server import jars


def test_ensure_jars_rejects_bad_download_and_repairs_corrupt_jar(tmp_path, monkeypatch):
    jar = jars.Jar("org.example:thing:1", 4, hashlib.sha256(b"good").hexdigest())
    served_content = b"evil"

    def download_fake_jar(_jar, output_directory):
        path = output_directory / "file"
        path.write_bytes(served_content)
        return path

    monkeypatch.setattr(jars, "load_lock_file", lambda: [jar])
    monkeypatch.setattr(jars, "_download_jar", download_fake_jar)
    monkeypatch.setattr(jars._fetch_verified_jar.retry, "sleep", lambda _seconds: None)

    with pytest.raises(SetupError, match="checksum"):
        jars.ensure_jars(tmp_path)

    served_content = b"good"
    cached_jar_path = jars.ensure_jars(tmp_path) / jar.file_name
    cached_jar_path.write_bytes(b"rot")

    assert (jars.ensure_jars(tmp_path) / jar.file_name).read_bytes() == b"good"
