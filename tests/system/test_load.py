"""Sixteen clients in four processes read and write concurrently, in one shared space and in one space per process."""

import multiprocessing
import random
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field

import psutil
import pytest
from crash_jobs import MESSAGE_TEXTS, open_memory
from helpers import get_invariant_failures, make_user_message, run_in_threads

PROCESS_COUNT = 4
CLIENTS_PER_PROCESS = 4
MIN_OPERATIONS_PER_CLIENT = 4
MAX_MEMORY_GROWTH_FACTOR = 1.25


@dataclass
class ClientStats:
    message_counts: Counter = field(default_factory=Counter)  # added and not deleted, by space name
    operation_count: int = 0
    max_latency_seconds: float = 0


@dataclass(frozen=True)
class MemoryUsage:
    midpoint_mb: int
    final_mb: int


@dataclass(frozen=True)
class ProcessStats:
    clients: list[ClientStats]
    memory_usage: MemoryUsage


def get_resident_mb(process):
    return process.memory_info().rss // 10**6


def run_random_operation(space, rng):
    """Run one random read or write, and return the net number of messages that it added."""
    text = rng.choice(MESSAGE_TEXTS)
    match rng.randrange(8):
        case 0 | 1:
            return len(space.add(make_user_message(text, name="Ada"), f"s{rng.randrange(3)}"))
        case 2:
            event = space.events.record(text, people=["Bo"], at=f"2026-01-{rng.randint(1, 28)}")
            if remove_event := rng.choice([space.events.archive, space.events.delete, None]):
                remove_event(event.id)
        case 3:
            space.facts.set(f"Friend {rng.randrange(50)}", "lives in", f"Town {rng.randrange(5)}")
        case 4:
            space.messages.delete(space.add(make_user_message(text), "s0"))
        case _:
            space.recall(text)
    return 0


def run_client_process(home, process_index, duration_seconds):
    end_time = time.monotonic() + duration_seconds
    resident_mb_samples = []

    def run_client(thread_index):
        rng = random.Random(f"{process_index} {thread_index}")
        stats = ClientStats()
        while (start_time := time.monotonic()) < end_time or stats.operation_count < MIN_OPERATIONS_PER_CLIENT:
            space = memory.space(rng.choice(["shared", f"own {process_index}"]))
            stats.message_counts[space.name] += run_random_operation(space, rng)
            stats.max_latency_seconds = max(stats.max_latency_seconds, time.monotonic() - start_time)
            stats.operation_count += 1
            resident_mb_samples.append(get_resident_mb(psutil.Process()))
        return stats

    with open_memory(home) as memory:
        client_stats = run_in_threads(CLIENTS_PER_PROCESS, run_client)
    midpoint_mb = resident_mb_samples[len(resident_mb_samples) // 2]
    return ProcessStats(client_stats, MemoryUsage(midpoint_mb, final_mb=resident_mb_samples[-1]))


@pytest.mark.parametrize("duration_seconds", [6, pytest.param(600, marks=pytest.mark.soak)])
def test_concurrent_load_causes_no_errors_lost_writes_or_memory_growth(empty_server, duration_seconds):
    with open_memory(empty_server.home) as memory:
        memory.warm()
    server_process = psutil.Process(empty_server.managed.find_running().pid)

    with ProcessPoolExecutor(PROCESS_COUNT, multiprocessing.get_context("spawn")) as executor:
        futures = [
            executor.submit(run_client_process, empty_server.home, process_index, duration_seconds)
            for process_index in range(PROCESS_COUNT)
        ]
        time.sleep(duration_seconds / 2)
        server_midpoint_mb = get_resident_mb(server_process)
        process_stats = [future.result() for future in futures]

    server_usage = MemoryUsage(server_midpoint_mb, final_mb=get_resident_mb(server_process))
    process_usages = [process.memory_usage for process in process_stats]
    client_stats = [client for process in process_stats for client in process.clients]
    operation_count = sum(client.operation_count for client in client_stats)
    max_latency_seconds = max(client.max_latency_seconds for client in client_stats)
    print(f" {operation_count} calls, slowest {max_latency_seconds:.1f} s; {process_usages}, server {server_usage}")

    expected_message_counts = sum((client.message_counts for client in client_stats), Counter())
    with open_memory(empty_server.home) as memory:
        message_counts = Counter({info.name: info.counts.get("message", 0) for info in memory.spaces()})
        assert message_counts == expected_message_counts  # a Counter treats a missing key as zero
        assert get_invariant_failures(memory) == {}
    if duration_seconds > 60:  # a short run ends before memory usage is stable
        for usage in [*process_usages, server_usage]:
            assert usage.final_mb < MAX_MEMORY_GROWTH_FACTOR * usage.midpoint_mb
