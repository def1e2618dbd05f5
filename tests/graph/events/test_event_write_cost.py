"""Measures the cost of a write in database hits, which, unlike time, do not depend on the machine."""


def sum_database_hits(plan):
    return plan.get("dbHits", 0) + sum(map(sum_database_hits, plan.get("children", [])))


def measure_record_cost(space, monkeypatch):
    """Record one event, and return the database hits of all its queries."""
    hit_counts = []

    def fetch_with_profile(cursor, text, parameters):
        result = cursor.transaction.run(f"PROFILE {text}", parameters)
        rows = list(result)
        hit_counts.append(sum_database_hits(result.consume().profile))
        return rows

    with monkeypatch.context() as patch:
        patch.setattr("graphmem.store.client._DriverCursor.fetch", fetch_with_profile)
        space.events.record("meeting", topics=["meeting"])
    return sum(hit_counts)


def test_record_cost_does_not_grow_with_the_event_count(space, monkeypatch):
    event = {"text": "meeting", "topics": ["meeting"]}
    space.events.record_many([event] * 100)
    small_space_cost = measure_record_cost(space, monkeypatch)
    space.events.record_many([event] * 4900)

    large_space_cost = measure_record_cost(space, monkeypatch)

    assert 0 < large_space_cost <= 1.5 * small_space_cost
