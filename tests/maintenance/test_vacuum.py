import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import WordEmbedder, get_invariant_failures, get_texts, make_user_message

from graphmem import Memory
from graphmem.errors import InputError


def find_files_containing(directory, lowercase_bytes):
    paths = Path(directory).rglob("*")
    return [path for path in paths if path.is_file() and lowercase_bytes in path.read_bytes().lower()]


def test_vacuum_removes_deleted_text_from_disk_and_preserves_other_data_and_concurrent_recall(empty_server, tmp_path):
    with Memory(home=empty_server.home, embedder=WordEmbedder(16)) as memory:
        space = memory.space("s")
        secret_message, _ = space.add(
            [make_user_message("The code is quokka91."), make_user_message("The kettle is blue. " * 9)]
        )
        space.events.record("Met Quokka91.", people=["Quokka91"], sources=[secret_message])
        space.documents.delete(space.documents.add("About quokka91.").id)
        memory.space("other").facts.set("Bo", "likes", "quokka91")
        space.workspace(tmp_path).sync()
        space.messages.delete(secret_message)
        memory.space("other").erase()
        expected_results = space.search("blue kettle", now="2030-01-01")
        assert find_files_containing(empty_server.home, b"quokka91")

        with ThreadPoolExecutor(1) as executor:
            vacuum_future = executor.submit(memory.vacuum)
            while not vacuum_future.done():
                assert "kettle" in space.recall("blue kettle").text
            vacuum_future.result()

        assert find_files_containing(empty_server.home, b"quokka91") == []
        assert find_files_containing(empty_server.home, b"kettle")
        assert space.search("blue kettle", now="2030-01-01") == expected_results
        assert space.workspace().path == tmp_path
        assert get_invariant_failures(memory) == {}
        assert memory.status().without_vectors == 0


def test_vacuum_rejects_external_server(server):
    with pytest.raises(InputError, match="export"), Memory(server.uri) as memory:
        memory.vacuum()


@pytest.mark.soak
def test_killed_vacuum_loses_no_data(empty_server):
    rng = random.Random(0)
    program = "import sys, graphmem; graphmem.Memory(home=sys.argv[1]).vacuum()"
    with Memory(home=empty_server.home, embedding=False) as memory:
        memory.space("s").add(make_user_message("kept"))
        for _ in range(3):
            with subprocess.Popen([sys.executable, "-c", program, empty_server.home]) as vacuum_process:
                time.sleep(rng.uniform(3, 35))
                vacuum_process.kill()

            assert get_texts(memory.space("s").messages.list()) == ["kept"]
            assert get_invariant_failures(memory) == {}

    # After a killed vacuum the server listens on different ports, so reconnect the fixture for later tests.
    empty_server.driver.close()
    empty_server.connect()
