"""Recovery from SIGKILL at a random time, from a fork and from a full disk. `make soak` runs the long variants."""

import asyncio
import multiprocessing
import random
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import crash_jobs
import psutil
import pytest
from helpers import get_invariant_failures, get_texts, make_user_message

from graphmem import AsyncMemory, GraphmemError, Memory
from graphmem.server.processes import is_alive

MAX_ATTEMPTS_PER_KILL = 4  # an attempt does not count if the job finishes before the kill
SOAK_ONLY_JOBS = ("DeleteMatching", "Retention", "SessionAgents", "NewSpeaker")  # to keep CI short


def kill_and_wait(pid):
    process = psutil.Process(pid)
    process.kill()
    with suppress(psutil.NoSuchProcess):
        while is_alive(process):
            time.sleep(0.02)


def run_crash_trial(server, memory, job_name, job_directory, kill_target, delay_seconds):
    """Run a job in a child process, kill `kill_target` ("client" or "server") after `delay_seconds`, and verify it.

    Return None if the kill interrupted the job, and otherwise the job's duration in seconds.
    """
    job_directory.mkdir()
    job = crash_jobs.JOB_CLASSES[job_name](memory, job_directory)
    job.prepare(server)

    command = [sys.executable, crash_jobs.__file__, job_name, server.home, job_directory]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "ready\n", client.stderr.read()
        start_time = time.time()
        with suppress(subprocess.TimeoutExpired):
            client.wait(delay_seconds)
        done_path = job_directory / crash_jobs.DONE_FILE
        if interrupted := not done_path.exists():
            if kill_target == "server":
                kill_and_wait(server.managed.find_running().pid)
            else:
                client.kill()
                client.wait()
            interrupted = not done_path.exists()
        stdout, stderr = client.communicate()

    if kill_target == "server":  # the client either recovers or raises UnavailableError
        assert client.returncode in (0, crash_jobs.UNAVAILABLE_EXIT_STATUS), stderr
    elif interrupted:
        assert client.returncode == -signal.SIGKILL, stderr
    else:
        assert client.returncode in (0, -signal.SIGKILL), stderr
    if not job.is_migration:
        assert get_invariant_failures(memory) == {}
    job.verify(progress_counts=[int(line) for line in stdout.split() if line != "ready"])
    assert get_invariant_failures(memory) == {}

    job.space.erase()
    return None if interrupted else max(done_path.stat().st_mtime - start_time, 0)


@pytest.mark.parametrize(
    ("job_name", "kill_targets", "max_delay_seconds"),
    [
        *(
            pytest.param(name, ["client"], 0.5, id=f"{name}-quick")
            for name in crash_jobs.JOB_CLASSES
            if name not in SOAK_ONLY_JOBS
        ),
        *(
            pytest.param(name, ["client"] * 12 + ["server"] * 3, 4, id=f"{name}-long", marks=pytest.mark.soak)
            for name in crash_jobs.JOB_CLASSES
        ),
    ],
)
def test_kill_loses_no_acknowledged_write_and_retry_creates_no_duplicate(
    empty_server, tmp_path, job_name, kill_targets, max_delay_seconds
):
    rng = random.Random(job_name)
    kill_counts = Counter()

    with crash_jobs.open_memory(empty_server.home) as memory:
        for attempt in range(len(kill_targets) * MAX_ATTEMPTS_PER_KILL):
            kill_target = kill_targets[kill_counts.total()]
            delay_seconds = rng.uniform(0, max_delay_seconds)
            job_directory = tmp_path / str(attempt)
            job_seconds = run_crash_trial(empty_server, memory, job_name, job_directory, kill_target, delay_seconds)
            if job_seconds is None:
                kill_counts[kill_target] += 1
            else:
                max_delay_seconds = job_seconds
            if kill_counts.total() == len(kill_targets):
                break

    print(f" {job_name}: {dict(kill_counts)}")
    assert kill_counts.total() == len(kill_targets)


def test_memory_and_async_memory_work_after_fork(memory, space):
    space.add(make_user_message("from the parent"))
    async_memory = AsyncMemory()
    asyncio.run(async_memory.spaces())

    def use_inherited_clients():
        space.add(make_user_message("from the child"))
        context = asyncio.run(async_memory.space(space.name).recall("parent"))
        assert "parent" in context.text

    child = multiprocessing.get_context("fork").Process(target=use_inherited_clients, daemon=True)
    child.start()
    child.join(timeout=60)

    assert child.exitcode == 0
    assert get_texts(space.messages.list()) == ["from the parent", "from the child"]
    asyncio.run(async_memory.close())


def test_full_disk_rejects_write_and_loses_no_data(empty_server):
    with Memory(home=empty_server.home, embedding=False, extract_entities=False) as memory:
        space = memory.space("s")
        space.add(make_user_message("before"))
        server_process = psutil.Process(empty_server.managed.find_running().pid)

        # A file size limit of 1 byte simulates a full disk: the server cannot extend any file.
        server_process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        try:
            with pytest.raises(GraphmemError, match="disk"):
                space.add(make_user_message("during"), key="k")
        finally:
            server_process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        empty_server.managed.stop()
        space.add(make_user_message("during"), key="k")

        assert get_texts(space.messages.list()) == ["before", "during"]
        assert get_invariant_failures(memory) == {}
