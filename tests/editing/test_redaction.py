"""What a retraction, an archival or a deletion hides, and what it leaves."""

import json

import pytest
from helpers import UNRELATED_TEXTS, make_assistant_message, make_user_message

from graphmem.errors import InputError

STATEMENTS = [
    ("I live in Oslo and my daughter Mia is allergic to peanuts.", "Got it: you live in Oslo. Peanuts noted.", "Oslo"),
    ("i live in oslo my kid is allergic to peanuts", "ok, oslo it is! and no peanuts", "Oslo"),
    ("peanuts make mia ill,im in tromsø now btw", "Tromsø is cold, avoid peanuts", "Tromsø"),
    ("我住在臺南，女兒對 peanuts 過敏。", "好的，你住在台南。peanuts 我記下了。", "台南"),
]


def read_everything(space, query):
    """Return the text of every read that applies redactions."""
    tools = space.tools("s1")
    messages = space.messages.list("s1")
    parts = [
        space.recall(query).text,
        tools.call("memory_search", {"query": query}),
        *(tools.call("memory_get", {"id": message.id}) for message in messages),
        *(str(event) for event in space.events.list()),
        *(diary.text for diary in space.diaries()),
        *(node.caption for message in messages for node in space.graph(message.id, 0).nodes),
    ]
    return "\n".join(parts).lower()


@pytest.mark.parametrize(("statement", "reply", "value"), STATEMENTS)
@pytest.mark.parametrize("is_reply_late", [False, True])
def test_retraction_hides_clause_and_repetition_only_until_restore(space, statement, reply, value, is_reply_late):
    space.configure(owner="Ada")
    [message] = space.add(make_user_message(statement), "s1")
    fact = space.facts.set("Ada", "lives in", value, sources=[message])
    if is_reply_late:
        space.facts.retract(fact.id)
    space.add(make_assistant_message(reply), "s1")
    space.facts.retract(fact.id)

    text = read_everything(space, f"{value} peanuts")

    assert not any(spelling in text for spelling in ("oslo", "troms", "台南", "臺南"))
    assert space.recall("peanuts").text.lower().count("peanuts") == 2
    assert [message["content"] for message in space.history("s1")] == [statement, reply]

    space.facts.restore(fact.id)

    restored_text = space.recall(f"{value} peanuts").text
    assert statement in restored_text
    assert reply in restored_text


def test_citation_has_offsets_and_redacted_clause_leaves_indexes(space, run_cypher):
    [message] = space.add(make_user_message("I live in Lisbon, and I play chess."), "s1")
    fact = space.facts.set("Ada", "lives in", "Lisbon", sources=[message])

    assert run_cypher("MATCH (:FactVersion {space: $space})-[c:FROM]->() RETURN c.offsets") == [([0, 17],)]

    space.facts.delete(fact.id)

    assert space.search("Lisbon") == []
    assert space.entities.find("Lisbon") == []
    assert run_cypher("MATCH (m:Message {space: $space}) RETURN m.unembedded") == [(None,)]


def test_deleted_fact_leaves_quoting_event_diary_and_log_but_unrelated_event_stays(space, tmp_path):
    space.configure(owner="Ada")
    workspace = space.workspace(tmp_path)
    text = "I moved to Bergen today. I ran the Berlin marathon today."
    space.add([make_user_message(text, at="2026-06-17T10:00"), make_assistant_message("Enjoy Bergen!")], "s1")
    space.consolidate()
    space.diary("2026-06-17")
    workspace.sync()

    space.facts.delete(space.facts.list("Ada", "lives in")[0].id)
    space.consolidate()

    files_text = "".join(path.read_text() for path in tmp_path.rglob("*.md"))
    assert "bergen" not in read_everything(space, "Where did I move? Bergen?") + files_text.lower()
    assert "marathon" in files_text
    assert "marathon" in space.recall("When did I run the marathon?").text


def test_later_repetition_of_recalled_fact_is_redacted(space):
    space.configure(owner="Ada")
    fact = space.facts.set("Ada", "lives in", "Tromsø")
    space.add(make_user_message("Any hikes nearby?"), "s1")
    assert "Tromsø" in space.recall("Where do I live?", session="s1").text
    space.add(make_assistant_message("Since you are in Tromsø, try the cable car trail."), "s1")
    context = space.recall("Where do I live?", session="s3")

    space.facts.delete(fact.id)
    space.add(make_assistant_message("Tromsø, as far as I know."), "s2", recalled=context)

    assert "Troms" not in space.recall("Tromsø cable car").text
    assert "cable car" in space.recall("cable car").text


def test_redaction_applies_only_to_agents_who_could_see_item(space, memory):
    mogu, kiki = memory.space(space.name, "mogu"), memory.space(space.name, "kiki")
    [message] = mogu.add(make_user_message("The gate code is 4711, and lunch is at noon."), "s1", agents=["kiki"])
    fact = mogu.facts.set("Gate", "code", "4711", sources=[message], agents=["mogu"])

    mogu.facts.retract(fact.id)

    assert "4711" not in read_everything(mogu, "gate code lunch")
    assert "lunch" in mogu.recall("lunch").text
    assert "4711" in kiki.recall("gate code").text


def test_two_retractions_of_one_message_are_restored_independently(space):
    [message] = space.add(make_user_message("I live in Oslo, I work at Initech."), "s1")
    city = space.facts.set("Ada", "lives in", "Oslo", sources=[message])
    job = space.facts.set("Ada", "works at", "Initech", sources=[message])
    space.facts.retract([city.id, job.id])

    space.facts.restore(job.id)

    text = read_everything(space, "Oslo Initech")
    assert "oslo" not in text
    assert "i work at initech" in text


def test_restore_queues_message_that_was_hidden_during_consolidation(space):
    space.configure(owner="Ada")
    [message] = space.add(make_user_message("I am allergic to kiwi."), "s1")
    event = space.events.record("Heard about an allergy.", sources=[message])
    space.events.archive(event.id)
    space.consolidate()

    assert space.facts.list() == []

    space.events.restore(event.id)
    space.consolidate()

    assert [fact.value for fact in space.facts.list()] == ["kiwi"]


@pytest.mark.parametrize("is_reply_late", [False, True])
def test_deleting_message_hides_its_whole_reply_only(space, is_reply_late):
    [disclosure] = space.add(make_user_message("i have lupus"), "s1")
    if is_reply_late:
        space.messages.delete(disclosure)
    space.add(make_assistant_message("I'm sorry about your diagnosis."), "s1")
    if not is_reply_late:
        space.messages.delete(disclosure)
    space.add([make_user_message("any film tips?"), make_assistant_message("Try a comedy film.")], "s1")

    assert "diagnosis" not in read_everything(space, "sorry about your diagnosis")
    assert "comedy" in space.recall("comedy film").text
    assert len(space.history("s1")) == 3


def test_replaced_text_leaves_event_and_reply_and_other_source_is_extracted_again(space):
    space.configure(owner="Ada")
    first, _, _ = space.add(
        [
            make_user_message("I visited the fertility clinic on Monday.", at="2026-06-17T10:00"),
            make_assistant_message("How was the fertility clinic?", at="2026-06-17T10:01"),
            make_user_message("I paid 300 euros at the clinic on Monday.", at="2026-06-17T10:02"),
        ],
        "s1",
    )
    space.consolidate()

    space.messages.replace(first, "Never mind.")
    space.consolidate()

    assert "fertility" not in read_everything(space, "fertility clinic")
    assert any("300 euros" in event.text for event in space.events.list())


def test_summary_omits_redacted_clause(space):
    [message] = space.add(make_user_message("I moved to Tromsø in 2024, and I bought 3 kayaks yesterday."), "s1")
    space.facts.retract(space.facts.set("Ada", "lives in", "Tromsø", sources=[message]).id)

    space.add(make_user_message("Hello."), "s2", continues="s1")

    summary = space.history("s2")[0]["content"]
    assert "kayaks" in summary
    assert "Troms" not in summary


def test_document_update_keeps_citations_and_redactions(space):
    filler = "The garden has many roses. " * 30
    document = space.documents.add(f"The wifi key is hunter2. The safe code is 991177.\n\n{filler}", "Notes")
    chunk_id = space.documents.search("wifi key")[0].chunk_id
    space.facts.set("Safe", "code", "991177", sources=[chunk_id])
    space.facts.delete(space.facts.set("Wifi", "key", "hunter2", sources=[chunk_id]).id)

    space.documents.update(document.id, title="House notes")
    space.documents.update(document.id, f"Our wifi key remains hunter2. The safe code is 991177.\n\n{filler}")

    opened_text = space.tools().call("document_open", {"id": document.id})
    assert "hunter2" not in space.recall("wifi key").text + opened_text
    assert "991177" in opened_text
    assert [fact.value for fact in space.facts.list()] == ["991177"]


def add_diagnosis(space):
    space.configure(owner="Ada")
    space.add(list(map(make_user_message, UNRELATED_TEXTS)), "other")
    disclosure, _ = space.add(
        [make_user_message("got my Diagnosis today. its lupus"), make_assistant_message("That must be a shock.")], "s1"
    )
    space.facts.set("Ada", "diagnosis", "lupus")
    space.events.record("Discussed the diagnosis with Bo.")
    document = space.documents.add("Buy milk.\nThe diagnosis letter is in the drawer.", "Todo")
    return disclosure, document


def test_delete_matching_lists_and_then_deletes_only_matches(space):
    add_diagnosis(space)
    space.add(make_user_message("diagnosis, off the record", ephemeral=True), "s1")

    preview = space.delete_matching("my diagnosis", dry_run=True)

    assert sorted(item.kind for item in preview.items) == ["chunk", "event", "fact", "message", "message"]
    assert "lupus" in space.recall("diagnosis").text

    deletion = space.delete_matching("my diagnosis")

    assert deletion.items == preview.items
    text = read_everything(space, "diagnosis lupus shock")
    assert not any(word in text for word in ("diagnosis", "lupus", "shock"))
    assert "Buy milk." in space.recall("buy milk").text
    assert len(space.messages.list("other")) == len(UNRELATED_TEXTS)
    with pytest.raises(InputError, match="query is 'all of it'"):
        space.delete_matching("all of it")


def test_memory_forget_hides_matches_and_request_reversibly(space, tmp_path):
    disclosure, document = add_diagnosis(space)
    (tmp_path / "MEMORY.md").write_text("Ask about the diagnosis.\nWater the ferns.\n")
    space.workspace(tmp_path).sync()
    space.add(make_user_message("pls forget what i said about being ill"), "s1")
    tools = space.tools("s1")

    tools.call("memory_forget", {"query": "diagnosis"})
    space.add(make_assistant_message("I won't bring up the illness again."), "s1", commit=tools)

    file_text = json.loads(space.tools().call("memory_get", {"path": "MEMORY.md"}))["text"]
    text = read_everything(space, "diagnosis lupus ill illness shock") + file_text
    assert not any(word in text for word in ("diagnosis", "lupus", "being ill", "illness", "shock"))
    assert "ferns" in file_text

    space.messages.restore(disclosure)
    space.documents.restore(document.id)
    space.facts.restore(space.facts.list(state="retracted")[0].id)

    text = space.recall("diagnosis letter lupus shock").text
    assert all(part in text for part in (disclosure.text, "shock", "Ada diagnosis: lupus", "drawer"))


def test_ephemeral_message_is_only_in_history(space, run_cypher):
    space.configure(owner="Ada")
    [message] = space.add(make_user_message("I moved to Lisbon yesterday.", ephemeral=True), "s1")
    space.messages.replace(message, "I moved to Lisbon last week.")
    space.consolidate()
    space.add(make_user_message("Hello."), "s2", continues="s1")

    assert space.history("s1") == [{"role": "user", "content": "I moved to Lisbon last week."}]
    assert "Lisbon" not in space.recall("Lisbon").text + str(space.history("s2")) + str(space.entities.list())
    assert (space.facts.list(), space.events.list()) == ([], [])
    query = (
        "MATCH (m:Message {space: $space, state: 'unindexed'}) RETURN coalesce(m.terms, m.embedding_a, m.unembedded)"
    )
    assert run_cypher(query) == [(None,)]
    assert '"ephemeral": true' in "".join(space.sessions.export("s1"))


def test_delete_matching_requires_each_word_that_names_the_matter(space):
    texts = ["got diagnosed last week", "my sister is a nurse", "my sister has cancer", "我确诊了糖尿病", "糖果很好吃"]
    space.add(list(map(make_user_message, [*texts, "the mechanic ran diagnostics"])))
    expected_texts = {
        "please forget what i said about my diagnosis": [texts[0]],
        "my sister's cancer": [texts[2]],
        "請忘掉我的糖尿病": [texts[3]],
        "Oslo nurse": [],
    }

    for query, expected in expected_texts.items():
        assert [item.text for item in space.delete_matching(query, dry_run=True).items] == expected, query


def test_recall_without_session_does_not_redact_reply_to_a_later_recall(space):
    fact = space.facts.set("Ada", "lives in", "Oslo")
    assert "Oslo" in space.recall("Where does Ada live?").text
    space.facts.delete(fact.id)

    space.add(make_user_message("What is the capital of Norway?"), "s1")
    space.recall("What is the capital of Norway?", session="s1")
    space.add(make_assistant_message("The capital of Norway is Oslo."), "s1")

    assert "is Oslo" in space.recall("What did you say is the capital of Norway?").text
