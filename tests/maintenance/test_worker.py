"""The worker's schedule, leases and retries. `run_once` returns the number of jobs that succeeded."""

from datetime import UTC, datetime, timedelta

import pytest
from helpers import WordEmbedder, make_user_message, run_in_threads, wait_until

from graphmem import Memory
from graphmem.store.jobs import Job

TAIPEI_NOON = datetime(2026, 6, 1, 4, tzinfo=UTC)


class FakeClock:
    def __init__(self):
        self.now = TAIPEI_NOON

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def isolated_memory(empty_server):
    """A `Memory` whose only space is "s". The worker processes every space, so it cannot use the shared server."""
    with Memory(home=empty_server.home, embedder=WordEmbedder()) as memory:
        memory.space("s").configure(timezone="Asia/Taipei", owner="Ida")
        yield memory


def test_worker_consolidates_after_30_idle_minutes_and_writes_diary_at_21_00(isolated_memory, clock, tmp_path, run_cli):
    space = isolated_memory.space("s")
    worker = isolated_memory.worker(clock=clock)
    space.workspace(tmp_path)
    space.add(make_user_message("I moved to Bergen today.", at=TAIPEI_NOON))
    status_result = run_cli("status", env={"GRAPHMEM_HOME": str(isolated_memory.settings.home)})
    assert "no worker is running" in status_result.stdout

    clock.advance(minutes=29)

    assert worker.run_once() == 0

    clock.advance(minutes=2)

    assert worker.run_once() == 1
    assert space.diaries() == []
    assert "lives in: Bergen" in (tmp_path / "MEMORY.md").read_text()

    clock.advance(hours=8, minutes=30)

    assert worker.run_once() == 1
    assert isolated_memory.status().backlog == {}
    diary_text = (tmp_path / "dailynotes/2026-06-01.md").read_text()
    assert diary_text == "# 2026-06-01\n\n- 12:00 Ida: I moved to Bergen today.\n"


def test_worker_consolidates_active_session_after_8_hours_of_conversation(isolated_memory, clock):
    space = isolated_memory.space("s")
    worker = isolated_memory.worker(clock=clock)
    clock.now -= timedelta(hours=9)

    job_counts = []
    for _ in range(25):  # 24 intervals of 20 minutes are 8 hours
        space.add(make_user_message("ok", at=clock.now))
        job_counts.append(worker.run_once())
        clock.advance(minutes=20)

    assert job_counts == [0] * 24 + [1]


def test_worker_writes_missed_diaries_by_local_day(isolated_memory, clock):
    space = isolated_memory.space("s")
    event_times = ["2026-05-28T16:20Z", "2026-05-30", "2026-06-01T08:00"]
    space.events.record_many({"text": "Wrote.", "at": event_time} for event_time in event_times)

    isolated_memory.worker(clock=clock).run_once()

    assert [str(diary.day) for diary in space.diaries()] == ["2026-05-29", "2026-05-30"]
    assert "08:00 Wrote." in space.diary("2026-06-01").text
    assert space.diary("2026-05-31") is None


def test_worker_processes_only_documents_and_vectors_when_upkeep_is_false(isolated_memory, empty_server, clock):
    opted_out_agent = isolated_memory.space("s", "shy")
    opted_out_agent.configure_agent(upkeep=False)
    isolated_memory.space("off").configure(upkeep=False)
    with Memory(home=empty_server.home, embedding=False) as keyword_memory:
        for space in (keyword_memory.space("s", "shy"), keyword_memory.space("off")):
            space.add(make_user_message("I sold my bike.", at="2026-01-01"))
            space.events.record("Sold it.", at="2026-01-01")
            space.documents.add("A note.", wait=False)

    job_count = isolated_memory.worker(clock=clock).run_once()

    assert job_count == 3  # two documents, and one job for all missing vectors
    status = isolated_memory.status()
    assert status.backlog == {}
    assert status.without_vectors == 0
    assert len(opted_out_agent.events.list()) == 1
    assert opted_out_agent.diaries() == []
    assert opted_out_agent.documents.list()[0].state == "ready"


def test_concurrent_workers_run_each_job_once_and_retry_failure_with_backoff(empty_server, clock, fake_llm):
    bad_request_response = (400, {}, {})

    def count_event_requests():
        return len(fake_llm.get_request_bodies("Events"))

    with Memory(home=empty_server.home, embedder=WordEmbedder(), llm_url=fake_llm.url, llm_model="m") as memory:
        for session_name in "abcd":
            memory.space("s").add(make_user_message("I sold my bike.", at="2026-01-01"), session_name)
        fake_llm.script["Events"] = [bad_request_response]

        run_in_threads(3, lambda _: memory.worker(clock=clock).run_once())

        assert count_event_requests() == 4
        assert "400" in memory.status().failures[0]

        # The first retry is due after 30 s and fails. The second is due 60 s later and succeeds.
        worker = memory.worker(clock=clock)
        fake_llm.script["Events"] = [bad_request_response]
        for elapsed_seconds, expected_request_count in [(29, 4), (2, 5), (59, 5), (2, 6)]:
            clock.advance(seconds=elapsed_seconds)
            worker.run_once()
            assert count_event_requests() == expected_request_count
        status = memory.status()
        assert status.failures == ()
        assert status.backlog == {}


def test_lease_of_dead_worker_expires_after_30_minutes(isolated_memory, empty_server, clock):
    document = isolated_memory.space("s").documents.add("A note.", wait=False)
    [(space_key,)] = empty_server.run_query("MATCH (s:Space) RETURN s.key")
    job = Job(space_key, "documents", document.id)
    isolated_memory._engine.run_transaction(
        lambda transaction: job.acquire_lease(transaction, "dead", TAIPEI_NOON), write=True
    )

    assert isolated_memory.worker(clock=clock).run_once() == 0

    clock.advance(minutes=31)

    assert isolated_memory.worker(clock=clock).run_once() == 1


def test_background_worker_derives_facts_and_diary_from_added_message(isolated_memory):
    worker = isolated_memory.start_worker(interval=0.05)
    space = isolated_memory.space("s")

    space.add(make_user_message("I moved to Bergen.", at="2026-01-01"))
    wait_until(space.diaries)

    assert "Bergen" in space.diaries()[0].text
    assert space.facts.list()[0].value == "Bergen"
    assert isolated_memory.status().workers == 1

    worker.stop()

    assert isolated_memory.status().workers == 0
