"""Leases and failures of maintenance jobs, stored in Neo4j so that any number of workers can share the jobs."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from graphmem.store import queries
from graphmem.store.cypher import Transaction
from graphmem.store.ids import compute_digest

LEASE_DURATION = timedelta(minutes=30)  # longer than one step with a slow LLM; each step renews the lease
_INITIAL_BACKOFF = timedelta(seconds=30)
_MAX_BACKOFF = timedelta(hours=1)


@dataclass(frozen=True)
class Job:
    space_key: str  # empty for a job on the whole store
    kind: str
    target: str

    @property
    def uid(self) -> str:
        return compute_digest(self.space_key, self.kind, self.target)

    def acquire_lease(self, transaction: Transaction, lease_owner: str, now: datetime) -> bool:
        """Acquire or renew the lease. Return False if another worker owns it, or the job is backing off."""
        acquired = transaction.fetch_optional(
            queries.ACQUIRE_JOB_LEASE,
            uid=self.uid,
            space=self.space_key,
            kind=self.kind,
            lease_owner=lease_owner,
            now=now,
            until=now + LEASE_DURATION,
        )
        return bool(acquired)

    def record_success(self, transaction: Transaction) -> None:
        transaction.execute(queries.DELETE_JOB, uid=self.uid)

    def record_failure(self, transaction: Transaction, reason: str, now: datetime) -> None:
        """Release the lease, and double the job's backoff."""
        transaction.execute(
            queries.RECORD_JOB_FAILURE,
            uid=self.uid,
            space=self.space_key,
            kind=self.kind,
            reason=reason,
            now=now,
            initial_backoff=_INITIAL_BACKOFF.total_seconds(),
            max_backoff=_MAX_BACKOFF.total_seconds(),
        )
