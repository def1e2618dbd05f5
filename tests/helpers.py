"""Test data, test doubles and graph inspection functions that several test files share."""

import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import neo4j
import numpy as np

from graphmem import settings
from graphmem.server.managed import ManagedServer

# Distractors for retrieval tests: each sentence has a different topic.
UNRELATED_TEXTS = [
    "The dentist moved my appointment to the spring.",
    "We repainted the hallway a pale green.",
    "My bicycle needs a new chain.",
    "The choir is rehearsing a piece by Fauré.",
    "I finally filed the tax return.",
    "Our neighbour keeps three hens.",
    "The library has extended its opening hours.",
    "A storm knocked out the power for an hour.",
]


def make_user_message(content, **fields):
    return {"role": "user", "content": content, **fields}


def make_assistant_message(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def get_texts(context_or_records):
    """Return the `text` of each item of a `Context`, or of each record of a sequence."""
    records = getattr(context_or_records, "items", context_or_records)
    return [record.text for record in records]


def get_omission_reasons(context):
    return {omission.id: omission.reason for omission in context.omitted}


def run_in_threads(thread_count, function):
    """Call `function(thread_index)` concurrently in `thread_count` threads, and return the results in index order."""
    with ThreadPoolExecutor(thread_count) as executor:
        return list(executor.map(function, range(thread_count)))


def wait_until(predicate, timeout=60):
    end_time = time.monotonic() + timeout
    while not predicate():
        assert time.monotonic() < end_time, f"{predicate} is still false after {timeout} s"
        time.sleep(0.01)


def get_timeline_texts(run_cypher, label):
    """Return the texts of the space's `label` nodes in `PREVIOUS` order, oldest first.

    Fail unless the nodes form a single linked list with no fork, gap or cycle.
    """
    rows = run_cypher(
        f"MATCH (n:{label} {{space: $space}}) WHERE n.position IS NOT NULL "
        "RETURN n.uid, n.text, [(n)-[:PREVIOUS]->(p) | p.uid]"
    )
    text_by_uid = {}
    successor_by_uid = {}  # the oldest node is the successor of None
    for uid, text, predecessor_uids in rows:
        assert len(predecessor_uids) <= 1, f"{label} {uid} has several predecessors: {predecessor_uids}"
        predecessor_uid = predecessor_uids[0] if predecessor_uids else None
        assert predecessor_uid not in successor_by_uid, f"Several {label} nodes have predecessor {predecessor_uid}"
        successor_by_uid[predecessor_uid] = uid
        text_by_uid[uid] = text

    texts = []
    uid = None
    while uid in successor_by_uid:
        uid = successor_by_uid[uid]
        texts.append(text_by_uid[uid])
    assert len(texts) == len(rows), f"Only {len(texts)} of {len(rows)} {label} nodes are reachable from the oldest"
    return texts


def graph_contains(run_cypher, marker):
    """Return whether the lowercase string `marker` occurs, in any case, in a property of any of the space's nodes.

    Embedding properties are not searched.
    """
    rows = run_cypher("MATCH (n) WHERE n.space = $space RETURN properties(n)")
    values = [value for (properties,) in rows for key, value in properties.items() if "embedding" not in key]
    return marker in repr(values).lower()


def get_invariant_failures(memory):
    return {check.name: check.detail for check in memory.check() if not check.ok}


class WordEmbedder:
    """A fast fake embedding model: a text's vector is the sum of one pseudorandom vector for each word.

    It raises `RuntimeError` for a text that contains `failure_substring`. `embedded` records each text passed to
    `embed_documents`.
    """

    def __init__(self, dimensions=384, seed=0, failure_substring=None):
        self.name = f"words-{dimensions}-{seed}"
        self.dimensions = dimensions
        self.seed = seed
        self.failure_substring = failure_substring
        self.embedded_texts = []

    def embed_query(self, text):
        if self.failure_substring and self.failure_substring in text:
            raise RuntimeError(f"cannot embed {text}")
        words = text.lower().split() or [""]
        word_seeds = [zlib.crc32(word.strip(".,?!").encode()) + self.seed for word in words]
        return sum(np.random.default_rng(word_seed).normal(size=self.dimensions) for word_seed in word_seeds)

    def embed_documents(self, texts):
        self.embedded_texts += texts
        return [self.embed_query(text) for text in texts]


class Server:
    """A running managed server, with a Neo4j driver for queries that bypass the graphmem API."""

    def __init__(self, home):
        self.home = home
        self.managed = ManagedServer(settings.load_settings({"home": home}))
        self.connect()

    def connect(self):
        """Start the server unless it is running, and create a driver for its current address."""
        self.uri = self.managed.ensure_running().uri
        self.password = self.managed.read_password()
        self.driver = neo4j.GraphDatabase.driver(
            self.uri, auth=("neo4j", self.password), notifications_min_severity="OFF"
        )

    def run_query(self, cypher, **parameters):
        return [tuple(record) for record in self.driver.execute_query(cypher, parameters).records]

    @contextmanager
    def lock_space(self, space_name):
        """Hold the write lock of an existing space for the duration of the block."""
        with self.driver.session() as session, session.begin_transaction() as transaction:
            query = "MATCH (lock:SpaceLock {name: $name}) SET lock.writes = lock.writes + 1"
            transaction.run(query, name=space_name).consume()
            yield

    def drop_schema(self):
        for (constraint_name,) in self.run_query("SHOW CONSTRAINTS YIELD name"):
            self.run_query(f"DROP CONSTRAINT {constraint_name}")
        for (index_name,) in self.run_query("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name"):
            self.run_query(f"DROP INDEX {index_name}")

    def stop(self):
        self.driver.close()
        self.managed.stop()
