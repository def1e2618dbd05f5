"""The jobs that the crash tests interrupt.

`python crash_jobs.py JOB_NAME DATA_DIRECTORY JOB_DIRECTORY` prints "ready", runs the job, and prints each progress
count on its own line. It creates the file `DONE_FILE` in JOB_DIRECTORY when the job has finished.
"""

import json
import logging
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import edited_store
import stored_formats
from helpers import WordEmbedder, get_texts, make_assistant_message, make_user_message

from graphmem import Memory
from graphmem.errors import NotFoundError, UnavailableError

UNAVAILABLE_EXIT_STATUS = 3  # the job raised UnavailableError
MESSAGE_TEXTS = [f"Yesterday I visited pier {number} of the harbour." for number in range(300)]
MESSAGES_PER_SESSION = 30
DONE_FILE = "done"
# The child process uses these, so that a small job has many transactions for a kill to fall between.
SMALL_BATCH_SIZES = {
    "graphmem.editing.batches.BATCH_SIZE": 10,
    "graphmem.editing.forgetting.BATCH_SIZE": 10,
    "graphmem.editing.retention.BATCH_SIZE": 10,
    "graphmem.editing.speakers.BATCH_SIZE": 10,
    "graphmem.editing.sessions._PAGE_SIZE": 10,
    "graphmem.maintenance.migration.spaces._MAX_TRANSACTION_KEYS": 3,
}


def open_memory(home):
    return Memory(home=home, embedder=WordEmbedder(16), extract_entities=False, recall_timeout=60)


def ignore_progress(count):
    pass


class Job:
    """An operation that must survive a kill. Each job has three phases.

    1. `prepare(server)` creates the initial state, in the test process.
    2. `run(on_progress)` performs the operation, in the child process. It acknowledges committed writes by calling
       `on_progress(count)`.
    3. `verify(progress_counts)` gets the counts acknowledged before the kill, in the test process. It checks the
       stored state, runs the operation again and checks the result.
    """

    is_migration = False  # the invariants apply only to a fully migrated store

    def __init__(self, memory, directory):
        self.memory = memory
        self.space = memory.space("trial")
        self.directory = Path(directory)

    def prepare(self, server):
        messages = [
            make_user_message(text, at="2026-01-01", session=f"s{index // MESSAGES_PER_SESSION}")
            for index, text in enumerate(MESSAGE_TEXTS)
        ]
        self.space.add(messages)

    def announce_start(self, print_ready):
        """Call `print_ready`, which starts the kill timer, in the child process."""
        self.memory.warm()
        print_ready()

    def get_message_texts(self):
        texts = []
        for session in self.space.sessions.list():
            texts += get_texts(self.space.messages.list(session.name))
        return texts


class AddJob(Job):
    MESSAGE_COUNT = 90
    BATCH_SIZE = 3

    def prepare(self, server):
        pass

    def run(self, on_progress):
        for start in range(0, self.MESSAGE_COUNT, self.BATCH_SIZE):
            end = start + self.BATCH_SIZE
            self.space.add(map(make_user_message, MESSAGE_TEXTS[start:end]), key=f"call {start}")
            on_progress(end)

    def verify(self, progress_counts):
        texts = self.get_message_texts()
        assert texts == MESSAGE_TEXTS[: len(texts)]
        assert len(texts) % self.BATCH_SIZE == 0
        assert len(texts) >= max(progress_counts, default=0)

        self.run(ignore_progress)

        assert self.get_message_texts() == MESSAGE_TEXTS[: self.MESSAGE_COUNT]


class IngestJob(Job):
    TEXTS = MESSAGE_TEXTS * 3

    @property
    def chat_path(self):
        return self.directory / "chat.json"

    def prepare(self, server):
        self.chat_path.write_text(json.dumps([make_user_message(text) for text in self.TEXTS]))

    def run(self, on_progress):
        self.space.ingest(self.chat_path, progress=on_progress)

    def verify(self, progress_counts):
        assert len(self.get_message_texts()) >= sum(progress_counts)

        self.run(ignore_progress)

        assert self.get_message_texts() == self.TEXTS


class ConsolidationJob(Job):
    def run(self, on_progress, clock_offset=timedelta()):
        self.memory.worker(clock=lambda: datetime.now(UTC) + clock_offset).run_once()

    def verify(self, progress_counts):
        # The offset expires the lease of the killed worker.
        self.run(ignore_progress, clock_offset=timedelta(hours=2))

        source_ids = [source_id for event in self.space.events.list() for source_id in event.sources]
        assert len(source_ids) == len(set(source_ids))
        assert len(source_ids) >= 10
        assert self.memory.status().backlog == {}


class SyncJob(Job):
    FACT_VALUES = tuple(f"tea {number}!" for number in range(20))
    EDITED_FACT_COUNT = 11  # "tea 1" matches the numbers 1 and 10 to 19

    @property
    def workspace_directory(self):
        return self.directory / "notes"

    def prepare(self, server):
        self.space.facts.add_many(("Ada", "likes", value) for value in self.FACT_VALUES)
        self.space.workspace(self.workspace_directory).sync()
        self.space.events.record_many({"text": MESSAGE_TEXTS[day], "at": f"2026-01-{day:02}"} for day in range(1, 20))
        facts_path = self.workspace_directory / "MEMORY.md"
        facts_path.write_text(facts_path.read_text().replace("tea 1", "cake 1") + "\nMy own line.\n")

    def run(self, on_progress):
        return self.space.workspace().sync()

    def verify(self, progress_counts):
        first_report = self.run(ignore_progress)
        second_report = self.run(ignore_progress)

        assert first_report.problems == ()
        assert second_report.written == ()
        expected_values = sorted(value.replace("tea 1", "cake 1") for value in self.FACT_VALUES)
        assert sorted(fact.value for fact in self.space.facts.list()) == expected_values
        assert len(self.space.facts.list(state="all")) == len(self.FACT_VALUES) + self.EDITED_FACT_COUNT
        record_ids = [record.id for record in [*self.space.facts.list(), *self.space.events.list()]]
        workspace_text = "".join(path.read_text() for path in self.workspace_directory.rglob("*.md"))
        for expected_text in ["My own line.", *record_ids]:
            assert workspace_text.count(expected_text) == 1


class ReindexJob(Job):
    def run(self, on_progress):
        self.memory.reindex(progress=on_progress)

    def verify(self, progress_counts):
        query = MESSAGE_TEXTS[7]
        assert self.space.search(query)[0].signals["meaning"] > 0.9

        self.run(ignore_progress)

        assert self.memory.status().without_vectors == 0
        assert self.space.search(query)[0].text == query


class ImportJob(Job):
    @property
    def archive_path(self):
        return self.directory / "archive"

    def prepare(self, server):
        super().prepare(server)
        self.exported_texts = self.get_message_texts()
        self.memory.export(self.archive_path)
        self.space.erase()

    def run(self, on_progress):
        space_exists = self.space.info() is not None
        self.memory.restore(self.archive_path, replace=space_exists, progress=on_progress)

    def verify(self, progress_counts):
        assert self.get_message_texts() in ([], self.exported_texts)

        self.run(ignore_progress)

        assert self.get_message_texts() == self.exported_texts


class MigrationJob(Job):
    """Most of its time is spent on the schema."""

    is_migration = True

    def announce_start(self, print_ready):
        print_ready()  # `warm` would run the migration

    def prepare(self, server):
        server.run_query("MATCH (n) DETACH DELETE n")
        stored_formats.load_fixture(server, stored_formats.FIXTURE_DIRECTORY / "format-1.json.gz")

    def run(self, on_progress):
        # A new `Memory` migrates the store on first use.
        with Memory(home=self.memory.settings.home, embedding=False) as new_memory:
            return new_memory.status(), new_memory.space("ada", "mogu").messages.list("s1")

    def verify(self, progress_counts):
        status, messages = self.run(ignore_progress)

        assert status.format == stored_formats.STORE_FORMAT
        assert status.backlog["sessions"] == 2
        assert len(messages) == 4


class SpaceMigrationJob(Job):
    """The kill comes while the space's data is converted to format 3."""

    is_migration = True

    def prepare(self, server):
        edited_store.load_edited_store(server)
        server.run_query("CREATE VECTOR INDEX graphmem_vectors_a IF NOT EXISTS FOR (n:Item) ON n.embedding_a")

    def announce_start(self, print_ready):
        # The first log record says that the conversion starts.
        logging.getLogger("graphmem").addFilter(lambda _record: print_ready())

    def run(self, on_progress):
        with Memory(home=self.memory.settings.home, embedding=False) as new_memory:
            new_memory.status()

    def verify(self, progress_counts):
        with Memory(home=self.memory.settings.home, embedding=False, recall_timeout=60) as new_memory:
            space = new_memory.space(edited_store.SPACE_NAME)
            assert edited_store.describe_space(space) == edited_store.load_expected_description()
            for word in ("durian", "narwhal", "mohair", "quetzal"):
                assert word not in space.recall(word).text
            assert "Bergen" not in space.recall("Bergen", session="group").text


class ConversationJob(Job):
    """Its initial state is a session of Bo's with replies and cited facts, and an unrelated session of Cy's."""

    PORT_NAMES = tuple(f"Zuqx{number}port" for number in range(40))
    UNRELATED_TEXT = "The choir rehearses on Mondays."

    def prepare(self, server):
        messages = []
        for name in self.PORT_NAMES:
            messages += [
                make_user_message(f"I sail to {name}, and my catamaran is fast.", speaker="Bo", id=name),
                make_assistant_message(f"So you sail to {name}."),
            ]
        self.space.add([message | {"at": "2026-01-01"} for message in messages], "bo")
        self.space.add(make_user_message(self.UNRELATED_TEXT, speaker="Cy"), "cy")
        self.space.facts.add_many(
            {"subject": "Bo", "predicate": "sails to", "value": name, "sources": [name], "at": "2026-01-01"}
            for name in self.PORT_NAMES
        )

    def get_fact_values(self, agent="default", **filters):
        return {fact.value for fact in self.memory.space("trial", agent).facts.list(**filters)}

    def run_worker(self):
        # The offset expires the lease of a killed worker.
        self.memory.worker(clock=lambda: datetime.now(UTC) + timedelta(hours=2)).run_once()


class EraseSpeakerJob(ConversationJob):
    def run(self, on_progress):
        self.space.erase_speaker("Bo")

    def verify(self, progress_counts):
        with suppress(NotFoundError):  # the last batch has committed
            self.run(ignore_progress)

        assert self.get_message_texts() == [self.UNRELATED_TEXT]
        assert self.get_fact_values(state="all") == set()
        assert self.space.entities.find("Bo") == []


class DeleteMatchingJob(ConversationJob):
    def run(self, on_progress):
        self.space.delete_matching("catamaran")

    def verify(self, progress_counts):
        # A message is deleted in one transaction with the fact that cites it.
        assert self.get_fact_values() == {message.id for message in self.space.messages.list("bo")} & {*self.PORT_NAMES}

        self.run(ignore_progress)

        assert not any("catamaran" in text for text in self.get_message_texts())
        assert "Zuqx" not in self.space.recall("sail").text
        assert get_texts(self.space.messages.list("cy")) == [self.UNRELATED_TEXT]


class RetentionJob(ConversationJob):
    def prepare(self, server):
        super().prepare(server)
        self.space.configure(retention_days=30, upkeep=False)

    def run(self, on_progress):
        self.memory.worker().run_once()

    def verify(self, progress_counts):
        assert self.get_fact_values() == set(self.PORT_NAMES)

        self.run_worker()

        assert self.get_message_texts() == [self.UNRELATED_TEXT]
        assert self.get_fact_values() == set(self.PORT_NAMES)


class SessionAgentsJob(ConversationJob):
    def prepare(self, server):
        super().prepare(server)
        self.space.configure(upkeep=False)
        self.space.sessions.add_agents("bo", "mogu")

    def run(self, on_progress):
        self.space.sessions.add_agents("bo", "kiki")
        on_progress(1)
        self.space.sessions.remove_agents("bo", "mogu")

    def verify(self, progress_counts):
        self.run_worker()  # finishes the move

        [agents] = [session.agents for session in self.space.sessions.list() if session.name == "bo"]
        assert "kiki" in agents or not progress_counts
        self.verify_readers(agents)

        self.run(ignore_progress)

        self.verify_readers(("default", "kiki"))

    def verify_readers(self, agents):
        for agent in ("default", "kiki", "mogu"):
            items = self.memory.space("trial", agent).search("sail", limit=200)
            message_count = sum(item.kind == "message" and "sail" in item.text for item in items)
            assert message_count == (2 * len(self.PORT_NAMES) if agent in agents else 0)


class NewSpeakerJob(ConversationJob):
    """Each add moves one page of the session to the audience that includes the new speaker."""

    TEXTS = tuple(f"Hello {number}." for number in range(5))

    def prepare(self, server):
        super().prepare(server)
        self.space.configure(upkeep=False)

    def run(self, on_progress):
        for count, text in enumerate(self.TEXTS, 1):
            self.space.add(make_user_message(text, speaker="Cy"), "bo", key=text)
            on_progress(count)
        self.memory.worker().run_once()

    def verify(self, progress_counts):
        assert set(self.TEXTS[: len(progress_counts)]) <= set(self.get_message_texts())

        self.run(ignore_progress)
        self.run_worker()

        assert get_texts(self.space.messages.list("bo"))[2 * len(self.PORT_NAMES) :] == list(self.TEXTS)
        for name in self.PORT_NAMES[::13]:
            assert f"I sail to {name}" in self.space.recall(name, session="bo").text
            assert name not in self.space.recall(name, speaker="Dee").text


class FactEditJob(ConversationJob):
    """Retracts every second fact, which redacts its source and the reply, and ends the others."""

    def run(self, on_progress):
        for count, fact in enumerate(self.space.facts.list(), 1):
            if fact.value in self.PORT_NAMES[::2]:
                self.space.facts.retract(fact.id)
            else:
                self.space.facts.end(fact.id)
            on_progress(count)

    def verify(self, progress_counts):
        assert len(self.get_fact_values()) <= len(self.PORT_NAMES) - len(progress_counts)
        self.verify_redactions()

        self.run(ignore_progress)

        assert self.get_fact_values(state="retracted") == set(self.PORT_NAMES[::2])
        assert self.get_fact_values(state="past") == set(self.PORT_NAMES[1::2])
        self.verify_redactions()

    def verify_redactions(self):
        items = self.space.search("sail catamaran", limit=200)
        quoted_text = " ".join(item.text for item in items if item.kind == "message")
        hidden_names = {name for name in self.PORT_NAMES if name not in quoted_text}
        assert hidden_names == self.get_fact_values(state="retracted")


JOB_CLASSES = {
    "Add": AddJob,
    "Ingest": IngestJob,
    "Consolidation": ConsolidationJob,
    "Sync": SyncJob,
    "Reindex": ReindexJob,
    "Import": ImportJob,
    "Migration": MigrationJob,
    "SpaceMigration": SpaceMigrationJob,
    "EraseSpeaker": EraseSpeakerJob,
    "DeleteMatching": DeleteMatchingJob,
    "Retention": RetentionJob,
    "SessionAgents": SessionAgentsJob,
    "NewSpeaker": NewSpeakerJob,
    "FactEdit": FactEditJob,
}


def run_job(job_name, data_directory, job_directory):
    for name, size in SMALL_BATCH_SIZES.items():
        mock.patch(name, size).start()
    with open_memory(data_directory) as memory:
        job = JOB_CLASSES[job_name](memory, job_directory)
        job.announce_start(lambda: print("ready", flush=True))
        try:
            job.run(on_progress=lambda count: print(count, flush=True))
            (job.directory / DONE_FILE).touch()
        except UnavailableError:
            sys.exit(UNAVAILABLE_EXIT_STATUS)


if __name__ == "__main__":
    run_job(*sys.argv[1:])
