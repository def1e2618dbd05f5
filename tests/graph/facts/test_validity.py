"""Properties of fact validity, compared with a naive definition. No database."""

from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.graph.facts.validity import History
from graphmem.graph.facts.versions import Version

DAYS = range(1, 7)
VALUES = ("oslo", "bergen", "rome")
OPERATIONS = ("assert", "assert", "assert", "end", "correct", "cancel", "plan")


def make_datetime(day):
    return datetime(2026, 1, day, tzinfo=UTC)


def make_version(seq, value, days, **fields):
    return Version(
        uid=f"v{seq}",
        fact_uid="fact",
        scope="scope",
        subject_id="ada",
        subject="Ada",
        predicate_key="lives in",
        predicate="lives in",
        value=value,
        times=tuple(map(make_datetime, sorted(days))),
        seq=seq,
        tie_order=seq,
        recorded_at=make_datetime(DAYS[-1]),
        **fields,
    )


@st.composite
def draw_versions(draw, *, single_valued=False):
    versions = []
    for seq in range(draw(st.integers(1, 8))):
        operation = draw(st.sampled_from(OPERATIONS))
        targets = [version.uid for version in versions if version.states_value]
        has_target = operation in ("correct", "cancel") and targets
        is_retracted = operation == "assert" and draw(st.integers(0, 4)) == 0
        version = make_version(
            seq,
            draw(st.sampled_from(VALUES)),
            draw(st.sets(st.sampled_from(DAYS), min_size=1, max_size=3 if operation == "assert" else 1)),
            replaces=single_valued or draw(st.booleans()),
            operation=operation,
            target_uids=(draw(st.sampled_from(targets)),) if has_target else (),
            disputed=draw(st.integers(0, 7)) == 0,
            retracted_at=make_datetime(DAYS[-1]) if is_retracted else None,
            reverted=is_retracted and draw(st.booleans()),
        )
        versions.append(version)
    return versions


def is_value_true(versions, value, day):
    """The naive definition: the last statement by `day` that concerns `value` asserts it."""
    effective_versions = [version for version in versions if not version.disputed and not version.reverted]
    void_uids = {uid for version in effective_versions for uid in version.target_uids}
    verdicts = []
    for version in effective_versions:
        if version.uid in void_uids or version.operation in ("plan", "cancel"):
            continue
        if version.value == value and not version.retracted:
            verdict = version.operation != "end"
        elif version.value != value and version.replaces and version.operation != "end":
            verdict = False
        else:
            continue
        verdicts += [(time, version.seq, verdict) for time in version.times if time <= make_datetime(day)]
    return bool(verdicts) and max(verdicts)[-1]


def list_values_by_day(versions):
    history = History(versions)
    return [sorted(interval.head.value for interval in history.list_current(make_datetime(day))) for day in DAYS]


def describe_intervals(versions):
    return [
        (interval.start, interval.end, interval.head.uid, sorted(interval.members), interval.closed_by)
        for interval in History(versions).intervals
    ]


@settings(max_examples=300)
@given(draw_versions())
def test_current_values_match_naive_definition(versions):
    expected = [sorted(value for value in VALUES if is_value_true(versions, value, day)) for day in DAYS]
    assert list_values_by_day(versions) == expected


@given(draw_versions(), st.data())
def test_intervals_do_not_depend_on_load_order(versions, data):
    assert describe_intervals(data.draw(st.permutations(versions))) == describe_intervals(versions)


@given(draw_versions(), st.data())
def test_values_do_not_depend_on_arrival_order_without_ties(versions, data):
    versions = [
        replace(version, times=tuple(time.replace(minute=version.seq) for time in version.times))
        for version in versions
    ]
    seqs = data.draw(st.permutations(range(len(versions))))
    reordered = [replace(version, seq=seq, tie_order=seq) for version, seq in zip(versions, seqs, strict=True)]
    assert list_values_by_day(reordered) == list_values_by_day(versions)


@given(draw_versions(single_valued=True))
def test_single_valued_predicate_has_at_most_one_current_value(versions):
    assert all(len(values) <= 1 for values in list_values_by_day(versions))


@given(draw_versions(), st.sampled_from(VALUES))
def test_retracting_a_value_changes_no_other_value(versions, value):
    retracted_versions = [
        replace(version, retracted_at=make_datetime(1)) if version.value == value and version.states_value else version
        for version in versions
    ]
    expected = [[other for other in values if other != value] for values in list_values_by_day(versions)]
    assert list_values_by_day(retracted_versions) == expected


@given(draw_versions())
def test_lineage_is_the_same_from_each_of_its_intervals(versions):
    history = History(versions)
    for interval in history.intervals:
        lineage = history.list_lineage(interval)
        assert interval in lineage
        assert all(history.list_lineage(other) == lineage for other in lineage)
